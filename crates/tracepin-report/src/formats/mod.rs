//! One module a format, each with a `render`.

pub mod github;
pub mod html;
pub mod junit;
pub mod lcov;
pub mod markdown;
pub mod stryker;

use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::report::{Failure, Verdict};
use tracepin_suite::drift::{details, echoes};

use crate::Overview;

/// What to do about a page whose markup has changed.
const EDITED_PAGE: &str = "has changed since the recording, and no test sees that. `tracepin pin` records it";

fn label(failure: &Failure) -> &'static str {
    if failure.verdict == Verdict::Failed { "Drift" } else { "Inconclusive" }
}

impl Overview<'_> {
    /// The details of a group's first failure, and what else fails with it.
    fn explain(&self, group: &[&Failure]) -> Vec<String> {
        [details(group[0]), echoes(self.report, group)].concat()
    }

    /// Those that the baseline has as caught come first.
    fn missed_mutants(&self) -> Vec<&Mutant> {
        let all = self.mutants.iter().flat_map(|mutants| &mutants.report.mutants);
        let mut missed: Vec<_> = all.filter(|m| m.verdict == MutantVerdict::Missed || m.regressed).collect();
        missed.sort_by_key(|mutant| !mutant.regressed);
        missed
    }
}
