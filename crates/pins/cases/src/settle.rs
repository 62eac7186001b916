//! Replay first, and then the browser for the states that replay cannot settle.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use anyhow::Result;
use tracepin_app::candidate::Candidate;
use tracepin_capture::Launch;
use tracepin_capture::sealed::{self, Check, Code, Edited, Outcome, Today};
use tracepin_format::catalog::Position;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::{CONFIG, TRACES, Workspace, is_in_package};
use tracepin_format::seal::Seal;
use tracepin_format::seals::Seals;
use tracepin_format::shard::Shard;
use tracepin_format::states::States;
use tracepin_format::trace;
use tracepin_format::verification::Verification;
use tracepin_generate::versions::Versions;
use tracepin_lineup::{Evidence, Judgement, Version, judge, states_to_settle, unloaded};
use tracepin_node::Progress;
use tracepin_replay::{Options, Run};

const COMPARING: &str = "compare scenes";

/// How to open the app.
#[derive(Debug, Clone, Default)]
pub struct Browser {
    pub launch: Launch,
    /// How many states run at once.
    pub jobs: Option<NonZeroUsize>,
    /// Compares the scenes of every state, even where replay is green.
    pub always: bool,
}

impl Browser {
    /// Why there is none on this machine.
    fn obstacle(&self) -> Option<String> {
        self.launch
            .lacks_chrome()
            .then(|| "Chrome was not found\nhelp: install Chrome or Chromium, or name it with --chrome".into())
    }

    /// The caller has built the app.
    pub(crate) fn options(&self, states: impl IntoIterator<Item = String>) -> sealed::Options {
        let states = states.into_iter().collect();
        sealed::Options { launch: self.launch.clone(), states, today: Today::Built, jobs: self.jobs }
    }
}

pub struct Settling<'a> {
    pub workspace: &'a Workspace,
    pub fixtures: &'a Fixtures,
    pub browser: &'a Browser,
    pub shard: Shard,
    pub progress: Progress<'a>,
}

pub struct Settled {
    pub judgement: Judgement,
    /// The states that need more than today's bundles to run as they do now: other files, or a new answer.
    pub beyond_bundles: BTreeSet<String>,
    pub has_browser: bool,
    /// The functions of today's code that a sealed run has entered, each by its file and its start.
    pub ran_in_browser: BTreeSet<(String, Position)>,
}

impl Settled {
    pub(crate) fn by_replay(verification: Verification) -> Self {
        Self {
            judgement: Judgement { verification, ..Judgement::default() },
            beyond_bundles: BTreeSet::new(),
            has_browser: false,
            ran_in_browser: BTreeSet::new(),
        }
    }
}

