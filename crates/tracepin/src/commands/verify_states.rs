//! `tracepin verify-states`: runs the scene and smoke tests.

use std::num::NonZeroUsize;

use anyhow::{Result, bail};
use tracepin_format::fixture;
use tracepin_format::layout::Workspace;
use tracepin_format::report::Report;
use tracepin_format::scenes::SCENE_REPORT;
use tracepin_scenes::{Case, Scenes};
use tracepin_suite::{drift, ledger};

use super::capture::LaunchFlags;
use super::{Common, Outcome};
use crate::{scenes, terminal};

/// Open today's code in Chrome, and compare each state with its scene and its baseline
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    launch: LaunchFlags,
    /// Only these states
    #[arg(long, value_delimiter = ',', value_name = "ID,...", conflicts_with = "cases")]
    states: Vec<String>,
    /// Only this case, as scene:<state> or smoke:<state>; may be repeated
    #[arg(long = "case", value_name = "ID")]
    cases: Vec<String>,
    /// How many states run at once [default: the number of cores, at most 8]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Answer from one full run that is kept for a minute or until a file changes, as the generated tests do
    #[arg(long, conflicts_with_all = ["bundles", "mode", "url"])]
    cached: bool,
}

pub fn run(args: Args) -> Result<Outcome<Report>> {
    let workspace = &args.common.open()?;
    let cases = if args.cases.is_empty() {
        Case::pinned(workspace, &args.states)?
    } else {
        Case::named(workspace, &args.cases)?
    };
    if cases.is_empty() {
        bail!("there is no scene or baseline to verify\nhelp: run `tracepin stub-states` on the unchanged code");
    }
    let note = |report: &Report| note(workspace, report);
    let pins = Scenes { workspace, launch: args.launch.into(), jobs: args.jobs };
    let report = scenes::with_bar(pins.launch.clone(), args.jobs, |options| match args.cached {
        true => tracepin_scenes::cached(workspace, &cases, options, note),
        false => tracepin_scenes::verify(workspace, &cases, options).inspect(note),
    })?;
    if args.cases.is_empty() {
        for Case { state, .. } in Case::of(workspace, &[tracepin_scenes::Kind::Scene], &args.states)? {
            if cases.iter().all(|case| case.state != state) {
                eprintln!("Not checked: the state {} has no scene or baseline.", terminal::escape(&state));
            }
        }
    }
    let report = pins.advised(report);
    eprint!("{}", drift::render(&report));
    let advice = report.advice();
    Ok(Outcome::clean_if(report.is_green(false), report).advised(&advice))
}

/// Saves the report, and adds a line to the ledger.
fn note(workspace: &Workspace, report: &Report) {
    ledger::verdicts(workspace, "verify-states", report);
    // The verdicts stand in a checkout that cannot be written to.
    if let Err(error) = fixture::write_json(&workspace.path(SCENE_REPORT), report) {
        eprintln!("warning: {}", terminal::describe(&error));
    }
}
