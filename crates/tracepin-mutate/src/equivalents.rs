//! Marks mutants as changing nothing, and holds a run against those marks.

use anyhow::{Result, bail};
use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::mutation_records::{EQUIVALENTS, Equivalents, Mark};

pub fn mark(equivalents: &mut Equivalents, mutants: &[Mutant], reason: &str) -> Result<()> {
    for Mutant { id, function, diff, verdict, message, .. } in mutants {
        if matches!(verdict, MutantVerdict::Caught | MutantVerdict::Skipped) {
            let shown = message.as_deref().unwrap_or_default();
            bail!("the mutant {id} is not equivalent: {shown}\nnote: nothing was marked");
        }
        let diff = diff.lines().map(String::from).collect();
        equivalents.mutants.insert(id.clone(), Mark { reason: reason.into(), function: function.clone(), diff });
    }
    Ok(())
}

/// Marked mutants still run, since a new case may prove a mark wrong. Returns a warning for each of those.
pub fn apply(equivalents: &Equivalents, mutants: &mut [Mutant]) -> Vec<String> {
    let mut warnings = Vec::new();
    for mutant in mutants {
        let Some(mark) = equivalents.mutants.get(&mutant.id) else { continue };
        match mutant.verdict {
            MutantVerdict::Missed | MutantVerdict::NotRun => {
                mutant.verdict = MutantVerdict::Equivalent;
                mutant.message = Some(mark.reason.clone());
            }
            MutantVerdict::Caught => warnings.push(format!(
                "the mutant {} is caught, so it is not equivalent; take it out of {EQUIVALENTS}",
                mutant.id
            )),
            _ => {}
        }
    }
    warnings
}
