//! One run of every kind of pin.

use anyhow::{Context, Result};
use tracepin_browser::chrome::Browser;
use tracepin_cases::Search;
use tracepin_format::fixture::write_json;
use tracepin_format::layout::Workspace;
use tracepin_format::shard::Shard;
use tracepin_format::verification::{Behavior, VERIFICATION, Verification};
use tracepin_node::{Pool, Progress};
use tracepin_suite::{Purpose, Request, ledger};

use crate::kinds::{Options, kinds};
use crate::shards;

/// It works from the committed files, and changes none of them, except that exploring adds a state for each difference.
pub fn verify(workspace: &Workspace, options: &Options, progress: Progress) -> Result<Verification> {
    let verify_all = |options: &Options| joined(workspace, verify_kinds(workspace, options, |_| true, progress)?);
    // Before exploring adds anything.
    let part = options.shard.map(|shard| shards::part(workspace, shard, options.browser));
    let mut verification = verify_all(options)?;
    let is_calm = verification.verdict == Behavior::Same || part.is_some() && verification.has_no_finding();
    if let Some(budget) = options.explore.filter(|_| is_calm) {
        let search = Search { budget, seed: options.seed, shard: options.shard, ..Search::default() };
        let explored = tracepin_cases::explore(&options.cases(workspace), search, progress)?;
        if !explored.added_states.is_empty() {
            // No other shard has the new states.
            let whole = verify_all(&Options { shard: None, ..options.clone() })?;
            verification = if part.is_some() { verification.with_changes_of(whole) } else { whole };
        }
        verification.explored = Some(explored);
    }

    ledger::verdicts(workspace, "verify", &verification.whole_report());
    if let Some(part) = part {
        shards::save(workspace, part, verification.clone())?;
    }
    // The verdict stands in a checkout that cannot be written to.
    if let Err(error) = write_json(&workspace.path(VERIFICATION), &verification) {
        tracing::warn!("{error:#}");
    }
    Ok(verification)
}

/// Node's workers and Chrome live on between runs, until this is dropped.
pub fn keep_warm() -> impl Sized {
    (Pool::keep_warm(), Browser::keep_warm())
}

/// One for each wanted kind that the workspace has.
pub(crate) fn verify_kinds(
    workspace: &Workspace,
    options: &Options,
    is_wanted: impl Fn(&str) -> bool,
    progress: Progress,
) -> Result<Vec<Verification>> {
    let request = Request { purpose: Purpose::Verify, shard: options.shard.unwrap_or(Shard::WHOLE), progress };
    let mut found = Vec::new();
    for pins in kinds(workspace, options) {
        if is_wanted(pins.kind()) && !pins.is_empty()? {
            found.push(pins.verify(&request)?.verification(pins.kind()));
        }
    }
    Ok(found)
}

pub(crate) fn joined(workspace: &Workspace, found: Vec<Verification>) -> Result<Verification> {
    let nothing =
        || format!("nothing is pinned in {}\nhelp: run `tracepin pin` on the unchanged code", workspace.root());
    found.into_iter().reduce(Verification::joined).with_context(nothing)
}
