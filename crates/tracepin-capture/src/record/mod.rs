//! Writes a state from what a person does in a window, or from a Chrome DevTools Recorder export.

mod hidden;
mod import;
mod passwords;
mod playwright;
mod script;

use std::time::Duration;

use anyhow::{Result, bail};
use hidden::Hidden;
pub use hidden::variables_in;
use passwords::Walk;
pub use playwright::{Imported, LeftOut, Playwright, record_playwright};
pub use script::PASSWORD_VARIABLE;
use script::Script;
use serde_json::json;
use tokio::sync::mpsc;
use tracepin_browser::chrome::Display;
use tracepin_browser::secrets::Patterns;
use tracepin_browser::session::{Launch, Needs, Session};
use tracepin_browser::visit::{Setup, Visit};
use tracepin_format::config::Config;
use tracepin_format::files;
use tracepin_format::layout::{STATES, Workspace};
use tracepin_format::login::{Login, Origin};
use tracepin_format::states::{State, States, Step};
use tracepin_format::text::escape;

/// A login is read all along, because it goes with the window when the person closes that.
const LOGIN_POLL: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, Default)]
pub struct Record {
    pub launch: Launch,
    /// The id of the new state.
    pub state: String,
    /// The state to start from.
    pub after: Option<String>,
    /// A DevTools Recorder export to read instead of opening a window.
    pub from: Option<String>,
    /// Where to save the cookies and storage. The state then starts with them, and has no steps.
    pub save_login: Option<String>,
}

/// Adds a state to the states file, and returns it. `ready` is called when the person can start.
pub fn record(workspace: &Workspace, options: &Record, ready: &dyn Fn()) -> Result<State> {
    let _lock = workspace.lock("recording")?;
    let states = States::load(workspace)?;
    let taken = states.states.iter().find(|state| state.id.to_lowercase() == options.state.to_lowercase());
    let renews_login = taken.is_some_and(|state| state.login.is_some() && state.login == options.save_login);
    if taken.is_some() && !renews_login {
        bail!(
            "there is already a state named {:?}\nhelp: choose another id, or remove it from {STATES}",
            options.state
        );
    }
    let chain = options.after.as_deref().map(|after| states.chain(after)).transpose()?.unwrap_or_default();
    let steps = match &options.from {
        Some(file) => import(workspace, options, file, &states, &chain)?,
        None => tracepin_process::block_on(watch(workspace, options, &states, &chain, ready))?,
    };
    let id = options.state.clone();
    let state = match &options.save_login {
        Some(login) => State { id, login: Some(login.clone()), ..State::default() },
        None => State { id, after: options.after.clone(), steps, ..State::default() },
    };
    if !renews_login {
        States::append(workspace, std::slice::from_ref(&state))?;
    }
    Ok(state)
}

fn import(workspace: &Workspace, options: &Record, file: &str, states: &States, chain: &[&State]) -> Result<Vec<Step>> {
    let config = Config::load(workspace)?;
    let text = files::read_written(&workspace.path(file))?;
    let entry = chain.first().and_then(|first| first.entry.as_deref()).or(states.entry.as_deref());
    let steps = import::steps(&text, file, entry, config.limits.step_seconds)?;
    let mut hidden = Hidden::default();
    let walk = Walk { workspace, launch: &options.launch, states, chain, steps: &steps };
    let note = walk.add_passwords(&mut hidden)?;
    hidden.add_tokens(&steps, &Patterns::new(&config.secrets.patterns)?)?;
    note.iter().for_each(|note| eprintln!("warning: {}", escape(&hidden.hide_text(note))));
    hidden.hide(&steps)
}

async fn watch(
    workspace: &Workspace,
    options: &Record,
    states: &States,
    chain: &[&State],
    ready: &dyn Fn(),
) -> Result<Vec<Step>> {
    let needs = Needs { display: Display::Visible, ..Needs::servers(chain.to_vec()) };
    let session = Session::open(workspace, &options.launch, states, needs).await?;
    let (sender, mut actions) = mpsc::unbounded_channel();
    let mut visit =
        Visit::open(&session, Setup { actions: Some(sender), ..Setup::for_chain(&session, chain)? }).await?;
    visit.reach(chain).await?;
    visit.tab.settle().await?;
    visit.tab.context.leave_dialogs();
    while actions.try_recv().is_ok() {}

    let (mut script, mut login) = (Script::default(), Login::default());
    let first = visit.tab.context.window(0).await?;
    let listen = async {
        while let Some((window, action)) = actions.recv().await {
            script.add(window, &action);
        }
    };
    let poll = async {
        loop {
            tokio::time::sleep(LOGIN_POLL).await;
            if options.save_login.is_some() {
                let _ = read_login(&visit, &mut login).await;
            }
        }
    };
    let interrupted = tracepin_process::interrupted()?;
    ready();
    tokio::select! {
        () = listen => {}
        () = poll => {}
        () = first.closed() => {}
        () = interrupted => {}
        _ = session.browser.gone.guard(std::future::pending::<Result<()>>()) => {}
    }
    while let Ok((window, action)) = actions.try_recv() {
        script.add(window, &action);
    }
    if let Some(file) = &options.save_login {
        let _ = tokio::time::timeout(LOGIN_POLL, read_login(&visit, &mut login)).await;
        login.write(workspace, file)?;
    }
    Ok(serde_json::from_value(session.secrets.hide_in(json!(script.steps)))?)
}

async fn read_login(visit: &Visit<'_>, login: &mut Login) -> Result<()> {
    let origin = url::Url::parse(&visit.tab.window.url())?.origin().ascii_serialization();
    let local_storage = visit.tab.window.probe("readStorage", ()).await?;
    login.cookies = visit.tab.context.cookies().await?;
    login.origins.retain(|saved| saved.origin != origin);
    login.origins.push(Origin { origin, local_storage });
    Ok(())
}
