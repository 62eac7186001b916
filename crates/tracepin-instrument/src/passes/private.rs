//! Turns private names into symbols, so that a receiver can be built without its constructor.
//!
//! ```js
//! class Quota { #left = 0; has() { return this.#left } }
//! class Quota { ;[T.h("#left",0)] = 0; has() { return T.branded(this,T.h("#left",0))[T.h("#left",0)] } }
//! ```
//!
//! The number is the class's. With it, the runtime finds the name that the member had when it was recorded.

use rustc_hash::FxHashMap;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use super::Rewrite;
use crate::analysis::private_key;
use crate::text::{Range, find_token, quote};

pub fn apply(rewrite: &mut Rewrite, program: &Program) {
    let functions = rewrite.analysis.functions.iter().enumerate();
    let declaring: FxHashMap<_, _> =
        functions.filter(|(_, class)| !class.privates.is_empty()).map(|(number, class)| (class.key, number)).collect();
    if !declaring.is_empty() {
        program.visit_with(&mut Lowering { rewrite, declaring, classes: Vec::new() });
    }
}

struct Lowering<'a, 'b> {
    rewrite: &'a mut Rewrite<'b>,
    /// The number of each class that has private names, by its start.
    declaring: FxHashMap<u32, usize>,
    /// The same for each enclosing class.
    classes: Vec<Option<usize>>,
}

impl Lowering<'_, '_> {
    fn symbol(&self, name: &PrivateName) -> String {
        let declared = self.classes.iter().rev().flatten().find_map(|&class| {
            let privates = &self.rewrite.analysis.functions[class].privates;
            privates.iter().find(|(own, _)| *own == name.name).map(|(_, label)| (label.as_str(), class))
        });
        let (label, class) = declared.unwrap_or((&name.name, 0));
        format!("{}.h({},{class})", self.rewrite.hooks, quote(label))
    }
}

impl Visit for Lowering<'_, '_> {
    noop_visit_type!();

    fn visit_class(&mut self, node: &Class) {
        node.super_class.visit_with(self);
        self.classes.push(self.declaring.get(&Range::of(node).start).copied());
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
            let (hooks, symbol) = (self.rewrite.hooks, self.symbol(name));
            self.rewrite.edits.wrap(Range::of(&node.obj), format!("{hooks}.branded("), format!(",{symbol})"));
            self.rewrite.edits.replace(Range::of(name), format!("[{symbol}]"));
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
