//! Turns the pages and scripts that a server sends into those that the browser gets.

mod limits;
mod maps;
mod policy;
mod scripts;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use anyhow::Result;
pub use limits::Refusal;
use policy::{Admissions, NONCE};
use serde_json::{Value, json};
use tracepin_app::bundles::Bundles;
use tracepin_app::site::Address;
use tracepin_format::config::{Config, Limits};
use tracepin_format::layout::Workspace;
use tracepin_format::{files, trace};
use tracepin_instrument::{Goal, html};
use tracepin_process::{Fault, locked};
use url::Url;

use crate::secrets::Secrets;

/// An empty document, on any origin.
pub const BLANK_PATH: &str = "/__tracepin/blank";

/// What the browser will do with a response.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Page,
    Script,
}

impl Role {
    pub fn by_type(content_type: &str) -> Option<Self> {
        let mime = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        if mime == "text/html" { Some(Self::Page) } else { html::is_javascript(&mime).then_some(Self::Script) }
    }
}

/// A page or script, as the trace lists it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Served {
    Page(trace::Page),
    Script(trace::Script),
}

/// An original text that only a server has. It may hold a secret that the app has yet to show as one, so it is
/// stored when its visit ends.
pub struct Unstored {
    pub role: Role,
    pub text: String,
    pub sha256: String,
}

pub struct Rewritten {
    pub text: String,
    pub served: Vec<Served>,
    pub unstored: Vec<Arc<Unstored>>,
    admissions: Admissions,
}

pub struct Rewriter {
    workspace: Workspace,
    pub address: Address,
    pub bundles: Bundles,
    secrets: Arc<Secrets>,
    limits: Limits,
    recorder: String,
    /// How the pages' own tags load a script, which its text alone may not tell.
    modules: Mutex<HashMap<String, bool>>,
    scripts: Mutex<scripts::Cache>,
    /// The bundles whose source maps have been read, by digest.
    mapped: Mutex<HashSet<String>>,
    warnings: Mutex<BTreeSet<String>>,
    /// Raised by what no state can get past, such as a bundle that does not parse.
    pub fault: Fault,
}

impl Rewriter {
    pub fn new(
        workspace: &Workspace,
        address: Address,
        bundles: Bundles,
        secrets: Arc<Secrets>,
        config: &Config,
    ) -> Self {
        let settings = json!({
            "secrets": secrets.values(), "secretPatterns": config.secrets.patterns, "maxCalls": config.limits.calls,
        });
        Self {
            workspace: workspace.clone(),
            address,
            bundles,
            secrets,
            limits: config.limits,
            recorder: tracepin_runtime::recorder(&settings.to_string()),
            modules: Mutex::default(),
            scripts: Mutex::default(),
            mapped: Mutex::default(),
            warnings: Mutex::default(),
            fault: Fault::default(),
        }
    }

    pub fn recorder(&self) -> &str {
        &self.recorder
    }

    pub fn is_served_rewritten(&self, url: &Url) -> bool {
        self.address.is_ours && url.origin() == self.address.base.origin()
    }

    /// With none, the fault has been raised.
    pub async fn rewrite(self: &Arc<Self>, url: Url, role: Role, text: String) -> Option<Rewritten> {
        let (rewriter, address) = (self.clone(), url.clone());
        let rewritten = tokio::task::spawn_blocking(move || match role {
            Role::Page => rewriter.page(&address, &text).map(|rewritten| (rewritten, text)),
            Role::Script => rewriter.external(&address, &text).map(|rewritten| (rewritten, text)),
        });
        let rewritten = rewritten.await.map_err(anyhow::Error::from).flatten();
        let (rewritten, text) = rewritten.inspect_err(|error| self.fault.raise(format!("{error:#}"))).ok()?;
        if let [Served::Script(bundle @ trace::Script { first_function: Some(_), .. })] = &rewritten.served[..] {
            self.map(&url, bundle, text).await;
        }
        Some(rewritten)
    }

    /// Rewrites the scripts of a page on disk ahead of its first visit, and in a fixed order.
    pub async fn prepare(self: &Arc<Self>, page: &Url) -> Option<()> {
        let read = |url: &Url| files::read_text(&self.workspace.path(self.address.file(&self.workspace, url)?)).ok();
        let text = read(page)?;
        self.rewrite(page.clone(), Role::Page, text.clone()).await?;
        for url in html::scripts(&text).iter().filter_map(|tag| page.join(tag.src.as_ref()?).ok()) {
            if let Some(text) = read(&url) {
                self.rewrite(url, Role::Script, text).await?;
            }
        }
        Some(())
    }

