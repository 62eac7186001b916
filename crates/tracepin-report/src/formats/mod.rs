//! One module a format, each with a `render`.

pub mod github;
pub mod html;
pub mod junit;
pub mod lcov;
pub mod markdown;
pub mod stryker;

use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::report::{Failure, Verdict};
use tracepin_format::text::{count, escape};
use tracepin_format::verification::{Behavior, CHANGE, Page};
use tracepin_suite::drift::{advice, details, echoes};

use crate::Overview;

/// What to do about a page whose markup has changed.
const EDITED_PAGE: &str = "has changed since the recording, and no test sees that. `tracepin verify` checks it";

fn label(failure: &Failure) -> &'static str {
    match failure.verdict {
        Verdict::Failed if failure.case.starts_with(CHANGE) => "Difference",
        Verdict::Failed => "Drift",
        _ => "Inconclusive",
    }
}

impl Overview<'_> {
    /// What the verdict means, in a sentence or two.
    fn headline(&self) -> String {
        let meaning = match self.verification.verdict {
            Behavior::Same => "Today's code behaves as recorded.",
            Behavior::Changed => "Today's code does not behave as recorded.",
            Behavior::Unknown => "The pins cannot tell whether today's code behaves as recorded.",
        };
        let differences = count(self.verification.differences.len(), "difference");
        match self.verification.page {
            Some(Page::Same) => format!("{meaning} The scenes that were compared are equal."),
            Some(Page::Differs) => format!("{meaning} The scenes show {differences}."),
            None => meaning.into(),
        }
    }

    /// The state that was found in another place, each with its evidence.
    fn moves(&self) -> Vec<String> {
        let moves = self.verification.moves.iter();
        let agreed = |times: u64| count(times as usize, "time");
        moves.map(|it| format!("{} → {} (the values agreed {})", it.recorded, it.today, agreed(it.agreed))).collect()
    }

    /// What a `same` takes on trust: a title, and lines that are safe to print.
    fn assumptions(&self) -> Vec<(&'static str, Vec<String>)> {
        let vouched = self.verification.vouched_by_page.iter().map(|it| format!("{} ({})", it.function, it.location));
        let lists = [
            ("Only the page vouches for these", vouched.collect()),
            ("State that has moved", self.moves()),
            ("Edits that nothing ran", self.verification.untested.iter().map(ToString::to_string).collect()),
        ];
        let safe = |(title, lines): (_, Vec<String>)| (title, lines.iter().map(|line| escape(line)).collect());
        lists.into_iter().filter(|(_, lines)| !lines.is_empty()).map(safe).collect()
    }

    /// The details of a group's first failure, what else fails with it, and the ways on.
    fn explain(&self, group: &[&Failure]) -> Vec<String> {
        let commands = advice(&group[0].advice).lines().map(|line| line.trim_start().to_owned()).collect();
        [details(group[0]), echoes(&self.report, group), commands].concat()
    }

    /// Those that the baseline has as caught come first.
    fn missed_mutants(&self) -> Vec<&Mutant> {
        let all = self.mutants.iter().flat_map(|mutants| &mutants.report.mutants);
        let mut missed: Vec<_> = all.filter(|m| m.verdict == MutantVerdict::Missed || m.regressed).collect();
        missed.sort_by_key(|mutant| !mutant.regressed);
        missed
    }
}
