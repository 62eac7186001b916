//! Walks the states side by side, and writes a trace for each one that is reached.

use std::collections::{BTreeSet, HashSet};
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use futures::StreamExt;
use serde::Serialize;
use serde_json::{Map, Value};
use tracepin_browser::chrome::{Display, Setup};
use tracepin_browser::rewrite::Refusal;
use tracepin_browser::secrets::Replaced;
use tracepin_browser::session::{Launch, Session};
use tracepin_browser::sink::{PARTIAL, Sink, Trace};
use tracepin_browser::visit::{Visit, screenshot_path};
use tracepin_format::layout::{STATES, TRACES, Workspace};
use tracepin_format::states::{State, States};
use tracepin_format::{files, trace};

use crate::check::{self, Seen};

#[derive(Debug, Clone, Default)]
pub struct Capture {
    pub launch: Launch,
    /// The states to record; all of them if it is empty.
    pub states: Vec<String>,
    /// Also run each state plain, and compare.
    pub check: bool,
    pub jobs: Option<NonZeroUsize>,
}

/// Lists are in the order of the states file.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub attempted_states: Vec<String>,
    pub completed_states: Vec<String>,
    /// Those that were not asked for, and those left when Chrome ended.
    pub skipped_states: Vec<String>,
    pub failures: Vec<Failure>,
    pub snapshots: Map<String, Value>,
    pub bundles: Vec<String>,
    /// The scripts that were past a limit.
    pub refused: Vec<Refusal>,
    /// In how many places of the traces a secret was replaced, by its kind.
    pub secrets: Replaced,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub state: String,
    pub message: String,
}

impl Report {
    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.refused.is_empty()
    }
}

impl Capture {
    /// The way to each state that is asked for.
    pub fn chains<'a>(&self, states: &'a States) -> Result<Vec<Vec<&'a State>>> {
        self.states.iter().try_for_each(|id| states.get(id).map(drop))?;
        let wanted = states.states.iter().filter(|state| self.states.is_empty() || self.states.contains(&state.id));
        wanted.map(|state| states.chain(&state.id)).collect()
    }
}

/// `progress` hears how many states are done, of how many.
pub fn capture(workspace: &Workspace, options: &Capture, progress: &dyn Fn(usize, usize)) -> Result<Report> {
    let states = States::load(workspace)?;
    let chains = options.chains(&states)?;
    tracepin_process::block_on(tracepin_process::unless_interrupted(async {
        let session = Session::open(workspace, &options.launch, &states, &chains.concat(), Display::Headless).await?;
        let mut report = Report { bundles: session.bundles(), ..Report::default() };
        let mut outcomes = walk(&session, &chains, options, progress, &mut report).await?;
        for id in states.states.iter().map(|state| &state.id) {
            let position = outcomes.iter().position(|(state, _)| state == id);
            report.add(id, position.map(|position| outcomes.swap_remove(position).1));
        }
        tidy(workspace, &states, options.states.is_empty() && report.is_clean());
        Ok(report)
    }))
}

/// Walks the states with no recorder, and leaves the traces as they are.
pub fn rehearse(workspace: &Workspace, options: &Capture) -> Result<Report> {
    let states = States::load(workspace)?;
    let chains = options.chains(&states)?;
    tracepin_process::block_on(tracepin_process::unless_interrupted(async {
        let session = Session::open(workspace, &options.launch, &states, &chains.concat(), Display::Headless).await?;
        let runs = states.states.iter().map(async |state| {
            let Some(chain) = chains.iter().find(|chain| chain.last() == Some(&state)) else { return (state, None) };
            let seen = check::plain(&session, chain, Setup::default()).await;
            (state, Some(seen.map(|seen| Reached { snapshot: seen.snapshot, ..Reached::default() })))
        });
        let jobs = options.jobs.map_or_else(tracepin_browser::default_jobs, NonZeroUsize::get);
        let (mut runs, mut report) = (futures::stream::iter(runs).buffered(jobs), Report::default());
        while let Some((state, outcome)) = runs.next().await {
            report.add(&state.id, outcome);
        }
        Ok(report)
    }))
}

/// A state that was reached, and what a plain run of it did differently.
#[derive(Default)]
struct Reached {
    snapshot: Value,
    difference: Option<String>,
    secrets: Replaced,
}

