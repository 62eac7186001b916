//! Bundles that only a server has. Their stored copies could never fail a test, so each run uses a fetched one.

use anyhow::Result;
use tracepin_format::fixture::{Fixtures, Manifest, Map, Recording};
use tracepin_format::layout::{CACHE, Workspace};
use tracepin_format::{files, trace};

use crate::candidate;
use crate::program::{RecordedScript, Site};

/// The keys of the bundles to fetch before a run.
pub fn keys(manifest: &Manifest, map: &Map) -> Vec<String> {
    let sites =
        manifest.recordings.iter().filter_map(|recording| serde_json::from_value::<Site>(recording.site.clone()).ok());
    let scripts = sites.flat_map(|site| site.scripts).filter(|script| is_served(manifest, script));
    scripts.map(|script| script.key).filter(|key| !map.replaced.contains_key(key)).collect()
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
pub fn live_site(fixtures: &Fixtures, recording: &Recording) -> Result<Site> {
    let mut site = candidate::site(fixtures, recording)?;
    for script in site.scripts.iter_mut().filter(|script| is_served(&fixtures.manifest, script)) {
        let is_replaced = fixtures.map.replaced.contains_key(&script.key);
        script.file = Some(if is_replaced { script.key.clone() } else { fetched_path(&script.key) });
    }
    Ok(site)
}

fn is_served(manifest: &Manifest, script: &RecordedScript) -> bool {
    script.file.is_none() && manifest.bundles.contains(&script.key)
}

fn fetched_path(key: &str) -> String {
    format!("{CACHE}/served/{}.js", trace::file_stem(key.trim_start_matches('/')))
}