    fn page(&self, url: &Url, text: &str) -> Result<Rewritten> {
        let (key, file) = (self.key(url), self.address.file(&self.workspace, url));
        let (sha256, unstored) = self.store_or_hold(Role::Page, text, file.as_deref())?;
        let mut unstored = Vec::from_iter(unstored);
        let mut served = vec![Served::Page(trace::Page { key: key.clone(), file: file.clone(), sha256 })];
        let (mut inline, mut admissions) = (Vec::new(), Admissions::default());
        for tag in html::scripts(text) {
            if let Some(src) = &tag.src {
                locked(&self.modules).extend(url.join(src).map(|src| (self.script_key(&src), tag.module)));
                continue;
            }
            let key = format!("{key}#{}", inline.len());
            let goal = if tag.module { Goal::Module } else { Goal::Script };
            let script = self.script(&key, &tag.text, goal, || (file.clone(), false))?;
            admissions.inline(&tag.text, &script.code);
            inline.push(script.code.clone());
            served.push(Served::Script(script.record.clone()));
            unstored.extend(script.unstored.clone());
        }
        let import_map = html::import_map(text).and_then(|original| {
            let mut map: serde_json::Map<_, _> = serde_json::from_str(&original).ok()?;
            map.remove("integrity")?;
            let rewritten = Value::Object(map).to_string();
            admissions.inline(&original, &rewritten);
            Some(rewritten)
        });
        html::integrity(text).iter().for_each(|integrity| admissions.external(integrity));
        let policy = |policy: &str| admissions.apply(policy);
        let edits = html::Edits { inline: &inline, import_map: import_map.as_deref(), policy: &policy, nonce: NONCE };
        Ok(Rewritten { text: html::rewrite(text, &edits), served, unstored, admissions })
    }

    fn external(&self, url: &Url, text: &str) -> Result<Rewritten> {
        let key = self.script_key(url);
        let script = self.script(&key, text, self.goal(&key), || {
            let file = self.address.file(&self.workspace, url);
            let file = file.or_else(|| self.bundles.with_text(&self.workspace, &key, text));
            let is_bundle = self.bundles.matches(file.as_deref().unwrap_or(&key));
            (file, is_bundle)
        })?;
        Ok(Rewritten {
            text: script.code.clone(),
            served: vec![Served::Script(script.record.clone())],
            unstored: Vec::from_iter(script.unstored.clone()),
            admissions: Admissions::default(),
        })
    }

    fn goal(&self, key: &str) -> Goal {
        match locked(&self.modules).get(key) {
            Some(true) => Goal::Module,
            Some(false) => Goal::Script,
            None => Goal::Detect,
        }
    }

    /// The decoded path on the app's origin; elsewhere the URL without its query.
    fn key(&self, url: &Url) -> String {
        let is_local = url.origin() == self.address.base.origin();
        let origin = if is_local { String::new() } else { url.origin().ascii_serialization() };
        self.secrets.hide(&format!("{origin}{}", percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy()))
    }

    fn script_key(&self, url: &Url) -> String {
        self.key(url) + &self.secrets.hide(&trace::key_query(url.query()))
    }

    fn store_or_hold(&self, role: Role, text: &str, file: Option<&str>) -> Result<(String, Option<Arc<Unstored>>)> {
        if file.is_some() {
            return Ok((self.store(text, file)?, None));
        }
        let sha256 = files::digest(text);
        Ok((sha256.clone(), Some(Arc::new(Unstored { role, text: text.to_owned(), sha256 }))))
    }

    /// Keeps an original text, and returns its name. What only a server has may echo a secret.
    pub fn store(&self, text: &str, file: Option<&str>) -> Result<String> {
        let hidden = self.secrets.hide(text);
        let is_on_disk = |file| files::read_text(&self.workspace.path(file)).is_ok_and(|saved| saved.contains(text));
        let text = if hidden == text || file.is_some_and(is_on_disk) { text } else { &hidden };
        let sha256 = files::digest(text);
        files::write(&trace::sources(&self.workspace).join(&sha256), text)?;
        Ok(sha256)
    }
}

impl Rewritten {
    /// The server's headers, made true of the new text.
    pub fn headers(&self, original: &[(&str, &str)]) -> Vec<(String, String)> {
        let header = |(name, value): &(&str, &str)| {
            let name = name.to_ascii_lowercase();
            let value = match name.as_str() {
                "content-length" | "content-encoding" | "transfer-encoding" | "integrity-policy" => return None,
                "content-type" => format!("{}; charset=utf-8", value.split(';').next()?),
                _ if name.starts_with("content-security-policy") => self.admissions.apply(value),
                _ => (*value).to_owned(),
            };
            Some((name, value))
        };
        original.iter().filter_map(header).collect()
    }
}
