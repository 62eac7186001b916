//! Counts each way through a condition or loop: coverage for carving, and fuel for replay.
//!
//! ```js
//! if (a && b) …;  while (more) step();
//! if (T.b(0, a && (T.u(2), b))) …;  while (more) { T.u(3); step(); }
//! ```
//!
//! `T.b` takes two numbers, the first for true, and returns its operand.

use rustc_hash::FxHashMap;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use super::Rewrite;
use crate::branch::{Branch, BranchKind};
use crate::text::{Range, find_token};

/// Returns where each branch starts, by its number.
pub fn apply(rewrite: &mut Rewrite, program: &Program) -> Vec<u32> {
    find(rewrite, program).iter().map(|branch| branch.at.start).collect()
}

/// Adds the hooks, and returns the branches by their numbers.
pub fn find(rewrite: &mut Rewrite, program: &Program) -> Vec<Branch<Range>> {
    let mut branches = Branches { rewrite, found: Vec::new(), rests: FxHashMap::default(), exits: Exits::default() };
    program.visit_with(&mut branches);
    branches.found
}

struct Branches<'a, 'b> {
    rewrite: &'a mut Rewrite<'b>,
    found: Vec<Branch<Range>>,
    /// By the start of an `if`, the statements that only run after it.
    rests: FxHashMap<u32, Range>,
    exits: Exits,
}

/// How a statement at some place may fail to come to its end while the app goes on.
#[derive(Default, Clone, Copy)]
struct Exits {
    may_wait: bool,
    is_caught: bool,
}

/// Looks for one of them, outside inner functions.
struct ExitSearch {
    exits: Exits,
    is_found: bool,
}

impl Exits {
    fn are_in(self, node: &impl VisitWith<ExitSearch>) -> bool {
        let mut search = ExitSearch { exits: self, is_found: false };
        if self.may_wait || self.is_caught {
            node.visit_with(&mut search);
        }
        search.is_found
    }
}

impl Visit for ExitSearch {
    noop_visit_type!();

    fn visit_function(&mut self, _: &Function) {}

    fn visit_expr(&mut self, node: &Expr) {
        match node {
            Expr::Await(_) | Expr::Yield(_) => self.is_found = true,
            Expr::Call(_) | Expr::New(_) if self.exits.is_caught => self.is_found = true,
            Expr::Arrow(_) | Expr::Class(_) => {}
            _ => node.visit_children_with(self),
        }
    }
}

impl Branches<'_, '_> {
    fn hook(&mut self, kind: BranchKind, at: Range) -> String {
        self.found.push(Branch { kind, at, body: Some(at) });
        format!("{}.u({})", self.rewrite.hooks, self.found.len() - 1)
    }

    fn condition(&mut self, test: &Expr, if_true: Range, if_false: Option<Range>) {
        let range = Range::of(test);
        let (open, close) = if test.is_seq() { ("(", "))") } else { ("", ")") };
        self.rewrite.edits.wrap(range, format!("{}.b({},{open}", self.rewrite.hooks, self.found.len()), close);
        self.found.push(Branch { kind: BranchKind::True, at: range, body: Some(if_true) });
        self.found.push(Branch { kind: BranchKind::False, at: range, body: if_false });
    }

    fn if_statement(&mut self, node: &IfStmt) {
        let rest = self.rests.remove(&Range::of(node).start).filter(|_| always_jumps(&node.cons));
        let otherwise = node.alt.as_ref().map(Range::of);
        self.rests.extend(otherwise.map(|range| range.start).zip(rest));
        self.condition(&node.test, Range::of(&node.cons), otherwise.or(rest));
    }

    fn block(&mut self, kind: BranchKind, body: Range) {
        let hook = self.hook(kind, body);
        self.rewrite.edits.wrap(body, format!("{{{hook};"), "}");
    }

    fn with_exits(&mut self, exits: Exits, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.exits, exits);
        visit(self);
        self.exits = outer;
    }
}

fn always_jumps(statement: &Stmt) -> bool {
    match statement {
        Stmt::Block(block) => block.stmts.last().is_some_and(always_jumps),
        _ => matches!(statement, Stmt::Return(_) | Stmt::Throw(_) | Stmt::Break(_) | Stmt::Continue(_)),
    }
}

