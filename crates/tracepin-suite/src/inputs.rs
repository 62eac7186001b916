//! The files that a verdict depends on, and whether they have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io::Read;
use std::time::SystemTime;

use camino::Utf8Path;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tracepin_format::files;
use tracepin_format::layout::{CACHE, CONFIG, FIXTURES, REPLAY_TESTS, REPORTS, TRACES, Workspace};
use tracepin_format::ledger::LEDGER;
use tracepin_format::version::Format;

/// Files that decide what an import resolves to.
const RESOLUTION: [&str; 3] = ["package.json", "tsconfig.json", "jsconfig.json"];
/// What a run writes by itself.
const OUTPUTS: [&str; 5] = [CACHE, REPORTS, TRACES, LEDGER, ".lab/.gitignore"];
/// Marks a folder that a tool can make again, such as Cargo's `target`.
const CACHE_TAG: &str = "CACHEDIR.TAG";

/// When each file that exists was last written.
pub type Stamps = BTreeMap<String, SystemTime>;
/// What each path holds, in short. None where nothing is.
pub type Contents = BTreeMap<String, Option<String>>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    files: BTreeSet<String>,
    /// Set when a build, or code that does not load, leaves open which files matter.
    whole_workspace: bool,
}

/// When a run began to read, and which files were there then, since a deleted one leaves no stamp.
pub struct Start {
    time: SystemTime,
    files: BTreeSet<String>,
}

impl Inputs {
    pub fn whole_workspace() -> Self {
        Self { files: BTreeSet::new(), whole_workspace: true }
    }

    /// Whether they may also lie where nothing looks: among packages, outside the workspace, or in the environment.
    pub fn are_open(&self) -> bool {
        self.whole_workspace
    }

    pub fn with(mut self, files: impl IntoIterator<Item = String>) -> Self {
        self.files.extend(files);
        self
    }

    /// Those that the run is known to have read.
    pub fn named(&self) -> &BTreeSet<String> {
        &self.files
    }

    /// Every path to look at, whether it exists or not.
    fn paths(&self, workspace: &Workspace) -> Vec<String> {
        let mut paths = self.files.clone();
        let folders: BTreeSet<_> = self.files.iter().flat_map(|file| Utf8Path::new(file).ancestors().skip(1)).collect();
        paths.extend(folders.iter().flat_map(|folder| RESOLUTION.map(|name| folder.join(name).into_string())));
        paths.insert(CONFIG.into());
        paths.extend(files_under(workspace, FIXTURES));
        paths.extend(files_under(workspace, if self.whole_workspace { "" } else { REPLAY_TESTS }));
        paths.into_iter().collect()
    }

    pub fn contents(&self, workspace: &Workspace) -> Contents {
        self.paths(workspace).into_par_iter().map(|path| (path.clone(), content(workspace, &path))).collect()
    }

    /// Changes with the content of any of them, and with the tools.
    pub fn digest(&self, workspace: &Workspace) -> String {
        files::digest(format!("{:?}{}", self.contents(workspace), tool_version()))
    }

    pub fn stamps(&self, workspace: &Workspace) -> Stamps {
        stamps_of(workspace, &self.paths(workspace))
    }

    /// The same for the code alone, which is a few files where the pins are thousands.
    pub fn code_stamps(&self, workspace: &Workspace) -> Stamps {
        stamps_of(workspace, &self.files)
    }

    /// Those that were written or deleted.
    pub fn changed_since(&self, workspace: &Workspace, start: &Start) -> Vec<String> {
        let stamps = self.stamps(workspace);
        let since = start.time..=SystemTime::now();
        let written = stamps.iter().filter(|(_, stamp)| since.contains(stamp)).map(|(file, _)| file);
        let own = start.files.iter().filter(|file| self.whole_workspace || self.files.contains(*file));
        let deleted = own.filter(|file| !stamps.contains_key(*file) && !workspace.path(file).exists());
        written.chain(deleted).cloned().collect()
    }
}

