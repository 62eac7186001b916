//! The messages of a probe's run. It has a process of its own, so that no run sees another's state.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::case::ProbeResult;
use crate::finding::Leniencies;
use crate::json::Raw;

/// What is run: a probe file, or one function over a corpus.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Source {
    Probe {
        #[schemars(with = "String")]
        probe: Utf8PathBuf,
    },
    Corpus {
        #[schemars(with = "String")]
        target: Utf8PathBuf,
        function: String,
        cases: Vec<CorpusCase>,
    },
}

impl Source {
    pub fn file(&self) -> &Utf8Path {
        let (Self::Probe { probe: file } | Self::Corpus { target: file, .. }) = self;
        file
    }
}

/// The arguments stay text, since JavaScript reads `-0` and lone surrogates as Rust does not.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CorpusCase {
    pub id: serde_json::Value,
    pub args: Option<Raw<Vec<serde_json::Value>>>,
    pub kwargs: Option<Raw<serde_json::Value>>,
}

/// It goes in a file, because the code under test may print, and it is written again at each stage.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProbeAnswer {
    pub error: Option<String>,
    pub name: Option<String>,
    pub results: Option<Raw<Vec<ProbeResult>>>,
    /// Each difference, in words.
    pub drift: Option<Vec<String>>,
    pub masked: BTreeMap<String, u64>,
    pub leniencies: Leniencies,
}
