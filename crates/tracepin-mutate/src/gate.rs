//! Whether a result passes. One run and merged shards are judged alike.

use anyhow::Result;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{MutantVerdict, MutationReport};

use crate::baseline::Baseline;
use crate::patches::PATCH;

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
    // What one shard lacks, another may have.
    let is_untested = report.score.is_none() && report.not_run + report.skipped > 0 && report.part.is_none();
    let is_idle = |verdict| matches!(verdict, MutantVerdict::Skipped | MutantVerdict::NotRun);
    Ok(if regressed > 0 {
        Some(Shortfall::Regressed(regressed))
    } else if is_untested {
        Some(Shortfall::Untested)
    } else if let Some(least) = min_score {
        report.score.filter(|score| *score < least).map(|_| Shortfall::Score(least))
    } else if Baseline::load(workspace)?.known_misses(report).is_some() {
        None
    } else if report.missed > 0 {
        Some(Shortfall::Missed)
    } else {
        report.mutants.iter().any(|m| m.operator == PATCH && is_idle(m.verdict)).then_some(Shortfall::IdlePatch)
    })
}
