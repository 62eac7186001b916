//! Tells a shadow run which objects are written, and from where each function is called.
//!
//! ```js
//! cart.total = sum(lines);
//! T.write(cart).total = T.back(T.from(13), sum(lines));
//! ```
//!
//! `T.from` takes the offset of the call and returns that of the call around it, which `T.back` restores.

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use super::Rewrite;
use crate::text::Range;

pub fn apply(rewrite: &mut Rewrite, program: &Program) {
    program.visit_with(&mut Marks { rewrite });
}

struct Marks<'a, 'b> {
    rewrite: &'a mut Rewrite<'b>,
}

impl Marks<'_, '_> {
    fn written(&mut self, object: &Expr) {
        let (open, close) = if object.is_seq() { ("(", "))") } else { ("", ")") };
        self.rewrite.edits.wrap(Range::of(object), format!("{}.write({open}", self.rewrite.hooks), close);
    }

    /// `super.x = 1` writes to `this`. It becomes `super[(T.write(this), "x")] = 1`.
    fn written_through_super(&mut self, node: &SuperPropExpr) {
        let mark = format!("{}.write(this)", self.rewrite.hooks);
        match &node.prop {
            SuperProp::Ident(name) => {
                let after_super = Range::new(Range::of(&node.obj).end, Range::of(name).end);
                self.rewrite.edits.replace(after_super, format!("[({mark},\"{}\")]", name.sym));
            }
            SuperProp::Computed(key) => self.rewrite.edits.wrap(Range::of(&*key.expr), format!("({mark},"), ")"),
        }
    }

    fn target(&mut self, target: &Expr) {
        if let Expr::SuperProp(property) = target.unwrap_parens() {
            return self.written_through_super(property);
        }
        let member = match target.unwrap_parens() {
            Expr::OptChain(chain) => chain.base.as_member(),
            other => other.as_member(),
        };
        member.iter().for_each(|member| self.written(&member.obj));
    }

    /// A call of a method is placed at the method's name, so that each call of a chain has its own place.
    fn call(&mut self, whole: Range, callee: Option<&Expr>) {
        let member = callee.and_then(|callee| callee.as_member().or_else(|| callee.as_opt_chain()?.base.as_member()));
        let (hooks, at) = (self.rewrite.hooks, member.map_or(whole, |member| Range::of(&member.prop)).start);
        self.rewrite.edits.wrap(whole, format!("{hooks}.back({hooks}.from({at}),"), ")");
    }
}

impl Visit for Marks<'_, '_> {
    noop_visit_type!();

    fn visit_simple_assign_target(&mut self, node: &SimpleAssignTarget) {
        match node {
            SimpleAssignTarget::Member(member) => self.written(&member.obj),
            SimpleAssignTarget::SuperProp(property) => self.written_through_super(property),
            SimpleAssignTarget::Paren(inner) => self.target(&inner.expr),
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_pat(&mut self, node: &Pat) {
        node.as_expr().iter().for_each(|target| self.target(target));
        node.visit_children_with(self);
    }

    fn visit_update_expr(&mut self, node: &UpdateExpr) {
        self.target(&node.arg);
        node.visit_children_with(self);
    }

    fn visit_unary_expr(&mut self, node: &UnaryExpr) {
        if node.op == UnaryOp::Delete {
            self.target(&node.arg);
        }
        node.visit_children_with(self);
    }

    fn visit_with_stmt(&mut self, node: &WithStmt) {
        self.written(&node.obj);
        node.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, node: &CallExpr) {
        if !node.callee.is_import() {
            self.call(Range::of(node), node.callee.as_expr().map(|callee| &**callee));
        }
        node.visit_children_with(self);
    }

    fn visit_opt_call(&mut self, node: &OptCall) {
        self.call(Range::of(node), Some(&node.callee));
        // A call around the callee of `a?.b()()` would end the chain too early.
        let mut link = node;
        while let Some(inner) = link.callee.as_opt_chain().and_then(|chain| chain.base.as_call()) {
            link.args.visit_with(self);
            link = inner;
        }
        link.visit_children_with(self);
    }

    fn visit_new_expr(&mut self, node: &NewExpr) {
        self.call(Range::of(node), None);
        node.visit_children_with(self);
    }
}
