//! From a state's first, unrecorded run to its trace and its seal.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use tracepin_browser::network::Code;
use tracepin_browser::scene::{Comparison, Side};
use tracepin_browser::secrets::{Replaced, Secret, Secrets, Stored, Swap, Swapped};
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::inputs::Inputs;
use tracepin_format::scenes::Scene;
use tracepin_format::seal::{self, File, SEAL, Seal};
use tracepin_format::series::{Series, Unsteady};

use super::findings;
use super::stand_ins::{Misfit, Trial};
use super::store::{Kept, Reached, with_screenshot};
use crate::runner::{Chain, Recording, Run, Runner};

/// A recorded run may show that a value is a secret, and is then made again without it.
const MOST_RECORDINGS: usize = 4;
/// Stand-ins may send the app another way by chance, as with the colour that a name's first letter picks.
const MOST_ROUNDS: u32 = 6;

/// A state on its way to a seal.
struct Sealing<'a> {
    runner: &'a Runner<'a>,
    chain: &'a Chain<'a>,
    inputs: Inputs,
    files: BTreeMap<String, File>,
    unsteady: Vec<Unsteady>,
    /// Those that this capture has swapped.
    secrets: Vec<Secret>,
    /// How many sets of stand-ins have been tried before.
    round: u32,
    reached: Reached,
}

/// `earlier` is the seal that the first run was made from, unless that run was live.
pub async fn record(
    runner: &Runner<'_>,
    chain: &Chain<'_>,
    first: Seen,
    earlier: Option<&Seal>,
) -> Result<(Reached, Kept)> {
    let mut sealing = Sealing::new(runner, chain, &first, earlier, 0)?;
    let mut recording = sealing.record().await?;
    if sealing.secrets.is_empty() {
        if sealing.compare(&first, &recording.run.seen)?.is_same() {
            return sealing.finish(first, recording);
        }
        let plain = sealing.settle(&mut recording).await?;
        let difference =
            sealing.compare(&first, &plain)?.differences().into_iter().next().filter(|_| earlier.is_none());
        sealing.reached.warnings.extend(difference.map(|it| findings::changed_by_sealing(chain.id(), &it)));
        return sealing.finish(plain, recording);
    }

    let mut trial = Box::pin(Trial::new(runner, chain, &first)).await?;
    loop {
        let plain = sealing.settle(&mut recording).await?;
        let is_last = sealing.round + 1 == MOST_ROUNDS;
        match trial.judge(&plain, &sealing.secrets, &sealing.unsteady)? {
            None => return sealing.finish(plain, recording),
            Some(Misfit::Skips { place, is_shown: false }) if is_last => {
                sealing.reached.warnings.push(findings::skips_on_stand_ins(chain.id(), &place));
                return sealing.finish(plain, recording);
            }
            Some(misfit) if is_last => bail!(findings::differs_on_stand_ins(&misfit, &sealing.secrets)),
            Some(_) => drop(recording),
        }
        sealing = Sealing::new(runner, chain, &first, earlier, sealing.round + 1)?;
        recording = sealing.record().await?;
    }
}

impl<'a> Sealing<'a> {
    fn new(
        runner: &'a Runner<'a>,
        chain: &'a Chain<'a>,
        first: &Seen,
        earlier: Option<&Seal>,
        round: u32,
    ) -> Result<Self> {
        let mut sealing = Self {
            runner,
            chain,
            inputs: first.inputs.clone(),
            files: first.files.clone(),
            unsteady: earlier.map(|seal| seal.unsteady.clone()).unwrap_or_default(),
            secrets: Vec::new(),
            round,
            reached: Reached::default(),
        };
        let mut swap = sealing.swap();
        let swapped = if earlier.is_some() { swap.more(Vec::new())? } else { swap.all(&first.clues, runner.shared())? };
        sealing.count(swapped);
        Ok(sealing)
    }

