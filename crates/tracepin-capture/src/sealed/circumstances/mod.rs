//! Runs a state's steps under circumstances that the recording did not have, where an edit could show only there.
//!
//! No expectation is stored for these. Each finding comes from running the stored original beside today's code.

mod failures;
mod surroundings;
mod texts;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use tracepin_app::topics::{self, Topic};
use tracepin_browser::network::{Code, Content};
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::inputs::{Answer, Reply, Request, Response};
use tracepin_format::seal::{Check, File};
use tracepin_format::seals::Seals;
use tracepin_format::series::{Difference, Edit, Event, EventKind, StepScenes};
use tracepin_format::states::States;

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
) -> Result<Vec<Difference>> {
    let versions = Versions { runner, state, today, known };
    let recorded = &state.seal.original.files;
    let topics =
        topics::edited(&versions.own_code(recorded, &today.files)?, &versions.own_code(&today.files, recorded)?);
    if topics.is_empty() || versions.is_continued()? {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    for &topic in &topics {
        found.extend(match topic {
            Topic::Region => surroundings::in_other_regions(&versions).await?,
            Topic::Scrolling => surroundings::when_scrolled(&versions).await?,
            Topic::Escaping if topics.contains(&Topic::Insertion) => continue,
            Topic::Escaping | Topic::Insertion => texts::with_signs(&versions).await?,
            Topic::Requests => failures::with_error_status(&versions).await?,
        });
    }
    Ok(found)
}

/// Gives each state what a later one has found in the steps that they share.
pub fn pass_up(checks: &mut [Check], chains: &[&Chain]) {
    for chain in chains {
        let found = checks.iter().find(|check| check.state == chain.id()).map(|check| check.circumstantial.clone());
        for length in 1..chain.0.len() {
            let earlier = Chain(chain.0[..length].to_vec());
            let Some(check) = checks.iter_mut().find(|check| check.state == earlier.id()) else { continue };
            for difference in found.iter().flatten().filter(|difference| difference.step <= earlier.length()) {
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

    async fn run(&self, code: Code, change: &impl Fn(&mut Course)) -> Result<Run> {
        let mut course = self.state.course(code);
        change(&mut course);
        self.runner.run(&self.state.chain, course).await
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

    /// Whether it is a success with data, or with markup that a script has asked for.
    fn is_data(&self, answer: &Answer) -> bool {
        let Some(response) = answer.response().filter(|it| (200..300).contains(&it.status)) else { return false };
        let mut requests = self.today.steps.iter().flat_map(|step| events_of(step, EventKind::Request));
        let is_markup = response.header("content-type").is_some_and(|mime| mime.starts_with("text/html"));
        let is_asked = |request: &str| request.split([' ', '?']).nth(1) == Some(answer.request.path());
        Content::of(response) == Content::Data || is_markup && requests.any(is_asked)
    }

    fn data_of<'r>(&self, answer: &'r mut Answer) -> Option<&'r mut Response> {
        let is_data = self.is_data(answer);
        match &mut answer.reply {
            Reply::Response(response) if is_data => Some(response),
            _ => None,
        }
    }
}

/// The lines that come onto the page in a step, without their indents.
fn lines_of(step: &StepScenes) -> impl Iterator<Item = &str> {
    let edits = step.changes.iter().flatten().filter(|(part, _)| part.ends_with("page")).flat_map(|(_, edits)| edits);
    edits.flat_map(|Edit(.., lines)| lines).map(|line| line.trim_start())
}

fn events_of(step: &StepScenes, wanted: EventKind) -> impl Iterator<Item = &str> {
    step.events.iter().filter(move |Event(kind, _)| *kind == wanted).map(|Event(_, text)| text.as_str())
}
