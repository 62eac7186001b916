//! Waits for an edit. It polls, which also works on the network and container mounts that send no file events.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use camino::Utf8Path;
use tracepin_format::files;
use tracepin_format::layout::Workspace;

use crate::inputs::{Contents, Inputs, Stamps, content};

/// What a watch prints after each run. A file that holds it is the watch's own log, and no edit.
pub const WATCHING: &str = "Watching for changes; Ctrl-C ends it.";

const SOURCE_ENDINGS: &str = "cjs coffee css cts htm html js json jsx less mjs mts sass scss svelte toml ts tsx vue";

const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const SHORTEST_PAUSE_FOR_ALL: Duration = Duration::from_millis(100);
/// A pause is this many times as long as the look before it, so that a large workspace does not keep a core busy.
const PAUSE_A_LOOK: u32 = 4;
/// To end a run costs its warm workers, so a short one is left to finish.
const PAUSE_IN_A_RUN: Duration = Duration::from_secs(1);

pub struct Watch<'a> {
    workspace: &'a Workspace,
    /// Those of the last run.
    inputs: Inputs,
    /// Of their code, and of them all, when it ended.
    seen: [Stamps; 2],
    has_missed_a_save: bool,
    /// When the present run began to read its files.
    began: SystemTime,
    build: Option<Build>,
    /// What every earlier build has written. None before the first.
    outputs: Option<BTreeSet<String>>,
    /// The last run was ended for a file that it was writing itself, which would end the next one too.
    must_finish: bool,
}

/// With the file that was saved during the run, if it still differs.
pub struct Overtaken(pub Option<String>);

/// A build writes files while the user may save others.
struct Build {
    before: Contents,
    after: Contents,
    /// None if it failed.
    written: Option<BTreeSet<String>>,
}

impl<'a> Watch<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            inputs: Inputs::default(),
            seen: Default::default(),
            has_missed_a_save: false,
            began: SystemTime::now(),
            build: None,
            outputs: None,
            must_finish: false,
        }
    }

    /// Begins a run by calling `refresh`. `is_built` tells whether that, or the run, may write files.
    pub fn begin<T>(&mut self, is_built: bool, refresh: impl FnOnce() -> Result<T>) -> Result<T> {
        let all = Inputs::whole_workspace().with(self.inputs.named().clone());
        let before = is_built.then(|| (all.stamps(self.workspace), all.contents(self.workspace)));
        let refreshed = refresh();
        self.began = SystemTime::now();
        self.build = before.map(|(stamps, before)| Build {
            before,
            after: all.contents(self.workspace),
            written: refreshed.is_ok().then(|| differing(&stamps, &all.stamps(self.workspace)).cloned().collect()),
        });
        refreshed
    }

    /// `work` gives its findings, and the files that they depend on. There are none if a save has overtaken it.
    pub fn run<T>(&mut self, work: impl FnOnce() -> (T, Inputs)) -> Result<T, Overtaken> {
        let is_overtaken = || !self.must_finish && self.saved_meanwhile().iter().any(|file| self.is_source(file));
        let ended = tracepin_process::unless_in_vain(PAUSE_IN_A_RUN, is_overtaken, work);
        let findings = ended.map(|(findings, inputs)| {
            self.inputs = inputs;
            findings
        });
        self.seen = [self.inputs.code_stamps(self.workspace), self.inputs.stamps(self.workspace)];
        let saved = self.saved_meanwhile();
        self.has_missed_a_save = !saved.is_empty();
        let source = saved.into_iter().find(|file| self.is_source(file));
        self.must_finish = findings.is_none() && source.is_none();
        self.learn_outputs();
        findings.filter(|_| source.is_none()).ok_or(Overtaken(source))
    }

    /// Returns when one of the inputs is not as the run found it. It fails at Ctrl-C.
    pub fn until_edited(&mut self) -> Result<()> {
        if self.has_missed_a_save {
            return Ok(());
        }
        let workspace = self.workspace;
        let [seen_code, seen] = std::mem::take(&mut self.seen);
        let code = self.until_other(seen_code, || self.inputs.code_stamps(workspace), SHORTEST_PAUSE);
        let all = self.until_other(seen, || self.inputs.stamps(workspace), SHORTEST_PAUSE_FOR_ALL);
        tracepin_process::block_on(tracepin_process::unless_interrupted(async {
            tokio::select! { () = code => Ok(()), () = all => Ok(()) }
        }))
    }

    /// The files that the build or the run may have read before they were saved.
    fn saved_meanwhile(&self) -> Vec<String> {
        let mut saved = self.inputs.written_since(self.workspace, self.began);
        if let Some(build) = &self.build {
            // A run may build again, which writes the same files anew.
            saved.retain(|file| build.after.get(file) != Some(&content(self.workspace, file)));
            saved.extend(build.possible_saves(self.inputs.named()));
            saved.retain(|file| !self.outputs.as_ref().is_some_and(|outputs| outputs.contains(file)));
        }
        saved.retain(|file| !self.is_log(file));
        saved
    }

    fn learn_outputs(&mut self) {
        let Some(written) = self.build.take().and_then(|build| build.written) else { return };
        self.outputs = Some(self.outputs.as_ref().map(|earlier| earlier & &written).unwrap_or(written));
    }

    /// Any other file, such as a server's database, may never rest, and must not keep every run from its verdict.
    fn is_source(&self, file: &str) -> bool {
        let has_ending = |ending: &str| SOURCE_ENDINGS.split(' ').any(|it| it == ending);
        self.inputs.named().contains(file) || Utf8Path::new(file).extension().is_some_and(has_ending)
    }

    fn is_log(&self, file: &str) -> bool {
        let text = || files::read_text(&self.workspace.path(file)).unwrap_or_default();
        !self.inputs.named().contains(file) && text().contains(WATCHING)
    }

    async fn until_other(&self, mut seen: Stamps, stamps: impl Fn() -> Stamps, shortest_pause: Duration) {
        loop {
            let look = Instant::now();
            let now = stamps();
            if differing(&seen, &now).any(|file| !self.is_log(file)) {
                return;
            }
            seen = now;
            tokio::time::sleep(shortest_pause.max(look.elapsed() * PAUSE_A_LOOK)).await;
        }
    }
}

impl Build {
    /// What it has altered, but for the files that the run read afterwards, and those that came or went beside them.
    fn possible_saves(&self, read: &BTreeSet<String>) -> Vec<String> {
        let folder = |file: &'_ String| Utf8Path::new(file).parent().map(Utf8Path::to_owned);
        let (made, others): (Vec<_>, Vec<_>) = differing(&self.before, &self.after).partition(|it| read.contains(*it));
        let folders: BTreeSet<_> = made.into_iter().map(folder).collect();
        let exists = |file: &String, contents: &Contents| contents.get(file).is_some_and(Option::is_some);
        let has_stayed = |file: &String| exists(file, &self.before) && exists(file, &self.after);
        others.into_iter().filter(|file| has_stayed(file) || !folders.contains(&folder(file))).cloned().collect()
    }
}

/// The files that only one has, or that the two tell otherwise of.
fn differing<'a, T: PartialEq>(
    one: &'a BTreeMap<String, T>,
    other: &'a BTreeMap<String, T>,
) -> impl Iterator<Item = &'a String> {
    let added = other.keys().filter(|file| !one.contains_key(*file));
    one.iter().filter(|(file, it)| other.get(*file) != Some(it)).map(|(file, _)| file).chain(added)
}
