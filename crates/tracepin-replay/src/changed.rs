//! `--changed`: a case that passed keeps its verdict while no function that it ran has changed.
//!
//! Anything else reruns every case: a change outside function bodies, in a function that ran during boot, in what
//! is matched with what, or in the fixtures.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tracepin_format::files;
use tracepin_format::layout::{CACHE, Workspace};
use tracepin_format::report::Verdict;

use crate::cache;
use crate::candidate::Candidate;
use crate::suite::{Answers, Entry};
use crate::worker::protocol::Answer;

const FILE: &str = "changed.json";

/// Today's code, hashed in pieces.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    /// All that is not in a function's body.
    frame: String,
    /// For each candidate, each function's own text.
    bodies: Vec<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct LastRun {
    snapshot: Snapshot,
    passed: BTreeMap<String, Answer>,
}

impl Snapshot {
    pub fn of(workspace: &Workspace, candidates: &[Candidate]) -> Self {
        let mut frame = Sha256::new_with_prefix(cache::fixtures_digest(workspace));
        let bodies = candidates.iter().map(|candidate| hash_bodies(candidate, &mut frame)).collect();
        Self { frame: format!("{:x}", frame.finalize()), bodies }
    }

    /// The last run's answers that still hold.
    pub fn reusable(&self, workspace: &Workspace, entries: &[Entry]) -> Answers {
        let last = std::fs::read(workspace.path(CACHE).join(FILE)).ok();
        let last = last.and_then(|bytes| serde_json::from_slice::<LastRun>(&bytes).ok());
        let Some(LastRun { snapshot, passed }) = last.filter(|last| last.snapshot.frame == self.frame) else {
            return vec![None; entries.len()];
        };
        let differing = |(now, before): (&Vec<String>, &Vec<String>)| -> FxHashSet<u32> {
            now.iter().zip(before).zip(0..).filter(|((now, before), _)| now != before).map(|(_, index)| index).collect()
        };
        let changed: Vec<_> = self.bodies.iter().zip(&snapshot.bodies).map(differing).collect();
        let holds = |id: &str, changed: &FxHashSet<u32>| {
            let reached = passed.get(id).and_then(|answer| answer.reached.as_ref());
            reached.is_some_and(|reached| !reached.iter().any(|function| changed.contains(function)))
        };
        let reuse = |entry: &Entry| {
            let changed = &changed[entry.recording];
            let is_untouched = || holds(&entry.id, changed) && holds(&entry.tape.boot_id(), changed);
            passed.get(&entry.id).filter(|_| changed.is_empty() || is_untouched()).cloned()
        };
        entries.iter().map(reuse).collect()
    }

    pub fn save(self, workspace: &Workspace, entries: &[Entry], answers: &Answers) -> Result<()> {
        let answered =
            entries.iter().zip(answers).filter_map(|(entry, answer)| Some((entry.id.clone(), answer.clone()?)));
        let passed = answered.filter(|(_, answer)| answer.verdict() == Verdict::Passed).collect();
        files::write(&workspace.path(CACHE).join(FILE), serde_json::to_vec(&LastRun { snapshot: self, passed })?)
    }
}

/// Gives each byte to the innermost function whose body holds it, and the rest to `frame`.
fn hash_bodies(candidate: &Candidate, frame: &mut Sha256) -> Vec<String> {
    let (program, catalog) = (&candidate.program, &candidate.program.catalog);
    let mut bodies = vec![Sha256::new(); catalog.functions.len()];
    for file in &program.files {
        frame.update(format!("{:?}", (&file.name, &file.key, file.goal, &file.requests, &file.lazy)));
        // Parameters can throw before the call is noted, and most of a class takes effect where it stands.
        let own = file.tables.bodies.iter().zip(file.first_function as usize..);
        let own = own.filter_map(|(body, index)| Some((body.filter(|(start, end)| start < end)?, index)));
        // The space before the first statement is the function's too, or a blank line there would rerun its owner.
        let opening = |start: u32| file.source[..start as usize].trim_end().len();
        let mut edges: Vec<_> =
            own.flat_map(|((start, end), index)| [(opening(start), Some(index)), (end as usize, None)]).collect();
        edges.sort_unstable();
        let (mut open, mut from) = (Vec::<usize>::new(), 0);
        for (offset, opens) in edges.into_iter().chain([(file.source.len(), None)]) {
            let hasher = open.last().map_or(&mut *frame, |&index| &mut bodies[index]);
            hasher.update(&file.source.as_bytes()[from..offset]);
            hasher.update([0xff]);
            from = offset;
            match opens {
                Some(index) => open.push(index),
                None => drop(open.pop()),
            }
        }
    }
    let functions: Vec<_> = catalog.functions.iter().map(|f| (f.parent, f.params, &f.name)).collect();
    let variables: Vec<_> = catalog.variables.iter().map(|variable| (variable.owner, &variable.name)).collect();
    frame.update(format!("{:?}", (functions, variables, candidate.recorded_ids(), &program.scripts, &program.extra)));
    bodies.into_iter().map(|body| format!("{:.16x}", body.finalize())).collect()
}
