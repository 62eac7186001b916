//! `--auto=[<bundle>=]<entry>`: how an entry module joins the recorded pages.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use tracepin_app::program::{Binding, Program};
use tracepin_app::{LoadError, served};
use tracepin_format::config::Mode;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::site::Site;

/// The entry takes the place of each bundle that is gone. While they all still run, it runs after them.
pub fn bind(workspace: &Workspace, fixtures: &mut Fixtures, text: &str) -> Result<()> {
    let named = text.split_once('=').filter(|_| !workspace.path(text).is_file());
    let entry = workspace.relative(named.map_or(text, |(_, entry)| entry));
    if !workspace.path(&entry).is_file() {
        bail!(
            "--auto names {entry}, which does not exist\nhelp: name the module that imports the rest, relative to the workspace"
        );
    }
    let manifest = &fixtures.manifest;
    let mut replaced = fixtures.map.replaced.clone();
    replaced.retain(|_, entry| workspace.path(entry).is_file());
    let mut is_loaded = false;
    if let Some(bundle) = named.map(|(bundle, _)| workspace.relative(bundle)) {
        if !manifest.bundles.contains(&bundle) {
            bail!("{bundle} is not a recorded bundle\nhelp: the bundles are {}", manifest.bundles.join(", "));
        }
        replaced.insert(bundle, entry.clone());
    } else if let Some(recording) = manifest.recordings.first() {
        let site = served::live_site(fixtures, recording);
        let program = load_with_imported_bundles(workspace, &site, &manifest.bundles, &mut replaced, &entry);
        let loads = |name: &str| program.as_ref().map(|program| program.files.iter().any(|file| file.name == name));
        is_loaded = loads(&entry) == Some(true);
        let is_built = manifest.app.build.is_some() || manifest.app.mode == Some(Mode::Preview);
        // A module that is no longer imported has no place of its own to fill.
        let was_imported = |bundle: &str| site.scripts.iter().any(|s| s.imported && s.file.as_deref() == Some(bundle));
        let is_gone = |bundle: &str| is_built || !loads(bundle).unwrap_or_else(|| workspace.path(bundle).is_file());
        for bundle in &manifest.bundles {
            if *bundle != entry && !was_imported(bundle) && is_gone(bundle) {
                replaced.entry(bundle.clone()).or_insert_with(|| entry.clone());
            }
        }
    }
    let map = &mut fixtures.map;
    map.extra.retain(|other| workspace.path(other).is_file() && *other != entry);
    if !is_loaded && !replaced.values().any(|other| *other == entry) {
        map.extra.push(entry);
        map.extra.sort();
    }
    map.replaced = replaced;
    Ok(())
}

/// Today's code, if it loads once the entry stands in for each bundle that is gone and is still imported.
fn load_with_imported_bundles(
    workspace: &Workspace,
    site: &Site,
    bundles: &[String],
    replaced: &mut BTreeMap<String, String>,
    entry: &str,
) -> Option<Program> {
    loop {
        let binding = Binding { replaced: replaced.clone(), ..Binding::default() };
        let key = match Program::candidate(workspace, site, &binding, &[]) {
            Err(LoadError::Unresolved(import)) => import.key?,
            loaded => return loaded.ok(),
        };
        let file =
            site.script(&key)?.file.clone().filter(|file| bundles.contains(file) && !replaced.contains_key(file))?;
        replaced.insert(file, entry.into());
    }
}
