//! `tracepin replay`: runs the recorded cases against today's code.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_app::refresh;
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::Workspace;
use tracepin_format::report::Report;
use tracepin_format::shard::Shard;
use tracepin_format::verification::Unexplained;
use tracepin_replay::suite::Selection;
use tracepin_replay::{Options, Run};
use tracepin_suite::{drift, gate};

use super::{Common, Outcome};
use crate::phases;
use crate::watch::watch;

/// Run the recorded cases against today's code, without a browser
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// Fail on inconclusive cases too [default]
    #[arg(long, overrides_with = "lenient")]
    strict: bool,
    /// Let inconclusive cases pass
    #[arg(long, overrides_with = "strict")]
    lenient: bool,
    /// Only the functions whose id holds this text; `*` stands for any text
    #[arg(long, value_name = "PATTERN")]
    filter: Option<String>,
    /// Only this case; may be repeated
    #[arg(long = "case", value_name = "ID")]
    cases: Vec<String>,
    /// Run only the cases that reach code changed since the last run
    #[arg(long)]
    changed: bool,
    /// Run again whenever a file changes
    #[arg(long, conflicts_with_all = ["json", "base", "cached"])]
    watch: bool,
    /// Also fail if a commit since this ref changes expectations without a `BEHAVIOR:` line
    #[arg(long, value_name = "GIT REF")]
    base: Option<String>,
    /// Answer from one full run that is kept until a file changes, as the generated tests do
    #[arg(long, conflicts_with = "changed")]
    cached: bool,
    /// Run one of N shares of the tests, and leave its result for `report --merge`
    #[arg(long, value_name = "I/N", conflicts_with_all = ["filter", "cases", "changed", "watch", "cached"])]
    shard: Option<Shard>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    unexplained: Option<Vec<Unexplained>>,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let workspace = &args.common.open()?;
    let selection = Selection { filter: args.filter, cases: args.cases };
    let (only_changed, shard) = (args.changed || args.watch, args.shard);
    // The merge then has all that the report page needs.
    let options = Options { selection, only_changed, shard, observe: shard.is_some(), ..Options::default() };
    if args.watch {
        Manifest::load(workspace)?;
        watch(workspace, |is_built| {
            let run = replay(workspace, &options)?;
            Ok((drift::render(&run.report), run.inputs(is_built)))
        });
    }
    let unexplained = args
        .base
        .map(|base| gate::unexplained(workspace, &base, &tracepin_verify::kinds(workspace, &Default::default())))
        .transpose()?;
    let report = if args.cached {
        phases::with_bar(|progress| tracepin_cases::cached(workspace, &options.selection, progress))?
    } else {
        refresh::refresh(workspace)?;
        replay(workspace, &options)?.report
    };
    eprint!("{}", drift::render(&report));
    if let Some(shard) = shard {
        eprintln!(
            "This is shard {shard}; `tracepin report --merge` joins {} with the others.",
            shard.result_file("replay")
        );
    }
    eprint!("{}", drift::unexplained(unexplained.as_deref().unwrap_or_default()));
    let is_green = report.is_green(args.lenient) || shard.is_some() && report.has_no_finding();
    let is_clean = is_green && unexplained.as_ref().is_none_or(Vec::is_empty);
    let advice = report.advice();
    Ok(Outcome::clean_if(is_clean, Output { report, unexplained }).advised(&advice))
}

fn replay(workspace: &Workspace, options: &Options) -> Result<Run> {
    phases::with_bar(|progress| tracepin_cases::replay(workspace, options, progress))
}
