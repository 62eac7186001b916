//! `cargo xtask bench [PART] [--app=FOLDER]`: measurements, which no test depends on. What they compare with comes from npm.

mod instrument;
mod measure;
pub mod mutate;
mod scale;
mod speed;
mod stryker;
mod watch;

use std::path::Path;

use anyhow::{Result, bail};
use xshell::Shell;

use crate::setup;

const APP: &str = "--app=";

/// It gets the binary, and a folder of its own that is kept between runs.
enum Part {
    Alone(fn(&Shell, &Path, &Path) -> Result<()>),
    /// It also gets an app: marked, unless `--app` names another.
    OnApp(fn(&Shell, &Path, &Path, &Path) -> Result<()>),
}

const PARTS: [(&str, Part); 5] = [
    ("speed", Part::OnApp(speed::table)),
    ("instrument", Part::OnApp(instrument::compare)),
    ("scale", Part::Alone(scale::table)),
    ("mutate", Part::Alone(stryker::compare)),
    ("mutate-verdicts", Part::Alone(mutate::verdicts)),
];

pub fn run(shell: &Shell, args: &[String]) -> Result<()> {
    let app = args.iter().rev().find_map(|arg| arg.strip_prefix(APP)).map(std::path::absolute).transpose()?;
    if let Some(app) = app.as_ref().filter(|app| !app.is_dir()) {
        bail!("there is no folder {}\nhelp: name a workspace in which `tracepin pin` works", app.display());
    }
    let names: Vec<&str> = args.iter().map(String::as_str).filter(|arg| !arg.starts_with(APP)).collect();
    let known = PARTS.map(|(name, _)| name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        bail!("there is no benchmark {unknown}\nhelp: there are {}", known.join(", "));
    }
    let binary = setup::measured_binary(shell)?;
    for (name, part) in PARTS.iter().filter(|(name, _)| names.is_empty() || names.contains(name)) {
        let folder = &shell.create_dir(setup::target(shell).join("bench").join(name))?;
        match (part, &app) {
            (Part::Alone(run), _) => run(shell, &binary, folder)?,
            (Part::OnApp(run), Some(app)) => run(shell, &binary, folder, app)?,
            (Part::OnApp(run), None) => {
                run(shell, &binary, folder, &mutate::marked(shell, &folder.join("marked"), &[mutate::MARKED])?)?;
            }
        }
        println!();
    }
    Ok(())
}
