//! What stands around each generating: the lock and the journal, a merge that git could not finish, and starting over.

use std::collections::BTreeSet;

use anyhow::Result;
use tracepin_format::files;
use tracepin_format::fixture::{self, Fixtures, MANIFEST, Manifest};
use tracepin_format::layout::{FIXTURES, MODULES, REPLAY_TESTS, Workspace};
use tracepin_format::text::{count, list};
use tracepin_node::Progress;
use tracepin_suite::git;

use crate::generate::{self, Generated, Options, Split};

/// Writes the fixtures and test files for the workspace's traces. When no function is pinned, nothing is written.
pub fn generate(workspace: &Workspace, options: &Options, progress: Progress) -> Result<Generated> {
    if matches!(options.split, Split::Shard(_)) {
        return generate::generate(workspace, options, progress);
    }
    let _lock = workspace.lock("generating tests")?;
    let mended = mend_merge(workspace)?;
    workspace.change("generating tests", || {
        let given_up = (options.from_scratch && Manifest::exists(workspace)).then(|| Fixtures::load(workspace).ok());
        let mut generated = generate::generate(workspace, options, progress)?;
        generated.warnings.extend(mended);
        if let Some(earlier) = given_up.filter(|_| generated.test_files > 0) {
            let dropped = match earlier {
                Some(earlier) => dropped(&earlier, &Fixtures::load(workspace)?),
                None => "the earlier fixtures, which could not be read".into(),
            };
            let undo = workspace.command("undo", &[]);
            generated.warnings.push(format!("--force dropped {dropped}; `{undo}` brings all of it back"));
        }
        Ok(generated)
    })
}

/// Where a merge or a rebase has left the fixtures in conflict, takes those of `HEAD`, so that today's code is checked
/// against one whole recording. The other branch's states keep their seals. Returns what to tell the user.
pub fn mend_merge(workspace: &Workspace) -> Result<Option<String>> {
    let unmerged = git::unmerged_files(workspace, FIXTURES);
    // Git lists a file until it is added, also after it has been mended.
    if unmerged.is_empty() || Fixtures::load(workspace).is_ok() {
        return Ok(None);
    }
    workspace.change("mending a merge", || {
        let seals = format!("{FIXTURES}/seals/");
        let merged = git::changed_files(workspace, &[FIXTURES])?;
        for file in merged.iter().filter(|file| !file.starts_with(&seals)) {
            match git::committed(workspace, file) {
                Some(ours) => files::write(&workspace.path(file), ours)?,
                None => files::remove(&workspace.path(file))?,
            }
        }
        if !Manifest::exists(workspace) {
            return Ok(());
        }
        // What git has made of a test file is no edit of the user's.
        let mut manifest = Manifest::load(workspace)?;
        let merged = git::changed_files(workspace, &[REPLAY_TESTS, MODULES])?;
        manifest.generated.retain(|file, _| !merged.contains(file));
        fixture::write_tabbed(&workspace.path(FIXTURES).join(MANIFEST), &manifest)
    })?;
    let warning = "the fixtures were in conflict, so those of HEAD were taken; what only the other branch has accepted \
                   must be accepted again";
    Ok(Some(warning.into()))
}

/// What the earlier fixtures held and the later ones do not, in words.
fn dropped(earlier: &Fixtures, later: &Fixtures) -> String {
    let lost = |names: fn(&Fixtures) -> BTreeSet<&String>| {
        let lost: Vec<_> = names(earlier).difference(&names(later)).copied().collect();
        (!lost.is_empty()).then(|| list(lost.into_iter()))
    };
    let counted = |number: usize, noun: &str| (number > 0).then(|| count(number, noun));
    let accepted = earlier.cases().filter(|case| case.accepted.is_some()).count() + earlier.accepted.len();
    let renamed = earlier.manifest.recordings.iter().any(|recording| !recording.properties.is_empty());
    let states = lost(|fixtures| fixtures.manifest.tapes.iter().map(|tape| &tape.state).collect());
    let functions = lost(|fixtures| fixtures.cases().map(|case| &case.function).collect());
    let parts = [
        Some(format!("the earlier recording with its {}, unchecked", count(earlier.cases().count(), "case"))),
        states.map(|states| format!("the states {states}")),
        functions.map(|functions| format!("the tests of {functions}")),
        counted(accepted, "accepted change"),
        counted(earlier.cases().filter(|case| case.variation).count(), "variation"),
        (earlier.map != Default::default() || renamed).then(|| "the map".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
