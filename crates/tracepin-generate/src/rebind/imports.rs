//! Splits the static imports of hand-written tests by where each symbol has moved.
//!
//! ```js
//! import { a, b } from '../.lab/characterize/modules/a.mjs';
//! // becomes
//! import { b } from '../.lab/characterize/modules/a.mjs';
//! import { renamed as a } from '../src/a.js';
//! ```

use std::collections::BTreeMap;

use swc_core::ecma::ast::{ImportDecl, Program};
use tracepin_format::fixture::Place;
use tracepin_format::layout::{MODULES, Workspace};
use tracepin_instrument::syntax::{Range, with_written_tree};
use tracepin_suite::harness::{fill, quote, specifier};

use crate::test_files::export_name;

/// An import of nothing but names.
struct Statement {
    range: Range,
    specifier: String,
    clauses: Vec<Clause>,
}

/// `exported as local`
struct Clause {
    range: Range,
    exported: String,
    local: String,
}

/// `moved` is asked with a module's path and a name that is imported from it. A file that does not parse stays as it is.
pub fn split(workspace: &Workspace, file: &str, text: &str, moved: impl Fn(&str, &str) -> Option<Place>) -> String {
    let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder);
    let mut edited = text.to_owned();
    for statement in with_written_tree(text, file, statements).unwrap_or_default().into_iter().rev() {
        let module = workspace.relative(format!("{folder}/{}", statement.specifier));
        if !module.starts_with(MODULES) {
            continue;
        }
        let mut by_file: BTreeMap<Option<String>, Vec<String>> = BTreeMap::new();
        for Clause { range, exported, local } in statement.clauses {
            let (file, clause) = match moved(&module, &exported) {
                Some(place) if place.name == local => (Some(place.file), local),
                Some(place) => (Some(place.file), format!("{} as {local}", export_name(&place.name))),
                None => (None, range.text(text).into()),
            };
            by_file.entry(file).or_default().push(clause);
        }
        if by_file.keys().all(Option::is_none) {
            continue;
        }
        let line = |(file, names): (Option<String>, Vec<String>)| {
            let specifier = file.map_or_else(|| statement.specifier.clone(), |file| specifier(folder, &file));
            fill("static-import", &[("names", &names.join(", ")), ("specifier", &quote(&specifier))])
        };
        let lines: Vec<String> = by_file.into_iter().map(line).collect();
        edited.replace_range(statement.range.start as usize..statement.range.end as usize, &lines.join("\n"));
    }
    edited
}

fn statements(tree: &Program) -> Vec<Statement> {
    let items = tree.as_module().into_iter().flat_map(|module| &module.body);
    items.filter_map(|item| statement(item.as_module_decl()?.as_import()?)).collect()
}

fn statement(import: &ImportDecl) -> Option<Statement> {
    let clauses = import.specifiers.iter().map(|specifier| {
        let named = specifier.as_named().filter(|named| !named.is_type_only && !import.type_only)?;
        let local = named.local.sym.to_string();
        let exported = named.imported.as_ref().map_or_else(|| local.clone(), |name| name.atom().to_string());
        Some(Clause { range: Range::of(named), exported, local })
    });
    let specifier = import.src.value.as_str()?.into();
    Some(Statement { range: Range::of(import), specifier, clauses: clauses.collect::<Option<_>>()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unmapped_symbols_stay() {
        let workspace = Workspace::open(".".into()).unwrap();
        let moved =
            |_: &str, name: &str| (name == "a").then(|| Place { file: "src/a.js".into(), name: "renamed".into() });
        let after =
            split(&workspace, "tests/x.mjs", "import { a, b as c } from '../.lab/characterize/modules/a.mjs';", moved);
        let expected =
            "import { b as c } from '../.lab/characterize/modules/a.mjs';\nimport { renamed as a } from '../src/a.js';";
        assert_eq!(after, expected);
        assert_eq!(split(&workspace, "tests/x.mjs", &after, moved), after);
    }
}
