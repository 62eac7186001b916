//! Runs the edited functions on variations of their cases, the original against today's code.

use std::time::Duration;

use anyhow::Result;
use tracepin_app::candidate::Candidate;
use tracepin_capture::sealed::Search;
use tracepin_format::config::Config;
use tracepin_format::fixture::{Fixtures, Tape};
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::Job;
use tracepin_format::protocol::mutants::{TapeFiles, Told};
use tracepin_format::shard::Shard;
use tracepin_format::verification::TellingVariation;
use tracepin_generate::versions::{Versions, WATCHES};
use tracepin_node::{Pool, Progress, Worker};
use tracepin_replay::execute::{tape_limit, write_cases};
use tracepin_replay::suite::Entry;

/// Of the time for the whole search.
const SHARE: f64 = 0.1;

#[derive(Default)]
pub struct Varied {
    pub variations: u64,
    /// At most one for each function.
    pub telling: Vec<TellingVariation>,
}

/// Only the newest recording has the original that the search in the browser runs.
pub fn vary(
    workspace: &Workspace,
    fixtures: &Fixtures,
    candidates: &[Candidate],
    search: &Search,
    progress: Progress,
) -> Result<Varied> {
    let Some(candidate) = candidates.first() else { return Ok(Varied::default()) };
    let entries = Entry::all(fixtures);
    let tapes = search.shard.unwrap_or(Shard::WHOLE).select(edited_cases(fixtures, &entries, candidate), |_| 1);
    if tapes.is_empty() {
        return Ok(Varied::default());
    }
    let Some(original) = Versions::new(workspace, fixtures)?.original(&candidate.recording, WATCHES)? else {
        return Ok(Varied::default());
    };
    let mut pool = Pool::start(tapes.len())?;
    let folder = pool.folder().to_owned();
    let (original, today) = (original.write_as_recorded(&folder.join("original"))?, candidate.write(&folder)?);
    let tolerance = &Config::load(workspace)?.tolerance;
    let seconds = search.budget.as_secs_f64() * SHARE / tapes.len() as f64;

    let work = |worker: &mut Worker, (tape, cases): &(&Tape, Vec<&Entry>)| {
        let file = folder.join(format!("{}.jsonl", tape.name));
        write_cases(fixtures, &file, tape, cases.clone())?;
        let tests = TapeFiles {
            program: &today,
            tape: fixtures.folder.join(tape.file()),
            boot: fixtures.folder.join(tape.boot_file()),
            cases: &file,
            tolerance,
            boot_accepted: fixtures.accepted.get(&tape.boot_id()).map(|accepted| &*accepted.expect),
            accepted: None,
        };
        let job = Job::Tell { original: &original, tests, seed: search.seed as u32, seconds };
        let limit = tape_limit(fixtures, tape) + Duration::from_secs_f64(seconds);
        // A text may hang a regular expression, which says nothing of the edit.
        let told = worker.ask::<Told>(&job, limit);
        anyhow::Ok(told.inspect_err(|fault| tracing::warn!("the cases of {} were not varied: {fault}", tape.name)).ok())
    };
    let mut varied = Varied::default();
    for told in pool.map(&tapes, |(_, cases)| cases.len() as u64, ("vary", progress), work) {
        let Some(Told { variations, telling }) = told? else { continue };
        varied.variations += variations;
        for found in telling {
            let is_new = varied.telling.iter().all(|known| known.function != found.function);
            varied.telling.extend(is_new.then_some(found));
        }
    }
    Ok(varied)
}

/// The tapes that have cases of edited functions, each with those cases.
fn edited_cases<'a>(
    fixtures: &'a Fixtures,
    entries: &'a [Entry<'a>],
    candidate: &Candidate,
) -> Vec<(&'a Tape, Vec<&'a Entry<'a>>)> {
    let is_edited = |entry: &&Entry| entry.recording == 0 && entry.is_edited(candidate);
    let mut edited: Vec<_> = entries.iter().filter(is_edited).collect();
    // The original of a function with an accepted change is not what is expected any more.
    let accepted: Vec<_> =
        fixtures.cases().filter(|case| case.accepted.is_some()).map(|case| &*case.function).collect();
    edited.retain(|entry| !accepted.contains(&entry.function()));
    let of_tape = |tape: &'a Tape| {
        let cases: Vec<_> = edited.iter().copied().filter(|entry| entry.tape.name == tape.name).collect();
        (!cases.is_empty()).then_some((tape, cases))
    };
    fixtures.manifest.tapes.iter().filter_map(of_tape).collect()
}
