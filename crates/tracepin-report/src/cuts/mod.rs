//! How the code could be split: groups of functions by their shared state and calls, in an order to move them out in.
//!
//! `parts` finds what must stay whole, and what each part uses. `grouping` joins parts, and orders the groups.

mod grouping;
mod parts;

use std::collections::{BTreeMap, BTreeSet};

use parts::{Kind, Parts};
use schemars::JsonSchema;
use serde::Serialize;

use crate::overview::Code;

/// What could become one module.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    /// Unique among the groups.
    pub name: String,
    /// Ids in source order, with the functions inside them.
    pub functions: Vec<String>,
    /// The state that it owns: variables that change, and the fields of its classes and namespaces.
    pub variables: Vec<String>,
    /// The variables that never change, and move with it.
    pub constants: Vec<String>,
    /// Where its functions stand.
    pub lines: Vec<Stretch>,
    /// The earlier groups that it uses.
    pub needs: Vec<String>,
    /// The later groups that it uses and that use it. They move together, or import one another.
    pub tangled_with: Vec<String>,
    pub branches: usize,
    pub branches_taken: usize,
    /// The share of its branches that tests take, from 0 to 1. With no branch, that of its functions that they run.
    pub coverage: f64,
    /// Its functions that no test runs.
    pub untested: Vec<String>,
    #[serde(skip)]
    pub sharing: Vec<Sharing>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Stretch {
    pub file: String,
    pub first: u32,
    pub last: u32,
}

/// The module-scope functions that use one piece of state, by their numbers.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Sharing {
    pub id: String,
    pub writers: BTreeSet<usize>,
    pub readers: BTreeSet<usize>,
}

pub fn groups(code: &Code) -> Vec<Group> {
    let parts = Parts::of(code);
    let clusters = grouping::ordered(&parts);
    let mut groups: Vec<Group> = clusters.iter().map(|_| Group::default()).collect();
    let places: BTreeMap<usize, usize> =
        clusters.iter().zip(0..).flat_map(|(cluster, at)| cluster.parts.iter().map(move |part| (*part, at))).collect();
    let place_of = |function: usize| parts.of_function[function].and_then(|part| places.get(&part).copied());

    let mut taken = BTreeMap::<String, usize>::new();
    for (group, cluster) in groups.iter_mut().zip(&clusters) {
        let own = cluster.parts.iter().map(|part| &parts.all[*part]);
        let lead = own.clone().rev().max_by_key(|part| (part.kind == Kind::Holder, part.is_state(), part.size));
        let name = lead.map(|part| part.shown_name(code)).unwrap_or_default();
        let namesakes = taken.entry(name.clone()).or_default();
        *namesakes += 1;
        group.name = if *namesakes == 1 { name } else { format!("{name} ({namesakes})") };
        for part in own {
            group.sharing.extend(part.state.values().filter(|it| !it.writers.is_empty()).cloned());
            group.constants.extend((part.kind == Kind::Variable && !part.is_state()).then(|| part.name.clone()));
        }
        group.sharing.iter_mut().for_each(|it| it.readers = &it.readers - &it.writers);
        group.variables = group.sharing.iter().map(|it| it.id.clone()).collect();
    }
    for (at, cluster) in clusters.iter().enumerate() {
        let name = |other: &usize| groups[*other].name.clone();
        let (needs, tangled_with) = (cluster.needs.range(..at).map(name), cluster.needs.range(at..).map(name));
        (groups[at].needs, groups[at].tangled_with) = (needs.collect(), tangled_with.collect());
    }
    add_functions(code, &mut groups, place_of);
    for branch in &code.branches {
        let Some(at) = branch.function.and_then(place_of) else { continue };
        groups[at].branches += 1;
        groups[at].branches_taken += usize::from(branch.taken);
    }
    groups.iter_mut().for_each(|group| group.coverage = group.share_covered());
    groups
}

/// Neighbours in one group make one stretch of lines.
fn add_functions(code: &Code, groups: &mut [Group], place_of: impl Fn(usize) -> Option<usize>) {
    let mut functions: Vec<_> = code.functions.iter().zip(0..).filter_map(|(it, n)| Some((it, place_of(n)?))).collect();
    functions.sort_by_key(|(function, _)| (function.file, function.span.0.start));
    let mut previous = None;
    for (function, at) in functions {
        let (group, loc) = (&mut groups[at], function.span.0);
        group.functions.push(function.id.into());
        group.untested.extend((function.entered == 0).then(|| function.id.to_owned()));
        match group.lines.last_mut().filter(|_| previous == Some((at, function.file))) {
            Some(stretch) => stretch.last = stretch.last.max(loc.end.line),
            None => {
                let file = code.files[function.file].name.clone();
                group.lines.push(Stretch { file, first: loc.start.line, last: loc.end.line });
            }
        }
        previous = Some((at, function.file));
    }
}

impl Group {
    /// Rounded down, so that 1 means all.
    fn share_covered(&self) -> f64 {
        let (covered, all) = match self.branches {
            0 => (self.functions.len() - self.untested.len(), self.functions.len()),
            all => (self.branches_taken, all),
        };
        (100 * covered).checked_div(all).map_or(1.0, |percent| percent as f64 / 100.0)
    }
}
