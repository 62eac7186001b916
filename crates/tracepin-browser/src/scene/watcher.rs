//! Takes the scenes of one visit, and keeps each as a change from the one before.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex};

use anyhow::Result;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use tracepin_format::series::{Change, Edit, Event, Mark, StepScenes};
use tracepin_process::locked;

use super::events::Events;
use super::lines;
use crate::chrome::{CallError, Realm};
use crate::json::parse_json;
use crate::network::ORIGIN;
use crate::secrets::Patterns;

static BLOB: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"blob:[^\s"']*?/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"#).expect("a valid pattern")
});

/// A document to look at.
#[derive(Clone)]
pub struct Subject {
    pub realm: Realm,
    /// No other document of the visit has it.
    pub number: u64,
    /// Starts the names of its parts. A worker has none, and is not looked at.
    pub label: Option<String>,
    pub stirred: Stirred,
}

/// What has to be looked at again.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stirred {
    pub is_changed: bool,
    pub edited_styles: bool,
    pub wrote_database: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Order<'a> {
    #[serde(flatten)]
    stirred: Stirred,
    with_layout: bool,
    masks: &'a [String],
}

type Parts = BTreeMap<String, Vec<String>>;
/// The number of steps on each tape, by the id of its load.
type Tapes = BTreeMap<String, usize>;

pub struct Watcher {
    events: Arc<Events>,
    origin: String,
    patterns: Arc<Patterns>,
    /// Selectors of the elements to leave out.
    masks: Vec<String>,
    with_layout: bool,
    taken: Mutex<Taken>,
    /// What each blob holds, by its address.
    blobs: Mutex<HashMap<String, String>>,
}

#[derive(Default)]
struct Taken {
    /// The isolated world of each document, and the parts that it has told of.
    documents: BTreeMap<u64, (Realm, Parts)>,
    /// What the app wrote after each cookie's value, by the cookie's name.
    cookie_settings: BTreeMap<String, String>,
    last: Parts,
    steps: Vec<StepScenes>,
    changes: Vec<Change>,
    marks: Vec<(usize, Option<usize>, Tapes)>,
}

impl Stirred {
    pub const ALL: Self = Self { is_changed: true, edited_styles: true, wrote_database: false };

    pub fn add(&mut self, other: Self) {
        self.is_changed |= other.is_changed;
        self.edited_styles |= other.edited_styles;
        self.wrote_database |= other.wrote_database;
    }
}

impl Watcher {
    pub fn new(
        events: Arc<Events>,
        origin: String,
        patterns: Arc<Patterns>,
        masks: Vec<String>,
        with_layout: bool,
    ) -> Self {
        Self { events, origin, patterns, masks, with_layout, taken: Mutex::default(), blobs: Mutex::default() }
    }

    /// Takes a scene, unless it is the same as the last.
    pub async fn look(&self, subjects: Vec<Subject>, tapes: Tapes) -> Result<()> {
        let wrote_database = subjects.iter().any(|subject| subject.stirred.wrote_database);
        let mut labels = Vec::<(u64, String)>::new();
        for subject in &subjects {
            let Some(mut label) = subject.label.as_deref().map(|label| self.steady(label)) else { continue };
            while labels.iter().any(|(_, other)| *other == label) {
                label.insert_str(0, "another ");
            }
            match self.update(subject, Stirred { wrote_database, ..subject.stirred }).await {
                Err(error) if CallError::behind(&error).is_some_and(CallError::has_left) => continue,
                updated => updated?,
            }
            labels.push((subject.number, label));
        }
        locked(&self.taken).commit(&labels, tapes);
        Ok(())
    }

    pub fn end_step(&self, tapes: Tapes) {
        let events = self.events.take().into_iter().map(|Event(kind, text)| Event(kind, self.steady(&text))).collect();
        let taken = &mut *locked(&self.taken);
        taken.marks.push((taken.steps.len(), None, tapes));
        let changes = std::mem::take(&mut taken.changes);
        taken.steps.push(StepScenes { changes, events });
    }

