//! `tracepin.toml`: how the app boots, and the limits and tolerance of a workspace.

use std::collections::BTreeMap;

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
    /// Constants that the build puts into the sources, each as a JavaScript expression. Vite and webpack are asked for theirs.
    pub define: BTreeMap<String, String>,
    pub secrets: Secrets,
    pub limits: Limits,
    pub tolerance: Tolerance,
    pub scenes: scenes::Settings,
    /// The probes that `tracepin verify` runs. `tracepin probe <dir> record` lists them.
    pub probes: Vec<ProbeEntry>,
    /// The commands whose files `tracepin verify` checks. `tracepin files record` lists them.
    pub files: Vec<FilesEntry>,
}

/// A folder's probe files, or with `target`, `function` and `corpus` one corpus in it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProbeEntry {
    pub folder: String,
    /// The module that exports `function`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// The JSONL file of calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corpus: Option<String>,
    /// How many seconds one run may take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FilesEntry {
    pub manifest: String,
    /// The program and its arguments. `{out}` stands for a fresh folder.
    pub command: Vec<String>,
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

impl App {
    /// Whether a command makes what the pages load, so that it follows every edit to the sources.
    pub fn is_built(&self) -> bool {
        self.build.is_some() || self.serve.is_some() || matches!(self.mode, Some(Mode::Preview | Mode::Dev))
    }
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
    /// Fields of JSON whose values are replaced, each by its name or by the end of its path: `email`, `user.phone`.
    pub fields: Vec<String>,
    /// The names of cookies, headers, fields and variables that look secret and are not. Their values are stored.
    pub public: Vec<String>,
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
        if path.exists() { Self::parse(&files::read_written(&path)?) } else { Ok(Self::default()) }
    }

    /// Puts an entry in the list `[[name]]`, in the place of one that has the same values for `keys`.
    /// The rest of the file stays as it is.
    pub fn list(workspace: &Workspace, name: &str, entry: &impl Serialize, keys: &[&str]) -> Result<()> {
        let path = workspace.path(CONFIG);
        let text = if path.exists() { files::read_written(&path)? } else { String::new() };
        let mut document: toml_edit::DocumentMut = text.parse()?;
        let entry = toml::to_string(entry)?.parse::<toml_edit::DocumentMut>()?.as_table().clone();

        let written = document.remove(name).and_then(|item| item.into_array_of_tables().ok());
        let mut list = written.unwrap_or_default();
        let is_same = |table: &toml_edit::Table, key: &&str| {
            table.get(key).and_then(|item| item.as_str()) == entry.get(key).and_then(|item| item.as_str())
        };
        if !list.iter().any(|table| keys.iter().all(|key| is_same(table, key))) {
            list.push(toml_edit::Table::new());
        }
        for table in list.iter_mut().filter(|table| table.is_empty() || keys.iter().all(|key| is_same(table, key))) {
            table.extend(entry.iter().map(|(key, value)| (key, value.clone())));
        }
        document.insert(name, list.into());
        let edited = document.to_string();
        if Self::parse(&edited)? == Self::parse(&text)? { Ok(()) } else { files::write(&path, edited) }
    }

    /// Sets keys of a table. The rest of the file stays as it is.
    pub fn set(workspace: &Workspace, table: &str, settings: &[(&str, &str)]) -> Result<()> {
        Self::edit(workspace, |document| {
            let table = document.entry(table).or_insert(toml_edit::table());
            settings.iter().for_each(|(key, value)| table[*key] = toml_edit::value(*value));
        })
    }

    pub fn set_bundles(workspace: &Workspace, bundles: &[String]) -> Result<()> {
        Self::edit(workspace, |document| document["bundles"] = toml_edit::value(toml_edit::Array::from_iter(bundles)))
    }

    fn edit(workspace: &Workspace, change: impl FnOnce(&mut toml_edit::DocumentMut)) -> Result<()> {
        let path = workspace.path(CONFIG);
        let text = if path.exists() { files::read_written(&path)? } else { String::new() };
        let mut document = text.parse()?;
        change(&mut document);
        files::write(&path, document.to_string())
    }

    pub fn parse(text: &str) -> Result<Self> {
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
    fn listing_keeps_comments_and_replaces_the_same_entry() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = &Workspace::open(folder.path().try_into().unwrap()).unwrap();
        files::write(&workspace.path(CONFIG), "# Ours.\nbundles = ['a.js']\n").unwrap();
        let entry =
            |manifest: &str, program: &str| FilesEntry { manifest: manifest.into(), command: vec![program.into()] };
        for listed in [entry("a", "old"), entry("b", "other"), entry("a", "new")] {
            Config::list(workspace, "files", &listed, &["manifest"]).unwrap();
        }
        assert_eq!(Config::load(workspace).unwrap().files, [entry("a", "new"), entry("b", "other")]);
        assert!(files::read_text(&workspace.path(CONFIG)).unwrap().starts_with("# Ours.\nbundles = ['a.js']\n"));
    }

    #[test]
    fn misspellings_get_a_suggestion() {
        for (text, meant) in [("[limits]\ncals = 5", "calls"), ("[app]\nmode = 'preveiw'", "preview")] {
            let error = Config::parse(text).unwrap_err().to_string();
            assert!(error.contains(&format!("did you mean {meant:?}?")), "{error}");
        }
    }
}
