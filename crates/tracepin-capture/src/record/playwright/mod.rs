//! Makes a state of each test of a Playwright suite.
//!
//! The suite runs once as it is, while a hook notes what each test does. Each state is then walked on trial, as
//! capture would, and only those that get to their end are kept.

mod serving;
mod suite;

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::Serialize;
use serving::Serving;
use suite::{Journey, Test};
use tracepin_browser::secrets::Patterns;
use tracepin_browser::session::Launch;
use tracepin_format::config::Config;
use tracepin_format::files;
use tracepin_format::inputs::without_query;
use tracepin_format::layout::{CACHE, CHARACTERIZE, STATES, Workspace};
use tracepin_format::login::Login;
use tracepin_format::states::{State, States, Step};
use tracepin_node::Runtime;

use super::PASSWORD_VARIABLE;
use super::hidden::{Hidden, variables_in};
use crate::capture::{Capture, rehearse};

/// Starts the description of each state, by which the next run finds it again.
const MARK: &str = "Playwright: ";
const LONGEST_ID: usize = 60;

#[derive(Debug, Clone, Default)]
pub struct Playwright {
    pub launch: Launch,
    /// For `playwright test`.
    pub arguments: Vec<String>,
}

#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    /// As they are in the states file.
    pub states: Vec<State>,
    pub left_out: Vec<LeftOut>,
    /// What must be set in the environment for the first capture.
    pub variables: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct LeftOut {
    pub test: String,
    pub reason: String,
}

impl LeftOut {
    /// The suite itself does not run it, so it is no finding.
    pub fn is_skipped(&self) -> bool {
        self.reason == "it was skipped"
    }
}

/// A test that passed, and all of whose calls have steps.
struct Passed {
    name: String,
    id: String,
    journey: Journey,
}

/// `on_trial` is told the number of states when the suite has ended.
pub fn record_playwright(workspace: &Workspace, options: &Playwright, on_trial: &dyn Fn(usize)) -> Result<Imported> {
    let _lock = workspace.lock("recording")?;
    let written = States::load(workspace)?;
    let patterns = Patterns::new(&Config::load(workspace)?.secrets.patterns)?;
    let runtime = Runtime::unpack()?;
    let suite = suite::run(workspace, &runtime, &options.arguments)?;
    let mut imported = Imported { notes: suite.errors.clone(), ..Imported::default() };
    let passed = sort(workspace, &suite.tests, runtime.folder(), &written, &mut imported)?;
    let mut pages = passed.iter().flat_map(|test| &test.journey.steps);
    let Some(Step::Goto { goto: first_page }) = pages.find(|step| matches!(step, Step::Goto { .. })) else {
        return Ok(imported);
    };

    let mut hidden = Hidden::default();
    for Passed { journey, .. } in &passed {
        journey.variables.iter().for_each(|(name, value)| hidden.add(name, value));
        journey.passwords.iter().for_each(|password| hidden.add(PASSWORD_VARIABLE, password));
        hidden.add_tokens(&journey.steps, &patterns)?;
    }
    workspace.change("adding states", || {
        let serving = Serving::adopt(workspace, &options.launch, &suite, first_page)?;
        let states = passed.iter().map(|test| state(workspace, test, &passed, &serving, &written, &hidden));
        let states = states.collect::<Result<Vec<_>>>()?;
        on_trial(states.len());
        let failures =
            try_out(workspace, options, runtime.folder(), States { states: states.clone(), ..written.clone() })?;
        for (test, state) in passed.iter().zip(states) {
            match failures.iter().find(|failure| failure.state == state.id) {
                Some(failure) => {
                    let reason =
                        format!("its steps fail in a capture: {}", failure.message.lines().next().unwrap_or_default());
                    imported.left_out.push(LeftOut { test: test.name.clone(), reason });
                }
                None => imported.states.push(State { steps: hidden.hide(&state.steps)?, ..state }),
            }
        }
        imported.notes.extend(serving.note);
        States::put(workspace, &imported.states)
    })?;
    imported.left_out.iter_mut().for_each(|test| test.reason = hidden.hide_text(&test.reason));
    imported.variables = variables_in(&imported.states);
    Ok(imported)
}

/// Of a test that ran in several projects, the first run that can be carried over counts.
fn sort(
    workspace: &Workspace,
    tests: &[Test],
    folder: &Utf8Path,
    written: &States,
    imported: &mut Imported,
) -> Result<Vec<Passed>> {
    let mut passed: Vec<Passed> = Vec::new();
    for test in tests {
        let name = format!("{} › {}", workspace.relative(&test.file), test.titles.join(" › "));
        if passed.iter().any(|other| other.name == name) {
            continue;
        }
        match test.journey(folder)? {
            Ok(journey) => {
                imported.left_out.retain(|other| other.test != name);
                let id = id_of(test, &name, written, &passed);
                passed.push(Passed { name, id, journey });
            }
            Err(_) if imported.left_out.iter().any(|other| other.test == name) => {}
            Err(reason) => imported.left_out.push(LeftOut { test: name, reason }),
        }
    }
    Ok(passed)
}

