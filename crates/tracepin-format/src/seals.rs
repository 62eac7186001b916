//! A folder of seals. `capture` writes one among the traces, and `generate-replay` copies from it to the fixtures.
//!
//! `<state>.json.gz` is a seal, `<state>.check.json` what the sealed run found that a capture began with, and
//! `bodies/<sha256>.gz` a served file, the body of an answer, or bytes of a tape.

use std::collections::HashSet;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use flate2::read::GzDecoder;

use crate::files;
use crate::fixture::Tape;
use crate::held_bytes::Bodies;
use crate::layout::{FIXTURES, TRACES, Workspace};
use crate::seal::{CHECK, Check, SEAL, Seal};
use crate::states::{State, States};
use crate::trace::file_stem;

const FOLDER: &str = "seals";
const BODIES: &str = "bodies";
const RESTORE: &str = "help: restore it from version control, or record again with `tracepin pin --force`";

#[derive(Debug, Clone)]
pub struct Seals {
    folder: Utf8PathBuf,
}

impl Seals {
    /// Those that users commit.
    pub fn pinned(workspace: &Workspace) -> Self {
        Self::under(&workspace.path(FIXTURES))
    }

    /// Those of the last capture.
    pub fn captured(workspace: &Workspace) -> Self {
        Self::under(&workspace.path(TRACES))
    }

    /// Those of a folder of fixtures or traces.
    pub fn under(parent: &Utf8Path) -> Self {
        Self { folder: parent.join(FOLDER) }
    }

    pub fn has(&self, state: &str) -> bool {
        self.seal_path(state).exists()
    }

    pub fn load(&self, state: &str) -> Result<Option<Seal>> {
        self.has(state).then(|| read_seal(&self.seal_path(state))).transpose()
    }

    /// Tells one seal of a state from another, as [`Check::seal`] does.
    pub fn digest(&self, state: &str) -> Option<String> {
        std::fs::read(self.seal_path(state)).ok().map(files::digest)
    }

    /// Its bodies must be stored first.
    pub fn save(&self, seal: &Seal) -> Result<()> {
        files::write(&self.seal_path(&seal.state), files::gzip(&serde_json::to_vec(seal)?)?)
    }

    pub fn remove(&self, state: &str) {
        for path in [self.seal_path(state), self.check_path(state)] {
            let _ = std::fs::remove_file(path);
        }
    }

    pub fn check(&self, state: &str) -> Result<Option<Check>> {
        let path = self.check_path(state);
        if !path.exists() {
            return Ok(None);
        }
        let text = files::read_text(&path)?;
        let damaged = || format!("{path} is damaged\nhelp: run `tracepin capture` again");
        CHECK.check(&serde_json::from_str(&text).with_context(damaged)?, path.as_str())?;
        serde_json::from_str(&text).with_context(damaged)
    }

    pub fn save_check(&self, check: &Check) -> Result<()> {
        files::write(&self.check_path(&check.state), serde_json::to_vec_pretty(check)?)
    }

    pub fn has_body(&self, sha256: &str) -> bool {
        self.body_path(sha256).exists()
    }

    pub fn body(&self, sha256: &str) -> Result<Vec<u8>> {
        let path = self.body_path(sha256);
        let read = || -> Result<Vec<u8>> {
            let mut bytes = Vec::new();
            GzDecoder::new(std::fs::File::open(&path)?).read_to_end(&mut bytes)?;
            ensure!(files::digest(&bytes) == sha256, "its content is not what its name says");
            Ok(bytes)
        };
        read().with_context(|| format!("{path} is missing or damaged\n{RESTORE}"))
    }

    pub fn bodies<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<Bodies> {
        names.map(|sha256| Ok((sha256.to_owned(), self.body(sha256)?))).collect()
    }

    pub fn save_body(&self, sha256: &str, bytes: &[u8]) -> Result<()> {
        if self.has_body(sha256) { Ok(()) } else { files::write(&self.body_path(sha256), files::gzip(bytes)?) }
    }

