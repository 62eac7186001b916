//! How a command changes the files that users commit: alone, wholly or not at all, and with a way back.
//!
//! During [`Workspace::change`], [`crate::files::write`] and [`crate::files::remove`] first keep what they replace in a
//! journal. A change that fails is taken back from it at once, one that was killed by the next run, and one that was
//! made by [`Workspace::undo`].

mod journal;
mod lock;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
pub(crate) use journal::note;
use journal::{Journal, Writing};
use lock::Busy;
pub(crate) use lock::Holder;
pub use lock::Lock;
use serde::Serialize;

use crate::layout::{CACHE, FIXTURES, TRACES, Workspace};
use crate::text::{escape, list};

/// How many changes can be undone.
const KEPT: usize = 10;

/// The change that [`Workspace::undo`] took back.
#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Undone {
    /// What the command was doing.
    pub job: String,
    /// Those that are again as they were, or gone.
    pub files: Vec<String>,
}

impl Workspace {
    /// Takes the lock, and keeps the writes of `work` only if it succeeds. A change inside another is part of that one.
    pub fn change<T>(&self, job: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _lock = self.lock(job)?;
        let Some(writing) = Writing::begin(self.root(), &self.pending(), job)? else { return work() };
        let result = work();
        let has_written = writing.end();
        match &result {
            Ok(_) if has_written => self.keep_pending()?,
            Ok(_) => self.discard(&self.pending())?,
            // What cannot be taken back now stays in the journal, for the next run.
            Err(_) => drop(self.take_back_pending()),
        }
        result
    }

    /// Takes back the last change, unless one of its files has been edited since.
    pub fn undo(&self) -> Result<Undone> {
        let _lock = self.lock("undoing a change")?;
        let (_, last) = self.history().pop().context(
            "there is nothing to undo\nhelp: tracepin keeps only the last changes that it made in this folder; \
             restore older ones from version control",
        )?;
        let journal = Journal::read(self.root(), &last)?;
        let edited = journal.edited_since();
        if !edited.is_empty() {
            bail!(
                "the last change, {}, cannot be undone: {} changed after it\n\
                 help: put back what tracepin wrote there, or restore the files from version control",
                journal.job,
                list(edited.iter())
            );
        }
        // From here on it is a change that was cut off, and any run will finish taking it back.
        rename(&last, &self.pending())?;
        self.take_back_pending()?;
        Ok(Undone { files: journal.files(), job: journal.job })
    }

    /// A folder from which files can be renamed into the workspace. The next run clears what a killed one leaves there.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        let parent = if self.holds_lock() { self.scratch_parent().into() } else { std::env::temp_dir() };
        let folder = std::fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent));
        folder.with_context(|| format!("could not write in {}", parent.display()))
    }

    /// Puts a folder of [`Self::scratch`] in the place of the fixtures, which are never a mix of the two.
    pub fn replace_fixtures(&self, new: &Utf8Path) -> Result<()> {
        self.change("generating tests", || {
            let (folder, aside) = (self.root().join(FIXTURES), self.earlier_fixtures());
            journal::note_folder(&folder, new)?;
            if folder.exists() {
                rename(&folder, &aside)?;
            }
            rename(new, &folder)?;
            self.discard(&aside)
        })
    }

    /// While the lock is held, the change is still being made.
    pub(crate) fn recover_if_free(&self) -> Result<()> {
        if !self.pending().exists() && !self.earlier_fixtures().exists() {
            return Ok(());
        }
        match self.lock("recovering from a run that was cut off") {
            Err(error) if !error.is::<Busy>() => Err(error),
            _ => Ok(()),
        }
    }

    /// For whoever has just taken the lock.
    fn recover(&self) -> Result<()> {
        if let Some(note) = self.take_back_pending()? {
            eprintln!("note: {}", escape(&note));
        }
        let _ = std::fs::remove_dir_all(self.scratch_parent());
        Ok(())
    }

    /// Returns what to tell the user, if any file was concerned.
    fn take_back_pending(&self) -> Result<Option<String>> {
        let (folder, aside) = (self.root().join(FIXTURES), self.earlier_fixtures());
        if aside.exists() && !folder.exists() {
            rename(&aside, &folder)?;
        }
        self.discard(&aside)?;
        if !self.pending().exists() {
            return Ok(None);
        }
        let journal = Journal::read(self.root(), &self.pending())?;
        journal.remove_temporary_files();
        let (cut_off, edited) = (format!("tracepin was cut off while {}", journal.job), journal.edited_since());
        if !edited.is_empty() {
            // Someone has taken over, as with a checkout.
            self.keep_pending()?;
            return Ok(Some(format!("{cut_off}. {} changed after that, so all stays as it is", list(edited.iter()))));
        }
        journal.restore()?;
        self.discard(&self.pending())?;
        Ok((!journal.files().is_empty()).then(|| format!("{cut_off}, so its files are again as they were before")))
    }

    /// The rename is the moment at which the change is made.
    fn keep_pending(&self) -> Result<()> {
        let history = self.history();
        let number = history.last().map_or(1, |(last, _)| last + 1);
        rename(&self.pending(), &self.changes().join(number.to_string()))?;
        history.iter().rev().skip(KEPT - 1).try_for_each(|(_, old)| self.discard(old))
    }

    /// The journals of the changes that were made, the oldest first.
    fn history(&self) -> Vec<(u64, Utf8PathBuf)> {
        let entries = self.changes().read_dir_utf8().into_iter().flatten().flatten();
        let numbered = entries.filter_map(|entry| Some((entry.file_name().parse().ok()?, entry.into_path())));
        let mut history: Vec<_> = numbered.collect();
        history.sort();
        history
    }

    /// Removes a folder so that no run ever finds half of it.
    fn discard(&self, folder: &Utf8Path) -> Result<()> {
        if !folder.exists() {
            return Ok(());
        }
        let bin = self.changes().join("discarded");
        let _ = std::fs::remove_dir_all(&bin);
        rename(folder, &bin)?;
        std::fs::remove_dir_all(&bin).with_context(|| format!("could not remove {bin}"))
    }

    fn changes(&self) -> Utf8PathBuf {
        self.root().join(CACHE).join("changes")
    }

    fn pending(&self) -> Utf8PathBuf {
        self.changes().join("pending")
    }

    fn scratch_parent(&self) -> Utf8PathBuf {
        self.root().join(TRACES).join(".scratch")
    }

    /// Not in the cache, which users delete freely: for a moment these are the only fixtures.
    fn earlier_fixtures(&self) -> Utf8PathBuf {
        self.root().join(FIXTURES).with_extension("earlier")
    }
}

