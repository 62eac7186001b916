//! Drives the stored original and today's code with the same actions, and compares their scenes after each.
//!
//! Both run sealed, so nothing reaches a server, and a request that the recording lacks fails on both sides.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::time::Instant;
use tracepin_browser::network::Code;
use tracepin_browser::tour::{Seen, Tour};
use tracepin_browser::visit::steps_of;
use tracepin_format::layout::Workspace;
use tracepin_format::seal::{self, Original, Seal};
use tracepin_format::seals::Seals;
use tracepin_format::series::Series;
use tracepin_format::shard::Shard;
use tracepin_format::states::{State, States, Step};

use super::chrome::{Options, with_chrome};
use super::judge::Sealed;
use crate::chooser::{ACTIONS_A_WALK, Action, Chooser, STEP_LIMIT, free_id};
use crate::runner::{Chain, Runner};

/// A lazy chunk that no state has loaded is not stored, and today's stands in for it.
const ORIGINAL: Code = Code::StoredOrToday;
/// How long one find may be shrunk, even when the budget is spent.
const SHRINKING: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Default)]
pub struct Search {
    pub budget: Duration,
    pub seed: u64,
    /// Each shard tries other actions, and begins at another state.
    pub shard: Option<Shard>,
    /// The edited functions, each by where it ends in its script, in UTF-16 units.
    pub targets: Vec<usize>,
    /// What to type, beside the usual samples.
    pub texts: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Searched {
    pub added_states: Vec<String>,
    pub actions: u32,
    /// The targets that ran.
    pub reached: BTreeSet<usize>,
}

struct Searcher<'a> {
    runner: &'a Runner<'a>,
    search: &'a Search,
    chooser: Chooser,
    deadline: Instant,
    reached: RefCell<BTreeSet<usize>>,
}

/// Both versions at the same point of one walk.
struct Pair<'a> {
    original: Tour<'a>,
    today: Tour<'a>,
}

#[derive(PartialEq, Eq)]
enum Outcome {
    Same,
    Differs,
    /// The original cannot do it, so it proves nothing.
    Impossible,
}

/// Adds a state for each difference, with the original's scenes in its seal. `progress` hears the seconds that are spent.
pub fn search(
    workspace: &Workspace,
    options: &Options,
    search: &Search,
    progress: &dyn Fn(usize, usize),
) -> Result<Searched> {
    with_chrome(workspace, options, async |chrome| {
        let states: Vec<&Sealed> = chrome.states.iter().flatten().collect();
        let starts: Vec<_> = states.iter().map(|state| on_each_original(state, &states)).collect();
        ensure!(!starts.is_empty(), "no state can run sealed\nhelp: run `tracepin pin` on a commit that is green");
        let started = Instant::now();
        let earlier_shards = search.shard.map_or(0, |shard| shard.index() - 1);
        let searcher = Searcher {
            runner: &chrome.runner,
            search,
            chooser: Chooser::new(search.seed ^ ((earlier_shards as u64) << 48), search.texts.clone()),
            deadline: started + search.budget,
            reached: RefCell::default(),
        };
        let mut added_states = Vec::new();
        let mut known = BTreeSet::new();
        for (versions, round) in starts.iter().cycle().skip(earlier_shards).zip(0..) {
            if Instant::now() >= searcher.deadline {
                break;
            }
            let start = &versions[round / starts.len() % versions.len()];
            progress(started.elapsed().as_secs() as usize, search.budget.as_secs() as usize);
            let Some(actions) = Box::pin(searcher.walk(start)).await? else { continue };
            let actions = Box::pin(searcher.shrink(start, actions)).await?;
            let steps = actions.iter().flat_map(|action| action.steps.clone()).collect();
            let Some((state, seal, place)) = Box::pin(searcher.confirm_on_each(versions, steps)).await? else {
                continue;
            };
            actions.last().iter().for_each(|action| searcher.chooser.avoid(action));
            if known.insert(place) {
                searcher.keep(&state, &seal)?;
                added_states.push(state.id);
            }
        }
        Ok(Searched { added_states, actions: searcher.chooser.actions(), reached: searcher.reached.take() })
    })
}

