//! Runs tours side by side, each from the entry to the end of a state.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use tokio::sync::Semaphore;
use tracepin_browser::network::Code;
use tracepin_browser::scene::Judge;
use tracepin_browser::secrets::{Found, Secret, Secrets, Suspect, Swap, without_tokens};
use tracepin_browser::session::Session;
use tracepin_browser::sink::{Sink, Trace};
use tracepin_browser::tour::{Course, Seen, Tour};
use tracepin_browser::visit::steps_of;
use tracepin_format::inputs::{Inputs, SecretKind};
use tracepin_format::seal::{File, Original, conditions};
use tracepin_format::series::Difference;
use tracepin_format::states::State;
use tracepin_format::trace;
use url::Position;

use crate::edited_uses::EditedUses;

/// A state's ancestors from the first, then the state itself.
#[derive(Debug, Clone)]
pub struct Chain<'a>(pub Vec<&'a State>);

pub struct Runner<'a> {
    pub session: &'a Session,
    pub judge: Judge,
    pub jobs: usize,
    pub(crate) edited_uses: EditedUses,
    turns: Semaphore,
    shared: RefCell<BTreeSet<Suspect>>,
}

pub struct Run {
    pub seen: Seen,
    pub failure: Option<Stop>,
    /// How a recorded state ended, or where a live one failed.
    pub screenshot: Option<Vec<u8>>,
}

/// A step that failed. The snapshot counts as the last step.
#[derive(Debug, Clone)]
pub struct Stop {
    pub step: usize,
    pub message: String,
}

/// A recorded run, whose trace has yet to be ended.
pub struct Recording {
    pub run: Run,
    pub sink: Arc<Sink>,
    pub trace: Trace,
}

impl Stop {
    pub fn as_difference(&self, state: &str, place: &str, recorded: &str) -> Difference {
        let (state, r#where, recorded) = (state.into(), place.into(), recorded.into());
        Difference { state, step: self.step, scene: None, r#where, recorded, replayed: self.message.clone() }
    }
}

impl<'a> Chain<'a> {
    pub fn state(&self) -> &'a State {
        self.0[self.0.len() - 1]
    }

    pub fn id(&self) -> &'a str {
        &self.state().id
    }

    pub fn length(&self) -> usize {
        self.0.iter().map(|state| state.steps.len()).sum()
    }

    pub fn login(&self) -> Option<&'a String> {
        self.0.iter().rev().find_map(|state| state.login.as_ref())
    }
}

impl<'a> Runner<'a> {
    pub fn new(session: &'a Session, jobs: usize) -> Result<Self> {
        Ok(Self {
            session,
            judge: Judge::new(&session.config)?,
            jobs,
            edited_uses: EditedUses::default(),
            turns: Semaphore::new(jobs),
            shared: RefCell::default(),
        })
    }

    /// An error is a fault of Chrome's or of tracepin's. What is the app's or the state's is in the run.
    pub async fn run(&self, chain: &Chain<'_>, course: Course) -> Result<Run> {
        Ok(Box::pin(self.run_past(chain, course, &[])).await?.0)
    }

