//! Today's code with all that the fixtures, a replay, the traces and the other reports say of it.

mod code;
mod edits;
mod pictures;
mod states;
mod written;

use std::collections::BTreeMap;

use anyhow::Result;
pub use code::{Branch, Case, Code, File, Function, Status, Variable};
pub use edits::{Edit, Row};
pub use pictures::Pictures;
use serde::{Serialize, Serializer};
pub use states::{Screenshots, State};
use tracepin_format::catalog::{Loc, Position};
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Failure, Report, Verdict};
use tracepin_format::verification::{CHANGE, DOUBT, Verification};
use tracepin_replay::Run;

use crate::mutants::Mutants;

pub struct Overview<'a> {
    pub workspace: &'a Workspace,
    pub fixtures: &'a Fixtures,
    pub verification: &'a Verification,
    /// That of the verification, for every kind of pin, with each difference and each doubt as a test of its own.
    pub report: Report,
    /// Empty if today's code does not load.
    pub code: Code<'a>,
    pub mutants: Option<Mutants>,
    /// By the number of their function.
    pub edits: BTreeMap<usize, Edit>,
    run: &'a Run,
}

/// The figures that every summary starts with.
#[derive(Debug, Clone, Copy, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub pinned: usize,
    pub unpinned: usize,
    pub not_run: usize,
    pub new: usize,
    pub branches: usize,
    pub branches_taken: usize,
}

impl<'a> Overview<'a> {
    /// `run` is a whole replay that observed its cases.
    pub fn new(
        workspace: &'a Workspace,
        fixtures: &'a Fixtures,
        run: &'a Run,
        verification: &'a Verification,
    ) -> Result<Self> {
        let report = verification.whole_report();
        let (code, mutants) = (Code::new(workspace, fixtures, run, &report)?, Mutants::load(workspace)?);
        let overview = Self { workspace, fixtures, verification, report, code, mutants, edits: BTreeMap::new(), run };
        Ok(Self { edits: overview.find_edits(), ..overview })
    }

    /// Each difference and each doubt by itself, and then the failed tests by their root causes.
    pub fn findings(&self) -> Vec<Vec<&Failure>> {
        let is_judged = |failure: &&Failure| [CHANGE, DOUBT].iter().any(|start| failure.case.starts_with(start));
        let judged = self.report.failures.iter().filter(is_judged);
        judged.map(|failure| vec![failure]).chain(self.verification.report.groups()).collect()
    }

    pub fn totals(&self) -> Totals {
        let count = |status| self.code.functions.iter().filter(|function| function.status == status).count();
        Totals {
            pinned: count(Status::Pinned),
            unpinned: count(Status::Unpinned),
            not_run: count(Status::NotRun),
            new: count(Status::New),
            branches: self.code.branches.len(),
            branches_taken: self.code.branches.iter().filter(|branch| branch.taken).count(),
        }
    }

    /// The recorded ids of the functions whose cases are retired.
    pub fn retired(&self) -> Vec<&str> {
        let cases = self.report.cases.iter().filter(|case| case.verdict == Verdict::Retired);
        cases.map(|case| case.function.as_str()).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

/// A place in a file. It is stored as four numbers, since a large bundle has a hundred thousand.
#[derive(Debug, Clone, Copy)]
pub struct Span(pub Loc);

impl Span {
    pub fn holds(self, position: Position) -> bool {
        (order(self.0.start)..order(self.0.end)).contains(&order(position))
    }
}

/// A position as something to compare.
pub fn order(position: Position) -> (u32, u32) {
    (position.line, position.column)
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Loc { start, end } = self.0;
        [start.line, start.column, end.line, end.column].serialize(serializer)
    }
}
