//! Recording again: what the new fixtures take over from the earlier ones.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;
use tracepin_app::subject;
use tracepin_format::catalog::Catalog;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::report::Verdict;
use tracepin_match::Match;
use tracepin_node::Progress;

const LISTED: usize = 5;

/// Refuses to replace the recording of a state in which today's code fails.
pub fn refuse_to_bury(workspace: &Workspace, earlier: &Fixtures, states: &[&str], progress: Progress) -> Result<()> {
    let report = tracepin_replay::replay(workspace, earlier, &Default::default(), progress)?.report;
    let failed = report.failures.iter().filter(|failure| failure.verdict == Verdict::Failed);
    // A page's boot test names only the first of the states in which it failed.
    let drift = failed.filter(|failure| failure.is_boot() || states.contains(&failure.state.as_str()));
    let mut seen = BTreeSet::new();
    let lines: Vec<String> = match &report.load_error {
        Some(cause) => cause.lines().take(1).map(|line| format!("\n  - {line}")).collect(),
        None => {
            drift.filter(|f| seen.insert(&f.function)).map(|f| format!("\n  - {}: {}", f.function, f.message)).collect()
        }
    };
    if lines.is_empty() {
        return Ok(());
    }
    let more = if lines.len() > LISTED { format!("\n  - and {} more", lines.len() - LISTED) } else { String::new() };
    bail!(
        "the code has drifted from the earlier recording, and a new one would hide that{}{more}\n\
         help: `tracepin replay` shows the drift; fix it or `tracepin accept` it\n\
         help: if all of it is intended, pass --reason=<text>",
        lines[..lines.len().min(LISTED)].concat()
    )
}

/// Gives each function and variable the id that it had, so that its test file and its cases keep their names.
pub fn keep_ids(workspace: &Workspace, earlier: &Fixtures, recording: &str, catalog: &mut Catalog) -> Result<()> {
    let recordings = &earlier.manifest.recordings;
    if let Some(same) = recordings.iter().find(|same| same.name == recording) {
        let before = earlier.catalog(same)?;
        if (before.functions.len(), before.variables.len()) == (catalog.functions.len(), catalog.variables.len()) {
            catalog.functions.iter_mut().zip(before.functions).for_each(|(new, old)| new.id = old.id);
            catalog.variables.iter_mut().zip(before.variables).for_each(|(new, old)| new.id = old.id);
            return Ok(());
        }
    }
    let Some(before) = recordings.first().map(|newest| earlier.catalog(newest)).transpose()? else { return Ok(()) };
    let given = subject::given(&before, catalog, &subject::places(workspace, earlier));
    let map = tracepin_match::match_catalogs(&before, catalog, &given);
    let functions = before.functions.iter().map(|function| &function.id).zip(&map.functions);
    rename(catalog.functions.iter_mut().map(|function| &mut function.id).collect(), functions);
    let variables = before.variables.iter().map(|variable| &variable.id).zip(&map.variables);
    rename(catalog.variables.iter_mut().map(|variable| &mut variable.id).collect(), variables);
    Ok(())
}

fn rename<'a>(mut ids: Vec<&mut String>, matches: impl Iterator<Item = (&'a String, &'a Option<Match>)>) {
    // A global's id is its name on `window`, and several scripts may share it.
    let is_global = |id: &str| id.starts_with("window.");
    let (mut renamed, mut taken) = (FxHashSet::default(), FxHashSet::default());
    for (old, index) in matches.filter_map(|(old, found)| Some((old, found.as_ref()?.today as usize))) {
        if !is_global(old) && !is_global(ids[index]) {
            ids[index].clone_from(old);
            renamed.insert(index);
            taken.insert(old.clone());
        }
    }
    for (_, id) in ids.into_iter().enumerate().filter(|(index, id)| !renamed.contains(index) && !is_global(id)) {
        while !taken.insert(id.clone()) {
            id.push_str("~new");
        }
    }
}
