//! The fresh browser run. Its traces go to a temporary folder, so the workspace's own stay as they are.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use tracepin_capture::{Capture, Failure, Live, Lived, Refresh};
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

pub struct Browsed {
    pub traces: Vec<Trace>,
    pub failures: Vec<Unreached>,
    /// See [`Lived`].
    pub has_met_secret: bool,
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

    /// `accept` is given the bundles before a person starts.
    ///
    /// If it `keeps` tapes, states are recorded sealed, with stand-ins for their secrets.
    pub fn record(
        &self,
        browse: &Browse,
        keeps: bool,
        accept: &dyn Fn(&[String]) -> Result<()>,
        progress: Progress,
    ) -> Result<Browsed> {
        let mut browse = browse.clone();
        let (Browse::States(Capture { launch, .. }) | Browse::Person(Live { launch, .. })) = &mut browse;
        // The last capture, which may name the bundles, is among the workspace's own traces.
        let config = Config::load(self.own)?;
        if config.bundles.is_empty() {
            launch.bundles = tracepin_app::bundles::named(self.own, &launch.bundles, &config);
        }
        let (paths, failures, has_met_secret) = match &browse {
            Browse::Person(live) => {
                let Lived { trace, has_met_secret } = tracepin_capture::live(&self.workspace, live, accept)?;
                (vec![trace], Vec::new(), has_met_secret)
            }
            Browse::States(capture) => {
                let progress = |done, total| progress("capture", done, total);
                let capture = &Capture { real_time: !keeps, refresh: Refresh::Always, ..capture.clone() };
                let failures = tracepin_capture::capture(&self.workspace, capture, &progress)?.failures;
                (trace::list(&self.workspace)?, failures, false)
            }
        };
        let traces = paths.iter().map(|path| trace::read(path)).collect::<Result<_>>()?;
        Ok(Browsed { traces, failures: failures.into_iter().map(without_screenshot).collect(), has_met_secret })
    }
}

/// The screenshot goes with the temporary folder.
fn without_screenshot(Failure { state, message }: Failure) -> Unreached {
    let lines: Vec<&str> = message.lines().filter(|line| !line.contains(REPORTS)).collect();
    Unreached { state, message: lines.join("\n") }
}
