//! Turns private names into symbols, so that a receiver can be built without its constructor.
//!
//! ```js
//! class Quota { #left = 0; has() { return this.#left } }
//! class Quota { ;[T.h("#left")] = 0; has() { return this[T.h("#left")] } }
//! ```
//!
//! A subclass that repeats a private name of its file gets a symbol of its own.

use rustc_hash::FxHashMap;
use swc_core::atoms::Atom;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use super::Rewrite;
use crate::text::{Range, find_token, quote};

pub fn apply(rewrite: &mut Rewrite, program: &Program) {
    program.visit_with(&mut Lowering { rewrite, classes: Vec::new(), declared: FxHashMap::default() });
}

struct Lowering<'a, 'b> {
    rewrite: &'a mut Rewrite<'b>,
    /// For each enclosing class, the symbol of each private name.
    classes: Vec<FxHashMap<Atom, String>>,
    declared: FxHashMap<Atom, u32>,
}

impl Lowering<'_, '_> {
    fn symbol(&self, name: &PrivateName) -> String {
        let label = self.classes.iter().rev().find_map(|class| class.get(&name.name));
        format!("{}.h({})", self.rewrite.hooks, quote(label.map_or(&name.name, |label| label)))
    }
}

fn private_key(member: &ClassMember) -> Option<&PrivateName> {
    match member {
        ClassMember::PrivateMethod(method) => Some(&method.key),
        ClassMember::PrivateProp(field) => Some(&field.key),
        _ => None,
    }
}

impl Visit for Lowering<'_, '_> {
    noop_visit_type!();

    fn visit_class(&mut self, node: &Class) {
        node.super_class.visit_with(self);
        let mut labels = FxHashMap::default();
        for PrivateName { name, .. } in node.body.iter().filter_map(private_key) {
            labels.entry(name.clone()).or_insert_with(|| {
                let earlier = self.declared.entry(name.clone()).or_default();
                *earlier += 1;
                if *earlier > 1 && node.super_class.is_some() {
                    format!("#{name}~{earlier}")
                } else {
                    format!("#{name}")
                }
            });
        }
        self.classes.push(labels);
        for member in &node.body {
            if let Some(key) = private_key(member) {
                // Without a semicolon, the bracket would continue the field before it.
                self.rewrite.edits.wrap(Range::of(member), ";", "");
                self.rewrite.edits.replace(Range::of(key), format!("[{}]", self.symbol(key)));
            }
            member.visit_with(self);
        }
        self.classes.pop();
    }

    fn visit_member_expr(&mut self, node: &MemberExpr) {
        if let MemberProp::PrivateName(name) = &node.prop {
            let gap = Range::new(Range::of(&node.obj).end, Range::of(name).start);
            let optional = node.obj.is_opt_chain() || find_token(self.rewrite.source, gap, "?.").is_some();
            if let Some(dot) = find_token(self.rewrite.source, gap, ".").filter(|_| !optional) {
                self.rewrite.edits.replace(dot, "");
            }
            self.rewrite.edits.replace(Range::of(name), format!("[{}]", self.symbol(name)));
        }
        node.visit_children_with(self);
    }

    fn visit_expr(&mut self, node: &Expr) {
        match node {
            Expr::PrivateName(name) => self.rewrite.edits.replace(Range::of(name), self.symbol(name)),
            _ => node.visit_children_with(self),
        }
    }
}
