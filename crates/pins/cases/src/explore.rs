//! `verify --explore`: aims the search for differences at what was edited.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use swc_core::ecma::ast::{Lit, Program};
use swc_core::ecma::visit::{Visit, VisitWith};
use tracepin_app::candidate::Candidate;
use tracepin_app::program::ProgramFile;
use tracepin_app::sources::Sources;
use tracepin_app::subject;
use tracepin_capture::sealed::{self, Search};
use tracepin_format::catalog::FunctionKind;
use tracepin_format::fixture::Fixtures;
use tracepin_format::verification::{Explored, Named};
use tracepin_instrument::{Goal, Watch, syntax};
use tracepin_node::Progress;

use crate::pins::Cases;
use crate::variations::{Varied, vary};

const MOST_TEXTS: usize = 40;
/// A number up to this may be a limit on the length of a text.
const LONGEST_TEXT: usize = 100;

/// The caller has built the app, and verified it.
pub fn explore(Cases { workspace, browser, .. }: &Cases, mut search: Search, progress: Progress) -> Result<Explored> {
    let started = Instant::now();
    let fixtures = Fixtures::load(workspace)?;
    let places = subject::places(workspace, &fixtures);
    let candidates = Candidate::load_all(workspace, &fixtures, &places, &[Watch::Cases])?.unwrap_or_default();
    let Varied { variations, telling } = vary(workspace, &fixtures, &candidates, &search, progress)?;
    // First, so that they are not cut off.
    search.texts.extend(telling.iter().map(|it| it.text.clone()).filter(|text| is_typable(text)));
    let mut names = Vec::new();
    let mut sources = Sources::new(workspace);
    if let Some(candidate @ Candidate { program, .. }) = candidates.first() {
        let edited = edited_functions(candidate);
        for file in &program.files {
            let functions = file.tables.functions.iter().zip(file.first_function..);
            let own: Vec<_> = functions.filter(|(_, index)| edited.contains(index)).collect();
            for &(&(_, end, _), index) in &own {
                let function = &program.catalog.functions[index as usize];
                names.push(Named { function: function.id.clone(), location: sources.location(program, function) });
                search.targets.push(file.source[..end as usize].encode_utf16().count());
            }
            search.texts.extend(texts_in(file, own.iter().map(|&(&(start, end, _), _)| (start, end)).collect()));
        }
    }
    search.texts.truncate(MOST_TEXTS);
    search.budget = search.budget.saturating_sub(started.elapsed()).max(search.budget / 2);

    let found = sealed::search(workspace, &browser.options([]), &search, &|done, all| progress("explore", done, all))?;
    let edited = names.len();
    let unreached = names.into_iter().zip(0..).filter(|(_, index)| !found.reached.contains(index));
    let unreached = unreached.map(|(named, _)| named).collect();
    Ok(Explored {
        seed: search.seed,
        actions: found.actions,
        added_states: found.added_states,
        edited,
        unreached,
        variations,
        telling_variations: telling,
    })
}

/// The new ones too, by their index in today's catalog.
fn edited_functions(candidate: &Candidate) -> BTreeSet<u32> {
    let functions = candidate.program.catalog.functions.iter().zip(candidate.recorded_ids().0).zip(0..);
    let is_edited =
        |id: &Option<String>| id.as_ref().and_then(|id| candidate.index(id)).is_none_or(|it| candidate.is_edited(it));
    let edited = functions.filter(|((function, id), _)| function.kind != FunctionKind::Class && is_edited(id));
    edited.map(|(_, index)| index).collect()
}

/// The texts and numbers that these parts of a file spell out, with their boundaries.
fn texts_in(file: &ProgramFile, parts: Vec<(u32, u32)>) -> BTreeSet<String> {
    if parts.is_empty() {
        return BTreeSet::new();
    }
    let collect = |tree: &Program| {
        let mut literals = Literals { parts, texts: BTreeSet::new() };
        tree.visit_with(&mut literals);
        literals.texts
    };
    syntax::with_tree(&file.source, "", Goal::Detect, collect).unwrap_or_default()
}

struct Literals {
    parts: Vec<(u32, u32)>,
    texts: BTreeSet<String>,
}

impl Visit for Literals {
    fn visit_lit(&mut self, literal: &Lit) {
        let at = syntax::Range::of(literal).start;
        if !self.parts.iter().any(|&(start, end)| (start..end).contains(&at)) {
            return;
        }
        match literal {
            Lit::Str(text) => self.texts.extend(text.value.as_str().filter(|text| is_typable(text)).map(String::from)),
            Lit::Num(number) => {
                let around = [number.value - 1.0, number.value, number.value + 1.0];
                self.texts.extend(around.map(|value| value.to_string()));
                let lengths =
                    around.into_iter().map(|value| value as usize).filter(|it| (2..=LONGEST_TEXT).contains(it));
                self.texts.extend(lengths.map(|length| "x".repeat(length)));
            }
            _ => {}
        }
    }
}

/// In a step, `${` would start the name of a secret.
fn is_typable(text: &str) -> bool {
    (1..=LONGEST_TEXT).contains(&text.len()) && !text.contains("${") && !text.contains(char::is_control)
}
