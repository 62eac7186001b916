//! What a new recording takes over of a rebind. A map and the tests' imports say where the code of one recording has gone,
//! and the next one is of the code as it is now.

use std::collections::BTreeMap;

use anyhow::Result;
use tracepin_app::subject::{self, Import, test_path};
use tracepin_app::unhashed;
use tracepin_format::files;
use tracepin_format::fixture::{self, Fixtures, MAP, Map};
use tracepin_format::layout::Workspace;
use tracepin_format::site::Site;
use tracepin_node::Progress;

use crate::test_files::{import, module_path, with_import};

/// For fixtures whose first recording is new. Sources go on standing in for its bundle only if they pass its tests.
/// Returns a warning if they do not.
pub fn renew(workspace: &Workspace, fixtures: &mut Fixtures, progress: Progress) -> Result<Option<String>> {
    let site = fixtures.manifest.recordings[0].site.clone();
    let older = &fixtures.manifest.recordings[1..];
    let mut for_older = fixtures.map.replaced.clone();
    for_older.retain(|file, _| older.iter().any(|it| has(&it.site, file)) && !has(&site, file));

    let standing = entries_for(workspace, &site, &fixtures.map);
    let mut warning = None;
    if let Some((bundle, entry)) = standing.first_key_value() {
        fixtures.map.replaced = for_older.clone().into_iter().chain(standing.clone()).collect();
        save(fixtures)?;
        if tracepin_replay::replay(workspace, fixtures, &Default::default(), progress)?.report.is_green(false) {
            return Ok(None);
        }
        warning = Some(format!(
            "{entry} does not behave as {bundle} just did, so the tests run that bundle again; \
             `tracepin rebind --auto={entry}` points them back"
        ));
    }
    reset_imports(workspace, fixtures, &site)?;
    let mut given = std::mem::take(&mut fixtures.map.given);
    let has_older = fixtures.manifest.recordings.len() > 1;
    given.retain(|_, place| has_older && has(&site, &place.file));
    fixtures.map = Map { replaced: for_older, given, ..Map::default() };
    save(fixtures)?;
    Ok(warning)
}

/// The entries that stood in for an earlier build of one of this site's scripts, by that script.
fn entries_for(workspace: &Workspace, site: &Site, map: &Map) -> BTreeMap<String, String> {
    let entry_for = |script: &String| {
        let same = map.replaced.iter().find(|(bundle, _)| unhashed(bundle) == unhashed(script));
        let entry = map.replaced.get(script).or(same.map(|(_, entry)| entry))?;
        workspace.path(entry).is_file().then(|| (script.clone(), entry.clone()))
    };
    site.scripts.iter().filter_map(|script| entry_for(script.file.as_ref().unwrap_or(&script.key))).collect()
}

fn has(site: &Site, file: &str) -> bool {
    site.scripts.iter().any(|script| script.file.as_ref().unwrap_or(&script.key) == file)
}

/// An import of a file that the browser did not load would test that file beside the recorded code.
fn reset_imports(workspace: &Workspace, fixtures: &Fixtures, site: &Site) -> Result<()> {
    let places = subject::places(workspace, fixtures);
    for test in &fixtures.manifest.tests {
        if places.get(&test.subject).is_none_or(|place| has(site, &place.file)) {
            continue;
        }
        let path = workspace.path(test_path(&test.file));
        if let Some(text) = files::read_text(&path).ok().filter(|text| Import::find(text).is_some()) {
            files::write(&path, with_import(&text, &import(&test.subject, &module_path(test))))?;
        }
    }
    Ok(())
}

fn save(fixtures: &Fixtures) -> Result<()> {
    let path = fixtures.folder.join(MAP);
    if fixtures.map == Map::default() { files::remove(&path) } else { fixture::write_json(&path, &fixtures.map) }
}
