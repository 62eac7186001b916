//! Notes each object that is read, written or handed to a function, so that a case holds only those.
//!
//! ```js
//! total += cart.lines[i];  Object.keys(options);  const { a } = point;
//! total += T.r(T.r(cart).lines)[i];  T.r(Object).keys(T.r(options));  const { a } = T.r(point);
//! ```
//!
//! `T.r` returns its operand. Arguments are noted at every call, since the callee may be a built-in.

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use super::{Rewrite, chains};
use crate::analysis::patterns::{array_levels, levels, object_levels};
use crate::text::Range;

pub fn apply(rewrite: &mut Rewrite, program: &Program) {
    program.visit_with(&mut Notes { rewrite });
}

struct Notes<'a, 'b> {
    rewrite: &'a mut Rewrite<'b>,
}

impl Notes<'_, '_> {
    fn note(&mut self, expr: &Expr) {
        let fresh_or_primitive = matches!(
            expr.unwrap_parens(),
            Expr::Lit(_)
                | Expr::Tpl(_)
                | Expr::Unary(_)
                | Expr::Update(_)
                | Expr::Fn(_)
                | Expr::Arrow(_)
                | Expr::Class(_)
                | Expr::Object(_)
        ) || expr.as_bin().is_some_and(|binary| !binary.op.may_short_circuit());
        if !fresh_or_primitive {
            self.wrap(expr, "r(", ")");
        }
    }

    fn wrap(&mut self, expr: &Expr, before: &str, after: &str) {
        let (open, close) = if expr.is_seq() { ("(", ")") } else { ("", "") };
        self.rewrite.edits.wrap(
            Range::of(expr),
            format!("{}.{before}{open}", self.rewrite.hooks),
            format!("{close}{after}"),
        );
    }

    /// Notes as many levels of a value as a pattern reaches into.
    fn note_levels(&mut self, value: &Expr, levels: u32) {
        match levels {
            0 => {}
            1 => self.note(value),
            _ => self.wrap(value, "n(", &format!(",{levels})")),
        }
    }
}

impl Visit for Notes<'_, '_> {
    noop_visit_type!();

    fn visit_member_expr(&mut self, node: &MemberExpr) {
        self.note(&node.obj);
        node.visit_children_with(self);
    }

    fn visit_opt_chain_expr(&mut self, node: &OptChainExpr) {
        chains::apply(self.rewrite, node);
        for link in chains::links(node) {
            match &*link.base {
                OptChainBase::Member(member) => member.prop.visit_with(self),
                OptChainBase::Call(call) => call.args.visit_with(self),
            }
            if !chains::before(link).is_opt_chain() {
                chains::before(link).visit_with(self);
            }
        }
    }

    fn visit_expr_or_spread(&mut self, node: &ExprOrSpread) {
        self.note(&node.expr);
        node.expr.visit_with(self);
    }

    fn visit_array_lit(&mut self, node: &ArrayLit) {
        for element in node.elems.iter().flatten() {
            if element.spread.is_some() {
                self.note(&element.expr);
            }
            element.expr.visit_with(self);
        }
    }

    fn visit_spread_element(&mut self, node: &SpreadElement) {
        self.wrap(&node.expr, "spread(", ")");
        node.expr.visit_with(self);
    }

    fn visit_assign_pat(&mut self, node: &AssignPat) {
        self.note_levels(&node.right, levels(&node.left));
        node.visit_children_with(self);
    }

    /// A `catch` may take it apart.
    fn visit_throw_stmt(&mut self, node: &ThrowStmt) {
        if !node.arg.is_new() {
            self.note(&node.arg);
        }
        node.arg.visit_with(self);
    }

    /// A field may end in an arrow and no semicolon. Once that is wrapped, a bracket on the next line would go on with it.
    fn visit_class_member(&mut self, node: &ClassMember) {
        if node.is_class_prop() || node.is_private_prop() {
            self.rewrite.edits.wrap(Range::of(node), "", ";");
        }
        node.visit_children_with(self);
    }

    fn visit_new_expr(&mut self, node: &NewExpr) {
        self.rewrite.edits.wrap(Range::of(&node.callee), format!("({}.r(", self.rewrite.hooks), "))");
        node.visit_children_with(self);
    }

    fn visit_bin_expr(&mut self, node: &BinExpr) {
        match node.op {
            BinaryOp::In => self.note(&node.right),
            BinaryOp::InstanceOf => [&node.left, &node.right].into_iter().for_each(|side| self.note(side)),
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_tpl(&mut self, node: &Tpl) {
        node.exprs.iter().for_each(|expr| self.note(expr));
        node.exprs.visit_with(self);
    }

    fn visit_for_in_stmt(&mut self, node: &ForInStmt) {
        self.note(&node.right);
        node.visit_children_with(self);
    }

    fn visit_for_of_stmt(&mut self, node: &ForOfStmt) {
        let inner = match &node.left {
            ForHead::VarDecl(list) => list.decls.first().map_or(0, |declarator| levels(&declarator.name)),
            ForHead::Pat(pattern) => levels(pattern),
            ForHead::UsingDecl(_) => 0,
        };
        self.note_levels(&node.right, 1 + inner);
        // An iterator cannot be looked into, so the collection of `map.values()` stands for it.
        let method = node.right.as_call().and_then(|call| call.callee.as_expr()?.as_member());
        let is_listing = |prop: &MemberProp| ["keys", "values", "entries"].iter().any(|name| prop.is_ident_with(name));
        if let Some(method) = method.filter(|method| inner > 0 && is_listing(&method.prop)) {
            self.note_levels(&method.obj, 1 + inner);
        }
        node.visit_children_with(self);
    }

    fn visit_with_stmt(&mut self, node: &WithStmt) {
        self.note(&node.obj);
        node.visit_children_with(self);
    }

    fn visit_yield_expr(&mut self, node: &YieldExpr) {
        node.arg.iter().filter(|_| node.delegate).for_each(|source| self.note(source));
        node.arg.visit_with(self);
    }

    fn visit_await_expr(&mut self, node: &AwaitExpr) {
        self.note(&node.arg);
        node.arg.visit_with(self);
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        if let Some(init) = &node.init {
            self.note_levels(init, levels(&node.name));
        }
        node.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, node: &AssignExpr) {
        match &node.left {
            AssignTarget::Pat(AssignTargetPat::Array(array)) => self.note_levels(&node.right, array_levels(array)),
            AssignTarget::Pat(AssignTargetPat::Object(object)) => self.note_levels(&node.right, object_levels(object)),
            _ => {}
        }
        node.visit_children_with(self);
    }
}
