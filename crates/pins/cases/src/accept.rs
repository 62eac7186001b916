//! Accepting takes the differences that were chosen, renews what they touch, and leaves any other red.
//!
//! | A state in which | Gets |
//! |---|---|
//! | all is chosen, and each test can be rewritten | those expectations, and today's bundles as its stored original |
//! | all is chosen, and some test cannot | a new recording, which takes a browser |
//! | something stays red | the expectations that can be rewritten, and a note of each chosen change |

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use tracepin_capture::{Capture, Refresh, sealed};
use tracepin_format::files;
use tracepin_format::fixture::{AcceptedChange, Fixtures};
use tracepin_format::report::{Advice, Failure, Report, Verdict};
use tracepin_format::seal::Seal;
use tracepin_format::seals::Seals;
use tracepin_format::series::Series;
use tracepin_format::verification::{Change, Verification};
use tracepin_generate::accept::Drift;
use tracepin_replay::Run;
use tracepin_replay::suite::{Entry, Kind};
use tracepin_suite::{Accepted, Checked};

use crate::pins::Cases;
use crate::settle::Settled;

/// What a verification of the cases found.
pub struct Findings<'a> {
    cases: &'a Cases<'a>,
    fixtures: Fixtures,
    run: Run,
    settled: Settled,
    drift: Drift,
    /// With each change as a failure.
    report: Report,
}

/// The ids of the chosen tests and changes.
type Chosen<'a> = BTreeSet<&'a str>;

impl<'a> Findings<'a> {
    pub fn new(cases: &'a Cases, fixtures: Fixtures, run: Run, settled: Settled) -> Self {
        let verification = &settled.judgement.verification;
        // A reshaped test is red under `replay`, so it can be accepted too.
        let reshaped = verification.report.cases.iter().filter(|case| case.verdict == Verdict::Reshaped);
        let reshaped: BTreeSet<&str> = reshaped.map(|case| case.case.as_str()).collect();
        let mut red = run.report.clone().narrow(|_, test| reshaped.contains(test));
        red.failures.iter_mut().for_each(|failure| failure.unsettled = true);
        let tests = verification.report.clone().joined(Report::new(red.cases, red.failures));
        let drift = Drift::of(&fixtures, &run, tests.clone(), &settled.judgement.stale);
        let report = Verification { report: tests, ..verification.clone() }.report_with_changes();
        Self { cases, report, fixtures, run, settled, drift }
    }

    fn changes(&self) -> impl Iterator<Item = &Change> {
        self.settled.judgement.verification.changes()
    }

    fn changes_in(&self, state: &str) -> impl Iterator<Item = &Change> {
        self.changes().filter(move |change| change.states().any(|other| other == state))
    }

