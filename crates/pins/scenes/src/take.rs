//! Makes what the states show today their scenes and baselines.

use anyhow::Result;
use serde_json::{Map, Value};
use tracepin_browser::Wanted;
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::report::{Failure, Verdict};

use crate::case::Case;
use crate::judge::Judge;
use crate::store::{self, Shown};
use crate::verify::{Options, view, visits};

#[derive(Debug, Default)]
pub struct Taken {
    /// The cases whose expectation now matches today's code.
    pub done: Vec<Case>,
    /// The files that are new or changed.
    pub written: Vec<String>,
    /// How each replaced expectation differed.
    pub replaced: Vec<Failure>,
    /// The cases that were left as they were: their state was not reached, or differed from one visit to the next.
    pub refused: Vec<Failure>,
    /// Each state's `snapshot` expression as plain JSON.
    pub snapshots: Map<String, Value>,
}

/// Visits each state twice, and keeps only what both visits showed. An expectation that still matches is not touched.
pub fn take(workspace: &Workspace, cases: &[Case], options: &Options, reason: Option<&str>) -> Result<Taken> {
    workspace.change("taking scenes", || take_all(workspace, cases, options, reason))
}

fn take_all(workspace: &Workspace, cases: &[Case], options: &Options, reason: Option<&str>) -> Result<Taken> {
    let mut judge = Judge::new(workspace)?;
    let earlier = cases.iter().map(|case| Shown::load(workspace, case)).collect::<Result<Vec<_>>>()?;
    let wanted: Vec<_> = visits(cases.iter()).into_iter().map(|visit| Wanted { is_stored: true, ..visit }).collect();
    let views = view(workspace, &[&wanted[..], &wanted].concat(), options)?.views;
    let mut taken = Taken::default();
    for (case, earlier) in cases.iter().zip(earlier) {
        let visit = wanted.iter().position(|wanted| wanted.state == case.state).expect("each case has a visit");
        let (first, second) = match [visit, visit + wanted.len()].map(|visit| judge.shown(case, &views[visit])) {
            [Ok(first), Ok(second)] => (first, second),
            [Err(message), _] | [_, Err(message)] => {
                taken.refused.push(case.failure(Verdict::Failed, message, None));
                continue;
            }
        };
        if let Some(moved) = judge.compare(case, &first, &second)? {
            taken.refused.push(unstable(case, moved));
            continue;
        }
        let drift = earlier.as_ref().map(|earlier| judge.compare(case, earlier, &first)).transpose()?.flatten();
        if earlier.is_none() || drift.is_some() {
            first.save(workspace, &case.expectation(), &case.state, reason.filter(|_| drift.is_some()))?;
            taken.written.push(case.expectation());
        }
        taken.replaced.extend(drift);
        taken.snapshots.extend(views[visit].iter().map(|view| (case.state.clone(), view.snapshot.clone())));
        taken.done.push(case.clone());
    }
    if !taken.done.is_empty() {
        store::save_launch(workspace, &options.launch)?;
        tracepin_suite::harness::write_support(workspace)?;
    }
    Ok(taken)
}

fn unstable(case: &Case, moved: Failure) -> Failure {
    let sides = moved.difference.map(|it| format!("\n  - {}: first {}, then {}", it.r#where, it.recorded, it.replayed));
    let message = format!(
        "two visits differ, so its {} was not taken{}\nhelp: end the state with a step that waits, or add a mask under \
         [scenes] or [tolerance] in {CONFIG}",
        case.kind.noun(),
        sides.unwrap_or_default(),
    );
    Failure { message, difference: None, ..moved }
}