/// The state on each version of the code that has been accepted, since no other is expected any more. An accept stores
/// its code only with the states that showed the change.
fn on_each_original<'a>(state: &Sealed<'a>, all: &[&Sealed]) -> Vec<Sealed<'a>> {
    let mut versions = Vec::<Sealed>::new();
    for accepted in all.iter().map(|other| &other.seal).filter(|seal| seal.accepted.is_some()) {
        let mut seal = Seal { accepted: accepted.accepted.clone(), ..state.seal.clone() };
        seal.original.files.extend(accepted.original.files.clone());
        if versions.iter().all(|known| known.seal.original != seal.original) {
            versions.push(Sealed { chain: state.chain.clone(), seal, digest: None });
        }
    }
    if versions.is_empty() {
        versions.push(Sealed { chain: state.chain.clone(), seal: state.seal.clone(), digest: None });
    }
    versions
}

impl<'a> Searcher<'a> {
    /// The actions of one walk, if the last of them made a difference.
    async fn walk(&self, start: &Sealed<'_>) -> Result<Option<Vec<Action>>> {
        let mut pair = self.reach(start).await?;
        self.note_calls(&pair).await;
        let mut actions = Vec::new();
        let mut outcome = Outcome::Same;
        while outcome == Outcome::Same && actions.len() < ACTIONS_A_WALK && Instant::now() < self.deadline {
            let Some(action) = self.chooser.choose(&pair.original.visit).await else { break };
            outcome = self.act(start, &mut pair, &action).await?;
            if self.note_calls(&pair).await {
                self.chooser.reward(&action);
            }
            actions.push(action);
        }
        pair.close().await;
        Ok((outcome == Outcome::Differs).then_some(actions))
    }

    /// Leaves out ever smaller runs of actions, for as long as the versions still differ.
    async fn shrink(&self, start: &Sealed<'_>, mut actions: Vec<Action>) -> Result<Vec<Action>> {
        let deadline = Instant::now() + SHRINKING;
        let mut size = actions.len() - 1;
        while size > 0 {
            // The last action made the difference, so it stays.
            let mut end = actions.len() - 1;
            while end > 0 && Instant::now() < deadline {
                let from = end.saturating_sub(size);
                let fewer = [&actions[..from], &actions[end..]].concat();
                if let Some(needed) = self.until_difference(start, &fewer).await? {
                    actions = fewer[..needed].to_vec();
                }
                end = from.min(actions.len() - 1);
            }
            size = (size / 2).min(actions.len() - 1);
        }
        Ok(actions)
    }

    /// How many of these actions it takes for the versions to differ.
    async fn until_difference(&self, start: &Sealed<'_>, actions: &[Action]) -> Result<Option<usize>> {
        let mut pair = self.reach(start).await?;
        let (mut done, mut outcome) = (0, Outcome::Same);
        while outcome == Outcome::Same && done < actions.len() {
            outcome = self.act(start, &mut pair, &actions[done]).await?;
            done += 1;
        }
        pair.close().await;
        Ok((outcome == Outcome::Differs).then_some(done))
    }

