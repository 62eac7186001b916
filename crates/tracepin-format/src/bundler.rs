//! What a project's own bundler says of its settings, when `runtime-js/bundler/ask.js` asks it.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bundler {
    Vite,
    Webpack,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub bundler: Bundler,
    /// The folder of its installed package.
    pub package: Utf8PathBuf,
    pub config: Utf8PathBuf,
    /// The `--mode` of the build command.
    pub mode: Option<String>,
    pub is_dev_server: bool,
    /// Where the [`Settings`] go. A config may print what it likes.
    pub answer: Utf8PathBuf,
}

/// Paths are absolute.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The folder that `/` stands for in an import.
    pub root: Option<Utf8PathBuf>,
    pub output: Option<Utf8PathBuf>,
    pub has_source_maps: bool,
    /// For each global or dotted name, the expression that takes its place.
    pub define: BTreeMap<String, String>,
    /// The first that fits counts.
    pub aliases: Vec<Alias>,
    /// Where packages are looked for, if not in `node_modules` alone.
    pub modules: Vec<String>,
    pub jsx: JsxSettings,
    /// The files that these settings come from, or would if they existed.
    pub files: Vec<Utf8PathBuf>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Alias {
    /// A regular expression for the part of a specifier that is replaced.
    pub pattern: String,
    /// It may name the pattern's groups as `$1`.
    pub replacement: String,
}

/// They go before those of `tsconfig.json`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JsxSettings {
    pub is_automatic: Option<bool>,
    pub factory: Option<String>,
    pub fragment: Option<String>,
    pub import_source: Option<String>,
}
