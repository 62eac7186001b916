//! Takes each state the way that fits it: sealed if it has been recorded before, and otherwise live.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, bail};
use futures::future::join_all;
use futures::{StreamExt, TryStreamExt};
use tracepin_app::moved;
use tracepin_browser::chrome::Display;
use tracepin_browser::jobs_or_default;
use tracepin_browser::session::{Needs, Session, Today};
use tracepin_browser::tour::{Course, Seen};
use tracepin_browser::visit::screenshot_path;
use tracepin_format::config::Config;
use tracepin_format::layout::{STATES, Workspace};
use tracepin_format::seal::{Check, Outcome};
use tracepin_format::seals::Seals;
use tracepin_format::states::States;
use tracepin_format::trace;

use super::options::{Capture, Failure, Refresh, Report};
use super::store::{self, Kept, Reached, with_screenshot};
use super::{findings, real_time, seal};
use crate::runner::{Chain, Run, Runner};
use crate::sealed::judge::{self, Sealed};
use crate::walks::{self, Walk};

/// What has become of the states so far.
struct Tally<'a> {
    progress: &'a dyn Fn(usize, usize),
    all: usize,
    outcomes: BTreeMap<String, Result<Reached>>,
    /// How each state compares with its pinned scenes.
    checks: BTreeMap<String, Check>,
    live: BTreeSet<String>,
    /// Until a bundle has loaded, `--bundle` may be a mistake that should not cost the earlier traces.
    held: Vec<(String, Kept)>,
    scripts: BTreeSet<(String, bool)>,
}

struct Pass<'a, 'b> {
    runner: Runner<'a>,
    options: &'a Capture,
    tally: &'a RefCell<Tally<'b>>,
}

/// `progress` hears how many states are done, of how many.
pub fn capture(workspace: &Workspace, options: &Capture, progress: &dyn Fn(usize, usize)) -> Result<Report> {
    let mut options = options.clone();
    if options.launch.bundles.is_empty() {
        options.launch.bundles = moved::bundles(workspace)?.unwrap_or_default();
    }
    let (options, states) = (&options, States::load(workspace)?);
    let chains: Vec<_> = options.chains(&states)?.into_iter().map(Chain).collect();
    let config = Config::load(workspace)?;
    if config.scenes.real_time && !config.secrets.fields.is_empty() {
        bail!(findings::fields_need_a_seal());
    }
    let is_real_time = options.real_time || config.scenes.real_time;
    let mut tally = Tally::new(chains.len(), progress);
    let (sealed, mut live) = sort(workspace, options, &chains, is_real_time, &mut tally)?;
    let tally = RefCell::new(tally);
    let jobs = jobs_or_default(options.jobs);
    let open = async |live: &[Chain<'_>], sealed: &[Sealed<'_>], today| {
        let sealed = (!is_real_time).then(|| sealed.iter().map(|state| &state.seal.original).collect());
        let live = live.iter().flat_map(|chain| chain.0.clone()).collect();
        Session::open(
            workspace,
            &options.launch,
            &states,
            Needs { live, sealed, today, display: Display::Headless, locks: true },
        )
        .await
    };

    tracepin_process::block_on(tracepin_process::unless_interrupted(async {
        let mut session = open(&live, &sealed, Today::Build).await?;
        progress(0, chains.len());
        let pass = Pass { runner: Runner::new(&session, jobs)?, options, tally: &tally };
        let unanswered = pass.sealed(&sealed).await?;
        if is_real_time {
            pass.real_time(&live).await?
        } else {
            pass.live(&live).await?
        }
        live = unanswered;
        // These need the app's server, and their secrets.
        if !live.is_empty() && session.browser.gone.check().is_ok() {
            drop(session);
            session = open(&live, &[], Today::Built).await?;
            Pass { runner: Runner::new(&session, jobs)?, options, tally: &tally }.live(&live).await?;
        }
        let mut report = tally.borrow_mut().report(&session, &states)?;
        report.warnings.extend((is_real_time && !report.secrets.is_empty()).then(findings::hidden_afterwards));
        store::tidy(workspace, &states, options.states.is_empty() && report.is_clean());
        Ok(report)
    }))
}

