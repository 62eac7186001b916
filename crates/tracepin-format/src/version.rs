//! The two versions that every stored file carries.
//!
//! Every earlier version opens, since users cannot record again. So far none needs to be rewritten for that: version 2
//! only adds optional fields, and a tape or a boot says by its own `version` which rules it has the data for. A change
//! that cannot be made so gets its migration here, between [`Format::check`] and the reader.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

/// A kind of stored file, and the versions of it that this binary reads and writes.
#[derive(Debug, Clone, Copy)]
pub struct Format {
    name: &'static str,
    schema: u32,
    support: u32,
}

pub const TRACE: Format = Format { name: "tracepin.trace-record", schema: 1, support: 2 };
pub const FIXTURE: Format = Format { name: "tracepin.replay-fixture", schema: 1, support: 2 };
pub const REPORT: Format = Format { name: "tracepin.verify-report", schema: 1, support: 1 };

/// Flattened into the head of a stored file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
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
        if found.schema_version == current.schema_version && (1..=self.support).contains(&found.support_version) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_released_version_opens_and_no_other() {
        let check = |support_version| FIXTURE.check(&Version { support_version, ..FIXTURE.current() }, "a.json");
        assert!(check(1).is_ok() && check(2).is_ok());
        assert!(check(3).unwrap_err().to_string().contains("upgrade tracepin"));
        assert!(check(0).unwrap_err().to_string().contains("no tracepin release wrote it"));
        assert!(FIXTURE.check(&TRACE.current(), "a.json").is_err());
    }
}
