//! Today's files of the app, as the browser sees them.

use std::collections::HashMap;
use std::sync::Mutex;

use camino::Utf8Path;
use percent_encoding::percent_decode_str;
use tracepin_app::bundles::Bundles;
use tracepin_app::site::{Address, Namesakes};
use tracepin_format::inputs::{Response, Source};
use tracepin_format::layout::Workspace;
use tracepin_format::seal::File;
use tracepin_format::trace;
use tracepin_process::locked;
use url::Url;

use super::bodies::Bodies;
use super::{folder, stored};
use crate::chrome::{Kind, RawRequest};
use crate::rewrite::Role;

pub struct Site {
    pub workspace: Workspace,
    pub address: Address,
    pub bundles: Bundles,
    pub bodies: Bodies,
    pub serving: Serving,
    /// Each file is read once, so that all visits see the same one.
    read: Mutex<HashMap<String, Option<Source>>>,
    namesakes: Namesakes,
}

pub enum Serving {
    /// No server: tracepin answers from the root.
    Folder,
    Server {
        /// Where it really is, if the browser must not or cannot ask it.
        relayed_to: Option<Url>,
        /// Whether it makes all pages, scripts and styles from their sources.
        is_dev: bool,
        /// False in a run that needs nothing of it.
        is_up: bool,
    },
}

impl Site {
    pub fn new(workspace: &Workspace, address: Address, bundles: Bundles, serving: Serving) -> Self {
        let bodies = Bodies::new(workspace);
        let namesakes = Namesakes::new(workspace, bundles.paths());
        Self { workspace: workspace.clone(), address, bundles, bodies, serving, read: Mutex::default(), namesakes }
    }

    pub fn origin(&self) -> String {
        self.address.base.origin().ascii_serialization()
    }

