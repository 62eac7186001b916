//! From the workers' answers to a report: what is retired, and what caused what.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_app::candidate::Candidate;
use tracepin_app::sources::Sources;
use tracepin_format::finding::{Difference, DifferenceKind};
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::Answer;
use tracepin_format::report::{Advice, CaseVerdict, Failure, Report, Verdict, add_hits};
use tracepin_suite::case_advice;

use crate::suite::{Answers, Entry, Kind};

/// The most causes or edited functions that one failure names.
const NAMED: usize = 8;

struct Judge<'a> {
    entries: &'a [Entry<'a>],
    candidates: &'a [Candidate],
    answers: &'a Answers,
    /// For each entry, the functions that it entered when it was recorded.
    reaches: Vec<Vec<u32>>,
    verdicts: Vec<Option<Verdict>>,
    /// By the name of their tape.
    failed_boots: FxHashMap<&'a str, usize>,
}

/// Whether only a function that is gone kept a case from its verdict.
pub fn may_retire(answer: &Answer) -> bool {
    answer.verdict() == Verdict::Inconclusive && !answer.missing.is_empty()
}

/// Reports on the entries that have an answer.
pub fn report(
    workspace: &Workspace,
    fixtures: &Fixtures,
    entries: &[Entry],
    candidates: &[Candidate],
    answers: &Answers,
) -> Result<Report> {
    let verdicts: Vec<_> = answers.iter().map(|answer| answer.as_ref().map(Answer::verdict)).collect();
    let mut by_case = FxHashMap::default();
    if verdicts.iter().flatten().any(|verdict| *verdict != Verdict::Passed) {
        for tape in &fixtures.manifest.tapes {
            by_case.extend(fixtures.reaches(tape)?);
        }
    }
    let reaches = entries.iter().map(|entry| by_case.remove(&entry.id).unwrap_or_default()).collect();
    let boots = entries.iter().zip(0..).filter(|(entry, _)| matches!(entry.kind, Kind::Boot));
    let failed_boots = boots.filter(|(_, index)| verdicts[*index] == Some(Verdict::Failed));
    let failed_boots = failed_boots.map(|(entry, index)| (entry.tape.name.as_str(), index)).collect();
    let mut judge = Judge { entries, candidates, answers, reaches, verdicts, failed_boots };
    judge.retire();

    let cases =
        entries.iter().zip(&judge.verdicts).filter_map(|(entry, verdict)| Some(case_verdict(entry, (*verdict)?)));
    let mut report = by_test(cases.collect(), judge.failures(workspace));
    let states = entries.iter().zip(&judge.verdicts).filter(|(entry, _)| matches!(entry.kind, Kind::State));
    let states: Vec<_> = states.map(|(_, verdict)| *verdict).collect();
    let mut differences = answers.iter().flatten().flat_map(|answer| &answer.differences);
    let has_lost_name = differences.any(|difference| difference.kind == DifferenceKind::LostName);
    let is_calm = !has_lost_name
        && states.len() == fixtures.manifest.tapes.len()
        && states.iter().all(|v| *v == Some(Verdict::Passed));
    report.shows_on_page = if states.contains(&Some(Verdict::Failed)) { Some(true) } else { is_calm.then_some(false) };
    report.load_error = answers.iter().flatten().find(|answer| answer.load).map(|answer| answer.message().into());
    report.extra_load = answers.iter().flatten().find_map(|answer| Some(answer.extra_load.clone()?.0));
    for answer in answers.iter().flatten() {
        add_hits(&mut report.tolerated, &answer.tolerated);
        add_hits(&mut report.leniencies, &answer.leniencies);
    }
    Ok(report)
}

/// Every entry fails with the one cause.
pub fn not_loaded(entries: &[Entry], cause: &str) -> Report {
    let answer = Answer::new(Verdict::Failed, cause.lines().next().unwrap_or_default());
    let cases = entries.iter().map(|entry| case_verdict(entry, Verdict::Failed)).collect();
    let failures = entries.iter().map(|entry| failure(entry, &answer)).collect();
    Report { load_error: Some(cause.into()), ..by_test(cases, failures) }
}

/// A test with several entries has the first failure among them. `failures` has the failed before the inconclusive.
fn by_test(mut cases: Vec<CaseVerdict>, mut failures: Vec<Failure>) -> Report {
    let (mut verdicts, mut seen) = (FxHashMap::default(), FxHashSet::default());
    failures.retain(|failure| {
        let is_first = !verdicts.contains_key(&failure.case);
        verdicts.entry(failure.case.clone()).or_insert(failure.verdict);
        is_first
    });
    cases.retain(|case| seen.insert(case.case.clone()));
    cases.iter_mut().for_each(|case| case.verdict = verdicts.get(&case.case).copied().unwrap_or(case.verdict));
    Report::new(cases, failures)
}

fn case_verdict(entry: &Entry, verdict: Verdict) -> CaseVerdict {
    CaseVerdict { function: entry.function().into(), case: entry.test.clone(), verdict }
}

