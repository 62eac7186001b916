//! The probes of a workspace, as a kind of pin.

use anyhow::Result;
use camino::Utf8Path;
use tracepin_format::config::{Config, ProbeEntry};
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::probe::{FORMAT, Recording};
use tracepin_format::report::{Advice, CaseVerdict, Failure, Report, Verdict};
use tracepin_suite::git::Edit;
use tracepin_suite::golden::Runs;
use tracepin_suite::inputs::stored_as;
use tracepin_suite::{Checked, Pins, Request, Target};

use crate::folder::{Folder, case_of, folder_name};
use crate::recording::BEFORE;

pub struct Probes<'a>(pub &'a Workspace);

/// What there is to run.
struct Found {
    entries: Vec<ProbeEntry>,
    /// The folder and the name of every recording.
    recordings: Vec<(String, String)>,
    /// The recorded corpora that the config does not list, and whose target is therefore unknown.
    unlisted: Vec<(String, String)>,
}

impl Probes<'_> {
    fn find(&self) -> Result<Found> {
        let mut found = Found { entries: Config::load(self.0)?.probes, recordings: Vec::new(), unlisted: Vec::new() };
        found.entries.iter_mut().for_each(|entry| entry.folder = folder_name(self.0, &entry.folder));
        for file in stored_as(self.0, FORMAT) {
            let Some(folder) = folder_of(&file).map(|folder| folder_name(self.0, folder.as_str())) else { continue };
            let Recording { name, probe, .. } = Recording::load(&self.0.path(&file))?;
            let function = probe.is_none().then(|| name.clone());
            let is_listed = found.entries.iter().any(|entry| entry.folder == folder && entry.function == function);
            match (is_listed, probe) {
                (true, _) => {}
                (false, Some(_)) => found.entries.push(ProbeEntry { folder: folder.clone(), ..ProbeEntry::default() }),
                (false, None) => found.unlisted.push((folder.clone(), name.clone())),
            }
            found.recordings.push((folder, name));
        }
        Ok(found)
    }
}

/// The folder of probes that a recording belongs to.
fn folder_of(file: &str) -> Option<&Utf8Path> {
    Utf8Path::new(file).parent().filter(|side| side.file_name() == Some(BEFORE))?.parent()
}

impl Pins for Probes<'_> {
    fn kind(&self) -> &'static str {
        "probes"
    }

    fn is_empty(&self) -> Result<bool> {
        let found = self.find()?;
        Ok(found.entries.is_empty() && found.unlisted.is_empty())
    }

    fn has(&self, target: Target) -> Result<bool> {
        let found = self.find()?;
        Ok(match target {
            Target::Case(id) => id.starts_with("probe:"),
            Target::Function(id) => found.recordings.iter().any(|(_, name)| name == id),
        })
    }

    fn verify(&self, request: &Request) -> Result<Box<dyn Checked + '_>> {
        let Found { entries, unlisted, .. } = self.find()?;
        let runs = request.shard.select(entries, |_| 1).into_iter().map(|entry| Folder::open(self.0, entry)?.verify());
        Ok(Box::new(Runs::new(runs.collect::<Result<_>>()?, unrun(&unlisted))))
    }

    fn is_weakened_by(&self, edit: &Edit) -> bool {
        if folder_of(&edit.file).is_none() {
            return false;
        }
        let (before, after) = edit.sides(|bytes| serde_json::from_slice::<Recording>(bytes).ok());
        before.is_some_and(|before| after.is_none_or(|after| after.sha256 != before.sha256))
    }
}

fn unrun(unlisted: &[(String, String)]) -> Report {
    let failure = |(folder, name): &(String, String)| {
        let help = format!("add a [[probes]] table to {CONFIG}, with its `folder`, `target`, `function` and `corpus`");
        Failure {
            function: name.clone(),
            case: case_of(folder, name),
            verdict: Verdict::Inconclusive,
            message: format!("{CONFIG} does not say which module and which corpus it is of"),
            advice: Advice { help: vec![help], ..Advice::default() },
            ..Failure::default()
        }
    };
    let failures: Vec<Failure> = unlisted.iter().map(failure).collect();
    Report::new(failures.iter().map(CaseVerdict::from).collect(), failures)
}
