//! The files that a test runner loads, made from the templates in `runtime-js/harness`.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::files;
use tracepin_format::fixture::{self, Fixture, Fixtures, Tape, Test};
use tracepin_format::layout::{CHARACTERIZE, FIXTURES, MODULES, REPLAY_TESTS, Workspace, relative_to};
use tracepin_replay::subject::{Import, bare, symbol, test_path};

pub use crate::names::Names;

pub const HARNESS: &str = ".lab/characterize/harness.mjs";
pub const BOOT_TESTS: &str = "_boot";
pub const STATE_TESTS: &str = "_states";
const TITLE_CHARACTERS: usize = 160;

/// Brings the generated files in line with the fixtures, and saves the manifest. Returns warnings.
pub fn write(workspace: &Workspace, fixtures: &mut Fixtures) -> Result<Vec<String>> {
    let (wanted, before) = (render(fixtures)?, &fixtures.manifest.generated);
    let is_edited = |path: &String, text: &str| before.get(path) != Some(&fingerprint(text));
    let update = |(path, text): (&String, &String)| -> Result<_> {
        let existing =
            std::fs::read(workspace.path(path)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).ok();
        let hash = fingerprint(text);
        match &existing {
            Some(existing) if fingerprint(existing) == hash => {}
            Some(existing) if is_edited(path, existing) => {
                let warning = format!("{path} was edited, so it was not updated; delete it to get the new one");
                return Ok((path.clone(), hash.clone(), (before.get(path) != Some(&hash)).then_some(warning)));
            }
            // The import is the user's: it says where the code has moved.
            _ => {
                let import = existing.as_ref().and_then(|existing| Some(&existing[Import::find(existing)?.range]));
                files::write(
                    &workspace.path(path),
                    import.map_or_else(|| text.clone(), |import| with_import(text, import)),
                )?;
            }
        }
        Ok((path.clone(), hash, None))
    };
    let updated = wanted.par_iter().map(update).collect::<Result<Vec<_>>>()?;
    let mut warnings: Vec<String> = updated.iter().filter_map(|(_, _, warning)| warning.clone()).collect();
    for path in before.keys().filter(|path| !wanted.contains_key(*path)) {
        match std::fs::read_to_string(workspace.path(path)) {
            Ok(text) if is_edited(path, &text) => {
                warnings.push(format!("{path} was edited, and has no cases any more"))
            }
            Ok(_) => std::fs::remove_file(workspace.path(path))?,
            Err(_) => {}
        }
    }
    write_support(workspace)?;
    fixtures.manifest.generated = updated.into_iter().map(|(path, hash, _)| (path, hash)).collect();
    fixture::write_json(&fixtures.folder.join(fixture::MANIFEST), &fixtures.manifest)?;
    Ok(warnings)
}

/// Writes what every kind of test file needs beside it.
pub fn write_support(workspace: &Workspace) -> Result<()> {
    let ignored = workspace.path(CHARACTERIZE).join(".gitignore");
    if !ignored.exists() {
        files::write(&ignored, "/traces/\n/reports/\n/cache/\n")?;
    }
    files::write(&workspace.path(HARNESS), tracepin_runtime::source("harness/harness.js"))
}

/// Neither a rebind nor a checkout with other line endings counts as an edit.
fn fingerprint(text: &str) -> String {
    files::digest(with_import(text, "").replace('\r', ""))[..12].into()
}

pub fn with_import(text: &str, import: &str) -> String {
    let mut text = text.to_owned();
    if let Some(found) = Import::find(&text) {
        text.replace_range(found.range, import);
    }
    text
}

/// The import of a test file whose subject goes by `name` in `file`.
pub fn import(name: &str, file: &str) -> String {
    fill("import", &[("name", &quote(name)), ("specifier", &quote(&specifier(REPLAY_TESTS, file)))])
}

pub fn specifier(folder: &str, file: &str) -> String {
    let path = relative_to(folder.into(), file.into());
    if path.starts_with("../") { path } else { format!("./{path}") }
}

