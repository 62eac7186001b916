//! A Chrome for sealed runs, and what can be done with it.

use std::cell::Cell;
use std::num::NonZeroUsize;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use futures::future::try_join_all;
use tracepin_app::bundles;
use tracepin_browser::chrome::Display;
use tracepin_browser::jobs_or_default;
use tracepin_browser::network::Code;
use tracepin_browser::session::{Launch, Needs, Session, Today};
use tracepin_browser::tour::{Seen, Tour};
use tracepin_browser::visit::steps_of;
use tracepin_format::config::{Config, Mode};
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::{TRACES, Workspace};
use tracepin_format::seal::{Check, Seal};
use tracepin_format::seals::Seals;
use tracepin_format::series::{Difference, Mark, Series};
use tracepin_format::states::States;

use super::circumstances;
use super::judge::{self, Sealed};
use crate::runner::{Chain, Recording, Runner};

/// Hears how many states are done, of how many.
type Progress<'a> = &'a dyn Fn(usize, usize);

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// If it names no way to open the app and the config does not either, the pinned one is used.
    pub launch: Launch,
    /// All of them if it is empty.
    pub states: Vec<String>,
    pub today: Today,
    pub jobs: Option<NonZeroUsize>,
}

/// One state's recording in another folder.
#[derive(Debug, Clone)]
pub struct Recorded {
    pub state: String,
    /// Why it has no trace.
    pub failure: Option<String>,
    pub marks: Vec<Mark>,
    pub screenshot: Option<Vec<u8>>,
}

/// A state whose stored original stays as it is.
#[derive(Debug, Clone)]
pub struct Refused {
    pub state: String,
    pub message: String,
    pub needs_new_answer: bool,
}

pub struct Chrome<'a> {
    pub(super) runner: Runner<'a>,
    /// In the order of the states file.
    pub(super) states: &'a [Result<Sealed<'a>, Check>],
}

/// Runs today's code, unrecorded, and compares its scenes. There is a check for each state, in the file's order.
pub fn check(workspace: &Workspace, options: &Options, progress: Progress) -> Result<Vec<Check>> {
    let states = States::load(workspace)?;
    let unsealed: Option<Vec<_>> = load(workspace, &states, options)?.into_iter().map(Result::err).collect();
    match unsealed {
        Some(checks) => Ok(checks),
        None => with_chrome(workspace, options, async |chrome| chrome.check(progress).await),
    }
}

/// Records each state that has a seal into `traces`. Read them through `workspace.divert(TRACES, traces)`.
pub fn record(
    workspace: &Workspace,
    options: &Options,
    code: Code,
    traces: &Utf8Path,
    progress: Progress,
) -> Result<Vec<Recorded>> {
    let mut options = options.clone();
    // The last capture, which may name the bundles, is among the workspace's own traces.
    let config = Config::load(workspace)?;
    if config.bundles.is_empty() {
        options.launch.bundles = bundles::named(workspace, &options.launch.bundles, &config);
    }
    std::fs::create_dir_all(traces).with_context(|| format!("could not make {traces}"))?;
    let aside = workspace.divert(TRACES, traces.to_owned());
    with_chrome(&aside, &options, async |chrome| chrome.record(code, progress).await)
}

/// Makes today's files the stored original of each state, and their scenes its expectation. The caller holds the lock.
pub fn accept(workspace: &Workspace, options: &Options, reason: &str) -> Result<Vec<Refused>> {
    with_chrome(workspace, options, async |chrome| chrome.accept(reason).await)
}

