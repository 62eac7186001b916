//! Gives each finished state's trace and seal their names, and clears away what no state has.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use camino::{Utf8DirEntry, Utf8Path};
use serde_json::Value;
use tracepin_browser::secrets::{Replaced, Stored};
use tracepin_browser::session::Session;
use tracepin_browser::sink::{PARTIAL, Trace};
use tracepin_browser::visit::screenshot_path;
use tracepin_format::layout::{TRACES, Workspace};
use tracepin_format::seal::{Check, Seal};
use tracepin_format::seals::Seals;
use tracepin_format::states::States;
use tracepin_format::{files, trace};

/// What is told of a state that was reached.
#[derive(Default)]
pub struct Reached {
    pub snapshot: Value,
    pub findings: Vec<String>,
    pub warnings: Vec<String>,
    pub secrets: Replaced,
    /// The real values of those secrets.
    pub swapped: BTreeSet<String>,
    pub stored: Stored,
    pub masked: usize,
}

/// What is kept of it.
pub struct Kept {
    pub trace: Trace,
    pub seal: Option<Seal>,
    /// The scripts that it loaded, each by its file or else its key, and whether it is a bundle.
    pub scripts: BTreeSet<(String, bool)>,
}

impl Kept {
    /// `check` is how the state compares with its pinned scenes.
    pub fn commit(self, session: &Session, check: &Check) -> Result<()> {
        let seals = Seals::captured(&session.workspace);
        if let Some(seal) = &self.seal {
            session.site.bodies.store(seal, &seals)?;
        }
        // A run that is killed here must not leave a trace beside the seal of another.
        discard(&session.workspace, &check.state);
        self.seal.iter().try_for_each(|seal| seals.save(seal))?;
        seals.save_check(check)?;
        self.trace.commit()
    }
}

pub fn discard(workspace: &Workspace, state: &str) {
    let _ = std::fs::remove_file(trace::path(workspace, state));
    Seals::captured(workspace).remove(state);
}

/// The message of a state that failed, which points at its screenshot if it has one.
pub fn with_screenshot(workspace: &Workspace, state: &str, message: String, image: Option<&Vec<u8>>) -> anyhow::Error {
    let path = screenshot_path(state);
    match image.map(|image| files::write(&workspace.path(&path), image)) {
        Some(Ok(())) => anyhow::anyhow!("{message}\nnote: there is a screenshot at {path}"),
        _ => anyhow::anyhow!(message),
    }
}

/// Removes what a killed run left and, after a whole capture, the traces, seals and sources that no state has.
pub fn tidy(workspace: &Workspace, states: &States, is_whole: bool) {
    let current: HashSet<_> = states.states.iter().map(|state| trace::path(workspace, &state.id)).collect();
    for file in files_in(&workspace.path(TRACES)) {
        let is_of_state = matches!(file.path().extension(), Some("jsonl" | "png"));
        let is_orphan = is_whole && is_of_state && !current.contains(&file.path().with_extension("jsonl"));
        if is_orphan || file.file_name().ends_with(PARTIAL) {
            let _ = std::fs::remove_file(file.path());
        }
    }
    if !is_whole {
        return;
    }
    let ids: Vec<_> = states.states.iter().map(|state| state.id.as_str()).collect();
    let _ = Seals::captured(workspace).keep_only(&ids);
    let mut used = HashSet::new();
    for path in &current {
        let Ok(trace) = trace::read(path) else { return };
        used.extend(trace.pages.into_iter().map(|page| page.sha256));
        used.extend(trace.scripts.into_iter().map(|script| script.sha256));
    }
    for file in files_in(&trace::sources(workspace)) {
        if !file.path().file_stem().is_some_and(|stem| used.contains(stem)) {
            let _ = std::fs::remove_file(file.path());
        }
    }
}

fn files_in(folder: &Utf8Path) -> Vec<Utf8DirEntry> {
    folder.read_dir_utf8().into_iter().flatten().flatten().collect()
}
