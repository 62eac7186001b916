//! `tracepin verify`: checks every pin, and gives one verdict.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_capture::Launch;
use tracepin_format::shard::Shard;
use tracepin_format::verification::{Behavior, Unexplained, Verification};
use tracepin_suite::drift;
use tracepin_suite::inputs::Inputs;
use tracepin_verify::Options;

use super::{Common, Outcome};
use crate::phases;
use crate::watch::watch;

/// Check every pin against today's code: is the behaviour the same?
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// Compare the scenes of every state in Chrome, even where replay is green
    #[arg(long)]
    browser: bool,
    /// If the verdict is `same`, search this long for steps after which the original and today's code differ
    #[arg(long, value_name = "SECONDS")]
    explore: Option<u32>,
    /// Makes --explore try other actions
    #[arg(long, value_name = "N", default_value = "0", requires = "explore")]
    seed: u64,
    /// Also fail if a commit since this ref changes expectations without a `BEHAVIOR:` line, and is no renewal
    #[arg(long, value_name = "GIT REF")]
    base: Option<String>,
    /// Also fail if some edited or new code was run by no case and no state
    #[arg(long, conflicts_with = "shard")]
    fail_untested: bool,
    /// Verify again whenever a file changes, the cases of the edited functions first
    #[arg(long, conflicts_with_all = ["json", "base", "shard", "explore", "fail_untested"])]
    watch: bool,
    /// Check one of N shares of the pins, and leave its result for `report --merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many states run at once [default: the number of cores, at most 8]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The Chrome or Chromium program
    #[arg(long, env = "CHROME", value_name = "PATH")]
    chrome: Option<Utf8PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    verification: Verification,
    #[serde(skip_serializing_if = "Option::is_none")]
    unexplained: Option<Vec<Unexplained>>,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let workspace = &args.common.open()?;
    let launch = Launch { chrome: args.chrome, ..Launch::default() };
    let explore = args.explore.map(|seconds| Duration::from_secs(seconds.into()));
    let options = &Options {
        launch,
        jobs: args.jobs,
        shard: args.shard,
        browser: args.browser,
        explore,
        seed: args.seed,
        watcher: None,
    };
    if args.watch {
        let options = &Options { watcher: Some(|first| eprint!("{}", drift::first_cases(first))), ..options.clone() };
        watch(workspace, |_| {
            let verification = phases::with_bar(|progress| tracepin_verify::verify(workspace, options, progress))?;
            Ok((drift::verification(&verification), Inputs::whole_workspace().with(verification.loaded)))
        });
    }
    let since = |base: String| phases::with_bar(|it| tracepin_verify::unexplained(workspace, &base, options, it));
    let unexplained = args.base.map(since).transpose()?;
    let verification = phases::with_bar(|progress| tracepin_verify::verify(workspace, options, progress))?;

    eprint!("{}", drift::verification(&verification));
    if let Some(shard) = args.shard {
        eprintln!(
            "This is shard {shard}; `tracepin report --merge` joins {} with the others.",
            shard.result_file("verify")
        );
    }
    eprint!("{}", drift::unexplained(unexplained.as_deref().unwrap_or_default()));
    let is_clean = verification.verdict == Behavior::Same || args.shard.is_some() && verification.has_no_finding();
    let is_tested = !args.fail_untested || verification.untested.is_empty();
    let is_clean = is_clean && is_tested && unexplained.as_ref().is_none_or(Vec::is_empty);
    let advice = verification.advice();
    let renew = (is_clean && verification.report.reshaped > 0).then(|| workspace.command("pin", &[]));
    Ok(Outcome::clean_if(is_clean, Output { verification, unexplained }).advised(&advice).next(renew).summarised())
}
