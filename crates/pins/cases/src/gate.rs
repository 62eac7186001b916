//! Which edits to the fixtures take from what is expected. New cases and tapes only add to it.

use std::collections::BTreeMap;

use tracepin_format::files;
use tracepin_format::fixture::{ACCEPTED, AcceptedChange, Fixture, MANIFEST, Manifest, Reaches, Tape};
use tracepin_format::layout::FIXTURES;
use tracepin_suite::git::Edit;

pub fn is_weakened_by(edit: &Edit) -> bool {
    let Some(name) = edit.file.strip_prefix(FIXTURES).map(|name| name.trim_start_matches('/')) else { return false };
    match name {
        ACCEPTED => true,
        MANIFEST => loses_any(edit.sides(listed_tests)),
        _ if name.starts_with("cases/") => loses_any(edit.sides(expectations)),
        // A tape's large cases and its reaches grow when a case is added.
        _ if name.ends_with(".cases.jsonl.gz") => match edit.sides(|bytes| files::gunzip(bytes).ok()) {
            (Some(before), after) => !after.is_some_and(|after| after.starts_with(&before)),
            (None, _) => false,
        },
        _ if name.ends_with(".reaches.json.gz") => loses_any(edit.sides(reaches)),
        // A seal names its bodies.
        _ if name.starts_with("seals/bodies/") => false,
        _ => (name.starts_with("tapes/") || name.starts_with("seals/")) && edit.before().is_some(),
    }
}

type Sides<V> = (Option<BTreeMap<String, V>>, Option<BTreeMap<String, V>>);

/// Whether an entry is gone, or has another value.
fn loses_any<V: PartialEq>((before, after): Sides<V>) -> bool {
    let after = after.unwrap_or_default();
    before.iter().flatten().any(|(key, value)| after.get(key) != Some(value))
}

/// A test that the manifest no longer lists does not run, though its files stay. A tape also lists accepted changes.
fn listed_tests(bytes: &[u8]) -> Option<BTreeMap<String, Vec<AcceptedChange>>> {
    let manifest: Manifest = serde_json::from_slice(bytes).ok()?;
    let boots = manifest.tapes.iter().map(|tape| (tape.boot_id(), tape.accepted.clone()));
    let others =
        manifest.tests.iter().map(|test| test.file.clone()).chain(manifest.tapes.iter().filter_map(Tape::state_test));
    Some(others.map(|test| (test, Vec::new())).chain(boots).collect())
}

fn expectations(bytes: &[u8]) -> Option<BTreeMap<String, String>> {
    let fixture: Fixture = serde_json::from_slice(bytes).ok()?;
    fixture
        .cases
        .into_iter()
        .map(|case| Some((case.id, serde_json::to_string(&(case.given, case.expect)).ok()?)))
        .collect()
}

fn reaches(bytes: &[u8]) -> Option<Reaches> {
    serde_json::from_str(&files::gunzip(bytes).ok()?).ok()
}
