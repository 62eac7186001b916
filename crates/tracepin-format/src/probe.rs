//! The stored results of one probe or corpus.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use camino::Utf8Path;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::case::ProbeResult;
use crate::files;
use crate::json::Raw;
use crate::report::Hits;
use crate::version::Format;

pub const FORMAT: Format = Format::new("tracepin.probe-result", 1, 1);

// `Version` is spelled out, because serde cannot flatten beside a raw value.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    schema_version: String,
    support_version: u32,
    pub name: String,
    /// The probe's file name. A corpus has none.
    pub probe: Option<String>,
    /// Of `results`, without the white space between its tokens.
    pub sha256: String,
    pub masked: Hits,
    pub results: Raw<Vec<ProbeResult>>,
}

impl Recording {
    pub fn new(name: String, probe: Option<String>, masked: Hits, results: Raw<Vec<ProbeResult>>) -> Self {
        let crate::version::Version { schema_version, support_version } = FORMAT.current();
        Self { schema_version, support_version, name, probe, sha256: digest(results.get()), masked, results }
    }

    pub fn load(path: &Utf8Path) -> Result<Self> {
        const HELP: &str = "help: restore it from version control, or delete it and record the unchanged code again";
        let (text, damaged) = (files::read_text(path)?, || format!("{path} is damaged\n{HELP}"));
        FORMAT.check(&serde_json::from_str(&text).with_context(damaged)?, path.as_str())?;
        let recording: Self = serde_json::from_str(&text).with_context(damaged)?;
        ensure!(recording.sha256 == digest(recording.results.get()), "{path} does not match its SHA-256\n{HELP}");
        Ok(recording)
    }

    pub fn threw(&self) -> bool {
        let results: Vec<BTreeMap<String, IgnoredAny>> = serde_json::from_str(self.results.get()).unwrap_or_default();
        results.iter().any(|result| result.contains_key("threw"))
    }
}

/// A formatter, or a checkout that changes line ends, leaves this as it is.
fn digest(json: &str) -> String {
    let (mut in_string, mut is_escaped) = (false, false);
    let is_kept = |&byte: &u8| {
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        in_string || !byte.is_ascii_whitespace()
    };
    files::digest(json.bytes().filter(is_kept).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_white_space_inside_strings_is_hashed() {
        assert_eq!(digest("[ \"a\\\" \\\\\",\r\n 1 ]"), files::digest(r#"["a\" \\",1]"#));
    }
}
