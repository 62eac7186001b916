//! From a replay, a sealed run and the line-ups to one verdict.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::FxHashSet;
use tracepin_app::sources::Sources;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::lineup::BootNames;
use tracepin_format::report::{Verdict, add_hits};
use tracepin_format::seal::{Check, Outcome};
use tracepin_format::states::States;
use tracepin_format::verification::{Change, Named, Page, Verification};
use tracepin_node::{Pool, Progress};
use tracepin_replay::Run;
use tracepin_replay::suite::{Entry, Kind};

use crate::changes::{self, Namer};
use crate::comparison::{Comparison, Known};
use crate::coverage::Coverage;
use crate::doubts;
use crate::fit::{Contact, Fit, fit};
use crate::lined::Pair;
use crate::rulings::{Ruling, Tests};
use crate::version::{Version, code_of};

/// What the browser has found.
#[derive(Default)]
pub struct Evidence {
    /// The states that it was needed for.
    pub wanted: BTreeSet<String>,
    /// Those among them that an edit can reach which replay does not see.
    pub unseen: BTreeSet<String>,
    /// Why there is no browser.
    pub obstacle: Option<String>,
    pub checks: Vec<Check>,
    /// Each has the loads of the states to line up with it.
    pub recorded: Vec<Version>,
    pub today: Option<Version>,
}

#[derive(Default)]
pub struct Judgement {
    pub verification: Verification,
    /// The states whose two recordings were lined up to their end.
    pub lined_up: BTreeSet<String>,
    /// The cases whose inputs or state have a shape that today's code no longer has.
    pub stale: BTreeSet<String>,
    pub coverage: Coverage,
}

/// The states of the tests that replay leaves open. A function that is gone may be one that was rewritten.
pub fn states_to_settle(fixtures: &Fixtures, run: &Run) -> BTreeSet<String> {
    let has_new_function = run.candidates.iter().any(|candidate| candidate.recorded_ids().0.contains(&None));
    let is_open = |verdict| verdict != Verdict::Passed && (verdict != Verdict::Retired || has_new_function);
    let open = run.report.cases.iter().filter(|case| is_open(case.verdict));
    let open: FxHashSet<&str> = open.map(|case| case.case.as_str()).collect();
    let entries = Entry::all(fixtures).into_iter().zip(&run.answers);
    let entries = entries.filter(|(entry, answer)| {
        open.contains(&*entry.test) && answer.as_ref().is_none_or(|answer| answer.verdict() != Verdict::Passed)
    });
    entries.map(|(entry, _)| entry.tape.state.clone()).collect()
}

struct Judge<'a> {
    workspace: &'a Workspace,
    fixtures: &'a Fixtures,
    run: &'a Run,
    states: States,
    evidence: &'a Evidence,
    tests: Tests<'a>,
    /// With each change once for each state.
    found: Verification,
    lined_up: BTreeSet<String>,
    stale: BTreeSet<String>,
    coverage: Coverage,
    progress: Progress<'a>,
}

pub fn judge(
    workspace: &Workspace,
    fixtures: &Fixtures,
    run: &Run,
    evidence: &Evidence,
    progress: Progress,
) -> Result<Judgement> {
    let Evidence { checks, recorded, today, .. } = evidence;
    let mut judge = Judge {
        workspace,
        fixtures,
        run,
        states: States::load(workspace)?,
        evidence,
        tests: Tests::of(workspace, fixtures, run)?,
        found: Verification::default(),
        lined_up: BTreeSet::new(),
        stale: BTreeSet::new(),
        coverage: Coverage::default(),
        progress,
    };
    judge.found.differences = judge.unaccepted(checks.iter().flat_map(changes::of_scenes));
    let unloaded = today.as_ref().map(|today| doubts::unloaded(workspace, fixtures, run, Some(&today.program)));
    if let Some(why) = unloaded.transpose()?.flatten() {
        judge.found.doubts.push(why);
    } else if let Some(today) = today {
        let mut pool = Pool::start(today.loads.len())?;
        for recorded in recorded {
            judge.compare(recorded, today, &mut pool)?;
        }
    }
    judge.verdict()
}

