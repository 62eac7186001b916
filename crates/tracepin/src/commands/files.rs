//! `tracepin files`: pins what any command writes.

use anyhow::Result;
use camino::Utf8PathBuf;
use console::style;
use tracepin_files::{Drift, Manifest};
use tracepin_suite::behavior;

use super::{Action, Outcome};
use crate::terminal::{self, count, escape};

/// How much of one diff the terminal shows. `--json` has all of it.
const DIFF_LINES: usize = 40;

/// Pin the files, output and exit code of any command
#[derive(Debug, clap::Args)]
pub struct Args {
    action: Action,
    /// Where the recording is kept
    #[arg(long, value_name = "FILE")]
    manifest: Utf8PathBuf,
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
    let Args { action, manifest: path, command, .. } = &args;
    let earlier = (*action == Action::Verify || path.exists()).then(|| Manifest::load(path)).transpose()?;
    let masks = earlier.as_ref().filter(|_| args.masks.is_empty()).map_or(&args.masks, |earlier| &earlier.masks);
    let now = tracepin_files::run(command, masks)?;
    let drift = earlier.as_ref().map(|earlier| tracepin_files::compare(earlier, &now)).unwrap_or_default();
    let unstable = match action {
        Action::Record => tracepin_files::compare(&now, &tracepin_files::run(command, masks)?),
        Action::Verify => Vec::new(),
    };

    let paths = count(now.files.len(), "path");
    if !unstable.is_empty() {
        print("UNSTABLE", &unstable);
        terminal::print_error(
            "two runs differ, so nothing was recorded\nhelp: make the command repeatable, or pass --mask=<regex>",
        );
    } else {
        print("DRIFT", &drift);
        terminal::print_masked(&now.masked());
        match action {
            Action::Record => {
                now.save(path)?;
                eprintln!("Recorded {paths} and exit code {} in {path}.", now.exit_code);
                if now.exit_code != 0 {
                    let said = now.stderr.lines.iter().flatten().rfind(|line| !line.trim().is_empty());
                    let said = said.map(|line| format!(": {:.300}", escape(line))).unwrap_or_default();
                    eprintln!("warning: what is pinned is a failure{said}");
                }
                if !drift.is_empty() {
                    behavior::print_line(args.reason.as_deref().unwrap_or("<why>"));
                }
            }
            Action::Verify if drift.is_empty() => eprintln!("MATCH: {paths}, the output and the exit code."),
            Action::Verify => {
                let revision = earlier.and_then(|earlier| earlier.revision).map(|id| format!(" at commit {id:.10}"));
                let (differences, at) = (count(drift.len(), "difference"), escape(&revision.unwrap_or_default()));
                eprintln!("{differences} from the recording{at}. If intended, record again with --reason=<text>.");
            }
        }
    }
    if args.json {
        let (paths, masked) = (now.files.len(), now.masked());
        terminal::print_json(
            &serde_json::json!({ "paths": paths, "masked": masked, "drift": drift, "unstable": unstable }),
        )?;
    }
    Ok(Outcome::clean_if(unstable.is_empty() && (*action == Action::Record || drift.is_empty())))
}

fn print(label: &str, found: &[Drift]) {
    for Drift { path, message, diff, .. } in found {
        eprintln!("{} {}: {}", style(label).for_stderr().red().bold(), escape(path), escape(message));
        // `lines` would hide a `\r`, which may be the whole difference.
        let lines: Vec<_> = diff.iter().flat_map(|diff| diff.split_terminator('\n')).collect();
        lines.iter().take(DIFF_LINES).for_each(|line| eprintln!("  {:.300}", escape(line)));
        if lines.len() > DIFF_LINES {
            eprintln!("  … and {}, which --json shows", count(lines.len() - DIFF_LINES, "more line"));
        }
    }
}
