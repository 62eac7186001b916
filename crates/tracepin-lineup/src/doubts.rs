//! Why a state that needed the browser has not been judged.

use tracepin_format::layout::Workspace;
use tracepin_format::report::Report;
use tracepin_format::seal::Outcome;
use tracepin_format::text::list;

use crate::judge::Evidence;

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
