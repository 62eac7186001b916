//! Finds the functions whose closures hold state that the hooks cannot read.

use tracepin_format::catalog::FunctionKind;

use super::{Analysis, Binding, BindingKind, Function, Site};

impl Analysis {
    pub fn sealed(&self) -> Vec<u32> {
        let functions = &self.functions;
        let outwards = |from: Option<usize>| std::iter::successors(from, |&index| functions[index].parent);
        let mut is_sealed: Vec<bool> = functions.iter().map(|function| function.in_with).collect();

        // A direct `eval` may read any variable around it, and declare one for the functions beside it.
        let has_eval = |index: usize| functions[index].call.as_ref().is_some_and(|call| call.has_eval);
        for index in 0..functions.len() {
            is_sealed[index] |= outwards(Some(index)).any(has_eval);
            if has_eval(index) {
                outwards(Some(index)).for_each(|outer| is_sealed[outer] = true);
            }
        }
        let arguments = self.references.iter().filter(|reference| reference.name == "arguments");
        for user in arguments.map(|reference| self.function_of(reference)).chain(self.call_users.iter().copied()) {
            let arrows = outwards(user).take_while(|&index| functions[index].kind == FunctionKind::Arrow);
            arrows.for_each(|arrow| is_sealed[arrow] = true);
        }
        for reference in &self.references {
            let Some(binding) = reference.binding.map(|binding| &self.bindings[binding]) else { continue };
            let owner = self.scopes[binding.scope].function;
            for index in outwards(self.function_of(reference)).take_while(|&index| Some(index) != owner) {
                is_sealed[index] |= !self.shows(&functions[index], binding);
            }
        }
        (0..functions.len() as u32).filter(|&index| is_sealed[index as usize]).collect()
    }

    /// Whether the hooks can get from a closure to a binding that it captures.
    fn shows(&self, function: &Function, binding: &Binding) -> bool {
        match self.scopes[binding.scope].site {
            _ if binding.scope == 0 => true,
            // A class is reached from its members.
            Site::Nowhere => binding.kind == BindingKind::OwnName && function.outer == binding.scope,
            // One that is made among parameters, or in a loop's head, comes before the scope is opened.
            _ => self.tracked_scope(binding.scope, function.text.start) == binding.scope,
        }
    }
}
