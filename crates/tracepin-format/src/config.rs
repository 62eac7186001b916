//! `tracepin.toml`: how the app boots, and the limits and tolerance of a workspace.

use anyhow::{Result, anyhow};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::layout::{CONFIG, Workspace};
use crate::{files, scenes, schema};

/// The settings of a tracepin workspace. Every one is optional.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The version of this file's format: 1.
    pub version: Option<u32>,
    /// The scripts that get tests, as paths or globs. `--bundle` replaces them.
    pub bundles: Vec<String>,
    /// Only functions with these files or ids get tests. `--include` replaces them.
    pub include: Vec<String>,
    /// Functions with these files or ids get no tests. `--exclude` replaces them.
    pub exclude: Vec<String>,
    pub app: App,
    pub secrets: Secrets,
    pub limits: Limits,
    pub tolerance: Tolerance,
    pub scenes: scenes::Settings,
}

/// How the app is built and served.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct App {
    /// `static` serves a folder, `preview` builds and previews with Vite, `dev` runs Vite's dev server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// A shell command that builds the app.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<String>,
    /// A shell command that serves the app at `url`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub serve: Option<String>,
    /// Where the app is served, by `serve` or by a server that is already running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The folder that holds the served files, if the states file does not name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Static,
    Preview,
    Dev,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Secrets {
    /// JavaScript regular expressions. What they match is replaced before it is written.
    pub patterns: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The size of one state's trace.
    pub trace_megabytes: u64,
    /// The distinct `call` records of one state.
    pub calls: u64,
    /// The size of one script.
    pub bundle_megabytes: u64,
    /// How many brackets may be open at once in one script.
    pub bundle_nesting: u32,
    /// How long a step or a page load may take.
    #[schemars(range(min = 1))]
    pub step_seconds: u64,
    /// How long Chrome or the app's server may take to start.
    #[schemars(range(min = 1))]
    pub start_seconds: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            trace_megabytes: 50,
            calls: 25_000,
            bundle_megabytes: 50,
            bundle_nesting: 1000,
            step_seconds: 30,
            start_seconds: 60,
        }
    }
}

/// Differences that replay lets pass. There are none by default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tolerance {
    /// Numbers match if they differ by at most half a unit in this decimal place.
    pub precision: Option<u32>,
    pub masks: Vec<Mask>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
pub enum Mask {
    /// Hides the value of every property with this name.
    Key { key: String },
    /// Hides the parts of strings that this JavaScript regular expression matches.
    Pattern { pattern: String },
}

impl Config {
    /// The workspace's config; with no file, the defaults.
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let path = workspace.path(CONFIG);
        if path.exists() { Self::parse(&files::read_text(&path)?) } else { Ok(Self::default()) }
    }

    fn parse(text: &str) -> Result<Self> {
        let value = toml::from_str(text).map_err(|error| anyhow!("{CONFIG}: {}", error.to_string().trim_end()))?;
        schema::parse(value, CONFIG)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unset_limits_keep_their_defaults() {
        let config = Config::parse("[limits]\ncalls = 5\n[tolerance]\nmasks = [{ key = 'id' }]").unwrap();
        assert_eq!(config.limits, Limits { calls: 5, ..Limits::default() });
        assert_eq!(config.tolerance.masks, [Mask::Key { key: "id".into() }]);
    }

    #[test]
    fn misspellings_get_a_suggestion() {
        for (text, meant) in [("[limits]\ncals = 5", "calls"), ("[app]\nmode = 'preveiw'", "preview")] {
            let error = Config::parse(text).unwrap_err().to_string();
            assert!(error.contains(&format!("did you mean {meant:?}?")), "{error}");
        }
    }
}
