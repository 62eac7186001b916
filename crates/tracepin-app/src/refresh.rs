//! Brings the app's files up to date before a run, so that no test passes against yesterday's code.

use anyhow::{Context, Result};
use tracepin_format::config::{App, Config, Mode};
use tracepin_format::fixture::{Manifest, Map};
use tracepin_format::layout::Workspace;

use crate::served;
use crate::site::{self, Server};

/// Runs the build, and fetches the bundles that only a server has. Tells whether a command made the files.
pub fn refresh(workspace: &Workspace) -> Result<bool> {
    let (manifest, config) = (Manifest::load(workspace)?, Config::load(workspace)?);
    let app = app(&manifest, &config);
    site::build(workspace, &app)?;
    let has_fetched = fetch(workspace, &manifest, &app, &config)?;
    Ok(app.build.is_some() || app.mode == Some(Mode::Preview) || has_fetched && !is_running(&app))
}

/// See [`App::is_built`].
pub fn has_build(workspace: &Workspace) -> Result<bool> {
    Ok(app(&Manifest::load(workspace)?, &Config::load(workspace)?).is_built())
}

pub fn build(workspace: &Workspace) -> Result<()> {
    site::build(workspace, &app(&Manifest::load(workspace)?, &Config::load(workspace)?))
}

/// No file of the workspace tells when such a server's code changes, so a cached verdict must ask it.
pub fn fetch_from_running_server(workspace: &Workspace) -> Result<()> {
    let (manifest, config) = (Manifest::load(workspace)?, Config::load(workspace)?);
    let app = app(&manifest, &config);
    if is_running(&app) {
        fetch(workspace, &manifest, &app, &config)?;
    }
    Ok(())
}

/// As it was recorded, with the commands and the address that the config has today.
fn app(manifest: &Manifest, config: &Config) -> App {
    let (recorded, today) = (manifest.app.clone(), config.app.clone());
    App {
        build: today.build.or(recorded.build),
        serve: recorded.serve.map(|serve| today.serve.unwrap_or(serve)),
        // Plain files may since have moved to Vite.
        mode: recorded.mode.filter(|mode| *mode != Mode::Static).or(today.mode).or(recorded.mode),
        url: recorded.url.map(|url| today.url.unwrap_or(url)),
        ..recorded
    }
}

fn is_running(app: &App) -> bool {
    app.url.is_some() && app.serve.is_none()
}

fn fetch(workspace: &Workspace, manifest: &Manifest, app: &App, config: &Config) -> Result<bool> {
    let map = Map::load(workspace)?;
    let keys = served::keys(manifest, &map);
    let Some(first) = keys.first() else { return Ok(false) };
    let needed = || {
        format!(
            "only a server has the bundle {first}\nhelp: to test its sources instead, run `tracepin rebind --auto=<entry>`"
        )
    };
    let server = Server::start(workspace, app, config).with_context(needed)?.with_context(needed)?;
    served::fetch(workspace, manifest, &map, |path, encoding| server.fetch(path, encoding).with_context(needed))?;
    Ok(true)
}
