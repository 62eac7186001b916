//! The kinds of pin. A new kind is a folder under `crates/pins`, and a line here.

use std::num::NonZeroUsize;
use std::time::Duration;

use tracepin_browser::Launch;
use tracepin_cases::{Browser, Cases};
use tracepin_files::Files;
use tracepin_format::layout::Workspace;
use tracepin_format::report::Report;
use tracepin_format::shard::Shard;
use tracepin_probes::Probes;
use tracepin_scenes::Scenes;
use tracepin_suite::Pins;
use tracepin_tables::TablePins;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// How to open the app, for the kinds that need a browser.
    pub launch: Launch,
    /// How many states run at once.
    pub jobs: Option<NonZeroUsize>,
    /// Runs one share of the pins, and leaves the result for [`crate::read_shares`].
    pub shard: Option<Shard>,
    /// Compares the scenes of every state, even where replay is green.
    pub browser: bool,
    /// How long to search for differences beyond the states, if those show none.
    pub explore: Option<Duration>,
    /// The same seed makes the search try the same actions.
    pub seed: u64,
    /// See [`Cases::watcher`].
    pub watcher: Option<fn(&Report)>,
}

impl Options {
    pub(crate) fn to_browser(&self) -> Browser {
        Browser { launch: self.launch.clone(), jobs: self.jobs, always: self.browser }
    }

    pub(crate) fn cases<'a>(&self, workspace: &'a Workspace) -> Cases<'a> {
        Cases { workspace, browser: self.to_browser(), watcher: self.watcher }
    }
}

pub fn kinds<'a>(workspace: &'a Workspace, options: &Options) -> Vec<Box<dyn Pins + 'a>> {
    vec![
        Box::new(options.cases(workspace)),
        Box::new(TablePins(workspace)),
        Box::new(Scenes { workspace, launch: options.launch.clone(), jobs: options.jobs }),
        Box::new(Probes(workspace)),
        Box::new(Files(workspace)),
    ]
}