    /// What today's code shares with any accepted version is no difference.
    async fn confirm_on_each(
        &self,
        versions: &[Sealed<'_>],
        steps: Vec<Step>,
    ) -> Result<Option<(State, Seal, String)>> {
        let mut found = None;
        for version in versions {
            found = Box::pin(self.confirm(version, steps.clone())).await?;
            if found.is_none() {
                break;
            }
        }
        Ok(found)
    }

    /// Runs the steps as a state of their own, the original twice. If today's code differs from what those two runs
    /// agree on, gives the state, its seal, and the place of the difference.
    async fn confirm(&self, start: &Sealed<'_>, steps: Vec<Step>) -> Result<Option<(State, Seal, String)>> {
        let runner = self.runner;
        let stem = self.search.shard.map_or("difference".into(), |shard| format!("difference-{}", shard.index()));
        let id = free_id(&stem, States::load(&runner.session.workspace)?.states.iter());
        let state = State { id, after: Some(start.chain.id().to_owned()), steps, ..State::default() };
        let chain = Chain(start.chain.0.iter().copied().chain([&state]).collect());
        let original = Original { snapshot: None, ..start.seal.original.clone() };
        let sealed = Sealed { chain: chain.clone(), seal: Seal { original, ..start.seal.clone() }, digest: None };
        let run = |code| runner.run(&chain, sealed.course(code));
        let (first, second, today) = tokio::try_join!(run(ORIGINAL), run(ORIGINAL), run(Code::Today))?;
        if first.failure.is_some() || second.failure.is_some() {
            return Ok(None);
        }
        let compare =
            |other: &Seen, unsteady| runner.judge.compare(&state.id, first.seen.side(), other.side(), unsteady);
        let unsteady = [start.seal.unsteady.clone(), compare(&second.seen, &start.seal.unsteady)?.unsteady()].concat();
        let place = compare(&today.seen, &unsteady)?.differences().into_iter().next().map(|it| it.r#where);
        let Some(place) = place.or(today.failure.map(|stop| stop.message)) else { return Ok(None) };

        let Seen { steps, ending, files, unanswered, .. } = first.seen;
        let mut seal = Seal {
            state: state.id.clone(),
            actions: seal::actions(&chain.0),
            series: Series { steps, ending: ending.unwrap_or_default().scene },
            unsteady,
            unanswered,
            marks: Vec::new(),
            ..sealed.seal
        };
        for (path, file) in files {
            seal.original.files.entry(path).or_insert(file);
        }
        // It has no tape, so replay sees no edit for it.
        seal.original.files.values_mut().for_each(|file| file.is_replayed = false);
        Ok(Some((state, seal, place)))
    }

    fn keep(&self, state: &State, seal: &Seal) -> Result<()> {
        let session = self.runner.session;
        let seals = Seals::pinned(&session.workspace);
        session.workspace.change("adding a state", || {
            session.site.bodies.store(seal, &seals)?;
            seals.save(seal)?;
            States::append(&session.workspace, std::slice::from_ref(state))
        })
    }

    async fn reach(&self, start: &Sealed<'_>) -> Result<Pair<'a>> {
        let reach = async |code| {
            let mut tour = Tour::open(self.runner.session, start.course(code)).await?;
            if code == Code::Today {
                tour.visit.tab.window.count_calls().await?;
            }
            tour.load(&start.chain.0).await?;
            for (step, place) in steps_of(&start.chain.0) {
                tour.step(step, &place).await?;
            }
            tour.visit.tab.limit = STEP_LIMIT;
            anyhow::Ok(tour)
        };
        let (original, today) = tokio::try_join!(Box::pin(reach(ORIGINAL)), Box::pin(reach(Code::Today)))?;
        Ok(Pair { original, today })
    }

    async fn act(
        &self,
        start: &Sealed<'_>,
        Pair { original, today }: &mut Pair<'_>,
        action: &Action,
    ) -> Result<Outcome> {
        for step in &action.steps {
            match tokio::join!(Box::pin(original.step(step, "")), Box::pin(today.step(step, ""))) {
                (Err(_), _) => return Ok(Outcome::Impossible),
                (_, Err(_)) => return Ok(Outcome::Differs),
                _ => {}
            }
        }
        let (original, today) = (original.seen(None), today.seen(None));
        let comparison =
            self.runner.judge.compare(start.chain.id(), original.side(), today.side(), &start.seal.unsteady)?;
        Ok(if comparison.is_same() { Outcome::Same } else { Outcome::Differs })
    }

    /// Whether an edited function has run since it was last asked.
    async fn note_calls(&self, pair: &Pair<'_>) -> bool {
        let calls = tokio::time::timeout(STEP_LIMIT, pair.today.visit.tab.window.take_calls()).await;
        let calls = calls.ok().and_then(Result::ok).unwrap_or_default();
        let ran: Vec<usize> =
            (0..self.search.targets.len()).filter(|&index| calls.contains(&self.search.targets[index])).collect();
        self.reached.borrow_mut().extend(&ran);
        !ran.is_empty()
    }
}

impl Pair<'_> {
    async fn close(self) {
        tokio::join!(self.original.close(), self.today.close());
    }
}
