//! `tracepin stub-pure`.

use anyhow::{Result, bail};

use super::{Common, Outcome};

/// Write table tests for the pure functions
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.common.open()?;
    bail!("`stub-pure` is not built yet")
}
