//! A replay as the commands run it: its report is saved, and noted in the ledger.

use anyhow::Result;
use tracepin_app::refresh;
use tracepin_format::files;
use tracepin_format::fixture::{self, Fixtures};
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Report, VERIFY_REPORT};
use tracepin_node::Progress;
use tracepin_replay::known;
use tracepin_replay::suite::Selection;
use tracepin_replay::{Options, Run};
use tracepin_suite::cache::{self, Fresh, Inputs, Start};
use tracepin_suite::ledger;

/// The caller has built the app.
pub fn replay(workspace: &Workspace, options: &Options, progress: Progress) -> Result<Run> {
    let fixtures = Fixtures::load(workspace)?;
    let run = tracepin_replay::replay(workspace, &fixtures, options, progress)?;
    if let Some(shard) = options.shard {
        let answers = serde_json::to_vec(&known::stored(workspace, &fixtures, &run, shard)?)?;
        files::write(&workspace.path(shard.result_file("replay")), answers)?;
    }
    ledger::verdicts(workspace, "replay", &run.report);
    // The verdicts stand in a checkout that cannot be written to.
    if let Err(error) = fixture::write_json(&workspace.path(VERIFY_REPORT), &run.report) {
        tracing::warn!("{error:#}");
    }
    Ok(run)
}

/// The selected verdicts of one full run, which is kept until a file changes.
pub fn cached(workspace: &Workspace, selection: &Selection, progress: Progress) -> Result<Report> {
    if !cache::serves_a_runner() && refresh::has_build(workspace)? {
        let _turn = cache::lock(workspace)?;
        refresh::refresh(workspace)?;
    }
    refresh::fetch_from_running_server(workspace)?;
    let report = cache::shared(workspace, "report", None, || {
        let is_built = refresh::refresh(workspace)?;
        let started = Start::now(workspace, &Inputs::default());
        let run = replay(workspace, &Options::default(), progress)?;
        Ok(Fresh { started, inputs: run.inputs(is_built), report: run.report })
    })?;
    selection.check(report.cases.iter().map(|case| (&*case.function, &*case.case)))?;
    Ok(report.narrow(|function, case| selection.includes(function, case)))
}
