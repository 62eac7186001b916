//! Runs each mutant's tests, up to the first that fails.
//!
//! Only tests that infect a mutant can fail with it. One that the boot infects may have changed anything,
//! so it gets a boot of its own and every case. State replays come last, since they cost the most.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use serde::de::IgnoredAny;
use tracepin_format::config::Tolerance;
use tracepin_format::fixture::Fixtures;
use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::protocol::mutants::{Trial, TrialLine};
use tracepin_format::protocol::{Job, Text};
use tracepin_node::{Fault, Worker};
use tracepin_replay::execute::{self, CASE_LIMIT};

use super::reach::{Reach, Test};
use super::workers::{Slot, TapeTests, Workers};
use crate::subject::Subject;

/// A batch boots each tape once, and one that ends late leaves the other workers idle.
const BATCH: usize = 100;

#[derive(Clone, Copy)]
pub struct Strictness {
    /// An inconclusive test catches nothing.
    pub lenient: bool,
    /// After a mutated boot, the cases that do not reach the mutant run too.
    pub is_exhaustive: bool,
}

impl Strictness {
    pub fn like_replay(lenient: bool) -> Self {
        Self { lenient, is_exhaustive: true }
    }
}

pub struct Failure {
    pub mutant: usize,
    pub tape: usize,
    pub slot: Slot,
    pub message: String,
    does_not_load: bool,
}

struct Trials<'a> {
    shared: (&'a Fixtures, &'a Tolerance),
    tapes: &'a [TapeTests<'a>],
    reach: &'a Reach,
    subject: &'a Subject<'a>,
    strictness: Strictness,
}

impl Workers<'_> {
    /// The first failure of each of these mutants that has one.
    pub fn trials(
        &mut self,
        tapes: &[TapeTests],
        reach: &Reach,
        subject: &Subject,
        mutants: &[usize],
        strictness: Strictness,
    ) -> Result<Vec<Failure>> {
        let trials = Trials { shared: (self.fixtures, &self.tolerance), tapes, reach, subject, strictness };
        let infected: Vec<usize> = mutants.iter().copied().filter(|&mutant| reach.is_infected(mutant)).collect();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let count = infected.len().div_ceil(BATCH).next_multiple_of(cores).min(infected.len());
        // Neighbours cost alike, so they are dealt out in turn.
        let deal = |first: usize| infected.iter().copied().skip(first).step_by(count).collect();
        let batches: Vec<Vec<usize>> = (0..count).map(deal).collect();
        let (done, progress) = (AtomicUsize::new(0), self.progress);
        let advance = |by: usize| progress("mutate", done.fetch_add(by, Ordering::Relaxed) + by, infected.len());
        advance(0);
        let work = |worker: &mut Worker, batch: &Vec<usize>| trials.of_batch(worker, batch, &advance);
        let results = self.pool.map(&batches, |_| 0, ("mutate", &|_, _, _| ()), work);
        Ok(results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

impl Trials<'_> {
    fn of_batch(&self, worker: &mut Worker, batch: &[usize], advance: &dyn Fn(usize)) -> Result<Vec<Failure>> {
        let infecting = |&mutant: &usize| {
            let hits = self.reach.closest(mutant, self.subject.mutants[mutant].function.as_ref());
            let tests = hits.iter().filter(|hit| hit.is_infected).map(|hit| &self.reach.tests[hit.test as usize]);
            (mutant, tests.collect::<Vec<_>>())
        };
        let (mut alive, mut failures) = (Vec::from_iter(batch.iter().map(infecting)), Vec::new());
        for (is_state, tape) in [false, true].into_iter().flat_map(|is| (0..self.tapes.len()).map(move |t| (is, t))) {
            let trial = |(mutant, tests): &(usize, Vec<&Test>)| {
                let tests = self.plan(tests, tape, is_state);
                (!tests.is_empty()).then_some(Trial { mutant: *mutant, tests })
            };
            let found = self.on_tape(worker, tape, &Vec::from_iter(alive.iter().filter_map(trial)))?;
            alive.retain(|(mutant, _)| !found.iter().any(|failure| failure.mutant == *mutant));
            advance(found.len());
            failures.extend(found);
        }
        advance(alive.len());
        Ok(failures)
    }

    fn plan(&self, infecting: &[&Test], tape: usize, is_state: bool) -> Vec<Slot> {
        let is_due = |test: &Test| test.tape == tape && (test.slot == Slot::State) == is_state;
        let mut slots: Vec<Slot> = infecting.iter().filter(|test| is_due(test)).map(|test| test.slot).collect();
        slots.sort_by_key(|slot| *slot != Slot::Boot);
        if slots.first() == Some(&Slot::Boot) && self.strictness.is_exhaustive {
            let planned = rustc_hash::FxHashSet::from_iter(slots.clone());
            slots.extend(self.reach.tests.iter().filter(|t| is_due(t) && !planned.contains(&t.slot)).map(|t| t.slot));
        }
        slots
    }

    /// A worker that hangs or crashes is replaced, and the next one goes on after that mutant.
    fn on_tape(&self, worker: &mut Worker, tape: usize, mut trials: &[Trial]) -> Result<Vec<Failure>> {
        let (tests, mut failures, mut is_new_worker) = (&self.tapes[tape], Vec::new(), false);
        let tape_limit = execute::tape_limit(self.shared.0, tests.tape);
        while !trials.is_empty() {
            let job = Job::Trials { tests: tests.files(self.shared), trials, lenient: self.strictness.lenient };
            let mut running = None;
            let ended = worker.run::<IgnoredAny>(&job, tape_limit, |line| {
                let TrialLine { mutant, test, message, load } = serde_json::from_str(line)?;
                running = mutant.zip(test);
                if let Some(Text(message)) = message {
                    let failure = |(mutant, slot)| Failure { mutant, tape, slot, message, does_not_load: load };
                    failures.extend(running.take().map(failure));
                }
                Ok(if matches!(running, Some((_, Slot::Case(_)))) { CASE_LIMIT } else { tape_limit })
            });
            let Err(fault) = ended else { break };
            let Some((mutant, slot)) = running else { return Err(tests.error(&fault)) };
            let place = trials.iter().position(|trial| trial.mutant == mutant).unwrap_or_default();
            // Memory that ran out may have been used up by the mutants before this one.
            let is_to_blame = matches!(fault, Fault::Hung(_)) || is_new_worker && place == 0;
            if is_to_blame {
                failures.push(Failure { mutant, tape, slot, message: fault.to_string(), does_not_load: false });
            }
            (trials, is_new_worker) = (&trials[place + usize::from(is_to_blame)..], true);
        }
        Ok(failures)
    }
}

impl Failure {
    pub fn describe(&self, reach: &Reach, mutant: &mut Mutant) {
        mutant.message = Some(self.message.clone());
        if self.does_not_load {
            mutant.verdict = MutantVerdict::Skipped;
            return;
        }
        let test = reach.tests.iter().find(|test| (test.tape, test.slot) == (self.tape, self.slot));
        (mutant.verdict, mutant.caught_by) = (MutantVerdict::Caught, test.map(|test| test.id.clone()));
        mutant.state_only = self.slot == Slot::State;
    }
}