    /// Also ends the given ancestors on the way. One has no run if it cannot be ended without changing what follows.
    pub async fn run_past(
        &self,
        chain: &Chain<'_>,
        course: Course,
        ancestors: &[&Chain<'_>],
    ) -> Result<(Run, Vec<Option<Run>>)> {
        let _turn = self.turns.acquire().await?;
        let since = Instant::now();
        let is_live = course.sealed.is_none();
        let mut tour = Tour::open(self.session, course).await?;
        let mut passed: Vec<Option<Run>> = ancestors.iter().map(|_| None).collect();
        let mut run = Box::pin(walk(&mut tour, chain, ancestors, &mut passed)).await;
        let sound = tour.visit.check();
        if is_live && sound.is_ok() && run.failure.is_some() {
            self.explain(&tour, chain, &mut run).await?;
        }
        tour.close().await;
        tracing::debug!("ran {} steps of {} in {:?}", run.seen.steps.len(), chain.id(), since.elapsed());
        // A Chrome that hangs looks like a slow step, until it fails to close the page.
        self.session.browser.gone.check().and(sound)?;
        for (ancestor, passed) in ancestors.iter().zip(&mut passed) {
            // The last step's failure may be that of the snapshot, which is not the ancestor's.
            let is_shared = |stop: &Stop| stop.step <= ancestor.length() && stop.step >= run.seen.steps.len();
            if run.failure.as_ref().is_some_and(is_shared) {
                let Run { seen, failure, screenshot } = &run;
                *passed = Some(Run { seen: seen.clone(), failure: failure.clone(), screenshot: screenshot.clone() });
            }
        }
        Ok((run, passed))
    }

    /// A sealed run under the recorder.
    pub async fn record(
        &self,
        chain: &Chain<'_>,
        inputs: &Inputs,
        original: &Original,
        code: Code,
    ) -> Result<Recording> {
        let _turn = self.turns.acquire().await?;
        let session = self.session;
        let mut header = session.header(chain.id());
        if code == Code::Stored {
            (header.bundles, header.root) = (original.bundles.clone(), original.root.clone());
        }
        let trace = Trace::create(&trace::path(&session.workspace, chain.id()), header)?;
        let secrets = Found::sealed(session.secrets.patterns.clone(), inputs.stand_ins.keys().cloned().collect());
        let sink = Arc::new(Sink::new(session.rewriter.clone(), session.config.limits, Some(trace), secrets));
        let course = Course { sink: Some(sink.clone()), ..Course::sealed(chain.id(), inputs, original, code) };
        let mut tour = Tour::open(session, course).await?;
        let mut run = Box::pin(walk(&mut tour, chain, &[], &mut [])).await;
        let sound = tour.visit.check();
        let trace = sink.take();
        // After the trace has ended, so that nothing that it stirs is recorded.
        let has_secret = |text: &str| sink.has_secret(text);
        run.screenshot = tour.visit.screenshot(sink.has_secrets().then_some(&has_secret)).await.ok();
        tour.close().await;
        session.browser.gone.check().and(sound)?;
        Ok(Recording { run, trace: trace?, sink })
    }

    /// Today's code, as far as a run of this state has loaded it.
    pub fn original(&self, chain: &Chain<'_>, mut files: BTreeMap<String, File>) -> Original {
        let session = self.session;
        let refused = session.rewriter.scripts.refused();
        for (path, file) in &mut files {
            let name = file.source.as_ref().map_or(path, |source| &source.file);
            file.is_replayed &= refused.iter().all(|refusal| refusal.file != *name);
        }
        Original {
            entry: without_tokens(&session.entry_of(&chain.0)[Position::BeforePath..]),
            root: session.site.address.root.clone(),
            bundles: session.bundles(),
            conditions: conditions(&chain.0),
            snapshot: chain.state().snapshot.clone(),
            files,
        }
    }

    pub fn swap<'b>(
        &'b self,
        chain: &Chain<'b>,
        inputs: &'b mut Inputs,
        files: &'b mut BTreeMap<String, File>,
    ) -> Swap<'b> {
        Swap::new(self.session, &chain.0, inputs, files)
    }

    /// A value that one state shows to be a secret is one in every state that gets it.
    pub fn share(&self, secrets: &[Secret]) {
        let shared = secrets.iter().filter(|secret| secret.is_unmistakable() && secret.kind != SecretKind::Pattern);
        self.shared.borrow_mut().extend(shared.map(|it| Suspect::new(it.kind, &it.name, &it.value)));
    }

    pub fn shared(&self) -> Vec<Suspect> {
        self.shared.borrow().iter().cloned().collect()
    }

    /// A live run has met the real secrets, so they are looked for before anything of its failure is shown.
    async fn explain(&self, tour: &Tour<'_>, chain: &Chain<'_>, run: &mut Run) -> Result<()> {
        let Seen { mut inputs, mut files, clues, .. } = run.seen.clone();
        let found = self.swap(chain, &mut inputs, &mut files).find_all(&clues, self.shared())?;
        let mut secrets = Secrets::default();
        found.iter().filter(|secret| secret.is_searched).for_each(|secret| secrets.add(&secret.value, "[secret]"));
        let has_secret = |text: &str| secrets.hide(text) != text;
        run.screenshot = tour.visit.screenshot((!found.is_empty()).then_some(&has_secret)).await.ok();
        if let Some(Stop { message, .. }) = &mut run.failure {
            *message = secrets.hide(message);
        }
        Ok(())
    }
}

async fn walk(tour: &mut Tour<'_>, chain: &Chain<'_>, ancestors: &[&Chain<'_>], passed: &mut [Option<Run>]) -> Run {
    let mut done = 0;
    let steps = async {
        tour.load(&chain.0).await?;
        let mut steps = steps_of(&chain.0);
        loop {
            for (ancestor, passed) in ancestors.iter().zip(&mut *passed).filter(|(it, _)| it.length() == done) {
                let ending = tour.end_in_passing(ancestor.state().snapshot.as_deref()).await?;
                *passed = ending.map(|ending| Run { seen: tour.seen(Some(ending)), failure: None, screenshot: None });
            }
            let Some((step, place)) = steps.next() else { break };
            done += 1;
            tour.step(step, &place).await?;
        }
        tour.end(chain.state().snapshot.as_deref()).await
    };
    match steps.await {
        Ok(ending) => Run { seen: tour.seen(Some(ending)), failure: None, screenshot: None },
        Err(error) => Run {
            seen: tour.seen(None),
            failure: Some(Stop { step: done, message: format!("{error:#}") }),
            screenshot: None,
        },
    }
}