impl Start {
    /// `known` may name files that lie among packages, or outside the workspace.
    pub fn now(workspace: &Workspace, known: &Inputs) -> Self {
        let time = SystemTime::now();
        let named = known.files.iter().filter(|file| workspace.path(file).is_file()).cloned();
        Self { time, files: named.chain(files_under(workspace, "")).collect() }
    }
}

/// The hash of a file, or the names in a folder.
pub fn content(workspace: &Workspace, path: &str) -> Option<String> {
    let path = workspace.path(path);
    if let Ok(entries) = path.read_dir_utf8() {
        let names: BTreeSet<_> = entries.flatten().map(|entry| entry.file_name().to_owned()).collect();
        return Some(format!("{names:?}"));
    }
    path.is_file().then(|| std::fs::read(path).ok().map(files::digest))?
}

fn stamps_of<'a>(workspace: &Workspace, paths: impl IntoIterator<Item = &'a String>) -> Stamps {
    let stamp = |path: &String| Some((path.clone(), last_written(&workspace.path(path).metadata().ok()?)?));
    paths.into_iter().filter_map(stamp).collect()
}

/// A copy or an archive may keep a file's modification time. Nothing can keep this one.
#[cfg(unix)]
fn last_written(file: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let age = std::time::Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    Some(SystemTime::UNIX_EPOCH + age)
}

#[cfg(not(unix))]
fn last_written(file: &Metadata) -> Option<SystemTime> {
    file.modified().ok()
}

/// The user's own files under a folder of the workspace: no packages, no history, and nothing that a run writes.
pub fn files_under(workspace: &Workspace, folder: &str) -> Vec<String> {
    let outputs = OUTPUTS.map(|output| workspace.path(output));
    let is_own = |entry: &walkdir::DirEntry| {
        let is_cache = entry.file_type().is_dir() && entry.path().join(CACHE_TAG).exists();
        let is_foreign = entry.file_name() == ".git" || entry.file_name() == "node_modules" || is_cache;
        entry.depth() == 0 || !(is_foreign || outputs.iter().any(|output| output == entry.path()))
    };
    let entries = walkdir::WalkDir::new(workspace.path(folder)).follow_links(true).sort_by_file_name();
    let files = entries.into_iter().filter_entry(is_own).flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|entry| Some(workspace.relative(entry.path().to_str()?))).collect()
}

/// Changes when tracepin or Node is replaced.
pub fn tool_version() -> String {
    let programs = [std::env::current_exe().ok(), which::which("node").ok()];
    let stamps = programs.map(|path| path?.metadata().ok().map(|file| (file.len(), file.modified().ok())));
    format!("{stamps:?}")
}

/// The workspace's JSON files of one format, wherever the user keeps them. A workspace inside it has its own.
pub fn stored_as(workspace: &Workspace, format: Format) -> Vec<String> {
    let files = files_under(workspace, "");
    let nested: Vec<&str> = files.iter().filter_map(|file| file.strip_suffix(CONFIG)).collect();
    let is_nested = |file: &str| nested.iter().any(|folder| folder.ends_with('/') && file.starts_with(folder));
    let is_of_format = |file: &str| {
        let mut start = Vec::new();
        let read = std::fs::File::open(workspace.path(file)).and_then(|file| file.take(100).read_to_end(&mut start));
        read.is_ok() && format.heads(&start)
    };
    let candidates = files.iter().filter(|file| file.ends_with(".json") && !file.starts_with(FIXTURES));
    candidates.filter(|file| !is_nested(file) && is_of_format(file)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_deleted_during_a_run_has_changed_and_one_that_never_was_has_not() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(folder.path().try_into().unwrap()).unwrap();
        let files = ["read.js", "other.js"].map(|file| workspace.path(file));
        files.iter().for_each(|file| std::fs::write(file, "").unwrap());
        let start = Start::now(&workspace, &Inputs::default());
        files.iter().for_each(|file| std::fs::remove_file(file).unwrap());
        let inputs = Inputs::default().with(["read.js", "absent.js"].map(String::from));
        assert_eq!(inputs.changed_since(&workspace, &start), ["read.js"]);
    }
}
