//! Runs entries of the suite in the workers.

use std::io::Write;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_app::candidate::Candidate;
use tracepin_format::config::Tolerance;
use tracepin_format::finding::Cause;
use tracepin_format::fixture::{CaseLine, Fixtures, RESTORE, Tape, damaged};
use tracepin_format::protocol::{Answer, Job};
use tracepin_format::report::Verdict;
use tracepin_node::{Fault, Pool, Progress, Worker, piece_counts};
use tracepin_process::locked;

use crate::suite::{Answers, Entry, Kind};

/// CPU time without an answer, after which the code is taken to hang.
pub const CASE_LIMIT: Duration = Duration::from_secs(10);
/// One hang is usually met again by every caller.
const LIMIT_AFTER_HANG: Duration = Duration::from_secs(3);
const BOOT_LIMIT: Duration = Duration::from_secs(15);
/// A state replay gets one more second for this many recorded calls, and for this many bytes of gzipped tape.
const CALLS_A_SECOND: u64 = 200_000;
const BYTES_A_SECOND: u64 = 30_000;
/// A boot costs as much as one case for this many functions of the program, within limits.
const FUNCTIONS_A_CASE: usize = 16;
const LEAST_BOOT_COST: usize = 20;
const MOST_BOOT_COST: usize = 120;
/// A tape's cases are shared out among workers only if each share costs as much as this many boots.
const BOOTS_A_SHARE: usize = 5;

/// What all the jobs of a run share.
pub struct Execution<'a> {
    pub fixtures: &'a Fixtures,
    pub entries: &'a [Entry<'a>],
    pub candidates: &'a [Candidate],
    /// Where each candidate was written.
    pub programs: &'a [Utf8PathBuf],
    pub tolerance: &'a Tolerance,
    /// Asks for the expectation that would make each failure pass.
    pub accept: bool,
    /// Asks for what each boot and case uses of the code.
    pub observe: bool,
    /// Asks for a hash of all that each boot has left, which only `--changed` has a use for.
    pub digest: bool,
    /// Gathers the branches of the first candidate that boots and cases take, if they are wanted.
    pub taken: Option<Mutex<FxHashSet<u32>>>,
    /// Asks for the branches that each state replay takes.
    pub state_branches: bool,
}

/// Entries of one tape: its state replay, or its boot and cases.
struct Batch {
    entries: Vec<usize>,
    is_state: bool,
}

