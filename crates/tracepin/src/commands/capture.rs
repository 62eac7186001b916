//! `tracepin capture`: walks the states in Chrome, and writes a trace for each.

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tracepin_capture::{Capture, Launch, Report};
use tracepin_format::config::Mode;
use tracepin_format::layout::Workspace;

use super::{Common, Outcome};
use crate::terminal::{self, count, escape};

/// Record the app's states in headless Chrome
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    flags: Flags,
}

/// The flags that `capture` and `pin` share.
#[derive(Debug, Clone, clap::Args)]
#[group(id = "capture")]
pub struct Flags {
    #[command(flatten)]
    pub launch: LaunchFlags,
    /// Record only these states
    #[arg(long, value_delimiter = ',', value_name = "ID,...")]
    pub states: Vec<String>,
    /// Also run each state without recording, and report what differs
    #[arg(long)]
    pub check: bool,
    /// How many states run at once [default: the number of cores, at most 8]
    #[arg(long, value_name = "N")]
    pub jobs: Option<std::num::NonZeroUsize>,
    /// Accepted for compatibility: side effects are always recorded
    #[arg(long, hide = true)]
    capture_side_effects: bool,
}

/// The flags of every command that opens the app in Chrome.
#[derive(Debug, Clone, clap::Args)]
pub struct LaunchFlags {
    /// A script to test, as a path or a glob; may be repeated [default: from tracepin.toml, or the last capture]
    #[arg(long = "bundle", value_name = "PATH")]
    pub bundles: Vec<String>,
    /// Serve a folder, build and preview with Vite, or run Vite's dev server
    #[arg(long, value_parser = PossibleValuesParser::new(["static", "preview", "dev"]).try_map(|name| serde_json::from_value::<Mode>(name.into())))]
    pub mode: Option<Mode>,
    /// The address of the app, on a server that is already running
    #[arg(long, conflicts_with = "mode")]
    pub url: Option<String>,
    /// The Chrome or Chromium program
    #[arg(long, env = "CHROME", value_name = "PATH")]
    pub chrome: Option<Utf8PathBuf>,
}

impl From<LaunchFlags> for Launch {
    fn from(LaunchFlags { bundles, mode, url, chrome }: LaunchFlags) -> Self {
        Self { bundles, mode, url, chrome }
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let report = capture(&args.common.open()?, &args.flags)?;
    if args.common.json {
        terminal::print_json(&report)?;
    }
    Ok(Outcome::clean_if(report.is_clean()))
}

/// Captures with a progress bar, and tells on stderr how it went.
pub fn capture(workspace: &Workspace, flags: &Flags) -> Result<Report> {
    let options = Capture {
        launch: flags.launch.clone().into(),
        states: flags.states.clone(),
        check: flags.check,
        jobs: flags.jobs,
    };
    let bar = terminal::progress("capture", 0);
    let report = tracepin_capture::capture(workspace, &options, &|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    })?;
    drop(bar);

    for warning in &report.warnings {
        eprintln!("warning: {}", escape(warning));
    }
    for failure in &report.failures {
        terminal::print_error(&format!("state {}: {}", escape(&failure.state), failure.message));
    }
    let (completed, attempted) = (report.completed_states.len(), report.attempted_states.len());
    crate::ledger::tally(workspace, "capture", completed, report.failures.len());
    eprintln!("Captured {completed} of {}.", count(attempted, "state"));
    if flags.check && report.is_clean() {
        eprintln!("Snapshots, errors and requests are the same without recording.");
    }
    Ok(report)
}
