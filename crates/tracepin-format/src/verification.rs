//! The one verdict of `tracepin verify`, and all that it rests on.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::files;
use crate::protocol::lineup::Move;
use crate::report::{Advice, CaseVerdict, Difference, Failure, Report, Verdict};
use crate::shard::Part;

pub const VERIFICATION: &str = ".lab/characterize/reports/verification.json";
/// Starts the id of each [`Change`].
pub const CHANGE: &str = "change:";
/// Starts the id of each doubt, where it is shown as a test.
pub const DOUBT: &str = "doubt:";
/// Stands for the function of a change that no function made.
pub const THE_PAGE: &str = "the page";

/// In the order of their gravity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Behavior {
    Same,
    #[default]
    Unknown,
    Changed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Page {
    Same,
    Differs,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub verdict: Behavior,
    /// None if no scenes were compared.
    pub page: Option<Page>,
    /// The kinds of pin that ran.
    pub kinds: Vec<KindCount>,
    /// Each distinct difference between scenes.
    pub differences: Vec<Change>,
    /// What differs like for like between the two recordings, whether or not a scene shows it.
    pub mismatches: Vec<Change>,
    /// What kept a state from being judged, each with its next step.
    pub doubts: Vec<String>,
    /// The state that was found in another place, with the evidence.
    pub moves: Vec<Move>,
    /// The functions whose cases are all reshaped, and whose calls could not be lined up.
    pub vouched_by_page: Vec<Named>,
    /// What `--explore` did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explored: Option<Explored>,
    /// The edited or new code that no case and no state ran. The verdict says nothing of it.
    #[serde(default)]
    pub untested: Vec<Untested>,
    /// The states that were not pinned as they are written today. The verdict says nothing of their steps.
    #[serde(default)]
    pub unpinned_states: BTreeSet<String>,
    #[serde(flatten)]
    pub report: Report,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
    /// The files that the app loads. They may lie among packages, or outside the workspace.
    #[serde(skip)]
    pub loaded: BTreeSet<String>,
}

/// One way in which a state goes otherwise today.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// What `accept --case` takes. It is the same in each state.
    pub id: String,
    /// The first state that shows it, and the later ones.
    pub state: String,
    pub also_in: Vec<String>,
    /// Counted through the whole `after` chain. The load of the entry is 0.
    pub step: usize,
    /// That step, as the states file has it.
    pub action: String,
    #[serde(flatten)]
    pub difference: Difference,
    /// It shows only under other circumstances than the recorded ones.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub circumstantial: bool,
    /// The edited function that made it, by its id in today's code, and its `file:line`.
    pub function: Option<String>,
    pub location: Option<String>,
    /// The id that this function has in the tests.
    pub recorded_function: Option<String>,
    #[serde(flatten)]
    pub advice: Advice,
}

/// A search for differences beyond the states.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explored {
    pub seed: u64,
    pub actions: u32,
    /// One for each difference.
    pub added_states: Vec<String>,
    /// How many functions are edited or new, and those among them that it never saw run.
    pub edited: usize,
    pub unreached: Vec<Named>,
    /// How many variations of the edited functions' cases ran in Node.
    pub variations: u64,
    /// For some functions, one variation that tells the two versions apart. The app may never make such a call.
    pub telling_variations: Vec<TellingVariation>,
}

/// A recorded call with one value replaced, on which today's function differs from the original.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct TellingVariation {
    /// By its id in the tests.
    pub function: String,
    pub call: String,
    /// The new value and the recorded one, in words.
    pub replaced: String,
    /// The new value, as a person would type it.
    pub text: String,
    pub message: String,
}

/// A function or a branch of today's code, by its first edited line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Untested {
    pub file: String,
    pub line: u32,
    /// None outside all functions.
    pub function: Option<String>,
}

impl std::fmt::Display for Untested {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)?;
        self.function.as_ref().map_or(Ok(()), |function| write!(out, ", in {function}"))
    }
}

/// A function of today's code.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Named {
    pub function: String,
    pub location: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct KindCount {
    pub kind: String,
    pub tests: usize,
}

/// A commit that takes from what is expected, and does not say why.
#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Unexplained {
    pub commit: String,
    pub subject: String,
    pub files: Vec<String>,
    /// Why `verify` does not take it for a renewal.
    #[serde(default, rename = "noRenewal", skip_serializing_if = "Option::is_none")]
    pub no_renewal: Option<String>,
}

impl Change {
    pub fn new(state: &str, step: usize, difference: Difference) -> Self {
        let Difference { r#where, recorded, replayed } = &difference;
        let id = format!("{CHANGE}{:.12}", files::digest(format!("{step}\n{where}\n{recorded}\n{replayed}")));
        Self { id, state: state.to_owned(), step, difference, ..Self::default() }
    }

    pub fn states(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.state).chain(&self.also_in)
    }

