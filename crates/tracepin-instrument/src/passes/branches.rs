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
    let mut branches = Branches { rewrite, found: Vec::new(), rests: FxHashMap::default() };
    program.visit_with(&mut branches);
    branches.found
}

struct Branches<'a, 'b> {
    rewrite: &'a mut Rewrite<'b>,
    found: Vec<Branch<Range>>,
    /// By the start of an `if`, the statements that only run after it.
    rests: FxHashMap<u32, Range>,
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
        for pair in statements.windows(2).filter(|pair| pair[0].is_if_stmt()) {
            let rest = Range::new(Range::of(&pair[1]).start, Range::of(&statements[statements.len() - 1]).end);
            self.rests.insert(Range::of(&pair[0]).start, rest);
        }
        statements.visit_children_with(self);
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
