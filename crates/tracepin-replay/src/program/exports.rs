//! A browser runs no module of a graph in which one imports a name that another does not export.

use std::collections::BTreeSet;

use tracepin_instrument::Exported;

use super::link::Interface;
use super::{FileGoal, LoadError, ProgramFile};

/// What a name leads to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    /// A file, and its variable or its whole namespace.
    Known(usize, Option<u32>),
    /// CommonJS, JSON and assets may have any name.
    Unknown,
}

pub fn check(files: &[ProgramFile], interfaces: &[Interface]) -> Result<(), LoadError> {
    // Bundlers let packages get away with it.
    let own = files.iter().zip(interfaces).filter(|(file, _)| !file.name.split('/').any(|part| part == "node_modules"));
    for (file, Interface { imports, exports }) in own {
        // What TypeScript only passes on may be a type.
        let may_be_type = |variable: u32| {
            file.transpiled.is_some()
                && exports.iter().any(|(_, e)| matches!(e, Exported::Variable(v) if *v == variable))
        };
        let imported = imports.iter().filter(|import| !may_be_type(import.0)).map(|(_, request, name)| (request, name));
        let passed_on = exports.iter().filter(|_| file.transpiled.is_none()).filter_map(|(_, export)| match export {
            Exported::From(request, name) => Some((request, name)),
            Exported::Variable(_) => None,
        });
        for (&request, name) in imported.chain(passed_on) {
            let (from, Some(name)) = (file.requests[request], name) else { continue };
            let mut search = Search { files, interfaces, seen: BTreeSet::new(), found: BTreeSet::new() };
            search.export(from, name);
            let (problem, help) = match search.found.len() {
                0 => ("does not export it", "export it, or correct the import"),
                2.. if !search.found.contains(&Target::Unknown) => {
                    ("gets different ones from `export *`", "export one of them by name")
                }
                _ => continue,
            };
            let (importer, exporter) = (&file.name, &files[from].name);
            return Err(LoadError::new(format!(
                "{importer} imports `{name}` from {exporter}, which {problem}\nhelp: {help}"
            )));
        }
    }
    Ok(())
}

struct Search<'a> {
    files: &'a [ProgramFile],
    interfaces: &'a [Interface],
    seen: BTreeSet<(usize, &'a str)>,
    found: BTreeSet<Target>,
}

impl<'a> Search<'a> {
    fn export(&mut self, index: usize, name: &'a str) {
        let (file, Interface { imports, exports }) = (&self.files[index], &self.interfaces[index]);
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
