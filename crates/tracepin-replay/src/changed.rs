//! `--changed`: a case that passed keeps its verdict while no function that it ran has changed.
//!
//! If its boot ran such a function, the boot must also leave the same as it did. Anything else reruns every case: a
//! change outside function bodies, in what is matched with what, or in the fixtures.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tracepin_app::candidate::Candidate;
use tracepin_format::files;
use tracepin_format::finding::Leniency;
use tracepin_format::layout::{CACHE, Workspace};
use tracepin_format::program::UndeclaredName;
use tracepin_format::protocol::Answer;
use tracepin_format::report::Verdict;

use crate::suite::{Answers, Entry, Kind};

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
pub struct LastRun {
    snapshot: Snapshot,
    passed: BTreeMap<String, Answer>,
}

/// What a run takes over from the last one, for each entry.
pub struct Reusable {
    pub answers: Answers,
    /// The cases that ran no changed code, though their boot did.
    waiting: Vec<Option<Waiting>>,
}

#[derive(Clone)]
struct Waiting {
    /// The entry of its boot.
    boot: usize,
    /// The digest that the boot must have again.
    digest: String,
    answer: Answer,
}

impl Reusable {
    pub fn only(answers: Answers) -> Self {
        Self { waiting: vec![None; answers.len()], answers }
    }

    /// The ids of the selected entries that have no answer, with its boot in the place of each that waits.
    pub fn due<'a>(&self, entries: &'a [Entry], is_selected: impl Fn(&Entry) -> bool) -> FxHashSet<&'a str> {
        let open = (0..entries.len()).filter(|&index| self.answers[index].is_none() && is_selected(&entries[index]));
        open.map(|index| &*entries[self.waiting[index].as_ref().map_or(index, |waiting| waiting.boot)].id).collect()
    }

    /// Gives each waiting case its answer, if its boot has left the same as last time. Returns those entries.
    pub fn settle(&mut self) -> Vec<usize> {
        let mut settled = Vec::new();
        for (index, waiting) in self.waiting.iter_mut().enumerate() {
            let Some(Waiting { boot, digest, answer }) = waiting.take() else { continue };
            if self.answers[boot].as_ref().is_some_and(|boot| boot.digest == Some(digest)) {
                self.answers[index] = Some(answer);
                settled.push(index);
            }
        }
        settled
    }
}

impl LastRun {
    pub fn load(workspace: &Workspace) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(workspace.path(CACHE).join(FILE)).ok()?).ok()
    }
}

impl Snapshot {
    /// `fixtures` changes with them, the config and the tools.
    pub fn of(fixtures: &str, candidates: &[Candidate]) -> Self {
        let mut frame = Sha256::new_with_prefix(fixtures);
        let bodies = candidates.iter().map(|candidate| hash_bodies(candidate, &mut frame)).collect();
        Self { frame: format!("{:x}", frame.finalize()), bodies }
    }

    /// The last run's answers that still hold, or may.
    pub fn reusable(&self, last: Option<LastRun>, entries: &[Entry], candidates: &[Candidate]) -> Reusable {
        let mut reusable = Reusable::only(vec![None; entries.len()]);
        let Some(LastRun { snapshot, mut passed }) = last.filter(|last| last.snapshot.frame == self.frame) else {
            return reusable;
        };
        let bodies = self.bodies.iter().zip(&snapshot.bodies);
        let changed: Vec<_> = bodies.zip(candidates).map(|((now, before), code)| changed(code, now, before)).collect();
        let sealed: Vec<_> = candidates.iter().map(sealed).collect();
        let avoids = |answer: &Answer, functions: &FxHashSet<u32>| {
            let is_clear = |reached: &Vec<u32>| !reached.iter().any(|function| functions.contains(function));
            functions.is_empty() || answer.reached.as_ref().is_some_and(is_clear)
        };
        let boots = entries.iter().enumerate().filter(|(_, entry)| matches!(entry.kind, Kind::Boot));
        let boots: FxHashMap<_, _> =
            boots.map(|(index, entry)| (&entry.tape.name, (index, passed.get(&entry.id).cloned()))).collect();
        for (index, entry) in entries.iter().enumerate() {
            let (changed, (boot, booted)) = (&changed[entry.recording], &boots[&entry.tape.name]);
            let Some(answer) = passed.remove(&entry.id).filter(|answer| avoids(answer, changed)) else { continue };
            if matches!(entry.kind, Kind::Boot) && !changed.is_empty() && rests_on_text(&answer) {
                continue;
            }
            if changed.is_empty() || booted.as_ref().is_some_and(|booted| avoids(booted, changed)) {
                reusable.answers[index] = Some(answer);
            } else if entry.case().is_some() && sealed[entry.recording].as_ref().is_some_and(|set| avoids(&answer, set))
            {
                let digest = booted.as_ref().and_then(|booted| booted.digest.clone());
                reusable.waiting[index] = digest.map(|digest| Waiting { boot: *boot, digest, answer });
            }
        }
        reusable
    }