fn failure(entry: &Entry, answer: &Answer) -> Failure {
    Failure {
        function: entry.function().into(),
        case: entry.test.clone(),
        verdict: answer.verdict(),
        message: answer.message().into(),
        state: entry.tape.state.clone(),
        call: entry.case().map(|case| case.call.clone()),
        difference: answer.difference(),
        details: answer.differences.iter().skip(1).filter(|_| answer.verdict() == Verdict::Failed).map(also).collect(),
        ..Failure::default()
    }
}

/// Accepting a case takes all its differences, so none may stay unseen.
fn also(Difference { r#where, recorded, replayed, .. }: &Difference) -> String {
    format!("also {}: recorded {:.100}, replayed {:.100}", r#where.0, recorded.0, replayed.0)
}

fn advice(workspace: &Workspace, failure: &Failure) -> Advice {
    let mut advice = case_advice(workspace, "replay", failure);
    let is_found = failure.location.is_some();
    if failure.verdict == Verdict::Failed && (is_found || failure.is_boot()) {
        advice.if_intended = vec![workspace.command("accept", &[&format!("--function={}", failure.function)])];
    }
    if failure.verdict != Verdict::Failed {
        advice.next.push(workspace.command("verify", &[]));
    }
    if failure.verdict != Verdict::Failed && !is_found && !failure.is_whole_page() {
        let map = workspace.command("rebind", &[&format!("--map={}=<path>#<name>", failure.function)]);
        advice.help.push(format!("if it moved, say where: {map}"));
    }
    advice
}

impl<'a> Judge<'a> {
    /// The root causes among the functions that a boot or a state replay entered today.
    fn entered_roots(&self, index: usize, roots: &FxHashSet<&'a str>) -> BTreeSet<&'a str> {
        let (entry, answer) = (&self.entries[index], self.answers[index].as_ref());
        let candidate = &self.candidates[entry.recording];
        let entered = answer.and_then(|answer| answer.reached.as_deref());
        // An unedited function that fails may well be a victim of the boot.
        let is_suspect = |&function: &u32| matches!(entry.kind, Kind::State) || candidate.is_edited(function);
        let is_cause = |id: &&str| {
            let found = candidate.index(id).filter(is_suspect).and_then(|at| candidate.map.functions[at as usize]);
            // A run that hung or crashed could not say what it entered.
            found.is_some_and(|found| entered.is_none_or(|entered| entered.contains(&found.today)))
        };
        roots.iter().copied().filter(is_cause).collect()
    }

    /// The boot of an entry's tape, if that failed.
    fn failed_boot(&self, index: usize) -> Option<usize> {
        self.failed_boots.get(self.entries[index].tape.name.as_str()).copied()
    }

    /// Whether a case got a value from a boot that differs, and an edit of its own function is not the likelier cause.
    fn is_victim_of_boot(&self, index: usize) -> bool {
        let (entry, answer) = (&self.entries[index], self.answers[index].as_ref());
        let candidate = &self.candidates[entry.recording];
        let is_edited = candidate.index(entry.function()).is_some_and(|function| candidate.is_edited(function));
        let boot = self.failed_boot(index).and_then(|boot| self.answers[boot].as_ref());
        boot.zip(answer).is_some_and(|(boot, answer)| answer.reads_boot && (!is_edited || boot.extra_load.is_some()))
    }

    /// What a failure that is no root cause goes back to.
    fn causes(&self, index: usize, roots: &FxHashSet<&'a str>) -> BTreeSet<&'a str> {
        let kind = self.entries[index].kind;
        let mut causes = match kind {
            Kind::Case(_) => self.reached(index).filter(|id| roots.contains(id)).collect(),
            Kind::Boot | Kind::State => self.entered_roots(index, roots),
        };
        let follows_boot = matches!(kind, Kind::State) || causes.is_empty() && self.is_victim_of_boot(index);
        if let Some(boot) = self.failed_boot(index).filter(|_| follows_boot) {
            let deeper = self.entered_roots(boot, roots);
            causes.extend(deeper.is_empty().then(|| self.entries[boot].function()).into_iter().chain(deeper));
        }
        causes
    }

    /// The other functions that an entry entered.
    fn reached(&self, index: usize) -> impl Iterator<Item = &'a str> {
        let entry = &self.entries[index];
        let functions = &self.candidates[entry.recording].recorded.functions;
        let ids =
            self.reaches[index].iter().filter_map(|&function| Some(functions.get(function as usize)?.id.as_str()));
        ids.filter(|id| *id != entry.function())
    }

    fn missing(&self, index: usize) -> &'a [String] {
        let answer = self.answers[index].as_ref().filter(|answer| may_retire(answer));
        answer.filter(|_| self.entries[index].case().is_some()).map_or(&[], |answer| &answer.missing)
    }

    /// The recorded callers of each missing function, and the owner of an inner one.
    fn callers(&self, hopeful: &[usize]) -> FxHashMap<&'a str, FxHashSet<&'a str>> {
        let mut callers: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
        for &index in hopeful {
            let candidate = &self.candidates[self.entries[index].recording];
            for id in self.missing(index) {
                let owner = candidate.index(id).map(|inner| candidate.recorded.owner(inner));
                let owner = owner.map(|owner| candidate.recorded.functions[owner as usize].id.as_str());
                callers.entry(id).or_default().extend(owner.filter(|owner| owner != id));
            }
        }
        for (index, entry) in self.entries.iter().enumerate() {
            for id in self.reached(index) {
                callers.entry(id).and_modify(|callers| callers.extend([entry.function()]));
            }
        }
        callers
    }

    /// Retires all that could be, then takes back each case that nothing vouches for, until none is left.
    fn retire(&mut self) {
        let mut hopeful: Vec<usize> =
            (0..self.entries.len()).filter(|&index| !self.missing(index).is_empty()).collect();
        if hopeful.is_empty() {
            return;
        }
        let callers = self.callers(&hopeful);
        hopeful.iter().for_each(|&index| self.verdicts[index] = Some(Verdict::Retired));
        let all = self.entries.iter().zip(&self.verdicts);
        let pages_pass =
            all.clone().all(|(entry, verdict)| entry.case().is_some() || *verdict == Some(Verdict::Passed));
        let passing = all.filter(|(_, verdict)| **verdict == Some(Verdict::Passed));
        let passing: FxHashSet<&str> = passing.map(|(entry, _)| entry.function()).collect();
        loop {
            let all = self.entries.iter().zip(&self.verdicts);
            let red = all.filter(|(_, verdict)| !matches!(verdict, Some(Verdict::Passed | Verdict::Retired)));
            let red: FxHashSet<&str> = red.map(|(entry, _)| entry.function()).collect();
            // Callers that are all gone too prove nothing, so the page as a whole must then be the same.
            let is_vouched = |index: usize, id: &String| {
                let callers = &callers[id.as_str()];
                let page_vouches = pages_pass && self.entries[index].tape.divergence.is_none();
                callers.is_disjoint(&red) && (page_vouches || !callers.is_disjoint(&passing))
            };
            let is_doubtful = |index: &mut usize| !self.missing(*index).iter().all(|id| is_vouched(*index, id));
            let doubtful: Vec<usize> = hopeful.extract_if(.., is_doubtful).collect();
            if doubtful.is_empty() {
                return;
            }
            doubtful.iter().for_each(|&index| self.verdicts[index] = Some(Verdict::Inconclusive));
        }
    }

    /// The failing functions with no failing function below them. Of those that call each other, the deepest.
    fn roots(&self, failed: &[usize]) -> FxHashSet<&'a str> {
        let function = |index: usize| self.entries[index].function();
        let failing: FxHashSet<&str> = failed.iter().map(|&index| function(index)).collect();
        let depth = |index: usize| self.reached(index).filter(|id| failing.contains(id)).count();
        let mut order = failed.to_vec();
        order.sort_by_cached_key(|&index| (depth(index), self.reaches[index].len()));
        let (mut roots, mut seen) = (FxHashSet::default(), FxHashSet::default());
        for index in order {
            let is_new = seen.insert(function(index));
            if is_new && (depth(index) == 0 || !self.reached(index).any(|id| seen.contains(id))) {
                roots.insert(function(index));
            }
        }
        roots
    }

    fn failures(&self, workspace: &Workspace) -> Vec<Failure> {
        let with = |verdict| (0..self.entries.len()).filter(move |&index| self.verdicts[index] == Some(verdict));
        let is_suspect = |index: &usize| self.entries[*index].case().is_some() && !self.is_victim_of_boot(*index);
        let roots = self.roots(&with(Verdict::Failed).filter(is_suspect).collect::<Vec<_>>());
        let mut sources = Sources::new(workspace);
        let explain = |index: usize| {
            let entry = &self.entries[index];
            let mut failure = failure(entry, self.answers[index].as_ref()?);
            let candidate = &self.candidates[entry.recording];
            let own = candidate.index(entry.function());
            let today = own.and_then(|own| candidate.today(own));
            failure.location = today.map(|today| sources.location(&candidate.program, today));
            if failure.verdict == Verdict::Failed && !roots.contains(entry.function()) {
                failure.caused_by = self.causes(index, &roots).into_iter().take(NAMED).map(Into::into).collect();
            }
            let is_edited = |id: &&str| candidate.index(id).is_some_and(|function| candidate.is_edited(function));
            let entered = std::iter::once(entry.function()).chain(self.reached(index));
            failure.edited = entered.filter(is_edited).take(NAMED).map(Into::into).collect();
            failure.advice = advice(workspace, &failure);
            Some(failure)
        };
        let mut failures: Vec<_> =
            with(Verdict::Failed).chain(with(Verdict::Inconclusive)).filter_map(explain).collect();
        failures.sort_by_key(|failure| {
            let is_own_doing = failure.edited.first() == Some(&failure.function);
            let is_root = roots.contains(failure.function.as_str());
            (failure.verdict != Verdict::Failed, failure.is_whole_page(), !is_root, !is_own_doing)
        });
        failures
    }
}
