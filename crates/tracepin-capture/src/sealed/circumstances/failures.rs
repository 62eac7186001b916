//! A request that fails. Where the original tells the user of that, today's code must show the same.

use std::collections::BTreeSet;

use anyhow::Result;
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::inputs::{Answer, Reply, Response};
use tracepin_format::series::{Difference, EventKind, StepScenes};

use super::comparing::under;
use super::{Versions, events_of, lines_of};

const MOST_REQUESTS: usize = 8;

/// How it is told, and what becomes of a response.
type Failure = (&'static str, fn(&Response) -> Reply);

const FAILURES: [Failure; 2] = [
    // The body stays as recorded, so code that ignores the status shows its usual scenes.
    ("gets the status 500", |usual| Reply::Response(Response { status: 500, phrase: None, ..usual.clone() })),
    ("reaches no server", |_| Reply::Failed),
];

pub async fn with_failing_requests(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let answers = versions.answers();
    let data = answers.iter().filter(|answer| versions.is_data(answer));
    let mut met = BTreeSet::new();
    let requests = data.map(|it| (it.request.method.as_str(), it.request.path())).filter(|it| met.insert(*it));
    let requests = Vec::from_iter(requests.take(MOST_REQUESTS));
    let usual = if versions.known.is_empty() || requests.is_empty() {
        versions.today
    } else {
        &versions.original(&|course| course.pastes = false).await?.seen
    };
    let mut found = Vec::new();
    for (method, path) in requests {
        for (told, fail) in FAILURES {
            let mut failing = answers.clone();
            for answer in failing.iter_mut().filter(|it| (&*it.request.method, it.request.path()) == (method, path)) {
                if let Some(response) = answer.response().filter(|_| versions.is_data(answer)) {
                    answer.reply = fail(response);
                }
            }
            found.extend(under(&format!("when {method} {path} {told}"), differences(versions, usual, &failing).await?));
        }
    }
    Ok(found)
}

/// `usual` is what the original shows when nothing fails.
async fn differences(versions: &Versions<'_>, usual: &Seen, answers: &[Answer]) -> Result<Vec<Difference>> {
    let (id, unsteady) = (versions.state.chain.id(), &versions.state.seal.unsteady);
    let compare = |one: &Seen, other: &Seen| versions.runner.judge.compare(id, one.side(), other.side(), unsteady);
    // It is compared with runs in which each key may have made a request.
    let change = |course: &mut Course| (course.inputs.answers, course.pastes) = (answers.to_vec(), false);
    let failed = versions.original(&change).await?;
    let first = compare(usual, &failed.seen)?.differences().iter().map(|difference| difference.step).min();
    let Some((step, message)) = first.and_then(|step| Some((step, news(&failed.seen, usual, step)?))) else {
        return Ok(Vec::new());
    };
    let today = versions.run_today(&change).await?;
    let mut found = versions.compare_while_sound(&failed, &today, &change).await?;
    if !found.is_empty() && today.failure.is_none() && compare(versions.today, &today.seen)?.is_same() {
        let (r#where, recorded, replayed) = ("the page".into(), message.into(), "it is taken for a success".into());
        found = vec![Difference { state: id.into(), step, scene: None, r#where, recorded, replayed }];
    }
    Ok(found)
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
