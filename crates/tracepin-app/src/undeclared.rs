//! Variables that a function has lost, as after a rename that missed it, or a move with no import.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::candidate::Candidate;
use crate::program::{FileGoal, Program, ProgramFile};

const GLOBAL_OBJECTS: [&str; 3] = ["window", "globalThis", "self"];
/// The function around a CommonJS file has these.
const COMMONJS_NAMES: [&str; 3] = ["exports", "module", "require"];

/// Each name with the id of a function that uses it. Only a boot can tell whether the host or a library has it.
pub fn variables(Candidate { recorded, program, map, .. }: &Candidate) -> Vec<(String, String)> {
    let matches = map.functions.iter().zip(&recorded.functions);
    let origins: FxHashMap<_, _> =
        matches.filter_map(|(found, origin)| Some((found.as_ref()?.today, origin))).collect();
    let had_variable = |function: u32, name: &str| {
        let mut used = origins.get(&function).into_iter().flat_map(|origin| &origin.refs);
        used.any(|&variable| recorded.variables[variable as usize].name == name)
    };
    let mut lost = BTreeSet::new();
    for file in &program.files {
        let is_given = |name: &str| file.goal == FileGoal::CommonJs && COMMONJS_NAMES.contains(&name);
        for free in file.tables.free_names.iter().filter(|free| !free.is_optional && !is_given(&free.name)) {
            let mut users = free.users.iter().map(|number| file.first_function + number);
            lost.extend(
                users.find(|&function| had_variable(function, &free.name)).map(|function| (&free.name, function)),
            );
        }
    }
    let declared = if lost.is_empty() { FxHashSet::default() } else { declared_by_scripts(program) };
    lost.retain(|(name, _)| !declared.contains(name.as_str()) && !program.files.iter().any(|file| may_set(file, name)));
    lost.iter()
        .map(|&(name, function)| (name.clone(), program.catalog.functions[function as usize].id.clone()))
        .collect()
}

/// Such a script may load after the boot.
fn declared_by_scripts(program: &Program) -> FxHashSet<&str> {
    let scripts = program.files.iter().filter(|file| file.goal == FileGoal::Script);
    let variables = scripts.flat_map(|file| &file.tables.variables);
    variables.filter(|(_, scope)| *scope <= 0).map(|(name, _)| name.as_str()).collect()
}

/// That, too, may happen after the boot.
fn may_set(file: &ProgramFile, name: &str) -> bool {
    let is_whole_name = |(at, text): (usize, &str)| {
        !file.source[at + text.len()..].starts_with(|next: char| next.is_alphanumeric() || "_$".contains(next))
    };
    GLOBAL_OBJECTS.iter().any(|global| file.source.match_indices(&format!("{global}.{name}")).any(is_whole_name))
}
