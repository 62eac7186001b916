//! The names that today's code uses and no script declares. After a rename that missed a use, or a move with no import,
//! one of them is lost. Only a boot can tell which, since the host or a library may have it.

mod hazards;
mod past;

use std::collections::BTreeSet;
use std::sync::LazyLock;

pub use hazards::hazards;
use hazards::{is_new, misused, names_where};
use past::{Meant, Past};
use regex::Regex;
use rustc_hash::FxHashSet;
use tracepin_format::catalog::Hazard;
use tracepin_format::program::{FreeName, Home, Undeclared, UndeclaredName, Was};
use tracepin_format::text::list;

use crate::candidate::Candidate;
use crate::page::handlers;
use crate::program::FileGoal;

/// The function around a CommonJS file has these.
const COMMONJS_NAMES: [&str; 3] = ["exports", "module", "require"];
const TOP_LEVEL: &str = "the top level";
/// Captures each name that is no property and stands in no text.
static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"'[^']*'|"[^"]*"|\.[\w$]+|([\w$]+)"#).unwrap());
/// As in the address of a script that calls the page back.
static CALLBACK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[?&;](?:callback|onload)=([[:word:]$]+)").unwrap());

pub fn of(candidate: &Candidate) -> Undeclared {
    let scripts = candidate.program.files.iter().filter(|file| file.goal == FileGoal::Script);
    let top_level = scripts.flat_map(|file| &file.tables.variables).filter(|(_, scope)| *scope <= 0);
    let declared: FxHashSet<&str> = top_level.map(|(name, _)| name.as_str()).collect();
    let mut names = in_files(candidate);
    names.extend(in_markup(candidate));
    names.retain(|it| !declared.contains(it.name.as_str()));
    let has_edited_handlers = !candidate.pages_with_edited_handlers().is_empty();
    Undeclared { names, misused: misused(candidate), has_edited_handlers }
}

fn in_files(candidate: &Candidate) -> Vec<UndeclaredName> {
    let (program, past) = (&candidate.program, Past::of(candidate));
    let optional = names_where(&program.files, |free| free.is_optional);
    let read = names_where(&program.files, |free| free.is_read);
    let top_level = TOP_LEVEL.to_owned();
    let mut names = Vec::new();
    for file in &program.files {
        for FreeName { name, users, .. } in &file.tables.free_names {
            let meaning_for = |user: &Option<u32>| match user.map(|number| file.first_function + number) {
                Some(function) => (past.within(function, name), &program.catalog.functions[function as usize].id),
                None => (past.at_top(name), &top_level),
            };
            let meanings: Vec<_> = BTreeSet::from_iter(users).into_iter().map(meaning_for).collect();
            let Some(Meant { was, variable }) = meanings.iter().map(|(meant, _)| *meant).max() else { continue };
            let is_given = file.goal == FileGoal::CommonJs && COMMONJS_NAMES.contains(&name.as_str());
            // What is assigned to a new global that nothing reads is lost too.
            let is_missed = was == Was::Renamed || (was == Was::Variable && variable.is_some() && !read.contains(name));
            if is_given || (optional.contains(name) && !is_missed) {
                continue;
            }
            let users = meanings.iter().filter(|(meant, _)| meant.was == was).map(|(_, user)| *user);
            let users = format!("{} in {}", list(users), file.name);
            let is_unneeded =
                name != "arguments" && !file.is_in_package() && is_new(candidate, Hazard::Undeclared, name);
            let was = if is_unneeded { was.max(Was::Unneeded) } else { was };
            let variable = variable.map(|index| candidate.recorded.variables[index].id.clone());
            names.push(UndeclaredName {
                name: name.clone(),
                home: Home::File(file.name.clone()),
                users,
                was,
                variable,
            });
        }
    }
    names
}

fn in_markup(candidate: &Candidate) -> Vec<UndeclaredName> {
    let captured = |pattern: &Regex, text: &str| -> Vec<String> {
        pattern.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str().to_owned())).collect()
    };
    let mut names = Vec::new();
    for (page, html) in candidate.pages() {
        let in_handlers = handlers(html).into_iter().flat_map(|(_, code)| captured(&NAME, &code));
        for name in in_handlers.chain(captured(&CALLBACK, html)).collect::<BTreeSet<_>>() {
            let file = page.file.as_ref().unwrap_or(&page.key);
            let (home, users) = (Home::Page(page.key.clone()), format!("the markup of {file}"));
            names.push(UndeclaredName { name, home, users, was: Was::Undeclared, variable: None });
        }
    }
    names
}
