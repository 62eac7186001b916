//! The workers' part for one tape: the runs in step, then the doubtful calls alone.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;
use tracepin_app::candidate::Candidate;
use tracepin_format::config::Tolerance;
use tracepin_format::fixture::{CaseLine, Tape};
use tracepin_format::protocol::shadow::Subject;
pub use tracepin_format::protocol::shadow::{Doubt, InStep};
use tracepin_format::protocol::{Answer, CarvedCase, Carving, Job};
use tracepin_format::report::Verdict;
use tracepin_generate::fresh::{Fresh, Surveyed};
use tracepin_node::{Fault, Worker};

use crate::Options;

/// CPU time without an answer, after which the candidate is taken to hang. A tape gets a second more for so many calls.
const TAPE_LIMIT: Duration = Duration::from_secs(20);
const CALLS_A_SECOND: u64 = 3_000;
const CALL_LIMIT: Duration = Duration::from_secs(10);
const CARVE_LIMIT: Duration = Duration::from_secs(900);
/// One hang is usually met again by every caller, so the calls after this many are not tried.
const MOST_HANGS: usize = 2;
const BOOT: &str = "boot";

/// A doubtful call after it ran alone, or why it could not.
pub type Rechecked = Result<(CarvedCase, Answer), String>;

#[derive(Default)]
pub struct Compared {
    /// None if the runs in step did not come to an end.
    pub in_step: Option<InStep>,
    /// One for each doubt.
    pub rechecked: Vec<Rechecked>,
    /// How the page as a whole differs.
    pub finding: Option<Answer>,
}

pub struct Comparer<'a> {
    subjects: Vec<Subject<'a>>,
    /// The original and the candidate.
    programs: [Utf8PathBuf; 2],
    folder: &'a Utf8Path,
    tolerance: &'a Tolerance,
    options: &'a Options,
}

