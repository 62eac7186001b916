//! The hash of each test file as a tool wrote it. A file with another hash is the user's.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use camino::{Utf8Component, Utf8Path};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tracepin_format::files;
use tracepin_format::layout::Workspace;

use super::Summary;

pub const FINGERPRINTS: &str = "tests/.seed-fingerprints.json";
const SCHEMA: &str = "shibuk-seed-fingerprints/v1";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    schema_version: String,
    scaffolds: BTreeMap<String, String>,
    /// Other tools write this file too.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Debug)]
pub struct Fingerprints {
    workspace: Workspace,
    stored: Stored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Absent,
    /// Byte for byte as a tool wrote it.
    Untouched,
    /// Changed since, or never written by a tool.
    Edited,
}

impl Fingerprints {
    /// With no file, there are none.
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let path = workspace.path(FINGERPRINTS);
        let stored = match path.exists() {
            true => parse(&files::read_text(&path)?)?,
            false => Stored { schema_version: SCHEMA.into(), scaffolds: BTreeMap::new(), rest: Map::new() },
        };
        Ok(Self { workspace: workspace.clone(), stored })
    }

    pub(super) fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The listed files, relative to the workspace.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.stored.scaffolds.keys().map(|key| self.workspace.relative(key))
    }

    pub fn standing(&self, path: &str) -> Standing {
        let file = self.workspace.path(path);
        let listed = self.stored.scaffolds.get(&self.key(path));
        match std::fs::read(&file) {
            _ if file.symlink_metadata().is_err() => Standing::Absent,
            Ok(bytes) if listed.is_some_and(|hash| hash.eq_ignore_ascii_case(&files::digest(&bytes))) => {
                Standing::Untouched
            }
            _ => Standing::Edited,
        }
    }

    /// Writes a test file unless it is [`Standing::Edited`], and notes which in `summary`. [`Self::save`] must follow.
    pub fn write(&mut self, path: &str, text: &str, summary: &mut Summary) -> Result<()> {
        let file = self.workspace.path(path);
        // The same text is no edit: a run may have ended between the file and the fingerprints.
        if self.standing(path) == Standing::Edited && !std::fs::read(&file).is_ok_and(|old| old == text.as_bytes()) {
            summary.skipped.push(path.into());
            return Ok(());
        }
        files::write(&file, text)?;
        self.stored.scaffolds.insert(self.key(path), files::digest(text));
        summary.written.push(path.into());
        Ok(())
    }

    /// Deletes a file if it is untouched, and tells whether it is gone.
    pub fn remove(&mut self, path: &str) -> Result<bool> {
        match self.standing(path) {
            Standing::Edited => return Ok(false),
            Standing::Untouched => std::fs::remove_file(self.workspace.path(path))?,
            Standing::Absent => {}
        }
        self.stored.scaffolds.remove(&self.key(path));
        Ok(true)
    }

    pub fn save(&self) -> Result<()> {
        let path = self.workspace.path(FINGERPRINTS);
        if self.stored.scaffolds.is_empty() && !path.exists() {
            return Ok(());
        }
        files::write(&path, serde_json::to_string_pretty(&self.stored)? + "\n")
    }

    /// Another tool may have spelled the path otherwise, as with `./`.
    fn key(&self, path: &str) -> String {
        if self.stored.scaffolds.contains_key(path) {
            return path.into();
        }
        let name = Utf8Path::new(path).file_name().unwrap_or_default();
        let is_same = |key: &&String| key.ends_with(name) && self.workspace.relative(key) == path;
        self.stored.scaffolds.keys().find(is_same).map_or(path, String::as_str).into()
    }
}

fn parse(text: &str) -> Result<Stored> {
    let help = "help: restore it from version control, or have the tool that made the scaffolds write it again";
    let stored: Stored = serde_json::from_str(text).map_err(|error| anyhow!("{FINGERPRINTS}: {error}\n{help}"))?;
    if stored.schema_version != SCHEMA {
        bail!("{FINGERPRINTS} is {}, and this tracepin reads {SCHEMA}\n{help}", stored.schema_version);
    }
    for (path, hash) in &stored.scaffolds {
        let is_inside = |part| matches!(part, Utf8Component::Normal(_) | Utf8Component::CurDir);
        if !Utf8Path::new(path).components().all(is_inside) {
            bail!("{FINGERPRINTS} lists {path}, which is not a path inside the workspace\n{help}");
        }
        if hash.len() != 64 || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            bail!("{FINGERPRINTS}: the hash of {path} is not a SHA-256 in hexadecimal\n{help}");
        }
    }
    Ok(stored)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_is_named() {
        let error = |scaffolds: &str, schema: &str| {
            parse(&format!("{{\"schemaVersion\": \"{schema}\",\n\"scaffolds\": {scaffolds}}}")).unwrap_err().to_string()
        };
        assert!(error("{", SCHEMA).contains("line 2"));
        assert!(error("{}", "other/v2").contains("is other/v2"));
        assert!(error(r#"{"../a.test.js": ""}"#, SCHEMA).contains("not a path inside"));
        assert!(error(r#"{"tests/a.test.js": "12"}"#, SCHEMA).contains("not a SHA-256"));
    }
}
