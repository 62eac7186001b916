//! The last full report of a kind of pin, kept until a file that it depends on changes.
//!
//! A test runner asks once for each test file, often from several processes at once.

use std::fs::File;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tracepin_format::files;
use tracepin_format::layout::{CACHE, Workspace};
use tracepin_format::report::Report;

pub use crate::inputs::{Inputs, Start};

/// The harness sets it to the same text for all the test files of one start of a test runner.
const RUNNER: &str = "TRACEPIN_RUNNER";

/// A report that has just been made.
pub struct Fresh {
    /// When the first of its inputs was read.
    pub started: Start,
    pub inputs: Inputs,
    pub report: Report,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    inputs: Inputs,
    digest: String,
    report: Report,
}

/// Whether one start of a test runner asks. Any other caller has to build the app before it asks.
pub fn serves_a_runner() -> bool {
    std::env::var_os(RUNNER).is_some()
}

/// Where no list of files is known to be complete, as for a build, a report serves one start of a runner only.
fn digest(workspace: &Workspace, inputs: &Inputs) -> String {
    let runner = std::env::var(RUNNER).ok().filter(|_| inputs.are_open());
    inputs.digest(workspace) + &runner.unwrap_or_default()
}

/// The report that is kept under `name`, unless its inputs have changed or it is older than `lifetime`.
pub fn shared(
    workspace: &Workspace,
    name: &str,
    lifetime: Option<Duration>,
    run: impl FnOnce() -> Result<Fresh>,
) -> Result<Report> {
    let path = workspace.path(CACHE).join(format!("{name}.json"));
    let stored = || {
        if lifetime.is_some() && Some(path.metadata().ok()?.modified().ok()?.elapsed().ok()?) > lifetime {
            return None;
        }
        let stored: Stored = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
        let report = Report { reused: stored.report.cases.len(), ..stored.report };
        (digest(workspace, &stored.inputs) == stored.digest).then_some(report)
    };
    if let Some(report) = stored() {
        return Ok(report);
    }
    let _turn = lock(workspace)?;
    if let Some(report) = stored() {
        return Ok(report);
    }
    let Fresh { started, inputs, report } = run()?;
    let stored = Stored { digest: digest(workspace, &inputs), inputs, report };
    // Writing the same bytes again would leave the file its old age.
    let _ = std::fs::remove_file(&path);
    // A file that was saved or deleted during the run may not be the one that ran.
    if stored.inputs.changed_since(workspace, &started).is_empty() {
        files::write(&path, serde_json::to_vec(&stored)?)?;
    }
    Ok(stored.report)
}

/// Waits for a turn, which ends when the file is dropped. Every kind of run may build the app, so all share one lock.
pub fn lock(workspace: &Workspace) -> Result<File> {
    let folder = workspace.path(CACHE);
    let file = std::fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
    file.and_then(|file| file.lock().map(|()| file)).with_context(|| format!("could not lock {folder}"))
}
