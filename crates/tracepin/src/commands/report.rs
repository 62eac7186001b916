//! `tracepin report`.

use anyhow::{Result, bail};

use super::{Common, Outcome};

/// Write a report of the workspace
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.common.open()?;
    bail!("`report` is not built yet")
}
