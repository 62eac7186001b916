//! `cargo xtask apps [NAME]...`: pins the pages of `fixtures/apps`, whose libraries come from npm, with no setting.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::Shell;

use crate::{files, program, setup};

/// Prints the table for `docs/performance.md`. It fails if an app does not pin, or is not `same` unchanged.
pub fn run(shell: &Shell, names: &[String]) -> Result<()> {
    let binary = setup::measured_binary(shell)?;
    let mut apps = shell.read_dir(crate::repository().join("fixtures/apps"))?;
    apps.retain(|app| names.is_empty() || names.iter().any(|name| app.ends_with(name)));
    ensure!(!apps.is_empty(), "there is no such app\nhelp: name a folder of fixtures/apps");

    println!("| App | Pinned, of the functions that ran | Tests | `verify --browser` |\n|---|--:|--:|---|");
    let mut faults = Vec::new();
    for app in apps {
        let description: Value = serde_json::from_str(&shell.read_file(app.join("app.json"))?)?;
        let name = app.file_name().context("an app has a name")?;
        let workspace = setup::target(shell).join("apps").join(name).join("app");
        lay_out(shell, &app, &description, &workspace)?;
        let cells = row(shell, &binary, &workspace).unwrap_or_else(|error| {
            faults.push(format!("{}: {error:#}", name.display()));
            "failed | |".into()
        });
        println!("| {} | {cells} |", description["about"].as_str().unwrap_or_default());
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

/// `description` has the `packages`, and under `copy` each path in `public` with the path in them that it comes from.
fn lay_out(shell: &Shell, app: &Path, description: &Value, workspace: &Path) -> Result<()> {
    let packages: Vec<&str> =
        description["packages"].as_array().into_iter().flatten().flat_map(Value::as_str).collect();
    let installed = workspace.with_file_name("packages");
    setup::npm_install(shell, &installed, &packages)?;
    shell.remove_path(workspace)?;
    files::copy(shell, app, workspace)?;
    for (to, from) in description["copy"].as_object().into_iter().flatten() {
        let from = installed.join("node_modules").join(from.as_str().unwrap_or_default());
        files::copy(shell, &from, &workspace.join("public").join(to))?;
    }
    Ok(())
}

fn row(shell: &Shell, binary: &Path, workspace: &Path) -> Result<String> {
    let _workspace = shell.push_dir(workspace);
    let generated = program::clean(shell, binary, &["pin"])?["generate"].take();
    let functions = generated["functions"].as_array().context("`pin` lists no functions")?;
    let count = |status: &str| functions.iter().filter(|function| function["status"] == status).count();
    let (pinned, ran) = (count("pinned"), count("pinned") + count("unpinned"));
    let verified = program::clean(shell, binary, &["verify", "--browser"])?;
    Ok(format!("{pinned} of {ran} | {} | {}", verified["passed"], verified["verdict"].as_str().unwrap_or_default()))
}
