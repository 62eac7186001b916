//! Takes in one visit's recording, holds it to its limits, and streams it to the trace.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::sync::{Arc, LazyLock, Mutex};

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use regex::{Captures, Regex};
use serde::Deserialize;
use tempfile::NamedTempFile;
use tracepin_format::config::Limits;
use tracepin_format::guard;
use tracepin_format::layout::CONFIG;
use tracepin_format::trace::{End, Header, Record, Unrecorded};
use tracepin_process::{Fault, locked};

use crate::rewrite::{Rewriter, Rewritten, Role, Served, Unstored};
use crate::secrets::{Found, Replaced, Suspect};

/// A blob's address ends in a random id.
static BLOB_ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(blob:[^\s"']*?/)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"#).expect("a valid pattern")
});

/// Ends the name of a trace until it is complete.
pub const PARTIAL: &str = ".partial";

pub struct Sink {
    pub rewriter: Arc<Rewriter>,
    pub fault: Fault,
    limits: Limits,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    trace: Option<Trace>,
    bytes: u64,
    calls: u64,
    served: HashSet<Served>,
    unstored: HashMap<String, Arc<Unstored>>,
    secrets: Found,
    ran: BTreeSet<u32>,
    unrecorded: BTreeSet<Unrecorded>,
    /// The id of each load, in order.
    loads: Vec<String>,
    /// The number of each blob, by its id.
    blobs: HashMap<String, usize>,
}

/// A trace under a temporary name. Dropping it removes it.
pub struct Trace {
    file: BufWriter<NamedTempFile>,
    path: Utf8PathBuf,
    /// How the state ended. It is kept beside the trace.
    pub screenshot: Option<Vec<u8>>,
}

#[derive(Deserialize)]
struct Counts {
    counts: HashMap<u32, f64>,
}

#[derive(Deserialize)]
struct Load {
    load: String,
}

#[derive(Deserialize)]
struct Met {
    kind: Unrecorded,
}

impl Sink {
    /// With no trace, it only notes which functions ran.
    pub fn new(rewriter: Arc<Rewriter>, limits: Limits, trace: Option<Trace>, secrets: Found) -> Self {
        Self {
            rewriter,
            fault: Fault::default(),
            limits,
            contents: Mutex::new(Contents { trace, secrets, ..Contents::default() }),
        }
    }

    /// Takes a batch of the recorder's lines.
    pub fn append(&self, batch: &str) {
        if let Err(error) = self.try_append(batch) {
            locked(&self.contents).trace = None;
            self.fault.raise(format!("{error:#}"));
        }
    }