impl<'a> Comparer<'a> {
    pub fn new(
        fresh: &'a Fresh,
        candidate: &Candidate,
        programs: [Utf8PathBuf; 2],
        folder: &'a Utf8Path,
        tolerance: &'a Tolerance,
        options: &'a Options,
    ) -> Self {
        let subject = |function: &'a tracepin_format::catalog::Function| {
            let index = candidate.index(&function.id).filter(|_| !function.wrapper)?;
            let params = candidate.today(index).map_or(0, |today| today.params.min(function.params));
            Some(Subject { id: &function.id, params, edited: candidate.is_edited(index) })
        };
        Self { subjects: fresh.functions().filter_map(subject).collect(), programs, folder, tolerance, options }
    }

    /// `tapes` are all those of the run.
    pub fn compare(&self, worker: &mut Worker, surveyed: &Surveyed, tapes: &[Surveyed]) -> Result<Compared> {
        let Surveyed { tape, is_usable, .. } = surveyed;
        if !is_usable {
            return Ok(Compared::default());
        }
        let job = Job::Shadow {
            original: &self.programs[0],
            candidate: &self.programs[1],
            tape: &self.folder.join(tape.file()),
            subjects: &self.subjects,
            tolerance: self.tolerance,
            sample: self.options.sample,
            recheck: self.options.recheck,
        };
        let mut in_step = match worker.ask::<InStep>(&job, limit(tape)) {
            Ok(in_step) => in_step,
            Err(fault @ Fault::Refused(_)) => bail!("could not compare the calls of {}: {fault}", tape.name),
            Err(fault) => {
                let finding = Some(Answer::new(Verdict::Failed, fault.to_string()));
                return Ok(Compared { finding, ..Compared::default() });
            }
        };
        let mut finding = in_step.finding.take();
        let doubts = &in_step.doubts;
        let rechecked = if finding.as_ref().is_some_and(|finding| finding.load) {
            doubts.iter().map(|_| Err("the candidate does not load".into())).collect()
        } else {
            // No call compares what the scripts leave behind, such as a table of constants.
            let check_boot = is_cheapest_of_its_page(tape, tapes) || doubts.iter().any(|doubt| doubt.must_pass);
            let carved = if check_boot || !doubts.is_empty() { self.carve(worker, tape, doubts)? } else { Vec::new() };
            let mut answers = self.run_alone(worker, tape, &carved, check_boot)?;
            let boot = answers.remove(BOOT).filter(|boot| boot.verdict() == Verdict::Failed);
            finding = finding.or(boot);
            let answer = |(index, case): (usize, Result<_, _>)| {
                let (case, answer) = (case?, answers.remove(&index.to_string()));
                Ok((case, answer.unwrap_or_else(|| Answer::new(Verdict::Inconclusive, "it was not run, after a hang"))))
            };
            carved.into_iter().enumerate().map(answer).collect()
        };
        Ok(Compared { in_step: Some(in_step), rechecked, finding })
    }

    /// Makes a case of each doubt, and stores the boot.
    fn carve(&self, worker: &mut Worker, tape: &Tape, doubts: &[Doubt]) -> Result<Vec<Result<CarvedCase, String>>> {
        let mut wanted = BTreeMap::<String, Vec<u64>>::new();
        doubts.iter().for_each(|doubt| wanted.entry(doubt.function.clone()).or_default().push(doubt.ordinal));
        let cases = &self.folder.join(format!("{}.carved.jsonl", tape.name));
        let job = Job::Carve {
            program: &self.programs[0],
            tape: &self.folder.join(tape.file()),
            boot: &self.folder.join(tape.boot_file()),
            cases,
            tolerance: self.tolerance,
            wanted: &wanted,
            slice: None,
        };
        let dropped = match worker.ask::<Carving>(&job, CARVE_LIMIT) {
            Ok(carving) => carving.dropped,
            Err(fault) if doubts.is_empty() => bail!("could not compare the boot of {}: {fault}", tape.name),
            Err(fault) => return Ok(doubts.iter().map(|_| Err(format!("carving it failed: {fault}"))).collect()),
        };
        let mut found: FxHashMap<_, _> =
            dropped.into_iter().map(|call| ((call.function, call.ordinal), Err(call.reason.0))).collect();
        for line in std::fs::read_to_string(cases).with_context(|| format!("could not read {cases}"))?.lines() {
            let case: CarvedCase = serde_json::from_str(line).with_context(|| format!("could not read {cases}"))?;
            found.insert((case.function.clone(), case.ordinal), Ok(case));
        }
        let take = |doubt: &Doubt| found.remove(&(doubt.function.clone(), doubt.ordinal));
        Ok(doubts.iter().map(take).map(|case| case.unwrap_or_else(|| Err("it never came to an end".into()))).collect())
    }

    /// The candidate's verdicts, by the index of their case.
    fn run_alone(
        &self,
        worker: &mut Worker,
        tape: &Tape,
        carved: &[Result<CarvedCase, String>],
        check_boot: bool,
    ) -> Result<FxHashMap<String, Answer>> {
        let (mut answers, cases) = (FxHashMap::default(), &self.folder.join(format!("{}.cases.jsonl", tape.name)));
        let boot = &self.folder.join(tape.boot_file());
        for _ in (0..MOST_HANGS).filter(|_| boot.exists()) {
            let mut lines = String::new();
            for (index, case) in
                carved.iter().enumerate().filter_map(|(index, case)| Some((index, case.as_ref().ok()?)))
            {
                let id = &index.to_string();
                let line =
                    CaseLine { id, function: &case.function, given: Some(&case.given), expect: Some(&case.expect) };
                lines.extend((!answers.contains_key(id)).then_some(serde_json::to_string(&line)? + "\n"));
            }
            std::fs::write(cases, lines).with_context(|| format!("could not write {cases}"))?;
            let job = Job::Cases {
                program: &self.programs[1],
                tape: &self.folder.join(tape.file()),
                boot,
                cases,
                tolerance: self.tolerance,
                check_boot,
                accept: false,
                observe: false,
                digest: false,
                branches: false,
                boot_accepted: None,
            };
            let mut started = BOOT.to_owned();
            let ended = worker.run::<IgnoredAny>(&job, limit(tape), |line| {
                let answer: Answer = serde_json::from_str(line)?;
                answer.start.iter().for_each(|id| started.clone_from(id));
                answers.extend(answer.case.clone().map(|id| (id, answer)));
                Ok(if started == BOOT { limit(tape) } else { CALL_LIMIT })
            });
            let Err(fault) = ended else { break };
            let verdict = if matches!(fault, Fault::Refused(_)) { Verdict::Inconclusive } else { Verdict::Failed };
            answers.insert(started, Answer::new(verdict, fault.to_string()));
        }
        Ok(answers)
    }
}

fn is_cheapest_of_its_page(tape: &Tape, tapes: &[Surveyed]) -> bool {
    let of_page = tapes.iter().filter(|other| other.is_usable && other.tape.page == tape.page).map(|other| &other.tape);
    of_page.min_by_key(|other| (other.divergence.is_some(), other.calls)).is_some_and(|other| other.name == tape.name)
}

fn limit(tape: &Tape) -> Duration {
    TAPE_LIMIT + Duration::from_secs(tape.calls / CALLS_A_SECOND)
}
