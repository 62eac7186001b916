//! Reads each bundle's source map, and stores what it says of the functions. The sources themselves are not kept.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use camino::Utf8Path;
use tracepin_app::site::{self, Address};
use tracepin_format::layout::Workspace;
use tracepin_format::{files, trace};
use tracepin_instrument::{Goal, OriginalMap, inline_map, split_comment};
use tracepin_process::locked;
use url::Url;

use crate::chrome::APP_HOST;
use crate::secrets::Secrets;

const FETCH_LIMIT: Duration = Duration::from_secs(10);

pub struct Maps {
    workspace: Workspace,
    address: Address,
    secrets: Arc<Secrets>,
    /// The bundles whose maps have been read, by digest.
    read: Mutex<HashSet<String>>,
    warnings: Mutex<BTreeSet<String>>,
}

impl Maps {
    pub fn new(workspace: Workspace, address: Address, secrets: Arc<Secrets>) -> Self {
        Self { workspace, address, secrets, read: Mutex::default(), warnings: Mutex::default() }
    }

    /// A map that cannot be used costs only the names, and gives a warning.
    pub async fn add(&self, url: &Url, bundle: &trace::Script, text: String, goal: Goal) {
        if !locked(&self.read).insert(bundle.sha256.clone()) {
            return;
        }
        let path = trace::mapped_path(&self.workspace, &bundle.sha256);
        let name = bundle.file.as_ref().unwrap_or(&bundle.key).clone();
        let store = async {
            let Some(link) = split_comment(&text).1 else { return Ok(false) };
            let (json, folder) = self.read_map(url, bundle, link).await?;
            let (root, name, path) = (self.workspace.root().to_string(), name.clone(), path.clone());
            let secrets = self.secrets.clone();
            let is_on_disk = bundle.file.is_some();
            let describe = move || {
                let map = OriginalMap::new(&text, &json, &root, &folder).map_err(|cause| anyhow!(cause))?;
                let mut functions = map.functions(&text, &name, goal)?;
                for function in functions.iter_mut().flatten().filter(|_| !is_on_disk) {
                    // Nothing is above the root of a server.
                    function.source.file = function.source.file.trim_start_matches("../").to_owned();
                    (function.label, function.name) = (secrets.hide(&function.label), secrets.hide(&function.name));
                }
                files::write(&path, serde_json::to_vec(&functions)?).map(|()| true)
            };
            tokio::task::spawn_blocking(describe).await?
        };
        let stored: Result<bool> = store.await;
        if let Err(error) = &stored {
            let warning = format!("the source map of {name} is not used: {error}");
            locked(&self.warnings).insert(self.secrets.hide(&warning));
        }
        if !stored.unwrap_or(false) {
            let _ = std::fs::remove_file(path);
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        locked(&self.warnings).iter().cloned().collect()
    }

    /// The map, and the folder that its sources are relative to.
    async fn read_map(&self, url: &Url, bundle: &trace::Script, link: &str) -> Result<(Vec<u8>, String)> {
        let folder = |file: &str| Utf8Path::new(file).parent().map(ToString::to_string).unwrap_or_default();
        if let Some(json) = inline_map(link) {
            return Ok((json, folder(bundle.file.as_deref().unwrap_or(url.path()))));
        }
        let map = url.join(link).ok().filter(|map| map.origin() == url.origin()).context("it is on another origin")?;
        let beside = bundle.file.as_ref().map(|file| self.workspace.relative(Utf8Path::new(&folder(file)).join(link)));
        let beside = beside.filter(|file| !link.starts_with('/') && self.workspace.path(file).is_file());
        if let Some(file) = beside.or_else(|| self.address.file(&self.workspace, &map)) {
            return Ok((std::fs::read(self.workspace.path(&file))?, folder(&file)));
        }
        // Nothing listens there.
        ensure!(!(self.address.is_ours && map.authority() == APP_HOST), "there is no {}", map.path());
        let fetched =
            tokio::time::timeout(FETCH_LIMIT, site::text(&map)).await.context("the server did not send it")?;
        let json = fetched.ok().flatten().with_context(|| format!("there is no {}", map.path()))?;
        Ok((json.into_bytes(), folder(bundle.file.as_deref().unwrap_or(map.path()))))
    }
}