impl Judge<'_> {
    fn unaccepted(&self, changes: impl Iterator<Item = Change>) -> Vec<Change> {
        changes.filter(|change| !self.fixtures.accepted_changes(&change.state).any(|it| it.id == change.id)).collect()
    }

    /// Whether today's code got through all its steps.
    fn was_reached(&self, state: &str) -> bool {
        self.evidence
            .checks
            .iter()
            .any(|it| it.state == state && matches!(it.outcome, Outcome::Same | Outcome::Differs))
    }

    /// Whether its scenes are those that were recorded or accepted.
    fn shows_same(&self, state: &str) -> bool {
        self.was_reached(state) && !self.found.differences.iter().any(|change| change.state == state)
    }

    fn compare(&mut self, recorded: &Version, today: &Version, pool: &mut Pool) -> Result<()> {
        let is_own = |state: &str| recorded.loads.iter().any(|load| load.state == state);
        let open = self.tests.open(is_own);
        let watched: BTreeSet<String> =
            open.iter().map(|&index| self.tests.entries[index].function().to_owned()).collect();
        let recordings =
            open.iter().map(|&index| &self.fixtures.manifest.recordings[self.tests.entries[index].recording]);
        let renames: BTreeMap<_, _> = recordings.take(1).flat_map(|recording| recording.properties.clone()).collect();
        let tested: BTreeSet<String> = self.tests.entries.iter().map(|entry| entry.function().to_owned()).collect();
        let known = Known {
            places: &self.run.places,
            renames: &renames,
            watched: watched.iter().map(String::as_str).collect(),
            tested: tested.iter().map(String::as_str).collect(),
        };
        let codes = [code_of(&recorded.program), code_of(&today.program)];
        let pair = Pair { recorded, today, states: &self.states, boots: self.boots() };
        let comparison = Comparison::run(&pair, &codes, &known, pool, self.progress)?;
        self.tests.run_again(&open, &comparison.learnt.renames, comparison.places(), self.progress)?;

        let open = self.tests.open(is_own);
        for &index in &open {
            let entry = &self.tests.entries[index];
            let contact = comparison.contact(&self.tests, index);
            if contact.has_old_shape && entry.case().is_some() {
                self.stale.insert(entry.test.clone());
            }
            let mut accepted = self.fixtures.accepted_changes(&entry.tape.state);
            // Its expectation is from before a change that was accepted, and the line-up stands in for it.
            let is_outdated = accepted.any(|change| self.tests.meets(index, change));
            let contact = Contact { is_stale: contact.is_stale || is_outdated, ..contact };
            if self.tests.answers[index].as_ref().is_none_or(|answer| fit(answer, contact) == Fit::Stands) {
                self.tests.rulings[index] = Ruling::Stands;
            }
        }
        let standing = self.tests.standing()?;
        let roots = standing.failures.iter().filter(|it| it.verdict == Verdict::Failed && it.caused_by.is_empty());
        let failing = roots.filter_map(|failure| comparison.today_index(&failure.function)).collect();
        let sources = Sources::new(self.workspace);
        let circumstantial = self.evidence.checks.iter().flat_map(|check| &check.circumstantial);
        let circumstantial = circumstantial.map(|(topic, difference)| (difference.r#where.as_str(), *topic)).collect();
        let mut namer = Namer { comparison: &comparison, program: &today.program, sources, failing, circumstantial };
        self.take_changes(recorded, &mut namer);
        for &index in &open {
            if self.tests.rulings[index] == Ruling::Unsettled && self.is_cleared(&self.tests.entries[index]) {
                self.tests.rulings[index] = Ruling::Reshaped;
            }
        }
        let vouched = self.vouched_by_page(&open, &mut namer);
        self.found.vouched_by_page.extend(vouched);
        self.found.moves.extend(comparison.learnt.moves.iter().cloned());
        self.coverage.add(&comparison, recorded, today);
        Ok(())
    }

    /// By state and page load.
    fn boots(&self) -> BTreeMap<(&str, usize), BootNames<'_>> {
        let mut boots = BTreeMap::new();
        for (Entry { kind, tape, recording, .. }, answer) in self.tests.entries.iter().zip(&self.tests.answers) {
            let (Kind::Boot, Some(candidate)) = (kind, self.run.candidates.get(*recording)) else { continue };
            let is_unfinished = answer.as_ref().is_some_and(|answer| answer.partial);
            let unfinished = is_unfinished.then(|| self.fixtures.folder.join(tape.boot_file()));
            boots
                .insert((&*tape.state, tape.load), BootNames { undeclared: &candidate.program.undeclared, unfinished });
        }
        boots
    }

    fn take_changes(&mut self, recorded: &Version, namer: &mut Namer) {
        let is_own = |state: &str| recorded.loads.iter().any(|load| load.state == state);
        for change in self.found.differences.iter_mut().filter(|change| is_own(&change.state)) {
            namer.attribute(change, None);
        }
        changes::put_echoes_last(&mut self.found.differences);
        for state in self.states.states.iter().map(|state| &state.id) {
            let Some(lineups) = namer.comparison.lineups(state) else { continue };
            if lineups.iter().all(|lineup| lineup.stopped.is_none()) {
                self.lined_up.insert(state.clone());
            }
            for lineup in lineups {
                for mismatch in lineup.mismatches.iter().filter(|it| !self.tests.tell_of_loss(&it.r#where.0)) {
                    let mut change = changes::of_mismatch(state, mismatch);
                    namer.attribute(&mut change, Some(mismatch));
                    self.found.mismatches.extend(self.unaccepted([change].into_iter()));
                }
                if let Some(why) = lineup.stopped.as_ref().filter(|_| self.shows_same(state)) {
                    self.found
                        .doubts
                        .push(format!("the two recordings of state {state} cannot be lined up: {}", why.0));
                }
            }
            let upgrades = namer.comparison.edits.upgrades().map(|upgrade| changes::of_upgrade(state, upgrade));
            self.found.mismatches.extend(self.unaccepted(upgrades));
        }
    }

    /// Whether the scenes and the line-up of its state have found nothing that this test could be about.
    fn is_cleared(&self, entry: &Entry) -> bool {
        let state = &entry.tape.state;
        let is_about = |change: &Change| match entry.case() {
            Some(case) => change.recorded_function.as_ref() == Some(&case.function),
            None => change.state == *state && (change.step == 0) == entry.id.starts_with("boot:"),
        };
        self.lined_up.contains(state) && self.shows_same(state) && !self.found.mismatches.iter().any(is_about)
    }

    fn vouched_by_page(&self, open: &[usize], namer: &mut Namer) -> Vec<Named> {
        let Tests { entries, answers, rulings, .. } = &self.tests;
        let passes = |index: &usize| answers[*index].as_ref().is_some_and(|answer| answer.verdict() == Verdict::Passed);
        let passing: FxHashSet<&str> =
            (0..entries.len()).filter(passes).map(|index| entries[index].function()).collect();
        let reshaped = open.iter().filter(|&&index| rulings[index] == Ruling::Reshaped);
        let comparison = namer.comparison;
        let unproven = reshaped.map(|&index| entries[index].function());
        let unproven = unproven.filter(|id| !passing.contains(id) && !comparison.learnt.compared.contains(*id));
        let functions: BTreeSet<u32> = unproven.filter_map(|id| comparison.today_index(id)).collect();
        functions.into_iter().map(|function| namer.named(function)).collect()
    }

    fn verdict(self) -> Result<Judgement> {
        let Self { workspace, fixtures, evidence, states, tests, mut found, lined_up, stale, coverage, .. } = self;
        let checks = &evidence.checks;
        let mut report = tests.report()?;
        for check in checks {
            add_hits(&mut report.tolerated, &check.tolerated);
            if check.masked > 0 {
                *report.tolerated.entry("what differs between two runs of the original".into()).or_default() +=
                    check.masked;
            }
        }
        let page = if found.differences.is_empty() { Page::Same } else { Page::Differs };
        found.page = checks.iter().any(Check::was_compared).then_some(page);
        found.doubts.extend(doubts::of(workspace, evidence, &report));
        // The failures of the function that made the first change are the ones to read first.
        let first = found.changes().find_map(|change| change.recorded_function.clone());
        report.failures.sort_by_key(|failure| (Some(&failure.function) != first.as_ref(), failure.unsettled));
        let mut verification = Verification::new("cases", report).joined(found);
        changes::explain(&mut verification, workspace, fixtures, &states);
        Ok(Judgement { verification, lined_up, stale, coverage })
    }
}
