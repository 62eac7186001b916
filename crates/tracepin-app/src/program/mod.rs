//! Loads the original or the candidate: every script of the recorded pages, hooked for Node, with one catalog.

mod again;
mod candidate;
mod compile;
mod exports;
mod graph;
mod link;
mod locate;
mod original;
mod plan;
mod redirects;
mod resolve;
mod shake;
#[cfg(test)]
mod tests;
mod toolchain;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use tracepin_format::catalog::Catalog;
use tracepin_format::files;
use tracepin_format::fixture::Recording;
use tracepin_format::layout::is_in_package;
use tracepin_format::program::Undeclared;
pub use tracepin_format::program::{FileGoal, Plan};
use tracepin_instrument::{Tables, Transpiled, Watch};

use crate::error::Unresolved;

/// What the tests' imports say about where the code lives today.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Binding {
    /// For a recorded file, the entry that stands in for it.
    pub replaced: BTreeMap<String, String>,
    /// Files that tests name.
    pub extra: Vec<String>,
    /// The names at module scope in the recording. Its bundler kept these, so an entry's code for them runs.
    pub recorded_names: BTreeSet<String>,
    /// No tool stands between a page's files and the browser, so their imports must be ones that it can follow.
    pub is_plain: bool,
}

impl Binding {
    pub fn note_recorded_names(&mut self, recorded: &Catalog) {
        let variables = recorded.variables.iter().filter(|variable| recorded.is_module_scope(variable.owner));
        self.recorded_names.extend(variables.map(|variable| variable.name.clone()));
        // Only a variable that some function captures is in a catalog.
        let functions = recorded.functions.iter().filter(|function| recorded.is_module_scope(function.parent));
        let declared = functions.filter(|function| !function.id.contains('.'));
        self.recorded_names.extend(declared.map(|function| function.name.clone()));
    }
}

#[derive(Debug, Clone)]
pub struct Program {
    pub catalog: Catalog,
    pub files: Vec<ProgramFile>,
    pub scripts: Plan,
    /// Files that a test names and no page loads.
    pub extra: Vec<usize>,
    /// Set once it has been matched with a recording.
    pub privates: tracepin_match::PrivateNames,
    /// Set once it has been loaded as a candidate.
    pub undeclared: Undeclared,
    /// Every other path that loading read or looked for, such as a `tsconfig.json`. A folder stands for the names in it.
    pub inputs: BTreeSet<String>,
    /// A bundler's config has run, and may have read any file.
    pub has_unknown_inputs: bool,
    /// The files outside the served folder that a page's modules import.
    pub unserved: BTreeSet<String>,
    /// By file, how many top-level statements do not run because a bundler would leave them out.
    pub left_out: BTreeMap<String, usize>,
    /// In the original, the imports that kept a page's modules from running.
    pub unresolved: Vec<Unresolved>,
    watches: Vec<Watch>,
}

#[derive(Debug, Clone)]
pub struct ProgramFile {
    /// Its path in the workspace, with `#<n>` for an inline script. Its key, if only a server has it.
    pub name: String,
    pub key: Option<String>,
    /// It is a source, which no page loads as it is.
    pub for_bundler: bool,
    pub goal: FileGoal,
    /// JavaScript or JSON: what a compiler and a bundler would leave of it.
    pub source: String,
    /// If that is not what the user wrote, the way back.
    pub transpiled: Option<Transpiled>,
    /// In the original, whether its functions get tests.
    pub bundle: bool,
    pub first_function: u32,
    pub first_variable: u32,
    /// The file of each static import.
    pub requests: Vec<usize>,
    /// The file of each specifier of `import()` and `require()`.
    pub lazy: BTreeMap<String, usize>,
    /// For each name that it exports, the variable in the program's catalog.
    pub exports: BTreeMap<String, u32>,
    code: Vec<String>,
    pub tables: Tables,
    /// It imports a file that is not there, or a name that is not exported.
    link_error: Option<String>,
}

impl ProgramFile {
    /// Whether the recording ran this very text.
    pub fn is_of(&self, recording: &Recording) -> bool {
        let sha256 = files::digest(&self.source);
        recording.site.scripts.iter().any(|script| script.sha256 == sha256)
    }

    pub fn is_in_package(&self) -> bool {
        // A dev server's copy of one has that only in its key.
        is_in_package(&self.name) || self.key.as_deref().is_some_and(is_in_package)
    }
}

impl Program {
    /// Its files, and its `inputs`.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| &file.name).chain(&self.inputs).map(String::as_str)
    }

    /// Changes with any source, and with how the files are linked and run.
    pub fn digest(&self) -> String {
        let describe = |file: &ProgramFile| {
            serde_json::json!([file.name, file.key, file.goal, files::digest(&file.source), file.requests, file.lazy])
        };
        let parts: Vec<_> = self.files.iter().map(describe).collect();
        files::digest(serde_json::json!([parts, self.scripts, self.extra]).to_string())
    }
}
