//! Finds variations: recorded calls with another free text, which catch what no recorded call does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use camino::Utf8PathBuf;
use rustc_hash::FxHashSet;
use serde::de::IgnoredAny;
use tracepin_format::protocol::Job;
use tracepin_format::protocol::mutants::{Base, Caught, SearchLeft};
use tracepin_node::{Fault, Worker};
use tracepin_replay::execute;

use super::kept::CarvedFile;
use super::workers::{CarvableTape, LIMIT, TapeTests, Workers};

const MOST_BASES: usize = 24;
/// The mutants are dealt to this many searches. It is not the number of cores, since the result depends on it.
const SEARCHES: usize = 2;
/// What one search may take in all, for each of its mutants and within these bounds.
const STEPS_A_MUTANT: u64 = 100_000;
const STEPS: (u64, u64) = (10_000_000, 50_000_000);
/// The same in CPU time, for code whose work is in built-ins or in its state.
const SECONDS: f64 = 90.0;

impl Workers<'_> {
    /// For each source with variations that catch some of these mutants, a file of them as carved cases.
    pub fn vary<'s>(
        &mut self,
        sources: &[CarvableTape<'s>],
        mutants: &[usize],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<CarvedFile<'s>>> {
        let bases = self.bases(sources)?;
        let mut by_source = BTreeMap::<usize, Vec<_>>::new();
        for (base, texts) in self.search(sources, &bases, mutants, warnings) {
            let (source, base) = &bases[base];
            by_source.entry(*source).or_default().push((base, texts));
        }
        let (shared, folder) = ((self.fixtures, &self.tolerance), self.folder().to_owned());
        let work = |worker: &mut Worker, (source, variations): &(usize, Vec<_>)| {
            let tests = sources[*source].of_original(folder.join(format!("variations-{source}.jsonl")));
            let job = Job::Expectations { tests: tests.files(shared), variations };
            worker.ask::<IgnoredAny>(&job, LIMIT).map_err(|fault| tests.error(&fault))?;
            Ok((sources[*source].tests, tests.file))
        };
        self.pool.map(&Vec::from_iter(by_source), |_| 0, ("carve", self.progress), work).into_iter().collect()
    }

    /// One of each kind, and of as many functions as possible, each with its place among the sources.
    fn bases(&mut self, sources: &[CarvableTape]) -> Result<Vec<(usize, Base)>> {
        let (shared, folder) = ((self.fixtures, &self.tolerance), self.folder().to_owned());
        let work = |worker: &mut Worker, source: &CarvableTape| {
            let tests = source.of_original(folder.join(format!("{}.bases.jsonl", source.tests.tape.name)));
            let job = Job::Bases { tests: tests.files(shared), functions: source.functions.iter().copied().collect() };
            worker.ask::<Vec<Base>>(&job, LIMIT).map_err(|fault| tests.error(&fault))
        };
        let found = self.pool.map(sources, |source| source.tests.tape.calls, ("carve", self.progress), work);
        let (mut bases, mut keys, mut counts) = (Vec::new(), FxHashSet::default(), BTreeMap::new());
        for (source, found) in found.into_iter().enumerate() {
            for base in found?.into_iter().filter(|base| keys.insert(base.key.clone())) {
                let rank = *counts.entry(base.function.clone()).and_modify(|count| *count += 1).or_insert(0);
                bases.push((rank, (source, base)));
            }
        }
        bases.sort_by_key(|(rank, _)| *rank);
        Ok(bases.into_iter().take(MOST_BASES).map(|(_, base)| base).collect())
    }

    /// The texts that catch a mutant, by the place of their base.
    fn search(
        &mut self,
        sources: &[CarvableTape],
        bases: &[(usize, Base)],
        mutants: &[usize],
        warnings: &mut Vec<String>,
    ) -> BTreeMap<usize, Vec<String>> {
        let shared = (self.fixtures, &self.tolerance);
        let work = |worker: &mut Worker, &first: &usize| {
            let mut open: Vec<usize> = mutants.iter().copied().skip(first).step_by(SEARCHES).collect();
            let steps = (STEPS_A_MUTANT * open.len() as u64).clamp(STEPS.0, STEPS.1) / bases.len().max(1) as u64;
            let (mut left, mut found, mut cuts) =
                (SearchLeft { texts: Vec::new(), seconds: SECONDS }, Vec::new(), Vec::new());
            for (index, (source, base)) in bases.iter().enumerate() {
                if open.is_empty() || left.seconds <= 0.0 {
                    break;
                }
                let (tests, seed) = (sources[*source].tests, 1 + first + SEARCHES * index);
                let job =
                    Job::Vary { tests: tests.files(shared), base, mutants: open.clone(), seed, steps, left: &left };
                let limit = execute::tape_limit(shared.0, tests.tape);
                let ended = worker.run(&job, limit, |line| {
                    let Caught { text, caught } = serde_json::from_str(line)?;
                    open.retain(|mutant| !caught.contains(mutant));
                    found.extend(text.map(|text| (index, text)));
                    Ok(limit)
                });
                match ended {
                    Ok(now) => left = now,
                    // A text may hang a regular expression, or ask for all memory. What was found until then stands.
                    Err(fault) => {
                        left.seconds -= if let Fault::Hung(time) = fault { time.as_secs_f64() } else { 0.0 };
                        let cause = fault.to_string();
                        cuts.push(format!("{}: {}", base.function, cause.lines().next().unwrap_or_default()));
                    }
                }
                cuts.extend((left.seconds <= 0.0).then(|| format!("{}: its {SECONDS} s are over", base.function)));
            }
            (found, cuts)
        };
        let (mut texts, mut cuts) = (BTreeMap::<usize, Vec<String>>::new(), BTreeSet::new());
        for (found, cut) in self.pool.map(&Vec::from_iter(0..SEARCHES), |_| 0, ("vary", self.progress), work) {
            found.into_iter().for_each(|(base, text)| texts.entry(base).or_default().push(text));
            cuts.extend(cut);
        }
        warnings.extend(cuts.iter().map(|cut| format!("the search for variations was cut short at {cut}")));
        texts
    }
}

impl<'a> CarvableTape<'a> {
    fn of_original(&self, file: Utf8PathBuf) -> TapeTests<'a> {
        TapeTests { program: self.original.clone(), file, ..self.tests.clone() }
    }
}