    /// Fills this folder for new fixtures. The `captured` states get the seals of the last capture, and the others
    /// keep those that they have among the `earlier` fixtures.
    pub fn gather(&self, workspace: &Workspace, captured: &[&str], earlier: Option<&Self>) -> Result<()> {
        let fresh = Self::captured(workspace);
        for State { id, .. } in States::load(workspace)?.states {
            // A trace from before an accepted change would bring the old expectation back.
            let is_accepted_since = |pinned: &Self| {
                let is_accepted = pinned.load(&id).is_ok_and(|seal| seal.is_some_and(|seal| seal.accepted.is_some()));
                is_accepted && fresh.check(&id).ok().flatten().is_some_and(|check| check.seal != pinned.digest(&id))
            };
            match earlier {
                Some(pinned) if !captured.contains(&id.as_str()) || is_accepted_since(pinned) => {
                    pinned.copy_to(self, &id)?
                }
                _ if captured.contains(&id.as_str()) => fresh.copy_to(self, &id)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Copies a state's seal and its bodies, if it has one.
    fn copy_to(&self, other: &Self, state: &str) -> Result<()> {
        let Some(seal) = self.load(state)? else { return Ok(()) };
        let copy = |from: Utf8PathBuf, to: Utf8PathBuf| {
            let bytes = std::fs::read(&from).with_context(|| format!("could not read {from}\n{RESTORE}"))?;
            files::write(&to, bytes)
        };
        for sha256 in seal.bodies().filter(|sha256| !other.has_body(sha256)) {
            copy(self.body_path(sha256), other.body_path(sha256))?;
        }
        copy(self.seal_path(state), other.seal_path(state))
    }

    /// Removes the seals of all other states, and the bodies that no seal needs.
    pub fn keep_only(&self, states: &[&str]) -> Result<()> {
        let kept: HashSet<_> =
            states.iter().flat_map(|state| [self.seal_path(state), self.check_path(state)]).collect();
        for path in files_in(&self.folder).filter(|path| !kept.contains(path)) {
            let _ = std::fs::remove_file(path);
        }
        self.remove_unused_bodies(&[])
    }

    /// Those that neither a seal nor one of these tapes needs.
    pub fn remove_unused_bodies(&self, tapes: &[Tape]) -> Result<()> {
        let of_tapes = tapes.iter().flat_map(|tape| &tape.bodies);
        let mut used: HashSet<_> = of_tapes.map(|sha256| self.body_path(sha256)).collect();
        for path in files_in(&self.folder).filter(|path| path.extension() == Some("gz")) {
            used.extend(read_seal(&path)?.bodies().map(|sha256| self.body_path(sha256)));
        }
        for path in files_in(&self.folder.join(BODIES)).filter(|path| !used.contains(path)) {
            let _ = files::remove(&path);
        }
        Ok(())
    }

    fn seal_path(&self, state: &str) -> Utf8PathBuf {
        self.folder.join(format!("{}.json.gz", file_stem(state)))
    }

    fn check_path(&self, state: &str) -> Utf8PathBuf {
        self.folder.join(format!("{}.check.json", file_stem(state)))
    }

    fn body_path(&self, sha256: &str) -> Utf8PathBuf {
        self.folder.with_file_name(body_file(sha256))
    }
}

/// Its path in a folder of fixtures or traces.
pub fn body_file(sha256: &str) -> String {
    format!("{FOLDER}/{BODIES}/{}.gz", file_stem(sha256))
}

fn read_seal(path: &Utf8Path) -> Result<Seal> {
    let damaged = || format!("{path} is damaged\n{RESTORE}");
    let text = files::read_gzipped(path).with_context(damaged)?;
    SEAL.check(&serde_json::from_str(&text).with_context(damaged)?, path.as_str())?;
    serde_json::from_str(&text).with_context(damaged)
}

fn files_in(folder: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    entries.map(|entry| entry.into_path()).filter(|path| path.is_file())
}
