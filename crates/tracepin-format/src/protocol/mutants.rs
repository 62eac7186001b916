//! The messages of a mutation run. Its program has a switch for each mutant, which goes by its number.

use camino::{Utf8Path, Utf8PathBuf};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::boot::BootChanges;
use crate::case::Given;
use crate::config::Tolerance;
use crate::json::{Raw, Text};
use crate::tape::Deviation;
use crate::verification::TellingVariation;

/// The tests of one tape.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TapeFiles<'a> {
    #[schemars(with = "String")]
    pub program: &'a Utf8Path,
    #[schemars(with = "String")]
    pub tape: Utf8PathBuf,
    #[schemars(with = "String")]
    pub boot: Utf8PathBuf,
    #[schemars(with = "String")]
    pub cases: &'a Utf8Path,
    pub tolerance: &'a Tolerance,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<BootChanges>")]
    pub boot_accepted: Option<&'a RawValue>,
    /// For its state replay.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<Deviation>>")]
    pub accepted: Option<&'a RawValue>,
}

/// How a worker names one of a tape's tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Slot {
    Boot,
    State,
    /// By its line.
    #[serde(untagged)]
    Case(usize),
}

/// The switches that one test passes with no mutant.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Reached {
    pub test: Slot,
    /// Why it is red.
    pub message: Option<Text>,
    pub steps: u64,
    /// The mutants that would have computed the same.
    pub reached: Vec<usize>,
    /// The others.
    pub infected: Vec<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Trial {
    pub mutant: usize,
    pub tests: Vec<Slot>,
}

/// The start of a test, or with a message its failure. Work that is no mutant's starts with an empty one.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct TrialLine {
    pub mutant: Option<usize>,
    pub test: Option<Slot>,
    pub message: Option<Text>,
    /// The mutant does not load.
    #[serde(default)]
    pub load: bool,
}

/// A recorded call whose text may be varied.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Base {
    pub function: String,
    pub ordinal: u64,
    /// Which argument is the text.
    pub position: usize,
    /// It came from a field that takes no line break.
    pub one_line: bool,
    pub given: Raw<Given>,
    /// Equal for calls that differ only in their text.
    pub key: String,
}

/// A text, and the mutants that it catches. An empty line tells that the search goes on.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Caught {
    pub text: Option<String>,
    #[serde(default)]
    pub caught: Vec<usize>,
}

/// What a search passes on from one base to the next.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SearchLeft {
    /// To start from.
    pub texts: Vec<String>,
    /// Of CPU time, since the work of built-ins counts no steps.
    pub seconds: f64,
}

/// How many variations both versions ran, and for some functions one that tells them apart.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Told {
    pub variations: u64,
    pub telling: Vec<TellingVariation>,
}