impl Visit for Branches<'_, '_> {
    noop_visit_type!();

    fn visit_stmts(&mut self, statements: &[Stmt]) {
        for (at, statement) in statements.iter().enumerate() {
            let Some((next, last)) = statements.get(at + 1).zip(statements.last()) else {
                return statement.visit_with(self);
            };
            let (start, rest) = (Range::of(statement).start, Range::new(Range::of(next).start, Range::of(last).end));
            if statement.is_if_stmt() {
                self.rests.insert(start, rest);
            }
            statement.visit_with(self);
            let handler = statement.as_try_stmt().and_then(|it| it.handler.as_ref());
            let gives_up = handler.and_then(|it| it.body.stmts.last()).is_some_and(always_jumps);
            if gives_up || (!always_jumps(statement) && self.exits.are_in(statement)) {
                let hook = self.hook(BranchKind::Rest, rest);
                self.rewrite.edits.wrap(Range::new(start, rest.start), "", format!(";{hook};"));
            }
        }
    }

    fn visit_seq_expr(&mut self, node: &SeqExpr) {
        let exits = self.exits;
        for pair in node.exprs.windows(2).filter(|pair| exits.are_in(&*pair[0])) {
            let (done, next) = (Range::of(&pair[0]), Range::of(&pair[1]));
            let hook = self.hook(BranchKind::Rest, Range::new(next.start, Range::of(node).end));
            self.rewrite.edits.wrap(Range::new(done.start, next.start), "", format!("{hook},"));
        }
        node.visit_children_with(self);
    }

    fn visit_function(&mut self, node: &Function) {
        let exits = Exits { may_wait: node.is_async || node.is_generator, is_caught: false };
        self.with_exits(exits, |it| node.visit_children_with(it));
    }

    fn visit_arrow_expr(&mut self, node: &ArrowExpr) {
        self.with_exits(Exits { may_wait: node.is_async, is_caught: false }, |it| node.visit_children_with(it));
    }

    fn visit_try_stmt(&mut self, node: &TryStmt) {
        let is_caught = self.exits.is_caught || node.handler.is_some();
        self.with_exits(Exits { is_caught, ..self.exits }, |it| node.block.visit_with(it));
        node.handler.visit_with(self);
        node.finalizer.visit_with(self);
    }

    fn visit_stmt(&mut self, node: &Stmt) {
        match node {
            Stmt::If(node) => self.if_statement(node),
            Stmt::While(WhileStmt { body, .. })
            | Stmt::DoWhile(DoWhileStmt { body, .. })
            | Stmt::For(ForStmt { body, .. })
            | Stmt::ForIn(ForInStmt { body, .. })
            | Stmt::ForOf(ForOfStmt { body, .. }) => self.block(BranchKind::Loop, Range::of(body)),
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_switch_case(&mut self, node: &SwitchCase) {
        let whole = Range::of(node);
        let head_end = node.test.as_ref().map_or(whole.start, |test| Range::of(test).end);
        if let Some(colon) = find_token(self.rewrite.source, Range::new(head_end, whole.end), ":") {
            let hook = self.hook(BranchKind::Case, whole);
            self.rewrite.edits.wrap(colon, "", format!("{hook};"));
        }
        node.visit_children_with(self);
    }

    fn visit_catch_clause(&mut self, node: &CatchClause) {
        self.block(BranchKind::Catch, Range::of(&node.body));
        node.visit_children_with(self);
    }

    fn visit_cond_expr(&mut self, node: &CondExpr) {
        self.condition(&node.test, Range::of(&node.cons), Some(Range::of(&node.alt)));
        node.visit_children_with(self);
    }

    fn visit_bin_expr(&mut self, node: &BinExpr) {
        if node.op.may_short_circuit() {
            let hook = self.hook(BranchKind::Operand, Range::of(&node.right));
            self.rewrite.edits.wrap(Range::of(&node.right), format!("({hook},"), ")");
        }
        node.visit_children_with(self);
    }
}