    pub fn save(self, workspace: &Workspace, entries: &[Entry], answers: &Answers) -> Result<()> {
        let answered =
            entries.iter().zip(answers).filter_map(|(entry, answer)| Some((entry.id.clone(), answer.clone()?)));
        let passed = answered.filter(|(_, answer)| answer.verdict() == Verdict::Passed).collect();
        files::write(&workspace.path(CACHE).join(FILE), serde_json::to_vec(&LastRun { snapshot: self, passed })?)
    }
}

/// A boot that has lost a name passes only while no code needs it, and that may be code which never runs.
fn rests_on_text(boot: &Answer) -> bool {
    [Leniency::Helper, Leniency::OneSidedVariable].iter().any(|leniency| boot.leniencies.contains_key(leniency))
}

/// The functions whose text differs, and those inside them: a `const` or a `'use strict'` changes what they mean.
fn changed(candidate: &Candidate, now: &[String], before: &[String]) -> FxHashSet<u32> {
    let functions = &candidate.program.catalog.functions;
    let outwards = |index: u32| std::iter::successors(Some(index), |&index| functions[index as usize].parent);
    let differs = |index: u32| now.get(index as usize) != before.get(index as usize);
    (0..functions.len() as u32).filter(|&index| outwards(index).any(differs)).collect()
}

/// The functions whose closures a boot's digest leaves out. None if one is a class, whose fields run unnoted.
fn sealed(candidate: &Candidate) -> Option<FxHashSet<u32>> {
    let files = candidate.program.files.iter();
    let sealed = files.flat_map(|file| file.tables.sealed.iter().map(move |&number| (file, number)));
    sealed.map(|(file, number)| file.tables.bodies[number as usize].map(|_| file.first_function + number)).collect()
}

/// Gives each byte to the innermost function whose text holds it, if it is in the body. The rest goes to `frame`:
/// parameters can throw before the call is noted, and a class's fields run unnoted.
fn hash_bodies(candidate: &Candidate, frame: &mut Sha256) -> Vec<String> {
    let (program, catalog) = (&candidate.program, &candidate.program.catalog);
    let mut bodies = vec![Sha256::new(); catalog.functions.len()];
    for file in &program.files {
        frame.update(format!("{:?}", (&file.name, &file.key, file.goal, &file.requests, &file.lazy)));
        let texts = file.tables.functions.iter().map(|&(start, end, _)| (start as usize, end as usize, None));
        let own = file.tables.bodies.iter().zip(file.first_function as usize..).filter_map(|(body, index)| {
            let (start, end) = body.filter(|(start, end)| start < end)?;
            // The space before the first statement is the body's too, or a blank line there would rerun everything.
            Some((file.source[..start as usize].trim_end().len(), end as usize, Some(index)))
        });
        let mut pieces: Vec<_> = texts.chain(own).collect();
        // In `() => () => 1`, the body of one is the text of the next.
        pieces.sort_unstable_by_key(|&(start, end, body)| (start, Reverse(end), body.is_none()));
        let (mut open, mut from) = (Vec::<(usize, Option<usize>)>::new(), 0);
        let mut give = |body: Option<usize>, to: usize| {
            let hasher = body.map_or(&mut *frame, |index| &mut bodies[index]);
            hasher.update(&file.source.as_bytes()[from..to.max(from)]);
            hasher.update([0xff]);
            from = to.max(from);
        };
        for (start, end, body) in pieces.into_iter().chain([(file.source.len(), file.source.len(), None)]) {
            while let Some((end, body)) = open.pop_if(|(end, _)| *end <= start) {
                give(body, end);
            }
            give(open.last().and_then(|&(_, body)| body), start);
            open.push((end, body));
        }
    }
    let functions: Vec<_> = catalog.functions.iter().map(|f| (f.parent, f.params, &f.name)).collect();
    let variables: Vec<_> = catalog.variables.iter().map(|variable| (variable.owner, &variable.name)).collect();
    frame.update(format!("{:?}", (functions, variables, candidate.recorded_ids(), &program.scripts, &program.extra)));
    for UndeclaredName { name, home, was, variable, .. } in &program.undeclared.names {
        frame.update(format!("{:?}", (name, home, was, variable)));
    }
    frame.update(format!("{:?}", program.undeclared.misused));
    frame.update([u8::from(program.undeclared.has_edited_handlers)]);
    bodies.into_iter().map(|body| format!("{:.16x}", body.finalize())).collect()
}
