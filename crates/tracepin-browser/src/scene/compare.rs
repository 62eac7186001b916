//! Finds each distinct difference between two series of scenes.
//!
//! Step by step, the scenes are compared in order, and so are the events. When a scene came within its step is not
//! compared.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;
use std::sync::LazyLock;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use tracepin_format::config::Config;
use tracepin_format::scenes::{self, Settings};
use tracepin_format::seal::File;
use tracepin_format::series::{Difference, Edit, Event, EventKind, StepScenes, Unsteady};
use tracepin_format::text::count;
use tracepin_format::{files, report};

use super::data::scene_differences;
use super::lines::{excerpts, hunks, place};
use super::picture::Picture;
use super::tolerance::{Hits, Tolerance, hit};
use super::unsteady::{self, IN_PASSING};
use crate::network::{Content, ORIGIN};

const NOTHING: &str = "(nothing)";
/// The part that holds hashes of the style rules. It says when to compare how the page looks, and is no difference.
const STYLES: &str = "styles";
/// Past this many, the rest are echoes.
const MOST_DIFFERENCES: usize = 500;
/// Of the scenes of one step that differ at one place, as those of an animation do, so many are told.
const MOST_OF_A_PLACE: usize = 3;

static ASSET: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"url\(\\?"([^"\\]*)\\?"\)"#).expect("a valid pattern"));

/// What one run showed.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub steps: &'a [StepScenes],
    /// None if it did not get to its end.
    pub ending: Option<&'a scenes::Scene>,
    pub files: &'a BTreeMap<String, File>,
    /// A screenshot after each step and a last one with the styles for print, if the run took the layout too.
    pub pictures: &'a [Picture],
}

#[derive(Debug, Default)]
pub struct Comparison {
    /// With long texts in full.
    differences: Vec<Difference>,
    /// Whether style rules or assets differ, which matters only if the page looks different for it.
    pub may_look_different: bool,
    pub masked: u64,
    pub tolerated: Hits,
}

pub struct Judge {
    tolerance: Tolerance,
    settings: Settings,
}

/// One scene, and its number within its step.
#[derive(Clone, Default)]
struct Scene {
    parts: BTreeMap<String, Rc<Vec<String>>>,
    number: Option<usize>,
}

struct Walk<'a> {
    judge: &'a Judge,
    state: &'a str,
    sides: [Side<'a>; 2],
    unsteady: &'a [Unsteady],
    step: usize,
    seen: HashSet<(String, String, String)>,
    /// The lines of each part that were last compared.
    compared: BTreeMap<String, [Rc<Vec<String>>; 2]>,
    result: Comparison,
}

impl Judge {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self { tolerance: Tolerance::new(&config.tolerance)?, settings: config.scenes.clone() })
    }

    /// If one run did not get to its end, the steps that both have are compared.
    pub fn compare(&self, state: &str, recorded: Side, replayed: Side, unsteady: &[Unsteady]) -> Result<Comparison> {
        let mut walk = Walk {
            judge: self,
            state,
            sides: [recorded, replayed],
            unsteady,
            step: 0,
            seen: HashSet::new(),
            compared: BTreeMap::new(),
            result: Comparison::default(),
        };
        if recorded.steps != replayed.steps {
            walk.steps()?;
        }
        walk.step = recorded.steps.len().min(replayed.steps.len()).saturating_sub(1);
        if let (Some(recorded), Some(replayed)) = (recorded.ending, replayed.ending) {
            walk.endings(recorded, replayed);
        }
        walk.assets();
        walk.pictures();
        Ok(walk.result)
    }
}

impl Comparison {
    pub fn is_same(&self) -> bool {
        self.differences.is_empty()
    }

