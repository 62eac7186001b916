//! What the form of an expression means for a change to it.

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

/// Whether an expression needs brackets to be an operand of `outer`.
pub fn needs_brackets(operand: &Expr, outer: BinaryOp, is_right: bool) -> bool {
    match operand {
        Expr::Bin(inner) => binds_looser(inner.op, outer, is_right),
        Expr::Assign(_) | Expr::Cond(_) | Expr::Seq(_) | Expr::Arrow(_) | Expr::Yield(_) => true,
        Expr::TsAs(_) | Expr::TsConstAssertion(_) | Expr::TsSatisfies(_) => true,
        _ => false,
    }
}

pub fn binds_looser(inner: BinaryOp, outer: BinaryOp, is_right: bool) -> bool {
    // `??` may not stand beside `&&` or `||` at all.
    let is_mixed =
        inner.may_short_circuit() && outer.may_short_circuit() && (inner == op!("??")) != (outer == op!("??"));
    is_mixed || inner.precedence() < outer.precedence() + u8::from(is_right)
}

pub fn holds_function(expr: &Expr) -> bool {
    struct Search(bool);
    impl Visit for Search {
        noop_visit_type!();

        fn visit_function(&mut self, _: &Function) {
            self.0 = true;
        }

        fn visit_arrow_expr(&mut self, _: &ArrowExpr) {
            self.0 = true;
        }

        fn visit_class(&mut self, _: &Class) {
            self.0 = true;
        }
    }
    let mut search = Search(false);
    expr.visit_with(&mut search);
    search.0
}
