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
    fork_point(workspace, base)?;
    let range = format!("{base}..HEAD");
    // Where its history is cut, a commit has no parent and seems to change nothing.
    let first = text(workspace, &["rev-list", "--max-parents=0", "--end-of-options", &range])?;
    if !first.is_empty() && is_shallow(workspace) {
        bail!(shallow(base));
    }
    let listed = text(workspace, &["rev-list", "--reverse", "--topo-order", "--end-of-options", &range])?;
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

/// The files under a folder that a merge or a rebase has left in conflict. Outside a repository there are none.
pub fn unmerged_files(workspace: &Workspace, folder: &str) -> Vec<String> {
    diff_names(workspace, &["--diff-filter=U", "--", folder]).unwrap_or_default()
}

/// The files under these folders that are not as `HEAD` has them.
pub fn changed_files(workspace: &Workspace, folders: &[&str]) -> Result<Vec<String>> {
    diff_names(workspace, &[&["HEAD", "--"], folders].concat())
}

/// A file as `HEAD` has it.
pub fn committed(workspace: &Workspace, file: &str) -> Option<Vec<u8>> {
    show(workspace, "HEAD", file)
}

fn diff_names(workspace: &Workspace, args: &[&str]) -> Result<Vec<String>> {
    // Outside a repository, `git diff` would compare its arguments.
    text(workspace, &["rev-parse", "--git-dir"])?;
    let listed = text(workspace, &[&["diff", "-z", "--name-only", "--no-renames", "--relative"], args].concat())?;
    Ok(listed.split_terminator('\0').map(String::from).collect())
}

/// The last commit that `base` and `HEAD` share. An error tells why there is none.
pub fn fork_point(workspace: &Workspace, base: &str) -> Result<String> {
    let failure = match text(workspace, &["merge-base", "--end-of-options", base, "HEAD"]) {
        Ok(commit) => return Ok(commit.trim().to_owned()),
        Err(failure) => failure,
    };
    let resolves = |name: &str| text(workspace, &["rev-parse", "--verify", "--end-of-options", name]).is_ok();
    text(workspace, &["rev-parse", "--git-dir"]).with_context(|| {
        format!("could not list the commits since {base}\nhelp: this needs git, and a repository that it can read")
    })?;
    if !resolves("HEAD") {
        bail!("could not list the commits since {base}: the repository has none yet\nhelp: commit the tests first");
    }
    if is_shallow(workspace) {
        bail!(shallow(base));
    }
    if !resolves(base) {
        let remote = format!("origin/{base}");
        let help = if resolves(&remote) {
            format!("did you mean {remote}?")
        } else {
            "name a ref that this clone has fetched".into()
        };
        bail!("could not list the commits since {base}: there is no such ref\nhelp: {help}");
    }
    bail!("{base} and HEAD have no commit in common ({failure})\nhelp: name the branch that this one was made from")
}

fn is_shallow(workspace: &Workspace) -> bool {
    text(workspace, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said.trim() == "true")
}

fn shallow(base: &str) -> String {
    format!(
        "this clone is shallow, and lacks the commits since {base}\n\
         help: run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
    )
}

impl Commit {
    /// For a merge, the files that differ from those of every parent.
    pub fn edits<'a>(&'a self, workspace: &'a Workspace) -> Result<Vec<Edit<'a>>> {
        // This reads both sides of each edit. One that git cannot get would later pass for a file that is absent.
        text(workspace, &["diff-tree", "-r", "-c", "--shortstat", "--relative", &self.id]).with_context(|| {
            format!("git cannot read the files of commit {:.8}\nhelp: a partial clone needs its remote", self.id)
        })?;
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
        let said = String::from_utf8_lossy(&output.stderr);
        // Warnings and hints may come first.
        let cause = said.lines().find_map(|line| line.strip_prefix("fatal: ")).or(said.lines().next());
        bail!(cause.map_or_else(|| format!("git ended with {}", output.status), str::to_owned));
    }
    Ok(output.stdout)
}
