//! Whether a result passes. One run and merged shards are judged alike.

use anyhow::Result;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{MutantVerdict, MutationReport};
use tracepin_format::mutation_records::Baseline;

use crate::baseline;

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum Shortfall {
    #[error("The tests no longer catch {0} of the baseline's mutants. If intended, pass --save-baseline.")]
    Regressed(usize),
    #[error("No mutant was put to a test.")]
    Untested,
    #[error("The score is below --min-score={0}.")]
    Score(f64),
    #[error("Add a test for each missed mutant, or mark it with --equivalent=<id> --reason=<text>.")]
    Missed,
    #[error("A patch that is skipped or not run proves nothing. Mend it, or add a test that reaches it.")]
    IdlePatch,
}

/// Why the report does not pass. A least score and a saved baseline each replace the rule that nothing is missed.
pub fn shortfall(workspace: &Workspace, report: &MutationReport, min_score: Option<f64>) -> Result<Option<Shortfall>> {
    let regressed = report.mutants.iter().filter(|mutant| mutant.regressed).count();
    if regressed > 0 {
        return Ok(Some(Shortfall::Regressed(regressed)));
    }
    // What one shard lacks, another may have.
    if report.score.is_none() && report.not_run + report.skipped > 0 && report.part.is_none() {
        return Ok(Some(Shortfall::Untested));
    }
    if let Some(least) = min_score {
        return Ok(report.score.is_some_and(|score| score < least).then_some(Shortfall::Score(least)));
    }
    if baseline::known_misses(&Baseline::load(workspace)?, report).is_some() {
        return Ok(None);
    }
    if report.missed > 0 {
        return Ok(Some(Shortfall::Missed));
    }
    let is_idle = |verdict| matches!(verdict, MutantVerdict::Skipped | MutantVerdict::NotRun);
    let has_idle_patch = report.mutants.iter().any(|mutant| mutant.is_patch() && is_idle(mutant.verdict));
    Ok(has_idle_patch.then_some(Shortfall::IdlePatch))
}
