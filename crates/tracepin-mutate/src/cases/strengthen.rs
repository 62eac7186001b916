//! Finds, among the recorded calls that were not kept, those that catch what no case does.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use camino::Utf8PathBuf;
use rustc_hash::FxHashSet;
use serde_json::json;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::{files, trace};
use tracepin_instrument::Watch;
use tracepin_replay::candidate::Candidate;
use tracepin_replay::program::{FileGoal, Program, ProgramFile};
use tracepin_replay::worker::Worker;
use tracepin_replay::worker::protocol::{CarvedCase, Carving, Job};

use super::rig::{Rig, Slot, TapeTests};
use super::trials::Rule;
use super::write_switched;
use crate::subject::Subject;

/// CPU time for one run of one tape.
const LIMIT: Duration = Duration::from_secs(900);
const CARVING: [Watch; 2] = [Watch::Calls, Watch::Cases];

pub struct Search<'a> {
    pub candidates: &'a [Candidate],
    /// For each recording, its code if that can still be had.
    pub originals: &'a [Option<Program>],
    pub subject: &'a Subject<'a>,
    pub tapes: &'a [TapeTests<'a>],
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
    /// Adds the cases to the fixtures, gives their mutants the new verdict, and returns the new ids.
    pub fn add_cases(
        &self,
        workspace: &Workspace,
        rig: &mut Rig,
        mutants: &mut [Mutant],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<String>> {
        let is_open = |mutant: &Mutant| mutant.verdict == MutantVerdict::Missed || mutant.state_only;
        let open: Vec<usize> = (0..mutants.len()).filter(|&number| is_open(&mutants[number])).collect();
        let (tapes, mut carved): (Vec<_>, Vec<_>) = self.carve(rig, &open)?.into_iter().unzip();
        // A call that is red on today's code is left out here, and one that is merely inconclusive proves nothing.
        let reach = rig.reach(&tapes, mutants.len(), false)?;
        let mut failures =
            rig.trials(&tapes, &reach, self.subject, &open, Rule { lenient: true, is_exhaustive: false })?;
        failures.sort_by_key(|failure| failure.mutant);

        let mut catches = BTreeMap::<(usize, usize), Vec<_>>::new();
        for failure in &failures {
            if let Slot::Case(line) = failure.slot {
                catches.entry((failure.tape, line)).or_default().push(failure);
            }
        }
        let take = |&(tape, line): &(usize, usize)| Some((tapes[tape].tape, carved[tape].remove(&line)?));
        let cases = catches.keys().filter_map(take).collect();
        let ids = tracepin_generate::add_cases(workspace, rig.fixtures, cases, warnings)?;
        for (failure, id) in catches.values().zip(&ids).flat_map(|(failures, id)| failures.iter().map(move |f| (f, id)))
        {
            let mutant = &mut mutants[failure.mutant];
            failure.describe(&reach, mutant);
            (mutant.caught_by, mutant.reached_by) = (Some(id.clone()), mutant.reached_by + 1);
            mutant.closest.insert(0, id.clone());
        }
        Ok(ids)
    }

    /// For each tape, the calls that infect these mutants: as tests, and as cases by their line.
    fn carve(&self, rig: &mut Rig, mutants: &[usize]) -> Result<Vec<(TapeTests<'a>, BTreeMap<usize, CarvedCase>)>> {
        let mut by_function = BTreeMap::<&str, Vec<usize>>::new();
        for &number in mutants {
            let function = self.subject.mutants[number].function.as_deref();
            if let Some(function) = function {
                by_function.entry(function).or_default().push(number);
            }
        }
        let (fixtures, tolerance, folder) = (rig.fixtures, &rig.tolerance, rig.folder().to_owned());
        let programs = (0..self.candidates.len()).map(|recording| self.write_programs(rig, recording));
        let programs = programs.collect::<Result<Vec<_>>>()?;
        let tested: FxHashSet<&str> = fixtures.manifest.tests.iter().map(|test| test.subject.as_str()).collect();
        let work = |worker: &mut Worker, tests: &TapeTests<'a>| {
            let Some((today, original)) = &programs[tests.recording] else { return Ok(None) };
            let tape = &fixtures.folder.join(tests.tape.file());
            let job = json!({ "job": "infections", "program": today, "tape": tape, "mutants": by_function });
            let mut wanted: BTreeMap<String, Vec<u64>> = worker.ask(&job, LIMIT).map_err(|f| tests.error(&f))?;
            wanted.retain(|id, _| owner(&self.candidates[tests.recording], id).is_some_and(|id| tested.contains(id)));
            if wanted.is_empty() {
                return Ok(None);
            }
            // A case must fit the boot that is stored, which the worker then only reads.
            let boot = &fixtures.folder.join(tests.tape.boot_file());
            let file = folder.join(format!("{}.more.jsonl", tests.tape.name));
            let job = Job::Carve { program: original, tape, boot, cases: &file, tolerance, wanted: &wanted };
            worker.ask::<Carving>(&job, LIMIT).map_err(|fault| tests.error(&fault))?;
            let text = files::read_text(&file)?;
            let carved = text.lines().map(serde_json::from_str).collect::<Result<Vec<CarvedCase>, _>>()?;
            let cases = carved.iter().map(|case| (String::new(), case.function.clone())).collect();
            Ok(Some((TapeTests { file, cases, state: None, ..tests.clone() }, (0..).zip(carved).collect())))
        };
        let results = rig.pool.map(self.tapes, |tests| tests.tape.calls, ("carve", rig.progress), work);
        results.into_iter().filter_map(Result::transpose).collect()
    }

    /// Today's code, in which the calls are found, and the original, from which they are carved.
    fn write_programs(&self, rig: &Rig, recording: usize) -> Result<Option<(Utf8PathBuf, Utf8PathBuf)>> {
        let (candidate, Some(original)) = (&self.candidates[recording], &self.originals[recording]) else {
            return Ok(None);
        };
        let functions: Vec<_> = candidate.recorded.functions.iter().map(|f| Some(f.id.clone())).collect();
        let variables: Vec<_> = candidate.recorded.variables.iter().map(|v| Some(v.id.clone())).collect();
        let folder = rig.folder().join(format!("original-{recording}"));
        let original = original.write(&folder, &functions, &variables, &BTreeMap::new())?;
        Ok(Some((write_switched(candidate, self.subject, &[Watch::Calls], rig.folder())?, original)))
    }
}

/// The function in whose test file this one's cases are.
fn owner<'a>(candidate: &'a Candidate, function: &str) -> Option<&'a str> {
    let owner = candidate.recorded.owner(candidate.index(function)?);
    Some(&candidate.recorded.functions[owner as usize].id)
}
