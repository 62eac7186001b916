//! Child processes that never outlive tracepin, even when it gets `kill -9`.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

/// Waits for its input to close, which the kernel does however tracepin ends. It then ends the process
/// group `$1`, after a `TERM` and up to `$3` twentieths of a second, and removes the folder `$2`.
const WATCHDOG: &str = r#"read -r _
left=$3
[ "$left" -gt 0 ] && kill -s TERM -- "-$1"
while [ "$left" -gt 0 ] && kill -s 0 -- "-$1"; do sleep 0.05; left=$((left - 1)); done
kill -s KILL -- "-$1"
rm -rf "$2" || { sleep 0.2; rm -rf "$2"; }"#;

const LOG: &str = "output.log";

/// How a process is ended.
#[derive(Clone, Copy)]
pub enum Ending {
    AtOnce = 0,
    /// The user's own commands get half a second to tidy up.
    Politely = 10,
}

/// A program and all that it starts, with a temporary folder. Dropping it ends them and removes the folder.
pub struct Process {
    child: Child,
    watchdog: Child,
    folder: PathBuf,
}

impl Process {
    pub fn spawn(ending: Ending, command: impl FnOnce(&Path) -> Command) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("tracepin-").tempdir()?;
        let log = std::fs::File::create(folder.path().join(LOG))?;
        let mut command = command(folder.path());
        let mut child = command.process_group(0).stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(log).spawn()?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "watchdog", &child.id().to_string()])
            .arg(folder.path())
            .arg((ending as u8).to_string())
            // In a group of its own, so that Ctrl-C does not reach it.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .inspect_err(|_| drop(child.kill()))?;
        Ok(Self { child, watchdog, folder: folder.keep() })
    }

    /// For a program that is to finish by itself, and must not wait for an answer.
    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// All that it has printed.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.folder.join(LOG)).unwrap_or_default()).into_owned()
    }

    /// The end of its output, as indented lines to append to a message.
    pub fn last_words(&self) -> String {
        let output = self.output();
        let lines: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(12)..].iter().flat_map(|line| ["\n  | ", line]).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.watchdog.stdin = None;
        let _ = self.child.wait();
        let _ = self.watchdog.wait();
    }
}