fn rename(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let made = to.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.and_then(|()| std::fs::rename(from, to)).with_context(|| format!("could not move {from} to {to}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;

    struct Folder {
        workspace: Workspace,
        _temporary: tempfile::TempDir,
    }

    impl Folder {
        fn new() -> Self {
            let temporary = tempfile::tempdir().unwrap();
            let workspace = Workspace::open(temporary.path().try_into().unwrap()).unwrap();
            ["a", "b"].iter().for_each(|file| files::write(&workspace.path(file), "old").unwrap());
            Self { workspace, _temporary: temporary }
        }

        fn rewrite(&self) -> Result<()> {
            files::write(&self.workspace.path("a"), "between")?;
            files::write(&self.workspace.path("a"), "new")?;
            files::remove(&self.workspace.path("b"))?;
            files::write(&self.workspace.path("deep/c"), "new")
        }

        fn texts(&self) -> [String; 3] {
            ["a", "b", "deep/c"].map(|file| files::read_text(&self.workspace.path(file)).unwrap_or_default())
        }
    }

    #[test]
    fn a_change_that_fails_leaves_nothing() {
        let folder = Folder::new();
        let fail = || folder.workspace.change("a part", || folder.rewrite()).and_then(|()| None::<()>.context("no"));
        folder.workspace.change("testing", fail).unwrap_err();
        assert_eq!(folder.texts(), ["old", "old", ""]);
        assert!(!folder.workspace.path("deep").exists());
    }

    #[test]
    fn undo_goes_back_unless_a_file_was_edited() {
        let folder = Folder::new();
        let workspace = &folder.workspace;
        workspace.change("testing", || folder.rewrite()).unwrap();
        workspace.change("doing nothing", || Ok(())).unwrap();
        files::write(&workspace.path("a"), "mine").unwrap();
        assert!(workspace.undo().unwrap_err().to_string().contains("testing, cannot be undone: a changed"));
        assert_eq!(folder.texts(), ["mine", "", "new"]);

        files::write(&workspace.path("a"), "new").unwrap();
        assert_eq!(workspace.undo().unwrap().files, ["a", "b", "deep/c"]);
        assert_eq!(folder.texts(), ["old", "old", ""]);
        assert!(workspace.undo().unwrap_err().to_string().contains("nothing to undo"));
    }

    #[test]
    fn what_was_cut_off_is_taken_back_unless_someone_has_taken_over() {
        for (edit, expected) in [("new", ["old", "old", ""]), ("mine", ["mine", "", "new"])] {
            let folder = Folder::new();
            let workspace = &folder.workspace;
            let writing = Writing::begin(workspace.root(), &workspace.pending(), "testing").unwrap();
            folder.rewrite().unwrap();
            drop(writing);
            files::write(&workspace.path("a"), edit).unwrap();
            Workspace::open(workspace.root()).unwrap();
            assert_eq!(folder.texts(), expected);
        }
    }

    #[test]
    fn the_lock_keeps_out_all_but_its_holder() {
        let Folder { workspace, _temporary } = Folder::new();
        let other = Workspace::open(workspace.root()).unwrap();
        let lock = workspace.lock("testing").unwrap();
        drop(workspace.clone().lock("a part").unwrap());
        assert!(other.lock("waiting").unwrap_err().to_string().contains("another tracepin is testing"));
        drop(lock);
        other.lock("going on").unwrap();
    }
}
