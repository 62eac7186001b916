//! `tracepin record`: adds a state without typing JSON.

use anyhow::Result;
use tracepin_capture::Record;
use tracepin_format::layout::{CACHE, STATES};
use tracepin_format::states::Step;

use super::capture::LaunchFlags;
use super::{Common, Outcome};
use crate::terminal::{self, count, escape};

/// Add a state by using the app in a window, or from a Chrome DevTools Recorder export
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// The id of the new state
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    state: String,
    /// Start from this state
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// Import this Recorder export instead of opening a window
    #[arg(long, value_name = "FILE")]
    from: Option<String>,
    /// Save the cookies and local storage instead of the steps, and start the state with them
    #[arg(long, value_name = "FILE", conflicts_with = "from")]
    save_login: Option<String>,
    #[command(flatten)]
    launch: LaunchFlags,
}

pub fn run(Args { common, state, after, from, save_login, launch }: Args) -> Result<Outcome> {
    let options = Record { launch: launch.into(), state, after, from, save_login };
    let ready = || eprintln!("Recording. Use the app, then close the window or press Ctrl-C here.");
    let state = tracepin_capture::record(&common.open()?, &options, &ready)?;
    eprintln!("State {} is in {STATES}, with {}.", escape(&state.id), count(state.steps.len(), "step"));
    print_variables(&tracepin_capture::variables_in(std::slice::from_ref(&state)));
    if state.steps.iter().any(|step| matches!(step, Step::Upload { .. })) {
        eprintln!("note: an upload has only file names; change them to paths in the workspace");
    }
    if let Some(login) = state.login.as_ref().filter(|login| !login.starts_with(CACHE)) {
        eprintln!("note: {} holds your session; keep it out of version control", escape(login));
    }
    if common.json {
        terminal::print_json(&state)?;
    }
    Ok(Outcome::Clean)
}

fn print_variables(names: &[String]) {
    if !names.is_empty() {
        eprintln!("note: no secret was saved; set {} when you capture", names.join(", "));
    }
}
