//! Runs a state's steps under circumstances that the recording did not have, where an edit could show only there.
//!
//! No expectation is stored for these. Each finding comes from running the stored original beside today's code.

mod comparing;
mod failures;
mod gaps;
mod kept;
mod keys;
mod races;
mod surroundings;
mod texts;
mod typing;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use futures::future::try_join_all;
use serde_json::Value;
use tracepin_app::topics::{Topic, Uses};
use tracepin_browser::Patience;
use tracepin_browser::network::{Code, Content};
use tracepin_browser::tour::{Course, Seen};
use tracepin_browser::visit::steps_of;
use tracepin_format::inputs::{Answer, Reply, Request};
use tracepin_format::layout::Workspace;
use tracepin_format::seal::{Check, File};
use tracepin_format::seals::Seals;
use tracepin_format::series::{Difference, Edit, Event, EventKind, StepScenes};
use tracepin_format::states::{State, States, Step};

use self::kept::Kept;
use super::judge::Sealed;
use crate::runner::{Chain, Run, Runner};

type Files = BTreeMap<String, File>;

struct Versions<'a> {
    runner: &'a Runner<'a>,
    state: &'a Sealed<'a>,
    /// Under the recorded circumstances.
    today: &'a Seen,
    /// What differs under those.
    known: &'a [Difference],
}

/// It runs beside `known` differences too, since accepting those would make today's code the original.
pub async fn differences(
    runner: &Runner<'_>,
    state: &Sealed<'_>,
    today: &Seen,
    known: &[Difference],
) -> Result<Vec<(Topic, Difference)>> {
    let versions = Versions { runner, state, today, known };
    let recorded = &state.seal.original.files;
    let uses = Uses::between(&versions.own_code(recorded, &today.files)?, &versions.own_code(&today.files, recorded)?);
    let topics = uses.topics();
    if topics.is_empty() || versions.is_continued()? {
        return Ok(Vec::new());
    }
    let runs = topics.iter().map(async |&topic| {
        let found = match topic {
            Topic::Region => surroundings::in_other_regions(&versions).await?,
            Topic::Questions if !surroundings::has_question(&today.steps) => Vec::new(),
            Topic::Targets if !steps_of(&state.chain.0).any(|(step, _)| matches!(step, Step::Click { .. })) => {
                Vec::new()
            }
            Topic::Scrolling | Topic::Sizes | Topic::Targets | Topic::Questions | Topic::Storage => {
                surroundings::for_topic(&versions, topic).await?
            }
            Topic::Keys => keys::with_other_keys(&versions).await?,
            Topic::Insertion if topics.contains(&Topic::Escaping) => Vec::new(),
            Topic::Escaping | Topic::Insertion => {
                [texts::with_signs(&versions).await?, typing::with_other_texts(&versions, topic, &topics).await?]
                    .concat()
            }
            Topic::Requests => {
                [failures::with_failing_requests(&versions).await?, races::with_stale_answer(&versions).await?].concat()
            }
            Topic::Gaps => gaps::with_gaps(&versions, &uses.untested_keys()).await?,
            Topic::Spacing | Topic::Casing | Topic::Patterns | Topic::Numbers | Topic::Defaults => {
                typing::with_other_texts(&versions, topic, &topics).await?
            }
        };
        anyhow::Ok(found.into_iter().map(move |difference| (topic, difference)))
    });
    Ok(try_join_all(runs).await?.into_iter().flatten().collect())
}

