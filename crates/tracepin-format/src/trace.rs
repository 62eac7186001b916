//! A trace: what one state's pages loaded and did, one JSON record a line.
//!
//! Capture writes the records that are typed here. All other lines are the recorder's, and stay text.

use std::io::BufRead;

use anyhow::{Context, Result, anyhow, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::catalog::Source;
use crate::config::App;
use crate::files;
use crate::layout::{TRACES, Workspace};
use crate::states::States;
use crate::version::{TRACE, Version};

const CAPTURE_AGAIN: &str = "help: run `tracepin capture` again";

#[derive(Debug, Clone)]
pub struct Trace {
    pub header: Header,
    pub pages: Vec<Page>,
    pub scripts: Vec<Script>,
    pub end: End,
    /// The recorder's lines, in order, each with its newline.
    pub records: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Record {
    Header(Header),
    Page(Page),
    Script(Script),
    End(End),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    #[serde(flatten)]
    pub version: Version,
    pub state: String,
    /// Paths in the workspace, with globs expanded. One that only a server has stays as it was given.
    pub bundles: Vec<String>,
    /// The bundles as the user named them, globs included.
    #[serde(default)]
    pub patterns: Vec<String>,
    /// The served folder: empty for the workspace itself, none if only a server has the files.
    pub root: Option<String>,
    pub origin: String,
    /// How the app was built and served, with flags and defaults applied.
    #[serde(default)]
    pub app: App,
}

/// An HTML document that was served.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    /// The decoded path of its URL; the whole URL without its query on another origin.
    pub key: String,
    pub file: Option<String>,
    pub sha256: String,
    /// What it was decoded as, unless that is UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Script {
    /// As for a page; `<page key>#<n>` for a page's inline scripts, from 0.
    pub key: String,
    pub file: Option<String>,
    pub sha256: String,
    /// The number of its first function, if it is a bundle.
    pub first_function: Option<u32>,
    /// What it was decoded as, unless that is UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct End {
    pub snapshot: serde_json::Value,
}

/// What an app may use and no tape can hold. The recorder writes a line for each kind that it meets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Unrecorded {
    ServiceWorker,
    Worklet,
    Wasm,
    /// Code that is made from text, and has to run outside the membrane.
    Text,
    /// Garbage collection.
    Collection,
    /// Code that runs after `beforeunload`.
    Unload,
    /// A pop-up's document has ended, and its opener may still call its functions.
    PopUp,
}

/// What a bundle's source map says of one of its functions.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mapped {
    /// Its id, before namesakes are told apart and without the functions around it.
    pub label: String,
    pub name: String,
    pub source: Source,
}

pub fn read(path: &Utf8Path) -> Result<Trace> {
    let header = header(path)?;
    let bytes = std::fs::read(path).with_context(|| format!("could not read {path}"))?;
    let text = String::from_utf8_lossy(&bytes);
    let (mut pages, mut scripts, mut end) = (Vec::new(), Vec::new(), None);
    let mut records = String::with_capacity(text.len());
    for line in text.split_inclusive('\n').skip(1) {
        let typed = [r#"{"type":"page""#, r#"{"type":"script""#, r#"{"type":"end","snapshot""#];
        let record = typed.iter().any(|start| line.starts_with(start)).then(|| serde_json::from_str(line).ok());
        end = None;
        match record.flatten() {
            Some(Record::Page(page)) => pages.push(page),
            Some(Record::Script(script)) => scripts.push(script),
            Some(Record::End(last)) => end = Some(last),
            _ => records.push_str(line),
        }
    }
    let end = end.ok_or_else(|| anyhow!("the trace {path} is cut off: it has no end record\n{CAPTURE_AGAIN}"))?;
    Ok(Trace { header, pages, scripts, end, records })
}

/// Reads no more than the first line.
pub fn header(path: &Utf8Path) -> Result<Header> {
    if !path.exists() {
        bail!("there is no trace at {path}\nhelp: run `tracepin capture` first");
    }
    let mut line = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| std::io::BufReader::new(file).read_until(b'\n', &mut line))
        .with_context(|| format!("could not read {path}"))?;
    let damaged = |_| anyhow!("the trace {path} is cut off or damaged: it has no header\n{CAPTURE_AGAIN}");
    TRACE.check(&serde_json::from_slice(&line).map_err(damaged)?, path.as_str())?;
    serde_json::from_slice(&line).map_err(damaged)
}