    /// Those that replay has not passed or retired, reshaped ones included.
    fn red_entries(&self) -> Vec<Entry<'_>> {
        let cases = self.run.report.cases.iter();
        let red = cases.filter(|case| !matches!(case.verdict, Verdict::Passed | Verdict::Retired));
        let red: BTreeSet<&str> = red.map(|case| case.case.as_str()).collect();
        let entries = Entry::all(&self.fixtures).into_iter().zip(&self.run.answers);
        let unpassed = entries.filter(|(_, answer)| answer.as_ref().is_some_and(|it| it.verdict() != Verdict::Passed));
        unpassed.map(|(entry, _)| entry).filter(|entry| red.contains(&*entry.test)).collect()
    }

    fn states_of(&self, id: &str, red: &[Entry]) -> BTreeSet<String> {
        let of_change = self.changes().filter(|change| change.id == id).flat_map(Change::states);
        red.iter().filter(|entry| entry.test == id).map(|entry| &entry.tape.state).chain(of_change).cloned().collect()
    }

    /// Whether a state has nothing but the chosen differences, and new forms.
    fn is_wholly_chosen(&self, state: &str, chosen: &Chosen, red: &[Entry]) -> bool {
        let is_lined_up = self.settled.judgement.lined_up.contains(state);
        let has_changes = self.changes_in(state).next().is_some();
        let is_taken = |entry: &Entry| match self.drift.report.failures.iter().find(|it| it.case == entry.test) {
            Some(failure) if !chosen.contains(&*failure.case) => {
                is_lined_up && (failure.unsettled || has_changes && matches!(entry.kind, Kind::State))
            }
            _ => true,
        };
        self.changes_in(state).all(|change| chosen.contains(&*change.id))
            && red.iter().filter(|entry| entry.tape.state == state).all(is_taken)
    }

    /// Whether its stored original becomes today's code by taking today's bundles.
    fn has_only_edited_bundles(&self, seal: &Seal) -> bool {
        let workspace = self.cases.workspace;
        let mut bundles = seal.original.files.values().filter(|file| file.is_replayed);
        let has_same_files =
            self.run.candidates.iter().all(|today| today.program.files.len() == today.site.scripts.len());
        has_same_files
            && self.fixtures.map.replaced.is_empty()
            && !self.settled.beyond_bundles.contains(&seal.state)
            && bundles
                .all(|it| !it.is_compiled && it.source.as_ref().is_some_and(|it| workspace.path(&it.file).is_file()))
    }

    /// Its scenes are then whatever that code shows, which the next sealed run finds out.
    fn store_bundles(&self, mut seal: Seal, reason: &str) -> Result<()> {
        let seals = Seals::pinned(self.cases.workspace);
        for file in seal.original.files.values_mut().filter(|file| file.is_replayed) {
            let Some(source) = &mut file.source else { continue };
            let path = self.cases.workspace.path(&source.file);
            let bytes = std::fs::read(&path).with_context(|| format!("could not read {path}"))?;
            source.sha256 = files::digest(&bytes);
            file.response.body.clone_from(&source.sha256);
            seals.save_body(&source.sha256, &bytes)?;
        }
        // The tapes are still of the code that it replaces, which a line-up of another state may need.
        seals.save(&Seal { series: Series::default(), accepted: Some(reason.into()), ..seal })
    }

    /// Returns the states that got a new recording.
    fn renew(&self, states: Vec<String>, warnings: &mut Vec<String>) -> Result<Vec<String>> {
        if states.is_empty() {
            return Ok(states);
        }
        let Cases { workspace, browser, .. } = self.cases;
        let launch = sealed::launch_or_pinned(workspace, &browser.launch)?;
        let options =
            Capture { launch, states, jobs: browser.jobs, refresh: Refresh::WhereNeeded, ..Capture::default() };
        let mut captured = tracepin_capture::capture(workspace, &options, &|_, _| ())?;
        captured.completed_states.retain(|state| captured.failures.iter().all(|failure| failure.state != *state));
        warnings
            .extend(captured.failures.iter().map(|it| format!("state {} was not renewed: {}", it.state, it.message)));
        if captured.completed_states.is_empty() {
            return Ok(Vec::new());
        }
        let states = captured.completed_states;
        let options = tracepin_generate::Options { states: states.clone(), is_judged: true, ..Default::default() };
        let generated = tracepin_generate::generate(workspace, &options, &|_, _, _| ())?;
        warnings.extend(generated.warnings);
        Ok(if generated.test_files > 0 { states } else { Vec::new() })
    }

    /// Notes the chosen changes of a state with its first tape.
    fn note_changes(&self, fixtures: &mut Fixtures, state: &str, chosen: &Chosen, reason: &str) {
        let Some(tape) = fixtures.manifest.tapes.iter_mut().find(|tape| tape.state == state) else { return };
        tape.accepted.extend(self.changes_in(state).filter(|change| chosen.contains(&*change.id)).map(|change| {
            let Change { id, recorded_function, difference, .. } = change.clone();
            AcceptedChange { id, function: recorded_function, difference, reason: reason.into() }
        }));
    }

    /// Whether a noted change stands in for a test that cannot be rewritten.
    fn is_covered(&self, failure: &Failure, chosen: &Chosen) -> bool {
        let is_cause = |id: &String| *id == failure.function || failure.caused_by.contains(id);
        let mut changes = self.changes_in(&failure.state).filter(|change| chosen.contains(&*change.id));
        changes.any(|change| failure.is_whole_page() || change.recorded_function.as_ref().is_some_and(is_cause))
    }

    fn refusal(&self, failure: &Failure) -> Failure {
        let record = self.cases.workspace.command("pin", &[&format!("--states={}", failure.state)]);
        let help = vec!["the recording alone cannot tell what it does now".into()];
        Failure { advice: Advice { if_intended: vec![record], help, ..Advice::default() }, ..failure.clone() }
    }
}

