//! Bundles that only a server has. Their stored copies could never fail a test, so each run uses a fetched one.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;
use tracepin_format::config::{Config, Mode};
use tracepin_format::files;
use tracepin_format::fixture::{Fixtures, Manifest, Map, Recording};
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::site::{RecordedScript, ScriptGoal, Site};
use tracepin_instrument::{Goal, for_node};

use crate::copies::fetched_path;
use crate::hashes::Build;
use crate::keys::{key_of, url_of};
use crate::site::has_vite_config;

/// The keys of the bundles to fetch before a run.
pub fn keys(manifest: &Manifest, map: &Map) -> Vec<String> {
    sites(manifest).flat_map(|site| wanted(manifest, map, site)).collect()
}

/// Whether a browser gets the scripts as they are on disk. A server may compile them, and plain files may move to Vite.
pub fn is_plain(workspace: &Workspace, fixtures: &Fixtures) -> Result<bool> {
    let has_vite = has_vite_config(workspace) && Config::load(workspace)?.app.mode != Some(Mode::Static);
    Ok(!has_vite && keys(&fixtures.manifest, &fixtures.map).is_empty())
}

/// Stores today's text of those bundles, and of the modules that they have come to import. `get` asks the server for a
/// path, and is told the recorded encoding.
pub fn fetch(
    workspace: &Workspace,
    manifest: &Manifest,
    map: &Map,
    get: impl Fn(&str, Option<&str>) -> Result<Option<String>>,
) -> Result<()> {
    for site in sites(manifest) {
        let mut keys = wanted(manifest, map, site);
        if keys.is_empty() {
            continue;
        }
        let get = |build: &Build, key: &str| get(&build.today(key), site.encodings.get(key).map(String::as_str));
        let build = Build::find(site, |build, key| if key.starts_with('/') { get(build, key) } else { Ok(None) })?;
        for key in &keys {
            // A server may keep the files of earlier builds.
            if let Some(page) = site.pages.iter().find(|page| page.scripts.contains(key))
                && key.starts_with('/')
                && !build.has_found(key)
            {
                bail!(
                    "the page {} names no build of {key}, so today's is not known\nhelp: if the page needs a login, set \
                     `build` and `root` under [app] in {CONFIG} to where the bundle is made, and run `tracepin pin`",
                    page.key
                );
            }
        }
        let mut seen: FxHashSet<String> = site.scripts.iter().map(|script| script.key.clone()).collect();
        // Vite gives some modules only after the one that imports them, so the roots go first.
        keys.sort_by_key(|key| site.scripts.iter().any(|script| script.key == *key && !script.imported));
        while let Some(key) = keys.pop() {
            let text = get(&build, &key)?.map(|text| build.as_recorded(text));
            store(workspace, &key, text.as_deref())?;
            let is_module = site.scripts.iter().all(|script| script.key != key || script.goal == ScriptGoal::Module);
            let imported = text.filter(|_| is_module && site.root.is_none()).map(|text| imports(&key, &text));
            for next in imported.into_iter().flatten().map(|key| site.after_redirects(key)) {
                let was_due = keys.extract_if(.., |due| *due == next).count() > 0;
                if was_due || seen.insert(next.clone()) {
                    keys.push(next);
                }
            }
        }
    }
    Ok(())
}

/// The keys of the modules on the app's origin that a module imports.
fn imports(key: &str, text: &str) -> Vec<String> {
    let Ok(unit) = for_node(text, key, Goal::Module, 0, &[]) else { return Vec::new() };
    let Some(base) = url_of(key) else { return Vec::new() };
    let paths = unit.requests.iter().chain(&unit.lazy_requests).filter(|specifier| specifier.starts_with(['.', '/']));
    paths.filter_map(|path| Some(key_of(&base.join(path).ok()?))).filter(|key| key.starts_with('/')).collect()
}

fn sites(manifest: &Manifest) -> impl Iterator<Item = &Site> {
    manifest.recordings.iter().map(|recording| &recording.site)
}

fn wanted(manifest: &Manifest, map: &Map, site: &Site) -> Vec<String> {
    let scripts = site.scripts.iter().filter(|script| is_served(manifest, script));
    scripts.map(|script| script.key.clone()).filter(|key| !map.replaced.contains_key(key)).collect()
}

/// Keeps today's text for the next run; none if the server no longer has it.
pub fn store(workspace: &Workspace, key: &str, text: Option<&str>) -> Result<()> {
    let path = workspace.path(fetched_path(key));
    match text {
        Some(text) => files::write(&path, text),
        None if path.exists() => Ok(std::fs::remove_file(path)?),
        None => Ok(()),
    }
}

/// A recording's site, in which no bundle is read from the fixtures.
pub fn live_site(fixtures: &Fixtures, recording: &Recording) -> Site {
    let mut site = recording.site.clone();
    for script in site.scripts.iter_mut().filter(|script| is_served(&fixtures.manifest, script)) {
        let is_replaced = fixtures.map.replaced.contains_key(&script.key);
        script.file = Some(if is_replaced { script.key.clone() } else { fetched_path(&script.key) });
    }
    site
}

fn is_served(manifest: &Manifest, script: &RecordedScript) -> bool {
    let is_bundle = script.file.is_none() && manifest.bundles.contains(&script.key);
    if manifest.app.mode == Some(Mode::Dev) { script.compiled } else { is_bundle }
}
