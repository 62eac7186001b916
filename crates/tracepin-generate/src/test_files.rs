//! The files that a test runner loads, made from the templates in `runtime-js/harness`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_app::subject::{Import, bare, symbol, test_path};
use tracepin_format::files;
use tracepin_format::fixture::{self, Case, Fixture, Fixtures, Tape, Test};
use tracepin_format::layout::{FIXTURES, MODULES, REPLAY_TESTS, Workspace};
use tracepin_suite::harness::{fill, quote, specifier, write_support};

pub const BOOT_TESTS: &str = "_boot";
pub const STATE_TESTS: &str = "_states";
/// The most characters of a title's two parts. The fixture has more of both.
const CALL_CHARACTERS: usize = 64;
const RESULT_CHARACTERS: usize = 48;

/// Brings the generated files in line with the fixtures, and saves the manifest. Returns warnings.
pub fn write(workspace: &Workspace, fixtures: &mut Fixtures) -> Result<Vec<String>> {
    let (wanted, before) = (render(fixtures)?, &fixtures.manifest.generated);
    let is_edited = |path: &String, text: &str| match before.get(path).filter(|_| !has_conflict(text)) {
        Some(written) => *written != fingerprint(text),
        // It came with a merge, or the manifest that listed it is lost.
        None => !has_only_generated_lines(text),
    };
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
                let existing = existing.as_deref().map(our_side);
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
    let present: BTreeSet<String> = before.keys().cloned().chain(files_in_own_folders(workspace)).collect();
    for path in present.iter().filter(|path| !wanted.contains_key(*path)) {
        match std::fs::read_to_string(workspace.path(path)) {
            Ok(text) if is_edited(path, &text) => {
                let is_ours = before.contains_key(path);
                warnings.extend(is_ours.then(|| format!("{path} was edited, and has no cases any more")));
            }
            Ok(_) => files::remove(&workspace.path(path))?,
            Err(_) => {}
        }
    }
    write_support(workspace)?;
    fixtures.manifest.generated = updated.into_iter().map(|(path, hash, _)| (path, hash)).collect();
    fixture::write_tabbed(&fixtures.folder.join(fixture::MANIFEST), &fixtures.manifest)?;
    Ok(warnings)
}

fn files_in_own_folders(workspace: &Workspace) -> impl Iterator<Item = String> {
    let entries = [REPLAY_TESTS, MODULES].into_iter().filter_map(|folder| workspace.path(folder).read_dir_utf8().ok());
    entries.flatten().flatten().map(|entry| workspace.relative(entry.path()))
}

fn has_conflict(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("<<<<<<< "))
}

/// The text with each conflict settled for `HEAD`.
fn our_side(text: &str) -> String {
    let mut is_ours = true;
    let keep = |line: &&str| match conflict_marker(line) {
        Some(marker) => {
            is_ours = matches!(marker, "<<<<<<<" | ">>>>>>>");
            false
        }
        None => is_ours,
    };
    text.split_inclusive('\n').filter(keep).collect()
}

fn conflict_marker(line: &str) -> Option<&'static str> {
    ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].into_iter().find(|marker| line.starts_with(marker))
}

/// Whether a text holds nothing but what the templates and git write, so that replacing it loses nobody's work.
fn has_only_generated_lines(text: &str) -> bool {
    const ANY: &str = "\0";
    let (fixture, cases) = (format!("{FIXTURES}/{ANY}"), format!("    '{ANY}',\n"));
    let import = format!("name: '{ANY}')");
    let templates = [
        fill("test", &[("fixture", &fixture), ("import", &import), ("cases", &cases)]),
        fill("page", &[("purpose", &format!("Each test {ANY}")), ("cases", &cases)]),
        fill("module", &[("bundle", ANY), ("id", ANY), ("name", ANY)]),
    ];
    let fits = |line: &str, pattern: &str| match pattern.split_once(ANY).zip(pattern.rsplit_once(ANY)) {
        Some(((start, _), (_, end))) => line.starts_with(start) && line.ends_with(end),
        None => line == pattern,
    };
    let lines: Vec<&str> = text.lines().filter(|line| conflict_marker(line).is_none()).collect();
    templates.iter().any(|template| {
        template.lines().all(|pattern| lines.iter().any(|line| fits(line, pattern)))
            && lines.iter().all(|line| template.lines().any(|pattern| fits(line, pattern)))
    })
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
    let title = |case: &Case| {
        format!("{} → {}", shorten(&case.call, CALL_CHARACTERS), shorten(&case.result, RESULT_CHARACTERS))
    };
    let cases = fixture.cases.iter().map(|case| case_line(&case.id, &title(case)));
    let (fixture, import) = (format!("{FIXTURES}/{}", test.fixture_file()), import(&test.subject, &module_path(test)));
    fill("test", &[("fixture", &fixture), ("import", &import), ("cases", &cases.collect::<String>())])
}

fn shorten(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn case_line(id: &str, title: &str) -> String {
    format!("    {}: {},\n", quote(id), quote(title))
}

/// A module may export any string, but only a word needs no quotes.
pub fn export_name(name: &str) -> String {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    if is_word && name.starts_with(|c: char| !c.is_ascii_digit()) { name.into() } else { quote(name) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test(name: &str, file: &str) -> String {
        format!("pinned({{ {} }})", import(name, file))
    }

    #[test]
    fn any_name_comes_back_from_its_import() {
        let name = "a'b\"c\\\n{{specifier}}\u{2028}";
        let found = Import::find(&test(name, "src/a.js")).unwrap();
        assert_eq!((found.name.as_str(), found.specifier.as_str()), (name, "../../src/a.js"));
    }

    #[test]
    fn a_conflict_is_no_edit_unless_a_side_has_one() {
        let merged = |theirs: &str| {
            let cases = format!("<<<<<<< HEAD\n{}=======\n{theirs}>>>>>>> other\n", case_line("1", "a()"));
            fill(
                "test",
                &[("fixture", &format!("{FIXTURES}/a.json")), ("import", &import("a", "a.js")), ("cases", &cases)],
            )
        };
        assert!(has_only_generated_lines(&merged(&case_line("2", "a(2)"))));
        assert!(!has_only_generated_lines(&merged("// Mine.\n")) && !has_only_generated_lines(""));
        let ours = our_side(&merged("theirs\n"));
        assert!(ours.contains("'1'") && !ours.contains("theirs") && Import::find(&ours).is_some());
    }

    #[test]
    fn a_rebind_is_no_edit() {
        assert_eq!(fingerprint(&test("a", "a.js")), fingerprint(&test("b", "b.js")));
    }
}
