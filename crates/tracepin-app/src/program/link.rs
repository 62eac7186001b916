//! Joins loaded files into one program, whose catalog reads as if a bundler had joined them.

use std::collections::BTreeMap;

use tracepin_format::catalog::Catalog;
use tracepin_instrument::{Exported, Goal, Watch, append, assign_ids};

use super::exports::{Interface, link_error};
use super::graph::Node;
use super::{FileGoal, Plan, Program, ProgramFile};
use crate::LoadError;
use crate::undeclared;

pub fn link(nodes: Vec<Node>, scripts: Plan, extra: Vec<usize>, watches: &[Watch]) -> Result<Program, LoadError> {
    let mut catalog = Catalog::default();
    let mut files = Vec::new();
    let mut interfaces = Vec::new();
    for node in nodes {
        let loaded = node.loaded.expect("the graph was loaded")?;
        let unit = loaded.unit;
        let (first_function, first_variable) = append(&mut catalog, unit.catalog);
        interfaces.push(Interface { imports: unit.imports, exports: unit.exports, specifiers: unit.requests });
        files.push(ProgramFile {
            name: node.place.name,
            key: node.place.key,
            for_bundler: node.place.for_bundler,
            goal: match unit.goal {
                _ if loaded.is_json => FileGoal::Json,
                Goal::Module => FileGoal::Module,
                Goal::CommonJs => FileGoal::CommonJs,
                Goal::Script | Goal::Detect => FileGoal::Script,
            },
            source: loaded.code.code.clone(),
            transpiled: Some(loaded.code).filter(|code| !code.is_unchanged()),
            bundle: false,
            first_function,
            first_variable,
            requests: node.requests,
            lazy: node.lazy,
            exports: BTreeMap::new(),
            link_error: node.unresolved.map(|unresolved| unresolved.to_string()),
            code: unit.code,
            tables: unit.tables,
        });
    }
    for index in 0..files.len() {
        if files[index].link_error.is_none() {
            files[index].link_error = link_error(&files, &interfaces, index);
        }
    }
    assign_ids(&mut catalog);
    catalog.hazards = Some(undeclared::hazards(&files));
    find_exports(&mut files, &interfaces);
    follow_imports(&mut catalog, &files, &interfaces);
    Ok(Program {
        catalog,
        files,
        scripts,
        extra,
        privates: Default::default(),
        undeclared: Default::default(),
        inputs: Default::default(),
        has_unknown_inputs: false,
        unserved: Default::default(),
        left_out: Default::default(),
        unresolved: Vec::new(),
        watches: watches.to_vec(),
    })
}

/// Repeats until nothing is new, because files may export each other's names in a cycle.
fn find_exports(files: &mut [ProgramFile], interfaces: &[Interface]) {
    let mut grew = true;
    while std::mem::take(&mut grew) {
        // Imported files mostly come later, so this order takes the fewest rounds.
        for (index, interface) in interfaces.iter().enumerate().rev() {
            let file = &files[index];
            let own = interface.exports.iter().filter_map(|(name, exported)| {
                let variable = match exported {
                    Exported::From(request, inner) => imported(files, file, *request, inner),
                    Exported::Variable(own) => match interface.imports.iter().find(|import| import.0 == *own) {
                        Some((_, request, inner)) => imported(files, file, *request, inner),
                        None => Some(file.first_variable + own),
                    },
                };
                Some((name, variable?))
            });
            let is_free = |name: &String| name != "default" && interface.exports.iter().all(|(own, _)| own != name);
            let stars = file.tables.stars.iter().flat_map(|&request| &files[file.requests[request]].exports);
            let all = own.chain(stars.filter(|(name, _)| is_free(name)).map(|(name, variable)| (name, *variable)));
            let new = all.filter(|(name, _)| !file.exports.contains_key(*name));
            let new: Vec<_> = new.map(|(name, variable)| (name.clone(), variable)).collect();
            grew |= !new.is_empty();
            files[index].exports.extend(new);
        }
    }
}

fn imported(files: &[ProgramFile], file: &ProgramFile, request: usize, name: &Option<String>) -> Option<u32> {
    files[file.requests[request]].exports.get(name.as_ref()?).copied()
}

/// Makes each mention of an import a mention of the variable that was exported.
fn follow_imports(catalog: &mut Catalog, files: &[ProgramFile], interfaces: &[Interface]) {
    let mut targets: Vec<u32> = (0..catalog.variables.len() as u32).collect();
    for (file, interface) in files.iter().zip(interfaces) {
        for (own, request, name) in &interface.imports {
            if let Some(variable) = imported(files, file, *request, name) {
                targets[(file.first_variable + own) as usize] = variable;
            }
        }
    }
    let lists =
        catalog.functions.iter_mut().map(|f| &mut f.refs).chain(catalog.variables.iter_mut().map(|v| &mut v.refs));
    for refs in lists.filter(|refs| refs.iter().any(|&variable| targets[variable as usize] != variable)) {
        let mut seen = rustc_hash::FxHashSet::default();
        *refs = refs.iter().map(|&variable| targets[variable as usize]).filter(|&target| seen.insert(target)).collect();
    }
}
