//! One replay, from the fixtures and today's files to a report.

use anyhow::Result;
use rustc_hash::FxHashSet;
use tracepin_format::config::Config;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::report::Report;
use tracepin_format::shard::Shard;
use tracepin_instrument::Watch;

use crate::candidate::Candidate;
use crate::changed::Snapshot;
use crate::execute::Execution;
use crate::sheet::Known;
use crate::suite::{Answers, Entry, Selection};
use crate::worker::{Pool, Progress};
use crate::{judge, log, share, subject};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub selection: Selection,
    /// Reuses the last run's verdict for each case that reached no changed code.
    pub only_changed: bool,
    /// Asks for the expectation that would make each failure pass.
    pub accept: bool,
    /// Asks for the branches that each boot and case takes, and the state that it changes.
    pub observe: bool,
    /// Reports on this share of the entries only.
    pub shard: Option<Shard>,
    pub known: Known,
}

pub struct Run {
    pub report: Report,
    /// In the order of [`Entry::all`].
    pub answers: Answers,
    /// Empty if today's code does not load.
    pub candidates: Vec<Candidate>,
    /// Where the tests say that the code is.
    pub places: subject::Places,
}

/// Runs the files as they are: the caller first builds the app, and has [`crate::served`] fetch what only a server has.
pub fn replay(workspace: &Workspace, fixtures: &Fixtures, options: &Options, progress: Progress) -> Result<Run> {
    let (entries, selection) = (Entry::all(fixtures), &options.selection);
    selection.check(entries.iter().map(|entry| (entry.function(), entry.test.as_str())))?;
    let share = options.shard.map(|shard| share::of(fixtures, &entries, shard)).transpose()?;
    let is_selected = |entry: &Entry| {
        selection.includes(entry.function(), &entry.test) && share.as_ref().is_none_or(|ids| ids.contains(&*entry.id))
    };
    let tests: FxHashSet<&str> = entries.iter().filter(|entry| is_selected(entry)).map(|entry| &*entry.test).collect();
    let narrow = |report: Report| report.narrow(|_, case| tests.contains(case));
    let tolerance = &Config::load(workspace)?.tolerance;
    // Node starts up while today's code is instrumented.
    let mut pool =
        Pool::start(entries.iter().filter(|entry| is_selected(entry)).count().min(2 * fixtures.manifest.tapes.len()))?;
    let mut answers = vec![None; entries.len()];
    let places = subject::places(workspace, fixtures);
    let candidates = match Candidate::load_all(workspace, fixtures, &places, &[Watch::Host, Watch::Cases])? {
        Ok(candidates) => candidates,
        Err(cause) => {
            return Ok(Run {
                report: narrow(judge::not_loaded(&entries, &cause)),
                answers,
                candidates: Vec::new(),
                places,
            });
        }
    };
    let programs = &candidates.iter().map(|candidate| candidate.write(pool.folder())).collect::<Result<Vec<_>>>()?;
    log::phase("wrote the program");

    let snapshot = Snapshot::of(workspace, &candidates);
    answers = match options.only_changed {
        true => snapshot.reusable(workspace, &entries),
        false => options.known.answers(workspace, fixtures, &entries, &candidates)?,
    };
    let is_reused = |entry: &Entry| is_selected(entry) && !matches!(options.known, Known::Shards(_));
    let reused = entries.iter().zip(&answers).filter(|(entry, answer)| answer.is_some() && is_reused(entry));
    let reused = reused.map(|(entry, _)| &entry.test).collect::<FxHashSet<_>>().len();
    let Options { accept, observe, .. } = *options;
    let execution =
        Execution { fixtures, entries: &entries, candidates: &candidates, programs, tolerance, accept, observe };
    execution.run(&mut pool, is_selected, &mut answers, progress)?;
    // Whether a case is retired depends on its callers, and on all the rest if they do not vouch for it.
    if answers.iter().flatten().any(judge::may_retire) && answers.iter().any(Option::is_none) {
        let witnesses = share::witnesses(fixtures, &entries, &candidates, &answers)?;
        execution.run(&mut pool, |entry| witnesses.contains(entry.function()), &mut answers, progress)?;
        if narrow(judge::report(workspace, fixtures, &entries, &candidates, &answers)?).inconclusive > 0 {
            execution.run(&mut pool, |_| true, &mut answers, progress)?;
        }
    }
    // A narrow run would forget what the last one knew. The verdicts stand in a checkout that cannot be written to.
    if options.only_changed || answers.iter().all(Option::is_some) {
        drop(snapshot.save(workspace, &entries, &answers));
    }
    let edited_pages = candidates.iter().flat_map(|candidate| candidate.site.edited_pages(workspace)).collect();
    let report =
        Report { reused, edited_pages, ..narrow(judge::report(workspace, fixtures, &entries, &candidates, &answers)?) };
    Ok(Run { report, answers, candidates, places })
}
