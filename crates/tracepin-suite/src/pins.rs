//! The one interface behind which every kind of pin stands.

use anyhow::Result;
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Advice, Failure, Report, Verdict};
use tracepin_format::shard::Shard;
use tracepin_format::verification::Verification;
use tracepin_node::Progress;

use crate::git::Edit;

/// A kind of pin in one workspace.
pub trait Pins {
    /// In the plural, as reports name it: `tables`.
    fn kind(&self) -> &'static str;

    /// Whether the workspace has none.
    fn is_empty(&self) -> Result<bool>;

    /// Whether `accept --case` or `--function` means one of these, as far as that can be told without running them.
    fn has(&self, target: Target) -> Result<bool>;

    /// Runs them against today's code, and changes no expectation.
    fn verify(&self, request: &Request) -> Result<Box<dyn Checked + '_>>;

    /// Whether this edit to a committed file changes or removes an expectation. One that only adds does not.
    fn is_weakened_by(&self, edit: &Edit) -> bool;

    /// Why they cannot be run on this machine.
    fn obstacle(&self) -> Option<String> {
        None
    }
}

/// What a run of one kind found, with all that accepting it needs.
pub trait Checked {
    fn report(&self) -> &Report;

    /// Makes today's results the expectations of these failures, where they can be.
    fn accept(&self, chosen: &[&Failure], reason: &str) -> Result<Accepted>;

    /// The failures that `accept --function` takes.
    fn of_functions(&self, functions: &[String]) -> Vec<&Failure> {
        self.report().failures.iter().filter(|failure| functions.contains(&failure.function)).collect()
    }

    /// The failures that `accept --all` takes.
    fn of_all(&self) -> Vec<&Failure> {
        self.report().failures.iter().collect()
    }

    /// Its part of the one verdict.
    fn verification(&self, kind: &str) -> Verification {
        Verification::new(kind, self.report().clone())
    }
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub purpose: Purpose,
    /// The share of the pins to run.
    pub shard: Shard,
    pub progress: Progress<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Verify,
    /// [`Checked::accept`] may follow.
    Accept,
}

#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    Case(&'a str),
    Function(&'a str),
}

#[derive(Debug, Default)]
pub struct Accepted {
    pub accepted: Vec<Failure>,
    /// Those for which today's code gives nothing that can be stored. The advice of each says what to do.
    pub refused: Vec<Failure>,
    pub warnings: Vec<String>,
}

/// Whether `id` is this case, or what holds it: `tests/a.test.mjs` names `tests/a.test.mjs:3`.
pub fn is_named(id: &str, case: &str) -> bool {
    case.strip_prefix(id.trim_start_matches("./")).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

/// The usual ways on from a failure: to run it again with `verb`, and to accept it.
pub fn case_advice(workspace: &Workspace, verb: &str, failure: &Failure) -> Advice {
    let case = format!("--case={}", failure.case);
    let mut advice = Advice { next: vec![workspace.command(verb, &[&case])], ..Advice::default() };
    if failure.verdict == Verdict::Failed {
        advice.if_intended.push(workspace.command("accept", &[&case]));
    }
    advice
}
