//! Node, with tracepin's JavaScript unpacked for it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use camino::{Utf8Path, Utf8PathBuf};

/// It also has a temporary folder for what is passed by path.
pub struct Runtime {
    node: PathBuf,
    /// The folder of the modules, or the worker's one file.
    scripts: PathBuf,
    folder: Utf8PathBuf,
    _temporary: tempfile::TempDir,
}

impl Runtime {
    pub fn unpack() -> Result<Self> {
        Self::with(|folder| tracepin_runtime::unpack(&folder.join("runtime")))
    }

    /// Only the worker, which is then what [`Self::worker`] runs.
    pub(crate) fn unpack_worker() -> Result<Self> {
        Self::with(tracepin_runtime::unpack_worker)
    }

    fn with(unpack: impl FnOnce(&Path) -> std::io::Result<PathBuf>) -> Result<Self> {
        let node = which::which("node").ok().context(
            "Node was not found on the PATH, and tracepin runs the tests in it\n\
             help: install Node 20 or later from https://nodejs.org",
        )?;
        let (folder, temporary) = temporary_folder()?;
        let scripts = unpack(folder.as_std_path())
            .map_err(|error| anyhow!("could not write to {folder}: {error}\nhelp: free some disk space"))?;
        Ok(Self { node, scripts, folder, _temporary: temporary })
    }

    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Runs a module of `runtime-js`.
    pub fn command(&self, flags: &[&str], script: &str) -> Command {
        let mut command = self.node();
        command.args(flags).arg(self.script(script));
        command
    }

    pub(crate) fn worker(&self, flags: &[&str]) -> Command {
        let mut command = self.node();
        command.args(flags).arg(&self.scripts);
        command
    }

    pub fn node(&self) -> Command {
        Command::new(&self.node)
    }

    /// Where a module of `runtime-js` is.
    pub fn script(&self, path: &str) -> PathBuf {
        self.scripts.join(path)
    }
}

/// It stays for a look when debugging.
pub(crate) fn temporary_folder() -> Result<(Utf8PathBuf, tempfile::TempDir)> {
    let is_kept = tracing::enabled!(tracing::Level::DEBUG);
    let temporary = tempfile::Builder::new().prefix("tracepin-").disable_cleanup(is_kept).tempdir();
    let temporary = temporary.context("could not make a temporary folder\nhelp: point TMPDIR at a writable one")?;
    Ok((Utf8PathBuf::try_from(temporary.path().to_owned())?, temporary))
}
