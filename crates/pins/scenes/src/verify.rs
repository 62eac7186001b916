//! Compares today's states with their scenes and baselines.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use anyhow::Result;
use tracepin_browser::{Launch, Views, Wanted};
use tracepin_format::layout::Workspace;
use tracepin_format::report::{CaseVerdict, Report, Verdict};

use crate::case::{Case, Kind};
use crate::judge::Judge;
use crate::store::{self, Shown};

/// How the states are visited.
pub struct Options<'a> {
    /// If it names no way to open the app, the one that the scenes were taken with is used.
    pub launch: Launch,
    pub jobs: Option<NonZeroUsize>,
    /// Hears how many visits are done, of how many.
    pub progress: &'a dyn Fn(usize, usize),
}

/// Changes no expectation. A case that has none is inconclusive.
pub fn verify(workspace: &Workspace, cases: &[Case], options: &Options) -> Result<Report> {
    Ok(run(workspace, cases, options)?.0)
}

/// Also tells which files the pages asked for.
pub(crate) fn run(workspace: &Workspace, cases: &[Case], options: &Options) -> Result<(Report, BTreeSet<String>)> {
    let mut judge = Judge::new(workspace)?;
    let expected = cases.iter().map(|case| Shown::load(workspace, case)).collect::<Result<Vec<_>>>()?;
    let wanted = visits(cases.iter().filter(|case| case.is_taken(workspace)));
    let Views { views, files } = view(workspace, &wanted, options)?;
    let (mut verdicts, mut failures) = (Vec::new(), Vec::new());
    for (case, expected) in cases.iter().zip(expected) {
        let visit = wanted.iter().position(|wanted| wanted.state == case.state);
        let failure = match expected.zip(visit) {
            None => Some(case.failure(Verdict::Inconclusive, case.lacks_expectation(), None)),
            Some((expected, visit)) => match judge.shown(case, &views[visit]) {
                Ok(shown) => judge.compare(case, &expected, &shown)?,
                Err(message) => Some(case.failure(Verdict::Failed, message, None)),
            },
        };
        let verdict = failure.as_ref().map_or(Verdict::Passed, |failure| failure.verdict);
        verdicts.push(CaseVerdict { function: case.to_string(), case: case.to_string(), verdict });
        failures.extend(failure);
    }
    Ok((Report { tolerated: judge.hits, ..Report::new(verdicts, failures) }, files))
}

/// One visit serves both cases of a state.
pub(crate) fn visits<'a>(cases: impl Iterator<Item = &'a Case>) -> Vec<Wanted> {
    let mut visits = Vec::<Wanted>::new();
    for Case { kind, state } in cases {
        let screenshot = *kind == Kind::Smoke;
        match visits.iter_mut().find(|visit| visit.state == *state) {
            Some(visit) => visit.screenshot |= screenshot,
            None => visits.push(Wanted { state: state.clone(), screenshot, is_stored: false }),
        }
    }
    visits
}

pub(crate) fn view(workspace: &Workspace, wanted: &[Wanted], options: &Options) -> Result<Views> {
    if wanted.is_empty() {
        return Ok(Views { views: Vec::new(), files: BTreeSet::new() });
    }
    let launch = store::launch(workspace, &options.launch)?;
    tracepin_browser::view(workspace, &launch, wanted, options.jobs, options.progress)
}