/// Walks the states live with no recorder, and leaves the traces as they are.
pub fn rehearse(workspace: &Workspace, options: &Capture) -> Result<Report> {
    let states = States::load(workspace)?;
    let chains: Vec<_> = options.chains(&states)?.into_iter().map(Chain).collect();
    let live = chains.iter().flat_map(|chain| chain.0.clone()).collect();
    tracepin_process::block_on(tracepin_process::unless_interrupted(async {
        let session = Session::open(workspace, &options.launch, &states, Needs::servers(live)).await?;
        let runner = Runner::new(&session, jobs_or_default(options.jobs))?;
        let snapshot = async |chain: &Chain<'_>| {
            if options.real_time || session.config.scenes.real_time {
                return Ok(real_time::plain(&session, chain).await?.snapshot);
            }
            let Run { seen, failure, .. } = runner.run(chain, Course::live(&session, &chain.0)?).await?;
            let snapshot = session.secrets.hide_in(seen.ending.unwrap_or_default().snapshot);
            failure.map_or(Ok(snapshot), |stop| Err(anyhow!(stop.message)))
        };
        let runs = futures::stream::iter(&chains).map(async |chain| (chain.id().to_owned(), snapshot(chain).await));
        let mut runs: BTreeMap<_, _> = runs.buffer_unordered(runner.jobs).collect().await;
        let mut report = Report::default();
        for id in states.states.iter().map(|state| &state.id) {
            add(
                &mut report,
                id,
                runs.remove(id).map(|run| run.map(|snapshot| Reached { snapshot, ..Reached::default() })),
            );
        }
        Ok(report)
    }))
}

/// The states to run sealed, and those to run live. With `--refresh`, a pinned state is among both.
fn sort<'a>(
    workspace: &Workspace,
    options: &Capture,
    chains: &[Chain<'a>],
    is_real_time: bool,
    tally: &mut Tally,
) -> Result<(Vec<Sealed<'a>>, Vec<Chain<'a>>)> {
    let (mut sealed, mut live) = (Vec::new(), Vec::new());
    let refreshes = options.refresh == Refresh::Always;
    for chain in chains {
        let _ = std::fs::remove_file(workspace.path(screenshot_path(chain.id())));
        let pinned = match Sealed::load(&Seals::pinned(workspace), chain) {
            _ if is_real_time => Err(Check::new(chain.id(), None, Outcome::NoSeal)),
            // That is how a damaged seal is replaced.
            Err(_) if refreshes => Err(Check::new(chain.id(), None, Outcome::NoSeal)),
            loaded => loaded?,
        };
        let known = pinned.or_else(|check| {
            tally.checks.insert(chain.id().to_owned(), check);
            last_captured(workspace, options, chain).filter(|_| !refreshes && !is_real_time).ok_or(())
        });
        if refreshes || known.is_err() {
            live.push(chain.clone());
        }
        sealed.extend(known);
    }
    Ok((sealed, live))
}

/// The seal of a capture that has yet to be pinned, if the app is still opened the same way.
fn last_captured<'a>(workspace: &Workspace, options: &Capture, chain: &Chain<'a>) -> Option<Sealed<'a>> {
    let then = trace::header(&trace::path(workspace, chain.id())).ok()?.app;
    let config = Config::load(workspace).ok()?;
    let now = tracepin_app::site::plan(workspace, &config, options.launch.mode, options.launch.url.as_deref()).ok()?;
    let url = now.url.as_deref().and_then(tracepin_browser::without_login);
    let sealed = Sealed::load(&Seals::captured(workspace), chain).ok()?.ok()?;
    ((then.mode, then.url) == (now.mode, url)).then_some(Sealed { digest: None, ..sealed })
}

