//! The names that today's code uses and no script declares. After a rename that missed a use, or a move with no import,
//! one of them is lost. Only a boot can tell which, since the host or a library may have it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::catalog::Function;
use tracepin_format::layout::Workspace;
use tracepin_format::program::{FreeName, Home, Undeclared, UndeclaredName, Was};
use tracepin_format::site::ScriptGoal;
use tracepin_format::text::list;

use crate::candidate::Candidate;
use crate::page::handlers;
use crate::program::FileGoal;

/// The function around a CommonJS file has these.
const COMMONJS_NAMES: [&str; 3] = ["exports", "module", "require"];
/// Captures each name that is no property and stands in no text.
static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"'[^']*'|"[^"]*"|\.[\w$]+|([\w$]+)"#).unwrap());
/// As in the address of a script that calls the page back.
static CALLBACK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[?&;](?:callback|onload)=([\w$]+)").unwrap());

pub fn of(workspace: &Workspace, candidate: &Candidate) -> Undeclared {
    let scripts = candidate.program.files.iter().filter(|file| file.goal == FileGoal::Script);
    let top_level = scripts.flat_map(|file| &file.tables.variables).filter(|(_, scope)| *scope <= 0);
    let declared: FxHashSet<&str> = top_level.map(|(name, _)| name.as_str()).collect();
    let mut names = in_files(candidate);
    names.extend(in_markup(workspace, candidate));
    names.retain(|it| !declared.contains(it.name.as_str()));
    Undeclared { names, has_edited_handlers: !candidate.pages_with_edited_handlers(workspace).is_empty() }
}

fn in_files(candidate: &Candidate) -> Vec<UndeclaredName> {
    let (program, past) = (&candidate.program, Past::of(candidate));
    let all = program.files.iter().flat_map(|file| &file.tables.free_names);
    let optional: FxHashSet<&String> = all.filter(|free| free.is_optional).map(|free| &free.name).collect();
    let mut names = Vec::new();
    for (index, file) in program.files.iter().enumerate() {
        for FreeName { name, users, .. } in &file.tables.free_names {
            let users: BTreeSet<u32> = users.iter().map(|number| file.first_function + number).collect();
            let pasts: Vec<_> = users.into_iter().map(|user| (past.within(user, name), user)).collect();
            let Some(&(was, _)) = pasts.iter().max() else { continue };
            let is_given = file.goal == FileGoal::CommonJs && COMMONJS_NAMES.contains(&name.as_str());
            if is_given || (optional.contains(name) && was != Was::Renamed) {
                continue;
            }
            let users = pasts.iter().filter(|(each, _)| *each == was);
            let users = list(users.map(|&(_, user)| &program.catalog.functions[user as usize].id));
            let users = format!("{users} in {}", file.name);
            names.push(UndeclaredName { name: name.clone(), home: Home::File(index), users, was });
        }
    }
    names
}

fn in_markup(workspace: &Workspace, Candidate { site, .. }: &Candidate) -> Vec<UndeclaredName> {
    let captured = |pattern: &Regex, text: &str| -> Vec<String> {
        pattern.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str().to_owned())).collect()
    };
    let mut names = Vec::new();
    for page in &site.pages {
        let Some((file, Ok(html))) = page.file.as_ref().map(|file| (file, site.read(workspace, file))) else {
            continue;
        };
        let in_handlers = handlers(&html).into_iter().flat_map(|(_, code)| captured(&NAME, &code));
        for name in in_handlers.chain(captured(&CALLBACK, &html)).collect::<BTreeSet<_>>() {
            let (home, users) = (Home::Page(page.key.clone()), format!("the markup of {file}"));
            names.push(UndeclaredName { name, home, users, was: Was::Undeclared });
        }
    }
    names
}

/// What names meant in the recorded code.
struct Past<'a> {
    candidate: &'a Candidate,
    /// By the index of today's function.
    origins: FxHashMap<u32, &'a Function>,
    /// Those that a script declared for all others.
    shared: FxHashSet<&'a str>,
}

impl<'a> Past<'a> {
    fn of(candidate: &'a Candidate) -> Self {
        let Candidate { recorded, map, site, .. } = candidate;
        let matches = map.functions.iter().zip(&recorded.functions);
        let origins = matches.filter_map(|(found, origin)| Some((found.as_ref()?.today, origin))).collect();
        let scripts = site.scripts.iter().filter(|script| script.goal == ScriptGoal::Script);
        let scripts: FxHashSet<&String> = scripts.flat_map(|script| &script.file).collect();
        let shared = recorded.variables.iter().filter(|it| it.owner.is_none() && scripts.contains(&it.file));
        Self { candidate, origins, shared: shared.map(|variable| variable.name.as_str()).collect() }
    }

    /// For one of today's functions.
    fn within(&self, function: u32, name: &str) -> Was {
        let Candidate { recorded, program, map, .. } = self.candidate;
        let used = self.origins.get(&function).into_iter().flat_map(|origin| &origin.refs);
        let Some(index) = used.map(|&index| index as usize).find(|&index| recorded.variables[index].name == name)
        else {
            return if self.shared.contains(name) { Was::Variable } else { Was::Undeclared };
        };
        let today = map.variables[index].map(|found| &program.catalog.variables[found.today as usize]);
        match recorded.variables[index].param {
            Some(_) => Was::Parameter,
            None if today.is_some_and(|today| today.name != name) => Was::Renamed,
            None => Was::Variable,
        }
    }
}
