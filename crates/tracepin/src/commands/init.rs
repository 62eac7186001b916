//! `tracepin init`: writes the config, a first state and the `.gitignore` lines.

use anyhow::Result;
use tracepin_capture::Init;

use super::{Common, Outcome};
use crate::terminal::escape;

/// Look at the project, and write what a first capture needs
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> Result<Outcome<Init>> {
    let workspace = &args.common.open()?;
    let report = tracepin_capture::init(workspace)?;
    eprintln!("Found {}. Tests will cover {}.", escape(&report.found), escape(&report.bundles.join(", ")));
    report.written.iter().for_each(|file| eprintln!("  wrote {file}"));
    report.kept.iter().for_each(|file| eprintln!("  kept  {file}"));
    report.advice.iter().for_each(|advice| eprintln!("note: {advice}"));
    let pin = workspace.command("pin", &[]);
    eprintln!(
        "Next: `{pin}`. To reach more of the app first, `tracepin explore` or `tracepin record --state=<id>`."
    );
    Ok(Outcome::new(report).next([pin]))
}