/// The outcome of each state that was attempted.
async fn walk(
    session: &Session,
    chains: &[Vec<&State>],
    options: &Capture,
    progress: &dyn Fn(usize, usize),
    report: &mut Report,
) -> Result<Vec<(String, Result<Reached>)>> {
    let jobs = options.jobs.map_or_else(tracepin_browser::default_jobs, NonZeroUsize::get);
    // The longest go first, so that none is left to run alone at the end.
    let mut queue: Vec<_> = chains.iter().collect();
    queue.sort_by_key(|chain| std::cmp::Reverse(chain.iter().map(|state| state.steps.len()).sum::<usize>()));
    let runs = queue.into_iter().enumerate().map(|(index, chain)| async move {
        let is_hopeless = index > 0 && session.browser.gone.check().is_err();
        if is_hopeless { None } else { Some((&chain[chain.len() - 1].id, record(session, chain, options.check).await)) }
    });
    let mut runs = futures::stream::iter(runs).buffer_unordered(jobs);

    let (mut outcomes, mut held, mut scripts) = (Vec::new(), Vec::new(), BTreeSet::new());
    progress(0, chains.len());
    while let Some(run) = runs.next().await {
        session.rewriter.fault.check()?;
        let Some((id, outcome)) = run else { continue };
        let outcome = outcome.map(|(reached, trace, loaded)| {
            held.push(trace);
            scripts.extend(loaded);
            reached
        });
        outcomes.push((id.clone(), outcome));
        // Until a bundle has loaded, `--bundle` may be a mistake that should not cost the earlier traces.
        if scripts.iter().any(|(_, is_bundle)| *is_bundle) {
            held.drain(..).try_for_each(Trace::commit)?;
        }
        progress(outcomes.len(), chains.len());
    }

    report.refused = session.rewriter.refused();
    report.warnings.extend(session.rewriter.warnings());
    let refused = report.refused.iter().map(|refusal| refusal.file.as_str());
    let scripts: Vec<_> = scripts.iter().map(|(script, _)| script.as_str()).chain(refused).collect();
    let unloaded = session.rewriter.bundles.unmatched(&scripts);
    if !held.is_empty() {
        if let Some(refusal) = report.refused.iter().find(|refusal| session.rewriter.bundles.matches(&refusal.file)) {
            bail!("{}", refusal.message);
        }
        let mut seen: String = scripts.iter().take(10).map(|script| format!("\n  - loaded {script}")).collect();
        for (id, error) in outcomes.iter().filter_map(|(id, outcome)| Some((id, outcome.as_ref().err()?))) {
            seen += &format!("\n  - state {id} failed: {}", error.to_string().lines().next().unwrap_or_default());
        }
        bail!(
            "the page never loaded {}\n  - opened {}{seen}\nhelp: name a script that it loads with --bundle, or add a \
             state that loads this one to {STATES}",
            unloaded.join(", "),
            session.entry.path(),
        );
    }
    if outcomes.iter().all(|(_, outcome)| outcome.is_ok()) {
        report.warnings.extend(unloaded.iter().map(|bundle| format!("no state loaded {bundle}, so it gets no tests")));
    }
    Ok(outcomes)
}

async fn record(
    session: &Session,
    chain: &[&State],
    check: bool,
) -> Result<(Reached, Trace, BTreeSet<(String, bool)>)> {
    let state = chain[chain.len() - 1];
    let _ = std::fs::remove_file(session.workspace.path(screenshot_path(&state.id)));
    let trace = Trace::create(&trace::path(&session.workspace, &state.id), session.header(&state.id))?;
    let sink = Arc::new(Sink::new(session.rewriter.clone(), session.config.limits, Some(trace)));
    let setup = Setup { sink: Some(sink.clone()), watch_requests: check, ..Setup::default() };
    let mut visit = Visit::open(session, chain, setup).await?;
    let seen = Seen::after(&mut visit, chain).await;
    let trace = sink.take();
    // After the trace has ended, so that the time it takes is not recorded.
    let image = visit.screenshot(&sink).await.ok();
    let save = |path: &String| files::write(&session.workspace.path(path), image.as_ref()?).ok();
    let seen = seen.map_err(|error| match Some(screenshot_path(&state.id)).filter(|path| save(path).is_some()) {
        Some(path) => anyhow!("{error}\nnote: there is a screenshot at {path}"),
        None => error,
    });
    visit.close().await;
    // A Chrome that hangs looks like a slow step, until it fails to close the page.
    let seen = seen.or_else(|error| session.browser.gone.check().and(Err(error)))?;
    let (mut trace, secrets) = sink.end(trace?, seen.snapshot.clone())?;
    trace.screenshot = image;
    let difference = if check { check::difference(session, chain, &seen).await } else { None };
    Ok((Reached { snapshot: seen.snapshot, difference, secrets }, trace, sink.scripts()))
}

impl Report {
    fn add(&mut self, id: &str, outcome: Option<Result<Reached>>) {
        let Some(outcome) = outcome else { return self.skipped_states.push(id.to_owned()) };
        self.attempted_states.push(id.to_owned());
        let message = match outcome {
            Ok(Reached { snapshot, difference, secrets }) => {
                secrets.into_iter().for_each(|(kind, places)| *self.secrets.entry(kind).or_default() += places);
                self.completed_states.push(id.to_owned());
                self.snapshots.insert(id.to_owned(), snapshot);
                difference
            }
            Err(error) => Some(format!("{error:#}")),
        };
        self.failures.extend(message.map(|message| Failure { state: id.to_owned(), message }));
    }
}

/// Removes what a killed run left and, after a whole capture, the traces and sources that no state has.
fn tidy(workspace: &Workspace, states: &States, is_whole: bool) {
    let files = |folder: &camino::Utf8Path| folder.read_dir_utf8().into_iter().flatten().flatten().collect::<Vec<_>>();
    let current: HashSet<_> = states.states.iter().map(|state| trace::path(workspace, &state.id)).collect();
    for file in files(&workspace.path(TRACES)) {
        let is_of_state = matches!(file.path().extension(), Some("jsonl" | "png"));
        let is_orphan = is_whole && is_of_state && !current.contains(&file.path().with_extension("jsonl"));
        if is_orphan || file.file_name().ends_with(PARTIAL) {
            let _ = std::fs::remove_file(file.path());
        }
    }
    if is_whole {
        let mut used = HashSet::new();
        for path in &current {
            let Ok(trace) = trace::read(path) else { return };
            used.extend(trace.pages.into_iter().map(|page| page.sha256));
            used.extend(trace.scripts.into_iter().map(|script| script.sha256));
        }
        let is_used = |file: &&camino::Utf8DirEntry| file.path().file_stem().is_some_and(|stem| used.contains(stem));
        for file in files(&trace::sources(workspace)).iter().filter(|file| !is_used(file)) {
            let _ = std::fs::remove_file(file.path());
        }
    }
}
