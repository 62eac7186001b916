//! `tracepin doctor`: checks Chrome, Node and the workspace.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use console::style;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_format::config::Config;
use tracepin_format::fixture::{Fixtures, Manifest};
use tracepin_format::layout::{CONFIG, STATES, Workspace};
use tracepin_format::states::States;

use super::{Common, Outcome};
use crate::terminal::{self, count, escape};

/// The first with `vm.constants.DONT_CONTEXTIFY` in each line of releases. Node 21 never had it.
const OLDEST_NODES: [[u32; 2]; 2] = [[20, 18], [22, 8]];

/// Check Chrome, Node and the workspace
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// The Chrome or Chromium program
    #[arg(long, env = "CHROME", value_name = "PATH")]
    chrome: Option<Utf8PathBuf>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    checks: Vec<Check>,
}

#[derive(Serialize, JsonSchema)]
struct Check {
    name: &'static str,
    ok: bool,
    message: String,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let workspace = &args.common.open()?;
    let results = [
        ("node", node()),
        ("chrome", chrome(args.chrome)),
        ("config", config(workspace)),
        ("states", states(workspace)),
        ("fixtures", fixtures(workspace)),
    ];
    let checks = results.map(|(name, result)| Check {
        name,
        ok: result.is_ok(),
        message: result.unwrap_or_else(|error| terminal::describe(&error)),
    });
    for Check { name, ok, message } in &checks {
        let mark = if *ok { style("ok  ").green() } else { style("FAIL").red().bold() };
        let lines: Vec<_> = message.lines().map(escape).collect();
        eprintln!("{} {name:9}{}", mark.for_stderr(), lines.join(&format!("\n{:14}", "")));
    }
    Ok(Outcome::clean_if(checks.iter().all(|check| check.ok), Output { checks: checks.into() }))
}

fn version_of(program: &OsStr) -> Option<String> {
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

fn node() -> Result<String> {
    const HELP: &str = "help: install Node 20.18, 22.8 or later from https://nodejs.org";
    let version = version_of("node".as_ref()).with_context(|| format!("Node was not found on the PATH\n{HELP}"))?;
    let mut numbers = version.trim_start_matches('v').split('.').map(|number| number.parse().unwrap_or(0));
    let found = [(); 2].map(|()| numbers.next().unwrap_or(0));
    let [older, newer] = OLDEST_NODES;
    ensure!(found >= newer || found[0] == older[0] && found >= older, "Node {version} is too old\n{HELP}");
    Ok(version)
}

fn chrome(named: Option<Utf8PathBuf>) -> Result<String> {
    let program = tracepin_browser::chrome::find(named.as_deref())?;
    let version = version_of(program.as_os_str()).with_context(|| {
        format!("{} does not run\nhelp: reinstall it, or name another with --chrome or $CHROME", program.display())
    })?;
    Ok(format!("{version}, at {}", program.display()))
}

fn config(workspace: &Workspace) -> Result<String> {
    Config::load(workspace)?;
    Ok(if workspace.path(CONFIG).exists() { CONFIG.into() } else { format!("no {CONFIG}, so the defaults apply") })
}

fn states(workspace: &Workspace) -> Result<String> {
    if !workspace.path(STATES).exists() {
        return Ok(format!("no {STATES}, so capture records the boot alone"));
    }
    Ok(format!("{} in {STATES}", count(States::load(workspace)?.states.len(), "state")))
}

fn fixtures(workspace: &Workspace) -> Result<String> {
    if !Manifest::exists(workspace) {
        return Ok("none yet; `tracepin pin` makes them".into());
    }
    let fixtures = Fixtures::load(workspace)?;
    fixtures.manifest.recordings.iter().try_for_each(|recording| fixtures.catalog(recording).map(drop))?;
    fixtures.manifest.tapes.iter().try_for_each(|tape| fixtures.reaches(tape).map(drop))?;
    Ok(format!("{} of {}", count(fixtures.cases().count(), "case"), fixtures.manifest.bundles.join(", ")))
}
