//! From URLs to keys, and from keys to the places where their texts are.

use camino::Utf8PathBuf;
use rustc_hash::FxHashMap;
use tracepin_format::layout::{FIXTURES, Workspace};
use tracepin_format::{files, trace};
use tracepin_instrument::html;
use url::Url;

use super::hashes::Build;
use super::{Binding, LoadError, RecordedScript, Site};
use crate::served;

/// Stands for the app's origin, which keys leave out.
const ORIGIN: &str = "http://app.invalid";

/// Where the fixtures keep a recorded script that has no file in the workspace.
pub fn vendor_path(workspace: &Workspace, sha256: &str) -> Utf8PathBuf {
    workspace.path(FIXTURES).join(format!("vendor/{sha256}.js"))
}

pub fn url_of(key: &str) -> Option<Url> {
    let page = key.split('#').next()?;
    Url::parse(ORIGIN).ok()?.join(&page.replace('%', "%25").replace('?', "%3F")).ok()
}

pub fn key_of(url: &Url) -> String {
    let origin = url.origin().ascii_serialization();
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    format!("{}{path}{}", if origin == ORIGIN { "" } else { &origin }, trace::key_query(url.query()))
}

pub fn markup_digest(html: &str) -> String {
    files::digest(html::markup(html))
}

/// A script tag of a page.
pub struct Tag {
    pub key: String,
    pub module: bool,
    pub inline: Option<String>,
}

/// A page's tags in the order in which they run: classic ones, then deferred ones and modules.
pub fn tags(page: &str, text: &str) -> Vec<Tag> {
    let (base, mut numbers) = (url_of(page), 0..);
    let mut tags = Vec::new();
    for tag in html::scripts(text) {
        let key = match &tag.src {
            Some(src) => base.as_ref().and_then(|base| base.join(src).ok()).map(|url| key_of(&url)),
            None => numbers.next().map(|number: u32| format!("{page}#{number}")),
        };
        let inline = tag.src.is_none().then_some(tag.text);
        tags.extend(key.map(|key| (tag.deferred, Tag { key, module: tag.module, inline })));
    }
    tags.sort_by_key(|(deferred, _)| *deferred);
    tags.into_iter().map(|(_, tag)| tag).collect()
}

/// A name without the content hash that a bundler put in it: `app.3f9a1c2b.js` and `app-Bx_91kQz.js` give `app.js`.
pub fn unhashed(name: &str) -> String {
    let Some((stem, extension)) = name.rsplit_once('.') else { return name.into() };
    let is_hash = |part: &str| {
        part.len() >= 8
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
            && part.chars().any(|c| c.is_ascii_digit() || c.is_ascii_uppercase())
    };
    // Vite's hashes are eight characters long, and may hold a dash.
    if let Some((head, hash)) = stem.split_at_checked(stem.len().saturating_sub(8))
        && let Some(head) = head.strip_suffix('-').filter(|_| is_hash(hash))
    {
        return format!("{head}.{extension}");
    }
    let start = stem.rfind('/').map_or(0, |slash| slash + 1);
    let parts = stem[start..].split(['.', '-']).enumerate().filter(|(place, part)| *place == 0 || !is_hash(part));
    format!("{}{}.{extension}", &stem[..start], parts.map(|(_, part)| part).collect::<Vec<_>>().join("."))
}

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

pub struct Locator<'a> {
    pub workspace: &'a Workspace,
    pub site: &'a Site,
    pub build: Build,
    /// None for the original, whose scripts all come from the traces.
    binding: Option<&'a Binding>,
    recorded: FxHashMap<&'a str, &'a RecordedScript>,
}

impl<'a> Locator<'a> {
    pub fn new(workspace: &'a Workspace, site: &'a Site, binding: Option<&'a Binding>, build: Build) -> Self {
        let recorded = site.scripts.iter().map(|script| (script.key.as_str(), script)).collect();
        Self { workspace, site, build, binding, recorded }
    }

    pub fn is_original(&self) -> bool {
        self.binding.is_none()
    }

