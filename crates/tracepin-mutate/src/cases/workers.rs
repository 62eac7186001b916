//! The workers of a mutation run, and what every job tells them about a tape.

use std::time::Duration;

use anyhow::{Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;
use tracepin_format::config::{Config, Tolerance};
use tracepin_format::fixture::{Fixtures, Tape};
use tracepin_format::layout::Workspace;
pub use tracepin_format::protocol::mutants::Slot;
use tracepin_format::protocol::mutants::TapeFiles;
use tracepin_node::{Fault, Pool, Progress};

/// CPU time for one run of one tape.
pub const LIMIT: Duration = Duration::from_secs(900);

pub struct Workers<'a> {
    pub pool: Pool,
    pub fixtures: &'a Fixtures,
    pub tolerance: Tolerance,
    pub progress: Progress<'a>,
}

/// The tests of one tape. It always has a boot.
#[derive(Clone)]
pub struct TapeTests<'a> {
    pub tape: &'a Tape,
    /// Its place among the manifest's recordings.
    pub recording: usize,
    /// Today's code, with its switches.
    pub program: Utf8PathBuf,
    /// A line for each of `cases`.
    pub file: Utf8PathBuf,
    /// The id and the function of each.
    pub cases: Vec<(String, String)>,
    /// The id of its state replay.
    pub state: Option<String>,
}

/// A tape whose recorded code can still be had.
pub struct CarvableTape<'a> {
    pub tests: &'a TapeTests<'a>,
    /// Today's code with its switches, hooked for carving.
    pub today: &'a Utf8PathBuf,
    pub original: &'a Utf8PathBuf,
    /// The functions whose owner has a test file.
    pub functions: &'a FxHashSet<&'a str>,
}

impl<'a> Workers<'a> {
    pub fn start(workspace: &Workspace, fixtures: &'a Fixtures, progress: Progress<'a>) -> Result<Self> {
        Ok(Self { pool: Pool::start(usize::MAX)?, fixtures, tolerance: Config::load(workspace)?.tolerance, progress })
    }

    pub fn folder(&self) -> &Utf8Path {
        self.pool.folder()
    }
}

impl TapeTests<'_> {
    pub fn files<'a>(&'a self, (fixtures, tolerance): (&'a Fixtures, &'a Tolerance)) -> TapeFiles<'a> {
        let accepted = |id: &String| fixtures.accepted.get(id).map(|accepted| &*accepted.expect);
        TapeFiles {
            program: &self.program,
            tape: fixtures.folder.join(self.tape.file()),
            boot: fixtures.folder.join(self.tape.boot_file()),
            cases: &self.file,
            tolerance,
            boot_accepted: accepted(&self.tape.boot_id()),
            accepted: self.state.as_ref().and_then(accepted),
        }
    }

    /// For a fault that no mutant can be blamed for.
    pub fn error(&self, fault: &Fault) -> anyhow::Error {
        anyhow!("could not run the tape {} with no mutant: {fault}", self.tape.name)
    }
}
