//! Why a state that needed the browser has not been judged.

use anyhow::Result;
use tracepin_app::program::Program;
use tracepin_app::refresh;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::report::Report;
use tracepin_format::seal::Outcome;
use tracepin_format::text::list;
use tracepin_replay::Run;

use crate::judge::Evidence;

/// The page vouches only for code that it runs. This names a file that stands in for recorded code in replay, and that
/// the page does not load, unless a build puts it there. `loaded` is what the page has been seen to load.
pub fn unloaded(
    workspace: &Workspace,
    fixtures: &Fixtures,
    run: &Run,
    loaded: Option<&Program>,
) -> Result<Option<String>> {
    let programs = run.candidates.iter().map(|candidate| &candidate.program);
    let extra = programs.flat_map(|program| program.extra.iter().map(|&index| &program.files[index].name));
    let is_loaded = |name: &&String| loaded.iter().flat_map(|program| &program.files).any(|file| file.name == **name);
    let Some(file) = fixtures.map.replaced.values().chain(extra).find(|name| !is_loaded(name)) else { return Ok(None) };
    let help = format!("help: set `build` under [app] in {CONFIG} to the command that makes the bundle");
    Ok((!refresh::has_build(workspace)?).then(|| format!("the page does not load {file}, which the tests run\n{help}")))
}

/// Each with its next step. `report` has what is still red.
pub fn of(workspace: &Workspace, evidence: &Evidence, report: &Report) -> Vec<String> {
    let Evidence { checks, wanted, unseen, obstacle, .. } = evidence;
    let check = |state: &String| checks.iter().find(|check| check.state == *state);
    let is_open = |state: &String| unseen.contains(state) || report.failures.iter().any(|it| it.state == *state);
    let left = wanted.iter().filter(|state| is_open(state) && !check(state).is_some_and(|check| check.was_compared()));
    let (edited, unsealed): (Vec<&String>, Vec<&String>) =
        left.partition(|state| check(state).is_some_and(|check| check.outcome == Outcome::EditedActions));

    let pin = format!("run `{}` on a commit that is green, and verify again", workspace.command("pin", &[]));
    let no_seal = match obstacle {
        Some(obstacle) => format!("that takes a browser, and {obstacle}"),
        None => format!("the recording has no stored answers for a sealed run\nhelp: {pin}"),
    };
    let new_state = format!("the actions have been edited, so it is a new state and vouches for nothing\nhelp: {pin}");
    let groups = [(edited, new_state), (unsealed, no_seal)].into_iter().filter(|(states, _)| !states.is_empty());
    groups.map(|(states, why)| format!("replay cannot settle {}: {why}", list(states.into_iter()))).collect()
}