    /// Takes what the app wrote to `document.cookie`. `lifetime` is in milliseconds.
    pub fn note_cookie(&self, text: &str, lifetime: Option<f64>) {
        let mut parts = text.split(';').map(str::trim);
        let name = parts.next().unwrap_or_default().split('=').next().unwrap_or_default();
        let mut settings: Vec<_> = parts.map(str::to_ascii_lowercase).collect();
        settings.retain(|setting| !setting.is_empty() && !setting.starts_with("expires="));
        settings.extend(lifetime.map(|lifetime| format!("max-age={}", (lifetime / 1000.0).ceil())));
        settings.sort();
        locked(&self.taken).cookie_settings.insert(name.to_owned(), settings.join("; "));
    }

    pub fn note_blob(&self, url: &str, content: &str) {
        locked(&self.blobs).insert(url.to_owned(), format!("({content})"));
    }

    /// The steps that have ended.
    pub fn steps(&self) -> Vec<StepScenes> {
        locked(&self.taken).steps.clone()
    }

    /// `loads` are the ids of the trace's loads, in order.
    pub fn marks(&self, loads: &[String]) -> Vec<Mark> {
        let mark = |(step, scene, tapes): &(usize, Option<usize>, Tapes)| Mark {
            step: *step,
            scene: *scene,
            tapes: loads.iter().map(|load| tapes.get(load).copied().unwrap_or(0)).collect(),
        };
        locked(&self.taken).marks.iter().map(mark).collect()
    }

    /// Without what differs from run to run, and without what the user's patterns hide.
    pub fn steady(&self, text: &str) -> String {
        let content = |url: &Captures| format!("blob:{}", locked(&self.blobs).get(&url[0]).map_or("", String::as_str));
        let text = BLOB.replace_all(text, content).replace(&self.origin, ORIGIN);
        self.patterns.hide(&text)
    }

    async fn update(&self, subject: &Subject, stirred: Stirred) -> Result<()> {
        let known = locked(&self.taken).documents.get(&subject.number).map(|(world, _)| world.clone());
        let world = match known {
            Some(world) => world,
            None => {
                let script = format!("void (globalThis.scene = {})", tracepin_runtime::script("look"));
                subject.realm.isolated("tracepin-scene", script).await?
            }
        };
        let order = serde_json::to_string(&Order { stirred, with_layout: self.with_layout, masks: &self.masks })?;
        let change: Change = parse_json(&world.run::<String>(format!("scene.look({order})")).await?)?;
        let taken = &mut *locked(&self.taken);
        let (_, parts) = taken.documents.entry(subject.number).or_insert_with(|| (world, Parts::new()));
        for (part, edits) in change {
            let lines = parts.entry(part).or_default();
            for Edit(at, removed, added) in edits {
                Edit(at, removed, added.iter().map(|line| self.steady(line)).collect()).apply(lines)?;
            }
        }
        Ok(())
    }
}

impl Taken {
    fn commit(&mut self, labels: &[(u64, String)], tapes: Tapes) {
        self.documents.retain(|number, _| labels.iter().any(|(shown, _)| shown == number));
        let mut change = Change::new();
        let mut gone: Vec<String> = self.last.keys().cloned().collect();
        let mut update = |name: String, lines: &[String]| {
            let last = self.last.entry(name.clone()).or_default();
            if last != lines {
                change.insert(name, lines::edits(last, lines));
                *last = lines.to_vec();
            }
        };
        for (number, label) in labels {
            for (part, lines) in &self.documents[number].1 {
                let name = format!("{label}{part}");
                gone.retain(|other| *other != name);
                match part.as_str() {
                    "cookies" => update(name, &with_settings(lines, &self.cookie_settings)),
                    _ => update(name, lines),
                }
            }
        }
        // A database outlives the page that opened it.
        for name in gone.into_iter().filter(|name| name != "IndexedDB") {
            update(name, &[]);
        }
        if !change.is_empty() {
            self.marks.push((self.steps.len(), Some(self.changes.len()), tapes));
            self.changes.push(change);
        }
    }
}

fn with_settings(cookies: &[String], settings: &BTreeMap<String, String>) -> Vec<String> {
    let line = |cookie: &String| match settings.get(cookie.split('=').next().unwrap_or_default()) {
        Some(settings) if !settings.is_empty() => format!("{cookie}; {settings}"),
        _ => cookie.clone(),
    };
    cookies.iter().map(line).collect()
}
