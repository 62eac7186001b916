//! A temporary copy of the workspace, in which files can be changed and programs run.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashSet;
use tracepin_format::layout::{CACHE, PACKAGES, REPORTS, TRACES, Workspace};
use walkdir::{DirEntry, WalkDir};

pub struct WorkspaceCopy {
    pub workspace: Workspace,
    original: Utf8PathBuf,
    temporary: tempfile::TempDir,
}

impl WorkspaceCopy {
    /// Installed packages are linked and not copied, those of the folders above too.
    pub fn of(original: &Workspace) -> Result<Self> {
        let temporary = tempfile::Builder::new().prefix("tracepin-").tempdir();
        let temporary = temporary.context("could not make a temporary folder\nhelp: point TMPDIR at a writable one")?;
        let mut root = Utf8PathBuf::try_from(temporary.path().to_owned())?;
        for above in Vec::from_iter(original.root().ancestors().skip(1)).into_iter().rev() {
            if above.join(PACKAGES).is_dir() {
                link(above.join(PACKAGES).as_ref(), root.join(PACKAGES).as_ref())?;
                root.push("inner");
                fs::create_dir(&root)?;
            }
        }
        root.push(original.root().file_name().unwrap_or("workspace"));
        fs::create_dir(&root)?;
        let mirror = Self { workspace: Workspace::open(&root)?, original: original.root().into(), temporary };
        mirror.reset()?;
        Ok(mirror)
    }

    /// Makes it equal to the workspace again.
    pub fn reset(&self) -> Result<()> {
        self.copy_changed().with_context(|| format!("could not copy the workspace to {}", self.workspace.root()))
    }

    fn copy_changed(&self) -> Result<()> {
        let (root, mut wanted) = (self.workspace.root().as_std_path(), FxHashSet::default());
        // Links are followed, so that nothing written in the copy can reach a file of the user's.
        let mut entries =
            WalkDir::new(&self.original).follow_links(true).into_iter().filter_entry(|e| self.is_copied(e));
        while let Some(entry) = entries.next() {
            // A link that leads nowhere or in a circle, or a folder that is not ours to read.
            let Ok(entry) = entry else { continue };
            let copy = root.join(entry.path().strip_prefix(&self.original)?);
            if entry.file_type().is_dir() && entry.file_name() == PACKAGES {
                entries.skip_current_dir();
                if !copy.exists() {
                    link(entry.path(), &copy)?;
                }
            } else if entry.file_type().is_dir() {
                fs::create_dir_all(&copy)?;
            } else if entry.file_type().is_file() {
                copy_file(entry.path(), &copy)?;
            }
            wanted.insert(copy);
        }
        let files = WalkDir::new(root).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        Ok(files.filter(|entry| !wanted.contains(entry.path())).try_for_each(|entry| fs::remove_file(entry.path()))?)
    }

    fn is_copied(&self, entry: &DirEntry) -> bool {
        let is_output = [TRACES, REPORTS, CACHE].iter().any(|folder| entry.path() == self.original.join(folder));
        // Build tools mark their own folders with this file.
        let is_cache = entry.depth() > 0 && entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        !(is_output || is_cache || entry.file_name() == ".git" || entry.path() == self.temporary.path())
    }

    /// The stored spelling of a path inside the copy.
    pub fn name_of(&self, path: &Utf8Path) -> Option<String> {
        path.starts_with(self.workspace.root()).then(|| self.workspace.relative(path))
    }

    /// A message about the copy, as if it were about the workspace.
    pub fn unmask(&self, message: &str) -> String {
        message.replace(&format!("{}/", self.workspace.root()), "")
    }
}

/// A copy gets its original's date, so any later write shows.
fn copy_file(from: &Path, to: &Path) -> std::io::Result<()> {
    let stamp = |path: &Path| path.metadata().and_then(|file| Ok((file.len(), file.modified()?)));
    let original = stamp(from)?;
    if stamp(to).is_ok_and(|copy| copy == original) {
        return Ok(());
    }
    drop(fs::remove_file(to));
    let mut copy = File::create_new(to)?;
    std::io::copy(&mut File::open(from)?, &mut copy)?;
    copy.set_modified(original.1)?;
    copy.set_permissions(from.metadata()?.permissions())
}

fn link(folder: &Path, name: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(folder, name);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(folder, name);
}
