//! Which functions share state. Those of one group belong in one module, or must import that state from it.
//!
//! State is a module variable that a function assigns to, or through which a case changes an object. A function uses
//! the variables that its text names.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tracepin_replay::suite::Entry;

use super::Overview;

/// Variables that are tied together by the functions that use them.
#[derive(Serialize)]
pub struct Group<'a> {
    /// The most widely used comes first.
    pub variables: Vec<Variable<'a>>,
}

/// Its users are module-scope functions, which stand for those inside them too.
#[derive(Serialize)]
pub struct Variable<'a> {
    pub id: &'a str,
    /// Those that assign to it, or have a case that changes it.
    pub writers: BTreeSet<usize>,
    pub readers: BTreeSet<usize>,
}

impl<'a> Overview<'a> {
    /// The largest group comes first.
    pub fn sharing(&self) -> Vec<Group<'a>> {
        let mut groups: Vec<(BTreeSet<usize>, Vec<Variable>)> = Vec::new();
        for variable in self.state_variables() {
            let mut joined = (&variable.writers | &variable.readers, vec![variable]);
            let tied: Vec<_> = groups.extract_if(.., |(users, _)| !users.is_disjoint(&joined.0)).collect();
            for (users, variables) in tied {
                joined.0.extend(users);
                joined.1.extend(variables);
            }
            groups.push(joined);
        }
        groups.sort_by_key(|(users, _)| (std::cmp::Reverse(users.len()), users.first().copied()));
        let group = |(_, mut variables): (_, Vec<Variable<'a>>)| {
            variables.sort_by_key(|v| (std::cmp::Reverse(v.writers.len() + v.readers.len()), v.id));
            Group { variables }
        };
        groups.into_iter().map(group).collect()
    }

    fn state_variables(&self) -> Vec<Variable<'a>> {
        let (entries, functions) = (Entry::all(self.fixtures), &self.code.functions);
        let mut changes: FxHashSet<(&str, usize)> = self.code.assignments.iter().copied().collect();
        let mut users = BTreeMap::<&str, BTreeSet<usize>>::new();
        for (recording, (candidate, numbers)) in self.run.candidates.iter().zip(&self.code.numbers).enumerate() {
            let variables = &candidate.program.catalog.variables;
            let matches = candidate.recorded.variables.iter().zip(&candidate.map.variables);
            let today: FxHashMap<&str, &str> = matches
                .filter_map(|(old, found)| Some((&*old.id, &*variables[found.as_ref()?.today as usize].id)))
                .collect();
            for (entry, answer) in entries.iter().zip(&self.run.answers).filter(|(e, _)| e.recording == recording) {
                let Some(function) = numbers.of_recorded(candidate, entry.function()) else { continue };
                let changed = answer.iter().flat_map(|answer| &answer.usage.changed);
                changes.extend(changed.filter_map(|id| Some((*today.get(id.as_str())?, function))));
            }
            for (function, number) in candidate.program.catalog.functions.iter().zip(&numbers.functions) {
                for &variable in function.refs.iter().filter(|_| !function.wrapper) {
                    users.entry(&variables[variable as usize].id).or_default().extend(*number);
                }
            }
        }
        let owner = |function: usize| {
            let outwards = std::iter::successors(Some(function), |&inner| functions[inner].parent);
            outwards.take_while(|&outer| !functions[outer].wrapper).last().unwrap_or(function)
        };
        // What a wrapper sets up while it loads is not state yet.
        let state: FxHashSet<&str> =
            changes.iter().filter(|(_, by)| !functions[*by].wrapper).map(|(id, _)| *id).collect();
        let variable = |(id, users): (&'a str, BTreeSet<usize>)| {
            let writers =
                users.iter().filter(|&&user| changes.contains(&(id, user))).map(|&user| owner(user)).collect();
            let owners: BTreeSet<usize> = users.into_iter().map(owner).collect();
            Variable { id, readers: &owners - &writers, writers }
        };
        users.into_iter().filter(|(id, users)| state.contains(id) && !users.is_empty()).map(variable).collect()
    }
}
