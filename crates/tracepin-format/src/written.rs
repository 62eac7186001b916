//! A manifest of what a command wrote: its files, its output and its exit code.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::report::{Hits, add_hits};
use crate::version::{Format, Version};

pub const FORMAT: Format = Format::new("tracepin.files-manifest", 1, 1);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    #[serde(flatten)]
    pub version: Version,
    /// For readers, like `revision`: a rewrite is verified with another command.
    pub command: Vec<String>,
    /// The git commit that was checked out.
    pub revision: Option<String>,
    /// The user's own masks, as regular expressions.
    pub masks: Vec<String>,
    pub exit_code: i32,
    pub stdout: Content,
    pub stderr: Content,
    /// By masked path, with `/`.
    pub files: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub kind: Kind,
    /// The permission bits in octal. A link has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(flatten)]
    pub content: Option<Content>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device, which is never opened.
    Special,
}

/// Bytes, after masking.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    pub size: u64,
    pub sha256: String,
    #[serde(default, skip_serializing_if = "Hits::is_empty")]
    pub masked: Hits,
    /// Small UTF-8 text, split at each `\n`, from which drift gets its diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<Vec<String>>,
}

impl Manifest {
    pub fn load(path: &Utf8Path) -> Result<Self> {
        let help = format!("help: restore it, or make it with `tracepin files record --manifest={path} -- <command>`");
        let text = files::read_text(path).with_context(|| format!("there is no recording\n{help}"))?;
        let malformed = || format!("{path} is not a files manifest\nhelp: restore it, or give --manifest another path");
        FORMAT.check(&serde_json::from_str(&text).with_context(malformed)?, path.as_str())?;
        serde_json::from_str(&text).with_context(malformed)
    }

    pub fn save(&self, path: &Utf8Path) -> Result<()> {
        files::write(path, serde_json::to_string_pretty(self)? + "\n")
    }

    /// How often each mask applied, over the output and all files.
    pub fn masked(&self) -> Hits {
        let contents = self.files.values().flat_map(|entry| &entry.content).chain([&self.stdout, &self.stderr]);
        let mut total = Hits::new();
        contents.for_each(|content| add_hits(&mut total, &content.masked));
        total
    }
}
