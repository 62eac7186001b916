//! Each step on one app, beside its baseline in the same run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use walkdir::WalkDir;
use xshell::Shell;

use super::instrument::beside_esbuild;
use super::measure::{memory, time, tracepin};

const RECORDED: &str = ".lab/characterize";
const TESTS: &str = "tests/replay";
const NOT_COMMITTED: [&str; 3] = ["traces", "reports", "cache"];
/// How many functions are edited, one at a time. Those that run at boot cost far more, so a few would mislead.
const EDITS: usize = 25;

pub fn table(shell: &Shell, binary: &Path, folder: &Path, app: &Path) -> Result<()> {
    let app = &copy(shell, binary, app, folder)?;
    let run = |args: &[&str]| tracepin(binary, app, args);
    let plain = run(&["capture", "--dry-run", "--jobs=1"])?.seconds;
    let side_by_side = run(&["capture", "--dry-run"])?.seconds;
    let (capture, generate) = (run(&["capture"])?, run(&["generate-replay"])?);
    let (instrument, esbuild) = beside_esbuild(shell, binary, folder, &largest(app, &capture.json)?)?;
    NOT_COMMITTED.iter().try_for_each(|name| shell.remove_path(app.join(RECORDED).join(name)))?;
    let bytes: u64 = [RECORDED, TESTS]
        .iter()
        .flat_map(|name| WalkDir::new(app.join(name)))
        .filter_map(|entry| Some(entry.ok()?.metadata().ok().filter(|file| file.is_file())?.len()))
        .sum();
    let replay = run(&["replay"])?;
    let changed = after_edits(shell, binary, app, &generate.json)?;

    println!("| Step | Measured | Baseline | Ratio | Target |\n|---|--:|---|--:|--:|");
    let row = |step: &str, seconds: f64, name: &str, baseline: f64, target: &str| {
        println!("| {step} | {} | {name}, {} | {:.2}x | {target} |", time(seconds), time(baseline), seconds / baseline);
    };
    row("`instrument` with a source map", instrument, "esbuild", esbuild, "0.5x");
    row("`capture`", capture.seconds, "a plain run of the states in turn", plain, "1.5x");
    row("`capture`", capture.seconds, "a plain run of them side by side", side_by_side, "");
    row("`generate-replay`", generate.seconds, "the plain run in turn", plain, "10x");
    row("`replay` with an empty cache", replay.seconds, "the plain run in turn", plain, "1x");
    match changed.get(changed.len() / 2) {
        Some(median) => {
            for (rank, seconds) in [("fastest", changed[0]), ("median", *median)] {
                let step = format!("`replay --changed` after an edit, the {rank} of {}", changed.len());
                row(&step, seconds, "a full `replay`", replay.seconds, "0.2x");
            }
        }
        None => println!("| `replay --changed` | not measured: no pinned function can be edited in place | | | 0.2x |"),
    }
    let cases = replay.json["passed"].as_f64().context("replay gave no count")?;
    println!("| Files to commit | {:.1} KB a case | {cases} cases | | 5 KB |", bytes as f64 / 1000.0 / cases);
    let peak = memory(capture.megabytes.max(generate.megabytes).max(replay.megabytes));
    println!("| Peak memory of one process | {peak} | | | 2 GB |");
    Ok(())
}

/// A copy of the app with no recording, and with a config, so that the original stays as it is.
pub fn copy(shell: &Shell, binary: &Path, app: &Path, folder: &Path) -> Result<PathBuf> {
    let copy = folder.join("app");
    shell.remove_path(&copy)?;
    let skipped = [RECORDED, TESTS, ".git", "node_modules"].map(|name| app.join(name));
    let is_wanted =
        |entry: &walkdir::DirEntry| entry.path() != folder && !skipped.iter().any(|path| path == entry.path());
    for entry in WalkDir::new(app).into_iter().filter_entry(is_wanted) {
        let path = entry?.into_path();
        if path.is_file() {
            shell.write_file(copy.join(path.strip_prefix(app)?), shell.read_binary_file(&path)?)?;
        }
    }
    if app.join("node_modules").exists() {
        #[cfg(unix)]
        use std::os::unix::fs::symlink;
        #[cfg(windows)]
        use std::os::windows::fs::symlink_dir as symlink;
        symlink(app.join("node_modules"), copy.join("node_modules"))?;
    }
    tracepin(binary, &copy, &["init"])?;
    Ok(copy)
}

/// The largest of the bundles that a capture's report lists.
pub fn largest(app: &Path, capture: &Value) -> Result<PathBuf> {
    let bundles = capture["bundles"].as_array().into_iter().flatten().filter_map(|file| Some(app.join(file.as_str()?)));
    let sizes = bundles.filter_map(|file| Some((file.metadata().ok()?.len(), file)));
    Ok(sizes.max().context("none of the app's bundles is a file")?.1)
}

/// The seconds of `replay --changed` after a harmless edit to each of some functions, least first.
fn after_edits(shell: &Shell, binary: &Path, app: &Path, generated: &Value) -> Result<Vec<f64>> {
    let pinned =
        generated["functions"].as_array().into_iter().flatten().filter(|function| function["status"] == "pinned");
    let pinned: Vec<&Value> = pinned.collect();
    let mut seconds = Vec::new();
    for stretch in pinned.chunks(pinned.len().div_ceil(EDITS).max(1)) {
        let Some((file, text)) = stretch.iter().find_map(|function| edited(app, function)) else { continue };
        let original = shell.read_file(&file)?;
        shell.write_file(&file, &text)?;
        let run = tracepin(binary, app, &["replay", "--changed"])?;
        // A build puts the file back.
        seconds.extend((shell.read_file(&file)? == text).then_some(run.seconds));
        shell.write_file(&file, original)?;
        tracepin(binary, app, &["replay", "--changed"])?;
    }
    seconds.sort_by(f64::total_cmp);
    Ok(seconds)
}

/// The function's bundle with one more statement at the function's end.
fn edited(app: &Path, function: &Value) -> Option<(PathBuf, String)> {
    let file = app.join(function["bundle"].as_str()?);
    let mut text = std::fs::read_to_string(&file).ok()?;
    let offset = |position: &Value| {
        let line: usize = text.split_inclusive('\n').take(position["line"].as_u64()? as usize - 1).map(str::len).sum();
        let units: Vec<u16> = text[line..].encode_utf16().take(position["column"].as_u64()? as usize).collect();
        Some(line + String::from_utf16(&units).ok()?.len())
    };
    let (start, end) = (offset(&function["loc"]["start"])?, offset(&function["loc"]["end"])?);
    // An arrow may end in a brace that is not its body's.
    let (head, _) = text.get(start..end)?.strip_suffix('}')?.split_once('{')?;
    if head.contains("=>") || !head.trim_end().ends_with(')') {
        return None;
    }
    text.insert_str(end - 1, ";void 0;");
    Some((file, text))
}
