//! Loads today's code for the tables.

use anyhow::{Result, bail};
use tracepin_app::candidate::Loaded;
use tracepin_app::{refresh, site};
use tracepin_format::config::{Config, Mode};
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::Workspace;

use crate::code::{Code, Sources};
use crate::tables::Tables;

/// Builds the app, if it has a build, and tells whether it has.
pub fn refresh(workspace: &Workspace) -> Result<bool> {
    if Manifest::exists(workspace) {
        return refresh::refresh(workspace);
    }
    let app = Config::load(workspace)?.app;
    site::build(workspace, &app)?;
    Ok(app.build.is_some() || app.mode == Some(Mode::Preview))
}

pub fn load(workspace: &Workspace, flags: &[String], tables: &Tables) -> Loaded<Code> {
    let named = tables.named();
    let (bundles, page) = site::sources(workspace, flags, &named)?;
    if bundles.is_empty() {
        bail!("no bundle is named\nhelp: pass --bundle=<path>, or set `bundles` in tracepin.toml");
    }
    // A pinned bundle may have been split since, and a table follows its function.
    let may_be_gone = |bundle: &String| {
        named.contains(bundle) || Manifest::load(workspace).is_ok_and(|manifest| manifest.bundles.contains(bundle))
    };
    let is_needed = |bundle: &String| (tables.is_empty() || !flags.is_empty()) && !may_be_gone(bundle);
    if let Some(bundle) = bundles.iter().find(|bundle| !workspace.path(bundle).is_file() && is_needed(bundle)) {
        bail!("there is no bundle at {bundle}\nhelp: its path is relative to the workspace; is the app built?");
    }
    Code::load(workspace, &Sources { bundles, page }, &named)
}
