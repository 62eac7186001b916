//! Which tests reach each mutant, and in which of them it would compute something else.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;
use serde::de::IgnoredAny;
use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::protocol::mutants::Reached;
use tracepin_format::protocol::{Job, Text};
use tracepin_node::Worker;
use tracepin_replay::execute;

use super::workers::{Slot, TapeTests, Workers};
use crate::subject::CLOSEST;

/// What it costs to set up a case, and a new realm, in steps of the app's code.
const CASE_STEPS: u64 = 1_000;
const BOOT_STEPS: u64 = 50_000;

pub struct Test {
    /// Its place among the tapes.
    pub tape: usize,
    pub slot: Slot,
    /// The boots of one page share theirs.
    pub id: String,
    pub function: Option<String>,
    pub steps: u64,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub test: u32,
    pub is_infected: bool,
}

pub struct Reach {
    /// Tape by tape.
    pub tests: Vec<Test>,
    /// For each mutant.
    hits: Vec<Vec<Hit>>,
    /// The tests that fail with the switches alone.
    pub left_out: Vec<String>,
}

impl Workers<'_> {
    pub fn reach(&mut self, tapes: &[TapeTests], mutants: usize, lenient: bool) -> Result<Reach> {
        let (fixtures, tolerance) = (self.fixtures, &self.tolerance);
        let work = |worker: &mut Worker, tests: &TapeTests| {
            let job = Job::Reach {
                tests: tests.files((fixtures, tolerance)),
                mutants,
                state: tests.state.is_some(),
                lenient,
            };
            // The switches make the code slower than it is in a replay.
            let (mut lines, limit) = (Vec::new(), 5 * execute::tape_limit(fixtures, tests.tape));
            let on_line =
                |line: &str| serde_json::from_str::<Reached>(line).map(|line| lines.push(line)).map(|()| limit);
            let ended = worker.run::<IgnoredAny>(&job, limit, on_line);
            ended.map(|_| lines).map_err(|fault| tests.error(&fault))
        };
        let results = self.pool.map(tapes, |tests| tests.tape.calls, ("reach", self.progress), work);
        let mut reach = Reach { tests: Vec::new(), hits: vec![Vec::new(); mutants], left_out: Vec::new() };
        for (index, lines) in results.into_iter().enumerate() {
            lines?.into_iter().try_for_each(|line| reach.add(index, &tapes[index], line))?;
        }
        Ok(reach)
    }
}

impl Reach {
    fn add(&mut self, tape: usize, tests: &TapeTests, line: Reached) -> Result<()> {
        let (id, function) = match line.test {
            Slot::Boot => (tests.tape.boot_test(), None),
            Slot::State => (tests.state.clone().unwrap_or_default(), None),
            Slot::Case(number) => (tests.cases[number].0.clone(), Some(tests.cases[number].1.clone())),
        };
        match (line.message, line.test) {
            (Some(Text(message)), Slot::Boot) => bail!(
                "{id} fails once the code has its mutants' switches, with none of them on: {message}\n\
                 help: narrow the run with --filter, or plant the bugs with --patches"
            ),
            (Some(_), _) => self.left_out.push(id),
            (None, slot) => {
                let test = self.tests.len() as u32;
                for (mutants, is_infected) in [(line.reached, false), (line.infected, true)] {
                    mutants.into_iter().for_each(|mutant| self.hits[mutant].push(Hit { test, is_infected }));
                }
                self.tests.push(Test { tape, slot, id, function, steps: line.steps });
            }
        }
        Ok(())
    }

    /// Gives each test the id that `id_of` has for it, and forgets what those with none have reached.
    pub fn keep_only(&mut self, mut id_of: impl FnMut(&Test) -> Option<String>) {
        self.tests.iter_mut().for_each(|test| test.id = id_of(test).unwrap_or_default());
        self.hits.iter_mut().for_each(|hits| hits.retain(|hit| !self.tests[hit.test as usize].id.is_empty()));
    }

    pub fn warning(&self) -> Option<String> {
        let (first, count) = (self.left_out.first()?, self.left_out.len());
        Some(format!(
            "{count} of the tests, such as {first}, fail once the code has its mutants' switches, and were left out; \
             a mutant that only they would catch is not counted as caught"
        ))
    }

    /// The tests that reach a mutant of this function, the likeliest to catch it first.
    pub fn closest(&self, mutant: usize, function: Option<&String>) -> Vec<Hit> {
        let mut hits = self.hits[mutant].clone();
        hits.sort_by_key(|hit| {
            let test = &self.tests[hit.test as usize];
            (!hit.is_infected, test.function.is_none(), test.function.as_ref() != function, test.steps)
        });
        hits
    }

    pub fn is_infected(&self, mutant: usize) -> bool {
        self.hits[mutant].iter().any(|hit| hit.is_infected)
    }

    /// What the first of its trials costs, in steps, which are the same on every machine.
    pub fn cost(&self, mutant: usize) -> u64 {
        let infected = self.hits[mutant].iter().filter(|hit| hit.is_infected);
        let tests = infected.map(|hit| &self.tests[hit.test as usize]);
        let steps = |test: &Test| test.steps + if test.function.is_some() { CASE_STEPS } else { BOOT_STEPS };
        let boot = tests.clone().find(|test| test.slot == Slot::Boot);
        boot.map(steps).or_else(|| tests.map(steps).min()).unwrap_or(0)
    }

    /// Makes the entry that of a mutant which no test catches.
    pub fn describe(&self, number: usize, mutant: &mut Mutant) {
        let hits = self.closest(number, mutant.function.as_ref());
        let Some(closest) = hits.first() else { return };
        let mut seen = FxHashSet::default();
        let ids = hits.iter().map(|hit| &self.tests[hit.test as usize].id).filter(|id| seen.insert(*id));
        let ids: Vec<&String> = ids.collect();
        (mutant.reached_by, mutant.closest) = (ids.len(), ids.into_iter().take(CLOSEST).cloned().collect());
        mutant.verdict = MutantVerdict::Missed;
        mutant.message = Some(match closest.is_infected {
            true => "it changes a step, and no result, state or effect".into(),
            false => "no recorded input makes it differ from the code".into(),
        });
    }
}
