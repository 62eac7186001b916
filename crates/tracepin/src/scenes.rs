//! What the commands that take or check scenes share: the progress bar, and the words for what they found.

use std::num::NonZeroUsize;

use anyhow::Result;
use tracepin_capture::Launch;
use tracepin_format::layout::Workspace;
use tracepin_format::report::Failure;
use tracepin_format::states::States;
use tracepin_scenes::{Case, Kind, Options, Taken};
use tracepin_suite::{behavior, drift, ledger};

use crate::commands::capture;
use crate::terminal::{self, count, escape};

/// The flags with which `capture` takes scenes and baselines.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("looks").multiple(true))]
pub struct Flags {
    /// Take each state's scene, and record no calls; needs no bundle
    #[arg(long, group = "looks", conflicts_with_all = ["check", "dry_run"])]
    scene_only: bool,
    /// Take each state's screenshot as parity/baseline/<state>.png; records calls too only with --bundle
    #[arg(long, group = "looks", conflicts_with_all = ["check", "dry_run"])]
    baseline: bool,
    /// Why a scene or a baseline differs from the one that it replaces
    #[arg(long, value_name = "TEXT", value_parser = behavior::parse_reason, requires = "looks")]
    reason: Option<String>,
}

impl Flags {
    pub fn is_any(&self) -> bool {
        self.scene_only || self.baseline
    }
}

/// A state is completed if all that was asked of it was taken.
pub fn capture(workspace: &Workspace, flags: &capture::Flags, own: &Flags) -> Result<tracepin_capture::Report> {
    let is_recorded = !own.scene_only && !flags.launch.bundles.is_empty();
    let mut report = if is_recorded { capture::capture(workspace, flags)? } else { Default::default() };
    let kinds = [own.scene_only.then_some(Kind::Scene), own.baseline.then_some(Kind::Smoke)];
    let cases = Case::of(workspace, &kinds.into_iter().flatten().collect::<Vec<_>>(), &flags.states)?;
    let taken = take(workspace, &cases, flags.launch.clone().into(), flags.jobs, own.reason.as_deref())?;
    taken.replaced.iter().for_each(|failure| eprintln!("{}", drift::block(failure)));
    print_taken(&cases, &taken);
    if !taken.replaced.is_empty() {
        eprintln!("Replaced {}.", count(taken.replaced.len(), "earlier one"));
        terminal::print_reason(own.reason.as_deref());
    }
    ledger::tally(workspace, "capture", taken.done.len(), taken.refused.len());

    let failed =
        taken.refused.into_iter().map(|Failure { state, message, .. }| tracepin_capture::Failure { state, message });
    report.failures.extend(failed);
    let ids = States::load(workspace)?.states.into_iter().map(|state| state.id);
    (report.attempted_states, report.skipped_states) = ids.partition(|id| cases.iter().any(|case| case.state == *id));
    let is_complete = |id: &&String| report.failures.iter().all(|failure| failure.state != **id);
    report.completed_states = report.attempted_states.iter().filter(is_complete).cloned().collect();
    report.snapshots.extend(taken.snapshots);
    Ok(report)
}

pub fn with_bar<T>(launch: Launch, jobs: Option<NonZeroUsize>, work: impl FnOnce(&Options) -> T) -> T {
    let bar = terminal::progress("visit", 0);
    let progress = |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    work(&Options { launch, jobs, progress: &progress })
}

/// Takes the expectations of these cases, and tells what it refused.
pub fn take(
    workspace: &Workspace,
    cases: &[Case],
    launch: Launch,
    jobs: Option<NonZeroUsize>,
    reason: Option<&str>,
) -> Result<Taken> {
    let taken = with_bar(launch, jobs, |options| tracepin_scenes::take(workspace, cases, options, reason))?;
    for (index, failure) in taken.refused.iter().enumerate() {
        if !is_echo(failure, &taken.refused[..index]) {
            terminal::print_error(&format!("state {}: {}", escape(&failure.state), failure.message));
        }
    }
    Ok(taken)
}

/// `Took 4 scenes and 3 baselines.`
pub fn print_taken(cases: &[Case], taken: &Taken) {
    let of = |kind: Kind, cases: &[Case]| cases.iter().filter(|case| case.kind == kind).count();
    let kinds = Kind::ALL.into_iter().filter(|kind| of(*kind, cases) > 0);
    let counts: Vec<_> =
        kinds.map(|kind| format!("{} of {}", of(kind, &taken.done), count(of(kind, cases), kind.noun()))).collect();
    eprintln!("Took {}.", counts.join(" and "));
}

/// A state that cannot be reached fails both of its cases alike.
fn is_echo(failure: &Failure, earlier: &[Failure]) -> bool {
    earlier.iter().any(|other| other.state == failure.state && other.message == failure.message)
}
