//! A saved login: cookies and local storage, in the form of Playwright's `storageState`.

use std::io::Write;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::files;
use crate::layout::Workspace;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Login {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<Origin>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// May stand in place of `domain` and `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// In seconds since 1970. One that lasts for the session has -1, or nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
    pub http_only: bool,
    pub secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub origin: String,
    pub local_storage: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    pub name: String,
    pub value: String,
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

    /// The value of each cookie and of each stored item.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        let stored = self.origins.iter().flat_map(|origin| &origin.local_storage).map(|item| item.value.as_str());
        self.cookies.iter().map(|cookie| cookie.value.as_str()).chain(stored)
    }
}
