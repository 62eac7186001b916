//! What users commit about mutants: the baseline, and those that they have marked as equivalent.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::layout::Workspace;
use crate::version::{Format, Version};
use crate::{files, fixture};

pub const BASELINE: &str = ".lab/characterize/mutation-baseline.json";
pub const EQUIVALENTS: &str = ".lab/characterize/equivalent-mutants.json";
const BASELINE_FORMAT: Format = Format::new("tracepin.mutation-baseline", 1, 1);
const EQUIVALENTS_FORMAT: Format = Format::new("tracepin.equivalent-mutants", 1, 1);

/// A saved result that later runs must not fall behind.
#[derive(Debug, Serialize, Deserialize)]
pub struct Baseline {
    #[serde(flatten)]
    version: Version,
    /// By what was under test.
    pub suites: BTreeMap<String, Section>,
}

/// By id, each with a few words for whoever reviews a change to the file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Section {
    pub caught: BTreeMap<String, String>,
    pub missed: BTreeMap<String, String>,
}

/// Mutants that the user has judged to change nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Equivalents {
    #[serde(flatten)]
    version: Version,
    pub mutants: BTreeMap<String, Mark>,
}

/// All but the reason is for whoever reviews the mark.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mark {
    pub reason: String,
    #[serde(default)]
    pub function: Option<String>,
    #[serde(default)]
    pub diff: Vec<String>,
}

impl Baseline {
    /// Empty if none was saved.
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let stored = read(workspace, BASELINE, BASELINE_FORMAT)?;
        Ok(stored.unwrap_or_else(|| Self { version: BASELINE_FORMAT.current(), suites: BTreeMap::new() }))
    }

    pub fn save(&self, workspace: &Workspace) -> Result<()> {
        fixture::write_json(&workspace.path(BASELINE), self)
    }
}

impl Equivalents {
    /// Empty if none was marked.
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let stored = read(workspace, EQUIVALENTS, EQUIVALENTS_FORMAT)?;
        Ok(stored.unwrap_or_else(|| Self { version: EQUIVALENTS_FORMAT.current(), mutants: BTreeMap::new() }))
    }

    pub fn save(&self, workspace: &Workspace) -> Result<()> {
        fixture::write_json(&workspace.path(EQUIVALENTS), self)
    }
}

fn read<T: DeserializeOwned>(workspace: &Workspace, file: &str, format: Format) -> Result<Option<T>> {
    if !workspace.path(file).exists() {
        return Ok(None);
    }
    let text = files::read_text(&workspace.path(file))?;
    let damaged = || format!("{file} is damaged\nhelp: restore it from version control, or delete it");
    format.check(&serde_json::from_str(&text).with_context(damaged)?, file)?;
    serde_json::from_str(&text).with_context(damaged)
}
