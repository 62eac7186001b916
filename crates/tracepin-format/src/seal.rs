//! A seal: all that is needed to run one state again with no server and no secret, and what that run must show.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::files;
use crate::inputs::{Answer, Inputs, Response, Source};
use crate::series::{Difference, Mark, Series, Unsteady};
use crate::states::{State, Step};
use crate::version::{Format, Version};

pub const SEAL: Format = Format::new("tracepin.seal", 1, 1);
pub const CHECK: Format = Format::new("tracepin.sealed-check", 1, 1);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seal {
    #[serde(flatten)]
    pub version: Version,
    pub state: String,
    /// What [`actions`] gave.
    pub actions: String,
    pub inputs: Inputs,
    pub original: Original,
    /// What the original shows.
    pub series: Series,
    pub unsteady: Vec<Unsteady>,
    /// The requests that the original made too, and got no answer to. Only a state that a search has added has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unanswered: Vec<String>,
    /// For the state's tapes.
    pub marks: Vec<Mark>,
    /// Why the original is no longer the code that the tapes were recorded from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
}

/// One version of the app, as far as one state loaded it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Original {
    /// The path and query of the first page.
    pub entry: String,
    /// The folder that was served, if one is known.
    pub root: Option<String>,
    /// As in a trace's header.
    pub bundles: Vec<String>,
    /// The texts of the state's `waitUntil` steps, and of its `snapshot`, which name this version's variables.
    pub conditions: Vec<String>,
    pub snapshot: Option<String>,
    /// By their paths on the app's origin, or else by their addresses.
    pub files: BTreeMap<String, File>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct File {
    pub response: Response,
    /// None for what only a server has, and for a file that the app asked for in vain.
    pub source: Option<Source>,
    /// Whether a server makes it, and must be asked for today's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_compiled: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_bundle: bool,
    /// Whether it is a bundle on the state's tapes, so that replay sees an edit to it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_replayed: bool,
}

/// What a sealed run of one state found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    #[serde(flatten)]
    pub version: Version,
    pub state: String,
    /// The SHA-256 of the seal's file; none if the state has none.
    pub seal: Option<String>,
    pub outcome: Outcome,
    /// Each distinct one. A state that was not reached has those up to there.
    pub differences: Vec<Difference>,
    /// The requests that the recording has no answer to. With any, only a live run can record the state again.
    pub unanswered: Vec<String>,
    /// How many differences were let pass because two sealed runs of the original differ there too.
    pub masked: u64,
    /// How many each of the user's masks and tolerances let pass.
    pub tolerated: BTreeMap<String, u64>,
    /// The files of the workspace that the run loaded.
    #[serde(skip)]
    pub loaded: BTreeSet<String>,
    /// Those of its differences that showed only under other circumstances, each with the reason for that run.
    #[serde(skip)]
    pub circumstantial: Vec<(Topic, Difference)>,
}

/// What an edit is about, where the recorded circumstances may hide it: in UTC, a local date and one in UTC agree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Topic {
    /// The user's time zone and locale.
    Region,
    /// Places that are counted from the top of the page or of the window.
    Scrolling,
    /// The same from the left.
    Panning,
    /// Functions that make a text safe for markup or an address.
    Escaping,
    /// The ways to put a text on the page or into an address.
    Insertion,
    Requests,
    /// Trimming, and patterns that match more than once.
    Spacing,
    Casing,
    /// Patterns that are made from a text.
    Patterns,
    /// The ways to read and round a number.
    Numbers,
    /// What stands in for an empty value.
    Defaults,
    /// Tests of whether an object has a value under some key.
    Gaps,
    /// A `try` around the use of the storage.
    Storage,
    /// The sizes of elements and of the window.
    Sizes,
    /// The element that an event came from.
    Targets,
    /// Questions in a dialog of the browser's.
    Questions,
    Keys,
    /// Conditions and limits, which may be there for an action that comes once too often.
    Guards,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Outcome {
    Same,
    Differs,
    /// A step failed on today's code.
    NotReached {
        step: usize,
        message: String,
    },
    /// The state was never recorded, or not held still, or by a release that stored no seals.
    NoSeal,
    /// Its actions are not the recorded ones, so it is a new state.
    EditedActions,
}

impl Seal {
    /// A state that does anything else today is a new one.
    pub fn has_actions_of(&self, chain: &[&State]) -> bool {
        self.actions == actions(chain)
    }

    pub fn responses(&self) -> impl Iterator<Item = &Response> {
        let files = self.original.files.values().map(|file| &file.response);
        files.chain(self.inputs.answers.iter().filter_map(Answer::response))
    }

    /// The SHA-256 of each body that it needs.
    pub fn bodies(&self) -> impl Iterator<Item = &str> {
        self.responses().map(|response| response.body.as_str())
    }
}

impl Check {
    pub fn new(state: &str, seal: Option<String>, outcome: Outcome) -> Self {
        Self {
            version: CHECK.current(),
            state: state.to_owned(),
            seal,
            outcome,
            differences: Vec::new(),
            unanswered: Vec::new(),
            masked: 0,
            tolerated: BTreeMap::new(),
            loaded: BTreeSet::new(),
            circumstantial: Vec::new(),
        }
    }

    pub fn add(&mut self, difference: Difference) {
        if self.outcome == Outcome::Same {
            self.outcome = Outcome::Differs;
        }
        if !self.differences.contains(&difference) {
            self.differences.push(difference);
        }
    }

    /// Whether today's code ran, as far as it got.
    pub fn was_compared(&self) -> bool {
        !matches!(self.outcome, Outcome::NoSeal | Outcome::EditedActions)
    }

    pub fn needs_new_answer(&self) -> bool {
        !self.unanswered.is_empty()
    }
}

/// A hash of what a chain of states does. The text of a `waitUntil` is left out: it may follow a rename.
pub fn actions(chain: &[&State]) -> String {
    let without_condition = |step: &Step| match step {
        Step::WaitUntil { .. } => Step::WaitUntil { wait_until: String::new() },
        other => other.clone(),
    };
    let steps: Vec<_> = chain.iter().flat_map(|state| &state.steps).map(without_condition).collect();
    let login = chain.iter().rev().find_map(|state| state.login.as_ref());
    let mocks: String = chain.iter().filter_map(|state| state.mocks.as_deref()).collect();
    let entry: String = chain.iter().filter_map(|state| state.entry.as_deref()).collect();
    files::digest(serde_json::to_string(&(login, steps)).unwrap_or_default() + &mocks + &entry)
}

/// The texts of a chain's `waitUntil` steps.
pub fn conditions(chain: &[&State]) -> Vec<String> {
    let condition =
        |step: &Step| if let Step::WaitUntil { wait_until } = step { Some(wait_until.clone()) } else { None };
    chain.iter().flat_map(|state| &state.steps).filter_map(condition).collect()
}
