//! The names that today's code uses and no script declares. After a rename that missed a use, or a move with no import,
//! one of them is lost. Only a boot can tell which, since the host or a library may have it.
//! Beside them, the names that today's code declares in a way that one of their uses cannot live with.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::catalog::{Catalog, Function, Hazard, Variable};
use tracepin_format::program::{FreeName, Home, Misuse, MisusedName, Undeclared, UndeclaredName, Was};
use tracepin_format::site::ScriptGoal;
use tracepin_format::text::list;

use crate::candidate::Candidate;
use crate::page::handlers;
use crate::program::{FileGoal, ProgramFile};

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

/// For the catalog, so that what the original had already is never taken for a change.
pub fn hazards(files: &[ProgramFile]) -> BTreeMap<Hazard, BTreeSet<String>> {
    let needed = &names_where(files, |_| true) - &names_where(files, |free| free.is_optional);
    let mut hazards = BTreeMap::from([(Hazard::Undeclared, needed.into_iter().cloned().collect::<BTreeSet<_>>())]);
    for misuse in files.iter().flat_map(|file| &file.tables.misuses) {
        hazards.entry(misuse.hazard).or_default().insert(misuse.name.clone());
    }
    hazards
}

fn names_where(files: &[ProgramFile], holds: fn(&FreeName) -> bool) -> FxHashSet<&String> {
    files.iter().flat_map(|file| &file.tables.free_names).filter(|free| holds(free)).map(|free| &free.name).collect()
}

/// Whether the recorded code is known to have been without it.
fn is_new(candidate: &Candidate, hazard: Hazard, name: &str) -> bool {
    candidate.recorded.hazards.as_ref().is_some_and(|all| all.get(&hazard).is_none_or(|names| !names.contains(name)))
}

fn misused(candidate: &Candidate) -> Vec<MisusedName> {
    let Candidate { program, recorded, recording, .. } = candidate;
    // One that the original had may have been renamed.
    let has_grown = |hazard: Hazard| {
        let count = |catalog: &Catalog| catalog.hazards.as_ref()?.get(&hazard).map(BTreeSet::len);
        count(&program.catalog) > count(recorded)
    };
    let is_change = |file: &ProgramFile, misuse: &Misuse| match recorded.hazards {
        Some(_) => has_grown(misuse.hazard) && is_new(candidate, misuse.hazard, &misuse.name),
        None => !file.is_of(recording),
    };
    let mut found = BTreeSet::new();
    for file in program.files.iter().filter(|file| !file.is_in_package()) {
        for Misuse { name, user, hazard } in file.tables.misuses.iter().filter(|misuse| is_change(file, misuse)) {
            let function = user.map(|number| &program.catalog.functions[(file.first_function + number) as usize]);
            let users = format!("{} in {}", function.map_or(TOP_LEVEL, |function| &function.id), file.name);
            found.insert((name.clone(), users, *hazard));
        }
    }
    found.into_iter().map(|(name, users, hazard)| MisusedName { name, users, hazard }).collect()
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
                Some(function) => {
                    (past.within(function, &file.name, name), &program.catalog.functions[function as usize].id)
                }
                None => (past.at_top(&file.name, name), &top_level),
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

/// What a name meant at one place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Meant {
    was: Was,
    /// Its index in the recorded catalog.
    variable: Option<usize>,
}

/// What names meant in the recorded code.
struct Past<'a> {
    candidate: &'a Candidate,
    /// By the index of today's function.
    origins: FxHashMap<u32, &'a Function>,
    /// The variables that no function but a wrapper encloses, by name.
    outermost: FxHashMap<&'a str, Vec<usize>>,
    /// The functions of each wrapper that is gone. One that no other function used is no variable of the catalog.
    unwrapped: FxHashSet<&'a str>,
    /// The recorded files that declare their variables for all others.
    scripts: FxHashSet<&'a String>,
}

impl<'a> Past<'a> {
    fn of(candidate: &'a Candidate) -> Self {
        let Candidate { recorded, map, site, .. } = candidate;
        let matches = map.functions.iter().zip(&recorded.functions);
        let origins = matches.filter_map(|(found, origin)| Some((found.as_ref()?.today, origin))).collect();
        let mut outermost = FxHashMap::<_, Vec<_>>::default();
        for (index, variable) in recorded.variables.iter().enumerate() {
            if recorded.is_module_scope(variable.owner) {
                outermost.entry(variable.name.as_str()).or_default().push(index);
            }
        }
        let is_gone = |parent: u32| recorded.is_module_scope(Some(parent)) && map.functions[parent as usize].is_none();
        let unwrapped = recorded.functions.iter().filter(|function| function.parent.is_some_and(is_gone));
        let unwrapped = unwrapped.map(|function| function.id.as_str()).collect();
        let scripts = site.scripts.iter().filter(|script| script.goal == ScriptGoal::Script);
        Self { candidate, origins, outermost, unwrapped, scripts: scripts.flat_map(|script| &script.file).collect() }
    }

    /// For one of today's functions.
    fn within(&self, function: u32, file: &str, name: &str) -> Meant {
        let Candidate { recorded, program, map, .. } = self.candidate;
        let used = self.origins.get(&function).into_iter().flat_map(|origin| &origin.refs);
        let Some(index) = used.map(|&index| index as usize).find(|&index| recorded.variables[index].name == name)
        else {
            if is_new(self.candidate, Hazard::Undeclared, name) {
                return self.at_top(file, name);
            }
            return self.outermost_where(name, |variable| self.is_shared(variable));
        };
        let today = map.variables[index].map(|found| &program.catalog.variables[found.today as usize]);
        match self.meaning(Some(index)) {
            Meant { was: Was::Variable, variable } if today.is_some_and(|today| today.name != name) => {
                Meant { was: Was::Renamed, variable }
            }
            meant => meant,
        }
    }

    /// For code with no past of its own, which may have come from a wrapper or from another file.
    fn at_top(&self, file: &str, name: &str) -> Meant {
        let Candidate { site, map, .. } = self.candidate;
        let is_new_file = || site.scripts.iter().all(|script| script.file.as_ref().unwrap_or(&script.key) != file);
        let meant = self.outermost_where(name, |variable| match variable.owner {
            Some(wrapper) => map.functions[wrapper as usize].is_none(),
            None => self.is_shared(variable) || variable.file == file || is_new_file(),
        });
        if self.unwrapped.contains(name) { Meant { was: Was::Variable, ..meant } } else { meant }
    }

    fn outermost_where(&self, name: &str, fits: impl Fn(&Variable) -> bool) -> Meant {
        let mut indexes = self.outermost.get(name).into_iter().flatten().copied();
        self.meaning(indexes.find(|&index| fits(&self.candidate.recorded.variables[index])))
    }

    fn is_shared(&self, variable: &Variable) -> bool {
        variable.owner.is_none() && self.scripts.contains(&variable.file)
    }

    fn meaning(&self, variable: Option<usize>) -> Meant {
        let was = match variable.map(|index| self.candidate.recorded.variables[index].param) {
            None => Was::Undeclared,
            Some(Some(_)) => Was::Parameter,
            Some(None) => Was::Variable,
        };
        Meant { was, variable }
    }
}
