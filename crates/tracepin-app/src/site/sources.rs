//! The app's files as far as they can be told without serving it.

use anyhow::Result;
use tracepin_format::config::Config;
use tracepin_format::layout::{STATES, Workspace};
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
