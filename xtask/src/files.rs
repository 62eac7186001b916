//! Copying what a task works on.

use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;
use xshell::Shell;

/// A file, or a folder with all in it.
pub fn copy(shell: &Shell, from: &Path, to: &Path) -> Result<()> {
    copy_but(shell, from, to, &[])
}

pub fn copy_but(shell: &Shell, from: &Path, to: &Path, skipped: &[&Path]) -> Result<()> {
    for entry in WalkDir::new(from).into_iter().filter_entry(|entry| !skipped.contains(&entry.path())) {
        let path = entry?.into_path();
        if path.is_file() {
            let target = if path == from { to.to_owned() } else { to.join(path.strip_prefix(from)?) };
            shell.write_file(target, shell.read_binary_file(&path)?)?;
        }
    }
    Ok(())
}
