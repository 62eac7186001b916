//! What a check of the pins found, for every kind of pin.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::finding::Leniencies;
use crate::version::{REPORT, Version};

/// How many root causes get their own advice.
const ADVISED: usize = 10;

pub const VERIFY_REPORT: &str = ".lab/characterize/reports/verify-report.json";

/// How often each rule applied, by its name.
pub type Hits = BTreeMap<String, u64>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Failed,
    #[default]
    Inconclusive,
    Retired,
    /// It no longer fits the form of the code, in a state whose scenes are equal.
    Reshaped,
}

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(flatten)]
    pub version: Version,
    pub passed: usize,
    pub failed: usize,
    pub inconclusive: usize,
    pub retired: usize,
    #[serde(default)]
    pub reshaped: usize,
    /// How many of the verdicts come from an earlier run.
    pub reused: usize,
    /// Why today's code does not load. Every case fails with it.
    pub load_error: Option<String>,
    /// Whether a state replay failed; none if they did not all reach a verdict.
    pub shows_on_page: Option<bool>,
    /// With a failed boot, what today's code makes at load time that the recorded code did not.
    #[serde(default)]
    pub extra_load: Option<String>,
    /// How often each mask and each rule of the tolerance applied.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tolerated: Hits,
    /// How often each of the comparison's own leniencies applied.
    #[serde(default)]
    pub leniencies: Leniencies,
    /// The pages whose markup has changed since the recording, which no test can see.
    #[serde(default)]
    pub edited_pages: BTreeSet<String>,
    /// By source file, how many top-level statements did not run, because a bundler leaves them out.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub left_out: BTreeMap<String, usize>,
    /// Each failed or inconclusive case, root causes first.
    pub failures: Vec<Failure>,
    pub cases: Vec<CaseVerdict>,
}

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct CaseVerdict {
    /// For a boot or a state replay, the same as `case`.
    pub function: String,
    pub case: String,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, schemars::JsonSchema)]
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
    /// `verify` could not show whether this is a change or a new form.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsettled: bool,
    /// Further lines, such as a diff.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    #[serde(flatten)]
    pub advice: Advice,
}

/// The ways on from a finding. The terminal, the page and `--json` all show these.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Advice {
    /// Commands that can be run as they are, and change no expectation.
    pub next: Vec<String>,
    /// Commands that take the change as intended, and lack only their `--reason`.
    pub if_intended: Vec<String>,
    /// What no command can do by itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub help: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Difference {
    pub r#where: String,
    pub recorded: String,
    pub replayed: String,
}

pub fn add_hits<Rule: Ord + Clone>(total: &mut BTreeMap<Rule, u64>, more: &BTreeMap<Rule, u64>) {
    for (rule, hits) in more {
        *total.entry(rule.clone()).or_default() += hits;
    }
}

impl From<&Failure> for CaseVerdict {
    fn from(failure: &Failure) -> Self {
        Self { function: failure.function.clone(), case: failure.case.clone(), verdict: failure.verdict }
    }
}

impl Advice {
    /// Adds what it does not have yet.
    pub fn include(&mut self, other: &Self) {
        let lists =
            [(&mut self.next, &other.next), (&mut self.if_intended, &other.if_intended), (&mut self.help, &other.help)];
        for (own, more) in lists {
            for line in more {
                if !own.contains(line) {
                    own.push(line.clone());
                }
            }
        }
    }
}

impl Verdict {
    /// The lower, the worse.
    pub fn gravity(self) -> u8 {
        match self {
            Self::Failed => 0,
            Self::Inconclusive => 1,
            Self::Reshaped => 2,
            Self::Retired => 3,
            Self::Passed => 4,
        }
    }
}

impl Failure {
    /// Whether it is a boot or a state replay.
    pub fn is_whole_page(&self) -> bool {
        self.is_boot() || self.function == self.case && self.case.starts_with("state:")
    }

