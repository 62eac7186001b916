//! Runs one command, and tells its time and memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const POLL: Duration = Duration::from_millis(20);

pub struct Measured {
    pub seconds: f64,
    /// The peak of the largest among the program and its Node workers. Only Linux tells it; elsewhere it is 0.
    pub megabytes: u64,
    /// What it printed, if that is JSON.
    pub json: Value,
}

pub fn tracepin(binary: &Path, workspace: &Path, args: &[&str]) -> Result<Measured> {
    run(Command::new(binary).args(args).arg("--json").current_dir(workspace))
}

/// Fails unless the command succeeds: the time of a failure says nothing.
pub fn run(command: &mut Command) -> Result<Measured> {
    let started = Instant::now();
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let child = child.with_context(|| format!("could not start {command:?}"))?;
    let (id, (running, ended)) = (child.id().to_string(), mpsc::channel::<()>());
    let watcher = std::thread::spawn(move || {
        let mut most = 0;
        while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
            most = most.max(peak_kilobytes(&id).unwrap_or(0));
        }
        most
    });
    let output = child.wait_with_output()?;
    let seconds = started.elapsed().as_secs_f64();
    drop(running);
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    let megabytes = watcher.join().unwrap_or(0) / 1000;
    Ok(Measured { seconds, megabytes, json: serde_json::from_slice(&output.stdout).unwrap_or_default() })
}

fn peak_kilobytes(id: &str) -> Option<u64> {
    let read = |id: &str, file: &str| std::fs::read_to_string(format!("/proc/{id}/{file}")).unwrap_or_default();
    let threads = std::fs::read_dir(format!("/proc/{id}/task")).ok()?.flatten();
    let children: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    let workers = children.split_whitespace().filter(|child| read(child, "cmdline").contains("worker.js"));
    let peak = |id| read(id, "status").split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok();
    workers.chain([id]).filter_map(peak).max()
}

/// `412 ms`, `3.1 s`.
pub fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1000.0) } else { format!("{seconds:.1} s") }
}

pub fn memory(megabytes: u64) -> String {
    if megabytes == 0 { "not measured".into() } else { format!("{megabytes} MB") }
}
