//! `cargo xtask test` and `cargo xtask lint`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::setup;

pub fn test(shell: &Shell, args: &[String]) -> Result<()> {
    setup::node(shell)?;
    setup::browsers(shell)?;
    setup::display(shell)?;
    setup::build(shell)?;
    // Tests often wait for Chrome, so one more than there are cores keeps those busy.
    let threads = std::thread::available_parallelism()?.get() + 1;
    let test = cmd!(shell, "cargo test --release --workspace --no-fail-fast {args...}");
    Ok(test.env("RUST_TEST_THREADS", threads.to_string()).run()?)
}

/// Runs every linter even after one fails, so that one run shows all findings.
pub fn lint(shell: &Shell) -> Result<()> {
    setup::npm_tools(shell)?;
    let (actionlint, workflows) = (setup::actionlint(shell)?, workflows(shell));
    let linters = [
        ("rustfmt", cmd!(shell, "cargo fmt --all --check")),
        // The release profile shares its build scripts and macros with the tests.
        ("clippy", cmd!(shell, "cargo clippy --release --workspace --all-targets -- -D warnings")),
        ("Prettier", cmd!(shell, "node node_modules/prettier/bin/prettier.cjs --check runtime-js tests/runtime")),
        ("ESLint", cmd!(shell, "node node_modules/eslint/bin/eslint.js --max-warnings=0")),
        ("tsc", cmd!(shell, "node node_modules/typescript/bin/tsc --checkJs")),
        ("actionlint", cmd!(shell, "{actionlint} {workflows...}")),
    ];
    let failed: Vec<_> = linters.iter().filter(|(_, linter)| linter.run().is_err()).map(|(name, _)| *name).collect();
    ensure!(failed.is_empty(), "{} failed", failed.join(", "));
    Ok(())
}

/// Those that users copy, and the project's own.
fn workflows(shell: &Shell) -> Vec<PathBuf> {
    ["docs/workflows", ".github/workflows"].iter().flat_map(|folder| shell.read_dir(folder)).flatten().collect()
}