    fn try_append(&self, batch: &str) -> Result<()> {
        let contents = &mut *locked(&self.contents);
        let Some(trace) = &mut contents.trace else {
            let lines = batch.lines().filter(|line| has_type(line, r#""type":"counts""#));
            let counts = lines.filter_map(|line| serde_json::from_str::<Counts>(line).ok());
            contents.ran.extend(counts.flat_map(|line| line.counts.into_keys()));
            return Ok(());
        };
        let batch = contents.secrets.take_news(batch, |value| self.rewriter.scripts.is_in_code(value))?;
        let loads = batch.lines().filter(|line| has_type(line, r#""type":"load""#));
        contents.loads.extend(loads.filter_map(|line| Some(serde_json::from_str::<Load>(line).ok()?.load)));
        let met = batch.lines().filter(|line| has_type(line, r#""type":"unrecorded""#));
        contents.unrecorded.extend(met.filter_map(|line| Some(serde_json::from_str::<Met>(line).ok()?.kind)));
        let batch = &*BLOB_ID.replace_all(batch, |found: &Captures| {
            let next = contents.blobs.len();
            let number = contents.blobs.entry(found[2].to_owned()).or_insert(next);
            format!("{}00000000-0000-4000-8000-{number:012}", &found[1])
        });
        contents.bytes += batch.len() as u64;
        contents.calls += batch.lines().filter(|line| has_type(line, r#""type":"call""#)).count() as u64;
        let Limits { trace_megabytes, calls, .. } = self.limits;
        let help = |setting| format!("help: shorten the state, or raise `{setting}` under [limits] in {CONFIG}");
        if contents.bytes > trace_megabytes.saturating_mul(1_000_000) {
            bail!("its trace is larger than {trace_megabytes} MB\n{}", help("trace_megabytes"));
        }
        if contents.calls > calls {
            bail!("it has more than {calls} distinct calls\n{}", help("calls"));
        }
        trace.write_lines(&contents.secrets.replace(batch)?)
    }

    /// Lists the pages and scripts that are new to this visit.
    pub fn note(&self, Rewritten { served, unstored, .. }: &Rewritten) {
        for original in unstored {
            let contents = &mut *locked(&self.contents);
            match (contents.unstored.insert(original.sha256.clone(), original.clone()), original.role) {
                (Some(_), _) => {}
                (None, Role::Page) => contents.secrets.search(&original.text),
                (None, Role::Script) => contents.secrets.search_patterns(&original.text),
            }
        }
        for served in served.iter().filter(|served| locked(&self.contents).served.insert((*served).clone())) {
            let record = match served.clone() {
                Served::Page(page) => Record::Page(page),
                Served::Script(script) => Record::Script(script),
            };
            self.append(&serde_json::to_string(&record).unwrap_or_default());
        }
    }

    /// The scripts that were loaded, each by its file or else its key, and whether it is a bundle.
    pub fn scripts(&self) -> BTreeSet<(String, bool)> {
        let contents = locked(&self.contents);
        let scripts = contents.served.iter().filter_map(|served| match served {
            Served::Script(script) if !script.key.contains('#') => Some(script),
            _ => None,
        });
        scripts
            .map(|script| (script.file.as_ref().unwrap_or(&script.key).clone(), script.first_function.is_some()))
            .collect()
    }

    /// The numbers of the functions that ran, in a visit with no trace.
    pub fn ran(&self) -> BTreeSet<u32> {
        locked(&self.contents).ran.clone()
    }

    pub fn unrecorded(&self) -> BTreeSet<Unrecorded> {
        locked(&self.contents).unrecorded.clone()
    }

    /// The ids of the trace's loads, in order.
    pub fn loads(&self) -> Vec<String> {
        locked(&self.contents).loads.clone()
    }

    /// What the app used as secrets in a sealed run.
    pub fn suspects(&self) -> Vec<Suspect> {
        locked(&self.contents).secrets.suspects.iter().cloned().collect()
    }

    /// Whether a text has one of the secrets that turned up during the visit.
    pub fn has_secret(&self, text: &str) -> bool {
        locked(&self.contents).secrets.is_in(text)
    }

    pub fn has_secrets(&self) -> bool {
        !locked(&self.contents).secrets.is_empty()
    }

    /// Stops recording, and hands the trace back.
    pub fn take(&self) -> Result<Trace> {
        let trace = locked(&self.contents).trace.take();
        self.fault.check()?;
        trace.context("the visit has no trace")
    }

    /// Completes the trace, now that all its secrets are known, and tells where they were replaced.
    pub fn end(&self, mut trace: Trace, snapshot: serde_json::Value) -> Result<(Trace, Replaced)> {
        let Contents { secrets, unstored, .. } = &mut *locked(&self.contents);
        secrets.search(self.rewriter.base.as_str());
        let mut renamed = Vec::new();
        for (sha256, original) in &*unstored {
            let stored = self.rewriter.originals.store(&secrets.replace(&original.text)?)?;
            renamed.extend((stored != *sha256).then_some((sha256, stored)));
        }
        let end = serde_json::to_string(&Record::End(End { snapshot }))?;
        trace.write_lines(&secrets.replace(&end)?)?;
        trace.flush()?;
        if secrets.keep_distinctive() || !renamed.is_empty() {
            trace = trace.edited(|line| {
                let line = secrets.replace(line)?.into_owned();
                Ok(renamed.iter().fold(line, |line, (old, new)| line.replace(*old, new)))
            })?;
        }
        Ok((trace, std::mem::take(&mut secrets.replaced)))
    }
}

/// Looks only at the head of the line, where the type is, and where no recorded value can be.
fn has_type(line: &str, field: &str) -> bool {
    line.starts_with('{') && line[1..].starts_with(field)
}

impl Trace {
    pub fn create(path: &Utf8Path, header: Header) -> Result<Self> {
        let mut trace = Self::empty(path)?;
        trace.write_lines(&serde_json::to_string(&Record::Header(header))?)?;
        Ok(trace)
    }

    fn empty(path: &Utf8Path) -> Result<Self> {
        let folder = path.parent().unwrap_or(path);
        let file = tempfile::Builder::new().suffix(PARTIAL).make_in(folder, |name| File::create_new(name));
        Ok(Self {
            file: BufWriter::new(file.with_context(|| unwritable(path))?),
            path: path.to_owned(),
            screenshot: None,
        })
    }

    fn edited(self, mut edit: impl FnMut(&str) -> Result<String>) -> Result<Self> {
        let mut edited = Self::empty(&self.path)?;
        for line in BufReader::new(self.file.get_ref().reopen()?).lines() {
            edited.write_lines(&edit(&line?)?)?;
        }
        edited.flush()?;
        Ok(edited)
    }

    fn flush(&mut self) -> Result<()> {
        self.file.flush().with_context(|| unwritable(&self.path))
    }

    /// Gives the trace its real name.
    pub fn commit(self) -> Result<()> {
        if !guard::is_empty() {
            guard::check(&self.path, &std::fs::read(self.file.get_ref().path())?)?;
        }
        let picture = self.path.with_extension("png");
        let _ = std::fs::remove_file(&picture);
        self.file.into_parts().0.persist(&self.path).with_context(|| unwritable(&self.path))?;
        self.screenshot.map_or(Ok(()), |image| tracepin_format::files::write(&picture, image))
    }

    fn write_lines(&mut self, lines: &str) -> Result<()> {
        let end = if lines.is_empty() || lines.ends_with('\n') { "" } else { "\n" };
        write!(self.file, "{lines}{end}").map_err(|error| {
            anyhow::anyhow!("{}: {error}\nhelp: free some disk space, and capture again", unwritable(&self.path))
        })
    }
}

fn unwritable(path: &Utf8Path) -> String {
    format!("could not write {path}")
}
