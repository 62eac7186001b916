//! Which scaffolds a run may fill in, and their text once it has.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Result, bail};
use tracepin_format::files;

use super::todos::{self, Todos};
use super::{FINGERPRINTS, Fingerprints, GapKind, Standing, Summary};

/// The flags that `stub-pure` and `stub-states` share.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Selection {
    /// Fill in the untouched scaffolds that tests/.seed-fingerprints.json lists
    #[arg(long)]
    pub regen_stale: bool,
    /// Only this symbol; may be repeated
    #[arg(long = "symbol", value_name = "NAME")]
    pub symbols: Vec<String>,
    /// Only test files whose name, below their folder in tests/, starts with this
    #[arg(long, value_name = "TEXT")]
    pub module_prefix: Option<String>,
}

impl Selection {
    pub fn has_symbol(&self, symbol: &str) -> bool {
        self.symbols.is_empty() || self.symbols.iter().any(|wanted| wanted == symbol)
    }

    pub fn has_module(&self, module: &str) -> bool {
        self.module_prefix.as_ref().is_none_or(|prefix| module.starts_with(prefix))
    }
}

/// An untouched file with symbols to fill in.
#[derive(Debug, Clone)]
pub struct Scaffold {
    pub path: String,
    /// `util/math` for `tests/pure/util/math.test.ts`.
    pub module: String,
    /// The selected names of its `test.todo` calls that no other scaffold claims, in order. Never empty.
    pub symbols: Vec<String>,
    text: String,
    todos: Todos,
}

/// The scaffolds among the listed files for which `is_mine(path)` holds. Only those can claim each other's symbols.
/// Edited files and gaps go to `summary`.
pub fn find(
    fingerprints: &Fingerprints,
    selection: &Selection,
    is_mine: impl Fn(&str) -> bool,
    summary: &mut Summary,
) -> Result<Vec<Scaffold>> {
    let workspace = fingerprints.workspace();
    if !workspace.path(FINGERPRINTS).exists() {
        bail!("there is no {FINGERPRINTS}, so no file is known to be a scaffold\nhelp: run without --regen-stale");
    }
    let mut claims: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let mut scaffolds = Vec::new();
    for path in fingerprints.paths().filter(|path| is_mine(path)).collect::<BTreeSet<_>>() {
        let module = module_of(&path);
        let text = files::read_text(&workspace.path(&path)).unwrap_or_default();
        let todos = todos::read(&path, &text);
        // Neither an edit nor a narrowed run settles whose symbol it is.
        let mut symbols = Vec::new();
        for todo in todos.iter().flat_map(|todos| &todos.list) {
            let is_first = claims.entry(todo.symbol.clone()).or_default().insert(path.clone());
            if is_first && selection.has_symbol(&todo.symbol) {
                symbols.push(todo.symbol.clone());
            }
        }
        if !selection.has_module(&module) || (symbols.is_empty() && !selection.symbols.is_empty()) {
            continue;
        }
        match (fingerprints.standing(&path), todos) {
            (Standing::Absent, _) => {
                let message = format!("the file is gone; restore it, or take it out of {FINGERPRINTS}");
                summary.gap(GapKind::MissingScaffold, &path, None, message);
            }
            (Standing::Edited, _) => summary.skipped.push(path),
            (_, Err(error)) => summary.gap(GapKind::UnreadableScaffold, &path, None, error.to_string()),
            _ if !symbols.is_empty() && (path.ends_with(".cjs") || path.ends_with(".cts")) => {
                summary.gap(GapKind::UnreadableScaffold, &path, None, "tests are ES modules; rename it to .mjs");
            }
            (_, Ok(todos)) => scaffolds.push(Scaffold { path, module, symbols, text, todos }),
        }
    }
    for Scaffold { path, symbols, .. } in &mut scaffolds {
        symbols.retain(|symbol| {
            let others: Vec<&str> = claims[symbol].iter().filter(|other| *other != path).map(String::as_str).collect();
            if !others.is_empty() {
                let message = format!("{} claims it too; keep its test.todo in one file", others.join(", "));
                summary.gap(GapKind::AmbiguousSymbol, path, Some(symbol), message);
            }
            others.is_empty()
        });
    }
    scaffolds.retain(|scaffold| !scaffold.symbols.is_empty());
    Ok(scaffolds)
}

fn module_of(path: &str) -> String {
    let below = path.strip_prefix("tests/").unwrap_or(path);
    let below = below.split_once('/').map_or(below, |(_, rest)| rest);
    let stem = below.rsplit_once('.').map_or(below, |(stem, _)| stem);
    stem.strip_suffix(".test").or_else(|| stem.strip_suffix(".spec")).unwrap_or(stem).into()
}

