//! Each state with its steps, its tests and its screenshot.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use tracepin_format::layout::{STATES, TRACES};
use tracepin_format::report::CaseVerdict;
use tracepin_format::scenes::BASELINES;
use tracepin_format::{states, trace};

use super::Overview;

#[derive(Serialize)]
pub struct State<'a> {
    #[serde(flatten)]
    pub state: states::State,
    /// Whether the fixtures have a tape of it.
    pub recorded: bool,
    /// Its state replays.
    pub tests: Vec<&'a CaseVerdict>,
    /// Why a page load of it has no state replay.
    pub divergences: Vec<&'a str>,
    /// A PNG in base64: of the last capture, or else the committed baseline.
    pub screenshot: Option<String>,
}

impl<'a> Overview<'a> {
    /// Those of the states file, then those that only the fixtures still have.
    pub fn states(&self) -> Result<Vec<State<'a>>> {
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
            let tests: Vec<_> = own.iter().filter_map(|tape| tape.state_test()).collect();
            let picture =
                |folder| std::fs::read(workspace.path(folder).join(trace::file_stem(&state.id) + ".png")).ok();
            State {
                recorded: !own.is_empty(),
                tests: self.report.cases.iter().filter(|case| tests.contains(&case.case)).collect(),
                divergences: own.iter().filter_map(|tape| tape.divergence.as_deref()).collect(),
                screenshot: [TRACES, BASELINES].into_iter().find_map(picture).map(|png| BASE64_STANDARD.encode(png)),
                state,
            }
        };
        Ok(all.into_iter().map(describe).collect())
    }
}
