//! `cargo xtask <task>`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use xshell::Shell;
use xtask::package::Platform;
use xtask::{apps, bench, checks, demo, idl, package, setup};

const USAGE: &str = "usage: cargo xtask <task>
  test [ARGS]  build tracepin and run every test; ARGS go to `cargo test`
  lint         rustfmt, clippy, ESLint and tsc
  idl          write the tables of the host's members again from Web IDL
  demo         pin a small app, rewrite it, slip a bug in, and renew its tests
  package      make the npm tarballs for this platform, or for --target=<triple>
  apps [NAME]  pin real libraries from npm, and tell how much of each got tests
  bench [PART] measure speed against other tools; by default, every part. --app=<folder> names the app";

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
        [task] if task == "idl" => idl::write_table(shell),
        [task] if task == "demo" => show_demo(shell),
        [task] if task == "package" => make_packages(shell, Platform::here()?),
        [task, flag]
            if task == "package"
                && let Some(target) = flag.strip_prefix("--target=") =>
        {
            make_packages(shell, Platform::of(target)?)
        }
        [task, rest @ ..] if task == "apps" => apps::run(shell, rest),
        [task, rest @ ..] if task == "bench" => bench::run(shell, rest),
        _ => bail!("there is no such task\n{USAGE}"),
    }
}

fn show_demo(shell: &Shell) -> Result<()> {
    setup::node(shell)?;
    setup::chrome(shell)?;
    let (binary, folder) = (setup::build(shell)?, setup::target(shell).join("demo"));
    shell.remove_path(&folder)?;
    demo::walk(shell, &binary, &folder)?;
    eprintln!("\nThe app and its tests are in {}.", folder.display());
    Ok(())
}

fn make_packages(shell: &Shell, platform: Platform) -> Result<()> {
    setup::node(shell)?;
    let tarballs = package::pack(shell, platform, &platform.build(shell)?, &setup::target(shell).join("npm"))?;
    let tarballs: Vec<_> = tarballs.iter().map(|path| path.display().to_string()).collect();
    eprintln!("Install them with: npm install --save-dev {}", tarballs.join(" "));
    Ok(())
}
