//! The scene and smoke tests of a workspace, as a kind of pin.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use anyhow::Result;
use tracepin_browser::Launch;
use tracepin_format::layout::{STATES, Workspace};
use tracepin_format::report::{Failure, Report};
use tracepin_format::scenes::{BASELINES, SCENES, Settings};
use tracepin_format::states::States;
use tracepin_format::verification::Verification;
use tracepin_suite::git::Edit;
use tracepin_suite::{Accepted, Checked, Pins, Request, Target, case_advice, gate};

use crate::{Case, Kind, Options, take, verify};

pub struct Scenes<'a> {
    pub workspace: &'a Workspace,
    pub launch: Launch,
    pub jobs: Option<NonZeroUsize>,
}

struct Run<'a> {
    scenes: &'a Scenes<'a>,
    report: Report,
    loaded: BTreeSet<String>,
}

impl Scenes<'_> {
    /// Gives each failure its ways on. A state that was not reached shows nothing to accept.
    pub fn advised(&self, mut report: Report) -> Report {
        for failure in &mut report.failures {
            failure.advice = case_advice(self.workspace, "verify-states", failure);
            failure.advice.if_intended.retain(|_| failure.difference.is_some());
        }
        report
    }

    fn options<'a>(&self, progress: &'a dyn Fn(usize, usize)) -> Options<'a> {
        Options { launch: self.launch.clone(), jobs: self.jobs, progress }
    }
}

impl Pins for Scenes<'_> {
    fn kind(&self) -> &'static str {
        "scenes"
    }

    fn is_empty(&self) -> Result<bool> {
        Ok(Case::pinned(self.workspace, &[])?.is_empty())
    }

    fn has(&self, target: Target) -> Result<bool> {
        let (Target::Case(id) | Target::Function(id)) = target;
        Ok(Case::parse(id).is_some())
    }

    fn verify(&self, request: &Request) -> Result<Box<dyn Checked + '_>> {
        let mut cases = Case::pinned(self.workspace, &[])?;
        // One visit serves both cases of a state.
        let mut states: Vec<String> = cases.iter().map(|case| case.state.clone()).collect();
        states.dedup();
        let states = request.shard.select(states, |_| 1);
        cases.retain(|case| states.contains(&case.state));
        let progress = |done, all| (request.progress)("visit", done, all);
        let (report, loaded) = verify::run(self.workspace, &cases, &self.options(&progress))?;
        Ok(Box::new(Run { scenes: self, report: self.advised(report), loaded }))
    }

    fn is_weakened_by(&self, edit: &Edit) -> bool {
        if edit.file == STATES {
            return drops_a_pinned_state(edit);
        }
        let is_expectation = [SCENES, BASELINES].iter().any(|folder| edit.file.starts_with(folder));
        is_expectation && edit.before().is_some()
            || gate::configs(edit).is_some_and(|(before, after)| is_looser(&before.scenes, &after.scenes))
    }

    fn obstacle(&self) -> Option<String> {
        self.launch.lacks_chrome().then(|| "Chrome was not found".into())
    }
}

impl Checked for Run<'_> {
    fn report(&self) -> &Report {
        &self.report
    }

    fn verification(&self, kind: &str) -> Verification {
        Verification { loaded: self.loaded.clone(), ..Verification::new(kind, self.report.clone()) }
    }

    fn accept(&self, chosen: &[&Failure], reason: &str) -> Result<Accepted> {
        let (drifted, mut refused): (Vec<_>, Vec<_>) =
            chosen.iter().map(|&failure| failure.clone()).partition(|failure| failure.difference.is_some());
        let cases: Vec<_> = drifted.iter().filter_map(|failure| Case::parse(&failure.case)).collect();
        let taken = take(self.scenes.workspace, &cases, &self.scenes.options(&|_, _| ()), Some(reason))?;
        refused.extend(taken.refused);
        Ok(Accepted { accepted: taken.replaced, refused, warnings: Vec::new() })
    }
}

fn drops_a_pinned_state(edit: &Edit) -> bool {
    let (before, after) = edit.sides(|bytes| States::parse(&String::from_utf8_lossy(bytes)).ok());
    let after = after.unwrap_or_default();
    let mut dropped = before.iter().flat_map(|before| &before.states).filter(|state| after.get(&state.id).is_err());
    dropped.any(|state| {
        let cases = Kind::ALL.map(|kind| Case { kind, state: state.id.clone() });
        cases.iter().any(|case| edit.other_before(&case.expectation()).is_some())
    })
}

fn is_looser(before: &Settings, after: &Settings) -> bool {
    after.color_tolerance > before.color_tolerance
        || after.pixel_tolerance > before.pixel_tolerance
        || after.masks.iter().any(|mask| !before.masks.contains(mask))
}
