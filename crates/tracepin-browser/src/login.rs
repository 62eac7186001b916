//! A saved login: cookies and local storage, in the form of Playwright's `storageState`.

use std::io::Write;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tracepin_format::files;
use tracepin_format::layout::Workspace;

/// Shorter values are settings such as `dark` or `true`, and hiding them would hide common words.
const SHORTEST_SECRET: usize = 12;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Login {
    pub cookies: Vec<Value>,
    pub origins: Vec<Origin>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub origin: String,
    /// `{ name, value }` objects.
    pub local_storage: Vec<Value>,
}

impl Login {
    pub fn read(workspace: &Workspace, file: &str) -> Result<Self> {
        let login = files::read_text(&workspace.path(file)).and_then(|text| {
            // Serde's own message would quote the value that it stopped at.
            serde_json::from_str(&text).map_err(|error| anyhow::anyhow!("a mistake on line {}", error.line()))
        });
        login.with_context(|| {
            format!("could not use the login {file}\nhelp: save it with `tracepin record --save-login={file}`")
        })
    }

    /// Only the user can read the file.
    pub fn write(&self, workspace: &Workspace, file: &str) -> Result<()> {
        let path = workspace.path(file);
        let attempt = || -> Result<()> {
            let folder = path.parent().unwrap_or(workspace.root());
            std::fs::create_dir_all(folder)?;
            let mut private = tempfile::NamedTempFile::new_in(folder)?;
            private.write_all(&serde_json::to_vec_pretty(self)?)?;
            private.persist(&path)?;
            Ok(())
        };
        attempt().with_context(|| format!("could not write {path}"))
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let items = self.cookies.iter().chain(self.origins.iter().flat_map(|origin| &origin.local_storage));
        items.filter_map(|item| item["value"].as_str()).filter(|value| value.len() >= SHORTEST_SECRET)
    }
}
