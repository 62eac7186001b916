//! The new cases of a strengthening: each is the first that fails with some mutant.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8PathBuf;
use rustc_hash::FxHashSet;
use tracepin_format::files;
use tracepin_format::fixture::{Fixtures, Tape};
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::protocol::CarvedCase;

use super::trials::Strictness;
use super::workers::{Slot, TapeTests, Workers};
use crate::subject::Subject;

/// Carved cases of one tape, a line each.
pub type CarvedFile<'a> = (&'a TapeTests<'a>, Utf8PathBuf);

pub struct NewCases<'a> {
    cases: Vec<(&'a Tape, String, CarvedCase)>,
    /// The ids that are in use.
    taken: FxHashSet<String>,
}

impl<'a> NewCases<'a> {
    pub fn new(fixtures: &Fixtures) -> Self {
        Self { cases: Vec::new(), taken: fixtures.cases().map(|case| case.id.clone()).collect() }
    }

    pub fn len(&self) -> usize {
        self.cases.len()
    }

    /// Tries the carved cases on the open mutants, and gives those their new verdicts.
    /// Returns the calls that are red with no mutant.
    pub fn add_those_that_catch(
        &mut self,
        workers: &mut Workers,
        subject: &Subject,
        files: Vec<CarvedFile<'a>>,
        open: &[usize],
        mutants: &mut [Mutant],
    ) -> Result<Vec<String>> {
        let (tapes, mut carved): (Vec<_>, Vec<_>) = files.into_iter().map(read).collect::<Result<_>>()?;
        // A call that is red on today's code is left out here, and one that is merely inconclusive proves nothing.
        let mut reach = workers.reach(&tapes, mutants.len(), false)?;
        let mut failures =
            workers.trials(&tapes, &reach, subject, open, Strictness { lenient: true, is_exhaustive: false })?;
        failures.retain(|failure| matches!(failure.slot, Slot::Case(_)));

        let catching: FxHashSet<_> = failures.iter().map(|failure| (failure.tape, failure.slot)).collect();
        reach.keep_only(|test| {
            let Slot::Case(line) = test.slot else { return None };
            let case = carved[test.tape].remove(&line).filter(|_| catching.contains(&(test.tape, test.slot)))?;
            let id = tracepin_generate::case_id(&case, &mut self.taken);
            self.cases.push((tapes[test.tape].tape, id.clone(), case));
            Some(id)
        });
        // A new case may reach code that no test did, without catching all its mutants.
        for &number in open {
            if mutants[number].verdict == MutantVerdict::NotRun {
                reach.describe(number, &mut mutants[number]);
            }
        }
        for failure in &failures {
            let mutant = &mut mutants[failure.mutant];
            failure.describe(&reach, mutant);
            let id = mutant.caught_by.clone().filter(|id| !mutant.closest.contains(id));
            mutant.reached_by += usize::from(id.is_some());
            mutant.closest.splice(..0, id);
        }
        Ok(reach.left_out)
    }

    /// Adds them to the fixtures, and returns their ids.
    pub fn store(self, workspace: &Workspace, fixtures: &Fixtures, warnings: &mut Vec<String>) -> Result<Vec<String>> {
        let ids = self.cases.iter().map(|(_, id, _)| id.clone()).collect();
        tracepin_generate::add_cases(workspace, fixtures, self.cases, warnings).map(|()| ids)
    }
}

/// The cases as tests, and by their line.
fn read((tests, file): CarvedFile<'_>) -> Result<(TapeTests<'_>, BTreeMap<usize, CarvedCase>)> {
    let carved = files::read_text(&file)?.lines().map(serde_json::from_str).collect::<Result<Vec<CarvedCase>, _>>()?;
    let cases = carved.iter().map(|case| (case.call.0.clone(), case.function.clone())).collect();
    Ok((TapeTests { file, cases, state: None, ..tests.clone() }, (0..).zip(carved).collect()))
}
