//! Notes each path that loading looks at, found or not, since a cached verdict depends on them all.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use camino::Utf8Path;
use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};
use tracepin_format::layout::Workspace;
use tracepin_process::locked;

/// Its clones share one list. It is also the file system that the resolver sees.
#[derive(Debug, Clone, Default)]
pub struct Reads(Arc<Mutex<BTreeSet<PathBuf>>>);

impl Reads {
    pub fn note(&self, path: impl AsRef<Path>) {
        locked(&self.0).insert(path.as_ref().into());
    }

    pub fn is_file(&self, path: impl AsRef<Path>) -> bool {
        self.metadata(path.as_ref()).is_ok_and(FileMetadata::is_file)
    }

    /// Notes the folder, which stands for the names in it.
    pub fn names_in(&self, folder: &Utf8Path) -> Vec<String> {
        self.note(folder);
        let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_owned()).collect()
    }

    pub fn in_workspace(&self, workspace: &Workspace) -> BTreeSet<String> {
        locked(&self.0).iter().filter_map(|path| Some(workspace.relative(path.to_str()?))).collect()
    }

    /// Passing through a folder does not depend on what else it holds.
    fn note_unless_folder(&self, path: &Path, found: io::Result<FileMetadata>) -> io::Result<FileMetadata> {
        if !found.as_ref().is_ok_and(|found| found.is_dir() || found.is_symlink() && path.is_dir()) {
            self.note(path);
        }
        found
    }
}

impl FileSystem for Reads {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.note(path);
        FileSystemOs::new().read(path)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.note(path);
        FileSystemOs::new().read_to_string(path)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.note_unless_folder(path, FileSystemOs::new().metadata(path))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.note_unless_folder(path, FileSystemOs::new().symlink_metadata(path))
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::new().read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        FileSystemOs::new().canonicalize(path)
    }
}
