//! `tracepin capture`: walks the states in Chrome, and writes a trace for each.

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tracepin_capture::{Capture, Launch, Personal, Refresh, Report, Stored};
use tracepin_format::config::Mode;
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::shard::Shard;
use tracepin_format::states::{State, States, Step};
use tracepin_format::text::list;

use super::{Common, Outcome};
use crate::scenes;
use crate::terminal::{self, count, escape};

/// Record the app's states in headless Chrome
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    flags: Flags,
    /// Record only this share of the states, such as 2/4
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Walk the states without recording, to try their steps and snapshots
    #[arg(long, conflicts_with = "check")]
    dry_run: bool,
    #[command(flatten)]
    scenes: scenes::Flags,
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
    /// Ask the real servers again, with a new seed, for states that have been recorded before
    #[arg(long)]
    pub refresh: bool,
    /// With `real_time`, also run each state without recording; otherwise that is always done
    #[arg(long)]
    pub check: bool,
    /// How many states run at once [default: two for each core, at most 8]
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
    /// Use a Chrome that is already running, by its debugging address: http://host:9222 or ws://...
    #[arg(long, value_name = "URL")]
    pub browser_url: Option<String>,
}

impl From<LaunchFlags> for Launch {
    fn from(LaunchFlags { bundles, mode, url, chrome, browser_url }: LaunchFlags) -> Self {
        Self { bundles, mode, url, chrome, browser_url, is_plain: false }
    }
}

impl Flags {
    pub fn options(&self) -> Capture {
        Capture {
            launch: self.launch.clone().into(),
            states: self.states.clone(),
            check: self.check,
            jobs: self.jobs,
            refresh: if self.refresh { Refresh::Always } else { Refresh::Never },
            real_time: false,
        }
    }
}

pub fn run(Args { common, mut flags, shard, dry_run, scenes }: Args) -> Result<Outcome<Report>> {
    let workspace = &common.open()?;
    if let Some(shard) = shard {
        flags.states = share(workspace, &flags.options(), shard)?;
    }
    let report = match shard {
        Some(shard) if flags.states.is_empty() => {
            eprintln!("Shard {shard} has no states: there are more shards than states.");
            let skipped_states = States::load(workspace)?.states.into_iter().map(|state| state.id).collect();
            Report { skipped_states, ..Report::default() }
        }
        _ if dry_run => rehearse(workspace, &flags)?,
        _ if scenes.is_any() => scenes::capture(workspace, &flags, &scenes)?,
        _ => capture(workspace, &flags)?,
    };
    let is_recorded = report.is_clean() && !dry_run && !scenes.is_any() && shard.is_none();
    let next = is_recorded.then(|| workspace.command("generate-replay", &[]));
    let again = report.failures.first().map(|failed| format!("--states={}", failed.state));
    let again = again.map(|states| workspace.command("capture", &["--dry-run", &states]));
    Ok(Outcome::clean_if(report.is_clean(), report).next(next).next(again))
}

/// The ids of a shard's states. A state's cost is a guess at its milliseconds, from committed files alone.
fn share(workspace: &Workspace, options: &Capture, shard: Shard) -> Result<Vec<String>> {
    const PAGE_LOAD: u64 = 1000;
    const CALLS_A_MILLISECOND: u64 = 1000;
    let (states, tapes) = (States::load(workspace)?, Manifest::load(workspace).map(|manifest| manifest.tapes));
    let id = |chain: &Vec<&State>| chain[chain.len() - 1].id.clone();
    let cost = |chain: &Vec<&State>| {
        let steps = chain.iter().flat_map(|state| &state.steps).map(|step| match step {
            Step::Wait { wait } => *wait,
            Step::Frames { frames } => u64::from(*frames) * 17,
            Step::Goto { .. } => PAGE_LOAD,
            _ => 100,
        });
        let recorded = tapes.iter().flatten().filter(|tape| tape.state == id(chain));
        steps.chain(recorded.map(|tape| tape.calls / CALLS_A_MILLISECOND)).fold(PAGE_LOAD, u64::saturating_add)
    };
    Ok(shard.select(options.chains(&states)?, cost).iter().map(id).collect())
}

fn rehearse(workspace: &Workspace, flags: &Flags) -> Result<Report> {
    let report = tracepin_capture::rehearse(workspace, &flags.options())?;
    print_problems(&report);
    for (state, snapshot) in &report.snapshots {
        eprintln!("{}: {}", escape(state), escape(&snapshot.to_string()));
    }
    let attempted = count(report.attempted_states.len(), "state");
    eprintln!("Reached {} of {attempted}, and recorded nothing.", report.completed_states.len());
    Ok(report)
}

fn print_problems(report: &Report) {
    report.warnings.iter().for_each(|warning| eprintln!("warning: {}", escape(warning)));
    report.refused.iter().for_each(|refusal| terminal::print_error(&refusal.message));
    for failure in &report.failures {
        terminal::print_error(&format!("state {}: {}", escape(&failure.state), failure.message));
    }
}

/// Users commit it, and know better than tracepin what is personal.
fn print_stored(report: &Report) {
    let Stored { responses, storage, personal } = &report.stored;
    for (what, items) in [("the server's answers to", responses), ("what the page keeps in", storage)] {
        if !items.is_empty() && !report.live_states.is_empty() {
            eprintln!("Stored {what} {}.", escape(&list(items.iter())));
        }
    }
    if personal.is_empty() {
        return;
    }
    eprintln!("warning: some of what is stored looks personal");
    for Personal { place, field, kind } in personal {
        eprintln!("  - {kind}: {} in {}", escape(field.as_deref().unwrap_or("text")), escape(place));
    }
    eprintln!("help: to replace it, name it with `fields` or `patterns` under [secrets] in {CONFIG}, and pin again");
}

/// Captures with a progress bar, and tells on stderr how it went.
pub fn capture(workspace: &Workspace, flags: &Flags) -> Result<Report> {
    capture_with(workspace, &flags.options())
}

pub fn capture_with(workspace: &Workspace, options: &Capture) -> Result<Report> {
    let bar = terminal::progress("capture", 0);
    let report = tracepin_capture::capture(workspace, options, &|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    })?;
    drop(bar);

    print_problems(&report);
    let (completed, attempted) = (report.completed_states.len(), report.attempted_states.len());
    tracepin_suite::ledger::tally(workspace, "capture", completed, report.failures.len());
    eprintln!("Captured {completed} of {}.", count(attempted, "state"));
    if !report.secrets.is_empty() {
        let kinds: Vec<_> =
            report.secrets.iter().map(|(kind, places)| format!("{} ({places})", escape(kind))).collect();
        let places = count(report.secrets.values().sum::<u64>() as usize, "place");
        eprintln!("Replaced secrets in {places}: {}.", kinds.join(", "));
    }
    print_stored(&report);
    if report.masked > 0 {
        eprintln!("Masked {} that two sealed runs of the same code show differently.", count(report.masked, "place"));
    }
    let differing = report.checks.iter().filter(|check| !check.differences.is_empty());
    let differing: Vec<_> = differing.map(|check| check.state.clone()).collect();
    if !differing.is_empty() {
        eprintln!("The scenes differ from the pinned ones in {}.", escape(&list(differing.iter())));
    }
    if options.check && report.is_clean() {
        eprintln!("Snapshots, errors and requests are the same without recording.");
    }
    Ok(report)
}
