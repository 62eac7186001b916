//! `tracepin record`: adds a state without typing JSON.

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_capture::{Imported, LeftOut, Playwright, Record};
use tracepin_format::layout::{CACHE, STATES};
use tracepin_format::states::{State, Step};

use super::capture::LaunchFlags;
use super::{Common, Outcome};
use crate::terminal::{count, escape};

/// Add a state by using the app in a window, or from a Recorder export or a Playwright suite
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// The id of the new state
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    #[arg(required_unless_present = "playwright")]
    state: Option<String>,
    /// Start from this state
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// Import this Recorder export instead of opening a window
    #[arg(long, value_name = "FILE")]
    from: Option<String>,
    /// Save the cookies and local storage instead of the steps, and start the state with them
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    save_login: Option<String>,
    /// Run the project's Playwright tests, and make a state of each
    #[arg(long, conflicts_with_all = ["state", "after", "from", "save_login"])]
    playwright: bool,
    #[command(flatten)]
    launch: LaunchFlags,
    /// With --playwright, the arguments for `playwright test`
    #[arg(last = true, value_name = "ARGUMENTS")]
    arguments: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Output {
    State(#[schemars(schema_with = "state_among_other_fields")] State),
    Suite(Imported),
}

fn state_among_other_fields(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let mut schema = State::json_schema(generator);
    schema.remove("additionalProperties");
    schema
}

pub fn run(
    Args { mut common, state, after, from, save_login, launch, arguments, .. }: Args,
) -> Result<Outcome<Output>> {
    let Some(state) = state else { return playwright(&common, &Playwright { launch: launch.into(), arguments }) };
    // With no suite to run, `--` only ends the flags.
    match arguments.as_slice() {
        [] => {}
        [workspace] if common.workspace == "." => common.workspace = workspace.into(),
        _ => bail!("what follows `--` is for `playwright test`\nhelp: pass --playwright instead of --state"),
    }
    let workspace = &common.open()?;
    let options = Record { launch: launch.into(), state, after, from, save_login };
    let ready = || eprintln!("Recording. Use the app, then close the window or press Ctrl-C here.");
    let state = tracepin_capture::record(workspace, &options, &ready)?;
    eprintln!("State {} is in {STATES}, with {}.", escape(&state.id), count(state.steps.len(), "step"));
    print_variables(&tracepin_capture::variables_in(std::slice::from_ref(&state)));
    if state.steps.iter().any(|step| matches!(step, Step::Upload { .. })) {
        eprintln!("note: an upload has only file names; change them to paths in the workspace");
    }
    if let Some(login) = state.login.as_ref().filter(|login| !login.starts_with(CACHE)) {
        eprintln!("note: {} holds your session; keep it out of version control", escape(login));
    }
    Ok(Outcome::new(Output::State(state)).next([workspace.command("pin", &[])]))
}

fn playwright(common: &Common, options: &Playwright) -> Result<Outcome<Output>> {
    let workspace = &common.open()?;
    let on_trial = |states| eprintln!("Trying {} in Chrome.", count(states, "state"));
    let imported = tracepin_capture::record_playwright(workspace, options, &on_trial)?;
    for LeftOut { test, reason } in &imported.left_out {
        eprintln!("Left out {}: {}", escape(test), escape(reason));
    }
    imported.notes.iter().for_each(|note| eprintln!("note: {}", escape(note)));
    print_variables(&imported.variables);
    let all = imported.states.len() + imported.left_out.len();
    eprintln!("{STATES} has a state for {} of {}.", imported.states.len(), count(all, "test"));
    let next = (!imported.states.is_empty()).then(|| workspace.command("pin", &[]));
    next.iter().for_each(|pin| eprintln!("Next: `{pin}`."));
    let is_clean = next.is_some() && imported.left_out.iter().all(LeftOut::is_skipped);
    Ok(Outcome::clean_if(is_clean, Output::Suite(imported)).next(next))
}

fn print_variables(names: &[String]) {
    if !names.is_empty() {
        eprintln!("note: no secret was saved; set {} when you capture", names.join(", "));
    }
}