    fn swap(&mut self) -> Swap<'_> {
        self.runner.swap(self.chain, &mut self.inputs, &mut self.files).in_round(self.round)
    }

    /// Records the state sealed. Its requests become the stored ones: the live run's were made from real secrets.
    async fn record(&mut self) -> Result<Recording> {
        let (runner, chain) = (self.runner, self.chain);
        for _ in 0..MOST_RECORDINGS {
            let original = runner.original(chain, self.files.clone());
            let recording = runner.record(chain, &self.inputs, &original, Code::StoredOrToday).await?;
            let Run { seen, failure, screenshot } = &recording.run;
            // A run that has stopped may have done so at an echo of the real secret.
            if !self.secrets.is_empty() {
                let echoes = self.swap().echoes(&seen.inputs.answers)?;
                if !echoes.secrets.is_empty() {
                    self.count(echoes);
                    continue;
                }
            }
            if let Some(stop) = failure {
                let message = match self.run_plain().await?.failure {
                    Some(_) => self.fails_when_sealed(&stop.message),
                    None => findings::fails_when_recorded(&stop.message),
                };
                return Err(with_screenshot(&runner.session.workspace, chain.id(), message, screenshot.as_ref()));
            }
            self.inputs = seen.inputs.clone();
            self.files.extend(seen.files.clone());
            let swapped = self.swap().more(recording.sink.suspects())?;
            if swapped.secrets.is_empty() {
                return Ok(recording);
            }
            self.count(swapped);
        }
        bail!(findings::keeps_finding_secrets())
    }

    /// Finds a plain sealed run that the recorded one agrees with, masking what two plain runs do not agree on.
    async fn settle(&mut self, recording: &mut Recording) -> Result<Seen> {
        let plain = self.reach_plain().await?;
        if self.compare(&plain, &recording.run.seen)?.is_same() {
            return Ok(plain);
        }
        let again = self.reach_plain().await?;
        let whole = self.runner.judge.compare(self.chain.id(), plain.side(), again.side(), &self.unsteady)?;
        self.unsteady.extend(whole.unsteady());
        self.unsteady.extend(self.compare(&plain, &again)?.unsteady());
        if !self.compare(&plain, &recording.run.seen)?.is_same() {
            // What is unsteady need not show in two runs, and the recorded one may have been the odd one.
            *recording = self.record().await?;
        }
        let differences = self.compare(&plain, &recording.run.seen)?.differences();
        self.reached.findings.extend((!differences.is_empty()).then(|| findings::changed_by_recording(&differences)));
        Ok(plain)
    }

    fn finish(mut self, plain: Seen, Recording { run, sink, trace }: Recording) -> Result<(Reached, Kept)> {
        let session = self.runner.session;
        let mut labels = Secrets::new(session.secrets.patterns.clone());
        labels.add_stand_ins(&self.inputs);
        let snapshot = labels.hide_in(run.seen.ending.unwrap_or_default().snapshot);
        let (mut trace, replaced) = sink.end(trace, snapshot.clone())?;
        trace.screenshot = run.screenshot;
        add(&mut self.reached.secrets, replaced);

        let mut reached = Reached { snapshot, masked: self.unsteady.len(), ..self.reached };
        reached.findings.extend(findings::boot_faults(&plain.boot_faults, &session.config.scenes));
        if !run.seen.missing.is_empty() {
            reached.findings.push(findings::asks_otherwise_when_sealed(&run.seen.missing));
        }
        reached.warnings.extend(sink.unrecorded().into_iter().map(findings::unrecorded));
        let refused = self.files.iter().filter(|(_, file)| session.site.is_folder() && file.response.status == 405);
        reached.warnings.extend(refused.map(|(request, _)| labels.hide(&findings::sent_to_folder(request))));
        let recorded = sink.scripts();
        for (path, file) in self.files.iter().filter(|(_, file)| file.is_bundle) {
            let name = file.source.as_ref().map_or(path, |source| &source.file);
            let is_refused = session.rewriter.scripts.refused().iter().any(|refusal| refusal.file == *name);
            if !file.is_replayed && !is_refused && recorded.iter().all(|(script, _)| script != name) {
                reached.warnings.push(findings::loaded_unrecorded(name));
            }
        }
        reached.findings.iter_mut().for_each(|message| *message = labels.hide(message));
        let seal = Seal {
            version: SEAL.current(),
            state: self.chain.id().to_owned(),
            actions: seal::actions(&self.chain.0),
            inputs: self.inputs,
            original: self.runner.original(self.chain, self.files),
            series: Series { steps: plain.steps, ending: plain.ending.unwrap_or_default().scene },
            unsteady: self.unsteady,
            unanswered: Vec::new(),
            marks: run.seen.marks,
            accepted: None,
        };
        reached.stored = Stored::of(&seal, &session.site.bodies)?;
        Ok((reached, Kept { trace, seal: Some(seal), scripts: sink.scripts() }))
    }

    async fn run_plain(&self) -> Result<Run> {
        let original = self.runner.original(self.chain, self.files.clone());
        let course = Course::sealed(self.chain.id(), &self.inputs, &original, Code::StoredOrToday);
        self.runner.run(self.chain, Course { with_blocks: !self.secrets.is_empty(), ..course }).await
    }

    async fn reach_plain(&mut self) -> Result<Seen> {
        let Run { seen, failure, .. } = self.run_plain().await?;
        if let Some(stop) = failure {
            bail!(self.fails_when_sealed(&stop.message));
        }
        self.files.extend(seen.files.clone());
        Ok(seen)
    }

    fn compare(&self, one: &Seen, other: &Seen) -> Result<Comparison> {
        compare(self.runner, self.chain, [one, other], &self.unsteady)
    }

    fn fails_when_sealed(&self, message: &str) -> String {
        if self.secrets.is_empty() {
            findings::fails_when_sealed(message)
        } else {
            findings::fails_on_stand_ins(message, &self.secrets)
        }
    }

    fn count(&mut self, swapped: Swapped) {
        add(&mut self.reached.secrets, swapped.places);
        self.runner.share(&swapped.secrets);
        self.reached.swapped.extend(swapped.secrets.iter().map(|secret| secret.value.clone()));
        self.secrets.extend(swapped.secrets);
    }
}

/// Of its ending, a recorded run has the snapshot alone, as plain JSON.
pub(super) fn compare(runner: &Runner, chain: &Chain, runs: [&Seen; 2], unsteady: &[Unsteady]) -> Result<Comparison> {
    let snapshot =
        |seen: &Seen| Scene { snapshot: seen.ending.as_ref().map(|it| it.snapshot.clone()), ..Scene::default() };
    let endings = runs.map(snapshot);
    let [one, other] = [0, 1].map(|at| Side { ending: Some(&endings[at]), ..runs[at].side() });
    runner.judge.compare(chain.id(), one, other, unsteady)
}

pub fn add(sum: &mut Replaced, more: Replaced) {
    for (kind, places) in more {
        *sum.entry(kind).or_default() += places;
    }
}
