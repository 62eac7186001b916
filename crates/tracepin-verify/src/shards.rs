//! `verify --shard`, and joining what the shards found.

use anyhow::{Result, ensure};
use tracepin_format::files;
use tracepin_format::layout::{FIXTURES, Workspace};
use tracepin_format::shard::{self, Part, Shard};
use tracepin_format::verification::Verification;
use tracepin_format::version::REPORT;
use tracepin_suite::git;
use tracepin_suite::inputs::files_under;

const COMMAND: &str = "verify";

/// With `--browser` the work is shared out in another way, so the shards must agree on it.
pub fn part(workspace: &Workspace, shard: Shard, has_browser: bool) -> Part {
    Part { shard, run: digest(workspace) + if has_browser { " --browser" } else { "" } }
}

pub fn save(workspace: &Workspace, part: Part, verification: Verification) -> Result<()> {
    let path = workspace.path(part.shard.result_file(COMMAND));
    files::write(&path, serde_json::to_vec(&Verification { part: Some(part), ..verification })?)
}

/// The verdict of the whole run; none if no shard of `verify` left a result.
pub fn merge(workspace: &Workspace) -> Result<Option<Verification>> {
    let shards: Vec<Verification> = shard::read_all(workspace, COMMAND, REPORT)?;
    let Some(part) = shards.first().and_then(|first| first.part.clone()) else { return Ok(None) };
    ensure!(
        part.run.starts_with(&digest(workspace)),
        "the shards of `verify` ran other code or other tests than this workspace has\n\
         help: merge in a checkout of the same commit, with the same tracepin"
    );
    Ok(shards.into_iter().reduce(Verification::joined))
}

/// The same in every checkout of one commit, whatever has been built or unpacked there.
fn digest(workspace: &Workspace) -> String {
    let mut paths = git::tracked_files(workspace).unwrap_or_else(|| files_under(workspace, ""));
    paths.extend(files_under(workspace, FIXTURES));
    let contents: Vec<_> =
        paths.iter().map(|path| (path, std::fs::read(workspace.path(path)).ok().map(files::digest))).collect();
    files::digest(format!("{}{contents:?}", env!("CARGO_PKG_VERSION")))
}
