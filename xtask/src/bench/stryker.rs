//! `mutate` beside StrykerJS, on the same mutants of marked and with the same tests.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use super::mutate::{BUNDLE, MARKED, pin_marked};
use crate::program::document;

const STRYKER: &str = "@stryker-mutator/core@9.0.1";
const MUTANTS: usize = 50;
/// Both tools make one mutant of each such operator, and the same one.
const SHARED: [&str; 2] = ["arithmetic", "logical"];
const STRYKERS_OTHERS: &str = "ArrayDeclaration ArrowFunction AssignmentOperator BlockStatement BooleanLiteral \
    ConditionalExpression EqualityOperator MethodExpression ObjectLiteral OptionalChaining Regex StringLiteral \
    UnaryOperator UpdateOperator";

/// From one line and column to another. Columns count from 0.
type Span = Range<(u64, u64)>;

pub fn compare(shell: &Shell, binary: &Path, folder: &Path) -> Result<()> {
    let _app = shell.push_dir(pin_marked(shell, binary, folder, &[MARKED, STRYKER])?);
    let (flags, places): (Vec<String>, Vec<String>) = shared_mutants(shell, binary, folder)?.into_iter().unzip();

    let started = Instant::now();
    let args: Vec<&str> = ["mutate"].into_iter().chain(flags.iter().map(String::as_str)).collect();
    let report = document(shell, binary, &args)?;
    let ours = started.elapsed().as_secs_f64();
    // `mutate` skips a mutant with which the bundle does not load, and Stryker counts it as killed.
    let our_catch: u64 = ["caught", "skipped"].iter().filter_map(|verdict| report[verdict].as_u64()).sum();

    let started = Instant::now();
    let tests = format!("node activate.mjs {BUNDLE} && \"$TRACEPIN\" replay");
    let mutants = stryker(shell, binary, folder, &tests, &places)?;
    let theirs = started.elapsed().as_secs_f64();
    ensure!(mutants.len() == MUTANTS, "Stryker made {} mutants in {MUTANTS} places", mutants.len());
    let their_catch = mutants.iter().filter(|mutant| mutant["status"] == "Killed").count();

    println!("| {MUTANTS} mutants of marked | Caught | Time | Ratio |\n|---|--:|--:|--:|");
    println!("| `tracepin mutate` | {our_catch} | {ours:.1} s | 1x |");
    println!("| StrykerJS running `tracepin replay` | {their_catch} | {theirs:.1} s | {:.0}x |", theirs / ours);
    Ok(())
}

/// The flag that picks each for `mutate`, and its place for Stryker. A mutant that no test reaches would cost nothing.
fn shared_mutants(shell: &Shell, binary: &Path, folder: &Path) -> Result<Vec<(String, String)>> {
    let report = document(shell, binary, &["mutate"])?;
    let all = report["mutants"].as_array().context("a report has mutants")?;
    let ours: Vec<&Value> = all.iter().filter(|mutant| SHARED.iter().any(|it| mutant["operator"] == *it)).collect();
    let listed = stryker(shell, binary, folder, "true", &[BUNDLE.into()])?;
    let mut theirs: Vec<Span> = listed.iter().map(|mutant| span(&mutant["location"], 1)).collect();
    theirs.sort_by_key(|span| span.start);

    let holds = |outer: &Span, inner: &Span| outer.start <= inner.start && inner.end <= outer.end;
    // Stryker runs all the mutants within a place.
    let innermost = theirs.iter().filter(|outer| theirs.iter().filter(|inner| holds(outer, inner)).count() == 1);
    let pairs = innermost.filter_map(|place| {
        let within: Vec<_> = ours.iter().filter(|mutant| holds(place, &span(&mutant["loc"], 0))).collect();
        let [mutant] = within[..] else { return None };
        let Range { start, end } = place;
        let text = format!("{BUNDLE}:{}:{}-{}:{}", start.0, start.1, end.0, end.1);
        (mutant["reachedBy"] != 0).then_some((format!("--mutant={}", mutant["id"].as_str()?), text))
    });
    let pairs: Vec<_> = pairs.take(MUTANTS).collect();
    ensure!(pairs.len() == MUTANTS, "the two tools share only {} mutants", pairs.len());
    Ok(pairs)
}

fn span(location: &Value, first_column: u64) -> Span {
    let number = |end: &str, part: &str| location[end][part].as_u64().unwrap_or_default();
    let [start, end] = ["start", "end"].map(|end| (number(end, "line"), number(end, "column") - first_column));
    start..end
}

/// Runs a command on each mutant in the places, and returns the mutants.
fn stryker(shell: &Shell, binary: &Path, folder: &Path, command: &str, places: &[String]) -> Result<Vec<Value>> {
    let config = json!({
        "testRunner": "command",
        "commandRunner": { "command": command },
        "mutate": places,
        "mutator": { "excludedMutations": STRYKERS_OTHERS.split(' ').collect::<Vec<_>>() },
        // Its workers share one sandbox, and `replay` uses every core itself.
        "concurrency": 1,
        "timeoutMS": 120_000,
        "disableTypeChecks": false,
        "reporters": ["json"],
    });
    shell.write_file("stryker.conf.json", config.to_string())?;
    let program = folder.join("node_modules/@stryker-mutator/core/bin/stryker.js");
    cmd!(shell, "node {program} run --logLevel warn").env("TRACEPIN", binary).run()?;
    let report: Value = serde_json::from_str(&shell.read_file("reports/mutation/mutation.json")?)?;
    let mutants = report["files"][BUNDLE]["mutants"].as_array().context("Stryker made no mutant")?;
    Ok(mutants.iter().filter(|mutant| mutant["status"] != "Ignored").cloned().collect())
}
