//! What one change has replaced, in a folder: `job`, a line in `entries.jsonl` for each write, and each earlier content,
//! gzipped so that no search of the project finds it, under its SHA-256. A line is whole before its write begins.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::layout::{CACHE, CHARACTERIZE, REPORTS, TRACES, relative_to};

const JOB: &str = "job";
const ENTRIES: &str = "entries.jsonl";

/// The changes that this process is making, one for each workspace. Any thread may write for them.
static OPEN: Mutex<Vec<Arc<Open>>> = Mutex::new(Vec::new());

/// One write, with the SHA-256 of each side. A side has none where there is no file.
#[derive(Serialize, Deserialize)]
struct Entry {
    file: String,
    before: Option<String>,
    after: Option<String>,
}

struct Open {
    root: Utf8PathBuf,
    folder: Utf8PathBuf,
    entries: Mutex<File>,
    has_entries: AtomicBool,
}

/// While it lives, the writes in a workspace are noted.
pub struct Writing(Arc<Open>);

/// A journal that is no longer written to.
pub struct Journal {
    pub job: String,
    root: Utf8PathBuf,
    folder: Utf8PathBuf,
    /// Each content that a file has had, from the one before the change.
    contents: BTreeMap<String, Vec<Option<String>>>,
}

impl Writing {
    /// None if the workspace is being changed already.
    pub fn begin(root: &Utf8Path, folder: &Utf8Path, job: &str) -> Result<Option<Self>> {
        let mut all = all_open();
        if all.iter().any(|open| open.root == root) {
            return Ok(None);
        }
        let start = || {
            std::fs::create_dir_all(folder)?;
            std::fs::write(folder.join(JOB), job)?;
            File::create(folder.join(ENTRIES))
        };
        let entries = Mutex::new(start().with_context(|| format!("could not write in {folder}"))?);
        let open = Arc::new(Open { root: root.into(), folder: folder.into(), entries, has_entries: false.into() });
        all.push(open.clone());
        Ok(Some(Self(open)))
    }

    /// Tells whether anything was written.
    pub fn end(self) -> bool {
        self.0.has_entries.load(Ordering::Relaxed)
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        all_open().retain(|open| !Arc::ptr_eq(open, &self.0));
    }
}

/// Keeps what a file holds, if it is one that users commit and its workspace is being changed.
pub fn note(path: &Utf8Path, before: Option<&[u8]>, after: Option<&[u8]>) -> Result<()> {
    let owner = |open: &Arc<Open>| {
        let file = relative_to(&open.root, path);
        (path.starts_with(&open.root) && is_noted(&file)).then(|| (open.clone(), file))
    };
    let Some((open, file)) = all_open().iter().find_map(owner) else { return Ok(()) };
    let entry = Entry { file, before: before.map(files::digest), after: after.map(files::digest) };
    let line = serde_json::to_string(&entry)? + "\n";
    let keep = || {
        let mut entries = open.entries.lock().unwrap_or_else(PoisonError::into_inner);
        // Two files may have had one content, and an earlier line relies on its copy.
        let copy = entry.before.as_ref().map(|digest| open.folder.join(digest)).filter(|copy| !copy.exists());
        copy.zip(before).map_or(Ok(()), |(copy, bytes)| std::fs::write(copy, packed(bytes)?))?;
        open.has_entries.store(true, Ordering::Relaxed);
        entries.write_all(line.as_bytes())
    };
    keep().with_context(|| format!("could not keep a copy of {path} in {}", open.folder))
}

/// Notes each file that differs, for a folder that is about to be replaced by `new`.
pub fn note_folder(folder: &Utf8Path, new: &Utf8Path) -> Result<()> {
    let mut names = BTreeSet::new();
    for top in [folder, new] {
        let files = walkdir::WalkDir::new(top).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        names.extend(files.filter_map(|file| Some(file.path().strip_prefix(top).ok()?.to_str()?.to_owned())));
    }
    names.par_iter().try_for_each(|name| {
        let [before, after] = [folder, new].map(|top| std::fs::read(top.join(name)).ok());
        if before == after { Ok(()) } else { note(&folder.join(name), before.as_deref(), after.as_deref()) }
    })
}

/// Taking back a `.gitignore` would expose the traces, which stay.
fn is_noted(file: &str) -> bool {
    let path = Utf8Path::new(file);
    path.components().all(|part| matches!(part, Utf8Component::Normal(_)))
        && ![TRACES, REPORTS, CACHE].iter().any(|folder| path.starts_with(folder))
        && path.file_name() != Some(".gitignore")
}

fn packed(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    encoder.finish()
}

fn all_open() -> MutexGuard<'static, Vec<Arc<Open>>> {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Journal {
    pub fn read(root: &Utf8Path, folder: &Utf8Path) -> Result<Self> {
        // A run may have been killed before it made them.
        let read = |name: &str| {
            let path = folder.join(name);
            if path.exists() { files::read_text(&path) } else { Ok(String::new()) }
        };
        let mut contents = BTreeMap::new();
        let text = read(ENTRIES)?;
        let entries = text.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
        for Entry { file, before, after } in entries.filter(|entry| is_noted(&entry.file)) {
            contents.entry(file).or_insert_with(|| vec![before]).push(after);
        }
        Ok(Self { job: read(JOB)?, root: root.into(), folder: folder.into(), contents })
    }

    pub fn files(&self) -> Vec<String> {
        self.contents.keys().cloned().collect()
    }

    /// The files that hold what the change neither found nor wrote.
    pub fn edited_since(&self) -> Vec<String> {
        let edited = self.contents.iter().filter(|(file, contents)| !contents.contains(&self.digest_of(file)));
        edited.map(|(file, _)| file.clone()).collect()
    }

    /// Running it again does no harm, so it may be killed too.
    pub fn restore(&self) -> Result<()> {
        for (file, contents) in &self.contents {
            let path = self.root.join(file);
            match &contents[0] {
                Some(digest) => files::replace(&path, &self.earlier(digest)?)?,
                None => {
                    files::remove(&path)?;
                    let mut emptied = path.ancestors().skip(1).take_while(|folder| *folder != self.root);
                    let _ = emptied.try_for_each(std::fs::remove_dir);
                }
            }
        }
        Ok(())
    }

    /// What a write leaves that is killed before its rename.
    pub fn remove_temporary_files(&self) {
        let written = self.contents.keys().filter_map(|file| Utf8Path::new(file).parent());
        let folders: BTreeSet<_> = written.chain(Utf8Path::new(CHARACTERIZE).ancestors()).collect();
        let entries = folders.iter().filter_map(|folder| self.root.join(folder).read_dir_utf8().ok()).flatten();
        for entry in entries.flatten().filter(|entry| entry.file_name().starts_with(files::TEMPORARY)) {
            let _ = std::fs::remove_file(entry.path());
        }
    }

    fn earlier(&self, digest: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = File::open(self.folder.join(digest)).and_then(|file| GzDecoder::new(file).read_to_end(&mut bytes));
        ensure!(
            read.is_ok() && files::digest(&bytes) == digest,
            "the copies in {} are damaged\nhelp: delete that folder, and restore the tests from version control",
            self.folder
        );
        Ok(bytes)
    }

    fn digest_of(&self, file: &str) -> Option<String> {
        std::fs::read(self.root.join(file)).ok().map(files::digest)
    }
}
