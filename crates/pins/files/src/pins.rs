//! The manifests of a workspace, as a kind of pin.

use anyhow::Result;
use tracepin_format::config::{Config, FilesEntry};
use tracepin_format::layout::Workspace;
use tracepin_format::report::Report;
use tracepin_format::written::{FORMAT, Manifest};
use tracepin_suite::git::Edit;
use tracepin_suite::golden::Runs;
use tracepin_suite::inputs::stored_as;
use tracepin_suite::{Checked, Pins, Request, Target};

use crate::command::{Command, case_of};
use crate::compare::compare;

pub struct Files<'a>(pub &'a Workspace);

impl Files<'_> {
    /// Those that the config lists, and any other manifest with the command that it was recorded from.
    fn entries(&self) -> Result<Vec<FilesEntry>> {
        let mut entries = Config::load(self.0)?.files;
        entries.iter_mut().for_each(|entry| entry.manifest = self.0.relative(&entry.manifest));
        for manifest in stored_as(self.0, FORMAT) {
            if entries.iter().all(|entry| entry.manifest != manifest) {
                let command = Manifest::load(&self.0.path(&manifest))?.command;
                entries.push(FilesEntry { manifest, command });
            }
        }
        Ok(entries)
    }
}

impl Pins for Files<'_> {
    fn kind(&self) -> &'static str {
        "files"
    }

    fn is_empty(&self) -> Result<bool> {
        Ok(self.entries()?.is_empty())
    }

    fn has(&self, target: Target) -> Result<bool> {
        Ok(self.entries()?.iter().any(|FilesEntry { manifest, .. }| match target {
            Target::Case(id) => id == case_of(manifest),
            Target::Function(id) => id == manifest,
        }))
    }

    fn verify(&self, request: &Request) -> Result<Box<dyn Checked + '_>> {
        let entries = request.shard.select(self.entries()?, |_| 1);
        let runs = entries.into_iter().map(|entry| Command::new(self.0, entry, Vec::new()).verify());
        Ok(Box::new(Runs::new(runs.collect::<Result<_>>()?, Report::default())))
    }

    fn is_weakened_by(&self, edit: &Edit) -> bool {
        if !edit.file.ends_with(".json") {
            return false;
        }
        let read = |bytes: &[u8]| serde_json::from_slice::<Manifest>(bytes).ok().filter(|_| FORMAT.heads(bytes));
        let (Some(before), after) = edit.sides(read) else { return false };
        after.is_none_or(|after| after.masks != before.masks || !compare(&before, &after).is_empty())
    }
}