/// Opens Chrome for the states of `options`.
pub fn with_chrome<T>(
    workspace: &Workspace,
    options: &Options,
    work: impl AsyncFnOnce(&Chrome) -> Result<T>,
) -> Result<T> {
    let written = States::load(workspace)?;
    let states = load(workspace, &written, options)?;
    let launch = Launch { is_plain: true, ..launch_or_pinned(workspace, &options.launch)? };
    let originals = states.iter().flatten().map(|state| &state.seal.original).collect();
    let needs = Needs {
        live: Vec::new(),
        sealed: Some(originals),
        today: options.today,
        display: Display::Headless,
        locks: false,
    };
    tracepin_process::block_on(tracepin_process::unless_interrupted(async {
        let session = Session::open(workspace, &launch, &written, needs).await?;
        work(&Chrome { runner: Runner::new(&session, jobs_or_default(options.jobs))?, states: &states }).await
    }))
}

/// Flags such as `--url` are not given again to a command that only checks.
pub fn launch_or_pinned(workspace: &Workspace, launch: &Launch) -> Result<Launch> {
    let is_given = launch.mode.is_some() || launch.url.is_some();
    let pinned = Manifest::exists(workspace).then(|| Manifest::load(workspace)).transpose()?;
    let configured = Config::load(workspace)?.app;
    let Some(Manifest { app, .. }) = pinned.filter(|_| !is_given) else { return Ok(launch.clone()) };
    let url = app.url.filter(|_| app.serve.is_none() && configured.url.is_none() && configured.mode.is_none());
    // Replay builds nothing for a folder, though it may have got a Vite config since.
    let is_kept = |mode: &Mode| *mode == Mode::Dev || (*mode == Mode::Static && configured.mode.is_none());
    let mode = app.mode.filter(|mode| is_kept(mode) && configured.url.is_none());
    Ok(Launch { url, mode, ..launch.clone() })
}

fn load<'a>(workspace: &Workspace, states: &'a States, options: &Options) -> Result<Vec<Result<Sealed<'a>, Check>>> {
    let seals = Seals::pinned(workspace);
    states.chains(&options.states)?.into_iter().map(|chain| Sealed::load(&seals, &Chain(chain))).collect()
}

impl<'a> Chrome<'a> {
    /// See [`check`].
    pub async fn check(&self, progress: Progress<'_>) -> Result<Vec<Check>> {
        let runner = &self.runner;
        let sealed: Vec<_> = self.states.iter().flatten().collect();
        let count = counter(sealed.len(), progress);
        let walks = judge::plan(runner, &sealed);
        let checks = try_join_all(walks.iter().map(async |walk| {
            let runs = judge::run_walk(runner, &sealed, walk).await?;
            try_join_all(runs.iter().map(async |(index, run)| {
                judge::check(runner, sealed[*index], run, &sealed).await.inspect(|_| count())
            }))
            .await
        }));
        let mut checks = checks.await?.concat();
        circumstances::pass_up(&mut checks, &Vec::from_iter(sealed.iter().map(|state| &state.chain)));
        let of_state = |state: &Result<Sealed, Check>| match state {
            Ok(state) => checks.iter().find(|check| check.state == state.chain.id()).cloned(),
            Err(unsealed) => Some(unsealed.clone()),
        };
        Ok(self.states.iter().filter_map(of_state).collect())
    }

