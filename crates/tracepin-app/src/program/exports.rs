//! A browser runs no module of a graph in which one imports a name that another does not export.

use std::collections::BTreeSet;

use tracepin_instrument::Exported;

use super::{FileGoal, ProgramFile};

/// The imports and exports of a file, in its own numbers.
pub struct Interface {
    pub imports: Vec<(u32, usize, Option<String>)>,
    pub exports: Vec<(String, Exported)>,
    pub specifiers: Vec<String>,
}

/// What a name leads to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    /// A file, and its variable or its whole namespace.
    Known(usize, Option<u32>),
    /// CommonJS, JSON and assets may have any name.
    Unknown,
}

/// Why this file cannot be linked.
pub fn link_error(files: &[ProgramFile], interfaces: &[Interface], index: usize) -> Option<String> {
    let file = &files[index];
    let Interface { imports, exports, specifiers } = &interfaces[index];
    // Bundlers let packages get away with it.
    if file.is_in_package() {
        return None;
    }
    // What TypeScript only passes on may be a type.
    let is_passed_on = |variable: u32| {
        exports.iter().any(|(_, export)| matches!(export, Exported::Variable(own) if *own == variable))
            || file.source.contains(&format!("export default {};", file.tables.variables[variable as usize].0))
    };
    let has_types = [".ts", ".tsx", ".mts", ".cts"].iter().any(|ending| file.name.ends_with(ending));
    let imported = imports.iter().filter(|import| !has_types || !is_passed_on(import.0));
    let passed_on = exports.iter().filter(|_| !has_types).filter_map(|(_, export)| match export {
        Exported::From(request, name) => Some((*request, name)),
        Exported::Variable(_) => None,
    });
    // With `?worker` or `?url`, a bundler makes another module of the file.
    let is_plain = |request: usize| specifiers[request].split_once('?').is_none_or(|(_, query)| query.contains('='));
    let wanted = imported.map(|(_, request, name)| (*request, name)).chain(passed_on);
    wanted.filter(|(request, _)| is_plain(*request)).find_map(|(request, name)| {
        let (from, name) = (file.requests[request], name.as_ref()?);
        let mut search = Search { files, interfaces, seen: BTreeSet::new(), found: BTreeSet::new() };
        search.export(from, name);
        let problem = match search.found.len() {
            0 => "does not export it",
            2.. if !search.found.contains(&Target::Unknown) => "gets different ones from `export *`",
            _ => return None,
        };
        Some(format!("{} imports `{name}` from {}, which {problem}", file.name, files[from].name))
    })
}

struct Search<'a> {
    files: &'a [ProgramFile],
    interfaces: &'a [Interface],
    seen: BTreeSet<(usize, &'a str)>,
    found: BTreeSet<Target>,
}

impl<'a> Search<'a> {
    fn export(&mut self, index: usize, name: &'a str) {
        let file = &self.files[index];
        let Interface { imports, exports, .. } = &self.interfaces[index];
        if !self.seen.insert((index, name)) {
            return;
        }
        if file.goal != FileGoal::Module || file.source.is_empty() {
            self.found.insert(Target::Unknown);
            return;
        }
        let (request, inner) = match exports.iter().find(|(own, _)| own == name) {
            Some((_, Exported::From(request, inner))) => (*request, inner),
            Some((_, Exported::Variable(variable))) => match imports.iter().find(|import| import.0 == *variable) {
                Some((_, request, inner)) => (*request, inner),
                None => return self.found.extend([Target::Known(index, Some(*variable))]),
            },
            None if name == "default" => return,
            None => return file.tables.stars.iter().for_each(|&request| self.export(file.requests[request], name)),
        };
        match inner {
            Some(inner) => self.export(file.requests[request], inner),
            None => self.found.extend([Target::Known(file.requests[request], None)]),
        }
    }
}
