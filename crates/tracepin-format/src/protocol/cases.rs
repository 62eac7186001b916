//! What the jobs that make and run cases answer.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::boot::BootChanges;
use crate::case::{Expect, Given};
use crate::finding::{Cause, Difference, Leniencies};
use crate::json::{Raw, Text};
use crate::report::{self, Verdict};
use crate::tape::Deviation;

/// The ordinals of calls, by function id.
pub type Wanted = BTreeMap<String, Vec<u64>>;

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Survey {
    /// Where the original left the tape.
    pub divergence: Option<Text>,
    /// Its state replay could miss a change: the tape is cut in the middle of a turn, or needs a larger stack.
    #[serde(rename = "needsBrowser")]
    pub needs_browser: bool,
    pub page: String,
    /// The keys of the scripts that ran.
    pub scripts: Vec<String>,
    /// The number of calls, by function id.
    pub ran: BTreeMap<String, u64>,
    /// Those that may be worth a case.
    pub calls: Vec<SurveyedCall>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SurveyedCall {
    pub function: String,
    pub ordinal: u64,
    /// What it cost.
    pub steps: u64,
    pub boot: bool,
    /// The branches that it took, its kind of outcome, and whether it had effects.
    pub features: Vec<Text>,
    /// A hash of the primitives among its arguments and result, and of its first effect.
    #[serde(default)]
    pub values: u32,
    /// It had the least or the greatest value of an argument on its tape.
    #[serde(default)]
    pub boundary: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Carving {
    pub dropped: Vec<Dropped>,
}

/// A wanted call that gave no case.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Dropped {
    pub function: String,
    pub ordinal: u64,
    pub reason: Text,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CarvedCase {
    pub function: String,
    pub ordinal: u64,
    /// Equal for calls with the same inputs, state, outcome and effects.
    pub key: Text,
    pub call: Text,
    pub result: Text,
    pub notes: Vec<Text>,
    /// The ids of the functions that it entered.
    pub reaches: Vec<String>,
    pub given: Raw<Given>,
    pub expect: Raw<Expect>,
}

impl CarvedCase {
    pub fn is_variation(&self) -> bool {
        self.given.parse().is_ok_and(|given| given.variation.is_some())
    }
}

/// A worker's verdict on a case, a boot or a state replay.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Answer {
    /// Set in the line that announces a case, which has nothing else.
    #[serde(skip_serializing)]
    pub start: Option<String>,
    pub case: Option<String>,
    pub verdict: Option<Verdict>,
    /// The first difference or doubt, on one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Text>,
    /// Each distinct difference, in the order of the run. An inconclusive answer may have some too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// There may be more: the run could not go on, or there were too many.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// What kept the comparison from being whole. An inconclusive answer has at least one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<Cause>,
    /// The recorded ids of functions that the case needs and today's code lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// Today's code did not load. Every case then has the same message.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub load: bool,
    /// The case failed, and read a variable or an object that the boot left different.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reads_boot: bool,
    /// For a failed boot, what only today's code makes at load time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra_load: Option<Text>,
    /// The catalog indexes of today's functions that ran.
    pub reached: Option<Vec<u32>>,
    /// For a boot, a hash of all that it left, unless some of that cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// How many differences each rule of the tolerance let pass.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tolerated: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub leniencies: Leniencies,
    /// With `accept`, what would make it pass, unless that needs a new answer of the host's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Expectation>")]
    pub accepted: Option<Box<RawValue>>,
    /// The readable lines of an accepted case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<Vec<Text>>,
    pub usage: Usage,
}

/// What `accept` stores for each kind of test.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Expectation {
    Case(Box<Expect>),
    Boot(BootChanges),
    State(Vec<Deviation>),
}

/// What a boot or a case used of the code. It is empty unless the job asked to `observe`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    /// The program's numbers of the branches taken: all in its function's text, and of the others those new to the job.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<u32>,
    /// The recorded ids of the module variables that it assigned to, or through which it changed an object.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// The call, the result and the notes of a case in full, if its stored lines leave something out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub whole: Vec<Text>,
}

impl Answer {
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self { verdict: Some(verdict), message: Some(Text(message.into())), ..Self::default() }
    }

    pub fn inconclusive(cause: Cause, message: impl Into<String>) -> Self {
        Self { causes: vec![cause], partial: true, ..Self::new(Verdict::Inconclusive, message) }
    }

    /// An answer that names no verdict has not passed.
    pub fn verdict(&self) -> Verdict {
        self.verdict.unwrap_or(Verdict::Inconclusive)
    }

    pub fn message(&self) -> &str {
        self.message.as_ref().map_or("", |message| &message.0)
    }

    /// The first difference of a failed answer.
    pub fn difference(&self) -> Option<report::Difference> {
        self.differences.first().filter(|_| self.verdict() == Verdict::Failed).map(Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_surrogate_spoils_no_answer() {
        let line = r#"{"verdict":"failed","message":"a\ud800","accepted":["\ud800"]}"#;
        let answer: Answer = serde_json::from_str(line).unwrap();
        assert!(answer.message().starts_with("a\u{fffd}"));
        assert_eq!(answer.accepted.unwrap().get(), r#"["\ud800"]"#);
    }
}
