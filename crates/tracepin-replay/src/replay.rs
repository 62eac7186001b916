//! One replay, from the fixtures and today's files to a report.

use std::sync::Mutex;

use anyhow::Result;
use rustc_hash::FxHashSet;
use tracepin_app::bundles::walk;
use tracepin_app::candidate::Candidate;
use tracepin_app::subject;
use tracepin_format::config::Config;
use tracepin_format::finding::Cause;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::{Workspace, is_script};
use tracepin_format::protocol::Answer;
use tracepin_format::report::{Report, Verdict};
use tracepin_format::shard::Shard;
use tracepin_instrument::Watch;
use tracepin_node::{Pool, Progress};
use tracepin_process::locked;
use tracepin_suite::inputs::Inputs;

use crate::changed::{LastRun, Reusable, Snapshot};
use crate::execute::Execution;
use crate::known::Known;
use crate::suite::{Answers, Entry, Kind, Selection};
use crate::{judge, share};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub selection: Selection,
    /// Reuses the last run's verdict for each case that reached no changed code.
    pub only_changed: bool,
    /// Asks for the expectation that would make each failure pass.
    pub accept: bool,
    /// Asks for the branches that each boot and case takes, and the state that it changes.
    pub observe: bool,
    /// Asks only for [`Run::taken`], which costs next to nothing. It has no effect beside `observe`.
    pub branches: bool,
    /// Asks for the branches that each state replay takes, as its `usage`. It then runs with more hooks.
    pub state_branches: bool,
    /// Reports on this share of the entries only.
    pub shard: Option<Shard>,
    /// What each shard has to do beside its share, in the units of [`crate::sealed_cost`].
    pub other_work: Vec<u64>,
    pub known: Known,
    /// The fixtures are not quite the stored ones, so no later run may reuse its verdicts.
    pub is_trial: bool,
    /// Hears of some cases of the edited functions, which then run before all others.
    pub on_first: Option<fn(&Report)>,
}

#[derive(Default)]
pub struct Run {
    pub report: Report,
    /// In the order of [`Entry::all`].
    pub answers: Answers,
    /// Empty if today's code does not load.
    pub candidates: Vec<Candidate>,
    /// If it does not, the scripts that may be to blame. They can lie outside the workspace.
    pub suspects: Vec<String>,
    /// Where the tests say that the code is.
    pub places: subject::Places,
    /// The branches of the first candidate that the boots and cases took, but for those in `untold`.
    pub taken: FxHashSet<u32>,
    /// The entries whose branches are not among those: they did not run now, or nobody asked.
    pub untold: FxHashSet<usize>,
}

impl Run {
    /// Today's functions that were entered by the entries that count, each of which is given by its index.
    pub fn entered(&self, counts: impl Fn(usize) -> bool) -> FxHashSet<u32> {
        let answers = self.answers.iter().enumerate().filter(|(index, _)| counts(*index));
        answers.flat_map(|(_, answer)| answer).flat_map(|answer| answer.reached.iter().flatten().copied()).collect()
    }

    /// The files that its verdicts depend on. A build, a bundler's config or code that does not load leaves that open.
    pub fn inputs(&self, is_built: bool) -> Inputs {
        let has_unknown = self.candidates.iter().any(|candidate| candidate.program.has_unknown_inputs);
        let is_open = is_built || has_unknown || self.candidates.is_empty();
        let inputs = if is_open { Inputs::whole_workspace() } else { Inputs::default() };
        let named = self.places.values().map(|place| place.file.clone());
        let loaded = self.candidates.iter().flat_map(Candidate::files).map(String::from);
        inputs.with(named).with(loaded).with(self.suspects.clone())
    }
}

