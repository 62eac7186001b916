//! Finds the programs that the tasks need, installs those that it can, and builds tracepin.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use xshell::{Shell, cmd};

const OLDEST_NODE: [u32; 2] = [20, 18];

/// What is found is passed on as `$CHROME`, so this list need not equal tracepin's own.
const CHROMES: [&str; 5] = [
    "chromium",
    "google-chrome",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

pub fn node(shell: &Shell) -> Result<()> {
    let [major, minor] = OLDEST_NODE;
    let help = format!("help: install Node.js {major}.{minor} or later, with npm, from https://nodejs.org");
    let Ok(version) = cmd!(shell, "node --version").read() else { bail!("Node.js was not found\n{help}") };
    let numbers = version.trim_start_matches('v').split('.').map(|number| number.parse().unwrap_or(0));
    ensure!(numbers.ge(OLDEST_NODE), "Node.js {version} is too old\n{help}");
    Ok(())
}

/// On Windows it is `npm.cmd`, which its bare name does not start.
pub fn npm() -> Result<PathBuf> {
    which::which("npm").context("npm was not found\nhelp: it comes with Node.js, from https://nodejs.org")
}

/// Installs packages, each as `name@version`, in a folder that does not have them yet.
pub fn npm_install(shell: &Shell, folder: &Path, packages: &[&str]) -> Result<()> {
    let (npm, marks) = (npm()?, folder.join("node_modules/.installed"));
    let marks = || packages.iter().map(|package| marks.join(package));
    if !marks().all(|mark| mark.exists()) {
        cmd!(shell, "{npm} install --silent --no-audit --no-fund --save-exact --prefix {folder} {packages...}")
            .run()?;
        marks().try_for_each(|mark| shell.write_file(mark, ""))?;
    }
    Ok(())
}

/// Installs the root package's tools, unless they came from this very lock file.
pub fn npm_tools(shell: &Shell) -> Result<()> {
    const INSTALLED_FROM: &str = "node_modules/.installed-from.json";
    node(shell)?;
    let lock = shell.read_file("package-lock.json")?;
    if shell.read_file(INSTALLED_FROM).ok().as_ref() != Some(&lock) {
        shell.cmd(npm()?).arg("ci").run()?;
        shell.write_file(INSTALLED_FROM, lock)?;
    }
    Ok(())
}

fn is_chrome_named(shell: &Shell) -> bool {
    shell.var_os("CHROME").is_some_and(|named| !named.is_empty())
}

pub fn chrome(shell: &Shell) -> Result<()> {
    if is_chrome_named(shell) {
        return Ok(());
    }
    let find = || CHROMES.iter().find_map(|name| which::which(name).ok());
    let help = "install Google Chrome or Chromium (`brew install --cask google-chrome`, `dnf install chromium`), \
                or set $CHROME to the program";
    if find().is_none() {
        install(shell, &["chromium"], "Chrome", help)?;
    }
    shell.set_var("CHROME", find().with_context(|| format!("Chrome was not found\nhelp: {help}"))?);
    Ok(())
}

/// Most tests are faster in Chrome's headless shell, which Debian has. A browser that `$CHROME` names gets them all.
pub fn browsers(shell: &Shell) -> Result<()> {
    const SHELL: &str = "chromium-headless-shell";
    if is_chrome_named(shell) {
        return Ok(());
    }
    chrome(shell)?;
    let is_offered = || cmd!(shell, "apt-cache show {SHELL}").quiet().ignore_stderr().read().is_ok();
    if which::which(SHELL).is_err() && is_offered() {
        install(shell, &[SHELL], "Chrome's headless shell", "set $CHROME, and all tests run in that browser")?;
    }
    which::which(SHELL).into_iter().for_each(|program| shell.set_var("HEADLESS_SHELL", program));
    Ok(())
}

/// `tracepin record` opens a window, which its tests put on a virtual screen.
pub fn display(shell: &Shell) -> Result<()> {
    if cfg!(target_os = "linux") && ["xvfb-run", "xauth", "xdotool"].iter().any(|name| which::which(name).is_err()) {
        install(
            shell,
            &["xvfb", "xauth", "xdotool"],
            "Xvfb or xdotool",
            "install both (`dnf install xorg-x11-server-Xvfb xdotool`)",
        )?;
    }
    Ok(())
}

/// Neither Debian nor npm has a build by its makers, so one that is missing comes from conda-forge.
pub fn actionlint(shell: &Shell) -> Result<PathBuf> {
    let prefix = target(shell).join("actionlint");
    let program = which::which("actionlint").unwrap_or(prefix.join("bin/actionlint"));
    if !program.exists() {
        let help = "install it (`brew install actionlint`), or install micromamba, with which this task gets it";
        ensure!(which::which("micromamba").is_ok(), "actionlint was not found\nhelp: {help}");
        cmd!(shell, "micromamba create --quiet --yes --prefix {prefix} --channel conda-forge actionlint").run()?;
    }
    Ok(program)
}

fn install(shell: &Shell, packages: &[&str], program: &str, help: &str) -> Result<()> {
    ensure!(which::which("apt-get").is_ok(), "{program} was not found\nhelp: {help}");
    eprintln!("{program} was not found; installing it.");
    let sudo = (cmd!(shell, "id -u").read()? != "0").then_some("sudo");
    let apt = || cmd!(shell, "env {sudo...} env DEBIAN_FRONTEND=noninteractive apt-get -qq");
    // One unreachable source fails the update, though the others may have the package.
    apt().arg("update").ignore_status().run()?;
    let installed = apt().args(["install", "--yes", "--no-install-recommends"]).args(packages).run();
    installed.or_else(|error| bail!("could not install {}: {error}\nhelp: {help}", packages.join(" ")))
}

/// Builds the binary, and returns its path.
pub fn build(shell: &Shell) -> Result<PathBuf> {
    // `--examples` turns on the tests' features, so a `cargo test` after this builds no dependency again.
    cmd!(shell, "cargo build --release --workspace --bins --examples").run()?;
    Ok(target(shell).join("release/tracepin").with_extension(std::env::consts::EXE_EXTENSION))
}

/// `$TRACEPIN` names a binary to measure instead of building one.
pub fn measured_binary(shell: &Shell) -> Result<PathBuf> {
    node(shell)?;
    chrome(shell)?;
    shell.var_os("TRACEPIN").map_or_else(|| build(shell), |path| Ok(std::path::absolute(path)?))
}

pub fn target(shell: &Shell) -> PathBuf {
    shell.current_dir().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}
