//! A hash of one statement that survives reformatting, moving and the renaming of variables.
//!
//! It is part of a mutant's id, which users store, so it must be the same in every release.

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};
use tracepin_format::catalog::token;

/// The statements and functions inside it are left out.
pub fn of_statement(node: &Stmt) -> u32 {
    let mut shape = Shape(0);
    node.visit_children_with(&mut shape);
    shape.0
}

pub fn of(node: &impl VisitWith<Shape>) -> u32 {
    let mut shape = Shape(0);
    node.visit_with(&mut shape);
    shape.0
}

pub struct Shape(u32);

impl Shape {
    fn mix(&mut self, part: impl AsRef<[u8]>) {
        self.0 = (self.0.rotate_left(5) ^ token(part.as_ref())).wrapping_mul(0x9e37_79b1);
    }
}

impl Visit for Shape {
    noop_visit_type!();

    fn visit_stmt(&mut self, _: &Stmt) {}

    fn visit_function(&mut self, _: &Function) {}

    fn visit_arrow_expr(&mut self, _: &ArrowExpr) {}

    fn visit_class(&mut self, _: &Class) {}

    fn visit_expr(&mut self, node: &Expr) {
        match node {
            // An arrow function may replace `var self = this`.
            Expr::Ident(_) | Expr::This(_) => self.mix("name"),
            Expr::Lit(Lit::Bool(flag)) => self.mix([u8::from(flag.value)]),
            Expr::Lit(Lit::Num(number)) => self.mix(number.value.to_le_bytes()),
            Expr::Lit(Lit::Str(text)) => self.mix(text.value.as_bytes()),
            Expr::Lit(Lit::Regex(pattern)) => self.mix(pattern.exp.as_bytes()),
            Expr::Bin(binary) => self.mix(binary.op.as_str()),
            Expr::Unary(unary) => self.mix(unary.op.as_str()),
            Expr::Update(update) => self.mix(update.op.as_str()),
            Expr::Assign(assign) => self.mix(assign.op.as_str()),
            Expr::Call(_) | Expr::New(_) => self.mix("call"),
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_ident_name(&mut self, node: &IdentName) {
        self.mix(node.sym.as_bytes());
    }
}
