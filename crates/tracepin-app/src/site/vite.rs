//! Runs the project's own Vite, and asks it where the app is.

use anyhow::{Context, Result};
use tracepin_format::bundler::Settings;
use tracepin_format::config::Config;
use tracepin_format::layout::{PACKAGES, Workspace};

use crate::bundler::Project;

pub fn has_config(workspace: &Workspace) -> bool {
    Project::vite(workspace).is_some()
}

/// None without a config, or until Vite is installed.
pub fn settings(workspace: &Workspace, config: &Config, is_dev_server: bool) -> Result<Option<Settings>> {
    Project::vite(workspace).map_or(Ok(None), |project| project.settings(config, is_dev_server))
}

/// A shell command that runs the project's own Vite.
pub fn command(workspace: &Workspace, arguments: &str) -> Result<String> {
    let installed = workspace.root().ancestors().any(|folder| folder.join(PACKAGES).join(".bin/vite").exists());
    installed
        .then(|| format!("vite {arguments}"))
        .context("Vite is not installed in this project\nhelp: run `npm install`, or pass --mode=static")
}
