//! `tracepin explore`: finds states by trying the app's controls.

use std::time::{Duration, Instant};

use anyhow::Result;
use tracepin_capture::{Exploration, Explore};
use tracepin_format::layout::STATES;

use super::capture::LaunchFlags;
use super::{Common, Outcome};
use crate::terminal::{self, count};

/// Click and type through a local app, and keep as states the paths that ran new functions
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// How long to explore
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Explore an app that is not on this machine, whose data may be changed or deleted
    #[arg(long)]
    allow_remote: bool,
    /// Let the app send its server POST, PUT, PATCH and DELETE requests, which may change its data
    #[arg(long)]
    allow_writes: bool,
    #[command(flatten)]
    launch: LaunchFlags,
}

pub fn run(Args { common, seconds, allow_remote, allow_writes, launch }: Args) -> Result<Outcome<Exploration>> {
    let workspace = &common.open()?;
    let options =
        Explore { launch: launch.into(), budget: Duration::from_secs(seconds.into()), allow_remote, allow_writes };
    let (bar, start) = (terminal::progress("explore", seconds as usize), Instant::now());
    let report = tracepin_capture::explore(workspace, &options, &|functions| {
        bar.set_position(start.elapsed().as_secs());
        bar.set_message(count(functions, "function"));
    })?;
    drop(bar);
    let tried = count(report.actions as usize, "action");
    if report.added_states.is_empty() {
        eprintln!("Tried {tried}; none ran a function that the states do not.");
    } else {
        let added = count(report.added_states.len(), "state");
        let (before, after) = (report.functions_before, report.functions_after);
        eprintln!("Tried {tried}, and added {added} to {STATES}. The states run {after} functions, up from {before}.");
    }
    if report.refused_writes > 0 {
        let refused = count(report.refused_writes as usize, "action");
        eprintln!("Left out {refused} that would write to a server; --allow-writes lets them through.");
    }
    let next = (!report.added_states.is_empty()).then(|| workspace.command("pin", &[]));
    next.iter().for_each(|pin| eprintln!("Next: `{pin}`."));
    Ok(Outcome::new(report).next(next))
}
