//! Takes intended changes as the new expectations.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashMap;
use tracepin_format::finding::DifferenceKind;
use tracepin_format::fixture::{self, Acceptance, Fixtures};
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::Answer;
use tracepin_format::report::{Failure, Report, Verdict};
use tracepin_replay::Run;
use tracepin_replay::suite::{Entry, Kind};

use crate::test_files;

/// Today's failures, and for each the expectation that would make it pass.
pub struct Drift {
    pub report: Report,
    /// By test, the answer for each of its failed entries.
    offers: FxHashMap<String, Vec<(String, Answer)>>,
    /// Every function whose syntax has changed since the recording.
    edited: BTreeSet<String>,
}

impl Drift {
    /// `run` asked for the expectation that would make each failure pass, and `report` is the judgement on it.
    /// The `stale` cases give today's code what it would not be given, so their outcome means nothing.
    pub fn of(fixtures: &Fixtures, run: &Run, report: Report, stale: &BTreeSet<String>) -> Self {
        let entries = Entry::all(fixtures);
        let answers = entries.iter().zip(&run.answers).filter_map(|(entry, answer)| Some((entry, answer.as_ref()?)));
        let red: Vec<_> = answers.filter(|(_, answer)| answer.verdict() != Verdict::Passed).collect();
        let has_new_shape = red.iter().any(|(entry, answer)| shows_new_shape(entry, answer));
        let is_sensible = |entry: &Entry| {
            let is_stale = has_new_shape || stale.contains(&entry.test) || has_other_parameters(run, entry);
            entry.case().is_none() || !is_stale
        };
        let mut offers: FxHashMap<String, Vec<_>> = FxHashMap::default();
        for (entry, answer) in red.iter().filter(|(entry, _)| is_sensible(entry)) {
            offers.entry(entry.test.clone()).or_default().push((entry.id.clone(), Answer::clone(answer)));
        }
        let is_offer =
            |(_, answer): &(String, Answer)| answer.verdict() == Verdict::Failed && answer.accepted.is_some();
        offers.retain(|_, answers| answers.iter().all(is_offer));
        let edited = run.candidates.iter().flat_map(|candidate| {
            let functions = candidate.recorded.functions.iter().zip(0..);
            functions.filter(|(_, index)| candidate.is_edited(*index)).map(|(function, _)| function.id.clone())
        });
        Self { offers, edited: edited.collect(), report }
    }

    /// False where the new code needs a host answer that was never recorded, or other inputs, or does not come to an end.
    pub fn can_accept(&self, test: &str) -> bool {
        self.offers.contains_key(test)
    }

    /// The failures of these functions, and those that nothing else can have caused.
    pub fn of_functions(&self, functions: &[String]) -> Vec<&Failure> {
        let failures = &self.report.failures;
        let is_own = |failure: &Failure| functions.contains(&failure.function);
        let explained: BTreeSet<&String> = failures.iter().filter(|f| is_own(f)).flat_map(|f| &f.edited).collect();
        // A caller that was edited as well may have a bug of its own behind the intended change.
        let is_echo = |failure: &Failure| {
            !failure.is_whole_page()
                && !failure.caused_by.is_empty()
                && failure.caused_by.iter().all(|cause| functions.contains(cause))
                && failure.edited.iter().all(|edited| explained.contains(edited))
        };
        let is_state = |failure: &Failure| failure.is_whole_page() && !failure.is_boot();
        let is_taken = |failure: &Failure| is_own(failure) || is_echo(failure);
        // No test tells an edit of top-level code from the work of a function that it calls, so a boot must be named.
        let explains_states = (!explained.is_empty() || failures.iter().any(|f| is_own(f) && f.is_boot()))
            && self.edited.iter().all(|edited| explained.contains(edited))
            && failures.iter().all(|failure| is_state(failure) || is_taken(failure));
        failures.iter().filter(|failure| is_taken(failure) || is_state(failure) && explains_states).collect()
    }

    /// Rewrites the expectations of these cases, and nothing else. Returns warnings.
    pub fn accept(
        &self,
        workspace: &Workspace,
        fixtures: &mut Fixtures,
        cases: &[&Failure],
        reason: &str,
    ) -> Result<Vec<String>> {
        let offers = cases.iter().filter_map(|failure| self.offers.get(&failure.case)).flatten();
        let mut offers: FxHashMap<&str, &Answer> = offers.map(|(id, answer)| (id.as_str(), answer)).collect();
        for (test, fixture) in fixtures.manifest.tests.iter().zip(&mut fixtures.fixtures) {
            let open = offers.len();
            for case in &mut fixture.cases {
                let Some(offer) = offers.remove(case.id.as_str()) else { continue };
                (case.expect, case.accepted) = (offer.accepted.clone().map(Into::into), Some(reason.into()));
                offer.result.iter().for_each(|result| case.result.clone_from(&result.0));
                offer.notes.iter().for_each(|notes| case.notes = notes.iter().map(|note| note.0.clone()).collect());
            }
            if offers.len() < open {
                fixture::write_tabbed(&fixtures.folder.join(test.fixture_file()), fixture)?;
            }
        }
        if !offers.is_empty() {
            let whole_page = offers.into_iter().filter_map(|(id, offer)| Some((id, offer.accepted.clone()?.into())));
            fixtures
                .accepted
                .extend(whole_page.map(|(id, expect)| (id.into(), Acceptance { reason: reason.into(), expect })));
            fixture::write_json(&fixtures.folder.join(fixture::ACCEPTED), &fixtures.accepted)?;
        }
        test_files::write(workspace, fixtures)
    }
}

/// Whether state is made with other keys, or the boot leaves another kind of container. Cases hold the old ones.
fn shows_new_shape(entry: &Entry, answer: &Answer) -> bool {
    let has = |kind| answer.differences.iter().any(|difference| difference.kind == kind);
    has(DifferenceKind::KeyAdded) && has(DifferenceKind::KeyRemoved)
        || matches!(entry.kind, Kind::Boot) && has(DifferenceKind::OtherKind)
}

fn has_other_parameters(run: &Run, entry: &Entry) -> bool {
    let Some(candidate) = run.candidates.get(entry.recording) else { return false };
    let Some(index) = candidate.index(entry.function()) else { return false };
    candidate.today(index).is_some_and(|today| today.params != candidate.recorded.functions[index as usize].params)
}
