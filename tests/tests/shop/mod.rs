//! `fixtures/shop`, pinned once for all the tests of a file.

use std::sync::LazyLock;

use serde_json::Value;
use tracepin_tests::Workspace;

pub const BUNDLE: &str = "public/bundle.js";
pub const FIXTURES: &str = ".lab/characterize/fixtures";

pub type Files = Vec<(String, Vec<u8>)>;

static PINNED: LazyLock<Files> = LazyLock::new(|| {
    let workspace = Workspace::copy_of("fixtures/shop");
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    contents(&workspace)
});

pub fn contents(workspace: &Workspace) -> Files {
    let read = |file: String| (file.clone(), std::fs::read(workspace.path(&file)).unwrap());
    workspace.files("").into_iter().map(read).collect()
}

fn is_under(file: &str, folders: &[&str]) -> bool {
    folders.iter().any(|folder| file.starts_with(&format!(".lab/characterize/{folder}/")))
}

fn without(folders: &[&str]) -> Workspace {
    let workspace = Workspace::with(&[]);
    PINNED.iter().filter(|(file, _)| !is_under(file, folders)).for_each(|(file, bytes)| workspace.write(file, bytes));
    workspace
}

/// As a fresh clone has it, in another folder than the one that it was pinned in.
pub fn cloned() -> Workspace {
    without(&["traces", "reports", "cache"])
}

pub fn with_traces() -> Workspace {
    without(&["reports", "cache"])
}

/// The files that a user commits.
pub fn committed(workspace: &Workspace) -> Files {
    let is_ignored = |file: &str| file == ".lab/ledger.jsonl" || is_under(file, &["traces", "reports", "cache"]);
    contents(workspace).into_iter().filter(|(file, _)| !is_ignored(file)).collect()
}

/// The files that are new, gone or different.
pub fn changed(before: &Files, after: &Files) -> Vec<String> {
    let differing = before.iter().chain(after).filter(|file| !(before.contains(file) && after.contains(file)));
    differing.map(|(file, _)| file.clone()).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

#[track_caller]
pub fn replay(workspace: &Workspace, flags: &[&str], code: i32) -> Value {
    workspace.run(&[&["replay", "--json"], flags].concat()).exits(code).json()
}

/// The distinct functions that have a case with this verdict, in the report's order.
pub fn functions_with(report: &Value, verdict: &str) -> Vec<String> {
    let cases = report["cases"].as_array().unwrap().iter().filter(|case| case["verdict"] == verdict);
    let mut functions: Vec<String> = cases.map(|case| case["function"].as_str().unwrap().into()).collect();
    functions.dedup();
    functions
}

/// Takes the text from `start` up to `end` out of the bundle.
pub fn cut(workspace: &Workspace, start: &str, end: &str) -> String {
    let text = workspace.read(BUNDLE);
    let piece = text[text.find(start).unwrap()..text.find(end).unwrap()].to_owned();
    workspace.edit(BUNDLE, &piece, "");
    piece
}
