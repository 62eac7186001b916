//! From keys and paths to the places where their texts are.

use rustc_hash::FxHashMap;
use tracepin_format::layout::Workspace;
use tracepin_format::site::{RecordedScript, Site};
use tracepin_format::{files, trace};

use super::Binding;
use crate::LoadError;
use crate::copies::{fetched_path, vendor_path};
use crate::hashes::Build;
use crate::keys::{beside, name_of, unhashed};
use crate::reads::Reads;

#[derive(Debug, Clone)]
pub enum Text {
    Inline(String),
    /// In the workspace.
    File(String),
    /// By its SHA-256.
    Stored(String),
}

/// A file of the program, before it is read.
#[derive(Debug, Clone)]
pub struct Place {
    pub name: String,
    pub key: Option<String>,
    pub text: Text,
    /// It is meant for a bundler or for Node, so it may be CommonJS and does not import by URL.
    pub for_bundler: bool,
}

impl Place {
    /// A module that a bundler makes up.
    pub fn made_up(name: &str, text: String) -> Self {
        Self { name: name.into(), key: None, text: Text::Inline(text), for_bundler: true }
    }
}

pub struct Locator<'a> {
    pub workspace: &'a Workspace,
    pub site: &'a Site,
    pub build: Build,
    pub reads: Reads,
    /// None for the original, whose scripts all come from the traces.
    binding: Option<&'a Binding>,
    recorded: FxHashMap<&'a str, &'a RecordedScript>,
}

impl<'a> Locator<'a> {
    pub fn new(
        workspace: &'a Workspace,
        site: &'a Site,
        binding: Option<&'a Binding>,
        build: Build,
        reads: Reads,
    ) -> Self {
        let recorded = site.scripts.iter().map(|script| (script.key.as_str(), script)).collect();
        Self { workspace, site, build, reads, binding, recorded }
    }

    pub fn is_original(&self) -> bool {
        self.binding.is_none()
    }

    /// Whether a browser gets this file as it is.
    pub fn is_plain(&self, place: &Place) -> bool {
        !place.for_bundler && place.key.is_some() && self.binding.is_some_and(|binding| binding.is_plain)
    }

    pub fn recorded(&self, key: &str) -> Option<&'a RecordedScript> {
        self.recorded.get(key).copied()
    }

    pub fn by_key(&self, key: &str) -> Option<Place> {
        let key = &self.site.after_redirects(key.into());
        let recorded = self.recorded(key);
        if let Some(script) = recorded.filter(|script| self.is_original() || script.file.is_none()) {
            let (name, text) = (name_of(key, script.file.as_deref()), Text::Stored(script.sha256.clone()));
            return Some(Place { name, key: Some(key.into()), text, for_bundler: false });
        }
        // Traces hold no JSON or CSS modules.
        if self.is_original() && !key.ends_with(".json") && !key.ends_with(".css") {
            return None;
        }
        let mut files = recorded.and_then(|script| script.file.clone()).into_iter().chain(self.served_file(key));
        let on_disk = |file: String| self.by_file(&file, false);
        let place = files.find_map(on_disk).or_else(|| on_disk(self.beside_recorded(key)?))?;
        Some(Place { key: Some(key.into()), ..place })
    }

    pub fn by_file(&self, file: &str, for_bundler: bool) -> Option<Place> {
        let entry = self.binding.and_then(|binding| binding.replaced.get(file));
        // A source that imports the bundle means what is left of it, and not the entry that took its place.
        let entry = entry.filter(|_| !(for_bundler && self.is_file(file)));
        let name = entry.cloned().unwrap_or_else(|| self.build.today(file));
        // A missing entry is kept, so that reading it fails under its own name.
        if entry.is_none() && !self.is_file(&name) {
            return None;
        }
        let for_bundler = for_bundler || entry.is_some();
        Some(Place { key: self.key_of_file(&name), text: Text::File(name.clone()), name, for_bundler })
    }

    fn key_of_file(&self, file: &str) -> Option<String> {
        let root = self.site.root.as_ref()?;
        let path = if root.is_empty() { file } else { file.strip_prefix(root)?.strip_prefix('/')? };
        (!path.starts_with("../")).then(|| format!("/{path}"))
    }

    fn is_file(&self, file: &str) -> bool {
        self.reads.is_file(self.workspace.path(file))
    }

    /// Today's file for a recorded script whose name held a hash of its content.
    pub fn rebuilt(&self, script: &RecordedScript) -> Option<Place> {
        let (folder, name) = script.file.as_ref().map(|file| file.rsplit_once('/').unwrap_or((".", file)))?;
        let names = self.reads.names_in(&self.workspace.path(folder));
        let alike: Vec<String> = names.into_iter().filter(|other| unhashed(other) == unhashed(name)).collect();
        let [only] = alike.as_slice() else { return None };
        self.by_file(&self.workspace.relative(format!("{folder}/{only}")), false)
    }

    /// With no root, it is a module that is new on the server. A server may put the root under a base path, which the
    /// recorded scripts show.
    fn served_file(&self, key: &str) -> Option<String> {
        let Some(root) = &self.site.root else {
            return self.recorded(key).is_none().then(|| fetched_path(key));
        };
        let base = self.site.scripts.iter().find_map(|script| {
            let path = script.file.as_ref()?.strip_prefix(root.as_str())?.trim_start_matches('/');
            script.key.strip_suffix(path).filter(|base| key.starts_with(base))
        });
        let path = key.strip_prefix(base.unwrap_or("/"))?;
        Some(self.workspace.relative(self.workspace.path(root).join(path)))
    }

    /// A new file in a folder that a server has beside its root, or without one.
    fn beside_recorded(&self, key: &str) -> Option<String> {
        let with_files = self.site.scripts.iter().filter_map(|it| Some((it.key.as_str(), it.file.as_deref()?)));
        beside(key, with_files).filter(|_| self.recorded(key).is_none())
    }

    pub fn read(&self, place: &Place) -> Result<String, LoadError> {
        match &place.text {
            Text::Inline(text) => Ok(text.clone()),
            Text::File(file) => {
                let text = self.site.read(self.workspace, file);
                Ok(self.build.as_recorded(text.map_err(|_| LoadError::Missing(place.name.clone()))?))
            }
            Text::Stored(sha256) if self.is_original() => {
                trace::source(self.workspace, sha256).map_err(LoadError::unreadable)
            }
            Text::Stored(sha256) => files::read_text(&vendor_path(self.workspace, sha256))
                .map_err(|_| LoadError::MissingCopy(place.name.clone())),
        }
    }
}
