//! Plants small bugs in today's code, one at a time, and tells which of them the tests catch.
//!
//! This crate never writes to the code under test: a mutant lives in a worker's memory, or in a copy of the workspace.

mod baseline;
mod cases;
mod changes;
mod diff;
mod equivalents;
mod gate;
mod git;
mod mirror;
mod options;
mod patches;
mod probes;
mod results;
mod select;
mod sites;
mod subject;
mod switches;

use anyhow::Result;
pub use gate::{Shortfall, shortfall};
pub use options::{Options, Probes, Run};
pub use select::Selection;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::MutationReport;
use tracepin_format::mutation_records::{Baseline, Equivalents};

/// Saves the report, and notes it in the ledger. Fails if the tests do not pass on the code as it is.
pub fn mutate(workspace: &Workspace, options: &Options) -> Result<Run> {
    let writes = options.strengthen || options.save_baseline || options.equivalent.is_some();
    let _lock = writes.then(|| workspace.lock("mutating")).transpose()?;
    let mut baseline = Baseline::load(workspace)?;
    let mut equivalents = Equivalents::load(workspace)?;
    let mut run = match (&options.patches, &options.probes) {
        (Some(folder), _) => patches::run(workspace, folder, options)?,
        (None, Some(probes)) => probes::run(workspace, probes, options)?,
        (None, None) => cases::run(workspace, options)?,
    };

    let MutationReport { suite, files, mut mutants, part, .. } = run.report;
    if let Some(reason) = &options.equivalent {
        equivalents::mark(&mut equivalents, &mutants, reason)?;
        workspace.change("marking mutants", || equivalents.save(workspace))?;
    }
    run.warnings.extend(equivalents::apply(&equivalents, &mut mutants));
    run.report = MutationReport { part, ..MutationReport::new(suite, files, mutants) };

    run.known_misses = baseline::known_misses(&baseline, &run.report);
    if options.save_baseline {
        baseline::update(&mut baseline, &run.report, options.selection.is_everything());
        workspace.change("saving the baseline", || baseline.save(workspace))?;
    } else {
        baseline::flag_regressions(&baseline, &mut run.report);
    }

    // The verdicts stand in a checkout that cannot be written to.
    if let Err(error) = results::save(workspace, &run.report, !options.selection.ids.is_empty()) {
        run.warnings.push(format!("{error:#}"));
    }
    run.shortfall = shortfall(workspace, &run.report, options.min_score)?;
    results::note_in_ledger(workspace, &run.report, run.shortfall.is_none());
    Ok(run)
}