impl Settling<'_> {
    /// Chrome often waits, so where it is to run in any case, it starts beside the replay.
    pub fn replay_and_settle(&self, options: &Options) -> Result<(Run, Settled)> {
        let Self { workspace, fixtures, browser, progress, .. } = *self;
        let states = if browser.always { self.with_seals(self.own_states()?.iter())? } else { Vec::new() };
        let options = &Options { other_work: self.sealed_work()?, ..options.clone() };
        let (run, checks) = std::thread::scope(|scope| {
            let replay = scope.spawn(|| tracepin_replay::replay(workspace, fixtures, options, progress));
            // There is one progress bar, and the replay has it first.
            let report = |done, all| {
                if replay.is_finished() {
                    progress(COMPARING, done, all);
                }
            };
            let checks = self.check(states, &report);
            (replay.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), checks)
        });
        let run = run?;
        let settled = self.settle_after(&run, checks?)?;
        Ok((run, settled))
    }

    pub fn settle(&self, run: &Run) -> Result<Settled> {
        self.settle_after(run, Vec::new())
    }

    /// `checks` are those of the states that have run sealed already.
    fn settle_after(&self, run: &Run, mut checks: Vec<Check>) -> Result<Settled> {
        let Self { workspace, fixtures, browser, progress, .. } = *self;
        let mut open = states_to_settle(fixtures, run);
        let edits = sealed::edited(workspace, &browser.launch)?;
        let versions = Versions::new(workspace, fixtures)?;
        let hiding = self.states_that_hide_edits(run, &versions)?;
        let unseen = &self.states_with_unseen_edits(run, edits.states)? | &hiding;
        let untaped = edits.unsealed.into_iter().filter(|state| !fixtures.has_tape(state));
        let unpinned_states = untaped.chain(edits.with_other_actions).collect();
        let loaded = &edits.loaded | run.inputs(false).named();
        let mut wanted = &open | &unseen;
        if browser.always {
            wanted.extend(self.own_states()?);
        }
        if wanted.is_empty() {
            let verification =
                Verification { loaded, unpinned_states, ..Verification::new("cases", run.report.clone()) };
            return Ok(Settled::by_replay(verification));
        }

        let mut sealed = self.with_seals(wanted.iter())?;
        // Whoever asks for the browser gets an error if there is none.
        let obstacle = self.obstacle(run)?.filter(|_| !sealed.is_empty() && !browser.always);
        let has_browser = obstacle.is_none();
        let found = match obstacle {
            None if !sealed.is_empty() => {
                sealed.retain(|state| checks.iter().all(|check| check.state != *state));
                checks.extend(self.check(sealed, &|done, all| progress(COMPARING, done, all))?);
                // Replay is green on such an edit, and only a line-up can name its function.
                let differing = checks.iter().filter(|check| check.outcome != Outcome::Same).map(|check| &check.state);
                open.extend(differing.filter(|state| hiding.contains(*state)).cloned());
                self.evidence(checks, &open, run, &versions)?
            }
            _ => Evidence::default(),
        };
        let evidence = Evidence { wanted, unseen, obstacle, ..found };
        let mut judgement = judge(workspace, fixtures, run, &evidence, progress)?;
        judgement.verification.loaded = evidence.checks.iter().fold(loaded, |all, check| &all | &check.loaded);
        judgement.verification.unpinned_states = unpinned_states;
        let ran = evidence.today.iter().flat_map(|Version { program, loads }| {
            loads.iter().flat_map(|load| &load.ran).map(|&index| &program.catalog.functions[index])
        });
        // The browser tells only of the functions of bundles.
        let ran = ran.map(|function| (function.file.clone(), function.loc.start));
        let ran_in_browser = ran.chain(judgement.coverage.functions.iter().cloned()).collect();
        let unanswered = evidence.checks.into_iter().filter(|check| check.needs_new_answer()).map(|check| check.state);
        Ok(Settled {
            judgement,
            beyond_bundles: unanswered.chain(evidence.unseen).collect(),
            has_browser,
            ran_in_browser,
        })
    }

    /// Those that can run sealed, by name.
    fn with_seals<'s>(&self, states: impl Iterator<Item = &'s String>) -> Result<Vec<String>> {
        let (written, seals) = (States::load(self.workspace)?.states, Seals::pinned(self.workspace));
        let sealed = states.filter(|state| seals.has(state) && written.iter().any(|it| it.id == **state));
        Ok(Vec::from_iter(BTreeSet::from_iter(sealed.cloned())))
    }

    fn check(&self, states: Vec<String>, report: &dyn Fn(usize, usize)) -> Result<Vec<Check>> {
        if states.is_empty() {
            return Ok(Vec::new());
        }
        sealed::check(self.workspace, &self.browser.options(states), report)
    }

    /// Why a browser cannot tell anything. An edited page may have come to load other files.
    fn obstacle(&self, run: &Run) -> Result<Option<String>> {
        let unloaded = unloaded(self.workspace, self.fixtures, run, None)?;
        Ok(self.browser.obstacle().or(unloaded.filter(|_| run.report.edited_pages.is_empty())))
    }

    /// The pinned states of this shard.
    pub(crate) fn own_states(&self) -> Result<Vec<String>> {
        Ok(self.shard.select(self.walks()?, |(_, cost)| *cost).into_iter().flat_map(|(ids, _)| ids).collect())
    }

    /// What each shard must run in Chrome. States are few and large, so the cases even the shards out.
    fn sealed_work(&self) -> Result<Vec<u64>> {
        let is_shared = self.browser.always && self.shard.count() > 1;
        let walks = if is_shared { self.walks()? } else { Vec::new() };
        let work_of = |shard: Shard| shard.select(walks.iter().map(|(_, cost)| *cost), |cost| *cost).into_iter().sum();
        Ok(self.shard.siblings().map(work_of).collect())
    }

    /// One run passes through a state and its ancestors, so they stay together, with the cost of that run.
    fn walks(&self) -> Result<Vec<(Vec<String>, u64)>> {
        let written = States::load(self.workspace)?;
        let is_pinned = |id: &str| self.fixtures.has_tape(id) || Seals::pinned(self.workspace).has(id);
        let mut chains = written.chains(&[])?;
        chains.retain(|chain| chain.last().is_some_and(|state| is_pinned(&state.id)));
        chains.sort_by_key(|chain| std::cmp::Reverse(chain.len()));
        let mut placed = BTreeSet::new();
        let mut walks = Vec::new();
        for chain in chains {
            let ids = chain.iter().map(|state| &state.id).filter(|id| is_pinned(id) && placed.insert(*id));
            let steps: usize = chain.iter().map(|state| state.steps.len()).sum();
            let cost = tracepin_replay::sealed_cost(self.fixtures, &chain[chain.len() - 1].id, steps);
            walks.push((ids.cloned().collect::<Vec<_>>(), cost));
        }
        walks.retain(|(ids, _)| !ids.is_empty());
        Ok(walks)
    }

    /// Those that edited markup, styles, assets or expressions can reach, or edited code that no tape replays.
    fn states_with_unseen_edits(&self, run: &Run, edits: Vec<Edited>) -> Result<BTreeSet<String>> {
        let own = self.own_states()?;
        let seals = Seals::pinned(self.workspace);
        let (mut states, mut scripts) = (BTreeSet::new(), BTreeSet::new());
        for edited in edits.into_iter().filter(|edited| own.contains(&edited.state)) {
            scripts.extend(edited.files.into_iter().filter(|file| file.ends_with(".js") || file.ends_with(".mjs")));
            states.insert(edited.state);
        }
        let bundles = &self.fixtures.manifest.bundles;
        for script in scripts.iter().filter(|script| !is_in_package(script) && !bundles.contains(script)) {
            tracing::warn!(
                "{script} is edited, and has no tests of its own; `bundles` in {CONFIG} names the scripts that get some"
            );
        }
        for Candidate { recording, program, .. } in run.candidates.iter().filter(|candidate| !candidate.is_unedited()) {
            let unserved = program.unserved.first();
            if let Some(file) = unserved {
                tracing::warn!(
                    "the page imports {file}, which is outside the served folder; move it in, or set `build` in {CONFIG}"
                );
            }
            let tapes = self.fixtures.manifest.tapes.iter().filter(|tape| tape.recording == recording.name);
            let in_doubt = tapes.filter(|tape| unserved.is_some() || tape.needs_browser || tape.divergence.is_some());
            states.extend(in_doubt.map(|tape| tape.state.clone()).filter(|state| own.contains(state)));
            for state in own.iter().filter(|state| !self.fixtures.has_tape(state)) {
                let has_bundle = |seal: Seal| seal.original.files.values().any(|file| file.is_replayed);
                states.extend(seals.load(state)?.is_some_and(has_bundle).then(|| state.clone()));
            }
        }
        if !run.report.edited_pages.is_empty() {
            states.extend(own.into_iter().filter(|state| !seals.has(state)));
        }
        Ok(states)
    }

    fn evidence(
        &self,
        checks: Vec<Check>,
        open: &BTreeSet<String>,
        run: &Run,
        versions: &Versions,
    ) -> Result<Evidence> {
        // A state that a search has added has no test that could be open.
        let is_open = |check: &Check| {
            open.contains(&check.state) || check.outcome != Outcome::Same && !self.fixtures.has_tape(&check.state)
        };
        let compared = checks.iter().filter(|check| check.was_compared() && is_open(check));
        let open: BTreeSet<String> = compared.map(|check| check.state.clone()).collect();
        if open.is_empty() {
            return Ok(Evidence { checks, ..Evidence::default() });
        }
        let mut recorded = versions.stored(&open)?;
        let is_stored = |state: &&String| recorded.iter().flat_map(|it| &it.loads).any(|load| load.state == **state);
        let accepted: Vec<String> = open.iter().filter(|state| !is_stored(state)).cloned().collect();
        for state in accepted {
            // Each may have been accepted with other code.
            recorded.extend(self.record(vec![state], Code::Stored, versions)?);
        }
        // Where today's code gets through no state, its edits can still say who is to blame.
        let unrecorded = || Some(Version { program: run.candidates.first()?.program.clone(), loads: Vec::new() });
        // A state that has not got to its end would only wait for the same step again.
        let finished = checks.iter().filter(|check| !matches!(check.outcome, Outcome::NotReached { .. }));
        let finished = finished.map(|check| check.state.clone()).filter(|state| open.contains(state)).collect();
        let today = match self.record(finished, Code::Today, versions) {
            // Code that does not parse cannot be recorded, and replay has said so.
            Err(_) if run.report.load_error.is_some() => None,
            today => today?.or_else(unrecorded),
        };
        Ok(Evidence { checks, recorded, today, ..Evidence::default() })
    }

    fn record(&self, states: Vec<String>, code: Code, versions: &Versions) -> Result<Option<Version>> {
        if states.is_empty() {
            return Ok(None);
        }
        let folder = versions.folder()?;
        let report = |done, all| (self.progress)("record", done, all);
        let mut recorded = sealed::record(self.workspace, &self.browser.options(states), code, &folder, &report)?;
        recorded.retain(|state| state.failure.is_none());
        let aside = self.workspace.divert(TRACES, folder);
        let traces =
            recorded.iter().map(|it| trace::read(&trace::path(&aside, &it.state))).collect::<Result<Vec<_>>>()?;
        let marked: Vec<_> = traces.iter().zip(&recorded).map(|(trace, state)| (trace, &*state.marks)).collect();
        if code == Code::Stored { versions.accepted(&aside, &marked) } else { versions.traced(&aside, &marked) }
    }
}
