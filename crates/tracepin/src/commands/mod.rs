//! One module a command, each with its `Args` and a `run`.

pub mod accept;
pub mod capture;
pub mod completions;
pub mod cuts;
pub mod doctor;
pub mod explore;
pub mod files;
pub mod generate;
pub mod init;
pub mod instrument;
pub mod mutate;
pub mod pin;
pub mod probe;
pub mod rebind;
pub mod record;
pub mod replay;
pub mod report;
pub mod schema;
pub mod shadow;
pub mod show;
pub mod stub_pure;
pub mod stub_states;
pub mod undo;
pub mod verify;
pub mod verify_pure;
pub mod verify_states;

use anyhow::Result;
use camino::Utf8PathBuf;
use tracepin_format::layout::Workspace;

use crate::output::Outcome;

/// What `files` and `probe` do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Action {
    /// Run twice, and store the result if it is the same both times
    Record,
    /// Run once, and compare with what is stored
    Verify,
}

/// The arguments of every command that has a workspace.
#[derive(Debug, Clone, clap::Args)]
pub struct Common {
    /// The folder that holds the app; paths in flags are relative to it
    #[arg(default_value = ".")]
    pub workspace: Utf8PathBuf,
}

impl Common {
    pub fn open(&self) -> Result<Workspace> {
        Workspace::open(&self.workspace)
    }
}
