//! Which scripts get tests.

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use globset::{GlobBuilder, GlobMatcher};
use tracepin_format::config::Config;
use tracepin_format::layout::{CONFIG, FIXTURES, PACKAGES, Workspace, is_in_package, is_script};
use tracepin_format::{files, trace};

#[derive(Debug, Clone)]
pub struct Bundles {
    patterns: Vec<Pattern>,
}

#[derive(Debug, Clone)]
struct Pattern {
    text: String,
    /// None for a plain path or URL.
    glob: Option<GlobMatcher>,
    /// The files on disk that it names.
    files: Vec<String>,
}

/// The bundles that flags name; else the config's; else those of the last capture, or of the fixtures.
pub fn named(workspace: &Workspace, flags: &[String], config: &Config) -> Vec<String> {
    let captured = || {
        let traces = trace::list(workspace).ok()?;
        let newest = traces.iter().max_by_key(|path| path.metadata().and_then(|file| file.modified()).ok())?;
        let header = trace::header(newest).ok()?;
        Some(if header.patterns.is_empty() { header.bundles } else { header.patterns })
    };
    let pinned = || {
        let manifest = files::read_text(&workspace.path(FIXTURES).join("manifest.json")).ok()?;
        let manifest: serde_json::Value = serde_json::from_str(&manifest).ok()?;
        let list = |key: &str| serde_json::from_value::<Vec<String>>(manifest[key].clone()).ok();
        list("patterns").filter(|patterns| !patterns.is_empty()).or_else(|| list("bundles"))
    };
    let given = [flags, &config.bundles].into_iter().find(|given| !given.is_empty()).map(<[String]>::to_vec);
    given.or_else(captured).or_else(pinned).unwrap_or_default()
}

impl Bundles {
    pub fn new(workspace: &Workspace, named: &[String]) -> Result<Self> {
        Ok(Self { patterns: named.iter().map(|text| Pattern::new(workspace, text)).collect::<Result<_>>()? })
    }

    /// Refuses a path or glob that names no file, for an app that is served from files.
    pub fn require_files(&self) -> Result<()> {
        match self.patterns.iter().find(|pattern| pattern.files.is_empty() && !pattern.text.contains("://")) {
            Some(Pattern { text, .. }) => {
                bail!(
                    "there is no bundle at {text}\nhelp: its path is relative to the workspace; is the app built?\n\
                     help: if the code has moved, name its files with `bundles` in {CONFIG}"
                )
            }
            None => Ok(()),
        }
    }

    pub fn patterns(&self) -> Vec<String> {
        self.patterns.iter().map(|pattern| pattern.text.clone()).collect()
    }

    /// The files, and the patterns that name none.
    pub fn paths(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let paths = self.patterns.iter().flat_map(|pattern| match pattern.files.as_slice() {
            [] => std::slice::from_ref(&pattern.text),
            files => files,
        });
        paths.filter(|path| seen.insert(*path)).cloned().collect()
    }

    /// `script` is a file of the workspace or, for one that only a server has, its key.
    pub fn matches(&self, script: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches(script))
    }

    /// The patterns that match none of these scripts.
    pub fn unmatched(&self, scripts: &[&str]) -> Vec<String> {
        let unmatched = self.patterns.iter().filter(|pattern| !scripts.iter().any(|script| pattern.matches(script)));
        unmatched.map(|pattern| pattern.text.clone()).collect()
    }

    /// The bundle on disk that a server sent under this key, by its name and text.
    pub fn with_text(&self, workspace: &Workspace, key: &str, text: &str) -> Option<String> {
        let files = self.patterns.iter().flat_map(|pattern| &pattern.files);
        let mut namesakes = files.filter(|file| Utf8Path::new(file).file_name() == Utf8Path::new(key).file_name());
        namesakes.find(|file| files::read_text(&workspace.path(file)).is_ok_and(|saved| saved == text)).cloned()
    }
}

impl Pattern {
    fn new(workspace: &Workspace, text: &str) -> Result<Self> {
        let is_file = workspace.path(text).is_file();
        let text = match text {
            _ if text.contains("://") => text.to_owned(),
            _ if text.starts_with('/') && !is_file && !text.starts_with(workspace.root().as_str()) => {
                text[1..].to_owned()
            }
            _ => workspace.relative(text),
        };
        if is_file || !is_glob(&text) {
            return Ok(Self { files: is_file.then(|| text.clone()).into_iter().collect(), text, glob: None });
        }
        let glob = GlobBuilder::new(&text).literal_separator(true).build();
        let glob = glob.with_context(|| format!("the bundle {text} is not a valid glob"))?.compile_matcher();
        let mut pattern = Self { text, glob: Some(glob), files: Vec::new() };
        let folder: Vec<_> = pattern.text.split('/').take_while(|part| !is_glob(part)).collect();
        pattern.files = walk(workspace, &folder.join("/")).filter(|file| pattern.matches(file)).collect();
        Ok(pattern)
    }

    fn matches(&self, script: &str) -> bool {
        let script = script.trim_start_matches('/');
        let Some(glob) = &self.glob else { return script == self.text };
        // A dev server sends styles and images as scripts too.
        is_script(script) && glob.is_match(script) && (!is_in_package(script) || self.text.contains(PACKAGES))
    }
}

fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// The files under a folder of the workspace, in order, without hidden folders and `node_modules`.
pub fn walk(workspace: &Workspace, folder: &str) -> impl Iterator<Item = String> + use<> {
    let is_skipped = |name: &str| name.starts_with('.') || name == PACKAGES;
    let entries = walkdir::WalkDir::new(workspace.path(folder)).sort_by_file_name().into_iter();
    let entries =
        entries.filter_entry(move |entry| entry.depth() == 0 || !entry.file_name().to_str().is_none_or(is_skipped));
    let workspace = workspace.clone();
    let files = entries.flatten().filter(|entry| entry.path().is_file());
    files.filter_map(move |entry| Some(workspace.relative(entry.path().to_str()?)))
}
