//! The hash of each test file as a tool wrote it. A file with another hash is the user's.

use anyhow::Result;
use camino::Utf8Path;
use tracepin_format::files;
use tracepin_format::fingerprints::{FINGERPRINTS, Stored, parse};
use tracepin_format::layout::Workspace;

use super::Summary;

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
            false => Stored::default(),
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
            Standing::Untouched => files::remove(&self.workspace.path(path))?,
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