    /// Writes to the traces of the workspace that Chrome was opened for, so that one must be diverted.
    pub async fn record(&self, code: Code, progress: Progress<'_>) -> Result<Vec<Recorded>> {
        let sealed: Vec<_> = self.states.iter().flatten().collect();
        let count = counter(sealed.len(), progress);
        let record = async |Sealed { chain, seal, .. }: &Sealed<'_>| {
            let Recording { run, sink, trace } = self.runner.record(chain, &seal.inputs, &seal.original, code).await?;
            if let Some(ending) = run.seen.ending {
                sink.end(trace, ending.snapshot)?.0.commit()?;
            }
            count();
            let failure = run.failure.map(|stop| stop.message);
            anyhow::Ok(Recorded {
                state: chain.id().to_owned(),
                failure,
                marks: run.seen.marks,
                screenshot: run.screenshot,
            })
        };
        try_join_all(sealed.into_iter().map(record)).await
    }

    /// See [`accept`].
    pub async fn accept(&self, reason: &str) -> Result<Vec<Refused>> {
        let session = self.runner.session;
        let seals = Seals::pinned(&session.workspace);
        let mut refused = Vec::new();
        for taken in try_join_all(self.states.iter().flatten().map(|state| self.take(state))).await? {
            match taken {
                Ok(seal) => {
                    session.site.bodies.store(&seal, &seals)?;
                    seals.save(&Seal { accepted: Some(reason.to_owned()), ..seal })?;
                }
                Err(refusal) => refused.push(refusal),
            }
        }
        seals.remove_unused_bodies(&Manifest::load(&session.workspace)?.tapes)?;
        Ok(refused)
    }

    /// A sealed tour that has gone through a state's steps. Feed it more with [`Tour::step`], look with
    /// [`Tour::seen`], and end it with [`Tour::close`].
    pub async fn tour(&self, state: &str, code: Code) -> Result<Tour<'a>> {
        let state = self.sealed(state)?;
        let mut tour = Tour::open(self.runner.session, state.course(code)).await?;
        let reach = async {
            tour.load(&state.chain.0).await?;
            for (step, place) in steps_of(&state.chain.0) {
                tour.step(step, &place).await?;
            }
            anyhow::Ok(())
        };
        if let Err(error) = reach.await {
            tour.close().await;
            return Err(error);
        }
        Ok(tour)
    }

    /// Each distinct difference between what two tours of a state have seen, under that state's masks.
    pub fn differences(&self, state: &str, original: &Seen, today: &Seen) -> Result<Vec<Difference>> {
        let unsteady = &self.sealed(state)?.seal.unsteady;
        Ok(self.runner.judge.compare(state, original.side(), today.side(), unsteady)?.differences())
    }

    fn sealed(&self, id: &str) -> Result<&'a Sealed<'a>> {
        match self.states.iter().flatten().find(|state| state.chain.id() == id) {
            Some(state) => Ok(state),
            None => bail!("state {id} has no recording that can run sealed\nhelp: run `tracepin pin`"),
        }
    }

    async fn take(&self, state: &Sealed<'_>) -> Result<Result<Seal, Refused>> {
        let (runner, Sealed { chain, seal, .. }) = (&self.runner, state);
        let refuse =
            |message, needs_new_answer| Ok(Err(Refused { state: chain.id().into(), message, needs_new_answer }));
        let today = runner.run(chain, state.course(Code::Today)).await?;
        let check = judge::check_as_recorded(runner, state, &today).await?;
        if let Some(request) = check.unanswered.first() {
            let help = "help: record it live again with `tracepin pin --reason=<text>`";
            return refuse(format!("the recording has no answer to {request}\n{help}"), true);
        }
        if let Some(stop) = today.failure {
            return refuse(stop.message, false);
        }
        let Seen { mut inputs, mut files, .. } = today.seen;
        runner.swap(chain, &mut inputs, &mut files).more(Vec::new())?;
        let original = runner.original(chain, files);
        // What is stored must run by itself, and twice alike.
        let taken = Sealed { chain: chain.clone(), seal: Seal { inputs, original, ..seal.clone() }, digest: None };
        let run = || runner.run(chain, taken.course(Code::Stored));
        let (first, second) = tokio::try_join!(run(), run())?;
        if let Some(stop) = first.failure.or(second.failure) {
            return refuse(stop.message, false);
        }
        let unsteady = runner.judge.compare(chain.id(), first.seen.side(), second.seen.side(), &[])?.unsteady();
        let Seen { steps, ending, inputs, .. } = first.seen;
        let series = Series { steps, ending: ending.unwrap_or_default().scene };
        Ok(Ok(Seal { inputs, series, unsteady, ..taken.seal }))
    }
}

fn counter(all: usize, progress: Progress<'_>) -> impl Fn() {
    let done = Cell::new(0);
    progress(0, all);
    move || {
        done.set(done.get() + 1);
        progress(done.get(), all);
    }
}
