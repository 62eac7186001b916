//! An answer that comes after that of a later request. If the original ignores it, so must today's code.

use anyhow::Result;
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::inputs::{Answer, Moment};
use tracepin_format::series::{Difference, EventKind};
use tracepin_format::states::Step;

use super::comparing::{is_lasting, under};
use super::{Versions, events_of};

/// Time for the late answer to be shown.
const FRAMES: u32 = 4;

pub async fn with_stale_answer(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let mut answers = versions.state.seal.inputs.answers.clone();
    let Some((stale, fresh)) = last_race(versions, &answers) else { return Ok(Vec::new()) };
    let request = answers[fresh].request.to_string();
    let asked =
        versions.today.steps.iter().rposition(|step| events_of(step, EventKind::Request).any(|it| it == request));
    let Some(kept) = asked else { return Ok(Vec::new()) };
    answers[stale].late = Some(Moment { step: kept + 1, frame: 1 });
    let change = |course: &mut Course| (course.inputs.answers, course.pastes) = (answers.clone(), false);
    let is_ignored = |seen: &Seen| seen.steps.get(kept + 1).map(|step| step.changes.is_empty());
    let run = async |other: &Versions| {
        let today = other.run_today(&change).await?;
        if is_ignored(&today.seen) != Some(false) {
            return Ok(Vec::new());
        }
        let original = other.original(&change).await?;
        if is_ignored(&original.seen) == Some(true) {
            other.compare(&original, today, &change).await
        } else {
            Ok(Vec::new())
        }
    };
    let mut found = versions.going_on(kept, &[Step::Frames { frames: FRAMES }], run).await?;
    found.retain(|difference| difference.step > kept && is_lasting(difference));
    found.iter_mut().for_each(|difference| (difference.step, difference.scene) = (kept, None));
    Ok(under(&format!("if the answer to {} comes last", answers[stale].request.url), found))
}

/// The last two reads of one path that got different data, by their place in the list.
fn last_race(versions: &Versions, answers: &[Answer]) -> Option<(usize, usize)> {
    let reads = answers.iter().enumerate().filter(|(_, it)| it.request.method == "GET" && versions.is_data(it));
    let reads = Vec::from_iter(reads.rev());
    reads.iter().enumerate().find_map(|(later, (fresh, answer))| {
        let (stale, earlier) = reads[later + 1..].iter().find(|(_, it)| it.request.path() == answer.request.path())?;
        (earlier.response()?.body != answer.response()?.body).then_some((*stale, *fresh))
    })
}
