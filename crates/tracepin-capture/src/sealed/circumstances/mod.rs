//! Runs a state's steps under circumstances that the recording did not have, where an edit could show only there.
//!
//! No expectation is stored for these. Each finding comes from running the stored original beside today's code.

mod comparing;
mod failures;
mod gaps;
mod kept;
mod keys;
mod manners;
mod races;
mod surroundings;
mod texts;
mod typing;
mod versions;

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::try_join_all;
use tracepin_app::topics::Uses;
use tracepin_browser::tour::Seen;
use tracepin_format::layout::Workspace;
use tracepin_format::seal::{Check, Topic};
use tracepin_format::seals::Seals;
use tracepin_format::series::{Difference, Edit, Event, EventKind, StepScenes};
use tracepin_format::states::States;

use self::versions::Versions;
use super::judge::Sealed;
use crate::runner::{Chain, Runner};

/// It runs beside `known` differences too, since accepting those would make today's code the original.
pub async fn differences(
    runner: &Runner<'_>,
    state: &Sealed<'_>,
    today: &Seen,
    known: &[Difference],
) -> Result<Vec<(Topic, Difference)>> {
    let versions = Versions { runner, state, today, known };
    let uses = runner.edited_uses.between(&state.seal.original.files, &today.files, &runner.session.site.bodies)?;
    let topics = uses.topics();
    let runs = topics.iter().map(async |&topic| {
        let found = match topic {
            Topic::Region => surroundings::in_other_regions(&versions).await?,
            Topic::Questions if !surroundings::has_question(&today.steps) => Vec::new(),
            Topic::Scrolling | Topic::Panning | Topic::Sizes | Topic::Questions | Topic::Storage => {
                surroundings::for_topic(&versions, topic).await?
            }
            Topic::Keys => keys::with_other_keys(&versions).await?,
            Topic::Guards => both(manners::with_repeats(&versions), failures::with_retries(&versions)).await?,
            Topic::Targets => manners::with_stray_clicks(&versions).await?,
            Topic::Insertion if topics.contains(&Topic::Escaping) => Vec::new(),
            Topic::Escaping | Topic::Insertion => {
                both(texts::with_signs(&versions), typing::with_other_texts(&versions, topic, &topics)).await?
            }
            Topic::Requests if topics.contains(&Topic::Guards) => with_bad_answers(&versions).await?,
            // A new test of the status may stand before a reset.
            Topic::Requests => both(with_bad_answers(&versions), failures::with_retries(&versions)).await?,
            Topic::Gaps => gaps::with_gaps(&versions, &uses.untested_keys()).await?,
            Topic::Spacing | Topic::Casing | Topic::Patterns | Topic::Numbers | Topic::Defaults => {
                typing::with_other_texts(&versions, topic, &topics).await?
            }
        };
        anyhow::Ok(found.into_iter().map(move |difference| (topic, difference)))
    });
    Ok(try_join_all(runs).await?.into_iter().flatten().collect())
}

async fn with_bad_answers(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    both(failures::with_failing_requests(versions), races::with_stale_answer(versions)).await
}

/// A run mostly waits for Chrome, so two go side by side.
async fn both(
    one: impl Future<Output = Result<Vec<Difference>>>,
    other: impl Future<Output = Result<Vec<Difference>>>,
) -> Result<Vec<Difference>> {
    let (one, other) = tokio::try_join!(one, other)?;
    Ok([one, other].concat())
}

/// Tells, with no browser, in which of these states other circumstances could show an edit that leaves replay green.
pub fn hiding(workspace: &Workspace, ids: Vec<String>, uses: &Uses) -> Result<Vec<String>> {
    let (states, seals) = (States::load(workspace)?, Seals::pinned(workspace));
    let mut found = Vec::new();
    for id in ids {
        let Ok(state) = Sealed::load(&seals, &Chain(states.chain(&id)?))? else { continue };
        if could_hide(&seals, &state, uses)? {
            found.push(id);
        }
    }
    Ok(found)
}

fn could_hide(seals: &Seals, state: &Sealed, uses: &Uses) -> Result<bool> {
    let topics = uses.topics();
    for &topic in &topics {
        let applies = match topic {
            Topic::Region | Topic::Scrolling | Topic::Panning | Topic::Escaping | Topic::Storage => true,
            // Each use is an effect, and a new one asks what the tape cannot answer. Replay sees both.
            Topic::Insertion | Topic::Requests | Topic::Sizes | Topic::Targets => false,
            Topic::Questions => surroundings::has_question(&state.seal.series.steps),
            Topic::Keys => !keys::places(&state.chain).is_empty(),
            Topic::Guards => !manners::places(&state.chain, manners::TWICE).is_empty(),
            Topic::Gaps => gaps::has_any(seals, &state.seal, &uses.untested_keys())?,
            Topic::Spacing | Topic::Casing | Topic::Patterns | Topic::Numbers | Topic::Defaults => {
                !typing::variations(state, topic, &topics).is_empty()
            }
        };
        if applies {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Gives each state what a later one has found in the steps that they share.
pub fn pass_up(checks: &mut [Check], chains: &[&Chain]) {
    for chain in chains {
        let found = checks.iter().find(|check| check.state == chain.id()).map(|check| check.circumstantial.clone());
        for length in 1..chain.0.len() {
            let earlier = Chain(chain.0[..length].to_vec());
            let Some(check) = checks.iter_mut().find(|check| check.state == earlier.id()) else { continue };
            for (_, difference) in found.iter().flatten().filter(|(_, it)| it.step <= earlier.length()) {
                check.add(Difference { state: earlier.id().into(), ..difference.clone() });
            }
        }
    }
}

/// Those of the requests that scripts have made.
fn paths_asked(seen: &Seen) -> BTreeSet<&str> {
    let requests = seen.steps.iter().flat_map(|step| events_of(step, EventKind::Request));
    requests.filter_map(|request| request.split([' ', '?']).nth(1)).collect()
}

/// The lines that come onto the page in a step, without their indents.
fn lines_of(step: &StepScenes) -> impl Iterator<Item = &str> {
    let edits = step.changes.iter().flatten().filter(|(part, _)| part.ends_with("page")).flat_map(|(_, edits)| edits);
    edits.flat_map(|Edit(.., lines)| lines).map(|line| line.trim_start())
}

fn events_of(step: &StepScenes, wanted: EventKind) -> impl Iterator<Item = &str> {
    step.events.iter().filter(move |Event(kind, _)| *kind == wanted).map(|Event(_, text)| text.as_str())
}
