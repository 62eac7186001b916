//! The names whose use would throw, and which of them the recorded code did not have.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use tracepin_format::catalog::{Catalog, Hazard};
use tracepin_format::program::{FreeName, Misuse, MisusedName};

use super::TOP_LEVEL;
use crate::candidate::Candidate;
use crate::program::ProgramFile;

/// For the catalog, so that what the original had already is never taken for a change.
pub fn hazards(files: &[ProgramFile]) -> BTreeMap<Hazard, BTreeSet<String>> {
    let needed = &names_where(files, |_| true) - &names_where(files, |free| free.is_optional);
    let mut hazards = BTreeMap::from([(Hazard::Undeclared, needed.into_iter().cloned().collect::<BTreeSet<_>>())]);
    for misuse in files.iter().flat_map(|file| &file.tables.misuses) {
        hazards.entry(misuse.hazard).or_default().insert(misuse.name.clone());
    }
    hazards
}

pub(super) fn names_where(files: &[ProgramFile], holds: fn(&FreeName) -> bool) -> FxHashSet<&String> {
    files.iter().flat_map(|file| &file.tables.free_names).filter(|free| holds(free)).map(|free| &free.name).collect()
}

/// Whether the recorded code is known to have been without it.
pub(super) fn is_new(candidate: &Candidate, hazard: Hazard, name: &str) -> bool {
    candidate.recorded.hazards.as_ref().is_some_and(|all| all.get(&hazard).is_none_or(|names| !names.contains(name)))
}

/// The declared names that today's code, and not the recorded code, uses in a way that throws.
pub(super) fn misused(candidate: &Candidate) -> Vec<MisusedName> {
    let Candidate { program, recorded, recording, .. } = candidate;
    // One that the original had may have been renamed.
    let has_grown = |hazard: Hazard| {
        let count = |catalog: &Catalog| catalog.hazards.as_ref()?.get(&hazard).map(BTreeSet::len);
        count(&program.catalog) > count(recorded)
    };
    // Without the recorded hazards, any in an edited file counts.
    let may_have_changed = |file: &&ProgramFile| recorded.hazards.is_some() || !file.is_of(recording);
    let is_change = |misuse: &&Misuse| {
        recorded.hazards.is_none() || has_grown(misuse.hazard) && is_new(candidate, misuse.hazard, &misuse.name)
    };
    let mut found = BTreeSet::new();
    let own = program.files.iter().filter(|file| !file.tables.misuses.is_empty() && !file.is_in_package());
    for file in own.filter(may_have_changed) {
        for Misuse { name, user, hazard } in file.tables.misuses.iter().filter(is_change) {
            let function = user.map(|number| &program.catalog.functions[(file.first_function + number) as usize]);
            let users = format!("{} in {}", function.map_or(TOP_LEVEL, |function| &function.id), file.name);
            found.insert((name.clone(), users, *hazard));
        }
    }
    found.into_iter().map(|(name, users, hazard)| MisusedName { name, users, hazard }).collect()
}