impl Execution<'_> {
    /// Gives an answer to each wanted entry that has none.
    pub fn run(
        &self,
        pool: &mut Pool,
        wanted: impl Fn(&Entry) -> bool,
        answers: &mut Answers,
        progress: Progress,
    ) -> Result<()> {
        let mut batches: Vec<Batch> = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            if answers[index].is_some() || !wanted(entry) {
                continue;
            }
            answers[index] = self.unmatched(entry);
            if answers[index].is_some() {
                continue;
            }
            let is_state = matches!(entry.kind, Kind::State);
            let fits =
                |batch: &&mut Batch| batch.is_state == is_state && self.first(batch).tape.name == entry.tape.name;
            match batches.iter_mut().find(fits) {
                Some(batch) => batch.entries.push(index),
                None => batches.push(Batch { entries: vec![index], is_state }),
            }
        }
        if batches.is_empty() {
            return Ok(());
        }
        let functions = self.candidates.iter().map(|candidate| candidate.program.catalog.functions.len()).max();
        let boot_cost = (functions.unwrap_or(0) / FUNCTIONS_A_CASE).clamp(LEAST_BOOT_COST, MOST_BOOT_COST);
        let batches = evened_out(batches, pool.size(), BOOTS_A_SHARE * boot_cost);
        let folder = pool.folder().to_owned();
        let cost = |batch: &Batch| match batch.is_state {
            true => {
                tape_limit(self.fixtures, self.first(batch).tape).saturating_sub(BOOT_LIMIT).as_millis() as u64 / 20
            }
            false => (boot_cost + batch.entries.len()) as u64,
        };
        let work = |worker: &mut Worker, batch: &Batch| match batch.is_state {
            true => Ok(vec![(batch.entries[0], self.state(worker, self.first(batch))?)]),
            false => self.cases(worker, batch, &folder),
        };
        for results in pool.map_by_kind(&batches, |batch| (cost(batch), batch.is_state), ("replay", progress), work) {
            results?.into_iter().for_each(|(index, answer)| answers[index] = Some(answer));
        }
        Ok(())
    }

    fn first(&self, batch: &Batch) -> &Entry<'_> {
        &self.entries[batch.entries[0]]
    }

    fn unmatched(&self, entry: &Entry) -> Option<Answer> {
        let (function, candidate) = (&entry.case()?.function, &self.candidates[entry.recording]);
        if candidate.index(function).and_then(|index| candidate.today(index)).is_some() {
            return None;
        }
        // One that may still be there is not gone, so it is never retired.
        if let Some((_, choices)) =
            candidate.map.ambiguous.iter().find(|(other, _)| Some(*other) == candidate.index(function))
        {
            let place = |&choice: &u32| {
                let today = &candidate.program.catalog.functions[choice as usize];
                format!("{}#{}", today.file, today.id)
            };
            let places: Vec<String> = choices.iter().take(5).map(place).collect();
            let message = format!("{function} could be any of {}", places.join(", "));
            return Some(Answer::inconclusive(Cause::AmbiguousFunction, message));
        }
        let answer = Answer::inconclusive(Cause::MissingFunction, format!("{function} was not found in today's code"));
        Some(Answer { missing: vec![function.clone()], ..answer })
    }

    fn state(&self, worker: &mut Worker, entry: &Entry) -> Result<Answer> {
        let job = Job::State {
            program: &self.programs[entry.recording],
            tape: &self.fixtures.folder.join(entry.tape.file()),
            tolerance: self.tolerance,
            accept: self.accept,
            branches: self.state_branches,
            accepted: self.fixtures.accepted.get(&entry.id).map(|accepted| &*accepted.expect),
        };
        worker.ask(&job, tape_limit(self.fixtures, entry.tape)).or_else(|fault| failure(fault, entry.tape))
    }

    fn cases(&self, worker: &mut Worker, batch: &Batch, folder: &Utf8Path) -> Result<Vec<(usize, Answer)>> {
        let Entry { tape, recording, .. } = *self.first(batch);
        let name = |index: usize| self.entries[index].case().map_or("boot", |case| &case.id);
        let mut pending: FxHashMap<&str, usize> = batch.entries.iter().map(|&index| (name(index), index)).collect();
        let (mut answers, mut case_limit, boot_limit) = (Vec::new(), CASE_LIMIT, tape_limit(self.fixtures, tape));
        let cases = folder.join(format!("{}.{}.replay.jsonl", tape.name, batch.entries[0]));
        let taken = self.taken.as_ref().filter(|_| recording == 0);
        while !pending.is_empty() {
            let left = batch.entries.iter().filter(|&&index| pending.contains_key(name(index)));
            write_cases(self.fixtures, &cases, tape, left.map(|&index| &self.entries[index]).collect())?;
            let job = Job::Cases {
                program: &self.programs[recording],
                tape: &self.fixtures.folder.join(tape.file()),
                boot: &self.fixtures.folder.join(tape.boot_file()),
                cases: &cases,
                tolerance: self.tolerance,
                check_boot: pending.contains_key("boot"),
                accept: self.accept,
                observe: self.observe,
                digest: self.digest,
                branches: taken.is_some(),
                boot_accepted: self.fixtures.accepted.get(&tape.boot_id()).map(|accepted| &*accepted.expect),
            };
            let mut started = None;
            let ended = worker.run::<Vec<u32>>(&job, boot_limit, |line| {
                let answer: Answer = serde_json::from_str(line)?;
                started = answer.start.clone().filter(|id| id != "boot");
                answers.extend(answer.case.as_deref().and_then(|id| pending.remove(id)).map(|index| (index, answer)));
                Ok(if started.is_some() { case_limit } else { boot_limit })
            });
            let rest = match (ended, started.and_then(|id| pending.remove(id.as_str()))) {
                (Err(fault @ Fault::Refused(_)), Some(index)) => {
                    answers.push((index, Answer::inconclusive(Cause::Worker, fault.to_string())));
                    continue;
                }
                (Err(fault), Some(index)) => {
                    answers.push((index, failure(fault, tape)?));
                    case_limit = LIMIT_AFTER_HANG;
                    continue;
                }
                (Err(fault), None) => Answer { load: true, ..failure(fault, tape)? },
                (Ok(branches), unanswered) => {
                    taken.inspect(|taken| locked(taken).extend(branches));
                    pending.extend(unanswered.map(|index| (name(index), index)));
                    Answer::inconclusive(Cause::Worker, "the worker gave no verdict")
                }
            };
            answers.extend(pending.drain().map(|(_, index)| (index, rest.clone())));
        }
        Ok(answers)
    }
}

