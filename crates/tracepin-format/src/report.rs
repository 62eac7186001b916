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
        let Self { load_error, shows_on_page, tolerated, edited_pages, cases, failures, reused, .. } = self;
        Self {
            load_error,
            shows_on_page,
            tolerated,
            edited_pages,
            reused: reused.min(cases.len()),
            ..Self::new(cases, failures)
        }
    }

    /// A run that proved nothing is never green.
    pub fn is_green(&self, lenient: bool) -> bool {
        self.passed > 0 && self.failed == 0 && (lenient || self.inconclusive == 0)
    }
}
