//! The bodies of responses, each under its SHA-256. What a live run got may hold secrets, and stays in memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use tracepin_format::files;
use tracepin_format::layout::Workspace;
use tracepin_format::seal::Seal;
use tracepin_format::seals::Seals;
use tracepin_process::locked;

pub struct Bodies {
    known: Mutex<HashMap<String, Arc<[u8]>>>,
    pinned: Seals,
    captured: Seals,
}

impl Bodies {
    pub fn new(workspace: &Workspace) -> Self {
        Self { known: Mutex::default(), pinned: Seals::pinned(workspace), captured: Seals::captured(workspace) }
    }

    pub fn put(&self, bytes: Vec<u8>) -> String {
        let sha256 = files::digest(&bytes);
        locked(&self.known).entry(sha256.clone()).or_insert_with(|| bytes.into());
        sha256
    }

    /// Writes those that a seal needs.
    pub fn store(&self, seal: &Seal, seals: &Seals) -> Result<()> {
        let mut missing = seal.bodies().filter(|sha256| !seals.has_body(sha256));
        missing.try_for_each(|sha256| seals.save_body(sha256, &self.get(sha256)?))
    }

    pub fn get(&self, sha256: &str) -> Result<Arc<[u8]>> {
        if let Some(bytes) = locked(&self.known).get(sha256) {
            return Ok(bytes.clone());
        }
        let seals = if self.captured.has_body(sha256) { &self.captured } else { &self.pinned };
        let bytes: Arc<[u8]> = seals.body(sha256)?.into();
        locked(&self.known).insert(sha256.to_owned(), bytes.clone());
        Ok(bytes)
    }
}
