//! The guide's walk: the demo app becomes TypeScript modules, with three bugs on the way.

use tracepin_tests::{Workspace, page};

#[test]
fn the_guide_runs_as_written() {
    let workspace = Workspace::copy_of("fixtures/demo");
    page::run("docs/guide.md", &workspace);

    let ledger = workspace.read(".lab/ledger.jsonl");
    let entries: Vec<serde_json::Value> = ledger.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (validator, status) in
        [("capture", "green"), ("replay", "green"), ("replay", "red"), ("rebind", "green"), ("accept", "green")]
    {
        let is_it = |entry: &serde_json::Value| entry["validator"] == validator && entry["status"] == status;
        assert!(entries.iter().any(is_it), "no {status} {validator} in\n{ledger}");
    }
}
