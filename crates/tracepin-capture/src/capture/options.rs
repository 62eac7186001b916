//! What a capture is asked for, and what it tells.

use std::num::NonZeroUsize;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};
use tracepin_browser::Launch;
use tracepin_browser::rewrite::Refusal;
use tracepin_browser::secrets::{Replaced, Stored};
use tracepin_format::seal::Check;
use tracepin_format::states::{State, States};

#[derive(Debug, Clone, Default)]
pub struct Capture {
    pub launch: Launch,
    /// The states to record; all of them if it is empty.
    pub states: Vec<String>,
    /// In real time, also run each state plain, and compare. A capture that is held still always does.
    pub check: bool,
    pub jobs: Option<NonZeroUsize>,
    pub refresh: Refresh,
    /// Records each state once, live and in real time, as `real_time` under `[scenes]` does. It gets no seal.
    pub real_time: bool,
}

/// Which of the states that have been pinned ask the real servers again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Refresh {
    /// One that needs a new answer fails.
    #[default]
    Never,
    WhereNeeded,
    Always,
}

/// Lists are in the order of the states file.
#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub attempted_states: Vec<String>,
    pub completed_states: Vec<String>,
    /// Those that were not asked for, and those left when Chrome ended.
    pub skipped_states: Vec<String>,
    /// Those that asked the real servers.
    pub live_states: Vec<String>,
    pub failures: Vec<Failure>,
    pub snapshots: Map<String, Value>,
    pub bundles: Vec<String>,
    /// The scripts that were past a limit.
    pub refused: Vec<Refusal>,
    /// In how many places a secret was replaced, by its kind.
    pub secrets: Replaced,
    /// What the seals keep of servers and of storage.
    pub stored: Stored,
    /// In how many places two sealed runs differed, which are therefore not compared.
    pub masked: usize,
    /// How each state that has been pinned compares with its pinned scenes.
    pub checks: Vec<Check>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Failure {
    pub state: String,
    pub message: String,
}

impl Report {
    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.refused.is_empty()
    }
}

impl Capture {
    /// The way to each state that is asked for.
    pub fn chains<'a>(&self, states: &'a States) -> Result<Vec<Vec<&'a State>>> {
        states.chains(&self.states)
    }
}
