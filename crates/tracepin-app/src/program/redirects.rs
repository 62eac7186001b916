//! The addresses that led the browser to a script, which only the seals know.

use std::collections::BTreeMap;

use tracepin_format::inputs::Answer;
use tracepin_format::layout::Workspace;
use tracepin_format::seals::Seals;
use tracepin_format::site::Site;
use tracepin_format::states::States;

use crate::keys::{key_of, url_of};

/// For each key that was redirected to a script of the site, that script's. `origin` is the app's.
pub fn to_scripts(workspace: &Workspace, site: &Site, origin: &str) -> BTreeMap<String, String> {
    let folders = [Seals::captured(workspace), Seals::pinned(workspace)];
    // Whoever needs a file that is damaged says so.
    let states = States::load(workspace).map(|all| all.states).unwrap_or_default();
    let seals = states.iter().filter_map(|state| folders.iter().find_map(|seals| seals.load(&state.id).ok()?));
    let hops: BTreeMap<_, _> = seals.flat_map(|seal| seal.inputs.answers).filter_map(|it| hop(&it, origin)).collect();
    let end = |start: &String| {
        let way = std::iter::successors(hops.get(start), |key| hops.get(*key));
        let script = way.take(hops.len()).find(|key| site.script(key).is_some())?;
        Some((start.clone(), script.clone()))
    };
    hops.keys().filter(|key| site.script(key).is_none()).filter_map(end).collect()
}

fn hop(answer: &Answer, origin: &str) -> Option<(String, String)> {
    let location = answer.response().filter(|response| (300..400).contains(&response.status))?.header("location")?;
    let location = location.strip_prefix(origin).filter(|path| path.starts_with('/')).unwrap_or(location);
    let from = url_of("/")?.join(&answer.request.url).ok()?;
    Some((key_of(&from), key_of(&from.join(location).ok()?)))
}