    pub fn is_boot(&self) -> bool {
        self.function == self.case && self.case.starts_with("boot:")
    }
}

impl Default for Report {
    fn default() -> Self {
        Self::new(Vec::new(), Vec::new())
    }
}

impl Report {
    pub fn new(cases: Vec<CaseVerdict>, failures: Vec<Failure>) -> Self {
        let report = Self {
            version: REPORT.current(),
            passed: 0,
            failed: 0,
            inconclusive: 0,
            retired: 0,
            reshaped: 0,
            reused: 0,
            load_error: None,
            shows_on_page: None,
            extra_load: None,
            tolerated: Hits::new(),
            leniencies: Leniencies::new(),
            edited_pages: BTreeSet::new(),
            left_out: BTreeMap::new(),
            failures,
            cases,
        };
        report.counted()
    }

    /// With its counts made true of its cases.
    pub fn counted(self) -> Self {
        let count = |verdict| self.cases.iter().filter(|case| case.verdict == verdict).count();
        Self {
            passed: count(Verdict::Passed),
            failed: count(Verdict::Failed),
            inconclusive: count(Verdict::Inconclusive),
            retired: count(Verdict::Retired),
            reshaped: count(Verdict::Reshaped),
            reused: self.reused.min(self.cases.len()),
            ..self
        }
    }

    /// The part about the cases for which `keep(function, case)` holds.
    pub fn narrow(mut self, keep: impl Fn(&str, &str) -> bool) -> Self {
        self.cases.retain(|case| keep(&case.function, &case.case));
        self.failures.retain(|failure| keep(&failure.function, &failure.case));
        self.counted()
    }

    /// One report on the cases of both. A case that both have keeps its graver verdict.
    pub fn joined(mut self, other: Self) -> Self {
        self.reused += other.reused;
        self.load_error = self.load_error.or(other.load_error);
        self.shows_on_page = self.shows_on_page.max(other.shows_on_page);
        self.extra_load = self.extra_load.or(other.extra_load);
        add_hits(&mut self.tolerated, &other.tolerated);
        add_hits(&mut self.leniencies, &other.leniencies);
        self.edited_pages.extend(other.edited_pages);
        self.left_out.extend(other.left_out);

        let mut places: HashMap<String, usize> = self.cases.iter().map(|case| case.case.clone()).zip(0..).collect();
        for case in other.cases {
            let place = *places.entry(case.case.clone()).or_insert(self.cases.len());
            match self.cases.get_mut(place) {
                None => self.cases.push(case),
                Some(known) if case.verdict.gravity() < known.verdict.gravity() => *known = case,
                Some(_) => {}
            }
        }
        let mut explained = HashSet::new();
        self.failures.extend(other.failures);
        self.failures.retain(|failure| {
            let stands = places.get(&failure.case).is_some_and(|&place| self.cases[place].verdict == failure.verdict);
            stands && explained.insert(failure.case.clone())
        });
        self.counted()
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
                        || failure.difference.is_none()
                            && failure.details.is_empty()
                            && other.message == failure.message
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
        let Self { passed, failed, inconclusive, retired, reshaped, .. } = self;
        let counts = format!("{passed} passed, {failed} failed, {inconclusive} inconclusive, {retired} retired");
        if *reshaped > 0 { format!("{counts}, {reshaped} reshaped") } else { counts }
    }

    /// The ways on from its root causes.
    pub fn advice(&self) -> Advice {
        let mut advice = Advice::default();
        for group in self.groups().iter().take(ADVISED) {
            advice.include(&group[0].advice);
        }
        advice
    }

    /// Enough for one shard: what vouches for its retired cases belongs to another, and it may have no case at all.
    pub fn has_no_finding(&self) -> bool {
        self.failed + self.inconclusive == 0
    }

    /// A run that proved nothing is never green.
    pub fn is_green(&self, lenient: bool) -> bool {
        self.passed + self.reshaped > 0 && self.failed == 0 && (lenient || self.inconclusive == 0)
    }
}
