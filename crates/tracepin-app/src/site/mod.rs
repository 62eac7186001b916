//! Builds and serves the app, with no browser: for capture, and for whoever needs today's code.

mod behind;
mod command;
mod entry;
mod namesakes;
mod scripts;
mod sources;
mod vite;

use std::time::Duration;

use anyhow::{Context, Result, bail};
pub use behind::is_style_sheet;
pub use entry::find_entry;
pub use namesakes::Namesakes;
pub use scripts::{PageScripts, is_page, page_scripts, site_scripts};
pub use sources::sources;
use tracepin_format::config::{App, Config, Mode};
use tracepin_format::files;
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_process::Process;
use url::Url;
pub use vite::{has_config as has_vite_config, settings as vite_settings};

use crate::http;
pub use crate::http::{is_loopback, text};

/// Where the app is, on the network and on disk.
#[derive(Debug, Clone)]
pub struct Address {
    pub base: Url,
    /// The folder that holds the served files, if one is known.
    pub root: Option<String>,
    /// Whether the server is tracepin's own, which rewrites what it sends.
    pub is_ours: bool,
}

impl Address {
    /// The file of the workspace behind a URL.
    pub fn file(&self, workspace: &Workspace, url: &Url) -> Option<String> {
        let root = self.root.as_ref().filter(|_| url.origin() == self.base.origin())?;
        let path = url.path().strip_prefix(self.base.join(".").ok()?.path()).unwrap_or(url.path());
        let path = percent_encoding::percent_decode_str(path).decode_utf8().ok()?;
        let path = workspace.path(root).join(path.trim_start_matches('/'));
        let path = if path.is_dir() { path.join("index.html") } else { path };
        path.is_file().then(|| workspace.relative(path))
    }
}

/// How the app boots: the flags, or else the config, or else what the workspace looks like.
pub fn plan(workspace: &Workspace, config: &Config, mode: Option<Mode>, url: Option<&str>) -> Result<App> {
    let mut app = config.app.clone();
    if let Some(url) = url {
        app = App { url: Some(url.to_owned()), root: app.root, ..App::default() };
    } else if mode.is_some() {
        app = App { mode, serve: None, url: None, ..app };
    }
    if app.serve.is_some() && app.url.is_none() {
        bail!(
            "{CONFIG} has a `serve` command and no `url`\nhelp: under [app], set `url` to the address that it serves"
        );
    }
    if app.url.is_some() {
        return Ok(App { mode: None, ..app });
    }
    let mode = app.mode.unwrap_or(if vite::has_config(workspace) { Mode::Preview } else { Mode::Static });
    let root = match mode {
        Mode::Static => app.root,
        Mode::Preview if app.root.is_some() => app.root,
        Mode::Preview => {
            let output = vite::settings(workspace, config, false)?.and_then(|settings| settings.output);
            Some(output.map_or_else(|| "dist".into(), |folder| workspace.relative(folder)))
        }
        Mode::Dev => {
            let root = vite::settings(workspace, config, true)?.and_then(|settings| settings.root);
            Some(root.map(|folder| workspace.relative(folder)).unwrap_or_default())
        }
    };
    Ok(App { mode: Some(mode), root, ..app })
}

/// The scripts to test when none is named: what Vite builds, or the sources that it serves.
pub fn default_bundles(app: &App) -> Vec<String> {
    match (app.mode, &app.root) {
        (Some(Mode::Preview), Some(root)) => vec![format!("{root}/**/*.js")],
        (Some(Mode::Dev), Some(root)) if !root.is_empty() => vec![format!("{root}/**")],
        (Some(Mode::Dev), _) => vec!["src/**".into()],
        _ => Vec::new(),
    }
}

/// Runs the app's build, if it has one. Today's files are then under its root.
pub fn build(workspace: &Workspace, app: &App) -> Result<()> {
    tracepin_process::block_on(run_build(workspace, app))
}

pub async fn run_build(workspace: &Workspace, app: &App) -> Result<()> {
    match (&app.build, app.mode) {
        (_, Some(Mode::Dev)) => Ok(()),
        (Some(build), _) => command::run(workspace, build).await,
        (None, Some(Mode::Preview)) => command::run(workspace, &vite::command(workspace, "build")?).await,
        (None, _) => Ok(()),
    }
}

/// A server that is not tracepin's own. If tracepin started it, dropping this ends it.
pub struct Server {
    pub base: Url,
    limit: Duration,
    _process: Option<Process>,
}

impl Server {
    /// Starts the app's server or finds it running, and waits until it answers. A plain folder has none.
    pub fn start(workspace: &Workspace, app: &App, config: &Config) -> Result<Option<Self>> {
        tracepin_process::block_on(Self::boot(workspace, app, config))
    }

    pub async fn boot(workspace: &Workspace, app: &App, config: &Config) -> Result<Option<Self>> {
        let (serve, url) = match (&app.url, app.mode) {
            (Some(url), _) => (app.serve.clone(), url.clone()),
            (None, Some(mode @ (Mode::Preview | Mode::Dev))) => {
                // Not the usual port: another tracepin could take that before Vite does, and be taken for it.
                let port = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
                let verb = if mode == Mode::Dev { "dev" } else { "preview" };
                let serve = vite::command(workspace, &format!("{verb} --host 127.0.0.1 --port {port} --strictPort"))?;
                (Some(serve), format!("http://127.0.0.1:{port}/"))
            }
            _ => return Ok(None),
        };
        let base = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base =
            base.with_context(|| format!("{url} is not a web address\nhelp: write it as http://localhost:8080/"))?;
        let limit = Duration::from_secs(config.limits.start_seconds);
        let process = command::serve(workspace, serve.as_deref(), &base, limit).await?;
        // Vite redirects to its `base`.
        let base = if app.url.is_none() { http::get(&base).await?.url().clone() } else { base };
        Ok(Some(Self { base, limit, _process: process }))
    }

    /// The SHA-256 of what it sends today for a path and a type of content. None if it sends nothing in time.
    pub fn digest(&self, path: &str, content_type: &str) -> Option<String> {
        let url = self.base.join(path).ok()?;
        let bytes = async { http::ask_for(&url, content_type).await?.bytes().await };
        let bytes = tracepin_process::block_on(async { anyhow::Ok(tokio::time::timeout(self.limit, bytes).await??) });
        bytes.ok().map(files::digest)
    }

    /// Today's text of a page or script, by its path and query; none if the server has no such thing.
    pub fn fetch(&self, path: &str, encoding: Option<&str>) -> Result<Option<String>> {
        let url = self.base.join(path)?;
        let text = tracepin_process::block_on(async {
            tokio::time::timeout(self.limit, http::text_as(&url, encoding)).await?
        });
        text.with_context(|| format!("could not fetch {url}\nhelp: check that the app's server is running"))
    }
}
