//! A server that answers with an error. Unlike a library's request, `fetch` takes that for a success.

use std::collections::BTreeSet;

use anyhow::Result;
use tracepin_browser::network::Code;
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::series::{Difference, EventKind, StepScenes};

use super::{Versions, data_of, events_of, is_data, lines_of, under};

const ERROR: u16 = 500;
const MOST_REQUESTS: usize = 8;

/// A finding is an error that the original tells the user of, and that today's code does not notice.
/// The body stays as recorded, so code that ignores the status shows its `usual` scenes.
pub async fn with_error_status(versions: &Versions<'_>, usual: &Seen) -> Result<Vec<Difference>> {
    let (id, judge, unsteady) = (versions.state.chain.id(), &versions.runner.judge, &versions.state.seal.unsteady);
    let answers = versions.answers();
    let data = answers.iter().filter(|answer| answer.response().is_some_and(is_data));
    let mut met = BTreeSet::new();
    let requests = data.map(|it| (it.request.method.as_str(), it.request.path())).filter(|it| met.insert(*it));
    for (method, path) in requests.take(MOST_REQUESTS) {
        let change = |course: &mut Course| {
            course.inputs.answers.clone_from(&answers);
            let alike = course
                .inputs
                .answers
                .iter_mut()
                .filter(|it| (&*it.request.method, it.request.path()) == (method, path));
            alike.filter_map(data_of).for_each(|response| (response.status, response.phrase) = (ERROR, None));
        };
        let today = versions.run(Code::Today, &change).await?;
        if today.failure.is_some() || !judge.compare(id, usual.side(), today.seen.side(), unsteady)?.is_same() {
            continue;
        }
        let original = versions.run(Code::Stored, &change).await?;
        let found = judge.compare(id, original.seen.side(), today.seen.side(), unsteady)?.differences();
        let first = found.iter().map(|difference| difference.step).min();
        if first.is_some_and(|step| shows_more(&original.seen, usual, step)) {
            let found = found.into_iter().filter(|difference| Some(difference.step) == first).collect();
            return Ok(under(&format!("when {method} {path} gets the status {ERROR}"), found));
        }
    }
    Ok(Vec::new())
}

/// Code with no handler for the error only shows less.
fn shows_more(failed: &Seen, usual: &Seen, step: usize) -> bool {
    fn shown(step: &StepScenes) -> impl Iterator<Item = &str> {
        lines_of(step).chain(events_of(step, EventKind::Dialog))
    }
    let known: BTreeSet<_> = usual.steps.iter().take(step + 1).flat_map(shown).collect();
    failed.steps.get(step).into_iter().flat_map(shown).any(|line| !known.contains(line))
}