impl Scaffold {
    /// The names of all its `test.todo` calls, selected or not.
    pub fn todos(&self) -> impl Iterator<Item = &str> {
        self.todos.list.iter().map(|todo| todo.symbol.as_str())
    }

    /// The file with top-level statements for some of its symbols, as `(symbol, statements)`, in place of their
    /// todos. `head` has the imports that those need. Other todos stay, and so does any code that the file had.
    pub fn fill(&self, head: &str, tests: &[(String, String)]) -> String {
        let is_filled = |todo: &&todos::Todo| tests.iter().any(|(symbol, _)| *symbol == todo.symbol);
        let (filled, left): (Vec<_>, Vec<_>) = self.todos.list.iter().partition(is_filled);
        let added: String = tests.iter().map(|(_, statements)| format!("\n{}\n", statements.trim_end())).collect();
        if !self.todos.has_code {
            // Its own imports would tie it to one runner.
            let mut text = format!("{}\n{added}", head.trim_end());
            if !left.is_empty() {
                text.extend(["\n", tracepin_runtime::source("pure/todo.template")]);
                text.extend(left.iter().map(|todo| format!("test.todo({});\n", &self.text[todo.literal.clone()])));
            }
            return text;
        }
        // Vitest fails a group that has no tests.
        let is_emptied = |group: &&Range<usize>| !left.iter().any(|todo| group.contains(&todo.range.start));
        let mut cuts: Vec<_> =
            self.todos.groups.iter().filter(is_emptied).chain(filled.iter().map(|todo| &todo.range)).collect();
        cuts.sort_by_key(|cut| cut.start);
        let (mut kept, mut from) = (String::new(), 0);
        for cut in cuts {
            if cut.start >= from {
                kept.push_str(self.text[from..cut.start].trim_end());
                from = cut.end;
            }
        }
        kept.push_str(&self.text[from..]);
        let missing: String = head.lines().filter(|line| !kept.contains(line)).flat_map(|line| [line, "\n"]).collect();
        format!("{missing}{}\n{added}", kept.trim_end())
    }
}

#[cfg(test)]
mod tests {
    use tracepin_format::layout::Workspace;

    use super::*;

    fn found(written: &[(&str, &str)], edited: &[&str], selection: &Selection) -> (Vec<Scaffold>, Summary) {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(folder.path().try_into().unwrap()).unwrap();
        let mut fingerprints = Fingerprints::load(&workspace).unwrap();
        for (path, text) in written {
            fingerprints.write(path, text, &mut Summary::default()).unwrap();
            if edited.contains(path) {
                files::write(&workspace.path(path), format!("{text} ")).unwrap();
            }
        }
        fingerprints.save().unwrap();
        let mut summary = Summary::default();
        (find(&Fingerprints::load(&workspace).unwrap(), selection, |_| true, &mut summary).unwrap(), summary)
    }

    #[test]
    fn a_scaffold_symbol_is_a_call_not_a_comment() {
        let text = "// test.todo('a')\nconst n: number = 1;\ndescribe('x', () => { it.todo(`b`); test.todo(\"c\") })";
        let (scaffolds, _) = found(&[("tests/pure/util/math.test.ts", text)], &[], &Selection::default());
        assert_eq!(
            (&*scaffolds[0].module, &scaffolds[0].symbols[..]),
            ("util/math", &["b", "c"].map(String::from)[..])
        );
    }

    #[test]
    fn an_edited_scaffold_is_skipped_and_still_claims() {
        let written = [("tests/a.test.js", "test.todo('x'); test.todo('y')"), ("tests/b.test.js", "test.todo('x')")];
        let (scaffolds, summary) = found(&written, &["tests/b.test.js"], &Selection::default());
        assert_eq!(scaffolds[0].symbols, ["y"]);
        assert_eq!(summary.skipped, ["tests/b.test.js"]);
        assert_eq!(summary.tooling_gaps[0].reason, GapKind::AmbiguousSymbol);
    }

    #[test]
    fn filling_a_scaffold_keeps_its_code_and_other_todos() {
        let fill = |text| {
            let (scaffolds, _) = found(&[("tests/a.test.js", text)], &[], &Selection::default());
            scaffolds[0].fill("import 'h';\n", &[("x".into(), "x();".into())])
        };
        assert_eq!(fill("import { test } from 'vitest';\ntest.todo('x');\n"), "import 'h';\n\nx();\n");
        assert!(fill("test.todo('x');\ntest.todo('y');\n").ends_with("test.todo('y');\n"));
        let own = "own();\ndescribe('d', () => {\n  test.todo('x');\n});\ntest.todo('y');\n";
        assert_eq!(fill(own), "import 'h';\nown();\ntest.todo('y');\n\nx();\n");
    }
}
