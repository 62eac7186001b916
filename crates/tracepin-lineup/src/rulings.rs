//! The tests of one replay, and what becomes of each.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::finding::DifferenceKind;
use tracepin_format::fixture::{AcceptedChange, Fixtures, Place};
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::Answer;
use tracepin_format::report::{CaseVerdict, Report, Verdict};
use tracepin_node::Progress;
use tracepin_replay::suite::{Answers, Entry, Selection};
use tracepin_replay::{Options, Run, judge};

/// What the second judge makes of a test that did not pass.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Ruling {
    /// Replay's verdict may be a matter of form, and nothing has shown that it is.
    #[default]
    Unsettled,
    Stands,
    Reshaped,
}

pub struct Tests<'a> {
    workspace: &'a Workspace,
    fixtures: &'a Fixtures,
    first: &'a Run,
    /// The run under what the line-up has learnt, if there was one.
    second: Option<Run>,
    pub entries: Vec<Entry<'a>>,
    pub answers: Answers,
    pub rulings: Vec<Ruling>,
    /// The recorded ids of the functions that each open entry entered, then or today. A new one has none.
    entered: FxHashMap<usize, FxHashSet<Option<String>>>,
}

impl<'a> Tests<'a> {
    pub fn of(workspace: &'a Workspace, fixtures: &'a Fixtures, run: &'a Run) -> Result<Self> {
        let entries = Entry::all(fixtures);
        let mut answers = run.answers.clone();
        if let Some(cause) = run.report.load_error.as_ref().filter(|_| run.candidates.is_empty()) {
            let listed: FxHashSet<&str> = run.report.cases.iter().map(|case| case.case.as_str()).collect();
            let failed = Answer { load: true, ..Answer::new(Verdict::Failed, cause) };
            answers = entries.iter().map(|entry| listed.contains(&*entry.test).then(|| failed.clone())).collect();
        }
        let rulings = vec![Ruling::default(); entries.len()];
        let entered = FxHashMap::default();
        let mut tests = Self { workspace, fixtures, first: run, second: None, entries, answers, rulings, entered };
        tests.note_recorded_reaches()?;
        tests.note_reaches_today(run);
        Ok(tests)
    }

    /// The entries of these states that did not pass.
    pub fn open(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        let is_open = |index: &usize| self.answers[*index].as_ref().is_some_and(|it| it.verdict() != Verdict::Passed);
        (0..self.entries.len()).filter(is_open).filter(|&index| is_wanted(&self.entries[index].tape.state)).collect()
    }

    pub fn entered(&self, index: usize) -> impl Iterator<Item = Option<&str>> {
        self.entered.get(&index).into_iter().flatten().map(Option::as_deref)
    }

    /// Whether an entry runs the code that made a change.
    pub fn meets(&self, index: usize, change: &AcceptedChange) -> bool {
        let Some(case) = self.entries[index].case() else { return true };
        match &change.function {
            Some(function) => case.function == *function || self.entered(index).flatten().any(|id| id == function),
            None => self.answers[index].as_ref().is_some_and(|answer| answer.reads_boot),
        }
    }

