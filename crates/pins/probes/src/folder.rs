//! The probes of one folder, or one corpus in it, as goldens.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use camino::Utf8PathBuf;
use tracepin_format::config::{Config, ProbeEntry, Tolerance};
use tracepin_format::files;
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::probe::Recording;
use tracepin_format::report::{Advice, Failure, Hits};
use tracepin_suite::golden::{self, Goldens, Recorded, Run, Taken};

use crate::node::{self, Node};
use crate::options::{Corpus, Options};
use crate::recording::{self, AFTER, BEFORE};
use crate::source::{self, Source};

pub const DRIFT_REPORT: &str = "DRIFT_REPORT.md";
const DEFAULT_SECONDS: u64 = 60;

pub struct Folder<'a> {
    workspace: &'a Workspace,
    entry: ProbeEntry,
    path: Utf8PathBuf,
    sources: Vec<Source>,
    node: Node,
}

impl<'a> Folder<'a> {
    pub fn open(workspace: &'a Workspace, entry: ProbeEntry) -> Result<Self> {
        let entry = ProbeEntry { folder: folder_name(workspace, &entry.folder), ..entry };
        let path = workspace.path(&entry.folder);
        let options = options(&path, &entry, Config::load(workspace)?.tolerance)?;
        let sources = source::find(&options, workspace.root())?;
        let mut node = Node::new(&options)?;
        node.current = Some(workspace.root().into());
        Ok(Self { workspace, entry, path, sources, node })
    }

    /// Also lists it for `tracepin verify`.
    pub fn record(self) -> Result<Recorded<Self>> {
        ensure!(
            !self.sources.is_empty(),
            "there is no probe in {}\nhelp: add a <name>.probe.js file",
            self.entry.folder
        );
        let workspace = self.workspace;
        let _lock = workspace.lock_in_turn("recording probes")?;
        workspace.change("recording probes", || {
            let recorded = golden::record(self)?;
            if let Recorded::Stored(Run { goldens, .. }) = &recorded {
                Config::list(goldens.workspace, "probes", &goldens.entry, &["folder", "function"])?;
            }
            Ok(recorded)
        })
    }

    pub fn verify(self) -> Result<Run<Self>> {
        ensure!(
            !self.stored()?.is_empty(),
            "there is no recording to verify in {}/{BEFORE}\nhelp: run `tracepin probe` with `record` on the unchanged code",
            self.entry.folder
        );
        golden::verify(self)
    }

    /// Verifies, and leaves in the folder a report and the results that differ.
    pub fn verify_with_evidence(self) -> Result<Run<Self>> {
        // A run that stops early must not leave the last one's MATCH lines standing.
        let report = self.path.join(DRIFT_REPORT);
        let _ = files::remove(&report);
        let run = self.verify()?;
        let mut lines = String::new();
        for compared in &run.compared {
            let today = run.taken.iter().find(|taken| taken.name == compared.name);
            let differing = today.and_then(|taken| taken.result.as_ref().ok()).filter(|_| !compared.drift.is_empty());
            recording::store(&run.goldens.path, AFTER, &compared.name, differing)?;
            if compared.drift.is_empty() {
                lines += &format!("- MATCH {}\n", compared.name);
            }
            lines.extend(compared.drift.iter().map(|drift| format!("- DRIFT {}: {drift}\n", compared.name)));
        }
        files::write(&report, format!("# Drift report\n\n{lines}"))?;
        Ok(run)
    }

    /// The recordings in the folder that this run is not about: those of other corpora, or of the probes.
    pub fn unchecked(&self) -> Result<Vec<String>> {
        let own = self.stored()?;
        let all = recording::load_folder(&self.path)?.into_iter().map(|recording| recording.name);
        Ok(all.filter(|name| !own.contains_key(name)).collect())
    }
}

fn options<'a>(folder: &'a camino::Utf8Path, entry: &ProbeEntry, tolerance: Tolerance) -> Result<Options<'a>> {
    let corpus = match entry.clone() {
        ProbeEntry { target: None, function: None, corpus: None, .. } => None,
        ProbeEntry { target: Some(target), function: Some(function), corpus: Some(cases), .. } => {
            Some(Corpus { target: target.into(), function, cases: cases.into() })
        }
        _ => bail!("{CONFIG}: a corpus under [[probes]] is not whole\nhelp: give it `target`, `function` and `corpus`"),
    };
    Ok(Options { folder, corpus, tolerance, timeout: Duration::from_secs(entry.timeout.unwrap_or(DEFAULT_SECONDS)) })
}

/// One spelling for each folder.
pub fn folder_name(workspace: &Workspace, folder: &str) -> String {
    Some(workspace.relative(folder)).filter(|name| !name.is_empty()).unwrap_or(".".into())
}

pub fn case_of(folder: &str, name: &str) -> String {
    format!("probe:{folder}:{name}")
}

impl Goldens for Folder<'_> {
    type Golden = Recording;
    type Drift = String;

    fn stored(&self) -> Result<BTreeMap<String, Recording>> {
        options(&self.path, &self.entry, Tolerance::default())?.recordings()
    }

    fn take(&self) -> Result<Vec<Taken<Recording>>> {
        let mut taken = Vec::<Taken<Recording>>::new();
        for source in &self.sources {
            match self.node.run(source)? {
                node::Run::Unfinished { name, why } => taken.push(Taken { name, result: Err(why) }),
                node::Run::Finished(today) => {
                    recording::claim_name(&today, taken.iter().flat_map(|taken| &taken.result))?;
                    recording::claim_file(&today, &self.path)?;
                    taken.push(Taken { name: today.name.clone(), result: Ok(today) });
                }
            }
        }
        Ok(taken)
    }

    fn compare(&self, recorded: &Recording, today: &Recording) -> Result<(Vec<String>, Hits)> {
        self.node.compare(recorded, today)
    }

    fn store(&self, name: &str, golden: Option<&Recording>) -> Result<()> {
        recording::store(&self.path, BEFORE, name, golden)?;
        recording::store(&self.path, AFTER, name, None)
    }

    fn lacking(&self, why: &str) -> String {
        why.into()
    }

    fn case(&self, name: &str) -> String {
        case_of(&self.entry.folder, name)
    }

    fn explain(&self, name: &str, drift: &[String]) -> Failure {
        let accept = self.workspace.command("accept", &[&format!("--case={}", self.case(name))]);
        Failure {
            function: name.into(),
            message: drift[0].clone(),
            details: drift[1..].to_vec(),
            advice: Advice { if_intended: vec![accept], ..Advice::default() },
            ..Failure::default()
        }
    }
}
