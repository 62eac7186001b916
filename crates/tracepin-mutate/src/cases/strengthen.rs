//! Finds cases that catch what no case does: among the recorded calls that were not kept, then among their variations.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use rustc_hash::FxHashSet;
use tracepin_app::candidate::Candidate;
use tracepin_app::program::{FileGoal, Program, ProgramFile};
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::protocol::{Carving, Job};
use tracepin_format::{files, trace};
use tracepin_instrument::Watch;
use tracepin_node::Worker;

use super::kept::{CarvedFile, NewCases};
use super::switched::write_switched;
use super::workers::{CarvableTape, LIMIT, TapeTests, Workers};
use crate::subject::Subject;

const CARVING: [Watch; 2] = [Watch::Calls, Watch::Cases];

pub struct Search<'a> {
    pub candidates: &'a [Candidate],
    /// For each recording, its code if that can still be had.
    pub originals: &'a [Option<Program>],
    pub subject: &'a Subject<'a>,
    pub tapes: &'a [TapeTests<'a>],
    pub varies: bool,
}

#[derive(Default)]
pub struct Added {
    pub ids: Vec<String>,
    /// How many of them are variations. Those come last.
    pub variations: usize,
}

/// A case says what the recorded code did, so it is carved from that: today's if it is unchanged, or else the traces'.
pub fn originals(workspace: &Workspace, candidates: &[Candidate]) -> Result<Vec<Option<Program>>> {
    let original = |candidate: &Candidate| {
        let is_recorded = |file: &ProgramFile| {
            let digest = files::digest(&file.source);
            file.goal == FileGoal::Json
                || file.source.is_empty()
                || candidate.site.scripts.iter().any(|s| s.sha256 == digest)
        };
        let program = match candidate.program.files.iter().all(is_recorded) {
            true => candidate.program.hooked_again(&CARVING, |_| Vec::new()).ok()?,
            false => from_traces(workspace, candidate)?,
        };
        let (catalog, recorded) = (&program.catalog, &candidate.recorded);
        let is_same = catalog.functions.iter().map(|f| f.shape).eq(recorded.functions.iter().map(|f| f.shape));
        (is_same && catalog.variables.len() == recorded.variables.len()).then_some(program)
    };
    let originals: Vec<_> = candidates.iter().map(original).collect();
    originals.iter().flatten().next().context(
        "--strengthen needs the recorded code, which has changed, and there are no traces of it here\n\
         help: run `tracepin pin` to record today's code",
    )?;
    Ok(originals)
}

fn from_traces(workspace: &Workspace, candidate: &Candidate) -> Option<Program> {
    let is_recorded = |sha256: &String| candidate.site.scripts.iter().any(|script| script.sha256 == *sha256);
    let mut traces: Vec<_> = trace::list(workspace).ok()?.iter().filter_map(|path| trace::read(path).ok()).collect();
    traces.retain(|trace| trace.scripts.iter().all(|s| s.first_function.is_none() || is_recorded(&s.sha256)));
    traces.first()?;
    Program::original(workspace, &traces, &CARVING).ok().map(|(program, _)| program)
}

impl<'a> Search<'a> {
    /// Adds cases to the fixtures, and gives the mutants the verdicts that they have with them.
    pub fn add_cases(
        &self,
        workspace: &Workspace,
        workers: &mut Workers,
        mutants: &mut [Mutant],
        warnings: &mut Vec<String>,
    ) -> Result<Added> {
        let programs = (0..self.candidates.len()).map(|recording| self.write_programs(workers, recording));
        let programs = programs.collect::<Result<Vec<_>>>()?;
        let tested: FxHashSet<&str> =
            workers.fixtures.manifest.tests.iter().map(|test| test.subject.as_str()).collect();
        let functions = |candidate: &'a Candidate| {
            let recorded = &candidate.recorded;
            let is_tested = |index: u32| tested.contains(&*recorded.functions[recorded.owner(index) as usize].id);
            recorded.functions.iter().zip(0..).filter(|(_, index)| is_tested(*index)).map(|(f, _)| &*f.id).collect()
        };
        let functions: Vec<FxHashSet<&str>> = self.candidates.iter().map(functions).collect();
        let source = |tests: &'a TapeTests<'a>| {
            let (today, original) = programs[tests.recording].as_ref()?;
            Some(CarvableTape { tests, today, original, functions: &functions[tests.recording] })
        };
        let sources: Vec<CarvableTape> = self.tapes.iter().filter_map(source).collect();