    /// Adds itself to a list, or its states to the same change in that list.
    pub fn add_to(self, changes: &mut Vec<Self>) {
        let Some(known) = changes.iter_mut().find(|known| known.id == self.id) else { return changes.push(self) };
        for state in self.states() {
            if !known.states().any(|other| other == state) {
                known.also_in.push(state.clone());
            }
        }
    }

    /// As a failed test, which is what the report page, the formats for CI and `accept` take.
    fn as_failure(&self) -> Failure {
        let Difference { r#where, recorded, replayed } = &self.difference;
        Failure {
            function: self.function.clone().unwrap_or(THE_PAGE.into()),
            case: self.id.clone(),
            verdict: Verdict::Failed,
            message: format!("{where}: recorded {recorded}, replayed {replayed}"),
            state: self.state.clone(),
            location: self.location.clone(),
            difference: Some(self.difference.clone()),
            details: vec![format!("in state {}, at step {}: {}", self.state, self.step, self.action)],
            advice: self.advice.clone(),
            ..Failure::default()
        }
    }
}

impl Explored {
    /// What two shards did.
    fn joined(mut self, other: Self) -> Self {
        self.actions += other.actions;
        self.variations += other.variations;
        self.added_states.extend(other.added_states);
        self.unreached.retain(|function| other.unreached.contains(function));
        add_new(&mut self.telling_variations, other.telling_variations);
        self
    }
}

impl Verification {
    pub fn new(kind: &str, report: Report) -> Self {
        let kinds = vec![KindCount { kind: kind.into(), tests: report.cases.len() }];
        Self { kinds, report, ..Self::default() }.judged()
    }

    /// Those of the scenes first.
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.differences.iter().chain(&self.mismatches)
    }

    /// Its report, led by each change as a test of its own.
    pub fn report_with_changes(&self) -> Report {
        report_of(self.changes().map(Change::as_failure).collect()).joined(self.report.clone())
    }

    /// The same, and then each doubt as a test.
    pub fn whole_report(&self) -> Report {
        let doubt = |(message, number): (&String, u32)| {
            let (function, case) = (THE_PAGE.into(), format!("{DOUBT}{number}"));
            Failure { function, case, message: message.clone(), ..Failure::default() }
        };
        self.report_with_changes().joined(report_of(self.doubts.iter().zip(1..).map(doubt).collect()))
    }

    /// The ways on from each change, and from the root causes among its tests.
    pub fn advice(&self) -> Advice {
        let mut advice = Advice::default();
        self.changes().for_each(|change| advice.include(&change.advice));
        advice.include(&self.report.advice());
        advice
    }

    /// The verdict on both: of two kinds of pin, or of two shards.
    pub fn joined(mut self, other: Self) -> Self {
        for KindCount { kind, tests } in other.kinds {
            match self.kinds.iter_mut().find(|known| known.kind == kind) {
                Some(known) => known.tests += tests,
                None => self.kinds.push(KindCount { kind, tests }),
            }
        }
        other.differences.into_iter().for_each(|change| change.add_to(&mut self.differences));
        other.mismatches.into_iter().for_each(|change| change.add_to(&mut self.mismatches));
        add_new(&mut self.doubts, other.doubts);
        add_new(&mut self.untested, other.untested);
        add_new(&mut self.moves, other.moves);
        add_new(&mut self.vouched_by_page, other.vouched_by_page);
        self.unpinned_states.extend(other.unpinned_states);
        self.loaded.extend(other.loaded);
        self.explored = [self.explored.take(), other.explored].into_iter().flatten().reduce(Explored::joined);
        Self { page: self.page.max(other.page), report: self.report.joined(other.report), part: None, ..self }.judged()
    }

    /// Its own tests, and the changes that another run has found.
    pub fn with_changes_of(self, other: Self) -> Self {
        let Self { page, differences, mismatches, doubts, .. } = other;
        self.joined(Self { page, differences, mismatches, doubts, ..Self::default() })
    }

    /// The one place where `same` is decided.
    pub fn judged(self) -> Self {
        let stands = |failure: &Failure| failure.verdict == Verdict::Failed && !failure.unsettled;
        let verdict = if self.changes().next().is_some() || self.report.failures.iter().any(stands) {
            Behavior::Changed
        } else if self.report.is_green(false) && self.doubts.is_empty() {
            Behavior::Same
        } else {
            Behavior::Unknown
        };
        Self { verdict, ..self }
    }

    /// Enough for one shard, which may have no test at all.
    pub fn has_no_finding(&self) -> bool {
        self.whole_report().has_no_finding()
    }
}

fn report_of(failures: Vec<Failure>) -> Report {
    Report::new(failures.iter().map(CaseVerdict::from).collect(), failures)
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

impl std::fmt::Display for Behavior {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Same => "same",
            Self::Unknown => "unknown",
            Self::Changed => "changed",
        })
    }
}
