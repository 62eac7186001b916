//! A verification for a report, which also needs what each case uses of the code.

use anyhow::Result;
use tracepin_app::refresh;
use tracepin_cases::{Cases, Settling};
use tracepin_format::fixture::{Fixtures, Manifest};
use tracepin_format::layout::Workspace;
use tracepin_format::shard::Shard;
use tracepin_format::stored_answers::StoredAnswers;
use tracepin_format::verification::Verification;
use tracepin_node::Progress;
use tracepin_replay::Run;
use tracepin_replay::known::{self, Known};
use tracepin_suite::{Purpose, Request};

use crate::kinds::{Options, kinds};
use crate::shards::{self, Share};
use crate::verify::joined;

pub struct Observed {
    pub verification: Verification,
    /// The recorded cases, if the workspace has any, and their replay.
    pub cases: Option<(Fixtures, Run)>,
}

/// What shards have found, and need not run again.
#[derive(Default)]
pub struct Shares {
    /// Of `replay --shard`.
    pub answers: Vec<StoredAnswers>,
    /// Of `verify --shard`.
    pub verifications: Vec<Share>,
}

/// A kind of pin that cannot run on this machine is left out, with a warning.
pub fn observe(workspace: &Workspace, options: &Options, shares: Shares, progress: Progress) -> Result<Observed> {
    let cases = Manifest::exists(workspace).then(|| observe_cases(workspace, shares.answers, progress)).transpose()?;
    let browser = &options.to_browser();
    let settling = |fixtures| Settling { workspace, fixtures, browser, shard: Shard::WHOLE, progress };
    if let Some(mut verification) = shards::merge(workspace, shares.verifications)? {
        if let Some((fixtures, run)) = &cases {
            verification = settling(fixtures).with_untested(run, verification)?;
        }
        return Ok(Observed { verification, cases });
    }
    let mut found = Vec::new();
    if let Some((fixtures, run)) = &cases {
        let settling = settling(fixtures);
        let mut settled = settling.settle(run)?;
        settling.add_untested(run, &mut settled)?;
        found.push(settled.judgement.verification);
    }
    let request = Request { purpose: Purpose::Verify, shard: Shard::WHOLE, progress };
    for pins in kinds(workspace, options) {
        if pins.kind() == Cases::KIND || pins.is_empty()? {
            continue;
        }
        match pins.obstacle() {
            Some(obstacle) => tracing::warn!("the {} were not checked: {obstacle}", pins.kind()),
            None => found.push(pins.verify(&request)?.verification(pins.kind())),
        }
    }
    Ok(Observed { verification: joined(workspace, found)?, cases })
}

/// From the shards, from the last report if nothing has changed, or run now.
pub fn observe_cases(
    workspace: &Workspace,
    answers: Vec<StoredAnswers>,
    progress: Progress,
) -> Result<(Fixtures, Run)> {
    let known = if answers.is_empty() { Known::kept(workspace) } else { Known::Shards(answers) };
    refresh::refresh(workspace)?;
    let options = tracepin_replay::Options { observe: true, known, ..Default::default() };
    let run = tracepin_cases::replay(workspace, &options, progress)?;
    let fixtures = Fixtures::load(workspace)?;
    // Without it, the next report only takes longer.
    drop(known::stored(workspace, &fixtures, &run, Shard::WHOLE).and_then(|stored| known::keep(workspace, &stored)));
    Ok((fixtures, run))
}
