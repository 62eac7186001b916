//! `.lab/ledger.jsonl`: a line for each run that recorded, checked or changed the tests, and for each tooling gap.

use std::fs::OpenOptions;
use std::io::Write;
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use tracepin_format::files;
use tracepin_format::layout::Workspace;
pub use tracepin_format::ledger::Status;
use tracepin_format::ledger::{Entry, FORMAT, LEDGER};
use tracepin_format::report::Report;
use tracepin_format::text::escape;

use crate::scaffold::Summary;

const IGNORE: &str = ".lab/.gitignore";

/// For a command that works through a list, of which `done` succeeded and `failed` did not.
pub fn tally(workspace: &Workspace, command: &str, done: usize, failed: usize) {
    let status = match (done, failed) {
        (_, 0) => Status::Green,
        (0, _) => Status::Red,
        _ => Status::Yellow,
    };
    result(workspace, command, status, json!({ "done": done, "failed": failed }));
}

/// One failed case makes a run red, however many pass.
pub fn verdicts(workspace: &Workspace, command: &str, report: &Report) {
    let status = match (report.is_green(false), report.is_green(true)) {
        (true, _) => Status::Green,
        (_, true) => Status::Yellow,
        _ => Status::Red,
    };
    let Report { passed, failed, inconclusive, retired, .. } = report;
    let counts = json!({ "passed": passed, "failed": failed, "inconclusive": inconclusive, "retired": retired });
    result(workspace, command, status, counts);
}

/// For a command that writes test files: prints and notes each gap, then notes the result.
pub fn scaffolds(workspace: &Workspace, command: &str, summary: &Summary) {
    for path in &summary.skipped {
        eprintln!("Skipped {}: it was edited.", escape(path));
    }
    for gap in &summary.tooling_gaps {
        let symbol = gap.symbol.as_ref().map(|symbol| format!(", {symbol}")).unwrap_or_default();
        eprintln!("tooling-gap: {}", escape(&format!("{}{symbol}: {}", gap.path, gap.message)));
        append(workspace, "tooling-gap", command, json!(gap));
    }
    tally(workspace, command, summary.written.len(), summary.tooling_gaps.len());
}

/// `counts` is an object of numbers.
pub fn result(workspace: &Workspace, command: &str, status: Status, counts: Value) {
    append(workspace, "validator-result", command, json!({ "status": status, "counts": counts }));
}

/// The command's result stands in a checkout that cannot be written to.
fn append(workspace: &Workspace, kind: &str, validator: &str, details: Value) {
    let unix_seconds = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let entry = Entry { version: FORMAT.current(), kind, unix_seconds, validator, details };
    let write = || {
        let path = workspace.path(LEDGER);
        // It grows with every replay, so it stays out of git unless the user decides otherwise.
        if !path.exists() && !workspace.path(IGNORE).exists() {
            files::write(&workspace.path(IGNORE), "/ledger.jsonl\n")?;
        }
        // One write, so that the lines of runs side by side do not mix.
        let line = serde_json::to_string(&entry)? + "\n";
        anyhow::Ok(OpenOptions::new().create(true).append(true).open(path)?.write_all(line.as_bytes())?)
    };
    if let Err(error) = write() {
        eprintln!("warning: could not write {LEDGER}: {error}");
    }
}
