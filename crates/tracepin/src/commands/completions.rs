//! `tracepin completions`: prints a shell's completion script.

use std::io::Write;

use anyhow::{Context, Result};

use super::Outcome;

/// Print the completion script for a shell
#[derive(Debug, clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<Outcome> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "tracepin", &mut script);
    std::io::stdout().write_all(&script).context("could not write to stdout")?;
    Ok(Outcome::Clean)
}
