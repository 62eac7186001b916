//! Loads the original or the candidate: every script of the recorded pages, hooked for Node, with one catalog.

mod again;
mod candidate;
mod exports;
mod graph;
pub(crate) mod hashes;
mod link;
mod locate;
mod original;
mod plan;
mod resolve;
#[cfg(test)]
mod tests;
mod write;

use std::collections::BTreeMap;

pub use locate::vendor_path;
pub(crate) use locate::{key_of, markup_digest, url_of};
use serde::{Deserialize, Serialize};
use tracepin_format::catalog::Catalog;
use tracepin_format::files;
use tracepin_format::site::{RecordedPage, RecordedScript, ScriptGoal, Site};
use tracepin_instrument::{Tables, Transpiled, Watch};

/// What the tests' imports say about where the code lives today.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    /// For a recorded file, the entry that stands in for it.
    pub replaced: BTreeMap<String, String>,
    /// Files that tests name.
    pub extra: Vec<String>,
}

/// For each page key, then each recorded script key: the files that run in its place.
pub type Plan = BTreeMap<String, BTreeMap<String, Vec<usize>>>;

#[derive(Debug, Clone)]
pub struct Program {
    pub catalog: Catalog,
    pub files: Vec<ProgramFile>,
    pub scripts: Plan,
    /// Files that a test names and no page loads.
    pub extra: Vec<usize>,
    /// Set once it has been matched with a recording.
    pub privates: tracepin_match::PrivateNames,
    watches: Vec<Watch>,
}

#[derive(Debug, Clone)]
pub struct ProgramFile {
    /// Its path in the workspace, with `#<n>` for an inline script. Its key, if only a server has it.
    pub name: String,
    pub key: Option<String>,
    pub goal: FileGoal,
    /// JavaScript or JSON: what is left of TypeScript and JSX.
    pub source: String,
    /// For TypeScript and JSX, the way back to what the user wrote.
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
    /// It imports a name that is not exported.
    link_error: Option<String>,
}

impl ProgramFile {
    pub fn is_in_package(&self) -> bool {
        tracepin_format::layout::is_in_package(&self.name)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileGoal {
    Script,
    Module,
    CommonJs,
    Json,
}

/// Why today's code cannot be loaded: one cause, with its place and the next step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LoadError {
    pub message: String,
    /// A browser does load it.
    is_limit: bool,
}

impl std::fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for LoadError {}

impl LoadError {
    fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), is_limit: false }
    }
}

impl Program {
    /// Changes with any source, and with how the files are linked and run.
    pub fn digest(&self) -> String {
        let describe = |file: &ProgramFile| {
            serde_json::json!([file.name, file.key, file.goal, files::digest(&file.source), file.requests, file.lazy])
        };
        let parts: Vec<_> = self.files.iter().map(describe).collect();
        files::digest(serde_json::json!([parts, self.scripts, self.extra]).to_string())
    }
}
