//! The fresh browser run. Its traces go to a temporary folder, so the workspace's own stay as they are.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use tracepin_capture::{Capture, Failure, Live};
use tracepin_format::config::Config;
use tracepin_format::layout::{CACHE, REPORTS, TRACES, Workspace};
use tracepin_format::shadow_report::Unreached;
use tracepin_format::trace::{self, Trace};
use tracepin_node::Progress;

/// Who uses the app.
#[derive(Debug, Clone)]
pub enum Browse {
    States(Capture),
    Person(Live),
}

pub struct ScratchWorkspace<'a> {
    own: &'a Workspace,
    /// The same workspace, but for where it keeps traces and screenshots.
    pub workspace: Workspace,
    pub folder: Utf8PathBuf,
    _temporary: tempfile::TempDir,
}

impl<'a> ScratchWorkspace<'a> {
    pub fn new(own: &'a Workspace) -> Result<Self> {
        // On the workspace's disk, since new fixtures are put together among the traces and then renamed.
        let cache = own.path(CACHE);
        let make = |()| tempfile::Builder::new().prefix("shadow-").tempdir_in(&cache);
        let temporary = std::fs::create_dir_all(&cache).and_then(make);
        let temporary = temporary.with_context(|| format!("could not write in {cache}"))?;
        let folder = Utf8Path::from_path(temporary.path()).context("a temporary name is not UTF-8")?.to_owned();
        let workspace = own.divert(TRACES, folder.join("traces")).divert(REPORTS, folder.join("reports"));
        Ok(Self { own, workspace, folder, _temporary: temporary })
    }

    /// The traces, and the states that failed. `accept` is given the bundles before a person starts.
    pub fn record(
        &self,
        browse: &Browse,
        accept: &dyn Fn(&[String]) -> Result<()>,
        progress: Progress,
    ) -> Result<(Vec<Trace>, Vec<Unreached>)> {
        let mut browse = browse.clone();
        let (Browse::States(Capture { launch, .. }) | Browse::Person(Live { launch, .. })) = &mut browse;
        // The last capture, which may name the bundles, is among the workspace's own traces.
        let config = Config::load(self.own)?;
        if config.bundles.is_empty() {
            launch.bundles = tracepin_app::bundles::named(self.own, &launch.bundles, &config);
        }
        let (paths, failures) = match &browse {
            Browse::Person(live) => (vec![tracepin_capture::live(&self.workspace, live, accept)?], Vec::new()),
            Browse::States(capture) => {
                let progress = |done, total| progress("capture", done, total);
                let failures = tracepin_capture::capture(&self.workspace, capture, &progress)?.failures;
                (trace::list(&self.workspace)?, failures)
            }
        };
        let traces = paths.iter().map(|path| trace::read(path)).collect::<Result<_>>()?;
        Ok((traces, failures.into_iter().map(without_screenshot).collect()))
    }
}

/// The screenshot goes with the temporary folder.
fn without_screenshot(Failure { state, message }: Failure) -> Unreached {
    let lines: Vec<&str> = message.lines().filter(|line| !line.contains(REPORTS)).collect();
    Unreached { state, message: lines.join("\n") }
}
