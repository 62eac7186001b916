//! `tracepin files`: pins what any command writes.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_files::{Command, Drift};
use tracepin_format::config::FilesEntry;
use tracepin_format::layout::Workspace;
use tracepin_format::report::Hits;
use tracepin_format::written::Manifest;
use tracepin_suite::golden::{Recorded, Run};
use tracepin_suite::{behavior, drift};

use super::{Action, Outcome};
use crate::terminal::{self, count, escape};

/// Pin the files, output and exit code of any command
#[derive(Debug, clap::Args)]
pub struct Args {
    action: Action,
    /// Where the recording is kept
    #[arg(long, value_name = "FILE")]
    manifest: String,
    /// Also mask what this regular expression matches; may be repeated [default: the manifest's]
    #[arg(long = "mask", value_name = "REGEX")]
    masks: Vec<String>,
    /// Why the new recording differs from the one that it replaces
    #[arg(long, value_name = "TEXT", value_parser = behavior::parse_reason)]
    reason: Option<String>,
    /// `{out}` stands for a fresh folder; a command that does not mention it runs inside that folder
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// How many files, folders and links the command wrote.
    paths: usize,
    masked: Hits,
    /// How the run differs from the recording.
    drift: Vec<Drift>,
    /// How two runs differ, which kept them from being recorded.
    unstable: Vec<Drift>,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let workspace = &Workspace::open(".".into())?;
    let command = Command::new(workspace, FilesEntry { manifest: args.manifest, command: args.command }, args.masks);
    match args.action {
        Action::Verify => {
            let run = command.verify()?;
            eprint!("{}", drift::render(&run.report));
            Ok(Outcome::clean_if(run.report.is_green(false), Output::of(&run)?).advised(&run.report.advice()))
        }
        Action::Record => record(command, args.reason.as_deref()),
    }
}

fn record(command: Command, reason: Option<&str>) -> Result<Outcome<Output>> {
    let recorded = command.record()?;
    eprint!("{}", drift::recording(&recorded));
    let run = match recorded {
        Recorded::Stored(run) => run,
        Recorded::Unstable(run) => {
            terminal::print_error(
                "two runs differ, so nothing was recorded\nhelp: make the command repeatable, or pass --mask=<regex>",
            );
            let moved = Output::of(&run)?;
            return Ok(Outcome::clean_if(false, Output { unstable: moved.drift, drift: Vec::new(), ..moved }));
        }
    };
    let Manifest { files, exit_code, stderr, .. } = today(&run)?;
    eprintln!("Recorded {} and exit code {exit_code} in {}.", count(files.len(), "path"), escape(&run.taken[0].name));
    if *exit_code != 0 {
        let said = stderr.lines.iter().flatten().rfind(|line| !line.trim().is_empty());
        let said = said.map(|line| format!(": {line:.300}")).unwrap_or_default();
        terminal::warn(&format!("what is pinned is a failure{said}"));
    }
    if run.report.failed > 0 {
        terminal::print_reason(reason);
    }
    Ok(Outcome::new(Output::of(&run)?))
}

fn today<'a>(run: &'a Run<Command>) -> Result<&'a Manifest> {
    run.taken.iter().flat_map(|taken| &taken.result).next().context("the command gave no result")
}

impl Output {
    fn of(run: &Run<Command>) -> Result<Self> {
        let today = today(run)?;
        let drift = run.compared.iter().flat_map(|compared| compared.drift.clone()).collect();
        Ok(Self { paths: today.files.len(), masked: today.masked(), drift, unstable: Vec::new() })
    }
}
