//! Each step on one app, beside its baseline in the same run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use walkdir::WalkDir;
use xshell::Shell;

use super::instrument::beside_esbuild;
use super::measure::{memory, time, tracepin};
use super::watch;
use crate::files;

const RECORDED: &str = ".lab/characterize";
const TESTS: &str = "tests/replay";
const NOT_COMMITTED: [&str; 3] = ["traces", "reports", "cache"];

pub fn table(shell: &Shell, binary: &Path, folder: &Path, app: &Path) -> Result<()> {
    let app = &copy(shell, binary, app, folder)?;
    let run = |args: &[&str]| tracepin(binary, app, args);
    let plain = plain_run(shell, binary, app)?;
    let (capture, generate) = (run(&["capture"])?, run(&["generate-replay"])?);
    let (instrument, esbuild) = beside_esbuild(shell, binary, folder, &largest(app, &capture.json)?)?;
    NOT_COMMITTED.iter().try_for_each(|name| shell.remove_path(app.join(RECORDED).join(name)))?;
    let bytes: u64 = [RECORDED, TESTS]
        .iter()
        .flat_map(|name| WalkDir::new(app.join(name)))
        .filter_map(|entry| Some(entry.ok()?.metadata().ok().filter(|file| file.is_file())?.len()))
        .sum();
    let (replay, verify) = (run(&["replay"])?, run(&["verify", "--browser"])?);
    let shard = |flag| run(&["verify", "--browser", flag]).map(|run| run.seconds);
    let slower_shard = shard("--shard=1/2")?.max(shard("--shard=2/2")?);
    let watched = watch::after_edits(shell, binary, app, &generate.json)?;

    println!("| Step | Measured | Baseline | Ratio | Target |\n|---|--:|---|--:|--:|");
    let row = |step: &str, seconds: f64, name: &str, baseline: f64, target: &str| {
        println!("| {step} | {} | {name}, {} | {:.2}x | {target} |", time(seconds), time(baseline), seconds / baseline);
    };
    let against_plain = |step: &str, seconds: f64, target: &str| row(step, seconds, "a plain run", plain, target);
    row("`instrument` with a source map", instrument, "esbuild", esbuild, "0.5x");
    against_plain("`capture`", capture.seconds, "1.5x");
    against_plain("`generate-replay`", generate.seconds, "3x");
    against_plain("`replay` with an empty cache", replay.seconds, "0.5x");
    against_plain("`verify --browser`", verify.seconds, "1.5x");
    row("The slower of its two shards", slower_shard, "the whole", verify.seconds, "0.6x");
    if let Some(watch::Medians { edits, first, whole }) = watched {
        against_plain(&format!("`verify --watch`, first cases, median of {edits} edits"), first, "0.05x");
        against_plain("`verify --watch`, the verdict", whole, "");
    }
    let cases = replay.json["passed"].as_f64().context("replay gave no count")?;
    let (kilobytes, allowed) = (bytes as f64 / 1000.0, 500.0 + 2.0 * cases);
    let ratio = kilobytes / allowed;
    println!("| Files to commit | {kilobytes:.0} KB | 500 KB, and 2 KB for each of {cases} cases | {ratio:.2}x | 1x |");
    let peak = [capture, generate, replay, verify].map(|run| run.megabytes).into_iter().max().unwrap_or_default();
    println!("| Peak memory of one process | {} | | | 1 GB |", memory(peak));
    Ok(())
}

/// The seconds of the states in turn, in real time and with no recorder.
fn plain_run(shell: &Shell, binary: &Path, app: &Path) -> Result<f64> {
    let config = app.join("tracepin.toml");
    let own = shell.read_file(&config)?;
    shell.write_file(&config, format!("scenes.real_time = true\n{own}"))?;
    let plain = tracepin(binary, app, &["capture", "--dry-run", "--jobs=1"]);
    shell.write_file(&config, own)?;
    Ok(plain?.seconds)
}

/// A copy of the app with no recording, and with a config, so that the original stays as it is.
pub fn copy(shell: &Shell, binary: &Path, app: &Path, folder: &Path) -> Result<PathBuf> {
    let copy = folder.join("app");
    shell.remove_path(&copy)?;
    let skipped = [RECORDED, TESTS, ".git", "node_modules"].map(|name| app.join(name));
    let skipped: Vec<&Path> = skipped.iter().map(PathBuf::as_path).chain([folder]).collect();
    files::copy_but(shell, app, &copy, &skipped)?;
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
