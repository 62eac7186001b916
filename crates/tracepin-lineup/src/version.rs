//! One version of the code, with a recording of it.

use camino::Utf8PathBuf;
use tracepin_app::program::{FileGoal, Program, ProgramFile};
use tracepin_format::series::Mark;
use tracepin_instrument::Goal;

use crate::edits::{Code, File};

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
}

impl Load {
    pub fn new(state: &str, number: usize, file: Utf8PathBuf, marks: &[Mark]) -> Self {
        let ends = marks.iter().filter(|mark| mark.scene.is_none());
        let step_ends = ends.map(|mark| mark.tapes.get(number).copied().unwrap_or(0)).collect();
        Self { state: state.to_owned(), number, file, step_ends }
    }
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
