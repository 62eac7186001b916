//! One run of a command: the app's server, Chrome, and the lock that keeps other runs out.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;
use tracepin_app::bundles::{self, Bundles};
use tracepin_app::site::{self, Address, Server};
use tracepin_format::config::{App, Config, Mode};
use tracepin_format::layout::{CONFIG, TRACES, Workspace};
use tracepin_format::states::{State, States};
use tracepin_format::trace::Header;
use tracepin_format::version::TRACE;
use url::Url;

use crate::chrome::{self, Browser, Display};
use crate::folder::FolderServer;
use crate::login::Login;
use crate::rewrite::Rewriter;
use crate::secrets::Secrets;

/// The flags that decide how the app is opened. Those that are unset come from the workspace.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    pub bundles: Vec<String>,
    pub mode: Option<Mode>,
    pub url: Option<String>,
    pub chrome: Option<Utf8PathBuf>,
    /// The debugging address of a Chrome that is already running, to use instead.
    pub browser_url: Option<String>,
    /// Nothing will be recorded, so the app needs no bundle.
    pub is_plain: bool,
}

pub struct Session {
    pub workspace: Workspace,
    pub config: Config,
    pub secrets: Arc<Secrets>,
    pub rewriter: Arc<Rewriter>,
    pub browser: Browser,
    /// The page that every state starts from.
    pub entry: Url,
    pub folder: Option<FolderServer>,
    app: App,
    _server: Option<Server>,
    _lock: File,
}

impl Session {
    /// `walked` are the states whose steps will run, and whose secrets must therefore be known.
    pub async fn open(
        workspace: &Workspace,
        launch: &Launch,
        states: &States,
        walked: &[&State],
        display: Display,
    ) -> Result<Self> {
        let config = Config::load(workspace)?;
        let secrets = Arc::new(secrets_of(workspace, &config, walked)?);
        let mut app = site::plan(workspace, &config, launch.mode, launch.url.as_deref())?;
        let mut named = bundles::named(workspace, &launch.bundles, &config);
        // A dev server has none of the files that the config names for a build.
        let is_other_mode =
            launch.bundles.is_empty() && app.mode == Some(Mode::Dev) && config.app.mode == Some(Mode::Preview);
        if named.is_empty() || is_other_mode {
            named = site::default_bundles(&app);
        }
        // A person can use the app without one.
        if named.is_empty() && display == Display::Headless && !launch.is_plain {
            bail!("no bundle is named\nhelp: pass --bundle=<path>, or run `tracepin init` to put it in {CONFIG}");
        }
        let chrome = launch.browser_url.is_none().then(|| chrome::find(launch.chrome.as_deref())).transpose()?;
        let lock = lock(workspace)?;

        let serve = async {
            site::run_build(workspace, &app).await?;
            let bundles = Bundles::new(workspace, &named)?;
            let server = Server::boot(workspace, &app, &config).await?;
            let mut entry = states.entry.clone();
            app.root = app.root.take().or(states.root.clone()).map(|root| workspace.relative(root));
            let (base, folder) = if let Some(server) = &server {
                (server.base.clone(), None)
            } else {
                let find = |root: Option<&str>| site::find_entry(workspace, &bundles, root, entry.as_deref());
                let (root, page) = match find(app.root.as_deref()) {
                    Err(_) if launch.is_plain && app.root.is_none() => {
                        find(Some(&crate::view::sole_root(workspace, entry.as_deref())?))?
                    }
                    found if launch.is_plain => found?,
                    found => bundles.require_files().and(found)?,
                };
                let folder = FolderServer::start(&workspace.path(&root)).await?;
                (app.root, entry) = (Some(root), Some(page));
                (folder.base().clone(), Some(folder))
            };
            let entry = base.join(entry.as_deref().unwrap_or_default()).context("the entry is not a valid URL")?;
            let address = Address { base, root: app.root.clone(), is_ours: folder.is_some() && chrome.is_some() };
            let rewriter = Arc::new(Rewriter::new(workspace, address, bundles, secrets.clone(), &config));
            if folder.is_some() && !launch.is_plain {
                rewriter.prepare(&entry).await;
                rewriter.fault.check()?;
                rewriter.require_a_bundle()?;
            }
            anyhow::Ok((server, folder, entry, rewriter))
        };
        let limit = Duration::from_secs(config.limits.start_seconds);
        let start = async {
            match &chrome {
                Some(chrome) => Browser::launch(chrome, display, limit).await,
                None => Browser::connect(launch.browser_url.as_deref().unwrap_or_default(), limit).await,
            }
        };
        let (mut browser, (server, folder, entry, rewriter)) = tokio::try_join!(start, serve)?;
        browser.reach(&entry);
        let workspace = workspace.clone();
        Ok(Self { workspace, config, secrets, rewriter, browser, entry, folder, app, _server: server, _lock: lock })
    }

    pub fn origin(&self) -> String {
        self.entry.origin().ascii_serialization()
    }

    pub fn step_limit(&self) -> Duration {
        Duration::from_secs(self.config.limits.step_seconds)
    }

    /// With no root, the files that a glob finds on disk need not be what the server sends.
    pub fn bundles(&self) -> Vec<String> {
        if self.app.root.is_some() { self.rewriter.bundles.paths() } else { self.rewriter.bundles.patterns() }
    }

    pub fn header(&self, state: &str) -> Header {
        Header {
            version: TRACE.current(),
            state: state.to_owned(),
            bundles: self.bundles(),
            patterns: self.rewriter.bundles.patterns(),
            root: self.app.root.clone(),
            origin: self.origin(),
            app: App { url: self.app.url.as_deref().and_then(without_login), ..self.app.clone() },
        }
    }
}

/// An address as it may be stored: a password in it is for the browser alone.
pub fn without_login(url: &str) -> Option<String> {
    let mut url = Url::parse(url).ok()?;
    url.set_username("").and(url.set_password(None)).ok()?;
    Some(url.to_string())
}

fn secrets_of(workspace: &Workspace, config: &Config, walked: &[&State]) -> Result<Secrets> {
    let mut secrets = Secrets::new(&config.secrets.patterns);
    for state in walked {
        state.steps.iter().try_for_each(|step| secrets.learn(step))?;
        if let Some(file) = &state.login {
            Login::read(workspace, file)?.secrets().for_each(|value| secrets.add(value, "[login]"));
        }
    }
    Ok(secrets)
}

fn lock(workspace: &Workspace) -> Result<File> {
    std::fs::create_dir_all(workspace.path(TRACES)).with_context(|| format!("could not make {TRACES}"))?;
    workspace.lock("recording")
}
