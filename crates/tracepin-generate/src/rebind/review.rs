//! The matches as a person reviews them: in the plan, and in the rows of the map file.

use std::collections::{BTreeMap, BTreeSet};

use tracepin_app::candidate::Candidate;
use tracepin_app::subject::{Directory, bare};
use tracepin_format::catalog::Function;
use tracepin_format::fixture::{Fixtures, Place};
use tracepin_match::Evidence;

use super::{Ambiguous, Matched, Plan};

/// The shortest name that finds a function in its file.
pub fn place_of(directory: &Directory, today: &Function) -> Place {
    let is_unique = directory.namesakes(&today.file, &today.id).len() == 1;
    Place { file: today.file.clone(), name: if is_unique { bare(&today.id) } else { today.id.clone() } }
}

/// The functions that have cases from this candidate's recording.
fn pinned<'a>(fixtures: &'a Fixtures, candidate: &Candidate) -> BTreeSet<(&'a str, u32)> {
    let tapes = fixtures.manifest.tapes.iter().filter(|tape| tape.recording == candidate.recording.name);
    let cases = fixtures.cases().filter(|case| tapes.clone().any(|tape| tape.name == case.tape));
    cases.filter_map(|case| Some((case.function.as_str(), candidate.index(&case.function)?))).collect()
}

/// Once an import forces a match, that is its only evidence. The map's row keeps why it was first made.
fn evidence(fixtures: &Fixtures, key: &str, (file, id): (&str, &str), today: Evidence) -> String {
    let row = fixtures.map.matches.get(key);
    let earlier = row.and_then(|row| row.strip_prefix(&format!("{file}#{id} ("))?.strip_suffix(')'));
    earlier.map_or_else(|| today.to_string(), Into::into)
}

pub fn describe(fixtures: &Fixtures, candidates: &[Candidate], is_asked: impl Fn(&str) -> bool, plan: &mut Plan) {
    let mut seen = BTreeSet::new();
    for candidate in candidates {
        let (today, directory) = (&candidate.program.catalog.functions, Directory::new(&candidate.program.catalog));
        for (id, index) in pinned(fixtures, candidate).into_iter().filter(|(id, _)| is_asked(id) && seen.insert(*id)) {
            let choices = candidate.map.ambiguous.iter().find(|(recorded, _)| *recorded == index);
            match (&candidate.map.functions[index as usize], choices) {
                (Some(found), _) => {
                    let now = &today[found.today as usize];
                    let evidence = evidence(fixtures, id, (&now.file, &now.id), found.evidence);
                    let Place { file, name } = place_of(&directory, now);
                    plan.matched.push(Matched { function: id.into(), file, name, evidence });
                }
                (None, Some((_, choices))) => {
                    let places = choices.iter().map(|&choice| place_of(&directory, &today[choice as usize]));
                    let maps = places.map(|Place { file, name }| format!("{id}={file}#{name}")).collect();
                    plan.ambiguous.push(Ambiguous { function: id.into(), maps });
                }
                (None, None) => plan.unmatched.push(id.into()),
            }
        }
    }
}

/// The pinned functions and the module variables that have moved or been renamed.
pub fn rows(fixtures: &Fixtures, candidates: &[Candidate]) -> BTreeMap<String, String> {
    let row = |key: String, (file, id): (&str, &str), found: Evidence| {
        let text = format!("{file}#{id} ({})", evidence(fixtures, &key, (file, id), found));
        (key, text)
    };
    let mut rows = BTreeMap::new();
    for candidate in candidates.iter().rev() {
        let (recorded, today) = (&candidate.recorded, &candidate.program.catalog);
        for (id, index) in pinned(fixtures, candidate) {
            let Some(found) = &candidate.map.functions[index as usize] else {
                rows.insert(id.into(), "not found".into());
                continue;
            };
            let (before, now) = (&recorded.functions[index as usize], &today.functions[found.today as usize]);
            let has_moved = (&before.file, &before.id) != (&now.file, &now.id);
            rows.extend(has_moved.then(|| row(id.into(), (&now.file, &now.id), found.evidence)));
        }
        for (before, found) in recorded.variables.iter().zip(&candidate.map.variables) {
            let Some(found) = found.as_ref().filter(|_| recorded.is_module_scope(before.owner)) else { continue };
            let now = &today.variables[found.today as usize];
            let has_moved = (&before.file, &before.name) != (&now.file, &now.name);
            rows.extend(
                has_moved.then(|| row(format!("variable {}", before.id), (&now.file, &now.id), found.evidence)),
            );
        }
    }
    rows
}
