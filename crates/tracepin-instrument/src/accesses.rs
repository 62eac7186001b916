//! Which names from outside each function uses, and which of them it changes.
//!
//! ```js
//! function add(item) { cart.items.push(item); count++; }   // mutates cart.items, assigns count
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use crate::analysis::{Analysis, Reference, Role};
use crate::text::Range;

/// The methods by which the language's own containers change.
const MUTATORS: [&str; 12] =
    ["push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "set", "add", "delete", "clear"];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access {
    /// By its number in the file.
    pub function: u32,
    /// A name or `this`, and the keys after it, as far as they are written out.
    pub path: Vec<String>,
    /// The variable of that name, by its number in the file. None for `this` and for a global.
    pub variable: Option<u32>,
    pub usage: Usage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Reads,
    /// It changes the object at the end of the path.
    Mutates,
    Assigns,
}

pub(crate) fn find(program: &Program, analysis: &Analysis) -> Vec<Access> {
    let references = analysis.references.iter().map(|reference| (reference.range.start, reference)).collect();
    let mut finder = Finder { analysis, references, found: BTreeSet::new() };
    program.visit_with(&mut finder);
    // The walk has taken the names that start a longer path.
    for reference in std::mem::take(&mut finder.references).into_values() {
        let usage = if matches!(reference.role, Role::Write(_)) { Usage::Assigns } else { Usage::Reads };
        finder.note(reference, analysis.function_of(reference), Vec::new(), usage);
    }
    finder.found.into_iter().collect()
}

struct Finder<'a> {
    analysis: &'a Analysis,
    /// By their start.
    references: FxHashMap<u32, &'a Reference>,
    found: BTreeSet<Access>,
}

impl Finder<'_> {
    fn note(&mut self, reference: &Reference, function: Option<usize>, mut path: Vec<String>, usage: Usage) {
        let variable = reference.binding.map(|binding| self.analysis.bindings[binding].variable);
        let is_local = variable == Some(None);
        let Some(function) = function.filter(|_| !is_local && reference.name != "this") else { return };
        path.insert(0, reference.name.to_string());
        self.found.insert(Access { function: function as u32, path, variable: variable.flatten(), usage });
    }

    /// `keys` follow the expression.
    fn follow(&mut self, expr: &Expr, mut keys: Vec<String>, usage: Usage) {
        match expr.unwrap_parens() {
            Expr::Member(member) => self.member(member, keys, usage),
            Expr::Ident(name) => {
                if let Some(reference) = self.references.remove(&Range::of(name).start) {
                    self.note(reference, self.analysis.function_of(reference), keys, usage);
                }
            }
            Expr::This(this) if usage != Usage::Reads => {
                keys.insert(0, "this".into());
                let access = |function| Access { function, path: keys, variable: None, usage };
                self.found.extend(self.function_at(Range::of(this).start).map(access));
            }
            other => other.visit_with(self),
        }
    }

    fn member(&mut self, member: &MemberExpr, mut keys: Vec<String>, usage: Usage) {
        match &member.prop {
            MemberProp::Ident(name) => keys.insert(0, name.sym.to_string()),
            MemberProp::PrivateName(name) => keys.insert(0, format!("#{}", name.name)),
            MemberProp::Computed(key) => {
                key.visit_with(self);
                return self.follow(&member.obj, Vec::new(), usage.min(Usage::Mutates));
            }
        }
        self.follow(&member.obj, keys, usage);
    }

    fn function_at(&self, at: u32) -> Option<u32> {
        let functions = &self.analysis.functions;
        let last = functions.partition_point(|function| function.text.start <= at);
        functions[..last].iter().rposition(|function| at < function.text.end).map(|index| index as u32)
    }
}

impl Visit for Finder<'_> {
    noop_visit_type!();

    fn visit_member_expr(&mut self, node: &MemberExpr) {
        self.member(node, Vec::new(), Usage::Reads);
    }

    fn visit_simple_assign_target(&mut self, node: &SimpleAssignTarget) {
        match node {
            SimpleAssignTarget::Member(member) => self.member(member, Vec::new(), Usage::Assigns),
            _ => node.visit_children_with(self),
        }
    }

    fn visit_update_expr(&mut self, node: &UpdateExpr) {
        self.follow(&node.arg, Vec::new(), Usage::Assigns);
    }

    fn visit_unary_expr(&mut self, node: &UnaryExpr) {
        match node.arg.as_member() {
            Some(member) if node.op == UnaryOp::Delete => self.member(member, Vec::new(), Usage::Assigns),
            _ => node.visit_children_with(self),
        }
    }

    fn visit_callee(&mut self, node: &Callee) {
        let method = node.as_expr().and_then(|callee| callee.as_member());
        // `this.add()` calls a method of the user's own.
        let mutates = |method: &&MemberExpr| MUTATORS.iter().any(|name| method.prop.is_ident_with(name));
        match method.filter(mutates).filter(|method| !method.obj.is_this()) {
            Some(method) => self.follow(&method.obj, Vec::new(), Usage::Mutates),
            None => node.visit_children_with(self),
        }
    }

    /// What a class extends counts as used by its first function.
    fn visit_class(&mut self, node: &Class) {
        let (functions, Range { start, end }) = (&self.analysis.functions, Range::of(node));
        let base = node.super_class.as_ref().and_then(|base| base.as_ident());
        if let Some(reference) = base.and_then(|base| self.references.remove(&Range::of(base).start)) {
            let first = functions.iter().position(|it| it.call.is_some() && (start..end).contains(&it.range.start));
            // No function need have captured it, so it may be no variable of the catalog.
            let variable = reference.binding.and_then(|binding| self.analysis.bindings[binding].variable);
            let path = vec![reference.name.to_string()];
            self.found.extend(first.map(|it| Access { function: it as u32, path, variable, usage: Usage::Reads }));
        }
        node.visit_children_with(self);
    }
}

#[cfg(test)]
mod tests {
    use crate::{Goal, outline};

    #[test]
    fn paths_are_told_apart_by_what_is_done_to_them() {
        let source = "var n, app; function f(x) { n++; app.list.push(x.y); app.map[key].a = 1; this.size = app.most; }";
        let accesses = outline(source, "a.js", Goal::Script).unwrap().accesses;
        let found: Vec<_> = accesses.iter().map(|it| format!("{:?} {}", it.usage, it.path.join("."))).collect();
        let wanted = "Mutates app.list, Mutates app.map, Reads app.most, Reads key, Assigns n, Assigns this.size";
        assert_eq!(found.join(", "), wanted);
    }
}
