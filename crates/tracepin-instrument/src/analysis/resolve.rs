//! Ties each reference to its binding, and numbers the bindings that outlive a call.

use super::{Analysis, BindingKind, Role, Site};
use crate::Goal;

impl Analysis {
    pub(super) fn resolve(&mut self, goal: Goal) {
        for index in 0..self.references.len() {
            let reference = &self.references[index];
            let found = self.chain(reference.scope).find_map(|scope| self.scopes[scope].names.get(&reference.name));
            let Some(&found) = found else { continue };
            let function = self.function_of(reference);
            let binding = &mut self.bindings[found];
            binding.assigned |= matches!(reference.role, Role::Write(_));
            binding.captured |= self.scopes[binding.scope].function != function;
            self.references[index].binding = Some(found);
        }
        let evaluable: Vec<usize> = self.evals.iter().flat_map(|eval| self.outer_bindings(eval.scope)).collect();
        evaluable.into_iter().for_each(|index| self.bindings[index].captured = true);
        for (index, binding) in self.bindings.iter_mut().enumerate() {
            let scope = &mut self.scopes[binding.scope];
            let at_top = binding.scope == 0;
            binding.global =
                at_top && goal == Goal::Script && matches!(binding.kind, BindingKind::Var | BindingKind::Function);
            if (binding.captured || at_top) && !matches!(scope.site, Site::Nowhere) {
                let number = self.variables.len() as u32;
                binding.variable = Some(number);
                self.variables.push(index);
                if !binding.global && !matches!(binding.kind, BindingKind::Import(_)) {
                    scope.variables.push(number);
                }
            }
        }
        self.statements.sort_unstable_by_key(|statement| statement.start);
    }

    /// The binding of this name at the top level of the file.
    pub fn top_level(&self, name: &str) -> Option<&super::Binding> {
        self.scopes[0].names.get(&swc_core::atoms::Atom::from(name)).map(|&index| &self.bindings[index])
    }
}
