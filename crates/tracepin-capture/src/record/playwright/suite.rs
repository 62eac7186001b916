//! Runs the user's Playwright suite under the hook and the reporter of `runtime-js/playwright`, and reads what they left.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use tracepin_browser::secrets::Variables;
use tracepin_format::files;
use tracepin_format::layout::{PACKAGES, Workspace};
use tracepin_format::login::Login;
use tracepin_format::mocks::Mock;
use tracepin_format::states::Step;
use tracepin_node::Runtime;
use tracepin_process::{Ending, Process};
use url::Url;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Suite {
    pub base_url: Option<String>,
    pub servers: Vec<Server>,
    pub tests: Vec<Test>,
    /// What went wrong outside any test.
    pub errors: Vec<String>,
}

#[derive(Deserialize)]
pub struct Server {
    pub command: String,
    pub folder: Utf8PathBuf,
    pub env: BTreeMap<String, String>,
}

/// One test in one project.
#[derive(Deserialize)]
pub struct Test {
    id: String,
    pub file: Utf8PathBuf,
    pub titles: Vec<String>,
    pub failure: Option<String>,
}

/// What a test did in its browser context. Its addresses are whole, and its secrets real.
#[derive(Deserialize)]
pub struct Journey {
    pub steps: Vec<Step>,
    pub login: Login,
    /// Each tells apart a `storageState`: the one that it began with, and the one that it wrote.
    pub loads: Option<String>,
    pub saves: Option<String>,
    pub mocks: Vec<Mock>,
    refusal: Option<String>,
    /// The secrets that it took from the environment, and the passwords that its code does not spell out.
    pub variables: Variables,
    pub passwords: Vec<String>,
}

/// Playwright's own output goes to stderr.
pub fn run(workspace: &Workspace, runtime: &Runtime, arguments: &[String]) -> Result<Suite> {
    let folders = workspace.root().ancestors().map(|folder| folder.join(PACKAGES));
    let mut programs =
        folders.flat_map(|folder| ["@playwright/test", "playwright"].map(|it| folder.join(it).join("cli.js")));
    let program = programs.find(|program| program.is_file()).with_context(|| {
        format!(
            "Playwright is not installed in {}\nhelp: run `npm install` in the project that has the tests",
            workspace.root()
        )
    })?;
    files::write(&runtime.folder().join("describe.js"), tracepin_runtime::script("describe"))?;
    let hook = Url::from_file_path(runtime.script("playwright/hook.js")).ok().context("the hook has no address")?;
    let reporters = format!("--reporter=line,{}", runtime.script("playwright/reporter.js").display());

    let mut command = runtime.node();
    command.args(["--import", hook.as_str(), program.as_str(), "test"]).args(arguments).arg(reporters);
    command.current_dir(workspace.root()).env("TRACEPIN_PLAYWRIGHT", runtime.folder());
    command.stdin(Stdio::null()).stdout(std::io::stderr());
    let status = Process::spawn_as_is(Ending::Politely, command).context("could not start Node")?.wait(Duration::MAX);

    let help = "help: see that `npx playwright test` runs here";
    let Some(suite) = read::<Suite>(runtime.folder(), "suite")? else {
        bail!("Playwright ended before its tests did, with {}\n{help}", status.unwrap_or_default());
    };
    if suite.tests.is_empty() {
        bail!("Playwright ran no test: {}\n{help}", suite.errors.first().map_or("it found none", String::as_str));
    }
    Ok(suite)
}

impl Test {
    /// The inner error tells why it cannot be a state.
    pub fn journey(&self, folder: &Utf8Path) -> Result<Result<Journey, String>> {
        if let Some(failure) = &self.failure {
            return Ok(Err(failure.clone()));
        }
        Ok(match read::<Journey>(folder, &self.id)? {
            Some(Journey { refusal: Some(refusal), .. }) => Err(refusal),
            Some(journey) => Ok(journey),
            None => Err("it loads no page".into()),
        })
    }
}

fn read<T: serde::de::DeserializeOwned>(folder: &Utf8Path, name: &str) -> Result<Option<T>> {
    let path = folder.join(format!("{name}.json"));
    let parse = || {
        let text = files::read_text(&path)?;
        tracepin_browser::parse_json(&text).ok().context(
            "what Playwright did could not be read\nhelp: this is a fault in tracepin; please report it with Playwright's version",
        )
    };
    path.exists().then(parse).transpose()
}
