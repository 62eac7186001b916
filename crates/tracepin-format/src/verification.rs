//! The one verdict of `tracepin verify`, and all that it rests on.

use serde::{Deserialize, Serialize};

use crate::report::Report;
use crate::shard::Part;

pub const VERIFICATION: &str = ".lab/characterize/reports/verification.json";

/// In the order of their gravity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Behavior {
    Same,
    Unknown,
    Changed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub verdict: Behavior,
    /// The kinds of pin that ran.
    pub kinds: Vec<KindCount>,
    #[serde(flatten)]
    pub report: Report,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KindCount {
    pub kind: String,
    pub tests: usize,
}

/// A commit that takes from what is expected, and does not say why.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unexplained {
    pub commit: String,
    pub subject: String,
    pub files: Vec<String>,
}

impl Verification {
    pub fn new(kind: &str, report: Report) -> Self {
        let kinds = vec![KindCount { kind: kind.into(), tests: report.cases.len() }];
        Self { verdict: Behavior::Unknown, kinds, report, part: None }.judged()
    }

    /// The verdict on both: of two kinds of pin, or of two shards.
    pub fn joined(mut self, other: Self) -> Self {
        for KindCount { kind, tests } in other.kinds {
            match self.kinds.iter_mut().find(|known| known.kind == kind) {
                Some(known) => known.tests += tests,
                None => self.kinds.push(KindCount { kind, tests }),
            }
        }
        Self { report: self.report.joined(other.report), part: None, ..self }.judged()
    }

    /// The one place where `same` is decided.
    pub fn judged(self) -> Self {
        let verdict = if self.report.failed > 0 {
            Behavior::Changed
        } else if self.report.is_green(false) {
            Behavior::Same
        } else {
            Behavior::Unknown
        };
        Self { verdict, ..self }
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
