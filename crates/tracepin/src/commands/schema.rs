//! `tracepin schema`: prints the JSON Schema of a command's document.

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Outcome;
use crate::{Command, terminal};

/// Print the JSON Schema of what a command prints with --json
#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(value_parser = PossibleValuesParser::new(Command::NAMES))]
    command: String,
    #[arg(from_global)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    schema: Value,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let schema = Command::schema(&args.command).context("there is no such command")?;
    if !args.json {
        terminal::print(&format!("{schema:#}\n"))?;
    }
    Ok(Outcome::new(Output { schema }))
}