        let mut kept = NewCases::new(workers.fixtures);
        let open = numbers(mutants, |mutant| mutant.verdict == MutantVerdict::Missed || mutant.state_only);
        let files = self.carve(workers, &sources, &open)?;
        kept.add_those_that_catch(workers, self.subject, files, &open, mutants)?;
        let recorded = kept.len();
        let open = numbers(mutants, |mutant| matches!(mutant.verdict, MutantVerdict::Missed | MutantVerdict::NotRun));
        if self.varies && !open.is_empty() {
            let files = workers.vary(&sources, &open, warnings)?;
            let red = kept.add_those_that_catch(workers, self.subject, files, &open, mutants)?;
            warnings.extend(red.first().map(|call| {
                let more = if red.len() > 1 { format!(" and {} more", red.len() - 1) } else { String::new() };
                format!("today's code and the recorded code differ on {call}{more}, which no test shows; not added")
            }));
        }
        let variations = kept.len() - recorded;
        Ok(Added { ids: kept.store(workspace, workers.fixtures, warnings)?, variations })
    }

    /// For each tape with calls that infect these mutants, a file of them as carved cases.
    fn carve<'s>(
        &self,
        workers: &mut Workers,
        sources: &[CarvableTape<'s>],
        mutants: &[usize],
    ) -> Result<Vec<CarvedFile<'s>>> {
        let mut by_function = BTreeMap::<&str, Vec<usize>>::new();
        for &number in mutants {
            let function = self.subject.mutants[number].function.as_deref();
            if let Some(function) = function {
                by_function.entry(function).or_default().push(number);
            }
        }
        let (fixtures, tolerance, folder) = (workers.fixtures, &workers.tolerance, workers.folder().to_owned());
        let work = |worker: &mut Worker, &CarvableTape { tests, today, original, functions }: &CarvableTape<'s>| {
            let tape = &fixtures.folder.join(tests.tape.file());
            let job = Job::Infections { program: today, tape, mutants: &by_function };
            let mut wanted: BTreeMap<String, Vec<u64>> = worker.ask(&job, LIMIT).map_err(|f| tests.error(&f))?;
            wanted.retain(|id, _| functions.contains(id.as_str()));
            if wanted.is_empty() {
                return Ok(None);
            }
            // A case must fit the boot that is stored, which the worker then only reads.
            let boot = &fixtures.folder.join(tests.tape.boot_file());
            let file = folder.join(format!("{}.more.jsonl", tests.tape.name));
            let job =
                Job::Carve { program: original, tape, boot, cases: &file, tolerance, wanted: &wanted, slice: None };
            worker.ask::<Carving>(&job, LIMIT).map_err(|fault| tests.error(&fault))?;
            Ok(Some((tests, file)))
        };
        let results = workers.pool.map(sources, |source| source.tests.tape.calls, ("carve", workers.progress), work);
        results.into_iter().filter_map(Result::transpose).collect()
    }

    /// Today's code, in which the calls are found, and the original, from which they are carved.
    fn write_programs(&self, workers: &Workers, recording: usize) -> Result<Option<(Utf8PathBuf, Utf8PathBuf)>> {
        let (candidate, Some(original)) = (&self.candidates[recording], &self.originals[recording]) else {
            return Ok(None);
        };
        let functions: Vec<_> = candidate.recorded.functions.iter().map(|f| Some(f.id.clone())).collect();
        let variables: Vec<_> = candidate.recorded.variables.iter().map(|v| Some(v.id.clone())).collect();
        let folder = workers.folder().join(format!("original-{recording}"));
        let original = original.write(&folder, &functions, &variables, &BTreeMap::new())?;
        Ok(Some((write_switched(candidate, self.subject, &[Watch::Calls], workers.folder())?, original)))
    }
}

fn numbers(mutants: &[Mutant], is_wanted: impl Fn(&Mutant) -> bool) -> Vec<usize> {
    (0..mutants.len()).filter(|&number| is_wanted(&mutants[number])).collect()
}
