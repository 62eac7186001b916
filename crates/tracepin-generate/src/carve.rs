//! Runs the original on each tape: once to survey its calls, and again to cut out the chosen ones.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::Utf8Path;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::carved_share::Cut;
pub use tracepin_format::carved_share::Surveyed;
use tracepin_format::catalog::Function;
use tracepin_format::config::Tolerance;
use tracepin_format::fixture::Tape;
use tracepin_format::protocol::{CarvedCase, Carving, Job, Survey, Wanted};
use tracepin_node::{Pool, Progress, Worker, piece_counts};

use crate::choose::{Call, choose, is_same_call};
use crate::loads::Load;
use crate::slices::{CALLS_A_CASE, Cutter, FEWEST_IN_A_SLICE, LIMIT, Slice, joined};

/// How many more calls a function gets when all of its first choices were dropped.
const SECOND_CHOICES: usize = 4;
pub const WRAPPER: &str = "it is a module wrapper, covered by the boot test";

pub struct Carver<'a> {
    pub pool: &'a mut Pool,
    pub program: &'a Utf8Path,
    pub recording: &'a str,
    /// The fixtures folder that is being made.
    pub folder: &'a Utf8Path,
    pub tolerance: &'a Tolerance,
    pub progress: Progress<'a>,
}

/// By the index of their tape.
pub type Cuts = BTreeMap<usize, Cut>;

#[derive(Default)]
pub struct Carved {
    /// By function id, each with the index of its tape.
    pub cases: FxHashMap<String, Vec<(usize, CarvedCase)>>,
    /// Why a call of a function gave no case.
    pub reasons: FxHashMap<String, String>,
}

impl Carver<'_> {
    pub fn survey(&mut self, loads: &[Load]) -> Result<Vec<Surveyed>> {
        std::fs::create_dir_all(self.folder.join("tapes"))?;
        let folder = self.pool.folder().to_owned();
        let work = |worker: &mut Worker, load: &Load| {
            let (name, state) = (load.name.clone(), load.state.clone());
            let (recording, page) = (self.recording.into(), String::new());
            let mut tape = Tape {
                name,
                state,
                recording,
                page,
                load: load.number,
                calls: 0,
                bases: Vec::new(),
                bodies: Vec::new(),
                needs_browser: load.needs_browser,
                divergence: None,
                accepted: Vec::new(),
            };
            if !load.has_events {
                tape.divergence = Some("it ended before its recorder could send anything".into());
                return Ok(Surveyed { tape, is_usable: false, survey: Survey::default() });
            }
            let trace = &folder.join(format!("{}.trace.jsonl", load.name));
            std::fs::write(trace, &load.lines).with_context(|| format!("could not write {trace}"))?;
            let job = Job::Survey { program: self.program, trace, tape: &self.folder.join(tape.file()) };
            let answer = match worker.ask::<Survey>(&job, LIMIT) {
                Err(fault) => Err(fault.unless_disk_full()?),
                survey => survey,
            };
            tape.divergence = match &answer {
                Ok(survey) => survey.divergence.clone().map(|text| text.0),
                Err(fault) => Some(fault.to_string()),
            };
            tape.page = answer.as_ref().map(|survey| survey.page.clone()).unwrap_or_default();
            tape.calls = answer.as_ref().map_or(0, |survey| survey.ran.values().sum());
            Ok(Surveyed { tape, is_usable: answer.is_ok(), survey: answer.unwrap_or_default() })
        };
        self.pool.map(loads, |load| load.lines.len() as u64, ("survey", self.progress), work).into_iter().collect()
    }

    /// The first round, on these tapes only.
    pub fn carve_share(
        &mut self,
        tapes: &[Surveyed],
        functions: &[&Function],
        max_cases: usize,
        share: &[usize],
    ) -> Result<Cuts> {
        let wanted = Open::new(tapes, functions, &mut Carved::default()).choose(max_cases, tapes.len());
        let due = wanted.into_iter().enumerate().filter(|(index, _)| share.contains(index) && tapes[*index].is_usable);
        self.round(tapes, due.collect(), true)
    }

    /// `done` is what shards have made of the first round.
    pub fn carve(
        &mut self,
        tapes: &mut [Surveyed],
        functions: &[&Function],
        max_cases: usize,
        mut done: Cuts,
    ) -> Result<Carved> {
        let (mut carved, mut faults) = (Carved::default(), BTreeMap::new());
        let mut open = Open::new(tapes, functions, &mut carved);
        for (is_first, limit) in [(true, max_cases), (false, SECOND_CHOICES)] {
            open.0.retain(|(id, _)| !carved.cases.contains_key(*id));
            let wanted = open.choose(limit, tapes.len());
            done.retain(|index, cut| cut.wanted == wanted[*index]);
            // The first round also writes each tape's boot.
            let is_due = |(index, wanted): &(usize, Wanted)| {
                let is_open = !faults.contains_key(index) && !done.contains_key(index);
                tapes[*index].is_usable && is_open && (is_first || !wanted.is_empty())
            };
            let mut cuts = self.round(tapes, wanted.into_iter().enumerate().filter(is_due).collect(), is_first)?;
            cuts.append(&mut done);
            for (index, Cut { wanted, result }) in cuts {
                match result {
                    Ok((carving, cases)) => carved.add(index, carving, cases),
                    Err(fault) => {
                        let reason = format!("carving the tape {} failed: {fault}", tapes[index].tape.name);
                        wanted.keys().for_each(|id| carved.explain(id, &reason));
                        faults.extend(is_first.then_some((index, reason)));
                    }
                }
            }
        }
        for (index, reason) in faults {
            (tapes[index].is_usable, tapes[index].tape.divergence) = (false, Some(reason));
        }
        for cases in carved.cases.values_mut() {
            cases.sort_by_key(|(tape, case)| (*tape, case.ordinal));
            let mut keys = FxHashSet::default();
            cases.retain(|(_, case)| keys.insert(case.key.clone()));
            cases.truncate(max_cases);
        }
        Ok(carved)
    }

    fn round(&mut self, tapes: &[Surveyed], due: Vec<(usize, Wanted)>, is_first: bool) -> Result<Cuts> {
        let counts: Vec<usize> = due.iter().map(|(_, wanted)| wanted.values().map(Vec::len).sum()).collect();
        // Slices each write the boot, so a later round, which must fit the stored one, has none.
        let workers = if is_first { self.pool.size() } else { 1 };
        let mut slices = Vec::new();
        for (((index, wanted), count), of) in
            due.iter().zip(&counts).zip(piece_counts(&counts, workers, FEWEST_IN_A_SLICE))
        {
            let (tape, cost) = (&tapes[*index].tape, tapes[*index].tape.calls + CALLS_A_CASE * (count / of) as u64);
            slices.extend((0..of).map(|own| Slice { index: *index, tape, wanted, own, of, cost }));
        }
        let cutter = Cutter {
            program: self.program,
            tolerance: self.tolerance,
            fixtures: self.folder,
            scratch: self.pool.folder().to_owned(),
        };
        let phase = ("carve", self.progress);
        let mut results = self.pool.map(&slices, |slice| slice.cost, phase, |worker, slice| cutter.cut(worker, slice));
        let mut cuts = Cuts::new();
        for of_tape in slices.chunk_by(|a, b| a.index == b.index) {
            let mut parts = results.drain(..of_tape.len()).collect::<Result<Vec<_>>>()?;
            if !cutter.have_one_boot(of_tape) {
                drop(std::fs::remove_file(cutter.boot(&of_tape[0])));
                let whole = [Slice { of: 1, ..of_tape[0] }];
                let again = self.pool.map(&whole, |_| 0, phase, |worker, slice| cutter.cut(worker, slice));
                parts = again.into_iter().collect::<Result<_>>()?;
            }
            cuts.insert(of_tape[0].index, Cut { wanted: of_tape[0].wanted.clone(), result: joined(parts) });
        }
        Ok(cuts)
    }
}