/// The id that its state has already, or else its file and titles as lower-case words.
fn id_of(test: &Test, name: &str, written: &States, others: &[Passed]) -> String {
    if let Some(earlier) = written.states.iter().find(|state| state.description == Some(format!("{MARK}{name}"))) {
        return earlier.id.clone();
    }
    let stem = test.file.file_name().and_then(|name| name.split('.').next()).unwrap_or_default();
    let text = format!("{stem} {}", test.titles.join(" ")).to_lowercase();
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let plain: String = words.join("-").chars().take(LONGEST_ID).collect();
    let taken = || written.states.iter().map(|state| &state.id).chain(others.iter().map(|other| &other.id));
    let mut ids = (1..).map(|number| if number == 1 { plain.clone() } else { format!("{plain}-{number}") });
    ids.find(|id| !id.is_empty() && taken().all(|other| other.to_lowercase() != *id)).unwrap_or_default()
}

/// Its login and its mocks may hold secrets, so they go in the cache. Only the first capture needs them.
fn state(
    workspace: &Workspace,
    test: &Passed,
    all: &[Passed],
    serving: &Serving,
    written: &States,
    hidden: &Hidden,
) -> Result<State> {
    let Passed { name, id, journey } = test;
    // Signing in again works where a saved session does not, as after a restart of the server.
    let earlier = all.iter().take_while(|other| other.id != *id);
    let after = earlier.filter(|other| journey.loads.is_some() && other.journey.saves == journey.loads).last();
    let mut state = State {
        id: id.clone(),
        description: Some(format!("{MARK}{name}")),
        after: after.map(|setup| setup.id.clone()),
        steps: journey.steps.clone(),
        snapshot: written.get(id).ok().and_then(|earlier| earlier.snapshot.clone()),
        ..State::default()
    };
    for step in &mut state.steps {
        match step {
            Step::Goto { goto } => *goto = serving.local(goto),
            Step::Upload { files, .. } => files.iter_mut().for_each(|file| *file = workspace.relative(&*file)),
            _ => {}
        }
    }
    let first_page =
        state.steps.iter().position(|step| matches!(step, Step::Goto { .. })).context("a journey loads a page")?;
    // Only a step can hold a variable in the place of a secret.
    if let Step::Goto { goto } = &state.steps[first_page]
        && after.is_none()
        && goto.starts_with('/')
        && hidden.hide_text(goto) == *goto
    {
        state.entry = Some(goto.clone()).filter(|page| !serving.is_entry(page, written.entry.as_deref()));
        state.steps.remove(first_page);
    }

    if after.is_none() && journey.login != Login::default() {
        let mut login = journey.login.clone();
        serving.move_login(&mut login);
        let file = format!("{CACHE}/playwright/{}.login.json", tracepin_format::trace::file_stem(id));
        login.write(workspace, &file)?;
        state.login = Some(file);
    }
    if !journey.mocks.is_empty() {
        let mut mocks = journey.mocks.clone();
        mocks.iter_mut().for_each(|mock| mock.url = serving.local(&mock.url));
        // Answers to different requests come in any order, and other mocks make it another state.
        mocks.sort_by(|one, other| without_query(&one.url).cmp(without_query(&other.url)));
        let text = serde_json::to_string_pretty(&mocks)?;
        let file = format!("{CACHE}/playwright/{:.16}.mocks.json", files::digest(&text));
        files::write(&workspace.path(&file), text)?;
        state.mocks = Some(file);
    }
    Ok(state)
}

/// Walks the states from a file in `folder`, since they still hold their secrets.
fn try_out(
    workspace: &Workspace,
    options: &Playwright,
    folder: &Utf8Path,
    states: States,
) -> Result<Vec<crate::Failure>> {
    let lab = Utf8Path::new(STATES).parent().context("the states file is in a folder")?;
    let aside = workspace.divert(lab.as_str(), folder.join(lab)).divert(CHARACTERIZE, workspace.path(CHARACTERIZE));
    files::write(&aside.path(STATES), serde_json::to_vec(&states)?)?;
    let launch = Launch { is_plain: true, ..options.launch.clone() };
    // Tests may share data on a server.
    Ok(rehearse(&aside, &Capture { launch, jobs: Some(NonZeroUsize::MIN), ..Capture::default() })?.failures)
}