/// The traces that exist, in the order of the states file.
pub fn list(workspace: &Workspace) -> Result<Vec<Utf8PathBuf>> {
    let states = States::load(workspace)?.states;
    Ok(states.iter().map(|state| path(workspace, &state.id)).filter(|path| path.exists()).collect())
}

pub fn path(workspace: &Workspace, state: &str) -> Utf8PathBuf {
    workspace.path(TRACES).join(format!("{}.jsonl", file_stem(state)))
}

/// A state's id if that is safe as a file name; otherwise its safe characters and a hash.
pub fn file_stem(state: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let safe: String = state.chars().take(80).map(|c| if is_safe(c) { c } else { '_' }).collect();
    let safe = safe.trim_start_matches('.');
    if safe == state { safe.to_owned() } else { format!("{safe}-{}", &files::digest(state)[..8]) }
}

/// What a script's key keeps of its query: nothing, unless that tells Vite which module to make of the file.
pub fn key_query(query: Option<&str>) -> String {
    const SELECTORS: [&str; 8] = ["import", "raw", "url", "inline", "worker", "html-proxy", "vue", "svelte"];
    let parts = query.unwrap_or_default().split('&').filter(|part| !part.starts_with("t=") && !part.starts_with("v="));
    let parts: Vec<&str> = parts.collect();
    if parts.iter().any(|part| SELECTORS.contains(part)) { format!("?{}", parts.join("&")) } else { String::new() }
}

/// The original text of a page or script.
pub fn source(workspace: &Workspace, sha256: &str) -> Result<String> {
    let path = sources(workspace).join(sha256);
    match std::fs::read_to_string(&path) {
        Ok(text) if files::digest(&text) == sha256 => Ok(text),
        _ => bail!("the recorded source {path} is missing or damaged\n{CAPTURE_AGAIN}"),
    }
}

/// The file beside a bundle's text that lists a [`Mapped`], or null, for each function in turn.
pub fn mapped_path(workspace: &Workspace, sha256: &str) -> Utf8PathBuf {
    sources(workspace).join(sha256).with_extension("mapped")
}

/// The folder of original texts, each named by its SHA-256.
pub fn sources(workspace: &Workspace) -> Utf8PathBuf {
    workspace.path(TRACES).join("sources")
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = r#"{"type":"header","schemaVersion":"tracepin.trace-record@1","supportVersion":1,"state":"a","bundles":[],"root":null,"origin":"o"}"#;

    fn read_text(text: &str) -> Result<Trace> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        read(file.path().try_into()?)
    }

    #[test]
    fn the_recorders_lines_stay_text() {
        let line = "{\"type\":\"script\",\"load\":1}\n";
        let trace = read_text(&format!("{HEADER}\n{line}{{\"type\":\"end\",\"snapshot\":1}}\n")).unwrap();
        assert_eq!((trace.records.as_str(), trace.end.snapshot), (line, 1.into()));
    }

    #[test]
    fn each_fault_has_its_message() {
        let error = |text: &str| read_text(text).unwrap_err().to_string();
        assert!(error(&format!("{HEADER}\n{{\"type\":\"end\",\"snapshot\":")).contains("no end record"));
        assert!(error(&HEADER[..20]).contains("no header"));
        assert!(error(&HEADER.replace("@1", "@9")).contains("a newer tracepin"));
        assert!(read("absent.jsonl".into()).unwrap_err().to_string().contains("there is no trace"));
    }

    #[test]
    fn unsafe_ids_stay_apart() {
        assert_eq!(file_stem("1-add"), "1-add");
        assert_ne!(file_stem("../a"), file_stem("..:a"));
        assert!(!file_stem("../a").contains('/'));
    }
}
