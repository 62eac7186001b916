//! `cargo xtask <task>`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use xshell::Shell;
use xtask::checks;

const USAGE: &str = "usage: cargo xtask <task>
  test [ARGS]  build tracepin and run every test; ARGS go to `cargo test`
  lint         rustfmt, clippy, ESLint and tsc";

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[String]) -> Result<()> {
    let shell = &Shell::new()?;
    shell.change_dir(xtask::repository());
    match args {
        [task, rest @ ..] if task == "test" => checks::test(shell, rest),
        [task] if task == "lint" => checks::lint(shell),
        _ => bail!("there is no such task\n{USAGE}"),
    }
}
