//! `tracepin shadow`.

use anyhow::{Result, bail};

use super::{Common, Outcome};

/// Run a candidate beside the original on every call
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.common.open()?;
    bail!("`shadow` is not built yet")
}
