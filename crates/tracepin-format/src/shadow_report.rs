//! What a shadow run found. Every call of the original is in exactly one of `compared`, `noise`, `inconclusive`
//! and `notCompared`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::report::Verdict;
use crate::version::{Format, Version};

pub const SHADOW_REPORT: &str = ".lab/characterize/reports/shadow-report.json";
const FORMAT: Format = Format::new("tracepin.shadow-report", 1, 1);

#[derive(Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(flatten)]
    pub version: Version,
    #[serde(flatten)]
    pub counts: Counts,
    /// How many calls were not compared, by the reason.
    pub reasons: BTreeMap<String, u64>,
    /// Why the candidate does not load.
    pub load_error: Option<String>,
    /// The states that the original could not reach.
    pub failures: Vec<Unreached>,
    pub loads: Vec<Load>,
    /// Those that ran: root causes, then the others with mismatches, then the rest.
    pub functions: Vec<Function>,
    /// The ids of the functions that cost much more in the candidate, the worst first.
    pub slow: Vec<String>,
    /// How many differences each rule of the tolerance let pass.
    pub tolerated: BTreeMap<String, u64>,
    /// The same for the comparison's own leniencies.
    #[serde(default)]
    pub leniencies: crate::finding::Leniencies,
    /// How many cases `--keep` added.
    pub kept: usize,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    /// Matches and mismatches.
    pub compared: u64,
    pub mismatched: u64,
    /// The original differs from itself.
    pub noise: u64,
    /// Not compared, although it may hide a mismatch that nothing else would show.
    pub inconclusive: u64,
    pub not_compared: u64,
}

/// A state that the browser could not reach.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Unreached {
    pub state: String,
    pub message: String,
}

/// One page load.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Load {
    pub name: String,
    pub state: String,
    /// Whether the candidate did to the page all that the original did.
    pub verdict: Verdict,
    #[serde(flatten)]
    pub finding: Finding,
    /// Where the original, run again on the tape, left it.
    pub noise: Option<String>,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Function {
    pub id: String,
    /// `file:line` in the candidate; none if it is gone.
    pub location: Option<String>,
    /// Its syntax differs by more than layout and local names.
    pub edited: bool,
    #[serde(flatten)]
    pub counts: Counts,
    /// The mismatching functions that it calls. Empty for a root cause.
    pub caused_by: Vec<String>,
    pub sites: Vec<CallSite>,
    /// The smallest of its mismatched and inconclusive calls.
    pub examples: Vec<Example>,
    pub cost: Cost,
}

/// A place in the original from which a function was called.
#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct CallSite {
    /// `file:line:column`; none if the host or the language made the call.
    pub site: Option<String>,
    /// The function around that place.
    pub caller: Option<String>,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct Example {
    /// `failed` for a mismatch, or `inconclusive`.
    pub verdict: Verdict,
    pub load: String,
    pub site: Option<String>,
    pub call: Option<String>,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Debug, Clone, Default, Serialize, schemars::JsonSchema)]
pub struct Finding {
    pub message: Option<String>,
    pub difference: Option<Difference>,
}

#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct Difference {
    pub r#where: String,
    pub original: String,
    pub candidate: String,
}

/// What the calls that matched in step cost, those inside them included. A step is a call or a branch.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub calls: u64,
    /// How many of them took the candidate much longer.
    pub slower: u64,
    pub original_steps: u64,
    pub candidate_steps: u64,
    pub original_ms: f64,
    pub candidate_ms: f64,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            version: FORMAT.current(),
            counts: Counts::default(),
            reasons: BTreeMap::new(),
            load_error: None,
            failures: Vec::new(),
            loads: Vec::new(),
            functions: Vec::new(),
            slow: Vec::new(),
            tolerated: BTreeMap::new(),
            leniencies: BTreeMap::new(),
            kept: 0,
            warnings: Vec::new(),
        }
    }
}

impl Report {
    pub fn not_loaded(cause: String) -> Self {
        Self { load_error: Some(cause), ..Self::default() }
    }

    /// A run that compared nothing is never green.
    pub fn is_green(&self, lenient: bool) -> bool {
        let is_fine = |load: &Load| load.verdict == Verdict::Passed || lenient && load.verdict != Verdict::Failed;
        let Counts { compared, mismatched, inconclusive, .. } = self.counts;
        let is_whole = self.load_error.is_none() && self.failures.is_empty() && self.loads.iter().all(is_fine);
        is_whole && compared > 0 && mismatched == 0 && (lenient || inconclusive == 0)
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.compared += other.compared;
        self.mismatched += other.mismatched;
        self.noise += other.noise;
        self.inconclusive += other.inconclusive;
        self.not_compared += other.not_compared;
    }
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.slower += other.slower;
        self.original_steps += other.original_steps;
        self.candidate_steps += other.candidate_steps;
        self.original_ms += other.original_ms;
        self.candidate_ms += other.candidate_ms;
    }
}

impl Cost {
    /// Twice the steps, and a thousand more in all.
    pub fn has_more_steps(&self) -> bool {
        self.candidate_steps >= 2 * self.original_steps && self.candidate_steps >= self.original_steps + 1_000
    }

    /// Steps do not see into built-ins. Time does, and counts only if most calls agree, since a machine can be busy.
    pub fn takes_longer(&self) -> bool {
        self.slower >= 3 && 2 * self.slower > self.calls
    }

    /// How many times as much the candidate costs, if it is slow.
    pub fn slowdown(&self) -> Option<f64> {
        let by_steps = self.has_more_steps().then(|| self.candidate_steps as f64 / self.original_steps as f64);
        by_steps.or(self.takes_longer().then(|| self.candidate_ms / self.original_ms))
    }
}

impl Finding {
    pub fn differs(r#where: String, original: String, candidate: String) -> Self {
        let message = Some(format!("{where}: original {original}, candidate {candidate}"));
        Self { message, difference: Some(Difference { r#where, original, candidate }) }
    }
}
