//! The verdicts of `mutate` on marked, beside those of a full `replay`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use crate::program::document;

pub(super) const MARKED: &str = "marked@4.3.0";
const APP: [&str; 5] =
    ["public/index.html", "public/page.js", "public/sample.md", ".lab/state-dag.json", "activate.mjs"];
pub(super) const BUNDLE: &str = "public/marked.js";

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

pub(super) fn pin_marked(shell: &Shell, binary: &Path, folder: &Path, packages: &[&str]) -> Result<PathBuf> {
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
