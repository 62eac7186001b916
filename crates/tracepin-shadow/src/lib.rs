//! Runs a candidate beside the original on every call of a fresh browser run.
//!
//! The original serves the page, and the candidate only ever runs on the tape. Both run the whole tape in step,
//! which settles nearly every call. A call that this leaves in doubt runs again alone, as a case would.

mod browse;
mod candidate;
mod compare;
mod judge;

use anyhow::Result;
pub use browse::Browse;
use browse::{Browsed, ScratchWorkspace};
use candidate::Replacements;
use compare::Comparer;
use serde_json::json;
use tracepin_format::config::Config;
use tracepin_format::fixture::write_json;
use tracepin_format::layout::Workspace;
use tracepin_format::shadow_report::{Report, SHADOW_REPORT};
use tracepin_generate::fresh::Fresh;
use tracepin_instrument::Watch;
use tracepin_node::{Pool, Progress};
use tracepin_suite::ledger::{self, Status};

const NOT_KEPT: &str = "nothing was kept: the page met a secret, and a tape that is recorded by hand would give it away; \
    make the visit a state with `tracepin record`, and name it with --states";

#[derive(Debug, Clone)]
pub struct Options {
    /// Each is `<path>` or `<bundle>=<path>`.
    pub candidates: Vec<String>,
    pub browse: Browse,
    /// The share of calls to compare, above 0 and up to 1.
    pub sample: f64,
    /// How many calls of one page load may run again alone.
    pub recheck: usize,
    /// Adds the mismatches of each root cause to the fixtures, as cases.
    pub keep: bool,
}

/// Saves the report, and notes it in the ledger. `ready` is called when a person can start to use the app.
pub fn shadow(workspace: &Workspace, options: &Options, ready: &dyn Fn(), progress: Progress) -> Result<Report> {
    let _lock = options.keep.then(|| workspace.lock("adding cases")).transpose()?;
    let mut report = run(workspace, options, ready, progress)?;
    // The verdicts stand in a checkout that cannot be written to.
    if let Err(error) = write_json(&workspace.path(SHADOW_REPORT), &report) {
        report.warnings.push(error.to_string());
    }
    let status = match (report.is_green(false), report.is_green(true)) {
        (true, _) => Status::Green,
        (_, true) => Status::Yellow,
        _ => Status::Red,
    };
    ledger::result(workspace, "shadow", status, json!(report.counts));
    Ok(report)
}

fn run(workspace: &Workspace, options: &Options, ready: &dyn Fn(), progress: Progress) -> Result<Report> {
    let tolerance = &Config::load(workspace)?.tolerance;
    let replacements = Replacements::parse(workspace, &options.candidates)?;
    // Nobody should use the app for an hour to learn of a typing error.
    if let Some(cause) = replacements.syntax_error() {
        return Ok(Report::not_loaded(cause));
    }
    drop(Pool::start(1)?);
    let scratch = ScratchWorkspace::new(workspace)?;
    let accept = |bundles: &[String]| replacements.check(bundles).inspect(|()| ready());
    let Browsed { traces, failures, has_met_secret } =
        scratch.record(&options.browse, options.keep, &accept, progress)?;
    tracing::debug!("recorded");
    if traces.is_empty() {
        return Ok(Report { failures, ..Report::default() });
    }

    let mut pool = Pool::start(traces.len())?;
    let fresh = Fresh::read(&scratch.workspace, &traces, &[Watch::Calls, Watch::Cases, Watch::Shadow])?;
    let candidate = match replacements.load(&scratch, &fresh)? {
        Ok(candidate) => candidate,
        Err(cause) => return Ok(Report { failures, ..Report::not_loaded(cause) }),
    };
    let folder = pool.folder().to_owned();
    let programs = [fresh.write(&folder.join("original"))?, candidate.write(&folder)?];
    let tapes = fresh.survey(&mut pool, &programs[0], progress)?;
    let comparer = Comparer::new(&fresh, &candidate, programs, &folder, tolerance, options);
    let work = |worker: &mut _, surveyed: &_| comparer.compare(worker, surveyed, &tapes);
    let compared = pool.map(&tapes, |surveyed| surveyed.tape.calls, ("compare", progress), work);
    let compared = compared.into_iter().collect::<Result<Vec<_>>>()?;

    let (mut report, cases) = judge::report(workspace, &fresh, &candidate, &tapes, compared);
    report.failures = failures;
    if options.keep && has_met_secret {
        report.warnings.push(NOT_KEPT.into());
    } else if options.keep {
        let (kept, warnings) =
            workspace.change("adding cases", || fresh.keep(&scratch.workspace, &folder, tapes, cases))?;
        report.kept = kept;
        report.warnings.extend(warnings);
    }
    Ok(report)
}
