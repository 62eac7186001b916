//! `tracepin init`: writes the config, a first state and the `.gitignore` lines.

use anyhow::Result;
use tracepin_capture::Init;
use tracepin_format::files;
use tracepin_format::layout::Workspace;

use super::{Common, Outcome};
use crate::terminal::escape;

const SKILL: &str = include_str!("../../SKILL.md");
const SKILLS: &str = ".agents/skills";

/// Look at the project, and write what a first capture needs
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// Write only a skill, which teaches a coding agent the loop, into this folder of skills
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = SKILLS)]
    skill: Option<String>,
}

pub fn run(args: Args) -> Result<Outcome<Init>> {
    let workspace = &args.common.open()?;
    if let Some(folder) = args.skill {
        return write_skill(workspace, &folder);
    }
    let report = tracepin_capture::init(workspace)?;
    let covered = if report.bundles.is_empty() { "its scripts".into() } else { report.bundles.join(", ") };
    eprintln!("Found {}. Tests will cover {}.", escape(&report.found), escape(&covered));
    report.written.iter().for_each(|file| eprintln!("  wrote {file}"));
    report.kept.iter().for_each(|file| eprintln!("  kept  {file}"));
    report.advice.iter().for_each(|advice| eprintln!("note: {advice}"));
    let pin = workspace.command("pin", &[]);
    eprintln!("Next: `{pin}`. To reach more of the app first, `tracepin explore` or `tracepin record --state=<id>`.");
    Ok(Outcome::new(report).next([pin]))
}

/// A skill that is there may have been edited, so it stays.
fn write_skill(workspace: &Workspace, folder: &str) -> Result<Outcome<Init>> {
    let file = workspace.relative(format!("{folder}/tracepin/SKILL.md"));
    let mut report = Init::default();
    if workspace.path(&file).exists() {
        eprintln!("Kept {}. Delete it to get the skill of this version.", escape(&file));
        report.kept.push(file);
    } else {
        files::write(&workspace.path(&file), SKILL)?;
        eprintln!("Wrote {}.", escape(&file));
        report.written.push(file);
    }
    Ok(Outcome::new(report))
}
