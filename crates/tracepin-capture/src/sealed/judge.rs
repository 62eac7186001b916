//! Decides whether today's code shows what a state's seal expects.
//!
//! Fonts, pixels and Chrome itself differ between machines. So a difference from the stored scenes only says that the
//! stored original must run here too, and the verdict comes from comparing those two runs.

use anyhow::Result;
use futures::future::{OptionFuture, try_join_all};
use tracepin_browser::Patience;
use tracepin_browser::network::Code;
use tracepin_browser::scene::{Comparison, Side};
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::seal::{Check, Outcome, Seal};
use tracepin_format::seals::Seals;
use tracepin_format::series::{Difference, Event, EventKind};

use super::circumstances;
use crate::runner::{Chain, Run, Runner, Stop};
use crate::walks::{self, Walk};

/// A state whose seal has its actions.
pub struct Sealed<'a> {
    pub chain: Chain<'a>,
    pub seal: Seal,
    /// Of the seal's file.
    pub digest: Option<String>,
}

impl<'a> Sealed<'a> {
    /// Otherwise, why there is nothing to run.
    pub fn load(seals: &Seals, chain: &Chain<'a>) -> Result<Result<Self, Check>> {
        let digest = seals.digest(chain.id());
        Ok(match seals.load(chain.id())? {
            None => Err(Check::new(chain.id(), None, Outcome::NoSeal)),
            Some(seal) if !seal.has_actions_of(&chain.0) => Err(Check::new(chain.id(), digest, Outcome::EditedActions)),
            Some(seal) => Ok(Self { chain: chain.clone(), seal, digest }),
        })
    }

    pub fn course(&self, code: Code) -> Course {
        Course {
            patience: Patience::Short,
            ..Course::sealed(self.chain.id(), &self.seal.inputs, &self.seal.original, code)
        }
    }

    /// Lets pass what differs between two runs of the original.
    pub fn compare_steady(&self, runner: &Runner, [original, second]: [&Seen; 2], today: &Seen) -> Result<Comparison> {
        let (id, known) = (self.chain.id(), &self.seal.unsteady);
        let found = runner.judge.compare(id, original.side(), second.side(), known)?.unsteady();
        runner.judge.compare(id, original.side(), today.side(), &[known.clone(), found].concat())
    }

    /// Whether it goes through the steps of `earlier` too, with the same stored code.
    fn continues(&self, earlier: &Self) -> bool {
        let has_file = |(path, file)| self.seal.original.files.get(path) == Some(file);
        matches!(self.chain.0[..], [.., parent, _] if parent.id == earlier.chain.id())
            && earlier.seal.original.files.iter().all(has_file)
    }

    fn expected(&self) -> Side<'_> {
        let Seal { series, original, .. } = &self.seal;
        Side { steps: &series.steps, ending: Some(&series.ending), files: &original.files, pictures: &[] }
    }
}

pub fn plan(runner: &Runner, states: &[&Sealed]) -> Vec<Walk> {
    let chains: Vec<_> = states.iter().map(|state| &state.chain).collect();
    let shares = |ancestor: usize, later: usize| walks::shares_inputs(&states[ancestor].seal, &states[later].seal);
    walks::plan(&chains, &runner.session.config.scenes, shares)
}

/// Runs today's code for each state of a walk: the last one, then those that it passes.
pub async fn run_walk(runner: &Runner<'_>, states: &[&Sealed<'_>], walk: &Walk) -> Result<Vec<(usize, Run)>> {
    let last = states[walk.last];
    let ancestors: Vec<_> = walk.passed.iter().map(|&index| &states[index].chain).collect();
    let (run, passed) = runner.run_past(&last.chain, last.course(Code::Today), &ancestors).await?;
    let others = walk.passed.iter().zip(passed).map(async |(&index, run)| {
        let Sealed { chain, seal, .. } = states[index];
        // A run that got more than the state's own answers is not the run that the state would have had.
        let is_own = |run: &Run| {
            seal.inputs.answers.starts_with(&run.seen.inputs.answers) && run.seen.inputs.channels.is_empty()
        };
        let mut run = match run.filter(is_own) {
            Some(run) => run,
            None => runner.run(chain, states[index].course(Code::Today)).await?,
        };
        let Seen { inputs, .. } = &mut run.seen;
        inputs.variables.clone_from(&seal.inputs.variables);
        inputs.steps.clone_from(&seal.inputs.steps);
        inputs.stand_ins.clone_from(&seal.inputs.stand_ins);
        anyhow::Ok((index, run))
    });
    Ok([(walk.last, run)].into_iter().chain(try_join_all(others).await?).collect())
}

