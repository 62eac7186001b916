//! One run of Chrome for all the test files that a runner loads.

use std::cell::RefCell;
use std::time::Duration;

use anyhow::Result;
use tracepin_format::config::Config;
use tracepin_format::layout::{STATES, Workspace};
use tracepin_format::report::Report;
use tracepin_format::scene_launch;
use tracepin_format::states::States;
use tracepin_suite::cache::{self, Fresh, Inputs, Start};

use crate::case::{Case, Kind};
use crate::store;
use crate::verify::{self, Options, verify};

/// A page also depends on what no file shows, such as a back end's data, Chrome and the fonts.
const LIFETIME: Duration = Duration::from_secs(60);

/// The verdicts of these cases, from a recent run of all the cases if no file has changed since.
/// `on_run` gets the report of a run that was needed.
pub fn cached(workspace: &Workspace, cases: &[Case], options: &Options, on_run: impl Fn(&Report)) -> Result<Report> {
    let (launch, config) = (store::launch(workspace, &options.launch)?, Config::load(workspace)?);
    let app = tracepin_app::site::plan(workspace, &config, launch.mode, launch.url.as_deref())?;
    let pinned = Case::pinned(workspace, &[])?;
    // No file tells when the code of a server that is already running changes.
    let is_running = app.url.is_some() && app.serve.is_none();
    if is_running || app.is_built() && !cache::serves_a_runner() || cases.iter().any(|case| !pinned.contains(case)) {
        let _turn = cache::lock(workspace)?;
        return verify(workspace, cases, options).inspect(on_run);
    }
    let report = cache::shared(workspace, "scenes", Some(LIFETIME), || {
        // The build has written its files by the time that the first visit starts.
        let now = || Start::now(workspace, &Inputs::default());
        let started = RefCell::new(now());
        let progress = |done, total| {
            if done == 0 {
                started.replace(now());
            }
            (options.progress)(done, total);
        };
        let options = Options { launch, jobs: options.jobs, progress: &progress };
        let (report, mut files) = verify::run(workspace, &pinned, &options)?;
        on_run(&report);
        files.extend([STATES, scene_launch::FILE].map(String::from));
        files.extend(Case::of(workspace, &Kind::ALL, &[])?.iter().map(Case::expectation));
        files.extend(States::load(workspace)?.states.into_iter().filter_map(|state| state.login));
        files.extend(config.scenes.inspectors);
        Ok(Fresh { started: started.into_inner(), inputs: Inputs::whole_workspace().with(files), report })
    })?;
    Ok(report.narrow(|_, id| cases.iter().any(|case| case.to_string() == id)))
}
