//! A server that answers with an error. Unlike a library's request, `fetch` takes that for a success.

use std::collections::BTreeSet;

use anyhow::Result;
use tracepin_browser::network::Code;
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::series::{Difference, EventKind, StepScenes};

use super::{Versions, events_of, lines_of};

const ERROR: u16 = 500;
const MOST_REQUESTS: usize = 8;

/// A finding is an error that the original tells the user of, and that today's code does not notice.
/// The body stays as recorded, so code that ignores the status shows its usual scenes.
pub async fn with_error_status(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let (id, unsteady) = (versions.state.chain.id(), &versions.state.seal.unsteady);
    let answers = versions.answers();
    let data = answers.iter().filter(|answer| versions.is_data(answer));
    let mut met = BTreeSet::new();
    let requests = data.map(|it| (it.request.method.as_str(), it.request.path())).filter(|it| met.insert(*it));
    for (method, path) in requests.take(MOST_REQUESTS) {
        let mut failing = answers.clone();
        let alike = failing.iter_mut().filter(|it| (&*it.request.method, it.request.path()) == (method, path));
        for response in alike.filter_map(|answer| versions.data_of(answer)) {
            (response.status, response.phrase) = (ERROR, None);
        }
        let change = |course: &mut Course| course.inputs.answers.clone_from(&failing);
        let today = versions.run(Code::Today, &change).await?;
        let is_as_usual =
            versions.runner.judge.compare(id, versions.today.side(), today.seen.side(), unsteady)?.is_same();
        if today.failure.is_some() || !is_as_usual {
            continue;
        }
        let (usual, failed) =
            tokio::try_join!(versions.run(Code::Stored, &|_| ()), versions.run(Code::Stored, &change))?;
        let found = versions.runner.judge.compare(id, usual.seen.side(), failed.seen.side(), unsteady)?.differences();
        let Some(step) = found.iter().map(|difference| difference.step).min() else { continue };
        if let Some(message) = news(&failed.seen, &usual.seen, step) {
            let r#where = format!("the page, when {method} {path} gets the status {ERROR}");
            let (recorded, replayed) = (message.into(), "it is taken for a success".into());
            return Ok(vec![Difference { state: id.into(), step, scene: None, r#where, recorded, replayed }]);
        }
    }
    Ok(Vec::new())
}

/// What only the failure brings onto the page, a text before an element. Code with no handler shows less, or other counts.
fn news<'a>(failed: &'a Seen, usual: &Seen, step: usize) -> Option<&'a str> {
    fn shown(step: &StepScenes) -> impl Iterator<Item = &str> {
        lines_of(step).chain(events_of(step, EventKind::Dialog))
    }
    let wording = |line: &str| line.replace(char::is_numeric, "");
    let known: BTreeSet<_> = usual.steps.iter().take(step + 1).flat_map(shown).map(wording).collect();
    shown(failed.steps.get(step)?)
        .filter(|line| !known.contains(&wording(line)))
        .min_by_key(|line| line.starts_with('<'))
}
