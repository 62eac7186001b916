//! The operators that change what a statement does.
//!
//! ```js
//! if (ready) …       if (ready || true) …    if (ready && false) …    // condition
//! save(); break;     ; break;                save(); ;                // statement
//! return sum(a);     return void sum(a);                              // return
//! ```
//!
//! A condition and a result are still evaluated, so such a mutant tests the value alone.

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::VisitWith;
use tracepin_instrument::syntax::Range;

use super::forms::{holds_function, needs_brackets};
use super::{Finder, Switch, shape};

impl Finder<'_> {
    /// `in_list` is false for the sole body of an `if` or a loop.
    pub(super) fn statement(&mut self, node: &Stmt, in_list: bool) {
        self.within(shape::of_statement(node), |this| {
            let whole = Range::of(node);
            match node {
                Stmt::Expr(ExprStmt { expr, .. }) => return this.expression_statement(whole, expr, in_list),
                Stmt::If(IfStmt { test, .. }) => this.condition(test, true),
                // A loop that never ends would be caught by any test.
                Stmt::While(WhileStmt { test, .. })
                | Stmt::DoWhile(DoWhileStmt { test, .. })
                | Stmt::For(ForStmt { test: Some(test), .. }) => this.condition(test, false),
                Stmt::Return(ReturnStmt { arg: Some(result), .. }) => this.result(result),
                Stmt::Throw(ThrowStmt { arg, .. }) if holds_function(arg) => {}
                Stmt::Return(_) | Stmt::Throw(_) | Stmt::Break(_) | Stmt::Continue(_) => {
                    this.add(("statement", "jump"), whole, (whole, ";"), Switch::Jump);
                }
                _ => {}
            }
            node.visit_children_with(this);
        });
    }

    fn expression_statement(&mut self, whole: Range, expr: &Expr, in_list: bool) {
        if expr.is_lit() {
            return;
        }
        let (name, switch) = (("statement", "expression"), Switch::Expression(Range::of(expr)));
        if !holds_function(expr) {
            self.add(name, whole, (whole, ";"), switch);
        } else if in_list && !is_definition(expr) {
            // With the function's text gone, its cases would be inconclusive, whatever the statement is good for.
            self.add(name, whole, (Range::new(whole.start, whole.start), "if (false) "), switch);
        }
        self.statement_start = Some(whole.start);
        self.unused(expr);
    }

    /// An expression whose value goes nowhere, as in `!function () {}()`.
    fn unused(&mut self, expr: &Expr) {
        match expr {
            Expr::Unary(UnaryExpr { arg, .. }) => arg.visit_with(self),
            Expr::Seq(SeqExpr { exprs, .. }) => exprs.iter().for_each(|part| self.unused(part)),
            _ => expr.visit_with(self),
        }
    }

    pub(super) fn condition(&mut self, test: &Expr, both_ways: bool) {
        if test.is_lit() {
            return;
        }
        let node = Range::of(test);
        let ways = [("always", op!("||"), "true"), ("never", op!("&&"), "false")];
        for (variant, operator, value) in ways.into_iter().skip(usize::from(!both_ways)) {
            let text = format!("{} {operator} {value}", self.text(test, needs_brackets(test, operator, false)));
            self.add(("condition", variant), node, (node, &text), Switch::Value(variant));
        }
    }

    pub(super) fn result(&mut self, result: &Expr) {
        let inner = result.unwrap_parens();
        let is_undefined = inner.is_ident_ref_to("undefined") || inner.as_unary().is_some_and(|u| u.op == op!("void"));
        // Other constants have a mutant of their own.
        if is_undefined || matches!(inner, Expr::Lit(Lit::Bool(_) | Lit::Num(_) | Lit::Str(_))) {
            return;
        }
        let node = Range::of(result);
        let text = format!("void {}", self.text(result, result.is_bin() || needs_brackets(result, op!("*"), false)));
        self.add(("return", "nothing"), node, (node, &text), Switch::Value("nothing"));
    }
}

/// It defines a method or runs a module's body, and nothing would load without it.
fn is_definition(expr: &Expr) -> bool {
    let is_function = |expr: &Expr| matches!(expr.unwrap_parens(), Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_));
    match expr.unwrap_parens() {
        Expr::Assign(AssignExpr { right, .. }) => is_function(right) || is_definition(right),
        Expr::Unary(UnaryExpr { arg, .. }) => is_definition(arg),
        Expr::Call(CallExpr { callee: Callee::Expr(callee), .. }) => {
            is_function(callee) || callee.as_member().is_some_and(|member| is_function(&member.obj))
        }
        _ => false,
    }
}
