//! A program that tracepin has started.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::ending::Ending;
use crate::system::Guard;

const POLL: Duration = Duration::from_millis(5);
const LOG: &str = "output.log";

/// A program and all that it starts, with a temporary folder. Dropping it ends them and removes the folder.
pub struct Process {
    child: Child,
    guard: Guard,
    folder: PathBuf,
}

impl Process {
    pub fn spawn(ending: Ending, command: impl FnOnce(&Path) -> Command) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("tracepin-").tempdir()?;
        let log = std::fs::File::create(folder.path().join(LOG))?;
        let mut command = command(folder.path());
        command.stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(log);
        Self::guarded(command, ending, folder)
    }

    /// For a command whose input and output the caller has set.
    pub fn spawn_as_is(ending: Ending, command: Command) -> io::Result<Self> {
        Self::guarded(command, ending, tempfile::Builder::new().prefix("tracepin-").tempdir()?)
    }

    fn guarded(mut command: Command, ending: Ending, folder: tempfile::TempDir) -> io::Result<Self> {
        let (child, guard) = Guard::spawn(&mut command, ending, folder.path())?;
        Ok(Self { child, guard, folder: folder.keep() })
    }

    /// For a program that is to finish by itself, and must not wait for an answer.
    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// None if it is still running after `limit`.
    pub fn wait(&mut self, limit: Duration) -> Option<ExitStatus> {
        let started = Instant::now();
        while self.exit_status().is_none() && started.elapsed() < limit {
            std::thread::sleep(POLL);
        }
        self.exit_status()
    }

    /// All that it has printed.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.folder.join(LOG)).unwrap_or_default()).into_owned()
    }

    /// The end of its output, as indented lines to append to a message.
    pub fn last_words(&self) -> String {
        let output = self.output();
        // The frames of a build tool's stack would push out its message.
        let is_telling = |line: &&str| !line.trim().is_empty() && !line.starts_with("    at ");
        let lines: Vec<_> = output.lines().filter(is_telling).collect();
        lines[lines.len().saturating_sub(12)..].iter().flat_map(|line| ["\n  | ", line]).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.guard.end(&mut self.child);
    }
}
