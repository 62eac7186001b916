//! Class fields as TypeScript compiles them without `useDefineForClassFields`.
//!
//! ```js
//! class A extends B { size; count = 0; static unit = 'cm'; }
//! class A extends B { constructor(...args) { super(...args); this.count = 0; } static { this.unit = 'cm'; } }
//! ```
//!
//! So a field with no value leaves what the base class has set, and one with a value calls a setter.

use swc_core::common::DUMMY_SP;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{VisitMut, VisitMutWith};
use swc_ecma_utils::constructor::inject_after_super;
use swc_ecma_utils::{ExprFactory, default_constructor_with_span};

pub struct Assign;

impl VisitMut for Assign {
    fn visit_mut_class(&mut self, class: &mut Class) {
        class.visit_mut_children_with(self);
        let mut assignments = Vec::new();
        let members = std::mem::take(&mut class.body).into_iter();
        class.body = members.filter_map(|member| without_value(member, &mut assignments)).collect();
        if assignments.is_empty() {
            return;
        }
        if !class.body.iter().any(ClassMember::is_constructor) {
            class.body.insert(0, default_constructor_with_span(class.super_class.is_some(), class.span).into());
        }
        if let Some(constructor) = class.body.iter_mut().find_map(ClassMember::as_mut_constructor) {
            inject_after_super(constructor, assignments);
        }
    }
}

/// What stays of a member. An instance's field adds to `assignments`.
#[expect(clippy::vec_box, reason = "swc takes them so")]
fn without_value(member: ClassMember, assignments: &mut Vec<Box<Expr>>) -> Option<ClassMember> {
    match member {
        // A computed key is evaluated once, with the class.
        ClassMember::ClassProp(field) if !field.key.is_computed() => {
            let assignment = assign(field.key.into(), field.value?);
            if !field.is_static {
                assignments.push(assignment);
                return None;
            }
            let body = BlockStmt { stmts: vec![assignment.into_stmt()], ..Default::default() };
            Some(StaticBlock { span: field.span, body }.into())
        }
        // Its value may read the fields before it.
        ClassMember::PrivateProp(mut field) if !field.is_static => {
            assignments.extend(field.value.take().map(|value| assign(field.key.clone().into(), value)));
            Some(field.into())
        }
        other => Some(other),
    }
}

fn assign(prop: MemberProp, value: Box<Expr>) -> Box<Expr> {
    let target = MemberExpr { span: DUMMY_SP, obj: ThisExpr { span: DUMMY_SP }.into(), prop };
    Box::new(value.make_assign_to(AssignOp::Assign, target.into()))
}
