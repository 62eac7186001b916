//! `tracepin mutate`.

use anyhow::{Result, bail};

use super::{Common, Outcome};

/// Plant bugs, and see whether the tests catch them
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.common.open()?;
    bail!("`mutate` is not built yet")
}
