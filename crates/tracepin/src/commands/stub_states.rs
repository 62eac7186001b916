//! `tracepin stub-states`: writes a scene test for each state, and a smoke test for each baseline.

use std::num::NonZeroUsize;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_format::layout::Workspace;
use tracepin_scenes::{Case, Kind, stubs};
use tracepin_suite::ledger;
use tracepin_suite::scaffold::{GapKind, Selection, Summary};

use super::capture::LaunchFlags;
use super::{Common, Outcome};
use crate::scenes;
use crate::terminal::{count, escape};

/// Write scene and smoke tests for the states
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    selection: Selection,
    /// Also take the baselines that are missing, so that each state gets a smoke test
    #[arg(long, conflicts_with = "regen_stale")]
    baseline: bool,
    #[command(flatten)]
    launch: LaunchFlags,
    /// How many states run at once [default: the number of cores, at most 8]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    summary: Summary,
    /// The scenes and baselines that were missing, and have been taken.
    taken: Vec<String>,
    /// The test files of states that are gone.
    removed: Vec<String>,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let workspace = &args.common.open()?;
    let output = workspace.change("writing scene tests", || {
        if !args.selection.regen_stale {
            return write(workspace, &args);
        }
        let taken = take(workspace, &args, &stubs::traced(workspace, &args.selection)?)?;
        Ok(Output { summary: stubs::fill_scaffolds(workspace, &args.selection)?, taken, removed: Vec::new() })
    })?;
    let Summary { written, skipped, tooling_gaps } = &output.summary;
    output.removed.iter().for_each(|path| eprintln!("Removed {}: its state is gone.", escape(path)));
    ledger::scaffolds(workspace, "stub-states", &output.summary);
    eprintln!("Wrote {}.", count(written.len(), "test file"));
    let next = (!written.is_empty()).then(|| workspace.command("verify-states", &[]));
    if let Some(verify) = &next {
        eprintln!("Next: commit them with .lab/characterize and any baselines, and run `{verify}`.");
    }
    // Smoke tests are a choice, until a flag or a scaffold asks for one.
    let is_choice = |reason| reason == GapKind::MissingBaseline && !args.baseline && !args.selection.regen_stale;
    let is_whole = tooling_gaps.iter().all(|gap| is_choice(gap.reason));
    let is_narrowed = !args.selection.symbols.is_empty() || args.selection.module_prefix.is_some();
    let found_nothing = is_narrowed && written.is_empty() && skipped.is_empty();
    Ok(Outcome::clean_if(is_whole && !found_nothing, output).next(next))
}

/// Takes what is missing, and never replaces an expectation.
fn write(workspace: &Workspace, args: &Args) -> Result<Output> {
    let removed = stubs::remove_orphans(workspace)?;
    let cases = stubs::selected(workspace, &args.selection)?;
    let mut missing = cases.clone();
    missing.retain(|case| !case.is_taken(workspace) && (args.baseline || case.kind == Kind::Scene));
    let taken = take(workspace, args, &missing)?;
    Ok(Output { summary: stubs::write(workspace, &cases)?, taken, removed })
}

/// Returns the files that it wrote.
fn take(workspace: &Workspace, args: &Args, missing: &[Case]) -> Result<Vec<String>> {
    if missing.is_empty() {
        return Ok(Vec::new());
    }
    let taken = scenes::take(workspace, missing, args.launch.clone().into(), args.jobs, None)?;
    scenes::print_taken(missing, &taken);
    Ok(taken.written)
}
