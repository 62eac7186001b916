//! Runs `runtime-js/probe/main.js`, in a new process each time, so that no run sees another's state.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tracepin_format::config::Tolerance;
use tracepin_format::probe::Recording;
use tracepin_format::protocol::Job;
use tracepin_format::protocol::probes::ProbeAnswer;
use tracepin_format::report::Hits;
use tracepin_node::Runtime;
use tracepin_process::{Ending, Process};

use crate::options::Options;
use crate::source::Source;

/// How much of a crashed Node's stderr is shown.
const LAST_LINES: usize = 12;

pub struct Node {
    /// Where the probes run, if not in the current folder.
    pub current: Option<PathBuf>,
    tolerance: Tolerance,
    timeout: Duration,
    runtime: Runtime,
}

pub enum Run {
    Finished(Recording),
    /// It loaded and was set up, and then hung or ended the process.
    Unfinished {
        name: String,
        why: String,
    },
}

impl Node {
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            current: None,
            tolerance: options.tolerance.clone(),
            timeout: options.timeout,
            runtime: Runtime::unpack()?,
        })
    }

    pub fn run(&self, source: &Source) -> Result<Run> {
        self.run_within(source, self.timeout, None)
    }

    pub fn run_within(&self, source: &Source, timeout: Duration, coverage: Option<&Path>) -> Result<Run> {
        match self.ask(&Job::Run { source, tolerance: &self.tolerance }, timeout, coverage)? {
            (ProbeAnswer { error: Some(error), .. }, _) => bail!("{}: {error}", source.file()),
            (ProbeAnswer { name: Some(name), results: Some(results), masked, .. }, _) => {
                let probe = source.file().file_name().filter(|_| matches!(source, Source::Probe { .. }));
                Ok(Run::Finished(Recording::new(name, probe.map(Into::into), masked, results)))
            }
            (ProbeAnswer { name: Some(name), .. }, why) => Ok(Run::Unfinished { name, why }),
            (_, why) => bail!("{} could not be loaded and set up: {why}\n{}", source.file(), self.last_words()),
        }
    }

    /// The first difference of each case that has one, and how often each mask applied.
    pub fn compare(&self, recorded: &Recording, today: &Recording) -> Result<(Vec<String>, Hits)> {
        let mut masked = today.masked.clone();
        if recorded.sha256 == today.sha256 {
            return Ok((Vec::new(), masked));
        }
        let job = Job::Compare { recorded: &recorded.results, replayed: &today.results, tolerance: &self.tolerance };
        let (answer, why) = self.ask(&job, self.timeout, None)?;
        let failed = || format!("could not compare the results of {}: {why}\n{}", today.name, self.last_words());
        masked.extend(answer.masked);
        Ok((answer.drift.with_context(failed)?, masked))
    }

    /// The last answer, and how Node ended, which explains an answer that is not whole.
    fn ask(&self, job: &Job, timeout: Duration, coverage: Option<&Path>) -> Result<(ProbeAnswer, String)> {
        let [question, answer, stderr] =
            ["job.json", "answer.json", "stderr"].map(|name| self.runtime.folder().join(name));
        std::fs::write(&question, serde_json::to_vec(job)?)?;
        std::fs::write(&answer, "{}")?;
        // Before 20.19, Node needs the flag to take a `.js` file with `export` for a module.
        let mut command = self.runtime.command(&["--experimental-detect-module", "--no-warnings"], "probe/main.js");
        command.args([&question, &answer]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(stderr)?);
        command.envs(coverage.map(|folder| ("NODE_V8_COVERAGE", folder)));
        if let Some(folder) = &self.current {
            command.current_dir(folder);
        }
        let ending = match Process::spawn_as_is(Ending::AtOnce, command).context("could not start Node")?.wait(timeout)
        {
            Some(status) => format!("Node ended early, with {status}"),
            None => format!("it did not finish within --timeout={} seconds", timeout.as_secs()),
        };
        Ok((serde_json::from_slice(&std::fs::read(answer)?).unwrap_or_default(), ending))
    }

    /// What Node said of an uncaught error, which has its file and line, without Node's own frames.
    fn last_words(&self) -> String {
        let stderr = std::fs::read(self.runtime.folder().join("stderr")).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        let is_noise =
            |line: &str| ["node:internal", "Node.js v", "probe/main.js"].iter().any(|own| line.contains(own));
        let lines: Vec<_> = stderr.lines().filter(|line| !line.trim().is_empty() && !is_noise(line)).collect();
        lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(|line| format!("  {line}\n")).collect()
    }
}
