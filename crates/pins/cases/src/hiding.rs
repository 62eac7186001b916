//! The states in which an edit that leaves replay green could show under other circumstances.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashSet;
use tracepin_app::candidate::Candidate;
use tracepin_app::program::ProgramFile;
use tracepin_app::topics::Uses;
use tracepin_capture::sealed;
use tracepin_format::files;
use tracepin_format::seal::Topic;
use tracepin_generate::versions::Versions;
use tracepin_replay::Run;
use tracepin_replay::suite::{Entry, Kind};

use crate::settle::Settling;

struct Edit<'a> {
    candidate: &'a Candidate,
    /// Today's functions that are new or edited.
    functions: FxHashSet<u32>,
    /// Today's functions that the replay has entered.
    entered: FxHashSet<u32>,
}

impl Settling<'_> {
    /// Only those that can run sealed.
    pub(crate) fn states_that_hide_edits(&self, run: &Run, versions: &Versions) -> Result<BTreeSet<String>> {
        let mut states = BTreeSet::new();
        for candidate in run.candidates.iter().filter(|candidate| !candidate.is_unedited()) {
            let edit = Edit { candidate, functions: edited_functions(candidate), entered: run.entered(|_| true) };
            let uses = self.edited_uses(&edit, versions)?;
            if uses.topics().is_empty() {
                continue;
            }
            let tapes = self.fixtures.manifest.tapes.iter().filter(|tape| tape.recording == candidate.recording.name);
            let taped = BTreeSet::from_iter(tapes.map(|tape| &tape.state));
            let own = self.own_states()?.into_iter().filter(|state| taped.contains(state));
            let running = self.states_that_run_edits(run, &edit);
            let (running, others) =
                own.partition(|state| running.as_ref().is_none_or(|it| it.contains(state.as_str())));
            states.extend(sealed::hiding(self.workspace, running, &uses)?);
            // Repeats are slow, and go where the edit is known to be within reach.
            states.extend(sealed::hiding(self.workspace, others, &uses.without(Topic::Guards))?);
        }
        Ok(states)
    }

    fn edited_uses(&self, edit: &Edit, versions: &Versions) -> Result<Uses> {
        let Candidate { recording, program, map, .. } = edit.candidate;
        let (kept, edited): (Vec<_>, Vec<_>) = program.files.iter().partition(|file| file.is_of(recording));
        let kept: BTreeSet<_> = kept.iter().map(|file| files::digest(&file.source)).collect();
        let gone = recording.site.scripts.iter().filter(|script| !kept.contains(&script.sha256));
        let recorded = gone.filter_map(|script| versions.text_of(script).transpose()).collect::<Result<Vec<_>>>()?;
        let today = Vec::from_iter(edited.iter().map(|file| file.source.as_bytes()));
        let mut uses = Uses::between_files(&recorded, &today);
        // Sources may have more than a bundle that was made from them, so a gain counts only in code that the app has.
        if edited.iter().any(|file| file.for_bundler) {
            let mut functions = edit.functions.clone();
            // A shard does not know what the others enter.
            if self.shard.count() == 1 {
                let matched = FxHashSet::from_iter(map.functions.iter().flatten().map(|found| found.today));
                functions.retain(|function| edit.entered.contains(function) || matched.contains(function));
            }
            uses = uses.lost_or_in(edited.iter().flat_map(|file| texts_of(file, &functions)));
        }
        Ok(uses)
    }

    /// Those that may enter an edited or a new function. None if an edit is elsewhere, so that any state may lead to it.
    fn states_that_run_edits(&self, run: &Run, edit: &Edit) -> Option<BTreeSet<&str>> {
        let Edit { candidate, functions: edited, entered } = edit;
        let is_entered = !edited.is_empty() && edited.is_subset(entered);
        if !is_entered || candidate.map.functions.iter().any(Option::is_none) {
            return None;
        }
        let mut apart = BTreeSet::new();
        for (entry, answer) in Entry::all(self.fixtures).into_iter().zip(&run.answers) {
            // Another shard may have the test.
            let Some(reached) = answer.as_ref().and_then(|answer| answer.reached.as_ref()) else { continue };
            if matches!(entry.kind, Kind::State) && !reached.iter().any(|function| edited.contains(function)) {
                apart.insert(&entry.tape.name);
            }
        }
        let tapes = self.fixtures.manifest.tapes.iter().filter(|tape| !apart.contains(&tape.name));
        Some(tapes.map(|tape| tape.state.as_str()).collect())
    }
}

/// Today's functions that are new, or differ by more than their layout and their local names.
fn edited_functions(candidate: &Candidate) -> FxHashSet<u32> {
    let mut edited = FxHashSet::from_iter(0..candidate.program.catalog.functions.len() as u32);
    let kept = candidate.map.functions.iter().zip(0..).filter(|(_, recorded)| !candidate.is_edited(*recorded));
    for found in kept.filter_map(|(found, _)| found.as_ref()) {
        edited.remove(&found.today);
    }
    edited
}

fn texts_of<'a>(file: &'a ProgramFile, functions: &FxHashSet<u32>) -> impl Iterator<Item = &'a str> {
    let spans = file.tables.functions.iter().zip(file.first_function..).filter(|(_, index)| functions.contains(index));
    spans.filter_map(|(&(start, end, _), _)| file.source.get(start as usize..end as usize))
}
