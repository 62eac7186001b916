//! What a run leaves in the workspace: its report, and a line in the ledger.

use anyhow::Result;
use serde_json::json;
use tracepin_format::fixture;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{MUTATION_REPORT, MutationReport};
use tracepin_suite::ledger::{self, Status};

/// A run of named mutants updates them in the last report, as long as that is of the same code.
pub fn save(workspace: &Workspace, report: &MutationReport, is_named: bool) -> Result<()> {
    if let Some(part) = &report.part {
        return fixture::write_json(&workspace.path(part.shard.result_file("mutate")), report);
    }
    let path = workspace.path(MUTATION_REPORT);
    let last = is_named.then(|| MutationReport::load(&path).ok()).flatten();
    let Some(mut last) = last.filter(|last| last.suite == report.suite && last.files == report.files) else {
        return fixture::write_json(&path, report);
    };
    last.mutants.retain(|old| !report.mutants.iter().any(|new| new.id == old.id));
    last.mutants.extend(report.mutants.iter().cloned());
    fixture::write_json(&path, &MutationReport::new(last.suite, last.files, last.mutants))
}

pub fn note_in_ledger(workspace: &Workspace, report: &MutationReport, passes: bool) {
    let MutationReport { caught, state_only, missed, not_run, skipped, equivalent, .. } = report;
    let status = match (passes, missed) {
        (true, 0) => Status::Green,
        (true, _) => Status::Yellow,
        (false, _) => Status::Red,
    };
    let counts = json!({
        "caught": caught, "stateOnly": state_only, "missed": missed,
        "notRun": not_run, "skipped": skipped, "equivalent": equivalent,
    });
    ledger::result(workspace, "mutate", status, counts);
}
