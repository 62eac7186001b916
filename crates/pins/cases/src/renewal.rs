//! Whether commits that changed the fixtures have only renewed them.

use anyhow::Result;
use rustc_hash::FxHashSet;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::seals::Seals;
use tracepin_format::text::list;

/// What the later tests hold less of than a renewal of the earlier ones would.
pub fn loss(earlier: &Workspace, later: &Workspace) -> Result<Option<String>> {
    let (before, after) = (Fixtures::load(earlier)?, Fixtures::load(later)?);
    let mut states: Vec<&String> = before.manifest.tapes.iter().map(|tape| &tape.state).collect();
    states.dedup();
    for state in states {
        let [old, new] = [earlier, later].map(|workspace| Seals::pinned(workspace).load(state));
        let (old, new) = (old?, new?);
        let has_same_actions = old.as_ref().is_none_or(|old| new.is_some_and(|new| new.actions == old.actions));
        if !after.has_tape(state) || !has_same_actions {
            return Ok(Some(format!("state {state} is gone, or has other actions")));
        }
    }

    let pinned = |fixtures: &Fixtures| fixtures.cases().map(|case| case.function.clone()).collect::<FxHashSet<_>>();
    let (was_pinned, is_pinned) = (pinned(&before), pinned(&after));
    let mut lost: Vec<String> = still_running(&after)?.into_iter().collect();
    lost.retain(|function| was_pinned.contains(function) && !is_pinned.contains(function));
    lost.sort();
    if !lost.is_empty() {
        return Ok(Some(format!("{} still ran, and lost every case", list(lost.iter()))));
    }

    // The same code gives the same cases.
    let recordings =
        |fixtures: &Fixtures| fixtures.manifest.recordings.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    let kept: FxHashSet<&str> = after.cases().map(|case| case.id.as_str()).collect();
    let is_same_code = recordings(&before) == recordings(&after) && before.manifest.version == after.manifest.version;
    let dropped = before.cases().find(|case| is_same_code && !kept.contains(&*case.id));
    Ok(dropped.map(|case| format!("the code is the same, and case {} is gone", case.id)))
}

fn still_running(fixtures: &Fixtures) -> Result<FxHashSet<String>> {
    let mut running: FxHashSet<String> = fixtures.manifest.unpinned.keys().cloned().collect();
    for recording in &fixtures.manifest.recordings {
        let functions = fixtures.catalog(recording)?.functions;
        for tape in fixtures.manifest.tapes.iter().filter(|tape| tape.recording == recording.name) {
            let reached = fixtures.reaches(tape)?.into_values().flatten();
            running.extend(reached.filter_map(|index| Some(functions.get(index as usize)?.id.clone())));
        }
    }
    Ok(running)
}
