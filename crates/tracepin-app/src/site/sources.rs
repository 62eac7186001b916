//! The app's files as far as they can be told without serving it.

use std::collections::HashMap;

use anyhow::Result;
use tracepin_format::config::Config;
use tracepin_format::layout::{PACKAGES, STATES, Workspace};
use tracepin_format::states::States;

use super::find_entry;
use crate::bundles::{self, Bundles};

/// The served folder, and the page in it.
type Page = (String, String);

/// The bundles that a capture would take, or else `fallback`, and the page that it would open, if one is found.
pub fn sources(workspace: &Workspace, flags: &[String], fallback: &[String]) -> Result<(Vec<String>, Option<Page>)> {
    let config = Config::load(workspace)?;
    let named = bundles::named(workspace, flags, &config);
    let bundles = Bundles::new(workspace, if named.is_empty() { fallback } else { &named })?;
    let states = workspace.path(STATES).exists().then(|| States::load(workspace)).transpose()?;
    let (root, entry) = states.map_or((None, None), |states| (states.root, states.entry));
    let page = find_entry(workspace, &bundles, root.or(config.app.root).as_deref(), entry.as_deref());
    Ok((bundles.paths(), page.ok()))
}

/// The user's own files by their names: none that is hidden, installed, or ignored by git, as a build's are.
pub fn by_name(workspace: &Workspace) -> HashMap<String, Vec<String>> {
    let mut walk = ignore::WalkBuilder::new(workspace.root());
    walk.require_git(false).git_global(false).filter_entry(|entry| entry.file_name() != PACKAGES);
    let mut files = HashMap::<_, Vec<_>>::new();
    for entry in walk.build().flatten().filter(|entry| entry.path().is_file()) {
        let Some((name, path)) = entry.file_name().to_str().zip(entry.path().to_str()) else { continue };
        files.entry(name.to_owned()).or_default().push(workspace.relative(path));
    }
    files
}
