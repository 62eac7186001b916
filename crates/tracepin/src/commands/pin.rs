//! `tracepin pin`: capture, generate-replay and replay in one.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_capture::Refresh;
use tracepin_format::layout::{CHARACTERIZE, REPLAY_TESTS};
use tracepin_format::report::Report;
use tracepin_generate::{Generated, Split};
use tracepin_suite::drift;

use super::{Common, Outcome, capture, generate};
use crate::{phases, terminal};

/// Record the app and write its tests, or renew them if the behaviour is the same
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    capture: capture::Flags,
    #[command(flatten)]
    generate: generate::Flags,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    capture: tracepin_capture::Report,
    generate: Option<Generated>,
    replay: Option<Report>,
}

pub fn run(mut args: Args) -> Result<Outcome<Output>> {
    let workspace = &args.common.open()?;
    let _lock = workspace.lock("pinning")?;
    tracepin_generate::mend_merge(workspace)?.iter().for_each(|warning| terminal::warn(warning));
    let mut options = args.capture.options();
    if args.generate.buries_drift() && options.refresh == Refresh::Never {
        options.refresh = Refresh::WhereNeeded;
    }
    let captured = capture::capture_with(workspace, &options)?;
    if !args.generate.buries_drift() {
        let options = tracepin_verify::Options { launch: options.launch, jobs: options.jobs, ..Default::default() };
        args.generate.is_judged = phases::with_bar(|progress| {
            tracepin_verify::allow_renewal(workspace, &options, &captured.checks, progress)
        })
        .inspect_err(generate::print_refusal)?;
    }
    let has_traces = !captured.completed_states.is_empty();
    let generated =
        has_traces.then(|| generate::generate(workspace, Vec::new(), &args.generate, Split::Whole)).transpose()?;
    let has_tests = generated.as_ref().is_some_and(|generated| generated.test_files > 0);
    // Capture has just built the app.
    let report = has_tests
        .then(|| phases::with_bar(|progress| tracepin_cases::replay(workspace, &Default::default(), progress)))
        .transpose()?
        .map(|run| run.report);
    report.iter().for_each(|report| eprint!("{}", drift::render(report)));
    let is_whole = generated.as_ref().is_some_and(|generated| generated.is_clean());
    let is_green = captured.is_clean() && is_whole && report.as_ref().is_some_and(|report| report.is_green(false));
    let verify = workspace.command("verify", &[]);
    if is_green {
        eprintln!("Next: commit {REPLAY_TESTS} and {CHARACTERIZE}, and run `{verify}` after each change.");
    }
    let advice = report.as_ref().map(Report::advice).unwrap_or_default();
    let output = Output { capture: captured, generate: generated, replay: report };
    Ok(Outcome::clean_if(is_green, output).advised(&advice).next(is_green.then_some(verify)))
}
