//! Tells what the user saves during a run from what the run, its build and other programs write.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::Utf8Path;
use tracepin_format::files;
use tracepin_format::layout::{Workspace, is_script};

use super::WATCHING;
use crate::inputs::{Contents, Inputs, Start, content};

/// Of the sources that are no scripts.
const OTHER_ENDINGS: [&str; 8] = ["css", "htm", "html", "json", "less", "sass", "scss", "toml"];
/// A file that has changed during this many runs in a row is written by a program.
const RESTLESS_RUNS: usize = 3;

pub struct Saves<'a> {
    workspace: &'a Workspace,
    /// When the present run began to read its files.
    began: Start,
    /// What they held then: all after a build, and otherwise those that were written during the last run.
    at_start: Contents,
    build: Option<Build>,
    /// What every earlier build has written. None before the first.
    outputs: Option<BTreeSet<String>>,
    runs: usize,
    /// During how many of the last runs each file has changed.
    streaks: BTreeMap<String, usize>,
}

/// What a build or a run may have read before it was saved.
pub struct Saved {
    pub is_any: bool,
    /// One that the verdict is likely to rest on.
    pub source: Option<String>,
}

/// A build writes files while the user may save others.
struct Build {
    before: Contents,
    /// None if it failed.
    written: Option<BTreeSet<String>>,
}

impl<'a> Saves<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        let (at_start, streaks) = Default::default();
        let began = Start::now(workspace, &Inputs::default());
        Self { workspace, began, at_start, build: None, outputs: None, runs: 0, streaks }
    }

    pub fn begin<T>(&mut self, last: &Inputs, is_built: bool, refresh: impl FnOnce() -> Result<T>) -> Result<T> {
        let (workspace, all) = (self.workspace, Inputs::whole_workspace().with(last.named().clone()));
        let before = is_built.then(|| (all.stamps(workspace), all.contents(workspace)));
        let refreshed = refresh();
        self.began = Start::now(workspace, last);
        self.at_start = match is_built {
            true => all.contents(workspace),
            false => self.at_start.keys().map(|file| (file.clone(), content(workspace, file))).collect(),
        };
        self.build = before.map(|(stamps, before)| Build {
            before,
            written: refreshed.is_ok().then(|| differing(&stamps, &all.stamps(workspace)).cloned().collect()),
        });
        refreshed
    }

    pub fn so_far(&self, inputs: &Inputs) -> Saved {
        self.among(inputs, &self.changed(inputs, &inputs.changed_since(self.workspace, &self.began)))
    }

    pub fn end(&mut self, inputs: &Inputs) -> Saved {
        let written = inputs.changed_since(self.workspace, &self.began);
        let changed = self.changed(inputs, &written);
        let saved = self.among(inputs, &changed);
        self.streaks = changed.into_iter().map(|file| (file.clone(), self.streak(&file) + 1)).collect();
        self.runs += 1;
        self.at_start = written.into_iter().map(|file| (file, None)).collect();
        if let Some(written) = self.build.take().and_then(|build| build.written) {
            self.outputs = Some(self.outputs.as_ref().map(|earlier| earlier & &written).unwrap_or(written));
        }
        saved
    }

    /// A run may write the same files anew, which is no change.
    fn changed(&self, inputs: &Inputs, written: &[String]) -> Vec<String> {
        let is_other = |file: &&String| self.at_start.get(*file) != Some(&content(self.workspace, file));
        let in_build = self.build.iter().flat_map(|build| build.possible_saves(&self.at_start, inputs.named()));
        let all = written.iter().filter(is_other).cloned().chain(in_build);
        all.filter(|file| !is_log(self.workspace, inputs, file)).collect()
    }

    fn among(&self, inputs: &Inputs, changed: &[String]) -> Saved {
        let saved: Vec<_> = changed.iter().filter(|file| !self.is_output(file)).collect();
        // A server's database may never rest, and must not keep every run from its verdict.
        let is_source = |file: &&&String| {
            inputs.named().contains(**file) || has_source_ending(file) && self.streak(file) < RESTLESS_RUNS
        };
        Saved { is_any: !saved.is_empty(), source: saved.iter().find(is_source).map(|file| file.to_string()) }
    }

    /// A formatter writes the sources in every build too, so one of those must also have changed in each.
    fn is_output(&self, file: &str) -> bool {
        let has_always_changed = self.runs >= RESTLESS_RUNS && self.streak(file) == self.runs;
        let is_written = self.outputs.as_ref().is_some_and(|outputs| outputs.contains(file));
        is_written && (has_always_changed || !has_source_ending(file))
    }

    fn streak(&self, file: &str) -> usize {
        self.streaks.get(file).copied().unwrap_or(0)
    }
}

fn has_source_ending(file: &str) -> bool {
    is_script(file) || Utf8Path::new(file).extension().is_some_and(|ending| OTHER_ENDINGS.contains(&ending))
}

pub fn is_log(workspace: &Workspace, inputs: &Inputs, file: &str) -> bool {
    let text = || files::read_text(&workspace.path(file)).unwrap_or_default();
    !inputs.named().contains(file) && text().contains(WATCHING)
}

impl Build {
    /// What it has altered, but for the files that the run read afterwards, and those that came or went beside them.
    fn possible_saves(&self, after: &Contents, read: &BTreeSet<String>) -> Vec<String> {
        let folder = |file: &'_ String| Utf8Path::new(file).parent().map(Utf8Path::to_owned);
        let (made, others): (Vec<_>, Vec<_>) = differing(&self.before, after).partition(|it| read.contains(*it));
        let folders: BTreeSet<_> = made.into_iter().map(folder).collect();
        let exists = |file: &String, contents: &Contents| contents.get(file).is_some_and(Option::is_some);
        let has_stayed = |file: &String| exists(file, &self.before) && exists(file, after);
        others.into_iter().filter(|file| has_stayed(file) || !folders.contains(&folder(file))).cloned().collect()
    }
}

/// The files that only one has, or that the two tell otherwise of.
pub fn differing<'a, T: PartialEq>(
    one: &'a BTreeMap<String, T>,
    other: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = &'a String> {
    let added = other.keys().filter(|file| !one.contains_key(*file));
    one.iter().filter(|(file, it)| other.get(*file) != Some(it)).map(|(file, _)| file).chain(added)
}