/// Splits a batch that has more than one worker's share of all entries.
fn evened_out(batches: Vec<Batch>, workers: usize, fewest: usize) -> Vec<Batch> {
    let sizes: Vec<usize> = batches.iter().map(|batch| batch.entries.len()).collect();
    let split = |(Batch { entries, is_state }, pieces): (&Batch, usize)| {
        let piece = |entries: &[usize]| Batch { entries: entries.to_vec(), is_state: *is_state };
        entries.chunks(entries.len().div_ceil(pieces)).map(piece).collect::<Vec<_>>()
    };
    batches.iter().zip(piece_counts(&sizes, workers, fewest)).flat_map(split).collect()
}

/// The CPU time that a tape's boot or state replay may take.
pub fn tape_limit(fixtures: &Fixtures, tape: &Tape) -> Duration {
    let bytes = fixtures.folder.join(tape.file()).metadata().map_or(0, |file| file.len());
    BOOT_LIMIT + Duration::from_millis(tape.calls * 1000 / CALLS_A_SECOND + bytes * 1000 / BYTES_A_SECOND)
}

/// Writes these cases of a tape in the form that a worker reads.
pub fn write_cases(fixtures: &Fixtures, path: &Utf8Path, tape: &Tape, entries: Vec<&Entry>) -> Result<()> {
    let cases = || entries.iter().filter_map(|entry| entry.case());
    let is_damaged = || damaged(&fixtures.folder.join(tape.large_file()));
    let needs_large = cases().any(|case| case.given.is_none() || case.expect.is_none());
    let text = if needs_large { fixtures.large_cases(tape)? } else { String::new() };
    let large: FxHashMap<_, _> = text.lines().map(CaseLine::open).collect::<Option<_>>().with_context(is_damaged)?;
    let mut bytes = Vec::with_capacity(text.len());
    for case in cases() {
        let (given, expect) = (case.given.as_deref(), case.expect.as_deref());
        // Of a field that stands twice, the worker reads the last. That is how an accepted expectation wins.
        match given.and(expect) {
            Some(_) => bytes.push(b'{'),
            None => write!(bytes, "{},", large.get(case.id.as_str()).with_context(is_damaged)?)?,
        }
        let start = bytes.len();
        bytes.extend(&serde_json::to_vec(&CaseLine { id: &case.id, function: &case.function, given, expect })?[1..]);
        // A formatter may have spread a fixture's JSON over several lines.
        bytes[start..].iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
        bytes.push(b'\n');
    }
    std::fs::write(path, bytes).with_context(|| format!("could not write {path}"))
}

/// A hang or a crash is the candidate's doing. A job that the worker refuses is not.
fn failure(fault: Fault, tape: &Tape) -> Result<Answer> {
    match fault {
        Fault::Refused(_) => Err(anyhow!("could not replay the tape {}: {fault}\n{RESTORE}", tape.name)),
        _ => Ok(Answer { causes: vec![Cause::Hang], partial: true, ..Answer::new(Verdict::Failed, fault.to_string()) }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_batch_that_would_keep_the_others_waiting_is_split() {
        let sizes = |sizes: &[usize], workers| {
            let batches = sizes.iter().map(|&size| Batch { entries: (0..size).collect(), is_state: false }).collect();
            evened_out(batches, workers, 600).iter().map(|batch| batch.entries.len()).collect::<Vec<_>>()
        };
        assert_eq!(sizes(&[4001, 300, 1], 2), [2001, 2000, 300, 1]);
        assert_eq!(sizes(&[4000, 4000], 2), [4000, 4000]);
        assert_eq!(sizes(&[1300], 8), [650, 650]);
    }
}
