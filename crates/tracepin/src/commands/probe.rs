//! `tracepin probe`: pins what functions return in Node.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_format::config::ProbeEntry;
use tracepin_format::layout::Workspace;
use tracepin_probes::{DRIFT_REPORT, Folder};
use tracepin_suite::golden::{Compared, Recorded};
use tracepin_suite::{behavior, drift};

use super::{Action, Outcome};
use crate::terminal::{self, escape};

/// Pin what functions return in Node, without a browser
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder that holds the *.probe.js files, and gets the results
    #[arg(value_name = "DIR")]
    folder: String,
    action: Action,
    /// A module to call for each line of --corpus, instead of running the probes
    #[arg(long, value_name = "FILE", requires_all = ["function", "corpus"])]
    target: Option<String>,
    /// The function that --target exports
    #[arg(long, value_name = "NAME", requires = "target")]
    function: Option<String>,
    /// Lines of {"id", "args"} or {"id", "kwargs"}
    #[arg(long, value_name = "JSONL", requires = "target")]
    corpus: Option<String>,
    /// How long one run of a probe, or of the corpus, may take [default: 60]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// Why the new recording differs from the one that it replaces
    #[arg(long, value_name = "TEXT", value_parser = behavior::parse_reason)]
    reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Output {
    Record { recorded: Vec<Compared<String>>, unstable: Vec<Compared<String>>, threw: Vec<String> },
    Verify { matched: usize, drifted: usize, probes: Vec<Compared<String>> },
}

pub fn run(Args { folder, action, target, function, corpus, timeout, reason }: Args) -> Result<Outcome<Output>> {
    let workspace = &Workspace::open(".".into())?;
    let entry = ProbeEntry { folder, target, function, corpus, timeout };
    let probes = Folder::open(workspace, entry.clone())?;
    match action {
        Action::Record => record(probes, &entry, reason.as_deref()),
        Action::Verify => verify(probes, &entry),
    }
}

fn record(probes: Folder, entry: &ProbeEntry, reason: Option<&str>) -> Result<Outcome<Output>> {
    let recorded = probes.record()?;
    eprint!("{}", drift::recording(&recorded));
    let run = match recorded {
        Recorded::Stored(run) => run,
        Recorded::Unstable(run) => {
            terminal::print_error(
                "two runs differ, so nothing was recorded\n\
                 help: fix the clock or the seed in `setup`, or add a mask under [tolerance] in tracepin.toml",
            );
            let output = Output::Record { recorded: Vec::new(), unstable: run.compared, threw: Vec::new() };
            return Ok(Outcome::clean_if(false, output));
        }
    };
    eprintln!("Recorded in {}/before.", escape(&entry.folder));
    // A corpus may well have calls that throw. In a probe, it may be a mistake.
    let results = run.taken.iter().flat_map(|taken| &taken.result);
    let threw: Vec<_> = results.filter(|it| it.probe.is_some() && it.threw()).map(|it| it.name.clone()).collect();
    if !threw.is_empty() {
        terminal::warn(&format!("what is pinned is a throw, in {}", terminal::list(threw.iter())));
    }
    if run.report.failed > 0 {
        terminal::print_reason(reason);
    }
    Ok(Outcome::new(Output::Record { recorded: run.compared, unstable: Vec::new(), threw }))
}

fn verify(probes: Folder, entry: &ProbeEntry) -> Result<Outcome<Output>> {
    let run = probes.verify_with_evidence()?;
    eprint!("{}", drift::render(&run.report));
    eprintln!("The report is {}/{DRIFT_REPORT}.", escape(&entry.folder));
    let unchecked = run.goldens.unchecked()?;
    if !unchecked.is_empty() {
        eprintln!("Not checked: {}. `tracepin verify` checks them all.", escape(&terminal::list(unchecked.iter())));
    }
    let output = Output::Verify { matched: run.report.passed, drifted: run.report.failed, probes: run.compared };
    Ok(Outcome::clean_if(run.report.is_green(false), output).advised(&run.report.advice()))
}
