//! `tracepin probe`: pins what functions return in Node.

use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;
use tracepin_format::config::Config;
use tracepin_format::layout::Workspace;
use tracepin_probes::{Corpus, DRIFT_REPORT, Options, Verdict};
use tracepin_suite::behavior;

use super::{Action, Outcome};
use crate::terminal::{self, count, escape};

/// Pin what functions return in Node, without a browser
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder that holds the *.probe.js files, and gets the results
    #[arg(value_name = "DIR")]
    folder: Utf8PathBuf,
    action: Action,
    /// A module to call for each line of --corpus, instead of running the probes
    #[arg(long, value_name = "FILE", requires_all = ["function", "corpus"])]
    target: Option<Utf8PathBuf>,
    /// The function that --target exports
    #[arg(long, value_name = "NAME", requires = "target")]
    function: Option<String>,
    /// Lines of {"id", "args"} or {"id", "kwargs"}
    #[arg(long, value_name = "JSONL", requires = "target")]
    corpus: Option<Utf8PathBuf>,
    /// How long one run of a probe, or of the corpus, may take
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    timeout: u64,
    /// Why the new recording differs from the one that it replaces
    #[arg(long, value_name = "TEXT", value_parser = behavior::parse_reason)]
    reason: Option<String>,
    /// Print one JSON document on stdout
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let corpus = args.target.zip(args.function).zip(args.corpus);
    let options = &Options {
        folder: &args.folder,
        corpus: corpus.map(|((target, function), cases)| Corpus { target, function, cases }),
        tolerance: Config::load(&Workspace::open(".".into())?)?.tolerance,
        timeout: Duration::from_secs(args.timeout),
    };
    let (is_clean, document) = match args.action {
        Action::Record => record(options, args.reason.as_deref())?,
        Action::Verify => verify(options)?,
    };
    if args.json {
        terminal::print_json(&document)?;
    }
    Ok(Outcome::clean_if(is_clean))
}

fn record(options: &Options, reason: Option<&str>) -> Result<(bool, serde_json::Value)> {
    let result = tracepin_probes::record(options)?;
    for Verdict { name, drift, .. } in &result.unstable {
        drift.iter().for_each(|moved| eprintln!("UNSTABLE {}: {}", escape(name), escape(moved)));
    }
    if result.unstable.is_empty() {
        let replaced = print(&result.recorded, |line| line.starts_with("DRIFT"));
        eprintln!("Recorded in {}.", options.folder.join("before"));
        if !result.threw.is_empty() {
            eprintln!("warning: what is pinned is a throw, in {}", escape(&terminal::list(result.threw.iter())));
        }
        if replaced > 0 {
            behavior::print_line(reason.unwrap_or("<why>"));
        }
    } else {
        terminal::print_error(
            "two runs differ, so nothing was recorded\n\
             help: fix the clock or the seed in `setup`, or add a mask under [tolerance] in tracepin.toml",
        );
    }
    Ok((result.unstable.is_empty(), serde_json::to_value(result)?))
}

fn verify(options: &Options) -> Result<(bool, serde_json::Value)> {
    let verdicts = tracepin_probes::verify(options)?;
    let drifted = print(&verdicts, |_| true);
    let (matched, report) = (verdicts.len() - drifted, options.folder.join(DRIFT_REPORT));
    eprintln!("{matched} of {} matched; the report is {report}.", count(verdicts.len(), "probe"));
    let unchecked = tracepin_probes::unchecked(options)?;
    if !unchecked.is_empty() {
        let names = terminal::list(unchecked.iter());
        eprintln!("Not checked: {}. The probes, and each corpus, need a run of their own.", escape(&names));
    }
    if drifted > 0 {
        eprintln!("If intended, record again with --reason=<text>.");
    }
    Ok((drifted == 0, serde_json::json!({ "matched": matched, "drifted": drifted, "probes": verdicts })))
}

/// Prints the chosen lines and the masks' hits, and tells how many verdicts have drift.
fn print(verdicts: &[Verdict], is_shown: impl Fn(&String) -> bool) -> usize {
    verdicts.iter().flat_map(Verdict::lines).filter(is_shown).for_each(|line| eprintln!("{}", escape(&line)));
    let mut masked = std::collections::BTreeMap::new();
    for (mask, hits) in verdicts.iter().flat_map(|verdict| &verdict.masked) {
        *masked.entry(mask.clone()).or_default() += hits;
    }
    terminal::print_masked(&masked);
    verdicts.iter().filter(|verdict| !verdict.drift.is_empty()).count()
}
