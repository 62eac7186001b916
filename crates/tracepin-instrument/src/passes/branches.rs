//! Counts each way through a condition or loop: coverage for carving, and fuel for replay.
//!
//! ```js
//! if (a && b) …;  while (more) step();
//! if (T.b(0, a && (T.u(2), b))) …;  while (more) { T.u(3); step(); }
//! ```
//!
//! `T.b` takes two numbers, the first for true, and returns its operand.

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use super::Rewrite;
use crate::text::{Range, find_token};

/// Returns where each branch starts, by its number.
pub fn apply(rewrite: &mut Rewrite, program: &Program) -> Vec<u32> {
    let mut branches = Branches { rewrite, starts: Vec::new() };
    program.visit_with(&mut branches);
    branches.starts
}

struct Branches<'a, 'b> {
    rewrite: &'a mut Rewrite<'b>,
    starts: Vec<u32>,
}

impl Branches<'_, '_> {
    fn hook(&mut self, at: u32) -> String {
        self.starts.push(at);
        format!("{}.u({})", self.rewrite.hooks, self.starts.len() - 1)
    }

    fn condition(&mut self, test: &Expr) {
        let range = Range::of(test);
        let (open, close) = if test.is_seq() { ("(", "))") } else { ("", ")") };
        self.rewrite.edits.wrap(range, format!("{}.b({},{open}", self.rewrite.hooks, self.starts.len()), close);
        self.starts.extend([range.start, range.start]);
    }

    fn block(&mut self, body: Range) {
        let hook = self.hook(body.start);
        self.rewrite.edits.wrap(body, format!("{{{hook};"), "}");
    }
}

impl Visit for Branches<'_, '_> {
    noop_visit_type!();

    fn visit_stmt(&mut self, node: &Stmt) {
        match node {
            Stmt::If(IfStmt { test, .. }) => self.condition(test),
            Stmt::While(WhileStmt { body, .. })
            | Stmt::DoWhile(DoWhileStmt { body, .. })
            | Stmt::For(ForStmt { body, .. })
            | Stmt::ForIn(ForInStmt { body, .. })
            | Stmt::ForOf(ForOfStmt { body, .. }) => self.block(Range::of(body)),
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_switch_case(&mut self, node: &SwitchCase) {
        let whole = Range::of(node);
        let head_end = node.test.as_ref().map_or(whole.start, |test| Range::of(test).end);
        if let Some(colon) = find_token(self.rewrite.source, Range::new(head_end, whole.end), ":") {
            let hook = self.hook(whole.start);
            self.rewrite.edits.wrap(colon, "", format!("{hook};"));
        }
        node.visit_children_with(self);
    }

    fn visit_catch_clause(&mut self, node: &CatchClause) {
        self.block(Range::of(&node.body));
        node.visit_children_with(self);
    }

    fn visit_cond_expr(&mut self, node: &CondExpr) {
        self.condition(&node.test);
        node.visit_children_with(self);
    }

    fn visit_bin_expr(&mut self, node: &BinExpr) {
        if node.op.may_short_circuit() {
            let hook = self.hook(Range::of(&node.right).start);
            self.rewrite.edits.wrap(Range::of(&node.right), format!("({hook},"), ")");
        }
        node.visit_children_with(self);
    }
}
