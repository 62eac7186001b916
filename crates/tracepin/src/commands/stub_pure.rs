//! `tracepin stub-pure`: tells which functions are pure, and writes table tests for those.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use serde_json::json;
use tracepin_suite::scaffold::Selection;
use tracepin_suite::{drift, ledger};
use tracepin_tables::{Stubbed, Tables, today};

use super::{Common, Outcome};
use crate::terminal::{count, escape};

/// Write table tests for the pure functions; it needs no capture
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// A script to test, as a path or a glob; may be repeated [default: those of the config, the last capture or the tables]
    #[arg(long = "bundle", value_name = "PATH")]
    bundles: Vec<String>,
    #[command(flatten)]
    selection: Selection,
    /// Print each function, with why it is not pure
    #[arg(long)]
    explain: bool,
}

pub fn run(args: Args) -> Result<Outcome<Stubbed>> {
    let (workspace, selection) = (&args.common.open()?, &args.selection);
    let _lock = workspace.lock("writing tables")?;
    let existing = Tables::load(workspace)?;
    today::refresh(workspace)?;
    let code = today::load(workspace, &args.bundles, &existing)?;
    let code = code.map_err(|cause| anyhow!("today's code does not load: {cause}"))?;
    let stubbed = workspace.change("writing tables", || match selection.regen_stale {
        true => tracepin_tables::fill(workspace, &code, selection),
        false => tracepin_tables::stub(workspace, &code, &existing, selection),
    })?;
    let Stubbed { summary, functions, drifted, .. } = &stubbed;
    let is_narrowed = !selection.symbols.is_empty() || selection.module_prefix.is_some();
    if is_narrowed && functions.is_empty() && summary.skipped.is_empty() && summary.tooling_gaps.is_empty() {
        let what = if selection.regen_stale { "test.todo of a scaffold" } else { "module-scope function" };
        bail!(
            "no {what} has such a name\nhelp: run without --symbol and --module-prefix; --explain lists the functions"
        );
    }
    print(&stubbed, args.explain || !selection.symbols.is_empty());
    let is_pinned = stubbed.test_count > 0 || selection.regen_stale;
    if drifted.is_empty() && is_pinned {
        ledger::scaffolds(workspace, "stub-pure", summary);
    } else {
        stubbed.drift.iter().filter(|_| !drifted.is_empty()).for_each(|report| eprint!("{}", drift::render(report)));
        let counts = json!({ "done": summary.written.len(), "failed": drifted.len() });
        ledger::result(workspace, "stub-pure", ledger::Status::Red, counts);
    }
    let (tests, files) = (count(stubbed.test_count, "test"), count(summary.written.len(), "file"));
    match () {
        () if !drifted.is_empty() => {
            eprintln!("Left {} as it was: today's code fails it.", escape(&drifted.join(", ")))
        }
        () if !is_pinned => eprintln!("Nothing was pinned. `tracepin pin` tests functions that are not pure."),
        () if selection.regen_stale => eprintln!("Filled in {files} with {tests}."),
        () => eprintln!("Wrote {files}; the tables have {tests}. Run them with `tracepin verify-pure`."),
    }
    let is_clean = is_pinned && drifted.is_empty() && summary.tooling_gaps.is_empty();
    let advice = stubbed.drift.as_ref().filter(|_| !drifted.is_empty()).map(|report| report.advice());
    let next = workspace.command(if is_pinned { "verify-pure" } else { "pin" }, &[]);
    Ok(Outcome::clean_if(is_clean, stubbed).advised(&advice.unwrap_or_default()).next([next]))
}

fn print(stubbed: &Stubbed, explains: bool) {
    let mut kinds = BTreeMap::new();
    for function in &stubbed.functions {
        function.kind.into_iter().for_each(|kind| *kinds.entry(kind).or_insert(0) += 1);
        let verdict = match (function.pure, &function.reason) {
            (true, None) => format!("pure, {}", count(function.tests, "test")),
            (true, Some(reason)) => format!("pure, with no tests: {reason}"),
            (false, reason) => format!("not pure: it {}", reason.as_deref().unwrap_or_default()),
        };
        if explains {
            let line = format!("{} ({}:{}) is {verdict}", function.id, function.file, function.loc.start.line);
            eprintln!("{}", escape(&line));
        }
    }
    if !stubbed.functions.is_empty() {
        eprintln!("Pure: {} of {}.", stubbed.pure_function_count, count(stubbed.functions.len(), "function"));
    }
    let each: Vec<String> = kinds.iter().map(|(kind, number)| format!("{number} {kind}")).collect();
    if !each.is_empty() && !explains {
        eprintln!("The others: {}. --explain tells why.", each.join(", "));
    }
}
