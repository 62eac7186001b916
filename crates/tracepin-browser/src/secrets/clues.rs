//! What a live run showed of its secrets, beside its inputs.

use tracepin_format::inputs::Request;
use tracepin_format::series::{Edit, Event, EventKind, StepScenes};

#[derive(Debug, Clone, Default)]
pub struct Clues {
    /// The numbers of the steps that filled a password field.
    pub passwords: Vec<usize>,
    pub sent: Vec<Request>,
    /// What the app sent over its sockets.
    pub messages: Vec<String>,
    pub kept: Vec<Kept>,
}

/// A value in the page's storage, or a cookie that it can read.
#[derive(Debug, Clone)]
pub struct Kept {
    /// The part of a scene that has it.
    pub store: String,
    pub key: String,
    pub value: String,
}

impl Clues {
    pub fn new(passwords: Vec<usize>, sent: Vec<Request>, steps: &[StepScenes]) -> Self {
        let events = steps.iter().flat_map(|step| &step.events);
        let messages = events.filter(|Event(kind, _)| *kind == EventKind::Channel).map(|Event(_, text)| text.clone());
        Self { passwords, sent, messages: messages.collect(), kept: Kept::all_in(steps).collect() }
    }
}

impl Kept {
    pub fn all_in(steps: &[StepScenes]) -> impl Iterator<Item = Self> {
        let parts = steps.iter().flat_map(|step| &step.changes).flatten();
        parts.flat_map(|(part, edits)| {
            edits.iter().flat_map(|Edit(_, _, added)| added).filter_map(|line| Self::of(part, line))
        })
    }

    pub fn is_cookie(&self) -> bool {
        self.store == "cookies"
    }

    fn of(part: &str, line: &str) -> Option<Self> {
        // That of a frame or a pop-up starts with its label.
        let store = part.rsplit(' ').next()?;
        let (key, value) = match store {
            "localStorage" | "sessionStorage" => {
                let (key, value) = line.split_once(" = ")?;
                (key.trim_matches('"'), serde_json::from_str(value).unwrap_or_default())
            }
            "cookies" => line.split_once('=').map(|(key, value)| (key, value.to_owned()))?,
            "IndexedDB" => (line.strip_prefix('<')?.split_once(" version=")?.0, String::new()),
            _ => return None,
        };
        Some(Self { store: store.into(), key: key.into(), value })
    }
}