    /// Whether a boot test has found the name lost that a line-up misses in the end.
    pub fn tell_of_loss(&self, r#where: &str) -> bool {
        let Some(name) = r#where.strip_suffix("in the end") else { return false };
        let mut differences = self.answers.iter().flatten().flat_map(|answer| &answer.differences);
        differences.any(|it| it.kind == DifferenceKind::LostName && it.r#where.0.starts_with(name))
    }

    /// Runs these entries again, with properties renamed and functions placed as the line-up has found them.
    pub fn run_again(
        &mut self,
        open: &[usize],
        renames: &BTreeMap<String, String>,
        places: Vec<(String, Place)>,
        progress: Progress,
    ) -> Result<()> {
        if open.is_empty() || self.first.candidates.is_empty() || (renames.is_empty() && places.is_empty()) {
            return Ok(());
        }
        let mut fixtures = self.fixtures.clone();
        let stored = |name: &String| if name.starts_with('#') { format!("@@{name}") } else { name.clone() };
        for recording in &mut fixtures.manifest.recordings {
            for (from, to) in renames {
                recording.properties.entry(stored(from)).or_insert_with(|| stored(to));
            }
        }
        fixtures.map.given.extend(places);
        let cases: BTreeSet<String> = open.iter().map(|&index| self.entries[index].test.clone()).collect();
        let selection = Selection { filter: None, cases: cases.into_iter().collect() };
        let options = Options { selection, is_trial: true, ..Options::default() };
        let mut run = tracepin_replay::replay(self.workspace, &fixtures, &options, progress)?;
        if run.candidates.is_empty() {
            return Ok(());
        }
        self.note_reaches_today(&run);
        for &index in open {
            self.answers[index] = run.answers[index].take().or(self.answers[index].take());
        }
        self.second = Some(run);
        Ok(())
    }

    /// The report on the failures that stand, as if all others were reshaped.
    pub fn standing(&self) -> Result<Report> {
        let answer = |(answer, ruling): (&Option<Answer>, &Ruling)| match answer {
            Some(open) if open.verdict() != Verdict::Passed && *ruling != Ruling::Stands => {
                Some(Answer { verdict: Some(Verdict::Reshaped), ..Answer::default() })
            }
            other => other.clone(),
        };
        self.report_on(&self.answers.iter().zip(&self.rulings).map(answer).collect())
    }

    /// The failures that stand come first, and then those that are unsettled.
    pub fn report(&self) -> Result<Report> {
        let (mut report, plain) = (self.standing()?, self.report_on(&self.answers)?);
        let open = self.open(|_| true).into_iter().filter(|&index| self.rulings[index] == Ruling::Unsettled);
        let unsettled: FxHashSet<&str> = open.map(|index| self.entries[index].test.as_str()).collect();
        let stands: FxHashSet<String> = report.failures.iter().map(|failure| failure.case.clone()).collect();
        let is_unsettled = |test: &String| unsettled.contains(test.as_str()) && !stands.contains(test);
        for (case, before) in report.cases.iter_mut().zip(&plain.cases) {
            if is_unsettled(&case.case) || case.verdict == Verdict::Reshaped && before.verdict == Verdict::Retired {
                case.verdict = before.verdict;
            }
        }
        for mut failure in plain.failures.into_iter().filter(|failure| is_unsettled(&failure.case)) {
            failure.unsettled = true;
            report.failures.push(failure);
        }
        let again = self.workspace.command("verify", &[]);
        report.failures.iter_mut().for_each(|failure| failure.advice.next.retain(|command| *command != again));
        report.load_error = plain.load_error.filter(|_| !report.failures.is_empty());
        report.shows_on_page = None;
        Ok(report.counted())
    }

    fn report_on(&self, answers: &Answers) -> Result<Report> {
        let Run { report: first, .. } = self.first;
        let candidates = &self.second.as_ref().unwrap_or(self.first).candidates;
        if candidates.is_empty() {
            return Ok(self.without_code(answers));
        }
        let report = judge::report(self.workspace, self.fixtures, &self.entries, candidates, answers)?;
        let listed: FxHashSet<&str> = first.cases.iter().map(|case| case.case.as_str()).collect();
        Ok(Report { reused: first.reused, ..report.narrow(|_, case| listed.contains(case)) })
    }

    /// Code that replay cannot load fails every test alike, and may still run in the browser.
    fn without_code(&self, answers: &Answers) -> Report {
        let first = &self.first.report;
        if answers.iter().flatten().any(|answer| answer.verdict() != Verdict::Reshaped) {
            return first.clone();
        }
        let reshaped = |case: &CaseVerdict| CaseVerdict { verdict: Verdict::Reshaped, ..case.clone() };
        Report::new(first.cases.iter().map(reshaped).collect(), Vec::new())
    }

    fn note_recorded_reaches(&mut self) -> Result<()> {
        let mut reaches = FxHashMap::default();
        for tape in &self.fixtures.manifest.tapes {
            reaches.extend(self.fixtures.reaches(tape)?);
        }
        for index in self.open(|_| true) {
            let entry = &self.entries[index];
            let Some(candidate) = self.first.candidates.get(entry.recording) else { continue };
            let functions = reaches.get(&entry.id).into_iter().flatten();
            let ids = functions.filter_map(|&function| candidate.recorded.functions.get(function as usize));
            self.entered.entry(index).or_default().extend(ids.map(|function| Some(function.id.clone())));
        }
        Ok(())
    }

    fn note_reaches_today(&mut self, run: &Run) {
        let ids: Vec<_> = run.candidates.iter().map(|candidate| candidate.recorded_ids().0).collect();
        for (index, entered) in &mut self.entered {
            let reached = run.answers[*index].iter().flat_map(|answer| answer.reached.iter().flatten());
            entered.remove(&None);
            entered.extend(reached.map(|&function| ids[self.entries[*index].recording][function as usize].clone()));
        }
    }
}
