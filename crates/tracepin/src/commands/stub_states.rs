//! `tracepin stub-states`.

use anyhow::{Result, bail};

use super::{Common, Outcome};

/// Write scene and smoke tests for the states
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.common.open()?;
    bail!("`stub-states` is not built yet")
}
