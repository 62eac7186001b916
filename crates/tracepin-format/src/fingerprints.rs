//! The hash of each test file as a tool wrote it.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use camino::{Utf8Component, Utf8Path};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const FINGERPRINTS: &str = "tests/.seed-fingerprints.json";
const SCHEMA: &str = "shibuk-seed-fingerprints/v1";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stored {
    schema_version: String,
    pub scaffolds: BTreeMap<String, String>,
    /// Other tools write this file too.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Default for Stored {
    fn default() -> Self {
        Self { schema_version: SCHEMA.into(), scaffolds: BTreeMap::new(), rest: Map::new() }
    }
}

pub fn parse(text: &str) -> Result<Stored> {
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