/// Tells, with no browser, whether an edit that leaves replay green could show in a state under other circumstances.
pub fn could_hide(workspace: &Workspace, state: &str, uses: &Uses) -> Result<bool> {
    let (states, seals) = (States::load(workspace)?, Seals::pinned(workspace));
    let Ok(state) = Sealed::load(&seals, &Chain(states.chain(state)?))? else { return Ok(false) };
    let topics = uses.topics();
    for &topic in &topics {
        let applies = match topic {
            Topic::Region | Topic::Scrolling | Topic::Escaping | Topic::Storage => true,
            // Each use is an effect, and a new one asks what the tape cannot answer. Replay sees both.
            Topic::Insertion | Topic::Requests | Topic::Sizes | Topic::Targets => false,
            Topic::Questions => surroundings::has_question(&state.seal.series.steps),
            Topic::Keys => !keys::places(&state.chain).is_empty(),
            Topic::Gaps => gaps::has_any(&seals, &state.seal, &uses.untested_keys())?,
            Topic::Spacing | Topic::Casing | Topic::Patterns | Topic::Numbers | Topic::Defaults => {
                !typing::variations(&state, topic, &topics).is_empty()
            }
        };
        if applies {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Gives each state what a later one has found in the steps that they share.
pub fn pass_up(checks: &mut [Check], chains: &[&Chain]) {
    for chain in chains {
        let found = checks.iter().find(|check| check.state == chain.id()).map(|check| check.circumstantial.clone());
        for length in 1..chain.0.len() {
            let earlier = Chain(chain.0[..length].to_vec());
            let Some(check) = checks.iter_mut().find(|check| check.state == earlier.id()) else { continue };
            for (_, difference) in found.iter().flatten().filter(|(_, it)| it.step <= earlier.length()) {
                check.add(Difference { state: earlier.id().into(), ..difference.clone() });
            }
        }
    }
}

impl Versions<'_> {
    /// The pages and scripts that the other version does not have.
    fn own_code(&self, files: &Files, others: &Files) -> Result<Vec<Arc<[u8]>>> {
        let code = files.values().map(|file| &file.response).filter(|response| Content::of(response) == Content::Code);
        let own = code.filter(|response| others.values().all(|other| other.response.body != response.body));
        own.map(|response| self.runner.session.site.bodies.get(&response.body)).collect()
    }

    /// Whether a later state goes through the same steps, with the same stored code.
    fn is_continued(&self) -> Result<bool> {
        let (workspace, own) = (&self.runner.session.workspace, &self.state.seal);
        let (states, seals) = (States::load(workspace)?, Seals::pinned(workspace));
        for chain in states.chains(&[])? {
            if !matches!(chain[..], [.., parent, _] if parent.id == own.state) {
                continue;
            }
            let Ok(later) = Sealed::load(&seals, &Chain(chain))? else { continue };
            if own.original.files.iter().all(|(path, file)| later.seal.original.files.get(path) == Some(file)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn course(&self, code: Code, change: &impl Fn(&mut Course)) -> Course {
        let mut course = Course { patience: Patience::Hasty, pastes: true, ..self.state.course(code) };
        change(&mut course);
        course
    }

    async fn run_today(&self, change: &impl Fn(&mut Course)) -> Result<Run> {
        self.runner.run(&self.state.chain, self.course(Code::Today, change)).await
    }

    /// A run of the original, which may be [`Kept`].
    async fn original(&self, change: &impl Fn(&mut Course)) -> Result<Run> {
        match Kept::new(self.runner.session, self.state, &self.course(Code::StoredOrToday, change))?.load() {
            Some(run) => Ok(run),
            None => self.run_original(change).await,
        }
    }

    async fn run_original(&self, change: &impl Fn(&mut Course)) -> Result<Run> {
        let course = self.course(Code::StoredOrToday, change);
        let kept = Kept::new(self.runner.session, self.state, &course)?;
        let run = self.runner.run(&self.state.chain, course).await?;
        // A step may have failed by chance, and a file that the seal lacks may be edited.
        let stored = &self.state.seal.original.files;
        if run.failure.is_none() && run.seen.files.keys().all(|path| stored.contains_key(path)) {
            kept.save(&run)?;
        }
        Ok(run)
    }

    /// Does some work on a state that has the first `kept` steps of this one, and then others.
    async fn going_on<T>(&self, kept: usize, others: &[Step], work: impl AsyncFnOnce(&Versions) -> T) -> T {
        let Sealed { chain, seal, digest } = self.state;
        let steps = steps_of(&chain.0).take(kept).map(|(step, _)| step).chain(others).cloned().collect();
        let last = State { steps, snapshot: None, ..chain.state().clone() };
        // They still give the entry, the login and the mocks.
        let earlier = Vec::from_iter(chain.0.iter().map(|&state| State { steps: Vec::new(), ..state.clone() }));
        let mut seal = seal.clone();
        seal.inputs.steps.retain(|number, _| *number <= kept);
        seal.original.snapshot = None;
        let chain = Chain(earlier[..earlier.len() - 1].iter().chain([&last]).collect());
        work(&Versions { state: &Sealed { chain, seal, digest: digest.clone() }, ..*self }).await
    }

    /// The state's answers, with its data files as answers too, so that each can be changed.
    fn answers(&self) -> Vec<Answer> {
        let seal = &self.state.seal;
        let files = seal.original.files.iter().map(|(path, file)| Answer {
            request: Request { method: "GET".into(), url: path.clone(), headers: Vec::new(), body: String::new() },
            reply: Reply::Response(file.response.clone()),
            late: None,
            source: None,
            is_mocked: true,
        });
        seal.inputs.answers.iter().cloned().chain(files.filter(|file| self.is_data(file))).collect()
    }

    /// The same with each one's JSON edited.
    fn answers_with(&self, mut edit: impl FnMut(&mut Value)) -> Result<Vec<Answer>> {
        let bodies = &self.runner.session.site.bodies;
        let mut answers = self.answers();
        for answer in answers.iter_mut().filter(|answer| self.is_data(answer)) {
            let Reply::Response(response) = &mut answer.reply else { continue };
            let Ok(mut json) = serde_json::from_slice(&bodies.get(&response.body)?) else { continue };
            edit(&mut json);
            response.body = bodies.put(serde_json::to_vec(&json)?);
        }
        Ok(answers)
    }

    /// Whether it is a success with data, or with markup that a script has asked for.
    fn is_data(&self, answer: &Answer) -> bool {
        let Some(response) = answer.response().filter(|it| (200..300).contains(&it.status)) else { return false };
        let is_markup = response.header("content-type").is_some_and(|mime| mime.starts_with("text/html"));
        Content::of(response) == Content::Data || is_markup && paths_asked(self.today).contains(answer.request.path())
    }
}

/// Those of the requests that scripts have made.
fn paths_asked(seen: &Seen) -> BTreeSet<&str> {
    let requests = seen.steps.iter().flat_map(|step| events_of(step, EventKind::Request));
    requests.filter_map(|request| request.split([' ', '?']).nth(1)).collect()
}

/// The lines that come onto the page in a step, without their indents.
fn lines_of(step: &StepScenes) -> impl Iterator<Item = &str> {
    let edits = step.changes.iter().flatten().filter(|(part, _)| part.ends_with("page")).flat_map(|(_, edits)| edits);
    edits.flat_map(|Edit(.., lines)| lines).map(|line| line.trim_start())
}

fn events_of(step: &StepScenes, wanted: EventKind) -> impl Iterator<Item = &str> {
    step.events.iter().filter(move |Event(kind, _)| *kind == wanted).map(|Event(_, text)| text.as_str())
}
