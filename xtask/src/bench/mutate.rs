//! `mutate` on marked: its speed beside StrykerJS's, and its verdicts beside those of a full `replay`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use crate::program::document;

pub(super) const MARKED: &str = "marked@4.3.0";
const STRYKER: &str = "@stryker-mutator/core@9.0.1";
const APP: [&str; 5] =
    ["public/index.html", "public/page.js", "public/sample.md", ".lab/state-dag.json", "activate.mjs"];
const BUNDLE: &str = "public/marked.js";
/// Stryker gets the mutants of these lines, which every state runs: all of its mutants would take a day.
const STRYKER_SAMPLE: (&str, usize) = ("function rtrim(", 4);
const OUR_SAMPLE: &str = "--sample=500";

pub fn speed(shell: &Shell, binary: &Path, folder: &Path) -> Result<()> {
    let app = pin_marked(shell, binary, folder, &[MARKED, STRYKER])?;
    let _app = shell.push_dir(&app);
    let started = Instant::now();
    let report = document(shell, binary, &["mutate", OUR_SAMPLE])?;
    // Mutants that no test reaches cost nothing, and would flatter the figure.
    let tried: u64 = ["caught", "missed", "skipped"].iter().filter_map(|count| report[count].as_u64()).sum();
    let ours = started.elapsed().as_secs_f64() / tried as f64;

    let mut rows =
        vec![(format!("`tracepin mutate {OUR_SAMPLE}`"), tried, report["caught"].as_u64().unwrap_or(0), ours)];
    for tests in ["node --test", "tracepin replay"] {
        let (mutants, caught, each) = stryker(shell, binary, folder, tests)?;
        rows.push((format!("StrykerJS running `{tests}`"), mutants, caught, each));
    }
    println!("| On marked | Mutants run | Caught | Each | Ratio |\n|---|--:|--:|--:|--:|");
    for (tool, mutants, caught, each) in rows {
        println!("| {tool} | {mutants} | {caught} | {:.0} ms | {:.0}x |", each * 1000.0, each / ours);
    }
    Ok(())
}

/// How many mutants it ran and caught, and the seconds for each.
fn stryker(shell: &Shell, binary: &Path, folder: &Path, tests: &str) -> Result<(u64, u64, f64)> {
    let (head, lines) = STRYKER_SAMPLE;
    let first = 1 + shell.read_file(BUNDLE)?.lines().position(|line| line.contains(head)).context(head)?;
    let config = json!({
        "testRunner": "command",
        "commandRunner": { "command": format!("node activate.mjs {BUNDLE} && {}", tests.replace("tracepin", "\"$TRACEPIN\"")) },
        "mutate": [format!("{BUNDLE}:{}-{}", first + 1, first + lines)],
        // Its workers share one sandbox, and each of these commands uses every core itself.
        "concurrency": 1,
        "timeoutMS": 120_000,
        "dryRunTimeoutMinutes": 15,
        "disableTypeChecks": false,
        "reporters": ["json"],
    });
    shell.write_file("stryker.conf.json", config.to_string())?;
    let (program, started) = (folder.join("node_modules/@stryker-mutator/core/bin/stryker.js"), Instant::now());
    cmd!(shell, "node {program} run --logLevel warn").env("TRACEPIN", binary).run()?;
    let seconds = started.elapsed().as_secs_f64();
    let report: Value = serde_json::from_str(&shell.read_file("reports/mutation/mutation.json")?)?;
    let mutants = report["files"][BUNDLE]["mutants"].as_array().context("Stryker made no mutant")?;
    let caught = mutants.iter().filter(|mutant| mutant["status"] == "Killed").count();
    ensure!(caught > 0, "Stryker caught no mutant, so its mutants did not reach the tests");
    // Its first run, with no mutant, is counted as one more.
    Ok((mutants.len() as u64, caught as u64, seconds / (mutants.len() + 1) as f64))
}

pub fn verdicts(shell: &Shell, binary: &Path, folder: &Path) -> Result<()> {
    let _app = shell.push_dir(pin_marked(shell, binary, folder, &[MARKED])?);
    let report = agree_with_replay(shell, binary, &["--sample=100"])?;
    let counts =
        ["caught", "stateOnly", "missed", "notRun", "skipped"].map(|count| format!("{count} {}", report[count]));
    println!("A full replay of each of 100 mutants of marked agrees with its verdict: {}.", counts.join(", "));
    Ok(())
}

/// Runs `mutate` in the shell's folder, then writes each mutant into its file and replays. Returns the report.
pub fn agree_with_replay(shell: &Shell, binary: &Path, flags: &[&str]) -> Result<Value> {
    let report = document(shell, binary, &[&["mutate"], flags].concat())?;
    let mut disagreements = Vec::new();
    for mutant in report["mutants"].as_array().context("a report has mutants")? {
        let text = |field: &str| mutant[field].as_str().unwrap_or_default();
        let source = shell.read_file(text("file"))?;
        let [start, end] = ["start", "end"].map(|end| offset(&source, &mutant["loc"][end]));
        shell.write_file(text("file"), [&source[..start], text("replacement"), &source[end..]].concat())?;
        let replay = document(shell, binary, &["replay"]);
        shell.write_file(text("file"), source)?;

        let replay = replay?;
        let failures = replay["failures"].as_array().context("a replay has failures")?;
        let is_state = |failure: &Value| failure["case"].as_str().is_some_and(|id| id.starts_with("state:"));
        let agrees = match text("verdict") {
            "caught" => {
                failures.iter().any(|failure| failure["case"] == mutant["caughtBy"])
                    && failures.iter().all(is_state) == (mutant["stateOnly"] == true)
            }
            "skipped" => !replay["loadError"].is_null(),
            _ => failures.is_empty(),
        };
        if !agrees {
            disagreements.push(format!("{mutant}\n  replay: {}", failures.first().unwrap_or(&json!("green"))));
        }
    }
    ensure!(disagreements.is_empty(), "a full replay disagrees on\n{}", disagreements.join("\n"));
    Ok(report)
}

/// The byte offset of a line and a column in UTF-16 units.
fn offset(source: &str, position: &Value) -> usize {
    let [line, mut column] = ["line", "column"].map(|part| position[part].as_i64().unwrap_or_default());
    let start: usize = source.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
    let is_before = |character: &char| {
        column -= character.len_utf16() as i64;
        column >= 0
    };
    start + source[start..].chars().take_while(is_before).map(char::len_utf8).sum::<usize>()
}

fn pin_marked(shell: &Shell, binary: &Path, folder: &Path, packages: &[&str]) -> Result<PathBuf> {
    let app = marked(shell, folder, packages)?;
    cmd!(shell, "{binary} pin {app} --bundle={BUNDLE}").run()?;
    Ok(app)
}

/// Installs the packages, and puts the app together.
pub(super) fn marked(shell: &Shell, folder: &Path, packages: &[&str]) -> Result<PathBuf> {
    cmd!(shell, "npm install --no-audit --no-fund --silent --prefix {folder} {packages...}").run()?;
    let (app, source) = (folder.join("app"), crate::repository().join("fixtures/bench/marked"));
    shell.remove_path(&app)?;
    for file in APP {
        shell.write_file(app.join(file), shell.read_binary_file(source.join(file))?)?;
    }
    shell.copy_file(folder.join("node_modules/marked/lib/marked.umd.js"), app.join(BUNDLE))?;
    Ok(app)
}
