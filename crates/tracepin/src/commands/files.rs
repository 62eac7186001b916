//! `tracepin files`: pins what any command writes.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tracepin_files::Command;
use tracepin_format::config::FilesEntry;
use tracepin_format::layout::Workspace;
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
    /// Print one JSON document on stdout
    #[arg(long)]
    json: bool,
    /// `{out}` stands for a fresh folder; a command that does not mention it runs inside that folder
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let workspace = &Workspace::open(".".into())?;
    let command = Command::new(workspace, FilesEntry { manifest: args.manifest, command: args.command }, args.masks);
    let (is_clean, document) = match args.action {
        Action::Verify => {
            let run = command.verify()?;
            eprint!("{}", drift::render(&run.report));
            (run.report.is_green(false), document(&run, "drift")?)
        }
        Action::Record => record(command, args.reason.as_deref())?,
    };
    if args.json {
        terminal::print_json(&document)?;
    }
    Ok(Outcome::clean_if(is_clean))
}

fn record(command: Command, reason: Option<&str>) -> Result<(bool, Value)> {
    let recorded = command.record()?;
    eprint!("{}", drift::recording(&recorded));
    let run = match recorded {
        Recorded::Stored(run) => run,
        Recorded::Unstable(run) => {
            terminal::print_error(
                "two runs differ, so nothing was recorded\nhelp: make the command repeatable, or pass --mask=<regex>",
            );
            return Ok((false, document(&run, "unstable")?));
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
    Ok((true, document(&run, "drift")?))
}

fn today<'a>(run: &'a Run<Command>) -> Result<&'a Manifest> {
    run.taken.iter().flat_map(|taken| &taken.result).next().context("the command gave no result")
}

/// The run's differences go in the list of this name.
fn document(run: &Run<Command>, list: &str) -> Result<Value> {
    let today = today(run)?;
    let mut document = json!({ "paths": today.files.len(), "masked": today.masked(), "drift": [], "unstable": [] });
    document[list] = json!(run.compared.iter().flat_map(|compared| &compared.drift).collect::<Vec<_>>());
    Ok(document)
}
