//! Pins what functions return in Node, for code that needs no page.
//!
//! Results are opaque here: `runtime-js/probe` encodes and compares them with replay's codec.

mod node;
mod recording;
mod source;
mod suite;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use camino::Utf8Path;
use node::{Node, Run};
use recording::{AFTER, BEFORE, Recording};
use serde::Serialize;
pub use source::Corpus;
pub use suite::{Checked, Suite};
use tracepin_format::config::Tolerance;
use tracepin_format::files;

pub const DRIFT_REPORT: &str = "DRIFT_REPORT.md";
const GONE: &str = "its probe is gone";

pub struct Options<'a> {
    /// Holds the probes, and gets the recordings.
    pub folder: &'a Utf8Path,
    /// Runs instead of the probes.
    pub corpus: Option<Corpus>,
    pub tolerance: Tolerance,
    /// For one run of one probe or corpus.
    pub timeout: Duration,
}

/// How one probe or corpus compares: with its recording, or with its own first run.
#[derive(Debug, Serialize)]
pub struct Verdict {
    pub name: String,
    /// The first difference of each case that has one. None is a match.
    pub drift: Vec<String>,
    /// How often each mask applied.
    pub masked: BTreeMap<String, u64>,
}

#[derive(Debug, Default, Serialize)]
pub struct Recorded {
    /// Empty if anything is unstable.
    pub recorded: Vec<Verdict>,
    pub unstable: Vec<Verdict>,
    /// The probes whose result is a throw, which may be a mistake in the probe.
    pub threw: Vec<String>,
}

impl Verdict {
    fn unmatched(name: &str, why: &str) -> Self {
        Self { name: name.into(), drift: vec![why.into()], masked: BTreeMap::new() }
    }

    /// `MATCH name`, or `DRIFT name: …` for each difference.
    pub fn lines(&self) -> Vec<String> {
        let drift = self.drift.iter().map(|difference| format!("DRIFT {}: {difference}", self.name));
        if self.drift.is_empty() { vec![format!("MATCH {}", self.name)] } else { drift.collect() }
    }
}

/// Runs everything twice, and writes nothing unless all of it is stable.
/// The drift of a recorded verdict is what the new recording replaces.
pub fn record(options: &Options) -> Result<Recorded> {
    let sources = source::find(options)?;
    ensure!(!sources.is_empty(), "there is no probe in {}\nhelp: add a <name>.probe.js file", options.folder);
    let (node, mut earlier) = (Node::new(options)?, Recording::load_all(options)?);
    let (mut result, mut recordings) = (Recorded::default(), Vec::new());
    for source in &sources {
        let run = || match node.run(source)? {
            Run::Finished(recording) => Ok(recording),
            Run::Unfinished { why, .. } => bail!("{}: {why}\nnote: nothing was recorded", source.file()),
        };
        let (first, second) = (run()?, run()?);
        first.claim_name(&recordings)?;
        first.claim_file(options.folder)?;
        result.unstable.extend(Some(node.compare(&first, &second)?).filter(|verdict| !verdict.drift.is_empty()));
        recordings.push(first);
    }
    if !result.unstable.is_empty() {
        return Ok(result);
    }
    for recording in &recordings {
        let replaced = earlier.remove(&recording.name);
        result.recorded.push(node.compare(replaced.as_ref().unwrap_or(recording), recording)?);
    }
    for recording in &recordings {
        result.threw.extend((options.corpus.is_none() && recording.threw()).then(|| recording.name.clone()));
        recording.save(options.folder, BEFORE)?;
        recording.remove(options.folder, AFTER)?;
    }
    for gone in earlier.values() {
        [BEFORE, AFTER].iter().try_for_each(|side| gone.remove(options.folder, side))?;
        result.recorded.push(Verdict::unmatched(&gone.name, GONE));
    }
    Ok(result)
}

/// The recordings in the folder that this run is not about: those of other corpora, or of the probes.
pub fn unchecked(options: &Options) -> Result<Vec<String>> {
    Ok(Recording::load_folder(options.folder)?.into_iter().filter(|it| !it.is_of(options)).map(|it| it.name).collect())
}

/// Compares one run with the recordings, keeps the results that differ, and writes the report.
pub fn verify(options: &Options) -> Result<Vec<Verdict>> {
    // A run that stops early must not leave the last one's MATCH lines standing.
    let _ = std::fs::remove_file(options.folder.join(DRIFT_REPORT));
    let (sources, mut recorded) = (source::find(options)?, Recording::load_all(options)?);
    ensure!(
        !recorded.is_empty(),
        "there is no recording to verify in {}\nhelp: run the same command with `record` on the unchanged code",
        options.folder.join(BEFORE)
    );
    let node = Node::new(options)?;
    let (mut verdicts, mut results) = (Vec::new(), Vec::new());
    for source in &sources {
        let result = match node.run(source)? {
            Run::Finished(result) => result,
            Run::Unfinished { name, why } => {
                recorded.remove(&name);
                verdicts.push(Verdict::unmatched(&name, &why));
                continue;
            }
        };
        result.claim_name(&results)?;
        verdicts.push(match recorded.remove(&result.name) {
            Some(before) => node.compare(&before, &result)?,
            None => Verdict::unmatched(&result.name, "it has no recording"),
        });
        results.push(result);
    }
    verdicts.extend(recorded.keys().map(|name| Verdict::unmatched(name, GONE)));
    for result in &results {
        let differs = verdicts.iter().any(|verdict| verdict.name == result.name && !verdict.drift.is_empty());
        if differs { result.save(options.folder, AFTER)? } else { result.remove(options.folder, AFTER)? }
    }
    let lines: String = verdicts.iter().flat_map(Verdict::lines).map(|line| format!("- {line}\n")).collect();
    files::write(&options.folder.join(DRIFT_REPORT), format!("# Drift report\n\n{lines}"))?;
    Ok(verdicts)
}