pub fn module_path(test: &Test) -> String {
    format!("{MODULES}/{}.mjs", test.module)
}

/// By path in the workspace.
fn render(fixtures: &Fixtures) -> Result<BTreeMap<String, String>> {
    let manifest = &fixtures.manifest;
    let mut bundle_of = FxHashMap::default();
    for recording in manifest.recordings.iter().rev() {
        bundle_of
            .extend(fixtures.catalog(recording)?.functions.into_iter().map(|function| (function.id, function.file)));
    }
    let mut files = BTreeMap::new();
    for (test, fixture) in manifest.tests.iter().zip(&fixtures.fixtures) {
        files.insert(test_path(&test.file), test_file(test, fixture));
        let (id, bundle) = (symbol(&test.subject), bundle_of.get(&test.subject).map_or("", String::as_str));
        let values = [("bundle", &*quote(bundle)), ("id", &quote(id)), ("name", &export_name(&bare(id)))];
        files.entry(module_path(test)).or_insert_with(|| fill("module", &values));
    }
    let mut add_page = |stem, purpose, line: fn(&Tape) -> Option<String>| {
        let mut seen = FxHashSet::default();
        let cases: String = manifest.tapes.iter().filter_map(line).filter(|line| seen.insert(line.clone())).collect();
        if !cases.is_empty() {
            files.insert(test_path(stem), fill("page", &[("purpose", purpose), ("cases", &cases)]));
        }
    };
    add_page(BOOT_TESTS, "Each test loads a page's scripts, and compares their variables.", |tape| {
        Some(case_line(&tape.boot_test(), &format!("{} boots as recorded", tape.page)))
    });
    add_page(STATE_TESTS, "Each test runs a whole state, and compares what it does to the page.", |tape| {
        Some(case_line(&tape.state_test()?, &format!("{} runs as recorded", tape.name)))
    });
    Ok(files)
}

fn test_file(test: &Test, fixture: &Fixture) -> String {
    let cases = fixture
        .cases
        .iter()
        .map(|case| case_line(&case.id, &format!("{} → {}", shorten(&case.call), shorten(&case.result))));
    let (fixture, import) = (format!("{FIXTURES}/{}", test.fixture_file()), import(&test.subject, &module_path(test)));
    fill("test", &[("fixture", &fixture), ("import", &import), ("cases", &cases.collect::<String>())])
}

fn shorten(text: &str) -> String {
    text.char_indices().nth(TITLE_CHARACTERS).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn case_line(id: &str, title: &str) -> String {
    format!("    {}: {},\n", quote(id), quote(title))
}

/// A module may export any string, but only a word needs no quotes.
pub fn export_name(name: &str) -> String {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    if is_word && name.starts_with(|c: char| !c.is_ascii_digit()) { name.into() } else { quote(name) }
}

/// A string literal on one line, whatever the text holds.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('\'');
    for character in text.chars() {
        match character {
            '\'' | '\\' => literal.extend(['\\', character]),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                literal.push_str(&format!("\\u{:04x}", character as u32));
            }
            _ => literal.push(character),
        }
    }
    // Vitest looks for these in the whole text of a file, strings included.
    literal.replace("@vitest-", "\\u0040vitest-").replace("@jest-", "\\u0040jest-") + "'"
}

/// Fills each `{{name}}` in one pass, so that a value is never read as a template.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = tracepin_runtime::source(&format!("harness/{template}.template")).split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.filter_map(|piece| piece.split_once("}}")) {
        text.extend([values.iter().find(|value| value.0 == name).map_or("", |value| value.1), rest]);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_comes_back_from_its_import() {
        let name = "a'b\"c\\\n{{specifier}}\u{2028}";
        let found = Import::find(&import(name, "src/a.js")).unwrap();
        assert_eq!((found.name.as_str(), found.specifier.as_str()), (name, "../../src/a.js"));
    }

    #[test]
    fn a_rebind_is_no_edit() {
        assert_eq!(fingerprint(&import("a", "a.js")), fingerprint(&import("b", "b.js")));
    }
}
