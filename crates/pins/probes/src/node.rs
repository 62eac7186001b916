//! Runs `runtime-js/probe/main.js`, in a new process each time, so that no run sees another's state.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tracepin_format::config::Tolerance;
use tracepin_format::fixture::Opaque;

use crate::recording::Recording;
use crate::source::Source;
use crate::{Options, Verdict};

const POLL: Duration = Duration::from_millis(5);
/// How much of a crashed Node's stderr is shown.
const LAST_LINES: usize = 12;

pub struct Node {
    /// Where the probes run, if not in the current folder.
    pub current: Option<PathBuf>,
    tolerance: Tolerance,
    timeout: Duration,
    program: PathBuf,
    script: PathBuf,
    folder: tempfile::TempDir,
}

pub enum Run {
    Finished(Recording),
    /// It loaded and was set up, and then hung or ended the process.
    Unfinished {
        name: String,
        why: String,
    },
}

#[derive(Serialize)]
#[serde(tag = "job", rename_all = "lowercase")]
enum Job<'a> {
    Run { source: &'a Source, tolerance: &'a Tolerance },
    Compare { recorded: &'a Opaque, replayed: &'a Opaque, tolerance: &'a Tolerance },
}

/// It goes in a file, because the code under test may print, and it is written again at each stage.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    error: Option<String>,
    name: Option<String>,
    results: Option<Opaque>,
    drift: Option<Vec<String>>,
    masked: BTreeMap<String, u64>,
}

impl Node {
    pub fn new(options: &Options) -> Result<Self> {
        let program = which::which("node").ok().context(
"Node was not found on the PATH, and probes run in it\nhelp: install Node 20 or later from https://nodejs.org",
)?;
        let folder = tempfile::Builder::new().prefix("tracepin-").tempdir();
        let folder = folder.context("could not make a temporary folder\nhelp: point TMPDIR at a writable one")?;
        let script = tracepin_runtime::unpack(&folder.path().join("runtime"))?.join("probe/main.js");
        Ok(Self {
            current: None,
            tolerance: options.tolerance.clone(),
            timeout: options.timeout,
            program,
            script,
            folder,
        })
    }

    pub fn run(&self, source: &Source) -> Result<Run> {
        self.run_within(source, self.timeout, None)
    }

    pub fn run_within(&self, source: &Source, timeout: Duration, coverage: Option<&Path>) -> Result<Run> {
        match self.ask(&Job::Run { source, tolerance: &self.tolerance }, timeout, coverage)? {
            (Answer { error: Some(error), .. }, _) => bail!("{}: {error}", source.file()),
            (Answer { name: Some(name), results: Some(results), masked, .. }, _) => {
                Ok(Run::Finished(Recording::new(source, name, masked, results)))
            }
            (Answer { name: Some(name), .. }, why) => Ok(Run::Unfinished { name, why }),
            (_, why) => bail!("{} could not be loaded and set up: {why}\n{}", source.file(), self.last_words()),
        }
    }

    pub fn compare(&self, recorded: &Recording, replayed: &Recording) -> Result<Verdict> {
        let mut verdict = Verdict { name: replayed.name.clone(), drift: Vec::new(), masked: replayed.masked.clone() };
        if recorded.sha256 != replayed.sha256 {
            let (recorded, replayed) = (&recorded.results, &replayed.results);
            let (answer, why) =
                self.ask(&Job::Compare { recorded, replayed, tolerance: &self.tolerance }, self.timeout, None)?;
            let failed = || format!("could not compare the results of {}: {why}\n{}", verdict.name, self.last_words());
            verdict.drift = answer.drift.with_context(failed)?;
            verdict.masked.extend(answer.masked);
        }
        Ok(verdict)
    }

    /// The last answer, and how Node ended, which explains an answer that is not whole.
    fn ask(&self, job: &Job, timeout: Duration, coverage: Option<&Path>) -> Result<(Answer, String)> {
        let [question, answer, stderr] =
            ["job.json", "answer.json", "stderr"].map(|name| self.folder.path().join(name));
        std::fs::write(&question, serde_json::to_vec(job)?)?;
        std::fs::write(&answer, "{}")?;
        let mut command = Command::new(&self.program);
        // Before 20.19, Node needs the flag to take a `.js` file with `export` for a module.
        command.args(["--experimental-detect-module", "--no-warnings"]).args([&self.script, &question, &answer]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(stderr)?);
        command.envs(coverage.map(|folder| ("NODE_V8_COVERAGE", folder)));
        if let Some(folder) = &self.current {
            command.current_dir(folder);
        }
        let mut child = command.spawn().with_context(|| format!("could not start {}", self.program.display()))?;
        let started = Instant::now();
        let ending = loop {
            if let Some(status) = child.try_wait()? {
                break format!("Node ended early, with {status}");
            }
            if started.elapsed() > timeout {
                child.kill().and_then(|()| child.wait())?;
                break format!("it did not finish within --timeout={} seconds", timeout.as_secs());
            }
            std::thread::sleep(POLL);
        };
        Ok((serde_json::from_slice(&std::fs::read(answer)?).unwrap_or_default(), ending))
    }

    /// What Node said of an uncaught error, which has its file and line, without Node's own frames.
    fn last_words(&self) -> String {
        let stderr = std::fs::read(self.folder.path().join("stderr")).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        let is_noise =
            |line: &str| ["node:internal", "Node.js v", "probe/main.js"].iter().any(|own| line.contains(own));
        let lines: Vec<_> = stderr.lines().filter(|line| !line.trim().is_empty() && !is_noise(line)).collect();
        lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(|line| format!("  {line}\n")).collect()
    }
}