    pub fn recorded(&self, key: &str) -> Option<&'a RecordedScript> {
        self.recorded.get(key).copied()
    }

    pub fn by_key(&self, key: &str) -> Option<Place> {
        let recorded = self.recorded(key);
        if let Some(script) = recorded.filter(|script| self.is_original() || script.file.is_none()) {
            let (name, text) = (name_of(key, script.file.as_deref()), Text::Stored(script.sha256.clone()));
            return Some(Place { name, key: Some(key.into()), text, for_bundler: false });
        }
        // Traces hold no JSON or CSS modules.
        if self.is_original() && !key.ends_with(".json") && !key.ends_with(".css") {
            return None;
        }
        let file = recorded.and_then(|script| script.file.clone()).into_iter().chain(self.served_file(key));
        let place = file.into_iter().find_map(|file| self.by_file(&file, false))?;
        Some(Place { key: Some(key.into()), ..place })
    }

    pub fn by_file(&self, file: &str, for_bundler: bool) -> Option<Place> {
        let entry = self.binding.and_then(|binding| binding.replaced.get(file));
        // A source that imports the bundle means what is left of it, and not the entry that took its place.
        let entry = entry.filter(|_| !(for_bundler && self.workspace.path(file).is_file()));
        let today = self.build.today(file);
        let name = entry.unwrap_or(&today).as_str();
        let under_root =
            |root: &String| if root.is_empty() { Some(name) } else { name.strip_prefix(&format!("{root}/")) };
        let key = self.site.root.as_ref().and_then(under_root).filter(|path| !path.starts_with("../"));
        // A missing entry is kept, so that reading it fails under its own name.
        (entry.is_some() || self.workspace.path(name).is_file()).then(|| Place {
            name: name.into(),
            key: key.map(|path| format!("/{path}")),
            text: Text::File(name.into()),
            for_bundler: for_bundler || entry.is_some(),
        })
    }

    /// Today's file for a recorded script whose name held a hash of its content.
    pub fn rebuilt(&self, script: &RecordedScript) -> Option<Place> {
        let (folder, name) = script.file.as_ref().map(|file| file.rsplit_once('/').unwrap_or((".", file)))?;
        let names =
            self.workspace.path(folder).read_dir_utf8().ok()?.flatten().map(|entry| entry.file_name().to_owned());
        let alike: Vec<String> = names.filter(|other| unhashed(other) == unhashed(name)).collect();
        let [only] = alike.as_slice() else { return None };
        self.by_file(&self.workspace.relative(format!("{folder}/{only}")), false)
    }

    /// With no root, it is a module that is new on the server. A server may put the root under a base path, which the recorded scripts show.
    fn served_file(&self, key: &str) -> Option<String> {
        let Some(root) = &self.site.root else {
            return self.recorded(key).is_none().then(|| served::fetched_path(key));
        };
        let base = self.site.scripts.iter().find_map(|script| {
            let path = script.file.as_ref()?.strip_prefix(root.as_str())?.trim_start_matches('/');
            script.key.strip_suffix(path).filter(|base| key.starts_with(base))
        });
        let path = key.strip_prefix(base.unwrap_or("/"))?;
        Some(self.workspace.relative(self.workspace.path(root).join(path)))
    }

    pub fn read(&self, place: &Place) -> Result<String, LoadError> {
        let name = &place.name;
        match &place.text {
            Text::Inline(text) => Ok(text.clone()),
            Text::File(file) => match files::read_text(&self.workspace.path(file)) {
                Ok(text) => Ok(self.build.as_recorded(text)),
                Err(_) => Err(missing(name)),
            },
            Text::Stored(sha256) if self.is_original() => trace::source(self.workspace, sha256).map_err(LoadError::new),
            Text::Stored(sha256) => files::read_text(&vendor_path(self.workspace, sha256)).map_err(|_| {
                LoadError::new(format!(
                    "the stored copy of {name} is missing\nhelp: restore {FIXTURES}/vendor, or run `tracepin pin` again"
                ))
            }),
        }
    }
}

/// How messages name the script with this key.
pub fn name_of(key: &str, file: Option<&str>) -> String {
    match (file, key.rsplit_once('#')) {
        (Some(file), Some((_, number))) => format!("{file}#{number}"),
        (file, _) => file.unwrap_or(key).into(),
    }
}

pub fn missing(name: &str) -> LoadError {
    LoadError::new(format!(
        "{name} is missing\nhelp: restore or build it; if its code has moved, run `tracepin rebind --auto=<entry>`"
    ))
}
