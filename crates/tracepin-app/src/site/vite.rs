//! What tracepin knows about Vite projects.

use anyhow::{Context, Result};
use regex::Regex;
use tracepin_format::files;
use tracepin_format::layout::Workspace;

/// The text of the workspace's Vite config.
pub fn config(workspace: &Workspace) -> Option<String> {
    let extensions = ["js", "mjs", "ts", "mts", "cjs", "cts"];
    extensions.iter().find_map(|extension| files::read_text(&workspace.path(format!("vite.config.{extension}"))).ok())
}

/// The config's `outDir` if it is a plain string. One that is computed needs `root` in `tracepin.toml`.
pub fn output_folder(workspace: &Workspace) -> String {
    let setting = Regex::new(r#"outDir\s*:\s*["']([^"']+)["']"#).expect("a valid pattern");
    let named = config(workspace).and_then(|config| Some(workspace.relative(&setting.captures(&config)?[1])));
    named.unwrap_or_else(|| "dist".into())
}

pub fn may_write_source_maps(workspace: &Workspace) -> bool {
    config(workspace).is_some_and(|config| config.contains("sourcemap"))
}

/// A shell command that runs the project's own Vite.
pub fn command(workspace: &Workspace, arguments: &str) -> Result<String> {
    let installed = workspace.root().ancestors().any(|folder| folder.join("node_modules/.bin/vite").exists());
    installed
        .then(|| format!("vite {arguments}"))
        .context("Vite is not installed in this project\nhelp: run `npm install`, or pass --mode=static")
}
