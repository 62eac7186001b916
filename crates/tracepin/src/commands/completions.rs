//! `tracepin completions`: prints a shell's completion script.

use anyhow::Result;
use clap::CommandFactory;
use schemars::JsonSchema;
use serde::Serialize;

use super::Outcome;
use crate::{Cli, terminal};

/// Print the completion script for a shell
#[derive(Debug, clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
    #[arg(from_global)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    script: String,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "tracepin", &mut script);
    let script = String::from_utf8(script)?;
    if !args.json {
        terminal::print(&script)?;
    }
    Ok(Outcome::new(Output { script }))
}
