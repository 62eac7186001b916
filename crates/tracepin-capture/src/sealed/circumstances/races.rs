//! An answer that comes after that of a later request, or after the next action.
//! If the original ignores it, so must today's code.

use anyhow::Result;
use tracepin_browser::tour::{Course, Seen};
use tracepin_browser::visit::steps_of;
use tracepin_format::inputs::{Answer, Moment, without_query};
use tracepin_format::series::{Difference, EventKind};
use tracepin_format::states::Step;

use super::comparing::{is_lasting, under};
use super::{Versions, events_of};

/// Time for the late answer to be shown.
const PAUSE: Step = Step::Frames { frames: 4 };

struct Race<'a> {
    /// The address whose answer comes late.
    stale: &'a str,
    /// The step that asks for it.
    first: usize,
    /// The step that overtakes it, and the last that the run shares with the state.
    shared: usize,
}

pub async fn with_stale_answer(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let Some(Race { stale, first, shared }) = last_race(versions) else { return Ok(Vec::new()) };
    let mut answers = versions.answers();
    // A file is the answer whatever the query.
    let is_stale =
        |answer: &Answer| answer.request.url == stale || answer.is_mocked && answer.request.url == without_query(stale);
    let Some(answer) = answers.iter_mut().rfind(|answer| is_stale(answer)) else { return Ok(Vec::new()) };
    answer.late = Some(Moment { step: shared + 1, frame: 1 });
    // A step that waits for the stale answer would never end.
    let between = steps_of(&versions.state.chain.0).zip(1..).take(shared).skip(first);
    let waits = Vec::from_iter(between.filter(|((step, _), _)| step.is_wait()).map(|(_, number)| number));
    let change = |course: &mut Course| {
        (course.inputs.answers, course.pastes) = (answers.clone(), false);
        course.inputs.steps.extend(waits.iter().map(|&number| (number, PAUSE)));
    };
    let is_ignored = |seen: &Seen| seen.steps.get(shared + 1).map(|step| step.changes.is_empty());
    let run = async |other: &Versions| {
        let today = other.run_today(&change).await?;
        if is_ignored(&today.seen) != Some(false) {
            return Ok(Vec::new());
        }
        let original = other.original(&change).await?;
        if is_ignored(&original.seen) == Some(true) {
            other.compare(&original, &today, &change, is_lasting).await
        } else {
            Ok(Vec::new())
        }
    };
    let mut found = versions.going_on(shared, &[PAUSE], run).await?;
    found.retain(|difference| difference.step > shared);
    found.iter_mut().for_each(|difference| (difference.step, difference.scene) = (shared, None));
    Ok(under(&format!("if the answer to {stale} comes last"), found))
}

/// The last two reads from one folder since the load. Else the last read and the next action, which a cache may serve.
fn last_race<'a>(versions: &Versions<'a>) -> Option<Race<'a>> {
    let steps = versions.today.steps.iter().enumerate().skip(1);
    let requests = steps.flat_map(|(number, step)| events_of(step, EventKind::Request).map(move |it| (number, it)));
    let reads = requests.filter_map(|(step, request)| Some((step, request.strip_prefix("GET ")?.split(' ').next()?)));
    let reads = Vec::from_iter(reads);
    let folder = |url| without_query(url).rsplit_once('/').map(|(folder, _)| folder);
    let of_two = reads.iter().enumerate().rev().find_map(|(index, &(shared, fresh))| {
        let &(first, stale) = reads[..index].iter().rfind(|(_, url)| folder(url) == folder(fresh))?;
        // Within one step, reads of different paths are parts of one whole.
        (stale != fresh && (first < shared || without_query(stale) == without_query(fresh))).then_some(Race {
            stale,
            first,
            shared,
        })
    });
    of_two.or_else(|| {
        let &(first, stale) = reads.last()?;
        let mut later = steps_of(&versions.state.chain.0).zip(1..).skip(first);
        later.find(|((step, _), _)| !step.is_wait()).map(|(_, shared)| Race { stale, first, shared })
    })
}
