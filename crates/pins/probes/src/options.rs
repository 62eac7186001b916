//! Which probes to run, and how.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use tracepin_format::config::Tolerance;
use tracepin_format::probe::Recording;

use crate::recording::load_folder;

pub struct Options<'a> {
    /// Holds the probes, and gets the recordings.
    pub folder: &'a Utf8Path,
    /// Runs instead of the probes.
    pub corpus: Option<Corpus>,
    pub tolerance: Tolerance,
    /// For one run of one probe or corpus.
    pub timeout: Duration,
}

/// An exported function, and a JSONL file of calls to it.
pub struct Corpus {
    pub target: Utf8PathBuf,
    pub function: String,
    pub cases: Utf8PathBuf,
}

impl Options<'_> {
    /// The recordings that this run is about, by name: that of its corpus, or else those of all the probes.
    pub(crate) fn recordings(&self) -> Result<BTreeMap<String, Recording>> {
        let own = load_folder(self.folder)?.into_iter().filter(|recording| self.is_about(recording));
        Ok(own.map(|recording| (recording.name.clone(), recording)).collect())
    }

    pub(crate) fn is_about(&self, recording: &Recording) -> bool {
        let is_corpus = |corpus: &Corpus| recording.probe.is_none() && corpus.function == recording.name;
        self.corpus.as_ref().map_or(recording.probe.is_some(), is_corpus)
    }
}
