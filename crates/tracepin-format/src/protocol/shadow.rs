//! The messages of a shadow run.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cases::Answer;
use crate::finding::Leniencies;
use crate::json::Text;
use crate::shadow_report::Cost;

/// A function whose calls are compared.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Subject<'a> {
    pub id: &'a str,
    /// How many arguments both versions name.
    pub params: u32,
    pub edited: bool,
}

/// What the runs in step found.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct InStep {
    pub functions: Vec<Counted>,
    pub doubts: Vec<Doubt>,
    /// The first way in which the candidate left the tape.
    pub finding: Option<Answer>,
    /// The same for the original's second run.
    pub unsteady: Option<Text>,
    pub masked: BTreeMap<String, u64>,
    pub leniencies: Leniencies,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Counted {
    pub id: String,
    /// For each call site, how many calls ended in each way.
    pub sites: Vec<(u64, BTreeMap<String, u64>)>,
    pub cost: Cost,
}

/// A call that the runs in step could not settle.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Doubt {
    pub function: String,
    pub ordinal: u64,
    pub site: u64,
    pub steps: u64,
    /// The candidate made the same call, and did something else.
    pub differs: bool,
    /// No call around it matched.
    pub must_pass: bool,
    /// What the candidate threw, where the original returned.
    pub threw: Option<Text>,
}
