//! Finds the project's own bundler, and asks it for its settings. A config is a program, so only running it tells.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;
use tracepin_format::bundler::{Bundler, Question, Settings};
use tracepin_format::config::Config;
use tracepin_format::files;
use tracepin_format::layout::{CONFIG, PACKAGES, Workspace};
use tracepin_node::Runtime;
use tracepin_process::{Ending, Process};

const VITE_CONFIGS: [&str; 6] =
    ["vite.config.js", "vite.config.mjs", "vite.config.ts", "vite.config.cjs", "vite.config.mts", "vite.config.cts"];
const WEBPACK_CONFIGS: [&str; 3] = ["webpack.config.js", "webpack.config.mjs", "webpack.config.cjs"];

/// A bundler that the workspace has a config for.
pub struct Project<'a> {
    workspace: &'a Workspace,
    pub bundler: Bundler,
    config: Utf8PathBuf,
}

/// The files that decide which bundler is found, and what it is asked.
pub fn signs() -> impl Iterator<Item = &'static str> {
    VITE_CONFIGS.into_iter().chain(WEBPACK_CONFIGS).chain(["package.json", CONFIG])
}

impl<'a> Project<'a> {
    pub fn find(workspace: &'a Workspace) -> Option<Self> {
        let with = |bundler, names: &[&str]| {
            let config = names.iter().map(|name| workspace.path(name)).find(|path| path.is_file())?;
            Some(Self { workspace, bundler, config })
        };
        with(Bundler::Vite, &VITE_CONFIGS).or_else(|| with(Bundler::Webpack, &WEBPACK_CONFIGS))
    }

    pub fn vite(workspace: &'a Workspace) -> Option<Self> {
        Self::find(workspace).filter(|project| project.bundler == Bundler::Vite)
    }

    /// None if the bundler is not installed.
    pub fn settings(&self, config: &Config, is_dev_server: bool) -> Result<Option<Settings>> {
        let Some(package) = self.package() else { return Ok(None) };
        let runtime = Runtime::unpack()?;
        let question = Question {
            bundler: self.bundler,
            package,
            config: self.config.clone(),
            mode: self.mode(config).filter(|_| !is_dev_server),
            is_dev_server,
            answer: runtime.folder().join("settings.json"),
        };
        let mut command = runtime.command(&[], "bundler/ask.js");
        command.arg(serde_json::to_string(&question)?).current_dir(self.workspace.root()).env("NO_COLOR", "1");
        let mut process = Process::spawn(Ending::Politely, |_| command).context("could not start Node")?;
        process.close_input();

        let name = self.workspace.relative(&self.config);
        let limit = config.limits.start_seconds;
        match process.wait(Duration::from_secs(limit)) {
            Some(status) if status.success() => {}
            Some(_) => bail!("{name} does not load{}\nhelp: fix it, so that the app builds", process.last_words()),
            None => {
                bail!("{name} did not load within {limit}s\nhelp: raise `start_seconds` under [limits] in {CONFIG}")
            }
        }
        let answer = serde_json::from_str(&files::read_text(&question.answer)?);
        answer.with_context(|| format!("the settings in {name} are not understood"))
    }

    fn package(&self) -> Option<Utf8PathBuf> {
        let name = match self.bundler {
            Bundler::Vite => "vite",
            Bundler::Webpack => "webpack",
        };
        self.workspace.root().ancestors().map(|folder| folder.join(PACKAGES).join(name)).find(|path| path.is_dir())
    }

    /// The `--mode` in the build command, or in the script of `package.json` that it runs.
    fn mode(&self, config: &Config) -> Option<String> {
        let command = config.app.build.as_deref()?;
        mode_in(command).or_else(|| {
            let package = files::read_text(&self.workspace.path("package.json")).ok()?;
            let package: serde_json::Value = serde_json::from_str(&package).ok()?;
            command.split_whitespace().skip(1).find_map(|word| mode_in(package["scripts"][word].as_str()?))
        })
    }
}

fn mode_in(command: &str) -> Option<String> {
    let words = command.split([' ', '=']).filter(|word| !word.is_empty());
    let mode = words.skip_while(|word| *word != "--mode").nth(1)?;
    Some(mode.trim_matches(['"', '\'']).into())
}
