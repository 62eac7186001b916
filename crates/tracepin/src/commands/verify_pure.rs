//! `tracepin verify-pure`: runs the tables of the pure functions against today's code.

use anyhow::Result;
use tracepin_format::report::Report;
use tracepin_suite::drift;
use tracepin_tables::TablePins;

use super::{Common, Outcome};

/// Run the tables that stub-pure wrote against today's code
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// Only this row, as <test file>:<line>, or all the rows of a test file; may be repeated
    #[arg(long = "case", value_name = "ID")]
    cases: Vec<String>,
    /// Answer from one full run that is kept until a file changes, as the generated tests do
    #[arg(long)]
    cached: bool,
}

pub fn run(args: Args) -> Result<Outcome<Report>> {
    let report = TablePins(&args.common.open()?).report(&args.cases, args.cached)?;
    eprint!("{}", drift::render(&report));
    let advice = report.advice();
    Ok(Outcome::clean_if(report.is_green(false), report).advised(&advice))
}
