//! What the kind `cases` supplies to the suite.

use anyhow::Result;
use tracepin_app::refresh;
use tracepin_format::fixture::{Fixtures, Manifest};
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Advice, Failure, Report};
use tracepin_format::shard::Shard;
use tracepin_generate::accept::Drift;
use tracepin_replay::Options;
use tracepin_replay::suite::Entry;
use tracepin_suite::git::Edit;
use tracepin_suite::{Accepted, Checked, Pins, Purpose, Request, Target};

use crate::gate;

pub struct Cases<'a>(pub &'a Workspace);

struct Run<'a> {
    workspace: &'a Workspace,
    fixtures: Fixtures,
    drift: Drift,
}

impl Pins for Cases<'_> {
    fn kind(&self) -> &'static str {
        "cases"
    }

    fn is_empty(&self) -> Result<bool> {
        Ok(!Manifest::exists(self.0))
    }

    fn has(&self, target: Target) -> Result<bool> {
        let fixtures = Fixtures::load(self.0)?;
        Ok(Entry::all(&fixtures).iter().any(|entry| match target {
            Target::Case(id) => entry.test == id,
            Target::Function(id) => entry.function() == id,
        }))
    }

    fn verify(&self, request: &Request) -> Result<Box<dyn Checked + '_>> {
        refresh::refresh(self.0)?;
        let fixtures = Fixtures::load(self.0)?;
        let shard = Some(request.shard).filter(|shard| *shard != Shard::WHOLE);
        let options = Options { accept: request.purpose == Purpose::Accept, shard, ..Options::default() };
        let run = tracepin_replay::replay(self.0, &fixtures, &options, request.progress)?;
        Ok(Box::new(Run { workspace: self.0, drift: Drift::of(&fixtures, run), fixtures }))
    }

    fn is_weakened_by(&self, edit: &Edit) -> bool {
        gate::is_weakened_by(edit)
    }
}

impl Checked for Run<'_> {
    fn report(&self) -> &Report {
        &self.drift.report
    }

    fn of_functions(&self, functions: &[String]) -> Vec<&Failure> {
        self.drift.of_functions(functions)
    }

    fn accept(&self, chosen: &[&Failure], reason: &str) -> Result<Accepted> {
        let (accepted, refused): (Vec<_>, Vec<_>) = chosen.iter().partition(|failure| self.drift.can_accept(failure));
        let mut outcome = Accepted::default();
        if !accepted.is_empty() {
            outcome.warnings = self.drift.accept(self.workspace, &mut self.fixtures.clone(), &accepted, reason)?;
        }
        outcome.accepted = accepted.into_iter().cloned().collect();
        for failure in refused {
            let record = self.workspace.command("pin", &[&format!("--states={}", failure.state)]);
            let help = vec!["the recording alone cannot tell what it does now".into()];
            let advice = Advice { if_intended: vec![record], help, ..Advice::default() };
            outcome.refused.push(Failure { advice, ..Failure::clone(failure) });
        }
        Ok(outcome)
    }
}
