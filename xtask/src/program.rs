//! What tracepin prints with `--json`, in the shell's folder.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

/// Whether or not the command has a finding.
pub fn document(shell: &Shell, binary: &Path, args: &[&str]) -> Result<Value> {
    up_to_exit_code(1, shell, binary, args)
}

/// A finding is an error.
pub fn clean(shell: &Shell, binary: &Path, args: &[&str]) -> Result<Value> {
    up_to_exit_code(0, shell, binary, args)
}

fn up_to_exit_code(highest: i32, shell: &Shell, binary: &Path, args: &[&str]) -> Result<Value> {
    let output = cmd!(shell, "{binary} {args...} --json").quiet().ignore_status().output()?;
    let has_ended_well = output.status.code().is_some_and(|code| code <= highest);
    ensure!(has_ended_well, "`tracepin {}` failed: {}", args.join(" "), String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}
