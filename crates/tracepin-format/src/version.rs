//! The two versions that every stored file carries.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

/// A kind of stored file, and the versions of it that this binary reads and writes.
#[derive(Debug, Clone, Copy)]
pub struct Format {
    name: &'static str,
    schema: u32,
    support: u32,
}

pub const TRACE: Format = Format { name: "tracepin.trace-record", schema: 1, support: 1 };
pub const FIXTURE: Format = Format { name: "tracepin.replay-fixture", schema: 1, support: 1 };
pub const REPORT: Format = Format { name: "tracepin.verify-report", schema: 1, support: 1 };

/// Flattened into the head of a stored file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    /// The structure, as `name@number`.
    pub schema_version: String,
    /// The meaning: which host calls are reads, how values are encoded, and the like.
    pub support_version: u32,
}

impl Format {
    pub const fn new(name: &'static str, schema: u32, support: u32) -> Self {
        Self { name, schema, support }
    }

    pub fn current(self) -> Version {
        Version { schema_version: format!("{}@{}", self.name, self.schema), support_version: self.support }
    }

    /// Whether a file starts as one of this kind does, in any version.
    pub fn heads(self, start: &[u8]) -> bool {
        let head: String = String::from_utf8_lossy(start).split_whitespace().take(3).collect();
        head.trim_start_matches('\u{feff}').starts_with(&format!(r#"{{"schemaVersion":"{}@"#, self.name))
    }

    /// Refuses a file that this binary would misread.
    pub fn check(self, found: &Version, file: &str) -> Result<()> {
        let current = self.current();
        if *found == current {
            return Ok(());
        }
        let number =
            found.schema_version.strip_prefix(self.name).and_then(|rest| rest.strip_prefix('@')?.parse::<u32>().ok());
        let help = match number {
            Some(schema) if schema > self.schema || found.support_version > self.support => {
                "a newer tracepin wrote it; upgrade tracepin"
            }
            _ => "no tracepin release wrote it; restore it from version control, or run `tracepin pin` again",
        };
        bail!(
            "{file} is {} (support {}), and this tracepin reads {} (support {})\nhelp: {help}",
            found.schema_version,
            found.support_version,
            current.schema_version,
            current.support_version
        )
    }
}