    pub fn is_local(&self, url: &Url) -> bool {
        url.origin() == self.address.base.origin()
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.serving, Serving::Folder)
    }

    pub fn is_dev(&self) -> bool {
        matches!(self.serving, Serving::Server { is_dev: true, .. })
    }

    pub fn has_server(&self) -> bool {
        matches!(self.serving, Serving::Server { is_up: true, .. })
    }

    /// Where tracepin must send a request that the browser cannot.
    pub fn relayed(&self, url: &Url) -> Option<Url> {
        let Serving::Server { relayed_to: Some(server), .. } = &self.serving else { return None };
        let mut relayed = server.clone();
        relayed.set_path(url.path());
        relayed.set_query(url.query());
        self.is_local(url).then_some(relayed)
    }

    /// What a file is stored under. Its query is left out, unless that chooses what a dev server makes of it.
    pub fn file_key(&self, request: &RawRequest) -> String {
        let path = self.path(&request.url) + &trace::key_query(request.url.query());
        if request.method == "GET" { path } else { format!("{} {path}", request.method) }
    }

    /// The file under the root that an address leads to.
    pub fn source(&self, url: &Url) -> Option<Source> {
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        if path.split(['/', '\\']).any(|part| part == ".." || part.ends_with(':')) {
            return None;
        }
        self.read(self.address.file(&self.workspace, url)?)
    }

    /// A file of the workspace, whose bytes are then among the bodies.
    pub fn read(&self, file: String) -> Option<Source> {
        let load = |file: &String| {
            let sha256 = self.bodies.put(std::fs::read(self.workspace.path(file)).ok()?);
            Some(Source { file: file.clone(), sha256 })
        };
        locked(&self.read).entry(file).or_insert_with_key(load).clone()
    }

    pub fn is_bundle(&self, url: &Url, source: Option<&Source>) -> bool {
        match source {
            Some(source) => self.bundles.matches(&source.file),
            None => self.bundles.matches(&(self.path(url) + &trace::key_query(url.query()))),
        }
    }

    pub fn from_folder(&self, request: &RawRequest) -> File {
        let url = &request.url;
        let refusal = |status, headers| plain(folder::response(status, headers, self.bodies.put(Vec::new())));
        if !matches!(request.method.as_str(), "GET" | "HEAD") {
            return refusal(405, vec![("allow".into(), "GET,HEAD".into())]);
        }
        let Some(source) = self.source(url) else { return refusal(404, Vec::new()) };
        let is_folder = source.file.ends_with("index.html") && !url.path().ends_with(".html");
        if is_folder && !url.path().ends_with('/') {
            let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
            return refusal(307, vec![("location".into(), format!("{}/{query}", url.path()))]);
        }
        self.from_disk(url, source)
    }

    pub fn from_disk(&self, url: &Url, source: Source) -> File {
        let body = self.bodies.get(&source.sha256).unwrap_or_default();
        let response = folder::found(&source.file, &body, source.sha256.clone());
        File { is_bundle: self.is_bundle(url, Some(&source)), source: Some(source), ..plain(response) }
    }

    /// A server's response as one of the app's files. Otherwise it is an answer, with the file that it was made from.
    pub fn from_server(&self, request: &RawRequest, kind: Kind, response: &Response) -> Result<File, Option<Source>> {
        let url = &request.url;
        let elsewhere = || self.with_content(url, kind, response).or_else(|| self.namesake(url, kind, response));
        let source = self.source(url).or_else(elsewhere);
        let is_script =
            kind == Kind::Script || response.header("content-type").and_then(Role::by_type) == Some(Role::Script);
        let is_bundle = is_script && self.is_bundle(url, source.as_ref());
        let is_as_on_disk = source.as_ref().is_some_and(|source| source.sha256 == response.body);
        let is_code = is_bundle || (self.is_dev() && self.is_local(url) && !kind.is_data());
        if request.method != "GET" || response.status != 200 || !(is_as_on_disk || is_code) {
            return Err(source);
        }
        let response = Response { headers: stored::file_headers(response.headers.clone()), ..response.clone() };
        Ok(File { source, is_compiled: !is_as_on_disk, is_bundle, ..plain(response) })
    }

    /// A bundle that is served under another path, or the page that a server sends for each route.
    fn with_content(&self, url: &Url, kind: Kind, response: &Response) -> Option<Source> {
        let name = url.path_segments()?.next_back()?;
        // A server may add the ending.
        let is_named = |path: &String| {
            [Utf8Path::file_name, Utf8Path::file_stem].iter().any(|part| part(path.as_ref()) == Some(name))
        };
        let files = match kind {
            Kind::Document => Vec::from_iter(self.address.file(&self.workspace, &self.address.base)),
            _ => self.bundles.paths().into_iter().filter(is_named).collect(),
        };
        files.into_iter().filter_map(|file| self.read(file)).find(|source| source.sha256 == response.body)
    }

    /// The user's file with this name and content, or the template or style sheet behind it. A server may change the
    /// file behind its data.
    fn namesake(&self, url: &Url, kind: Kind, response: &Response) -> Option<Source> {
        if !self.is_local(url) || response.status != 200 || self.is_bundle(url, None) {
            return None;
        }
        let (path, is_code) = (self.path(url), matches!(kind, Kind::Script | Kind::Stylesheet));
        let read = |file: String| self.read(file);
        let is_static = self.is_dev() || !kind.is_data();
        let mut sources = is_static.then(|| self.namesakes.of(&path, is_code)).into_iter().flatten().filter_map(read);
        let same = sources.find(|source| source.sha256 == response.body);
        let behind = || {
            let made = || Some(String::from_utf8_lossy(&self.bodies.get(&response.body).ok()?).into_owned());
            match response.header("content-type").and_then(|it| it.split(';').next()) {
                Some("text/html") => self.namesakes.template_behind(&made()?),
                _ if is_code => self.namesakes.style_behind(&path, &made()?),
                _ => None,
            }
        };
        same.or_else(|| read(behind()?))
    }

    /// The other files that a server has put into a response, if it made that from a template or a style sheet.
    pub fn parts_of(&self, source: &Source, response: &Response) -> Vec<Source> {
        let made = || Some(self.namesakes.parts_of(&source.file, &self.bodies.get(&response.body).ok()?));
        let files = (source.sha256 != response.body).then(made).flatten();
        files.into_iter().flatten().filter_map(|file| self.read(file)).collect()
    }

    /// Before its response tells.
    pub fn may_have_file(&self, url: &Url) -> bool {
        !self.is_folder() && !self.namesakes.of(&self.path(url), false).is_empty()
    }

    /// Decoded, and with its origin if that is not the app's.
    fn path(&self, url: &Url) -> String {
        let origin = if self.is_local(url) { String::new() } else { url.origin().ascii_serialization() };
        format!("{origin}{}", percent_decode_str(url.path()).decode_utf8_lossy())
    }
}

fn plain(response: Response) -> File {
    File { response, source: None, is_compiled: false, is_bundle: false, is_replayed: false }
}
