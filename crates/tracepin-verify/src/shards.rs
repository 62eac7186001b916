//! `verify --shard`, and joining what the shards found.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tracepin_format::files;
use tracepin_format::layout::{FIXTURES, Workspace};
use tracepin_format::shard::{self, Part, Shard};
use tracepin_format::verification::Verification;
use tracepin_format::version::REPORT;
use tracepin_suite::git;
use tracepin_suite::inputs::{Contents, content, files_under};

const COMMAND: &str = "verify";
const HELP: &str = "help: merge in a checkout of the same commit, with the same tracepin";

/// What one shard found.
#[derive(Serialize, Deserialize)]
pub struct Share {
    #[serde(flatten)]
    verification: Verification,
    /// The files that the app loaded. A commit need not hold them all.
    loaded: Contents,
}

/// With `--browser` the work is shared out in another way, so the shards must agree on it.
pub fn part(workspace: &Workspace, shard: Shard, has_browser: bool) -> Part {
    Part { shard, run: digest(workspace) + if has_browser { " --browser" } else { "" } }
}

pub fn save(workspace: &Workspace, part: Part, verification: Verification) -> Result<()> {
    let path = workspace.path(part.shard.result_file(COMMAND));
    let loaded = verification.loaded.iter().map(|file| (file.clone(), content(workspace, file))).collect();
    let share = Share { verification: Verification { part: Some(part), ..verification }, loaded };
    files::write(&path, serde_json::to_vec(&share)?)
}

/// What the shards of `verify` left, if they ran on this commit.
pub fn read_shares(workspace: &Workspace) -> Result<Vec<Share>> {
    let shares: Vec<Share> = shard::read_all(workspace, COMMAND, REPORT)?;
    let part = shares.first().and_then(|first| first.verification.part.as_ref());
    ensure!(
        part.is_none_or(|part| part.run.starts_with(&digest(workspace))),
        "the shards of `verify` ran other code or other tests than this workspace has\n{HELP}, and with no state that `--explore` has added since"
    );
    Ok(shares)
}

/// The verdict of the whole run, if there are shares. The caller has built the app.
pub fn merge(workspace: &Workspace, shares: Vec<Share>) -> Result<Option<Verification>> {
    let mut loaded = shares.iter().flat_map(|share| &share.loaded);
    // A file that is not here is one that only the shards have built or installed.
    let is_other = |file: &str, seen: &Option<String>| content(workspace, file).is_some_and(|it| Some(it) != *seen);
    if let Some((file, _)) = loaded.find(|(file, seen)| is_other(file, seen)) {
        bail!("a shard of `verify` loaded another {file} than this workspace has\n{HELP}");
    }
    Ok(shares.into_iter().map(|share| share.verification).reduce(Verification::joined))
}

/// The same in every checkout of one commit, whatever has been built or unpacked there.
fn digest(workspace: &Workspace) -> String {
    let mut paths = git::tracked_files(workspace).unwrap_or_else(|| files_under(workspace, ""));
    paths.extend(files_under(workspace, FIXTURES));
    let contents: Vec<_> =
        paths.iter().map(|path| (path, std::fs::read(workspace.path(path)).ok().map(files::digest))).collect();
    files::digest(format!("{}{contents:?}", env!("CARGO_PKG_VERSION")))
}
