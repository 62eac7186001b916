//! The stored results of one probe or corpus.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tracepin_format::files;
use tracepin_format::fixture::{Opaque, write_json};
use tracepin_format::version::Format;

use crate::Options;
use crate::source::{Corpus, Source};

pub const BEFORE: &str = "before";
pub const AFTER: &str = "after";
const FORMAT: Format = Format::new("tracepin.probe-result", 1, 1);

// `Version` is spelled out, because serde cannot flatten beside a raw value.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    schema_version: String,
    support_version: u32,
    pub name: String,
    /// The probe's file name. A corpus has none.
    probe: Option<String>,
    /// Of `results`, without the white space between its tokens.
    pub sha256: String,
    pub masked: BTreeMap<String, u64>,
    pub results: Opaque,
}

impl Recording {
    pub fn new(source: &Source, name: String, masked: BTreeMap<String, u64>, results: Opaque) -> Self {
        let version = FORMAT.current();
        let probe = source.file().file_name().filter(|_| matches!(source, Source::Probe { .. })).map(Into::into);
        let (schema_version, support_version) = (version.schema_version, version.support_version);
        Self { schema_version, support_version, name, probe, sha256: digest(results.get()), masked, results }
    }

    /// Those that this run is about, by name.
    pub fn load_all(options: &Options) -> Result<BTreeMap<String, Self>> {
        let all = Self::load_folder(options.folder)?.into_iter().filter(|recording| recording.is_of(options));
        Ok(all.map(|recording| (recording.name.clone(), recording)).collect())
    }

    pub fn load_folder(folder: &Utf8Path) -> Result<Vec<Self>> {
        let entries = folder.join(BEFORE).read_dir_utf8().into_iter().flatten();
        let mut paths = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        paths.iter().filter(|path| path.extension() == Some("json")).map(|path| Self::load(path)).collect()
    }

    /// A run is about its corpus, or else about all the probes.
    pub fn is_of(&self, options: &Options) -> bool {
        let is_corpus = |corpus: &Corpus| self.probe.is_none() && corpus.function == self.name;
        options.corpus.as_ref().map_or(self.probe.is_some(), is_corpus)
    }

    pub fn threw(&self) -> bool {
        let results: Vec<BTreeMap<String, IgnoredAny>> = serde_json::from_str(self.results.get()).unwrap_or_default();
        results.iter().any(|result| result.contains_key("threw"))
    }

    fn load(path: &Utf8Path) -> Result<Self> {
        const HELP: &str = "help: restore it from version control, or delete it and record the unchanged code again";
        let (text, damaged) = (files::read_text(path)?, || format!("{path} is damaged\n{HELP}"));
        FORMAT.check(&serde_json::from_str(&text).with_context(damaged)?, path.as_str())?;
        let recording: Self = serde_json::from_str(&text).with_context(damaged)?;
        ensure!(recording.sha256 == digest(recording.results.get()), "{path} does not match its SHA-256\n{HELP}");
        Ok(recording)
    }

    /// Refuses a name that another has. Case does not tell two files apart on every system.
    pub fn claim_name(&self, others: &[Self]) -> Result<()> {
        let is_same = |other: &&Self| other.file_name().to_lowercase() == self.file_name().to_lowercase();
        let Some(other) = others.iter().find(is_same) else { return Ok(()) };
        let [one, other] = [other, self].map(|recording| recording.probe.as_deref().unwrap_or_default());
        bail!("{one} and {other} would both be stored as {}\nhelp: give each probe a name of its own", self.file_name())
    }

    /// Refuses to put a probe's recording in place of a corpus's, or the reverse.
    pub fn claim_file(&self, folder: &Utf8Path) -> Result<()> {
        let path = self.path(folder, BEFORE);
        let is_taken = path.exists() && Self::load(&path)?.probe.is_some() != self.probe.is_some();
        let other = if self.probe.is_some() { "corpus" } else { "probe" };
        ensure!(!is_taken, "{path} is the recording of a {other}\nhelp: rename the probe, or delete that file");
        Ok(())
    }

    pub fn save(&self, folder: &Utf8Path, side: &str) -> Result<()> {
        write_json(&self.path(folder, side), self)
    }

    pub fn remove(&self, folder: &Utf8Path, side: &str) -> Result<()> {
        let path = self.path(folder, side);
        if path.exists() {
            std::fs::remove_file(&path).with_context(|| format!("could not remove {path}"))
        } else {
            Ok(())
        }
    }

    fn path(&self, folder: &Utf8Path, side: &str) -> Utf8PathBuf {
        folder.join(side).join(self.file_name())
    }

    fn file_name(&self) -> String {
        self.name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_") + ".json"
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