/// The functions that need cases, each with the calls that have not been tried.
struct Open<'a>(Vec<(&'a str, Vec<Call<'a>>)>);

impl<'a> Open<'a> {
    fn new(tapes: &'a [Surveyed], functions: &[&'a Function], carved: &mut Carved) -> Self {
        let mut calls: FxHashMap<&str, Vec<Call>> = FxHashMap::default();
        for (index, surveyed) in tapes.iter().enumerate().filter(|(_, surveyed)| surveyed.is_usable) {
            surveyed.survey.calls.iter().for_each(|call| calls.entry(&call.function).or_default().push((index, call)));
        }
        let mut open = Vec::new();
        for function in functions {
            let Some(calls) = calls.remove(function.id.as_str()) else { continue };
            let runs_once =
                || tapes.iter().all(|tape| tape.survey.ran.get(&function.id).is_none_or(|count| *count <= 1));
            if function.wrapper && runs_once() && calls.iter().all(|(_, call)| call.boot) {
                carved.reasons.insert(function.id.clone(), WRAPPER.into());
            } else {
                open.push((function.id.as_str(), calls));
            }
        }
        Self(open)
    }

    /// The calls to carve from each tape.
    fn choose(&mut self, limit: usize, tapes: usize) -> Vec<Wanted> {
        let mut wanted = vec![Wanted::new(); tapes];
        for (id, calls) in &mut self.0 {
            let chosen = choose(calls, limit);
            chosen.iter().for_each(|&(tape, call)| wanted[tape].entry(id.to_string()).or_default().push(call.ordinal));
            // The same call on another tape would be dropped for the same reason.
            calls.retain(|(_, call)| !chosen.iter().any(|(_, c)| is_same_call(c, call)));
        }
        wanted
    }
}

impl Carved {
    fn add(&mut self, tape: usize, carving: Carving, cases: Vec<CarvedCase>) {
        carving.dropped.iter().for_each(|dropped| self.explain(&dropped.function, &dropped.reason.0));
        cases.into_iter().for_each(|case| self.cases.entry(case.function.clone()).or_default().push((tape, case)));
    }

    /// The first reason stands.
    pub fn explain(&mut self, function: &str, reason: &str) {
        self.reasons.entry(function.into()).or_insert_with(|| reason.into());
    }
}
