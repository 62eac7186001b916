//! What a replay found.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::version::{REPORT, Version};

pub const VERIFY_REPORT: &str = ".lab/characterize/reports/verify-report.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Failed,
    Inconclusive,
    Retired,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(flatten)]
    pub version: Version,
    pub passed: usize,
    pub failed: usize,
    pub inconclusive: usize,
    pub retired: usize,
    /// How many of the verdicts come from an earlier run.
    pub reused: usize,
    /// Why today's code does not load. Every case fails with it.
    pub load_error: Option<String>,
    /// Whether a state replay failed; none if they did not all reach a verdict.
    pub shows_on_page: Option<bool>,
    /// With a failed boot, what today's code makes at load time that the recorded code did not.
    #[serde(default)]
    pub extra_load: Option<String>,
    /// How many differences each rule of the tolerance let pass.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tolerated: BTreeMap<String, u64>,
    /// The pages whose markup has changed since the recording, which no test can see.
    #[serde(default)]
    pub edited_pages: BTreeSet<String>,
    /// Each failed or inconclusive case, root causes first.
    pub failures: Vec<Failure>,
    pub cases: Vec<CaseVerdict>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CaseVerdict {
    /// For a boot or a state replay, the same as `case`.
    pub function: String,
    pub case: String,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub function: String,
    pub case: String,
    pub verdict: Verdict,
    pub message: String,
    /// The state that it was recorded in.
    pub state: String,
    /// `file:line` of the function in today's code.
    pub location: Option<String>,
    pub call: Option<String>,
    pub difference: Option<Difference>,
    /// The deepest failing functions that it calls. Empty for a root cause.
    pub caused_by: Vec<String>,
    /// The functions that it enters, its own included, whose syntax has changed since the recording.
    pub edited: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    pub r#where: String,
    pub recorded: String,
    pub replayed: String,
}

impl Verdict {
    /// The lower, the worse.
    pub fn gravity(self) -> u8 {
        match self {
            Self::Failed => 0,
            Self::Inconclusive => 1,
            Self::Retired => 2,
            Self::Passed => 3,
        }
    }
}

impl Failure {
    /// Whether it is a boot or a state replay.
    pub fn is_whole_page(&self) -> bool {
        self.function == self.case
    }

    pub fn is_boot(&self) -> bool {
        self.is_whole_page() && self.case.starts_with("boot:")
    }
}

impl Report {
    pub fn new(cases: Vec<CaseVerdict>, failures: Vec<Failure>) -> Self {
        let count = |verdict| cases.iter().filter(|case| case.verdict == verdict).count();
        Self {
            version: REPORT.current(),
            passed: count(Verdict::Passed),
            failed: count(Verdict::Failed),
            inconclusive: count(Verdict::Inconclusive),
            retired: count(Verdict::Retired),
            reused: 0,
            load_error: None,
            shows_on_page: None,
            extra_load: None,
            tolerated: BTreeMap::new(),
            edited_pages: BTreeSet::new(),
            failures,
            cases,
        }
    }

    /// The part about the cases for which `keep(function, case)` holds.
    pub fn narrow(mut self, keep: impl Fn(&str, &str) -> bool) -> Self {
        self.cases.retain(|case| keep(&case.function, &case.case));
        self.failures.retain(|failure| keep(&failure.function, &failure.case));
        let Self { load_error, shows_on_page, extra_load, tolerated, edited_pages, cases, failures, reused, .. } = self;
        Self {
            load_error,
            shows_on_page,
            extra_load,
            tolerated,
            edited_pages,
            reused: reused.min(cases.len()),
            ..Self::new(cases, failures)
        }
    }

    /// The failures to show, each followed by those that say the same.
    pub fn groups(&self) -> Vec<Vec<&Failure>> {
        let has_root =
            |failure: &Failure| self.failures.iter().any(|other| failure.caused_by.contains(&other.function));
        let mut groups: Vec<Vec<&Failure>> = Vec::new();
        for failure in self.failures.iter().filter(|failure| !has_root(failure)) {
            let is_alike = |other: &Failure| match (failure.is_whole_page(), other.is_whole_page()) {
                (true, true) => failure.is_boot() == other.is_boot(),
                (false, false) => {
                    other.function == failure.function
                        || failure.verdict != Verdict::Failed && other.message == failure.message
                }
                _ => false,
            };
            match groups.iter_mut().find(|group| group[0].verdict == failure.verdict && is_alike(group[0])) {
                Some(group) => group.push(failure),
                None => groups.push(vec![failure]),
            }
        }
        // A different boot can explain every case, and a state replay explains none.
        groups.sort_by_key(|group| !(group[0].is_boot() && group[0].verdict == Verdict::Failed));
        groups
    }

    /// The failures that go back to this one's function.
    pub fn echoes<'a>(&'a self, root: &'a Failure) -> impl Iterator<Item = &'a Failure> {
        self.failures.iter().filter(|other| root.verdict == Verdict::Failed && other.caused_by.contains(&root.function))
    }

    /// `3 passed, 0 failed, 0 inconclusive, 0 retired`.
    pub fn counts(&self) -> String {
        let Self { passed, failed, inconclusive, retired, .. } = self;
        format!("{passed} passed, {failed} failed, {inconclusive} inconclusive, {retired} retired")
    }

    /// A run that proved nothing is never green.
    pub fn is_green(&self, lenient: bool) -> bool {
        self.passed > 0 && self.failed == 0 && (lenient || self.inconclusive == 0)
    }
}