impl Pass<'_, '_> {
    /// Returns the states that need a new answer, and may have one.
    async fn sealed<'b>(&self, states: &[Sealed<'b>]) -> Result<Vec<Chain<'b>>> {
        let states: Vec<_> = states.iter().collect();
        // Only a pinned seal is an expectation. Any other just spares the server.
        let pinned = Vec::from_iter(states.iter().copied().filter(|state| state.digest.is_some()));
        let unanswered = RefCell::new(Vec::new());
        let take = async |state: &Sealed<'b>, run: Run| {
            let is_pinned = state.digest.is_some();
            let mut lacking = run.seen.unanswered.clone();
            if is_pinned {
                let check = judge::check(&self.runner, state, &run, &pinned).await?;
                lacking.clone_from(&check.unanswered);
                self.tally.borrow_mut().checks.insert(check.state.clone(), check);
            }
            match (self.options.refresh, run.failure) {
                (Refresh::Always, _) => Ok(None),
                (Refresh::Never, _) if is_pinned && !lacking.is_empty() => bail!(findings::needs_new_answer(&lacking)),
                (_, failure) if !lacking.is_empty() || (failure.is_some() && !is_pinned) => {
                    unanswered.borrow_mut().push(state.chain.clone());
                    Ok(None)
                }
                (_, Some(stop)) => bail!(stop.message),
                (_, None) => seal::record(&self.runner, &state.chain, run.seen, Some(&state.seal)).await.map(Some),
            }
        };
        let walk = async |walk: &Walk| match judge::run_walk(&self.runner, &states, walk).await {
            Ok(runs) => {
                let taken = runs.into_iter().map(async |(index, run)| {
                    let outcome = take(states[index], run).await.transpose();
                    outcome.map_or(Ok(()), |outcome| self.done(&states[index].chain, outcome))
                });
                join_all(taken).await.into_iter().collect()
            }
            Err(error) => self.all_failed(walk, |index| &states[index].chain, &error),
        };
        self.each(&judge::plan(&self.runner, &states), walk).await?;
        Ok(unanswered.take())
    }

    /// A state's ancestors take their inputs from its run, so no server gets the same "random" id twice.
    async fn live(&self, chains: &[Chain<'_>]) -> Result<()> {
        let Runner { session, .. } = self.runner;
        let chains: Vec<_> = chains.iter().collect();
        self.tally.borrow_mut().live.extend(chains.iter().map(|chain| chain.id().to_owned()));
        let reached = RefCell::new(BTreeMap::new());
        let take = async |chain: &Chain<'_>, run: Option<Run>| {
            let run = match run {
                Some(run) => run,
                None => self.runner.run(chain, Course::live(session, &chain.0)?).await?,
            };
            let Some(stop) = run.failure else {
                reached.borrow_mut().insert(chain.id().to_owned(), run.seen.clone());
                return seal::record(&self.runner, chain, run.seen, None).await;
            };
            let passes = real_time::plain(session, chain).await.is_ok();
            session.browser.gone.check()?;
            let message = if passes { findings::fails_when_held(&stop.message) } else { stop.message };
            Err(with_screenshot(&session.workspace, chain.id(), message, run.screenshot.as_ref()))
        };
        let walk = async |walk: &Walk| {
            let last = chains[walk.last];
            let ancestors: Vec<_> = walk.passed.iter().map(|&index| chains[index]).collect();
            let runs = async { self.runner.run_past(last, Course::live(session, &last.0)?, &ancestors).await };
            match runs.await {
                Ok((run, passed)) => {
                    let all = [(last, Some(run))].into_iter().chain(ancestors.iter().copied().zip(passed));
                    join_all(all.map(async |(chain, run)| self.done(chain, take(chain, run).await)))
                        .await
                        .into_iter()
                        .collect()
                }
                Err(error) => self.all_failed(walk, |index| chains[index], &error),
            }
        };
        self.each(&walks::plan(&chains, &session.config.scenes, |_, _| true), walk).await?;
        let mut reached = reached.take();
        for chain in chains {
            if let Some(seen) = reached.remove(chain.id()) {
                self.swap_late_secrets(chain, seen).await?;
            }
        }
        Ok(())
    }

    /// Records a state again if it got a value that only a later state showed to be a secret.
    async fn swap_late_secrets(&self, chain: &Chain<'_>, live: Seen) -> Result<()> {
        let mut late = self.runner.shared();
        if let Some(Ok(reached)) = self.tally.borrow().outcomes.get(chain.id()) {
            late.retain(|suspect| !reached.swapped.contains(&suspect.value));
        }
        let (mut inputs, mut files) = (live.inputs.clone(), live.files.clone());
        if self.runner.swap(chain, &mut inputs, &mut files).secrets_among(late)?.is_empty() {
            return Ok(());
        }
        // If it fails now, what it stored before must not stay.
        store::discard(&self.runner.session.workspace, chain.id());
        self.done(chain, seal::record(&self.runner, chain, live, None).await)
    }

    async fn real_time(&self, chains: &[Chain<'_>]) -> Result<()> {
        let Runner { session, .. } = self.runner;
        let chains: Vec<_> = chains.iter().collect();
        self.tally.borrow_mut().live.extend(chains.iter().map(|chain| chain.id().to_owned()));
        let walk = async |walk: &Walk| {
            let chain = chains[walk.last];
            self.done(chain, real_time::record(session, chain, self.options.check).await)
        };
        self.each(&walks::plan(&chains, &session.config.scenes, |_, _| false), walk).await
    }

    /// Once Chrome has ended, the walks that have not begun are skipped.
    async fn each(&self, walks: &[Walk], run: impl AsyncFn(&Walk) -> Result<()>) -> Result<()> {
        let gone = &self.runner.session.browser.gone;
        let hopeful = walks.iter().enumerate().filter(|(index, _)| *index == 0 || gone.check().is_ok());
        futures::stream::iter(hopeful).map(|(_, walk)| run(walk)).buffer_unordered(self.runner.jobs).try_collect().await
    }

    fn all_failed<'b>(&self, walk: &Walk, chain: impl Fn(usize) -> &'b Chain<'b>, error: &anyhow::Error) -> Result<()> {
        let mut all = [&walk.last].into_iter().chain(&walk.passed);
        all.try_for_each(|&index| self.done(chain(index), Err(anyhow!("{error:#}"))))
    }

    /// An error here ends the whole capture.
    fn done(&self, chain: &Chain, outcome: Result<(Reached, Kept)>) -> Result<()> {
        let session = self.runner.session;
        session.rewriter.fault.check()?;
        let tally = &mut *self.tally.borrow_mut();
        let id = chain.id().to_owned();
        let outcome = outcome.map(|(reached, kept)| {
            tally.scripts.extend(kept.scripts.iter().cloned());
            tally.held.push((id.clone(), kept));
            reached
        });
        tally.outcomes.insert(id, outcome);
        if tally.scripts.iter().any(|(_, is_bundle)| *is_bundle) {
            for (id, kept) in std::mem::take(&mut tally.held) {
                let unchecked = Check::new(&id, None, Outcome::NoSeal);
                if let Err(error) = kept.commit(session, tally.checks.get(&id).unwrap_or(&unchecked)) {
                    tally.outcomes.insert(id, Err(error));
                }
            }
        }
        (tally.progress)(tally.outcomes.len(), tally.all);
        Ok(())
    }
}

