//! Each state with its steps, its tests and its screenshots.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use tracepin_format::layout::{STATES, TRACES};
use tracepin_format::report::{CaseVerdict, Verdict};
use tracepin_format::scenes::BASELINES;
use tracepin_format::{states, trace};

use super::{Overview, Pictures};

/// PNG images by their state, taken for the states that fail.
#[derive(Default)]
pub struct Screenshots {
    /// Of the stored original.
    pub recorded: BTreeMap<String, Vec<u8>>,
    pub today: BTreeMap<String, Vec<u8>>,
}

#[derive(Serialize)]
pub struct State<'a> {
    #[serde(flatten)]
    pub state: states::State,
    /// Whether the fixtures have a tape of it.
    pub recorded: bool,
    /// Its state replays, its scene and smoke tests, and the differences that it shows.
    pub tests: Vec<&'a CaseVerdict>,
    /// Why a page load of it has no state replay.
    pub divergences: Vec<&'a str>,
    /// Numbers in the [`Pictures`]. The recorded one is of the stored original, the last capture or the baseline.
    pub screenshot: Option<usize>,
    pub today: Option<usize>,
}

impl Overview<'_> {
    /// Those that a person would want to see as they are today.
    pub fn failed_states(&self) -> Result<Vec<String>> {
        let states = self.states(&Screenshots::default(), &mut Pictures::default())?.into_iter();
        let failed = states.filter(|it| it.tests.iter().any(|test| test.verdict == Verdict::Failed));
        Ok(failed.map(|it| it.state.id).collect())
    }

    /// Those of the states file, then those that only the fixtures still have.
    pub fn states(&self, taken: &Screenshots, pictures: &mut Pictures) -> Result<Vec<State<'_>>> {
        let (workspace, tapes) = (self.workspace, &self.fixtures.manifest.tapes);
        let mut all =
            if workspace.path(STATES).exists() { states::States::load(workspace)?.states } else { Vec::new() };
        for tape in tapes {
            if all.iter().all(|state| state.id != tape.state) {
                all.push(states::State { id: tape.state.clone(), ..Default::default() });
            }
        }
        let describe = |state: states::State| {
            let own: Vec<_> = tapes.iter().filter(|tape| tape.state == state.id).collect();
            let mut tests: Vec<_> = own.iter().filter_map(|tape| tape.state_test()).collect();
            tests.extend(["scene", "smoke"].map(|kind| format!("{kind}:{}", state.id)));
            let changes = self.verification.changes().filter(|change| change.states().any(|id| *id == state.id));
            tests.extend(changes.map(|change| change.id.clone()));
            let picture =
                |folder| std::fs::read(workspace.path(folder).join(trace::file_stem(&state.id) + ".png")).ok();
            let recorded = taken.recorded.get(&state.id).cloned();
            let recorded = recorded.or_else(|| [TRACES, BASELINES].into_iter().find_map(picture));
            State {
                recorded: !own.is_empty(),
                tests: self.report.cases.iter().filter(|case| tests.contains(&case.case)).collect(),
                divergences: own.iter().filter_map(|tape| tape.divergence.as_deref()).collect(),
                screenshot: recorded.map(|png| pictures.add(png)),
                today: taken.today.get(&state.id).map(|png| pictures.add(png.clone())),
                state,
            }
        };
        Ok(all.into_iter().map(describe).collect())
    }
}
