//! The original and today's code of one state, and the ways to run them otherwise than recorded.

use anyhow::Result;
use serde_json::Value;
use tracepin_browser::Patience;
use tracepin_browser::network::{Code, Content};
use tracepin_browser::tour::{Course, Seen};
use tracepin_browser::visit::steps_of;
use tracepin_format::inputs::{Answer, Reply, Request};
use tracepin_format::series::Difference;
use tracepin_format::states::{State, Step};

use super::kept::Kept;
use super::paths_asked;
use crate::runner::{Chain, Run, Runner};
use crate::sealed::judge::Sealed;

pub struct Versions<'a> {
    pub runner: &'a Runner<'a>,
    pub state: &'a Sealed<'a>,
    /// Under the recorded circumstances.
    pub today: &'a Seen,
    /// What differs under those.
    pub known: &'a [Difference],
}

impl Versions<'_> {
    fn course(&self, code: Code, change: &impl Fn(&mut Course)) -> Course {
        let mut course = Course { patience: Patience::Hasty, pastes: true, ..self.state.course(code) };
        change(&mut course);
        course
    }

    pub async fn run_today(&self, change: &impl Fn(&mut Course)) -> Result<Run> {
        self.runner.run(&self.state.chain, self.course(Code::Today, change)).await
    }

    /// A run of the original, which may be [`Kept`].
    pub async fn original(&self, change: &impl Fn(&mut Course)) -> Result<Run> {
        match Kept::new(self.runner.session, self.state, &self.course(Code::StoredOrToday, change))?.load() {
            Some(run) => Ok(run),
            None => self.run_original(change).await,
        }
    }

    pub async fn run_original(&self, change: &impl Fn(&mut Course)) -> Result<Run> {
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

    /// Does some work on a state that has the first `shared` steps of this one, and then others.
    pub async fn going_on<T>(&self, shared: usize, others: &[Step], work: impl AsyncFnOnce(&Versions) -> T) -> T {
        let Sealed { chain, seal, digest } = self.state;
        let steps = steps_of(&chain.0).take(shared).map(|(step, _)| step).chain(others).cloned().collect();
        let last = State { steps, snapshot: None, ..chain.state().clone() };
        // They still give the entry, the login and the mocks.
        let earlier = Vec::from_iter(chain.0.iter().map(|&state| State { steps: Vec::new(), ..state.clone() }));
        let mut seal = seal.clone();
        seal.inputs.steps.retain(|number, _| *number <= shared);
        seal.original.snapshot = None;
        let chain = Chain(earlier[..earlier.len() - 1].iter().chain([&last]).collect());
        work(&Versions { state: &Sealed { chain, seal, digest: digest.clone() }, ..*self }).await
    }

    /// The state's answers, with its data files as answers too, so that each can be changed.
    pub fn answers(&self) -> Vec<Answer> {
        let seal = &self.state.seal;
        let files = seal.original.files.iter().map(|(path, file)| {
            let request = Request { method: "GET".into(), url: path.clone(), headers: Vec::new(), body: String::new() };
            Answer { is_mocked: true, ..Answer::new(request, Reply::Response(file.response.clone())) }
        });
        seal.inputs.answers.iter().cloned().chain(files.filter(|file| self.is_data(file))).collect()
    }

    /// The same with each one's JSON edited.
    pub fn answers_with(&self, mut edit: impl FnMut(&mut Value)) -> Result<Vec<Answer>> {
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
    pub fn is_data(&self, answer: &Answer) -> bool {
        let Some(response) = answer.response().filter(|it| (200..300).contains(&it.status)) else { return false };
        let is_markup = response.header("content-type").is_some_and(|mime| mime.starts_with("text/html"));
        Content::of(response) == Content::Data || is_markup && paths_asked(self.today).contains(answer.request.path())
    }
}
