//! One version of the code, with a recording of it.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8PathBuf;
use rustc_hash::FxHashSet;
use tracepin_app::candidate::Candidate;
use tracepin_app::program::{FileGoal, Program, ProgramFile};
use tracepin_format::catalog::{Function, FunctionKind, Position, token};
use tracepin_format::series::Mark;
use tracepin_instrument::{Goal, Lines};

use crate::edits::{Code, Edits, File};

pub struct Version {
    /// Hooked for calls and for cases. A recorded one has the ids that the fixtures use.
    pub program: Program,
    pub loads: Vec<Load>,
}

/// One page load of one state.
pub struct Load {
    pub state: String,
    /// Its place among the loads of that state.
    pub number: usize,
    /// A tape, or the recorder's lines if its name ends in `.jsonl`.
    pub file: Utf8PathBuf,
    /// How far its tape had come at the end of each step.
    pub step_ends: Vec<usize>,
    /// In a new recording, the functions that the browser ran, by their index in the catalog.
    pub ran: Vec<usize>,
}

impl Load {
    pub fn new(state: &str, number: usize, file: Utf8PathBuf, marks: &[Mark]) -> Self {
        let ends = marks.iter().filter(|mark| mark.scene.is_none());
        let step_ends = ends.map(|mark| mark.tapes.get(number).copied().unwrap_or(0)).collect();
        Self { state: state.to_owned(), number, file, step_ends, ran: Vec::new() }
    }
}

/// Where today's code was edited.
pub struct EditedPlaces<'a> {
    /// In order, by file. Without the original's text, they are the starts of the edited functions.
    pub places: BTreeMap<&'a str, Vec<Position>>,
    /// Each function that has only lost statements, an `if` among them, or a table of functions, and where.
    pub lost_conditions: Vec<(u32, Position)>,
}

pub fn edited_places<'a>(
    original: Option<&Program>,
    candidate: &'a Candidate,
    properties: &BTreeMap<String, String>,
    tested: &FxHashSet<&str>,
) -> Result<EditedPlaces<'a>> {
    let (today, mut places) = (code_of(&candidate.program), BTreeMap::<_, Vec<_>>::new());
    let mut is_as_it_was = vec![false; today.catalog.functions.len()];
    for (found, index) in candidate.map.functions.iter().zip(0..) {
        found
            .iter()
            .for_each(|found| is_as_it_was[found.today as usize] = original.is_some() || !candidate.is_edited(index));
    }
    // A new function may have no word at all.
    for (function, _) in
        candidate.program.catalog.functions.iter().zip(is_as_it_was).filter(|(_, is_as_it_was)| !is_as_it_was)
    {
        places.entry(function.file.as_str()).or_default().push(function.loc.start);
    }
    for function in
        candidate.recorded.functions.iter().zip(0..).filter_map(|(it, index)| as_new_arrow(candidate, it, index))
    {
        places.entry(function.file.as_str()).or_default().push(function.loc.start);
    }
    let mut lost_conditions = Vec::new();
    if let Some(original) = original.map(code_of) {
        let edits = Edits::of(&original, &today, candidate.map.clone())?;
        let choosers = edits.lost_tables(tested).into_iter().map(|function| (function, None));
        for (function, place) in edits.lost_conditions().into_iter().chain(choosers) {
            let position = place.map(|(file, offset)| Lines::new(today.files[file].source).position(offset));
            lost_conditions.push((function, position.unwrap_or(today.catalog.functions[function as usize].loc.start)));
        }
        for function in edits.emptied().map(|index| &today.catalog.functions[index as usize]) {
            places.entry(function.file.as_str()).or_default().push(function.loc.start);
        }
        let words = edits.places(properties);
        for of_file in words.chunk_by(|one, other| one.0 == other.0) {
            let File { name, source, .. } = today.files[of_file[0].0];
            let lines = Lines::new(source);
            places.entry(name).or_default().extend(of_file.iter().map(|(_, offset)| lines.position(*offset)));
        }
    }
    places.values_mut().for_each(|places| places.sort_unstable());
    Ok(EditedPlaces { places, lost_conditions })
}

/// Today's function, if it has become an arrow, and so has another `this` or other `arguments` in the same words.
fn as_new_arrow<'a>(candidate: &'a Candidate, recorded: &Function, index: u32) -> Option<&'a Function> {
    let is_this = |&variable: &u32| candidate.program.catalog.variables[variable as usize].name == "this";
    let today = candidate.today(index).filter(|today| today.kind == FunctionKind::Arrow && today.kind != recorded.kind);
    today.filter(|today| today.refs.iter().any(is_this) || today.tokens.contains(&token(b"arguments")))
}

pub(crate) fn code_of(program: &Program) -> Code<'_> {
    Code { catalog: &program.catalog, files: program.files.iter().filter_map(file_of).collect() }
}

fn file_of(file: &ProgramFile) -> Option<File<'_>> {
    let goal = match file.goal {
        FileGoal::Json => return None,
        FileGoal::Module => Goal::Module,
        FileGoal::Script => Goal::Script,
        FileGoal::CommonJs => Goal::CommonJs,
    };
    let spans = file.tables.functions.iter().map(|&(start, end, _)| (start, end)).collect();
    Some(File {
        name: &file.name,
        source: &file.source,
        goal,
        is_bundle: file.bundle,
        first_function: file.first_function,
        spans,
    })
}
