//! `tracepin verify-pure`: runs the tables of the pure functions against today's code.

use std::time::SystemTime;

use anyhow::{Result, bail};
use tracepin_app::refresh;
use tracepin_format::layout::Workspace;
use tracepin_suite::cache::{self, Fresh, Inputs};
use tracepin_suite::ledger;
use tracepin_tables::Tables;

use super::{Common, Outcome};
use crate::{tables, terminal};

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

pub fn run(args: Args) -> Result<Outcome> {
    let workspace = &args.common.open()?;
    let report = if args.cached {
        if tracepin_format::fixture::Manifest::exists(workspace) {
            refresh::fetch_from_running_server(workspace)?;
        }
        // A test file that is new has no say in the inputs of the last run.
        let name = format!("pure-{:.12}", tracepin_format::files::digest(Tables::candidates(workspace)?.join("\n")));
        cache::shared(workspace, &name, None, || verify(workspace))?
    } else {
        verify(workspace)?.report
    };
    tables::check_names(&args.cases, &report)?;
    let report = report.narrow(|_, case| args.cases.is_empty() || args.cases.iter().any(|id| tables::names(id, case)));
    tables::print(&report);
    if args.common.json {
        terminal::print_json(&report)?;
    }
    Ok(Outcome::clean_if(report.is_green(false)))
}

fn verify(workspace: &Workspace) -> Result<Fresh> {
    let is_built = tables::refresh(workspace)?;
    let started = SystemTime::now();
    let existing = Tables::load(workspace)?;
    if existing.is_empty() {
        bail!(
            "there are no tables in tests/pure\nhelp: run `tracepin stub-pure --bundle=<path>` on the unchanged code"
        );
    }
    let code = tables::load(workspace, &[], &existing)?;
    let report = tracepin_tables::verify(workspace, &code, &existing)?.report;
    ledger::verdicts(workspace, "verify-pure", &report);
    let inputs = match code {
        Ok(code) if !is_built && report.inconclusive == 0 => Inputs::default().with(code.files()),
        _ => Inputs::whole_workspace(),
    };
    Ok(Fresh { started, inputs: inputs.with(Tables::candidates(workspace)?).with(existing.named()), report })
}
