//! Runs git, which makes diffs and applies patches.

use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use camino::Utf8Path;

pub fn command(folder: &Utf8Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).stdin(Stdio::null());
    command
}

/// Its output, or else the first thing that it complains of.
pub fn output(command: &mut Command) -> Result<Result<String, String>> {
    let output = command.output().context("could not run git\nhelp: install it, and put it on the PATH")?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let complaint = || {
        let stderr = text(&output.stderr);
        let line = stderr.lines().next().unwrap_or("git failed");
        line.trim_start_matches("error: ").trim_start_matches("fatal: ").to_owned()
    };
    Ok(output.status.success().then(|| text(&output.stdout)).ok_or_else(complaint))
}
