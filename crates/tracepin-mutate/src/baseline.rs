//! Holds a run against the saved baseline, or makes it the baseline.

use std::collections::BTreeSet;

use tracepin_format::mutation::{Mutant, MutantVerdict, MutationReport};
use tracepin_format::mutation_records::{Baseline, Section};

/// The mutants that the baseline already misses, if it has a section for this kind of run.
pub fn known_misses(baseline: &Baseline, report: &MutationReport) -> Option<BTreeSet<String>> {
    Some(baseline.suites.get(&section_name(report))?.missed.keys().cloned().collect())
}

pub fn flag_regressions(baseline: &Baseline, report: &mut MutationReport) {
    let Some(section) = baseline.suites.get(&section_name(report)) else { return };
    for mutant in &mut report.mutants {
        let has_escaped = matches!(mutant.verdict, MutantVerdict::Missed | MutantVerdict::NotRun);
        // A patch that no longer applies has stopped proving anything.
        let has_rotted = mutant.verdict == MutantVerdict::Skipped && mutant.is_patch();
        mutant.regressed = (has_escaped || has_rotted) && section.caught.contains_key(&mutant.id);
    }
}

/// A run of only some mutants leaves the others as they were.
pub fn update(baseline: &mut Baseline, report: &MutationReport, is_whole: bool) {
    let section = baseline.suites.entry(section_name(report)).or_default();
    if is_whole {
        *section = Section::default();
    }
    for Mutant { id, operator, function, verdict, .. } in &report.mutants {
        section.caught.remove(id);
        section.missed.remove(id);
        let list = match verdict {
            MutantVerdict::Caught => &mut section.caught,
            MutantVerdict::Missed => &mut section.missed,
            _ => continue,
        };
        list.insert(id.clone(), format!("{operator} in {}", function.as_deref().unwrap_or("module scope")));
    }
}

fn section_name(MutationReport { suite, mutants, .. }: &MutationReport) -> String {
    if mutants.iter().any(Mutant::is_patch) { format!("{suite} with patches") } else { suite.clone() }
}
