//! One command and its manifest, as a golden.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8PathBuf;
use tracepin_format::config::{Config, FilesEntry};
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Advice, Failure, Hits};
use tracepin_format::written::Manifest;
use tracepin_suite::golden::{self, Goldens, Recorded, Run, Taken};

use crate::compare::{Change, Drift, compare};
use crate::run::run;

pub struct Command<'a> {
    workspace: &'a Workspace,
    entry: FilesEntry,
    /// Regular expressions. With none, the manifest's apply.
    masks: Vec<String>,
}

impl<'a> Command<'a> {
    pub fn new(workspace: &'a Workspace, entry: FilesEntry, masks: Vec<String>) -> Self {
        Self { workspace, entry: FilesEntry { manifest: workspace.relative(&entry.manifest), ..entry }, masks }
    }

    pub fn verify(self) -> Result<Run<Self>> {
        // A missing manifest is bad input, and not drift.
        Manifest::load(&self.path())?;
        golden::verify(self)
    }

    /// Also lists it for `tracepin verify`.
    pub fn record(self) -> Result<Recorded<Self>> {
        let workspace = self.workspace;
        let _lock = workspace.lock_in_turn("recording files")?;
        workspace.change("recording files", || {
            let recorded = golden::record(self)?;
            if let Recorded::Stored(Run { goldens, .. }) = &recorded {
                Config::list(goldens.workspace, "files", &goldens.entry, &["manifest"])?;
            }
            Ok(recorded)
        })
    }

    fn path(&self) -> Utf8PathBuf {
        self.workspace.path(&self.entry.manifest)
    }

    fn earlier(&self) -> Result<Option<Manifest>> {
        self.path().exists().then(|| Manifest::load(&self.path())).transpose()
    }
}

pub fn case_of(manifest: &str) -> String {
    format!("files:{manifest}")
}

impl Goldens for Command<'_> {
    type Golden = Manifest;
    type Drift = Drift;

    fn stored(&self) -> Result<BTreeMap<String, Manifest>> {
        Ok(self.earlier()?.into_iter().map(|manifest| (self.entry.manifest.clone(), manifest)).collect())
    }

    fn take(&self) -> Result<Vec<Taken<Manifest>>> {
        let earlier = self.earlier()?.filter(|_| self.masks.is_empty());
        let masks = earlier.as_ref().map_or(&self.masks, |earlier| &earlier.masks);
        let manifest = run(self.workspace.root(), &self.entry.command, masks)?;
        Ok(vec![Taken { name: self.entry.manifest.clone(), result: Ok(manifest) }])
    }

    fn compare(&self, recorded: &Manifest, today: &Manifest) -> Result<(Vec<Drift>, Hits)> {
        Ok((compare(recorded, today), today.masked()))
    }

    fn store(&self, _name: &str, golden: Option<&Manifest>) -> Result<()> {
        golden.map_or(Ok(()), |manifest| manifest.save(&self.path()))
    }

    fn lacking(&self, why: &str) -> Drift {
        Drift { path: self.entry.manifest.clone(), change: Change::Removed, message: why.into(), diff: None }
    }

    fn case(&self, name: &str) -> String {
        case_of(name)
    }

    fn explain(&self, name: &str, drift: &[Drift]) -> Failure {
        let mut lines = Vec::new();
        for Drift { path, message, diff, .. } in drift {
            lines.push(format!("{path}: {message}"));
            // `lines` would hide a `\r`, which may be the whole difference.
            lines.extend(diff.iter().flat_map(|diff| diff.split_terminator('\n')).map(String::from));
        }
        let accept = self.workspace.command("accept", &[&format!("--case={}", case_of(name))]);
        Failure {
            function: name.into(),
            message: lines.remove(0),
            details: lines,
            advice: Advice { if_intended: vec![accept], ..Advice::default() },
            ..Failure::default()
        }
    }
}