impl Checked for Findings<'_> {
    fn report(&self) -> &Report {
        &self.report
    }

    fn verification(&self, _kind: &str) -> Verification {
        self.settled.judgement.verification.clone()
    }

    fn of_functions(&self, functions: &[String]) -> Vec<&Failure> {
        let tests = self.drift.of_functions(functions);
        // A state replay is taken only if these functions explain all that its state does.
        let is_explained =
            |state: &String| tests.iter().any(|it| it.is_whole_page() && !it.is_boot() && it.state == *state);
        let is_own = |change: &&Change| {
            let mut names = change.recorded_function.iter().chain(&change.function);
            names.any(|name| functions.contains(name)) || change.states().all(is_explained)
        };
        let changes = self.changes().filter(is_own).map(|change| &change.id);
        let ids: BTreeSet<&String> = tests.iter().map(|test| &test.case).chain(changes).collect();
        self.report.failures.iter().filter(|failure| ids.contains(&failure.case)).collect()
    }

    fn accept(&self, failures: &[&Failure], reason: &str) -> Result<Accepted> {
        let workspace = self.cases.workspace;
        let red = &self.red_entries();
        let chosen: &Chosen = &failures.iter().map(|failure| failure.case.as_str()).collect();
        let touched: BTreeSet<String> = chosen.iter().flat_map(|id| self.states_of(id, red)).collect();

        let (mut rewritten, mut to_renew) = (Vec::new(), Vec::new());
        for state in touched.iter().filter(|state| self.is_wholly_chosen(state, chosen, red)) {
            let Some(seal) = Seals::pinned(workspace).load(state)? else { continue };
            let mut own = red.iter().filter(|entry| entry.tape.state == *state);
            let is_rewritable = own.all(|entry| chosen.contains(&*entry.test) && self.drift.can_accept(&entry.test));
            if is_rewritable && self.has_only_edited_bundles(&seal) {
                rewritten.push(seal);
            } else if self.settled.has_browser {
                to_renew.push(state.clone());
            }
        }

        let mut outcome = Accepted::default();
        let mut fixtures = self.fixtures.clone();
        for state in touched.iter().filter(|state| rewritten.iter().all(|seal| seal.state != **state)) {
            if !to_renew.contains(state) {
                self.note_changes(&mut fixtures, state, chosen, reason);
            }
        }
        let offered: Vec<&Failure> = failures.iter().copied().filter(|it| self.drift.can_accept(&it.case)).collect();
        outcome.warnings = self.drift.accept(workspace, &mut fixtures, &offered, reason)?;
        rewritten.into_iter().try_for_each(|seal| self.store_bundles(seal, reason))?;
        let renewed = self.renew(to_renew.clone(), &mut outcome.warnings)?;

        for failure in &self.report.failures {
            let states = self.states_of(&failure.case, red);
            let is_renewed = !states.is_empty() && states.iter().all(|state| renewed.contains(state));
            let lacks_renewal = states.iter().any(|state| to_renew.contains(state) && !renewed.contains(state));
            let is_change = self.changes().any(|change| change.id == failure.case);
            let is_noted = !lacks_renewal && (is_change || self.is_covered(failure, chosen));
            let is_chosen = chosen.contains(&*failure.case);
            if is_renewed || is_chosen && (is_noted || self.drift.can_accept(&failure.case)) {
                outcome.accepted.push(failure.clone());
            } else if is_chosen {
                outcome.refused.push(self.refusal(failure));
            }
        }
        Ok(outcome)
    }
}
