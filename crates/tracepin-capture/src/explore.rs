//! Finds states by trying the page's controls, and keeps the walks that ran new functions.
//!
//! A walk starts from a written state, and prefers the kinds of action that have been tried least. One
//! that found something is cut after its last find and run again, so only steps that repeat are kept.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt};
use serde::Serialize;
use tokio::time::{Instant, timeout};
use tracepin_app::site;
use tracepin_browser::network::{Bounds, Overstep};
use tracepin_browser::secrets::Found;
use tracepin_browser::session::{Launch, Needs, Session};
use tracepin_browser::sink::Sink;
use tracepin_browser::visit::{Setup, Visit};
use tracepin_format::config::Config;
use tracepin_format::layout::Workspace;
use tracepin_format::states::{State, States, Step};
use url::Url;

use crate::chooser::{ACTIONS_A_WALK, Chooser, STEP_LIMIT, free_id};

/// The rest of the budget is for running the last walks again.
const WALKING_SHARE: f64 = 0.85;
/// On a slow machine, loading the app may take the whole budget.
const FEWEST_ACTIONS: usize = 3;

#[derive(Debug, Clone)]
pub struct Explore {
    pub launch: Launch,
    pub budget: Duration,
    /// Explore an app that is not on this machine.
    /// It allows writes too.
    pub allow_remote: bool,
    /// Let the app send its server requests that are not `GET`, `HEAD` or `OPTIONS`, and socket messages.
    pub allow_writes: bool,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exploration {
    /// The ids of the states that were added.
    pub added_states: Vec<String>,
    /// How many functions the states ran before, and run now.
    pub functions_before: usize,
    pub functions_after: usize,
    pub actions: u32,
    /// How many of them were dropped because they would have written to a server.
    pub refused_writes: u32,
}

struct Explorer<'a> {
    session: &'a Session,
    states: &'a States,
    deadline: Instant,
    ran: RefCell<BTreeSet<u32>>,
    chooser: Chooser,
    found: RefCell<Vec<State>>,
    walks: Cell<usize>,
    may_write: bool,
    refused_writes: Cell<u32>,
}

/// Adds what it finds to the states file. `progress` hears how many functions have run.
pub fn explore(workspace: &Workspace, options: &Explore, progress: &dyn Fn(usize)) -> Result<Exploration> {
    let deadline = Instant::now() + options.budget.mul_f64(WALKING_SHARE);
    let states = States::load(workspace)?;
    let app = site::plan(workspace, &Config::load(workspace)?, options.launch.mode, options.launch.url.as_deref())?;
    let addresses = [&app.url, &states.entry].into_iter().flatten().filter_map(|url| Url::parse(url).ok());
    if let Some(remote) = addresses.filter(|url| !site::is_loopback(url)).find(|_| !options.allow_remote) {
        bail!(
            "{} is not on this machine, and explore clicks whatever it finds\nhelp: pass --allow-remote if its data may \
             be changed or deleted",
            remote.origin().ascii_serialization()
        );
    }
    tracepin_process::block_on(tracepin_process::unless_interrupted(async {
        let written: Vec<_> = states.states.iter().collect();
        let session = Session::open(workspace, &options.launch, &states, Needs::servers(written.clone())).await?;
        let explorer = Explorer {
            session: &session,
            states: &states,
            deadline,
            ran: RefCell::default(),
            chooser: Chooser::default(),
            found: RefCell::default(),
            walks: Cell::default(),
            may_write: options.allow_writes || options.allow_remote,
            refused_writes: Cell::default(),
        };
        let jobs = tracepin_browser::jobs_or_default(None);
        let baseline = futures::stream::iter(written).map(Ok);
        baseline.try_for_each_concurrent(jobs, |state| explorer.measure(state)).await?;
        let functions_before = explorer.ran.borrow().len();
        try_join_all((0..jobs).map(|_| explorer.work(progress))).await?;

        let found = explorer.found.take();
        States::append(workspace, &found)?;
        Ok(Exploration {
            added_states: found.into_iter().map(|state| state.id).collect(),
            functions_before,
            functions_after: explorer.ran.take().len(),
            actions: explorer.chooser.actions(),
            refused_writes: explorer.refused_writes.get(),
        })
    }))
}