/// Other circumstances are left to a later state, if one among `all` that are being checked continues this one.
pub async fn check(runner: &Runner<'_>, state: &Sealed<'_>, today: &Run, all: &[&Sealed<'_>]) -> Result<Check> {
    let mut check = check_as_recorded(runner, state, today).await?;
    if today.failure.is_none() && !all.iter().any(|later| later.continues(state)) {
        check.circumstantial =
            Box::pin(circumstances::differences(runner, state, &today.seen, &check.differences)).await?;
        check.circumstantial.clone().into_iter().for_each(|(_, difference)| check.add(difference));
    }
    Ok(check)
}

pub async fn check_as_recorded(runner: &Runner<'_>, state: &Sealed<'_>, today: &Run) -> Result<Check> {
    let id = state.chain.id();
    let mut comparison = runner.judge.compare(id, state.expected(), today.seen.side(), &state.seal.unsteady)?;
    let mut differences = Vec::new();
    // The scenes of code that was accepted with no browser have yet to be taken.
    let is_unseen = state.seal.series.steps.is_empty();
    if today.failure.is_none() && (is_unseen || !comparison.is_same() || comparison.may_look_different) {
        match beside_original(runner, state, &today.seen, comparison.may_look_different).await? {
            Ok(confirmed) => comparison = confirmed,
            Err(stop) => differences.push(stop.as_difference(id, "the stored original, on this machine", "it runs")),
        }
    }
    differences.splice(..0, comparison.differences());
    let unanswered = note_unanswered(runner, &state.seal, &today.seen, &mut differences);
    let outcome = match today.failure.clone() {
        Some(Stop { step, message }) => Outcome::NotReached { step, message },
        None if differences.is_empty() => Outcome::Same,
        None => Outcome::Differs,
    };
    let Comparison { masked, tolerated, .. } = comparison;
    let loaded = today.seen.files.values().flat_map(|file| &file.source).map(|source| source.file.clone()).collect();
    Ok(Check { differences, unanswered, masked, tolerated, loaded, ..Check::new(id, state.digest.clone(), outcome) })
}

/// Compares today's code with the stored original as it runs here.
async fn beside_original(
    runner: &Runner<'_>,
    state: &Sealed<'_>,
    today: &Seen,
    with_layout: bool,
) -> Result<Result<Comparison, Stop>> {
    let run = |code| runner.run(&state.chain, Course { with_layout, ..state.course(code) });
    let (original, again) = tokio::join!(run(Code::Stored), OptionFuture::from(with_layout.then(|| run(Code::Today))));
    let (original, again) = (original?, again.transpose()?);
    if let Some(stop) = original.failure.or_else(|| again.as_ref()?.failure.clone()) {
        return Ok(Err(stop));
    }
    let today = again.as_ref().map_or(today, |run| &run.seen);
    let compare = |recorded, replayed, unsteady| runner.judge.compare(state.chain.id(), recorded, replayed, unsteady);
    let known = &state.seal.unsteady;
    let comparison = compare(original.seen.side(), today.side(), known)?;
    // The stored scenes are those of another sealed run, unless they lack the layout.
    if comparison.is_same() || (!with_layout && compare(state.expected(), original.seen.side(), known)?.is_same()) {
        return Ok(Ok(comparison));
    }
    let second = run(Code::Stored).await?;
    state.compare_steady(runner, [&original.seen, &second.seen], today).map(Ok)
}

/// Each request that the recording lacks is a difference. One that the scenes list has been compared, masks and all.
fn note_unanswered(runner: &Runner, seal: &Seal, today: &Seen, differences: &mut Vec<Difference>) -> Vec<String> {
    let has_told = differences.iter().any(|difference| matches!(&*difference.r#where, "a request" | "a connection"));
    let mut unanswered = Vec::new();
    for request in today.unanswered.iter().filter(|request| !seal.unanswered.contains(request)) {
        let text = runner.session.secrets.patterns.hide(request);
        let is_it =
            |Event(kind, told): &Event| matches!(kind, EventKind::Request | EventKind::Channel) && *told == text;
        let is_listed = today.steps.iter().flat_map(|step| &step.events).any(is_it);
        let is_masked = is_listed && !has_told && !today.missing.contains(request);
        if is_masked || unanswered.contains(&text) {
            continue;
        }
        if !(is_listed && has_told) {
            differences.push(Difference {
                state: seal.state.clone(),
                step: today.steps.len().saturating_sub(1),
                scene: None,
                r#where: "a request that the recording has no answer to".into(),
                recorded: "(nothing)".into(),
                replayed: text.clone(),
            });
        }
        unanswered.push(text);
    }
    unanswered
}
