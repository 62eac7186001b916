//! What the workspace's history says, read with the `git` program.

use std::process::Command;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use tracepin_format::layout::Workspace;

pub struct Commit {
    pub id: String,
    pub message: String,
}

/// One file that a commit changed, with paths relative to the workspace.
pub struct Edit<'a> {
    workspace: &'a Workspace,
    commit: &'a str,
    pub file: String,
}

/// The commits after `base`, up to `HEAD`, the oldest first.
pub fn commits_since(workspace: &Workspace, base: &str) -> Result<Vec<Commit>> {
    let listed =
        text(workspace, &["rev-list", "--reverse", "--topo-order", "--end-of-options", &format!("{base}..HEAD")]);
    let is_shallow =
        || text(workspace, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said.trim() == "true");
    // Without their common ancestor, the first commit of a shallow clone seems to add every file.
    if text(workspace, &["merge-base", "--end-of-options", base, "HEAD"]).is_err() && is_shallow() {
        bail!(
            "this clone is shallow, and lacks the commits since {base}\n\
             help: run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
        );
    }
    let listed =
        listed.with_context(|| format!("could not list the commits since {base}\nhelp: {}", cure(workspace)))?;
    let commit = |id: &str| {
        let message = text(workspace, &["show", "--no-patch", "--format=%B", id])?;
        Ok(Commit { id: id.into(), message })
    };
    listed.lines().map(commit).collect()
}

/// None outside a repository, or where it has no file of the workspace.
pub fn tracked_files(workspace: &Workspace) -> Option<Vec<String>> {
    let listed = text(workspace, &["ls-files", "-z"]).ok().filter(|listed| !listed.is_empty())?;
    Some(listed.split_terminator('\0').map(String::from).collect())
}

/// Writes the workspace's files as a commit has them into a new folder, and leaves the repository as it is.
pub fn export(workspace: &Workspace, commit: &str, folder: &Utf8Path) -> Result<()> {
    let repository = text(workspace, &["rev-parse", "--absolute-git-dir"])?;
    let tree = text(workspace, &["rev-parse", &format!("{commit}:./")])?;
    std::fs::create_dir_all(folder).with_context(|| format!("could not make {folder}"))?;
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_DIR", repository.trim()).env("GIT_WORK_TREE", folder);
    git.env("GIT_INDEX_FILE", folder.with_extension("index")).args(["read-tree", "-u", "--reset", tree.trim()]);
    output(&mut git).map(drop)
}

fn cure(workspace: &Workspace) -> &'static str {
    match text(workspace, &["rev-parse", "--verify", "HEAD"]) {
        Ok(_) => "name a ref that this clone has fetched",
        Err(_) => "--base needs git, and a repository with a commit",
    }
}

impl Commit {
    /// For a merge, the files that differ from those of every parent.
    pub fn edits<'a>(&'a self, workspace: &'a Workspace) -> Result<Vec<Edit<'a>>> {
        let flags =
            ["diff-tree", "-r", "-c", "-z", "--no-commit-id", "--name-only", "--no-renames", "--relative", &self.id];
        let edit = |file: &str| Edit { workspace, commit: &self.id, file: file.into() };
        Ok(text(workspace, &flags)?.split_terminator('\0').map(edit).collect())
    }
}

impl Edit<'_> {
    /// None if the commit added the file.
    pub fn before(&self) -> Option<Vec<u8>> {
        self.other_before(&self.file)
    }

    /// None if the commit removed the file.
    pub fn after(&self) -> Option<Vec<u8>> {
        show(self.workspace, self.commit, &self.file)
    }

    /// Any file, as it was before the commit.
    pub fn other_before(&self, file: &str) -> Option<Vec<u8>> {
        show(self.workspace, &format!("{}^", self.commit), file)
    }

    /// Both sides as `read` sees them. None for a side that is absent, or that it cannot read.
    pub fn sides<T>(&self, read: impl Fn(&[u8]) -> Option<T>) -> (Option<T>, Option<T>) {
        (self.before().and_then(|bytes| read(&bytes)), self.after().and_then(|bytes| read(&bytes)))
    }
}

fn show(workspace: &Workspace, revision: &str, file: &str) -> Option<Vec<u8>> {
    bytes(workspace, &["show", &format!("{revision}:./{file}")]).ok()
}

fn text(workspace: &Workspace, args: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&bytes(workspace, args)?).into_owned())
}

fn bytes(workspace: &Workspace, args: &[&str]) -> Result<Vec<u8>> {
    output(Command::new("git").current_dir(workspace.root()).args(args))
}

fn output(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().context("could not run git")?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("git failed"));
    }
    Ok(output.stdout)
}
