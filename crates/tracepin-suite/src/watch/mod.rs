//! Waits for an edit. It polls, which also works on the network and container mounts that send no file events.

mod saves;

use std::time::{Duration, Instant};

use anyhow::Result;
use tracepin_format::layout::Workspace;

use crate::inputs::{Inputs, Stamps};
use saves::{Saves, differing, is_log};

/// What a watch prints after each run. A file that holds it is the watch's own log, and no edit.
pub const WATCHING: &str = "Watching for changes; Ctrl-C ends it.";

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
    /// Of their code, and of them all, when it ended. None if a file was saved before that.
    seen: Option<[Stamps; 2]>,
    saves: Saves<'a>,
    /// The last run was ended for a file that it was writing itself, which would end the next one too.
    must_finish: bool,
}

/// With the file that was saved during the run, if it still differs.
pub struct Overtaken(pub Option<String>);

impl<'a> Watch<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, inputs: Inputs::default(), seen: None, saves: Saves::new(workspace), must_finish: false }
    }

    /// Begins a run by calling `refresh`. `is_built` tells whether that, or the run, may write files.
    pub fn begin<T>(&mut self, is_built: bool, refresh: impl FnOnce() -> Result<T>) -> Result<T> {
        self.saves.begin(&self.inputs, is_built, refresh)
    }

    /// `work` gives its findings, and the files that they depend on. There are none if a save has overtaken it.
    pub fn run<T>(&mut self, work: impl FnOnce() -> (T, Inputs)) -> Result<T, Overtaken> {
        let is_overtaken = || !self.must_finish && self.saves.so_far(&self.inputs).source.is_some();
        let ended = tracepin_process::unless_in_vain(PAUSE_IN_A_RUN, is_overtaken, work);
        let findings = ended.map(|(findings, inputs)| {
            self.inputs = inputs;
            findings
        });
        let seen = [self.inputs.code_stamps(self.workspace), self.inputs.stamps(self.workspace)];
        let saved = self.saves.end(&self.inputs);
        self.seen = (!saved.is_any).then_some(seen);
        self.must_finish = findings.is_none() && saved.source.is_none();
        findings.filter(|_| saved.source.is_none()).ok_or(Overtaken(saved.source))
    }

    /// Returns when one of the inputs is not as the run found it. It fails at Ctrl-C.
    pub fn until_edited(&mut self) -> Result<()> {
        let Some([seen_code, seen]) = self.seen.take() else { return Ok(()) };
        let code = self.until_other(seen_code, || self.inputs.code_stamps(self.workspace), SHORTEST_PAUSE);
        let all = self.until_other(seen, || self.inputs.stamps(self.workspace), SHORTEST_PAUSE_FOR_ALL);
        tracepin_process::block_on(tracepin_process::unless_interrupted(async {
            tokio::select! { () = code => Ok(()), () = all => Ok(()) }
        }))
    }

    async fn until_other(&self, mut seen: Stamps, stamps: impl Fn() -> Stamps, shortest_pause: Duration) {
        loop {
            let look = Instant::now();
            let now = stamps();
            if differing(&seen, &now).any(|file| !is_log(self.workspace, &self.inputs, file)) {
                return;
            }
            seen = now;
            tokio::time::sleep(shortest_pause.max(look.elapsed() * PAUSE_A_LOOK)).await;
        }
    }
}
