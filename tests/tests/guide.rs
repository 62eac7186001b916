//! The two walks through the demo app: the guide's loop, and the way to TypeScript modules.

use tracepin_tests::{Workspace, page};

#[test]
fn the_guide_runs_as_written() {
    page::run("docs/guide.md", &Workspace::copy_of("fixtures/demo"));
}

#[test]
fn the_bundle_is_split_as_written() {
    let workspace = Workspace::copy_of("fixtures/demo");
    page::run("docs/splitting.md", &workspace);

    let ledger = workspace.read(".lab/ledger.jsonl");
    let entries: Vec<serde_json::Value> = ledger.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (validator, status) in
        [("capture", "green"), ("replay", "green"), ("replay", "red"), ("rebind", "green"), ("accept", "green")]
    {
        let is_it = |entry: &serde_json::Value| entry["validator"] == validator && entry["status"] == status;
        assert!(entries.iter().any(is_it), "no {status} {validator} in\n{ledger}");
    }
}
