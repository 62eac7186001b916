//! Splits the static imports of hand-written tests by where each symbol has moved.
//!
//! ```js
//! import { a, b } from '../.lab/characterize/modules/a.mjs';
//! // becomes
//! import { b } from '../.lab/characterize/modules/a.mjs';
//! import { renamed as a } from '../src/a.js';
//! ```

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use tracepin_format::fixture::Place;
use tracepin_format::layout::{MODULES, Workspace};
use tracepin_suite::harness::{fill, quote, specifier};

use crate::test_files::export_name;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^import\s*\{([\w$\s,]*)\}\s*from\s*['"](\.[^'"\\]*)['"];?"#).expect("a valid pattern")
});

/// `moved` is asked with a module's path and a name that is imported from it.
pub fn split(workspace: &Workspace, file: &str, text: &str, moved: impl Fn(&str, &str) -> Option<Place>) -> String {
    let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder);
    let rewrite = |found: &Captures| {
        let module = workspace.relative(format!("{folder}/{}", &found[2]));
        let mut groups: BTreeMap<Option<String>, Vec<String>> = BTreeMap::new();
        for clause in found[1].split(',').map(str::trim).filter(|clause| !clause.is_empty()) {
            let words: Vec<&str> = clause.split_whitespace().collect();
            let (name, local) = (words[0], words[words.len() - 1]);
            let (file, clause) = match moved(&module, name).filter(|_| module.starts_with(MODULES)) {
                Some(place) if place.name == local => (Some(place.file), local.into()),
                Some(place) => (Some(place.file), format!("{} as {local}", export_name(&place.name))),
                None => (None, clause.into()),
            };
            groups.entry(file).or_default().push(clause);
        }
        if groups.keys().all(Option::is_none) {
            return found[0].to_owned();
        }
        let line = |(file, names): (Option<String>, Vec<String>)| {
            let specifier = file.map_or_else(|| found[2].into(), |file| specifier(folder, &file));
            fill("static-import", &[("names", &names.join(", ")), ("specifier", &quote(&specifier))])
        };
        groups.into_iter().map(line).collect::<Vec<_>>().join("\n")
    };
    IMPORT.replace_all(text, rewrite).into_owned()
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
