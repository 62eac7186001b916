//! The one lock of a workspace. The system releases it however a process ends.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;

use crate::layout::{CACHE, Workspace};

/// Keeps other writers out until it is dropped.
#[derive(Debug)]
pub struct Lock {
    _held: Arc<Held>,
}

/// The lock that a workspace and its clones hold, if they do.
pub(crate) type Holder = Arc<Mutex<Weak<Held>>>;

#[derive(Debug)]
pub(crate) struct Held(File);

/// Another process holds the lock, and this says what it is doing.
#[derive(Debug)]
pub(super) struct Busy(String);

impl std::fmt::Display for Busy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}\nhelp: wait for it to finish", self.0)
    }
}

impl Drop for Held {
    /// Closing would not do while a child that is being started has the file too.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Workspace {
    /// Refuses while another process writes here. Whoever holds the lock can take it again.
    pub fn lock(&self, job: &str) -> Result<Lock> {
        self.take_lock(job, |file| match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(Busy(self.describe_holder())),
            _ => Ok(()),
        })
    }

    /// Waits instead, for a job of which a build script may start several at once.
    pub fn lock_in_turn(&self, job: &str) -> Result<Lock> {
        self.take_lock(job, |file| {
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                eprintln!("Waiting: {}.", self.describe_holder());
                file.lock()?;
            }
            Ok(())
        })
    }

    pub(super) fn holds_lock(&self) -> bool {
        self.holder.lock().unwrap_or_else(PoisonError::into_inner).strong_count() > 0
    }

    fn take_lock(&self, job: &str, acquire: impl FnOnce(&File) -> Result<()>) -> Result<Lock> {
        let mut holder = self.holder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(held) = holder.upgrade() {
            return Ok(Lock { _held: held });
        }
        let unwritable = || format!("could not write {}", self.lock_path());
        let file = self.open_lock().with_context(unwritable)?;
        acquire(&file)?;
        let mut held = Held(file);
        held.0.set_len(0).and_then(|()| held.0.write_all(job.as_bytes())).with_context(unwritable)?;
        self.recover()?;
        let held = Arc::new(held);
        *holder = Arc::downgrade(&held);
        Ok(Lock { _held: held })
    }

    fn open_lock(&self) -> std::io::Result<File> {
        let cache = self.root().join(CACHE);
        std::fs::create_dir_all(&cache)?;
        // A workspace with only probes has no other line that keeps it out of version control.
        if let Ok(mut ignore) = File::create_new(cache.join(".gitignore")) {
            ignore.write_all(b"*\n")?;
        }
        File::options().create(true).write(true).truncate(false).open(self.lock_path())
    }

    fn describe_holder(&self) -> String {
        let job = std::fs::read_to_string(self.lock_path()).ok().filter(|job| !job.is_empty());
        format!("another tracepin is {} in {}", job.as_deref().unwrap_or("writing"), self.root())
    }

    fn lock_path(&self) -> Utf8PathBuf {
        self.root().join(CACHE).join("write.lock")
    }
}
