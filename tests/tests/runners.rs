//! The generated files under Node's runner, Bun and Vitest.

use crate::shop;

use std::path::Path;
use std::process::Command;

use shop::BUNDLE;
use tracepin_tests::{Run, Workspace, binary, install};

/// Green on the recorded code, with every case counted in `summary`, and red with the difference on changed code.
fn check(workspace: &Workspace, program: impl AsRef<Path>, args: &[&str], summary: &str) {
    let run = || {
        let mut command = Command::new(program.as_ref());
        command
            .args(args)
            .current_dir(workspace.root())
            .env("TRACEPIN", binary())
            .env("NO_COLOR", "1")
            .env("DO_NOT_TRACK", "1");
        Run::of(&mut command)
    };
    let (green, cases) = (run().exits(0), shop::replay(workspace, &[], 0)["passed"].to_string());
    let output = green.stdout + &green.stderr;
    assert!(output.contains(&summary.replace('N', &cases)), "{output}");
    workspace.edit(BUNDLE, "Math.round(", "Math.ceil(");
    let red = run().exits(1);
    let output = red.stdout + &red.stderr;
    assert!(output.contains("replayed  1.49") && output.contains("tracepin replay --case="), "{output}");
}

#[test]
fn node() {
    check(&shop::cloned(), "node", &["--test"], " pass N\n");
}

#[test]
fn bun() {
    check(&shop::cloned(), install("bun", "1.2.21").join(".bin/bun"), &["test"], " N pass\n");
}

#[test]
fn vitest() {
    let workspace = shop::cloned();
    std::os::unix::fs::symlink(install("vitest", "3.2.4"), workspace.path("node_modules")).unwrap();
    check(&workspace, workspace.path("node_modules/.bin/vitest"), &["run"], " N passed (N)");
}

#[test]
fn the_files_share_one_run() {
    let workspace = shop::cloned();
    workspace.write("tracepin.toml", "[app]\nbuild = 'echo built >> .lab/builds'");
    Run::of(Command::new("node").arg("--test").current_dir(workspace.root()).env("TRACEPIN", binary())).exits(0);
    assert_eq!(workspace.read(".lab/builds"), "built\n");
}

#[test]
fn a_test_fails_without_the_program() {
    let workspace = shop::cloned();
    let mut node = Command::new("node");
    node.arg("tests/replay/round.test.mjs").current_dir(workspace.root()).env("TRACEPIN", workspace.path("absent"));
    Run::of(&mut node).exits(1).says("set TRACEPIN");
}
