//! Which scripts get tests once pinned code has moved to other files.

use anyhow::Result;
use rustc_hash::FxHashSet;
use tracepin_format::config::Config;
use tracepin_format::fixture::{Fixtures, Manifest};
use tracepin_format::layout::Workspace;

use crate::bundles::{self, Bundles};
use crate::candidate::Candidate;
use crate::{refresh, subject};

/// The named bundles that are still there, and the new scripts that pinned functions have moved to. Without those, a
/// new recording would drop their tests. None if nothing has moved, or if that cannot be told.
pub fn bundles(workspace: &Workspace) -> Result<Option<Vec<String>>> {
    // What a build makes keeps its name, whichever sources it comes from.
    if !Manifest::exists(workspace) || refresh::has_build(workspace).unwrap_or(true) {
        return Ok(None);
    }
    let Ok(fixtures) = Fixtures::load(workspace) else { return Ok(None) };
    let named = Bundles::new(workspace, &bundles::named(workspace, &[], &Config::load(workspace)?))?;
    let places = subject::places(workspace, &fixtures);
    let candidates = Candidate::load_all(workspace, &fixtures, &places, &[])?.unwrap_or_default();
    let mut homes: Vec<String> = candidates.iter().flat_map(|candidate| homes(&fixtures, candidate)).collect();
    // One that had tests and is no longer named was left out on purpose.
    homes.retain(|file| !named.matches(file) && !fixtures.manifest.bundles.contains(file));
    homes.sort();
    homes.dedup();
    if homes.is_empty() {
        return Ok(None);
    }
    let is_gone = |name: &String| fixtures.manifest.bundles.contains(name) && is_missing(workspace, &candidates, name);
    Ok(Some(named.patterns().into_iter().filter(|name| !is_gone(name)).chain(homes).collect()))
}

/// The scripts of the workspace that the pages load, and that hold a function with cases.
fn homes(fixtures: &Fixtures, candidate: &Candidate) -> Vec<String> {
    let today = fixtures.cases().filter_map(|case| candidate.today(candidate.index(&case.function)?));
    let holders: FxHashSet<&str> = today.map(|function| function.file.as_str()).collect();
    let scripts = candidate.program.files.iter().filter(|file| file.key.is_some() && !file.is_in_package());
    let scripts = scripts.filter(|file| file.transpiled.is_none() && !file.name.contains('#'));
    scripts.filter(|file| holders.contains(&*file.name)).map(|file| file.name.clone()).collect()
}

/// One that only a server has is on no disk, and is loaded all the same.
fn is_missing(workspace: &Workspace, candidates: &[Candidate], name: &str) -> bool {
    let mut loaded = candidates.iter().flat_map(|candidate| &candidate.program.files);
    !workspace.path(name).is_file() && loaded.all(|file| file.name != name)
}
