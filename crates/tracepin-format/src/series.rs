//! The scenes of one state: all that the outside could observe, each time that it changed.
//!
//! A scene has named parts, such as `page`, `title` and `localStorage`, and each part is a list of lines. Only what
//! changed from one scene to the next is stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::scenes::Scene;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Series {
    /// The load of the entry, and then each step.
    pub steps: Vec<StepScenes>,
    /// What is looked at once, after the last step.
    pub ending: Scene,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StepScenes {
    /// One for each distinct scene. The page stays as the last one leaves it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
}

/// The edits to each part, in order.
pub type Change = BTreeMap<String, Vec<Edit>>;

/// Where, how many lines go, and the lines that come.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit(pub usize, pub usize, pub Vec<String>);

/// Something that happened, and leaves no mark on the page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event(pub EventKind, pub String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum EventKind {
    /// Uncaught, or logged.
    Error,
    Request,
    /// What the app does with a socket or a stream of events.
    Channel,
    Dialog,
    Download,
    Clipboard,
    Drag,
    /// One that is played from a blob.
    Sound,
    /// An address that the browser hands to another program, such as `mailto:`.
    External,
}

/// A place at which two sealed runs of the original differed. Whatever stands between the two texts is not compared.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unsteady {
    pub r#where: String,
    pub before: String,
    pub after: String,
    /// The one step in which it holds, if the texts alone would cover too much.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
}

/// One way in which two series differ.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Difference {
    pub state: String,
    /// The first step in which it shows, counted through the whole `after` chain. The load of the entry is 0.
    pub step: usize,
    /// The scene of today's run in which it first shows, counted within that step. An event has none.
    pub scene: Option<usize>,
    pub r#where: String,
    pub recorded: String,
    pub replayed: String,
}

/// How far the tapes of a recorded run had come when a scene was taken, or a step ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mark {
    pub step: usize,
    /// The scene, counted within its step; none for the end of the step.
    pub scene: Option<usize>,
    /// The number of effects and turns on each tape, in the order of the trace's loads. A tape that had not begun has 0.
    pub tapes: Vec<usize>,
}

impl Edit {
    /// Fails if the edit is not for these lines.
    pub fn apply(&self, lines: &mut Vec<String>) -> anyhow::Result<()> {
        let Self(at, removed, added) = self;
        anyhow::ensure!(at.saturating_add(*removed) <= lines.len(), "the scenes are damaged");
        lines.splice(*at..at + removed, added.iter().cloned());
        Ok(())
    }
}
