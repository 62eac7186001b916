//! The last full report, kept until a file that it depends on changes.
//!
//! A test runner asks once for each test file, often from several processes at once.

use std::collections::BTreeSet;
use std::fs::File;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tracepin_format::files;
use tracepin_format::layout::{CACHE, CONFIG, FIXTURES, REPLAY_TESTS, Workspace};
use tracepin_format::report::Report;

/// Folders that hold no source of the app, or only ones that the last run names itself.
const UNWATCHED: [&str; 3] = ["node_modules", "target", "coverage"];
/// Files that decide what an import resolves to.
const RESOLUTION: [&str; 3] = ["package.json", "tsconfig.json", "jsconfig.json"];

/// The files that a report depends on.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Inputs {
    files: BTreeSet<String>,
    /// Set when a build, or code that does not load, leaves open which files matter.
    whole_workspace: bool,
}

/// A report that has just been made.
pub struct Fresh {
    /// When the first of its inputs was read.
    pub started: SystemTime,
    pub inputs: Inputs,
    pub report: Report,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    inputs: Inputs,
    digest: String,
    report: Report,
}

impl Inputs {
    pub fn whole_workspace() -> Self {
        Self { files: BTreeSet::new(), whole_workspace: true }
    }

    pub fn with(mut self, files: impl IntoIterator<Item = String>) -> Self {
        self.files.extend(files);
        self
    }

    /// Every path to look at, whether it exists or not.
    fn paths(&self, workspace: &Workspace) -> Vec<String> {
        let mut paths = self.files.clone();
        let folders = self.files.iter().flat_map(|file| camino::Utf8Path::new(file).ancestors().skip(1));
        let folders: BTreeSet<_> = folders.collect();
        paths.extend(folders.iter().flat_map(|folder| RESOLUTION.map(|name| folder.join(name).into_string())));
        paths.insert(CONFIG.into());
        for folder in [FIXTURES, if self.whole_workspace { "" } else { REPLAY_TESTS }] {
            let is_watched = |entry: &walkdir::DirEntry| {
                let name = entry.file_name().to_string_lossy();
                entry.depth() == 0
                    || !entry.file_type().is_dir()
                    || !(name.starts_with('.') || UNWATCHED.contains(&&*name))
            };
            let entries = walkdir::WalkDir::new(workspace.path(folder)).into_iter().filter_entry(is_watched).flatten();
            let files = entries.filter(|entry| !entry.file_type().is_dir());
            paths.extend(files.filter_map(|entry| Some(workspace.relative(entry.path().to_str()?))));
        }
        paths.into_iter().collect()
    }

    fn digest(&self, workspace: &Workspace) -> String {
        let content = |path: &String| {
            let path = Some(workspace.path(path)).filter(|path| path.is_file());
            path.and_then(|path| std::fs::read(path).ok()).map(files::digest)
        };
        let hashes: Vec<_> = self.paths(workspace).into_par_iter().map(|path| (content(&path), path)).collect();
        files::digest(format!("{hashes:?}{}", tool_version()))
    }

    /// When each of them that exists was last written.
    pub fn stamps(&self, workspace: &Workspace) -> Vec<SystemTime> {
        let modified = |path: &String| workspace.path(path).metadata().and_then(|file| file.modified()).ok();
        self.paths(workspace).iter().filter_map(modified).collect()
    }

    pub fn changed_since(&self, workspace: &Workspace, time: SystemTime) -> bool {
        let (stamps, now) = (self.stamps(workspace), SystemTime::now());
        stamps.iter().any(|stamp| (time..=now).contains(stamp))
    }
}

/// Changes with the fixtures, the config and the tools, and not with the app's code.
pub fn fixtures_digest(workspace: &Workspace) -> String {
    Inputs::default().digest(workspace)
}

/// Changes when tracepin or Node is replaced.
pub fn tool_version() -> String {
    let programs = [std::env::current_exe().ok(), which::which("node").ok()];
    let stamps = programs.map(|path| path?.metadata().ok().map(|file| (file.len(), file.modified().ok())));
    format!("{stamps:?}")
}

/// The report that is kept under `name`, unless its inputs have changed or it is older than `lifetime`.
pub fn shared(
    workspace: &Workspace,
    name: &str,
    lifetime: Option<Duration>,
    run: impl FnOnce() -> Result<Fresh>,
) -> Result<Report> {
    let path = workspace.path(CACHE).join(format!("{name}.json"));
    let stored = || {
        if lifetime.is_some() && Some(path.metadata().ok()?.modified().ok()?.elapsed().ok()?) > lifetime {
            return None;
        }
        let stored: Stored = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
        let report = Report { reused: stored.report.cases.len(), ..stored.report };
        (stored.inputs.digest(workspace) == stored.digest).then_some(report)
    };
    if let Some(report) = stored() {
        return Ok(report);
    }
    let _turn = lock(workspace)?;
    if let Some(report) = stored() {
        return Ok(report);
    }
    let Fresh { started, inputs, report } = run()?;
    let stored = Stored { digest: inputs.digest(workspace), inputs, report };
    // Writing the same bytes again would leave the file its old age.
    let _ = std::fs::remove_file(&path);
    // A file that was saved during the run may not be the one that ran.
    if !stored.inputs.changed_since(workspace, started) {
        files::write(&path, serde_json::to_vec(&stored)?)?;
    }
    Ok(stored.report)
}

/// Waits for a turn, which ends when the file is dropped. Every kind of run may build the app, so all share one lock.
pub fn lock(workspace: &Workspace) -> Result<File> {
    let folder = workspace.path(CACHE);
    let file = std::fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
    file.and_then(|file| file.lock().map(|()| file)).with_context(|| format!("could not lock {folder}"))
}