/// Runs the files as they are: the caller first builds the app, and has [`tracepin_app::refresh`] fetch what only a server has.
pub fn replay(workspace: &Workspace, fixtures: &Fixtures, options: &Options, progress: Progress) -> Result<Run> {
    let (entries, selection) = (Entry::all(fixtures), &options.selection);
    selection.check(entries.iter().map(|entry| (entry.function(), entry.test.as_str())))?;
    let share = options.shard.map(|shard| share::of(fixtures, &entries, shard, &options.other_work)).transpose()?;
    let is_selected = |entry: &Entry| {
        selection.includes(entry.function(), &entry.test) && share.as_ref().is_none_or(|ids| ids.contains(&*entry.id))
    };
    let tests: FxHashSet<&str> = entries.iter().filter(|entry| is_selected(entry)).map(|entry| &*entry.test).collect();
    let narrow = |report: Report| report.narrow(|_, case| tests.contains(case));
    let tolerance = &Config::load(workspace)?.tolerance;
    // Node starts up while today's code is instrumented.
    let mut pool =
        Pool::start(entries.iter().filter(|entry| is_selected(entry)).count().min(2 * fixtures.manifest.tapes.len()))?;
    let load = || {
        let places = subject::places(workspace, fixtures);
        (Candidate::load_all(workspace, fixtures, &places, &[Watch::Host, Watch::Cases]), places)
    };
    let stored = || (Inputs::default().digest(workspace), options.only_changed.then(|| LastRun::load(workspace)));
    let ((candidates, places), (fixtures_digest, last)) = rayon::join(load, stored);
    let candidates = match candidates? {
        Ok(candidates) => candidates,
        Err(cause) => {
            let (report, answers) = (narrow(judge::not_loaded(&entries, &cause)), vec![None; entries.len()]);
            let roots = fixtures.manifest.recordings.iter().filter_map(|recording| recording.site.root.as_ref());
            let suspects = roots.flat_map(|root| walk(workspace, root)).filter(|file| is_script(file)).collect();
            return Ok(Run { report, answers, suspects, places, ..Run::default() });
        }
    };
    let folder = pool.folder();
    let write = || candidates.iter().map(|candidate| candidate.write(folder)).collect::<Result<Vec<_>>>();
    let (programs, snapshot) = rayon::join(write, || Snapshot::of(&fixtures_digest, &candidates));
    let programs = &programs?;
    tracing::debug!("wrote the program");

    let mut known = match last {
        Some(last) => snapshot.reusable(last, &entries, &candidates),
        None => Reusable::only(options.known.answers(workspace, fixtures, &entries, &candidates)?),
    };
    let mut reused: Vec<usize> = (0..entries.len()).filter(|&index| known.answers[index].is_some()).collect();
    let Options { accept, observe, only_changed: digest, .. } = *options;
    let branches = options.branches && !observe;
    let execution = Execution {
        fixtures,
        entries: &entries,
        candidates: &candidates,
        programs,
        tolerance,
        accept,
        observe,
        digest,
        taken: branches.then(Mutex::default),
        state_branches: options.state_branches,
    };
    let due = known.due(&entries, is_selected);
    if let Some(on_first) = options.on_first {
        let first = first_to_run(&entries, &candidates, |entry| due.contains(&*entry.id));
        execution.run(&mut pool, |entry| first.contains(&*entry.test), &mut known.answers, progress)?;
        let report = judge::report(workspace, fixtures, &entries, &candidates, &known.answers)?;
        on_first(&report.narrow(|_, case| first.contains(case)));
    }
    execution.run(&mut pool, |entry| due.contains(&*entry.id), &mut known.answers, progress)?;
    reused.extend(known.settle());
    let mut answers = known.answers;
    execution.run(&mut pool, is_selected, &mut answers, progress)?;
    let untold = if branches { reused.iter().copied().collect() } else { (0..entries.len()).collect() };
    let is_reused = |entry: &&Entry| is_selected(entry) && !matches!(options.known, Known::Shards(_));
    let reused = reused.iter().map(|&index| &entries[index]).filter(is_reused);
    let reused = reused.map(|entry| &entry.test).collect::<FxHashSet<_>>().len();
    // Whether a case is retired depends on its callers, and on all the rest if they do not vouch for it.
    if answers.iter().flatten().any(judge::may_retire) && answers.iter().any(Option::is_none) {
        let witnesses = share::witnesses(fixtures, &entries, &candidates, &answers)?;
        execution.run(&mut pool, |entry| witnesses.contains(entry.function()), &mut answers, progress)?;
        if narrow(judge::report(workspace, fixtures, &entries, &candidates, &answers)?).inconclusive > 0 {
            execution.run(&mut pool, |_| true, &mut answers, progress)?;
        }
    }
    let taken = execution.taken.map(|taken| std::mem::take(&mut *locked(&taken))).unwrap_or_default();
    doubt_edited_handlers(&entries, &candidates, &mut answers);
    let save = || {
        // A narrow run would forget what the last one knew. The verdicts stand in a checkout that cannot be written to.
        if !options.is_trial && (options.only_changed || answers.iter().all(Option::is_some)) {
            drop(snapshot.save(workspace, &entries, &answers));
        }
        judge::report(workspace, fixtures, &entries, &candidates, &answers)
    };
    let (report, ()) = rayon::join(save, || drop(pool));
    let edited_pages = candidates.iter().flat_map(Candidate::edited_pages).collect();
    let left_out = candidates.iter().flat_map(|candidate| candidate.program.left_out.clone()).collect();
    let report = Report { reused, edited_pages, left_out, ..narrow(report?) };
    Ok(Run { report, answers, candidates, suspects: Vec::new(), places, taken, untold })
}

/// The due cases of edited functions on one tape, since each tape costs a boot. The one with the fewest calls is taken.
fn first_to_run<'a>(
    entries: &'a [Entry],
    candidates: &[Candidate],
    is_due: impl Fn(&Entry) -> bool,
) -> FxHashSet<&'a str> {
    let is_edited = |entry: &Entry| entry.is_edited(&candidates[entry.recording]);
    let edited: Vec<_> = entries.iter().filter(|entry| is_due(entry) && is_edited(entry)).collect();
    let tape = edited.iter().map(|entry| entry.tape).min_by_key(|tape| tape.calls).map(|tape| &tape.name);
    edited.iter().filter(|entry| Some(&entry.tape.name) == tape).map(|entry| &*entry.test).collect()
}

/// The tape has the code of a page's attributes as it was, so a boot that passes says nothing of an edit to that.
fn doubt_edited_handlers(entries: &[Entry], candidates: &[Candidate], answers: &mut Answers) {
    let edited: Vec<_> = candidates.iter().map(Candidate::pages_with_edited_handlers).collect();
    for (Entry { kind, tape, recording, .. }, answer) in entries.iter().zip(answers) {
        let has_passed = answer.as_ref().is_some_and(|answer| answer.verdict() == Verdict::Passed);
        if has_passed && matches!(kind, Kind::Boot) && edited[*recording].contains(&&*tape.page) {
            let message = format!("code in the markup of {} has been edited, which only `verify` can check", tape.page);
            *answer = Some(Answer::inconclusive(Cause::EditedMarkup, message));
        }
    }
}
