//! Rewrites one page or script, and tells what the trace must list for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde_json::Value;
use tracepin_app::site::Address;
use tracepin_format::config::Limits;
use tracepin_format::inputs::Headers;
use tracepin_format::layout::Workspace;
use tracepin_format::trace;
use tracepin_instrument::{Goal, html};
use tracepin_process::{Fault, locked};
use url::Url;

use super::maps::Maps;
use super::originals::{Located, Originals, Unstored};
use super::policy::{Admissions, NONCE};
use super::role::Role;
use super::scripts::Scripts;
use crate::secrets::Secrets;

/// A page or script, as the trace lists it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Served {
    Page(trace::Page),
    Script(trace::Script),
}

pub struct Rewritten {
    pub text: String,
    pub served: Vec<Served>,
    pub unstored: Vec<Arc<Unstored>>,
    admissions: Admissions,
}

pub struct Rewriter {
    pub base: Url,
    pub originals: Originals,
    pub scripts: Scripts,
    pub maps: Maps,
    secrets: Arc<Secrets>,
    /// How the pages' own tags load a script, which its text alone may not tell.
    modules: Mutex<HashMap<String, bool>>,
    /// Raised by what no state can get past, such as a bundle that does not parse.
    pub fault: Fault,
}

impl Rewriter {
    pub fn new(workspace: &Workspace, address: Address, secrets: Arc<Secrets>, limits: Limits) -> Self {
        Self {
            base: address.base.clone(),
            originals: Originals(workspace.clone()),
            scripts: Scripts::new(limits),
            maps: Maps::new(workspace.clone(), address, secrets.clone()),
            secrets,
            modules: Mutex::default(),
            fault: Fault::default(),
        }
    }

    /// With none, the fault has been raised.
    pub async fn rewrite(self: &Arc<Self>, url: Url, role: Role, text: String, located: Located) -> Option<Rewritten> {
        let rewriter = self.clone();
        let address = url.clone();
        let rewritten = tokio::task::spawn_blocking(move || match role {
            Role::Page => rewriter.page(&address, &text, located).map(|rewritten| (rewritten, text)),
            Role::Script => rewriter.external(&address, &text, located).map(|rewritten| (rewritten, text)),
        });
        let rewritten = rewritten.await.map_err(anyhow::Error::from).flatten();
        let (rewritten, text) = rewritten.inspect_err(|error| self.fault.raise(format!("{error:#}"))).ok()?;
        if let [Served::Script(bundle @ trace::Script { first_function: Some(_), .. })] = &rewritten.served[..] {
            self.maps.add(&url, bundle, text, self.goal(&bundle.key)).await;
        }
        Some(rewritten)
    }

    fn page(&self, url: &Url, text: &str, located: Located) -> Result<Rewritten> {
        let key = self.key(url);
        let located = Located { is_bundle: false, ..located };
        let (sha256, unstored) = self.originals.store_or_hold(Role::Page, text, located.is_code)?;
        let mut unstored = Vec::from_iter(unstored);
        let page =
            trace::Page { key: key.clone(), file: located.file.clone(), sha256, encoding: located.encoding.clone() };
        let mut served = vec![Served::Page(page)];
        let (mut inline, mut admissions) = (Vec::new(), Admissions::default());
        for tag in html::scripts(text) {
            if let Some(src) = &tag.src {
                locked(&self.modules).extend(url.join(src).map(|src| (self.script_key(&src), tag.module)));
                continue;
            }
            let key = format!("{key}#{}", inline.len());
            let goal = if tag.module { Goal::Module } else { Goal::Script };
            let script = self.scripts.get(&key, &tag.text, goal, located.clone(), &self.originals)?;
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

    fn external(&self, url: &Url, text: &str, located: Located) -> Result<Rewritten> {
        let key = self.script_key(url);
        let script = self.scripts.get(&key, text, self.goal(&key), located, &self.originals)?;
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
        let is_local = url.origin() == self.base.origin();
        let origin = if is_local { String::new() } else { url.origin().ascii_serialization() };
        self.secrets.hide(&format!("{origin}{}", percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy()))
    }

    fn script_key(&self, url: &Url) -> String {
        self.key(url) + &self.secrets.hide(&trace::key_query(url.query()))
    }
}

impl Rewritten {
    /// The server's headers, made true of the new text.
    pub fn headers(&self, original: &Headers, charset: &str) -> Headers {
        let header = |(name, value): &(String, String)| {
            let value = match name.as_str() {
                "integrity-policy" => return None,
                "content-type" => format!("{}; charset={charset}", value.split(';').next()?),
                _ if name.starts_with("content-security-policy") => self.admissions.apply(value),
                _ => value.clone(),
            };
            Some((name.clone(), value))
        };
        original.iter().filter_map(header).collect()
    }
}