    /// For a reader: a long text is cut down to where it differs, and an animation to a few of its scenes.
    pub fn differences(&self) -> Vec<Difference> {
        let mut scenes = BTreeMap::<_, BTreeSet<_>>::new();
        let mut shown = Vec::new();
        for difference in &self.differences {
            let scenes = scenes.entry((difference.step, &difference.r#where)).or_default();
            scenes.insert(difference.scene);
            if scenes.len() <= MOST_OF_A_PLACE {
                let [recorded, replayed] = excerpts(&difference.recorded, &difference.replayed);
                shown.push(Difference { recorded, replayed, ..difference.clone() });
            }
        }
        shown
    }

    /// The masks under which the two runs are the same.
    pub fn unsteady(&self) -> Vec<Unsteady> {
        self.differences.iter().map(unsteady::covering).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

impl Walk<'_> {
    fn steps(&mut self) -> Result<()> {
        let [recorded, replayed] = self.sides;
        let mut last = [Scene::default(), Scene::default()];
        for (step, (before, after)) in recorded.steps.iter().zip(replayed.steps).enumerate() {
            self.step = step;
            let [was, is] = [scenes_of(before, &mut last[0])?, scenes_of(after, &mut last[1])?];
            self.result.may_look_different |= style_edits(before) != style_edits(after);
            self.events(&before.events, &after.events);
            if was.len() == is.len() {
                was.iter().zip(&is).for_each(|(was, is)| self.scenes(was, is));
            } else {
                self.scenes(&was[was.len() - 1], &is[is.len() - 1]);
                self.passing(&was, &is);
            }
        }
        Ok(())
    }

    fn scenes(&mut self, recorded: &Scene, replayed: &Scene) {
        for (name, both) in parts_of(recorded, replayed) {
            let is_known = |last: &[Rc<_>; 2]| Rc::ptr_eq(&last[0], &both[0]) && Rc::ptr_eq(&last[1], &both[1]);
            if self.compared.get(name).is_some_and(is_known) || self.result.differences.len() >= MOST_DIFFERENCES {
                continue;
            }
            for found in self.lines(name, &both[0], &both[1]) {
                self.add(found, replayed.number.or(Some(0)));
            }
            self.compared.insert(name.clone(), both);
        }
    }

    /// One run shows more scenes in this step than the other. That is told by the first pair that differs.
    fn passing(&mut self, recorded: &[Scene], replayed: &[Scene]) {
        let pair = |index: usize| [recorded, replayed].map(|scenes| &scenes[index.min(scenes.len() - 1)]);
        let first = (0..recorded.len().max(replayed.len())).find_map(|index| {
            let [was, is] = pair(index);
            let mut all = parts_of(was, is).flat_map(|(name, both)| self.lines(name, &both[0], &both[1]));
            Some((all.find(|found| !self.seen.contains(&key(found)))?, is.number))
        });
        let whole =
            || report::Difference { r#where: "the page".into(), recorded: String::new(), replayed: String::new() };
        let (found, scene) = first.unwrap_or_else(|| (whole(), None));
        let among = |text: String, scenes: &[Scene]| format!("{text} (of {})", count(scenes.len(), "scene"));
        let found = report::Difference {
            r#where: format!("{IN_PASSING}{}", found.r#where),
            recorded: among(found.recorded, recorded),
            replayed: among(found.replayed, replayed),
        };
        self.add(found, scene);
    }

    fn lines(&self, part: &str, before: &[String], after: &[String]) -> Vec<report::Difference> {
        let text = |lines: &[String]| match lines {
            [] => NOTHING.to_owned(),
            _ => lines.iter().map(|line| line.trim_start()).collect::<Vec<_>>().join(" "),
        };
        let mut found = Vec::new();
        for (old, new) in hunks(before, after) {
            let pieces = match old.len() == new.len() {
                true => old.zip(new).map(|(was, is)| (was..was + 1, is..is + 1)).collect(),
                false => vec![(old, new)],
            };
            for (old, new) in pieces.into_iter().take(MOST_DIFFERENCES) {
                let (was, is) = (&before[old.clone()], &after[new.clone()]);
                if self.by_content(0, was) == self.by_content(1, is) {
                    continue;
                }
                let [recorded, replayed] = [was, is].map(text);
                let r#where =
                    if was.is_empty() { place(part, after, new.start) } else { place(part, before, old.start) };
                // The same lines under another parent.
                let replayed = if recorded == replayed {
                    format!("{replayed}, in {}", place(part, after, new.start))
                } else {
                    replayed
                };
                found.push(report::Difference { r#where, recorded, replayed });
            }
        }
        found
    }

    /// The lines with each asset named by its bytes, since a build may rename it or put it in its address.
    fn by_content(&self, side: usize, lines: &[String]) -> Vec<String> {
        let hash = |found: &Captures| {
            let address = &found[1];
            if let Some((_, encoded)) = address.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
                return BASE64_STANDARD.decode(encoded).map_or_else(|_| address.to_owned(), files::digest);
            }
            let path = address.strip_prefix(ORIGIN).unwrap_or(address);
            let file = self.sides[side].files.get(&*percent_decode_str(path).decode_utf8_lossy());
            file.filter(|file| file.response.status == 200).map_or(address, |file| &file.response.body).to_owned()
        };
        lines.iter().map(|line| ASSET.replace_all(line, hash).into_owned()).collect()
    }

    fn events(&mut self, recorded: &[Event], replayed: &[Event]) {
        for kind in recorded.iter().chain(replayed).map(|Event(kind, _)| *kind).collect::<BTreeSet<_>>() {
            let texts = |events: &[Event]| -> Vec<String> {
                events.iter().filter(|event| event.0 == kind).map(|event| event.1.clone()).collect()
            };
            let (before, after) = (texts(recorded), texts(replayed));
            for (old, new) in hunks(&before, &after) {
                for index in 0..old.len().max(new.len()) {
                    let side = |texts: &[String]| texts.get(index).map_or(NOTHING, |text| text).to_owned();
                    let (recorded, replayed) = (side(&before[old.clone()]), side(&after[new.clone()]));
                    self.add(report::Difference { r#where: noun(kind).into(), recorded, replayed }, None);
                }
            }
        }
    }

    fn endings(&mut self, recorded: &scenes::Scene, replayed: &scenes::Scene) {
        // The tree is made from the page, so it would tell each of the page's differences again.
        let is_echo = !self.result.differences.is_empty() || self.result.masked > 0;
        for found in scene_differences(recorded, replayed, &self.judge.tolerance, &mut self.result.tolerated) {
            if !(is_echo && found.r#where.starts_with("accessibility")) {
                self.add(found, None);
            }
        }
    }

    fn assets(&mut self) {
        let [recorded, replayed] = self.sides.map(|side| {
            let assets = side.files.iter().filter(|(_, file)| Content::of(&file.response) == Content::Asset);
            assets.map(|(path, file)| (path, &file.response.body)).collect::<BTreeMap<_, _>>()
        });
        self.result.may_look_different |= recorded != replayed;
        for (path, before) in &recorded {
            if let Some(after) = replayed.get(path).filter(|after| *after != before) {
                let [recorded, replayed] = [before, after].map(|hash| format!("bytes with the hash {:.12}", hash));
                self.add(report::Difference { r#where: format!("the asset {path}"), recorded, replayed }, None);
            }
        }
    }

    fn pictures(&mut self) {
        // The pixels would tell each difference again, and less well.
        if !self.result.differences.is_empty() || self.result.masked > 0 {
            return;
        }
        for (step, (recorded, replayed)) in self.sides[0].pictures.iter().zip(self.sides[1].pictures).enumerate() {
            let is_printed = step == self.sides[0].steps.len();
            self.step = step - usize::from(is_printed);
            if let Some((found, _)) = recorded.difference(replayed, &self.judge.settings, &mut self.result.tolerated) {
                let [recorded, replayed] =
                    [found.recorded, found.replayed].map(|it| format!("{it} at {}", found.r#where));
                // It would tell the screen's differences again.
                if !is_printed || self.result.differences.is_empty() {
                    let r#where = if is_printed { "pixels in print" } else { "pixels" }.into();
                    self.add(report::Difference { r#where, recorded, replayed }, None);
                }
            }
        }
    }

    fn add(&mut self, found: report::Difference, scene: Option<usize>) {
        let key = key(&found);
        let report::Difference { r#where, recorded, replayed } = found;
        let difference =
            Difference { state: self.state.to_owned(), step: self.step, scene, r#where, recorded, replayed };
        let mask = self.unsteady.iter().find(|mask| unsteady::covers(mask, &difference));
        // What a mask covers in this step alone counts in the next.
        let is_new = if mask.is_some_and(|mask| mask.step.is_some()) { true } else { self.seen.insert(key) };
        if !is_new {
            return;
        }
        if mask.is_some() {
            self.result.masked += 1;
        } else if let Some(rules) = self.judge.tolerance.rules_for_texts(&difference.recorded, &difference.replayed) {
            rules.iter().for_each(|rule| hit(&mut self.result.tolerated, rule, 1));
        } else {
            self.result.differences.push(difference);
        }
    }
}

/// The distinct scenes of a step, apart from their style rules. One that changes nothing has the scene before it.
fn scenes_of(step: &StepScenes, last: &mut Scene) -> Result<Vec<Scene>> {
    let mut scenes = Vec::new();
    last.number = None;
    for (number, change) in step.changes.iter().enumerate() {
        let mut is_new = false;
        for (part, edits) in change.iter().filter(|(part, _)| !part.ends_with(STYLES)) {
            let lines = Rc::make_mut(last.parts.entry(part.clone()).or_default());
            edits.iter().try_for_each(|edit| edit.apply(lines))?;
            is_new = true;
        }
        if is_new {
            last.number = Some(number);
            scenes.push(last.clone());
        }
    }
    if scenes.is_empty() {
        scenes.push(last.clone());
    }
    Ok(scenes)
}

fn style_edits(step: &StepScenes) -> Vec<(&String, &Vec<Edit>)> {
    step.changes.iter().flatten().filter(|(part, _)| part.ends_with(STYLES)).collect()
}

fn parts_of<'a>(one: &'a Scene, other: &'a Scene) -> impl Iterator<Item = (&'a String, [Rc<Vec<String>>; 2])> {
    let names: BTreeSet<_> = one.parts.keys().chain(other.parts.keys()).collect();
    // The page comes first, and its layout, which follows from all else, last.
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| (name.ends_with("layout"), !name.ends_with("page")));
    names
        .into_iter()
        .map(move |name| (name, [one, other].map(|scene| scene.parts.get(name).cloned().unwrap_or_default())))
}

fn key(found: &report::Difference) -> (String, String, String) {
    (found.r#where.clone(), found.recorded.clone(), found.replayed.clone())
}

/// The place of a difference between events.
pub fn noun(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Error => "an error",
        EventKind::Request => "a request",
        EventKind::Channel => "a connection",
        EventKind::Dialog => "a dialog",
        EventKind::Download => "a download",
        EventKind::Clipboard => "the clipboard",
        EventKind::Drag => "a drag",
        EventKind::Sound => "a sound",
        EventKind::External => "an address for another program",
    }
}
