//! Puts what the sealed run and the line-up have found into the report's words, each with the function that made it.

use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_app::program::Program;
use tracepin_app::sources::Sources;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::lineup::Mismatch;
use tracepin_format::report::{Advice, Difference};
use tracepin_format::seal::{Check, Outcome, Topic};
use tracepin_format::states::States;
use tracepin_format::text::count;
use tracepin_format::verification::{Change, Named, Verification};

use crate::author::{Author, Clues, Sought};
use crate::comparison::Comparison;
use crate::edits::{Edit, Upgrade};

/// What a change of top-level code goes by.
const TOP_LEVEL: &str = "the top level";

/// Each distinct difference between a state's scenes.
pub fn of_scenes(check: &Check) -> Vec<Change> {
    let change = |step: usize, place: &str, recorded: &str, replayed: &str| {
        let difference = Difference { r#where: place.into(), recorded: recorded.into(), replayed: replayed.into() };
        Change::new(&check.state, step, difference)
    };
    let mut changes: Vec<_> =
        check.differences.iter().map(|it| change(it.step, &it.r#where, &it.recorded, &it.replayed)).collect();
    if let Outcome::NotReached { step, message } = &check.outcome {
        changes.push(change(*step, "the step", "it is done", message.lines().next().unwrap_or_default()));
    }
    changes
}

pub fn of_mismatch(state: &str, Mismatch { step, r#where, recorded, replayed, .. }: &Mismatch) -> Change {
    let difference =
        Difference { r#where: r#where.0.clone(), recorded: recorded.0.clone(), replayed: replayed.0.clone() };
    Change::new(state, *step, difference)
}

/// What a library keeps for itself is not compared across releases, so the upgrade as a whole takes an `accept`.
pub fn of_upgrade(state: &str, Upgrade { file, edited }: &Upgrade) -> Change {
    let replayed = format!("another, with {}", count(*edited, "edited function"));
    let difference =
        Difference { r#where: format!("the release of {file}"), recorded: "the recorded one".into(), replayed };
    Change { function: Some(file.clone()), ..Change::new(state, 0, difference) }
}

/// Other circumstances often show again what a recorded step shows, and that one tells better who made it.
pub fn put_echoes_last(changes: &mut [Change]) {
    changes.sort_by_key(|change| change.circumstantial);
    let (plain, others) = changes.split_at_mut(changes.partition_point(|change| !change.circumstantial));
    let sides = |change: &Change| (change.difference.recorded.clone(), change.difference.replayed.clone());
    for echo in others {
        let Some(first) = plain.iter().find(|change| sides(change) == sides(echo)) else { continue };
        echo.function.clone_from(&first.function);
        echo.location.clone_from(&first.location);
        echo.recorded_function.clone_from(&first.recorded_function);
    }
}

/// Says of each change what its step does, and how to accept it with the others of its function.
pub fn explain(verification: &mut Verification, workspace: &Workspace, fixtures: &Fixtures, states: &States) {
    let all: Vec<Change> = verification.changes().cloned().collect();
    for change in verification.differences.iter_mut().chain(&mut verification.mismatches) {
        let mut steps = states.chain(&change.state).unwrap_or_default().into_iter().flat_map(|state| &state.steps);
        let step = change.step.checked_sub(1).and_then(|index| steps.nth(index));
        change.action = step.and_then(|step| serde_json::to_string(step).ok()).unwrap_or("the page loads".into());

        let pinned = change.recorded_function.as_ref().filter(|id| fixtures.cases().any(|case| case.function == **id));
        let siblings = all.iter().filter(|other| other.function == change.function);
        let flags: Vec<String> = match pinned {
            Some(function) => vec![format!("--function={function}")],
            None => siblings.map(|other| format!("--case={}", other.id)).collect(),
        };
        let command = workspace.command("accept", &flags.iter().map(String::as_str).collect::<Vec<_>>());
        change.advice = Advice { if_intended: vec![command], ..Advice::default() };
    }
}

/// Names the functions of today's code.
pub struct Namer<'a> {
    pub comparison: &'a Comparison<'a>,
    pub program: &'a Program,
    pub sources: Sources<'a>,
    /// The root causes among the failures that stand.
    pub failing: FxHashSet<u32>,
    /// The places of the differences that show only under other circumstances.
    pub circumstantial: FxHashMap<&'a str, Topic>,
}

impl Namer<'_> {
    pub fn named(&mut self, function: u32) -> Named {
        let function = &self.program.catalog.functions[function as usize];
        Named { function: function.id.clone(), location: self.sources.location(self.program, function) }
    }

    pub fn attribute(&mut self, change: &mut Change, mismatch: Option<&Mismatch>) {
        let Comparison { edits, .. } = self.comparison;
        let lineups = self.comparison.lineups(&change.state).unwrap_or_default();
        let Difference { r#where, recorded, replayed } = &change.difference;
        let names = mismatch.iter().flat_map(|mismatch| &mismatch.names).map(|name| name.0.as_str()).collect();
        let topic = self.circumstantial.get(r#where.as_str()).copied();
        change.circumstantial = topic.is_some();
        let sought = Sought { step: change.step, r#where, recorded, replayed, names, topic };
        let is_function = |index: &u32| !self.program.catalog.functions[*index as usize].wrapper;
        let seen = mismatch.and_then(|mismatch| mismatch.function).filter(is_function).map(Author::Function);
        // An effect of the load that no edited function made, such as adding a listener.
        let is_of_load = mismatch.is_some_and(|it| it.step == 0 && it.names.is_empty() && it.function.is_none());
        let seen = seen.or((is_of_load && edits.of_recorded(edits.top()) > Edit::Renamed).then_some(Author::TopLevel));
        match seen.or_else(|| {
            Clues { edits, lineups, oddest: self.comparison.oddest, failing: &self.failing }.author(&sought)
        }) {
            Some(Author::Function(index)) => {
                let Named { function, location } = self.named(index);
                let origin =
                    edits.origins[index as usize].map(|origin| &edits.recorded.catalog.functions[origin as usize]);
                change.recorded_function = Some(origin.map_or(function.clone(), |origin| origin.id.clone()));
                change.function = Some(function);
                change.location = Some(location);
            }
            Some(Author::TopLevel) => change.function = Some(TOP_LEVEL.into()),
            None => {}
        }
    }
}
