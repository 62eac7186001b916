//! `tracepin mutate`: plants bugs, and tells which of them the tests catch.

mod render;

use anyhow::Result;
use camino::Utf8PathBuf;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_format::mutation::MutationReport;
use tracepin_format::mutation_records::{BASELINE, EQUIVALENTS};
use tracepin_format::shard::Shard;
use tracepin_mutate::{Options, Probes, Run, Selection, Shortfall};
use tracepin_probes::Corpus;
use tracepin_suite::behavior;

use super::{Common, Outcome};
use crate::phases;
use crate::terminal::{count, escape};

/// Plant bugs, and see whether the tests catch them
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// Only mutants whose function id or file name holds this text; `*` stands for any text
    #[arg(long, value_name = "PATTERN")]
    filter: Option<String>,
    /// Only mutants on lines that a diff changes: a git ref, a diff's file, or - for stdin
    #[arg(long, value_name = "REF|FILE", conflicts_with = "patches")]
    in_diff: Option<String>,
    /// Only this many mutants, the same ones each time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// Draw another sample
    #[arg(long, value_name = "N", requires = "sample")]
    seed: Option<u64>,
    /// Only this mutant; may be repeated
    #[arg(long = "mutant", value_name = "ID")]
    mutants: Vec<String>,
    /// Only this share of the mutants; `report --merge` joins the results
    #[arg(long, value_name = "I/N", conflicts_with_all = ["strengthen", "save_baseline", "equivalent"])]
    shard: Option<Shard>,
    /// Run the *.patch files of this folder instead of making mutants
    #[arg(long, value_name = "DIR")]
    patches: Option<Utf8PathBuf>,
    /// Test the probes of this folder instead of the recorded cases
    #[arg(long, value_name = "DIR")]
    probes: Option<Utf8PathBuf>,
    /// With --probes, the module of a recorded corpus, as for `probe`
    #[arg(long, value_name = "FILE", requires_all = ["probes", "function", "corpus"])]
    target: Option<Utf8PathBuf>,
    /// The function that --target exports
    #[arg(long, value_name = "NAME", requires = "target")]
    function: Option<String>,
    /// The calls to that function
    #[arg(long, value_name = "JSONL", requires = "target")]
    corpus: Option<Utf8PathBuf>,
    /// Pass if at least this share of the reached mutants is caught, whichever are missed
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    min_score: Option<f64>,
    /// Store the result; later runs fail only if a mutant that is caught now is no longer
    #[arg(long)]
    save_baseline: bool,
    /// Add recorded calls and variations of them as cases, where they catch what no case does
    #[arg(long, conflicts_with_all = ["patches", "probes"])]
    strengthen: bool,
    /// With --strengthen, add only calls as they were recorded
    #[arg(long, requires = "strengthen")]
    recorded_only: bool,
    /// Mark this missed mutant as changing nothing; may be repeated
    #[arg(long, value_name = "ID", requires = "reason", conflicts_with_all = ["mutants", "filter", "in_diff", "sample"])]
    equivalent: Vec<String>,
    /// Why it changes nothing
    #[arg(long, value_name = "TEXT", requires = "equivalent", value_parser = behavior::parse_reason)]
    reason: Option<String>,
    /// An inconclusive case catches nothing, as under `replay --lenient`
    #[arg(long, conflicts_with = "probes")]
    lenient: bool,
    /// List every mutant, not only the missed ones
    #[arg(long)]
    verbose: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    report: MutationReport,
    added_cases: Vec<String>,
    warnings: Vec<String>,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("it is a number from 0 to 100")
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let workspace = &args.common.open()?;
    let ids = [&args.mutants[..], &args.equivalent].concat();
    let corpus = args.target.clone().zip(args.function.clone()).zip(args.corpus.clone());
    let corpus = corpus.map(|((target, function), cases)| Corpus { target, function, cases });
    let run = phases::with_bar(|progress| {
        let options = Options {
            selection: Selection {
                ids: ids.clone(),
                filter: args.filter.clone(),
                in_diff: args.in_diff.clone(),
                sample: args.sample.map(|size| size as usize),
                seed: args.seed.unwrap_or_default(),
                shard: args.shard,
            },
            probes: args.probes.clone().map(|folder| Probes { folder, corpus }),
            patches: args.patches.clone(),
            lenient: args.lenient,
            strengthen: args.strengthen,
            vary: !args.recorded_only,
            save_baseline: args.save_baseline,
            equivalent: args.reason.clone(),
            min_score: args.min_score,
            progress,
        };
        tracepin_mutate::mutate(workspace, &options)
    })?;

    eprint!("{}", render::render(&run, args.verbose || args.patches.is_some() || !ids.is_empty()));
    run.warnings.iter().for_each(|warning| eprintln!("warning: {}", escape(warning)));
    print_changes(&args, &run);
    let finding = run.shortfall;
    if let Some(finding) = finding {
        eprintln!("{finding}");
    }
    if finding == Some(Shortfall::Missed) && !args.strengthen && args.probes.is_none() && args.patches.is_none() {
        eprintln!("help: --strengthen looks for such tests among the recorded calls");
    }
    let output = Output { report: run.report, added_cases: run.added, warnings: run.warnings };
    Ok(Outcome::clean_if(finding.is_none(), output))
}

fn print_changes(args: &Args, run: &Run) {
    if args.strengthen {
        let variations = (run.variations > 0).then(|| format!(", and {}", count(run.variations, "variation")));
        let recorded = count(run.added.len() - run.variations, "case");
        eprintln!("Added {recorded} from the recording{}.", variations.unwrap_or_default());
    }
    if !args.equivalent.is_empty() {
        eprintln!("Marked in {EQUIVALENTS}.");
    }
    if args.save_baseline {
        eprintln!("Saved {BASELINE}.");
    }
}