impl<'a> Tally<'a> {
    fn new(all: usize, progress: &'a dyn Fn(usize, usize)) -> Self {
        let (outcomes, checks, live, held, scripts) = Default::default();
        Self { progress, all, outcomes, checks, live, held, scripts }
    }

    fn report(&mut self, session: &Session, states: &States) -> Result<Report> {
        let refused = session.rewriter.scripts.refused();
        let scripts = self.scripts.iter().map(|(script, _)| script).chain(refused.iter().map(|refusal| &refusal.file));
        let scripts: Vec<_> = scripts.map(String::as_str).collect();
        let unloaded = session.site.bundles.unmatched(&scripts);
        if !self.held.is_empty() {
            if let Some(refusal) = refused.iter().find(|refusal| session.site.bundles.matches(&refusal.file)) {
                bail!("{}", refusal.message);
            }
            let failed = self.outcomes.iter().filter_map(|(id, outcome)| {
                Some(format!("state {id} failed: {}", outcome.as_ref().err()?.to_string().lines().next()?))
            });
            bail!(
                "the page never loaded {}\n  - opened {}{}{}\nhelp: name a script that it loads with --bundle, or add a \
                 state that loads this one to {STATES}",
                unloaded.join(", "),
                session.entry.path(),
                findings::list(scripts.iter().map(|script| format!("loaded {script}"))),
                findings::list(failed),
            );
        }
        let warnings = session.rewriter.maps.warnings();
        let mut report = Report { bundles: session.bundles(), refused, warnings, ..Report::default() };
        if self.outcomes.values().all(Result::is_ok) {
            report
                .warnings
                .extend(unloaded.iter().map(|bundle| format!("no state loaded {bundle}, so it gets no tests")));
        }
        for id in states.states.iter().map(|state| &state.id) {
            add(&mut report, id, self.outcomes.remove(id));
            report.live_states.extend(self.live.take(id));
            report.checks.extend(self.checks.remove(id).filter(|check| check.seal.is_some()));
        }
        Ok(report)
    }
}

fn add(report: &mut Report, id: &str, outcome: Option<Result<Reached>>) {
    let Some(outcome) = outcome else { return report.skipped_states.push(id.to_owned()) };
    report.attempted_states.push(id.to_owned());
    let messages = match outcome {
        Ok(Reached { snapshot, findings, warnings, secrets, stored, masked, .. }) => {
            report.stored.add(stored);
            seal::add(&mut report.secrets, secrets);
            report.completed_states.push(id.to_owned());
            report.snapshots.insert(id.to_owned(), snapshot);
            let new: Vec<_> = warnings.into_iter().filter(|warning| !report.warnings.contains(warning)).collect();
            report.warnings.extend(new);
            report.masked += masked;
            findings
        }
        Err(error) => vec![format!("{error:#}")],
    };
    report.failures.extend(messages.into_iter().map(|message| Failure { state: id.to_owned(), message }));
}