impl<'a> Explorer<'a> {
    /// Notes what a written state runs.
    async fn measure(&self, state: &State) -> Result<()> {
        let (visit, sink) = self.reach(state).await?;
        visit.close().await;
        self.ran.borrow_mut().extend(sink.ran());
        Ok(())
    }

    async fn work(&self, progress: &dyn Fn(usize)) -> Result<()> {
        for _ in (0..).take_while(|&walks| walks == 0 || Instant::now() < self.deadline) {
            progress(self.ran.borrow().len());
            let start = &self.states.states[self.walks.replace(self.walks.get() + 1) % self.states.states.len()];
            let Some(steps) = self.walk(start).await? else { continue };
            self.confirm(start, steps).await?;
        }
        Ok(())
    }

    /// The steps of one walk, as far as the last that ran a new function.
    async fn walk(&self, start: &State) -> Result<Option<Vec<Step>>> {
        let (mut visit, sink) = self.reach(start).await?;
        let (mut steps, mut useful, mut ran) = (Vec::new(), 0, sink.ran());
        for _ in (0..ACTIONS_A_WALK).take_while(|&done| done < FEWEST_ACTIONS || Instant::now() < self.deadline) {
            let Some(action) = self.chooser.choose(&visit).await else { break };
            let done = run(&mut visit, &action.steps).await;
            // Capture would follow such a step to the other site, or send its request.
            if let Some(overstep) = visit.edge.overstepped() {
                self.refused_writes.update(|refused| refused + u32::from(overstep == Overstep::Write));
                self.chooser.avoid(&action);
                break;
            }
            steps.extend_from_slice(&action.steps[..done]);
            let before = std::mem::replace(&mut ran, sink.ran());
            if ran.difference(&before).any(|function| !self.ran.borrow().contains(function)) {
                useful = steps.len();
            }
        }
        visit.close().await;
        steps.truncate(useful);
        Ok((useful > 0).then_some(steps))
    }

    /// Runs a walk again, and keeps as much of it as repeats, if that is still new.
    async fn confirm(&self, start: &State, mut steps: Vec<Step>) -> Result<()> {
        let (mut visit, sink) = self.reach(start).await?;
        let done = run(&mut visit, &steps).await;
        steps.truncate(if visit.edge.overstepped().is_some() { 0 } else { done });
        visit.close().await;
        let (mut ran, mut found) = (self.ran.borrow_mut(), self.found.borrow_mut());
        let known = ran.len();
        if !steps.is_empty() {
            ran.extend(sink.ran());
        }
        if ran.len() > known {
            let id = free_id("explored", self.states.states.iter().chain(&*found));
            found.push(State { id, after: Some(start.id.clone()), steps, ..State::default() });
        }
        Ok(())
    }

    async fn reach(&self, state: &State) -> Result<(Visit<'a>, Arc<Sink>)> {
        let chain = self.states.chain(&state.id)?;
        let sink =
            Arc::new(Sink::new(self.session.rewriter.clone(), self.session.config.limits, None, Found::default()));
        let setup = Setup { sink: Some(sink.clone()), is_confinable: true, ..Setup::for_chain(self.session, &chain)? };
        let mut visit = Visit::open(self.session, setup).await?;
        visit.reach(&chain).await?;
        visit.finish(None).await?;
        if !sink.scripts().iter().any(|(_, is_bundle)| *is_bundle) && self.states.states.len() == 1 {
            bail!(
                "the page never loaded {}\nhelp: name a script that it loads with --bundle",
                self.session.site.bundles.patterns().join(", ")
            );
        }
        // Only now: the written steps may pass through a login page elsewhere.
        visit.confine(Bounds { origin: self.session.origin(), may_write: self.may_write }).await?;
        visit.tab.limit = STEP_LIMIT;
        Ok((visit, sink))
    }
}

/// Runs steps until one fails, collects the recording, and tells how many ran.
async fn run(visit: &mut Visit<'_>, steps: &[Step]) -> usize {
    let mut done = 0;
    while done < steps.len() && visit.step(&steps[done], "").await.is_ok() {
        done += 1;
    }
    let _ = timeout(STEP_LIMIT, visit.finish(None)).await;
    done
}
