//! `tracepin generate-replay`: turns the traces into fixtures and test files.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use anyhow::Result;
use tracepin_format::layout::{REPLAY_TESTS, Workspace};
use tracepin_format::shard::Shard;
use tracepin_generate::{Filter, Generated, Options, Pattern, Refused, Split, Status};
use tracepin_suite::behavior;

use super::{Common, Outcome};
use crate::phases;
use crate::terminal::{self, count, escape};

const REASONS_SHOWN: usize = 5;

/// Turn the captured traces into tests, without a browser
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// A captured script to test, as a path or a glob; may be repeated [default: all]
    #[arg(long = "bundle", value_name = "PATH")]
    bundles: Vec<String>,
    #[command(flatten)]
    flags: Flags,
    /// Carve one of N shares of the tapes, and leave the result for --merge
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write the tests from what the shards left in .lab/characterize/reports/shards
    #[arg(long, conflicts_with = "shard")]
    merge: bool,
}

/// The flags that `generate-replay` and `pin` share.
#[derive(Debug, Clone, clap::Args)]
#[group(id = "generate")]
pub struct Flags {
    /// Test only functions with this source file, folder or id, as a glob; may be repeated
    #[arg(long, value_name = "PATTERN")]
    include: Vec<Pattern>,
    /// Do not test functions with this source file, folder or id; may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<Pattern>,
    /// The most cases that one function gets
    #[arg(long, value_name = "N", default_value = "10")]
    max_cases: NonZeroUsize,
    /// Replace the earlier recording although the code has drifted from it, for this reason
    #[arg(long, value_name = "TEXT", value_parser = behavior::parse_reason)]
    reason: Option<String>,
    /// Start over: take no ids, maps or accepted changes from the earlier fixtures, and do not check for drift
    #[arg(long)]
    force: bool,
    #[arg(skip)]
    pub is_judged: bool,
}

impl Flags {
    /// Whether the user has taken all drift as intended.
    pub fn buries_drift(&self) -> bool {
        self.reason.is_some() || self.force
    }
}

/// Shows what a refused renewal has found.
pub fn print_refusal(error: &anyhow::Error) {
    if let Some(Refused(verification)) = error.downcast_ref() {
        eprintln!("{}", tracepin_suite::drift::verification(verification));
    }
}

pub fn run(args: Args) -> Result<Outcome<Generated>> {
    let split = args.shard.map_or(if args.merge { Split::Merge } else { Split::Whole }, Split::Shard);
    let workspace = &args.common.open()?;
    let generated = generate(workspace, args.bundles, &args.flags, split)?;
    let is_whole = generated.is_clean();
    let next = is_whole.then(|| workspace.command("verify", &[]));
    Ok(Outcome::clean_if(is_whole || args.shard.is_some(), generated).next(next))
}

/// Generates with a progress bar, and tells on stderr what is pinned and what is not.
pub fn generate(workspace: &Workspace, bundles: Vec<String>, flags: &Flags, split: Split) -> Result<Generated> {
    let options = Options {
        bundles,
        filter: Filter { include: flags.include.clone(), exclude: flags.exclude.clone() },
        max_cases: flags.max_cases.get(),
        bury_drift: flags.reason.is_some(),
        states: Vec::new(),
        is_judged: flags.is_judged,
        from_scratch: flags.force,
        split,
    };
    let generated = phases::with_bar(|progress| tracepin_generate::generate(workspace, &options, progress))
        .inspect_err(print_refusal)?;
    if let (Split::Shard(shard), Some(tapes)) = (split, &generated.carved_tapes) {
        let (tapes, file) = (count(tapes.len(), "tape"), shard.result_file("generate-replay"));
        eprintln!("Shard {shard} carved {tapes}; `tracepin generate-replay --merge` joins {file} with the others.");
        return Ok(generated);
    }
    for divergence in &generated.divergences {
        eprintln!("error: the offline run of {} diverged: {}", divergence.tape, escape(&divergence.message));
        eprintln!("  It has no state replay, and the calls after that point have no cases.");
        eprintln!("help: find the cause under \"What is not recorded\" in docs/limits.md, or end the state before it");
    }
    for bundle in &generated.untested_bundles {
        eprintln!("error: functions of {} ran, and none of them got a test", escape(bundle));
        eprintln!("help: mend the reasons below, or leave the bundle out with --exclude");
    }
    for import in &generated.unresolved_imports {
        eprint!("{}", tracepin_suite::drift::error(&format!("a module of the page never ran: {import}")));
    }
    generated.warnings.iter().for_each(|warning| eprintln!("warning: {}", escape(warning)));
    summarise(&generated);
    flags.reason.iter().filter(|_| generated.test_files > 0).for_each(|reason| terminal::print_reason(Some(reason)));
    Ok(generated)
}

fn summarise(generated: &Generated) {
    let with =
        |status| generated.functions.iter().filter(move |function| function.status == status && !function.excluded);
    let (pinned, unpinned, not_run) =
        (with(Status::Pinned).count(), with(Status::Unpinned).count(), with(Status::NotRun).count());
    let cases = count(with(Status::Pinned).map(|function| function.cases).sum(), "case");
    match generated.test_files {
        0 => eprintln!("Nothing was pinned, so no file was written."),
        files => eprintln!(
            "Pinned {pinned} of the {} that ran, with {cases} in {} under {REPLAY_TESTS}.",
            count(pinned + unpinned, "function"),
            count(files, "test file")
        ),
    }
    let mut reasons: BTreeMap<_, Vec<&String>> = BTreeMap::new();
    with(Status::Unpinned)
        .for_each(|function| reasons.entry(function.reason.as_deref()).or_default().push(&function.id));
    let mut reasons: Vec<_> = reasons.into_iter().collect();
    reasons.sort_by_key(|(_, functions)| std::cmp::Reverse(functions.len()));
    for (reason, functions) in reasons.iter().take(REASONS_SHOWN) {
        let names = terminal::list(functions.iter().copied());
        eprintln!("  not pinned: {}: {}", escape(&names), escape(reason.unwrap_or_default()));
    }
    if reasons.len() > REASONS_SHOWN {
        eprintln!("  and {}, which --json lists", count(reasons.len() - REASONS_SHOWN, "more reason"));
    }
    let mut excluded = BTreeMap::new();
    for function in generated.functions.iter().filter(|function| function.excluded) {
        function.reason.iter().for_each(|reason| *excluded.entry(reason).or_default() += 1);
    }
    for (reason, functions) in excluded {
        eprintln!("  left out: {} that ran: {}", count(functions, "more function"), escape(reason));
    }
    if not_run > 0 {
        eprintln!("{} never ran; states that reach them would pin them too.", count(not_run, "function"));
    }
    if !generated.kept_states.is_empty() {
        eprintln!("Kept the earlier recording of {}.", escape(&terminal::list(generated.kept_states.iter())));
    }
}
