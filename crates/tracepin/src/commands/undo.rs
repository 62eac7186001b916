//! `tracepin undo`: puts back what the last writing command replaced.

use anyhow::Result;
use tracepin_format::change::Undone;

use super::{Common, Outcome};
use crate::terminal::{count, escape};

/// Take back the last change that tracepin made to the tests or the states
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> Result<Outcome<Undone>> {
    let undone = args.common.open()?.undo()?;
    eprintln!("Put back {} as before {}.", count(undone.files.len(), "file"), escape(&undone.job));
    Ok(Outcome::new(undone))
}
