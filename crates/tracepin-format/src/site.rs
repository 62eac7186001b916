//! The pages and scripts of a recording.
//!
//! A recording is named by the hash of this JSON. So a new field goes last, and is left out when it is empty.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::files;
use crate::layout::Workspace;

/// What was served when the app was recorded. With it, today's scripts can take the places of the recorded ones.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// The served folder: empty for the workspace itself, none if only a server has the files.
    pub root: Option<String>,
    pub pages: Vec<RecordedPage>,
    /// Bundles first.
    pub scripts: Vec<RecordedScript>,
    /// For each page and script of a build that hashes its file names: the names in its text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub mentions: BTreeMap<String, Vec<String>>,
    /// For each key that the server answered with a redirect: the key of the script at its end.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub redirects: BTreeMap<String, String>,
    /// What the browser decoded each page and script as, unless that is UTF-8: by its key, and by its file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub encodings: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedPage {
    pub key: String,
    pub file: Option<String>,
    /// The keys of its script tags, in the order in which they run.
    pub scripts: Vec<String>,
    /// The digest of all in it but its scripts.
    pub markup: String,
    /// The digest of the code in its attributes. None if it has none, and in version 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handlers: Option<String>,
    /// For a page that only a server has, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub import_maps: Option<ImportMaps>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportMaps {
    /// The `href` of the page's `<base>`.
    pub base: Option<String>,
    pub texts: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedScript {
    pub key: String,
    /// For an inline script, the file of its page.
    pub file: Option<String>,
    pub goal: ScriptGoal,
    pub sha256: String,
    /// Only `import` reached it, so it is part of the candidate only while something imports it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
    /// Vite's dev server made it from one of the app's sources, so each run fetches it, bundle or not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub compiled: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScriptGoal {
    #[default]
    Script,
    Module,
}

impl Site {
    /// Today's text of a file of the workspace, decoded as the browser did.
    pub fn read(&self, workspace: &Workspace, file: &str) -> anyhow::Result<String> {
        files::read_as(&workspace.path(file), self.encodings.get(file).map(String::as_str))
    }

    pub fn page(&self, key: &str) -> Option<&RecordedPage> {
        self.pages.iter().find(|page| page.key == key)
    }

    pub fn after_redirects(&self, key: String) -> String {
        self.redirects.get(&key).cloned().unwrap_or(key)
    }

    pub fn script(&self, key: &str) -> Option<&RecordedScript> {
        self.scripts.iter().find(|script| script.key == key)
    }
}
