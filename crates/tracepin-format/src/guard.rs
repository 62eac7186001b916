//! The last check before a file is written: it must not hold a secret that this process has met.
//!
//! The secrets are the process's own, so that no writer can forget to ask for them.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::io::Read;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use aho_corasick::AhoCorasick;
use anyhow::{Result, bail};
use camino::Utf8Path;
use flate2::read::GzDecoder;

use crate::inputs::SecretKind;
use crate::layout::CONFIG;

const GZIP: [u8; 2] = [0x1f, 0x8b];

static GUARD: LazyLock<Mutex<Guard>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Guard {
    /// The kind and the spellings of each secret, by its value.
    secrets: HashMap<String, (SecretKind, Vec<String>)>,
    /// The app's own pages, scripts and styles, by their SHA-256.
    code: HashMap<String, Arc<[u8]>>,
    /// None when it is out of date.
    search: Option<Arc<Search>>,
}

struct Search {
    spellings: AhoCorasick,
    /// For each spelling, its place in `secrets`.
    owners: Vec<usize>,
    secrets: Vec<(String, SecretKind)>,
}

/// From now on, no file may hold any of these spellings of a value.
pub fn forbid(value: &str, kind: SecretKind, spellings: Vec<String>) {
    let guard = &mut *guard();
    if guard.secrets.insert(value.to_owned(), (kind, spellings)).is_none() {
        guard.search = None;
    }
}

/// What the app's own code or markup spells out is no secret.
pub fn allow_all_in(sha256: &str, code: Arc<[u8]>) {
    guard().code.insert(sha256.to_owned(), code);
}

/// Fails if this content, plain or gzipped, holds a secret.
pub fn check(path: &Utf8Path, content: &[u8]) -> Result<()> {
    let Some(search) = guard().search()? else { return Ok(()) };
    let mut content = Cow::from(content);
    let mut plain = Vec::new();
    if content.starts_with(&GZIP) && GzDecoder::new(&*content).read_to_end(&mut plain).is_ok() {
        content = plain.into();
    }
    let hits = search.spellings.find_overlapping_iter(&*content);
    let found: BTreeSet<_> = hits.map(|hit| &search.secrets[search.owners[hit.pattern().as_usize()]]).collect();
    if found.is_empty() {
        return Ok(());
    }
    let mut found: Vec<_> = found.into_iter().map(Some).collect();
    let values = AhoCorasick::new(found.iter().flatten().map(|(value, _)| value))?;
    let code: Vec<_> = guard().code.values().cloned().collect();
    for hit in code.iter().flat_map(|code| values.find_overlapping_iter(&**code)) {
        found[hit.pattern().as_usize()] = None;
    }
    let Some((value, kind)) = found.into_iter().flatten().next() else { return Ok(()) };
    bail!(
        "{path} is not written, as it would hold a secret ({kind}, {} characters)\nhelp: name it with `fields` or \
         `patterns` under [secrets] in {CONFIG}, and record each state that gets it again with --refresh",
        value.chars().count()
    )
}

pub fn is_empty() -> bool {
    guard().secrets.is_empty()
}

fn guard() -> MutexGuard<'static, Guard> {
    GUARD.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Guard {
    fn search(&mut self) -> Result<Option<Arc<Search>>> {
        if self.search.is_none() && !self.secrets.is_empty() {
            let mut texts = Vec::new();
            let mut owners = Vec::new();
            let mut secrets = Vec::new();
            for (value, (kind, spellings)) in &self.secrets {
                texts.extend(spellings.iter().collect::<BTreeSet<_>>());
                owners.resize(texts.len(), secrets.len());
                secrets.push((value.clone(), *kind));
            }
            self.search = Some(Arc::new(Search { spellings: AhoCorasick::new(texts)?, owners, secrets }));
        }
        Ok(self.search.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;

    #[test]
    fn a_secret_is_refused_plain_or_gzipped_unless_the_code_spells_it_out() {
        let folder = tempfile::tempdir().unwrap();
        let path = Utf8Path::from_path(folder.path()).unwrap().join("a");
        forbid("guard 7 test", SecretKind::Token, vec!["guard 7 test".into(), "guard%207%20test".into()]);
        for content in [b"?guard%207%20test".to_vec(), files::gzip(b"a guard 7 test").unwrap()] {
            let error = files::write(&path, content).unwrap_err().to_string();
            assert!(error.contains("a secret (token, 12 characters)") && !error.contains("guard 7"), "{error}");
        }
        assert!(!path.exists());
        allow_all_in("1", b"let key = 'guard 7 test';".as_slice().into());
        files::write(&path, "guard 7 test").unwrap();
    }
}
