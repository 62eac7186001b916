//! One module a format, each with a `render`.

pub mod github;
pub mod html;
pub mod junit;
pub mod lcov;
pub mod markdown;
pub mod stryker;

use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::report::{Failure, Verdict};
use tracepin_format::text::{count, escape, list};

use crate::Overview;

/// What to do about a page whose markup has changed.
const EDITED_PAGE: &str = "has changed since the recording, and no test sees that. `tracepin pin` records it";

/// The call and its first difference, a fact a line.
fn details(failure: &Failure) -> Vec<String> {
    let mut lines: Vec<String> = failure.call.iter().map(|call| format!("called as  {call}")).collect();
    match &failure.difference {
        Some(difference) => lines.extend([
            format!("first difference: {}", difference.r#where),
            format!("  recorded  {}", difference.recorded),
            format!("  replayed  {}", difference.replayed),
        ]),
        None => lines.push(failure.message.clone()),
    }
    if !failure.edited.is_empty() {
        lines.push(format!("edited since the recording: {}", list(failure.edited.iter())));
    }
    lines.iter().map(|line| escape(line)).collect()
}

fn label(failure: &Failure) -> &'static str {
    if failure.verdict == Verdict::Failed { "Drift" } else { "Inconclusive" }
}

impl Overview<'_> {
    /// The details of a group's first failure, and what else fails with it.
    fn explain(&self, group: &[&Failure]) -> Vec<String> {
        let mut lines = details(group[0]);
        lines.extend((group.len() > 1).then(|| format!("likewise: {}", count(group.len() - 1, "more case"))));
        let echoes: Vec<_> = self.report.echoes(group[0]).map(|failure| &failure.function).collect();
        if !echoes.is_empty() {
            lines.push(escape(&format!("fails with it: {}", list(echoes.into_iter()))));
        }
        lines
    }

    /// Those that the baseline has as caught come first.
    fn missed_mutants(&self) -> Vec<&Mutant> {
        let all = self.mutants.iter().flat_map(|mutants| &mutants.report.mutants);
        let mut missed: Vec<_> = all.filter(|m| m.verdict == MutantVerdict::Missed || m.regressed).collect();
        missed.sort_by_key(|mutant| !mutant.regressed);
        missed
    }
}
