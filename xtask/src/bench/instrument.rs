//! `instrument` beside esbuild and two coverage instrumenters, each writing its code and a source map.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use xshell::Shell;

use super::measure::{self, Measured, time};
use super::speed;
use crate::package::Platform;
use crate::setup;

const ESBUILD: &str = "esbuild@0.28.2";
const OTHERS: [&str; 2] = ["istanbul-lib-instrument@6.0.3", "oxc-coverage-instrument@0.13.0"];
const TYPESCRIPT: &str = "typescript@5.9.3";
const RUNS: usize = 9;
/// A slow tool is not run again once it has had this long.
const ENOUGH_SECONDS: f64 = 10.0;

pub fn compare(shell: &Shell, binary: &Path, folder: &Path, app: &Path) -> Result<()> {
    let app = &speed::copy(shell, binary, app, folder)?;
    let bundle = speed::largest(app, &measure::tracepin(binary, app, &["capture"])?.json)?;
    setup::npm_install(shell, folder, &[ESBUILD, OTHERS[0], OTHERS[1], TYPESCRIPT])?;
    let driver = folder.join("instrument.mjs");
    shell.copy_file(crate::repository().join("xtask/bench/instrument.mjs"), &driver)?;

    println!("| File | Tool | Whole process | Without Node's start and imports | Against `instrument` |");
    println!("|---|---|--:|--:|--:|");
    for input in [bundle, folder.join("node_modules/typescript/lib/typescript.js")] {
        let (ours, esbuild) = beside_esbuild(shell, binary, folder, &input)?;
        let name = input.file_name().unwrap_or_default().display();
        let file = format!("{name}, {} KB", input.metadata()?.len().div_ceil(1000));
        let row = |tool: &str, whole: f64, inner: Option<f64>| {
            let (ratio, inner) = (inner.unwrap_or(whole) / ours, inner.map(time).unwrap_or_default());
            println!("| {file} | {tool} | {} | {inner} | {ratio:.1}x |", time(whole));
        };
        row("`tracepin instrument`", ours, None);
        row(ESBUILD, esbuild, None);
        for package in OTHERS {
            let mut node = Command::new("node");
            node.arg("--max-old-space-size=8192").arg(&driver).args(package.split('@').next());
            let run = fastest(node.arg(&input).arg(folder.join("out.js")))?;
            row(package, run.seconds, run.json["seconds"].as_f64());
        }
    }
    Ok(())
}

/// Our seconds, and esbuild's.
pub fn beside_esbuild(shell: &Shell, binary: &Path, folder: &Path, input: &Path) -> Result<(f64, f64)> {
    let output = folder.join("out.js");
    let (mut ours, mut esbuild) = (Command::new(binary), Command::new(esbuild(shell, folder)?));
    ours.args(["instrument", "--source-map=external", "--bundle"]).arg(input).arg("--output").arg(&output);
    esbuild.arg(input).arg(format!("--outfile={}", output.display())).args(["--sourcemap", "--log-level=error"]);
    Ok((fastest(&mut ours)?.seconds, fastest(&mut esbuild)?.seconds))
}

/// The program itself, since the script in `.bin` may start Node first.
fn esbuild(shell: &Shell, folder: &Path) -> Result<PathBuf> {
    setup::npm_install(shell, folder, &[ESBUILD])?;
    let package = folder.join("node_modules/@esbuild").join(Platform::here()?.name());
    let program = ["bin/esbuild", "esbuild.exe"].into_iter().map(|path| package.join(path)).find(|path| path.exists());
    program.context("esbuild has no program for this platform")
}

fn fastest(command: &mut Command) -> Result<Measured> {
    let mut runs = Vec::<Measured>::new();
    while runs.len() < RUNS && runs.iter().map(|run| run.seconds).sum::<f64>() < ENOUGH_SECONDS {
        runs.push(measure::run(command)?);
    }
    Ok(runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).expect("there is a run"))
}
