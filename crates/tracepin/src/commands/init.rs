//! `tracepin init`: writes the config, a first state and the `.gitignore` lines.

use anyhow::Result;

use super::{Common, Outcome};
use crate::terminal::{self, escape};

/// Look at the project, and write what a first capture needs
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> Result<Outcome> {
    let report = tracepin_capture::init(&args.common.open()?)?;
    eprintln!("Found {}. Tests will cover {}.", escape(&report.found), escape(&report.bundles.join(", ")));
    report.written.iter().for_each(|file| eprintln!("  wrote {file}"));
    report.kept.iter().for_each(|file| eprintln!("  kept  {file}"));
    report.advice.iter().for_each(|advice| eprintln!("note: {advice}"));
    eprintln!(
        "Next: `tracepin pin`. To reach more of the app first, `tracepin explore` or `tracepin record --state=<id>`."
    );
    if args.common.json {
        terminal::print_json(&report)?;
    }
    Ok(Outcome::Clean)
}
