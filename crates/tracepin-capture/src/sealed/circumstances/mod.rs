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
use tracepin_format::seal::File;
use tracepin_format::seals::Seals;
use tracepin_format::series::{Difference, Edit, Event, EventKind, StepScenes};
use tracepin_format::states::States;

use super::judge::Sealed;
use crate::runner::{Chain, Run, Runner};

type Files = BTreeMap<String, File>;

struct Versions<'a> {
    runner: &'a Runner<'a>,
    state: &'a Sealed<'a>,
}

/// `today` has shown the recorded scenes. It stops at the first circumstance that has a difference.
pub async fn differences(runner: &Runner<'_>, state: &Sealed<'_>, today: &Seen) -> Result<Vec<Difference>> {
    let versions = Versions { runner, state };
    let recorded = &state.seal.original.files;
    let topics =
        topics::edited(&versions.own_code(recorded, &today.files)?, &versions.own_code(&today.files, recorded)?);
    if topics.is_empty() || versions.is_continued()? {
        return Ok(Vec::new());
    }
    for &topic in &topics {
        let found = match topic {
            Topic::Region => surroundings::in_other_regions(&versions).await?,
            Topic::Scrolling => surroundings::when_scrolled(&versions).await?,
            Topic::Escaping if topics.contains(&Topic::Insertion) => continue,
            Topic::Escaping | Topic::Insertion => texts::with_signs(&versions).await?,
            Topic::Requests => failures::with_error_status(&versions, today).await?,
        };
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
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
        let files = seal.original.files.iter().filter(|(_, file)| is_data(&file.response));
        let files = files.map(|(path, file)| Answer {
            request: Request { method: "GET".into(), url: path.clone(), headers: Vec::new(), body: String::new() },
            reply: Reply::Response(file.response.clone()),
            late: None,
            source: None,
            is_mocked: true,
        });
        seal.inputs.answers.iter().cloned().chain(files).collect()
    }
}

fn is_data(response: &Response) -> bool {
    Content::of(response) == Content::Data && (200..300).contains(&response.status)
}

fn data_of(answer: &mut Answer) -> Option<&mut Response> {
    match &mut answer.reply {
        Reply::Response(response) if is_data(response) => Some(response),
        _ => None,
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

/// `circumstance` ends the place of each.
fn under(circumstance: &str, mut found: Vec<Difference>) -> Vec<Difference> {
    found.iter_mut().for_each(|difference| difference.r#where += &format!(", {circumstance}"));
    found
}
