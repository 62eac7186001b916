//! A request that fails. Where the original tells the user of that, today's code must show the same.
//! Where the original lets the user try again, so must today's code.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::try_join_all;
use tracepin_browser::scene::noun;
use tracepin_browser::tour::{Circumstance, Course, Seen};
use tracepin_browser::{Manner, Pause};
use tracepin_format::inputs::{Answer, Reply, Request, Response};
use tracepin_format::series::{Difference, EventKind, StepScenes};

use super::comparing::under;
use super::manners::{places, with_copies};
use super::{Versions, events_of, lines_of};

const MOST_REQUESTS: usize = 8;
const MOST_RETRIED: usize = 3;
const RETRIES: u32 = 3;
const RETRYING: Manner = Manner::Repeating(RETRIES, Pause::Long);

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
    let tries = requests.into_iter().flat_map(|request| FAILURES.map(|failure| (request, failure)));
    let runs = tries.map(async |((method, path), (told, fail))| {
        let Some(failing) = failing(versions, fail, |it| (&*it.method, it.path()) == (method, path)) else {
            return Ok(Vec::new());
        };
        anyhow::Ok(under(&format!("when {method} {path} {told}"), differences(versions, usual, &failing).await?))
    });
    Ok(try_join_all(runs).await?.concat())
}

pub async fn with_retries(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let asking = places(&versions.state.chain, RETRYING).into_iter().filter(|&step| asked(versions.today, step) > 0);
    let runs = asking.take(MOST_RETRIED).flat_map(|step| FAILURES.map(|failure| retry(versions, step, failure)));
    Ok(try_join_all(runs).await?.concat())
}

/// Fails the requests that a step is the first to make, and repeats its click or key.
async fn retry(versions: &Versions<'_>, step: usize, (told, fail): Failure) -> Result<Vec<Difference>> {
    let earlier = Vec::from_iter(versions.today.steps[..step].iter().flat_map(|it| events_of(it, EventKind::Request)));
    let is_new = |it: &Request| !earlier.iter().any(|line| line.split(' ').take(2).eq([&it.method, &it.url]));
    let Some(answers) = failing(versions, fail, is_new) else { return Ok(Vec::new()) };
    let answers = with_copies(&answers);
    let change = |course: &mut Course| {
        course.circumstance = Some(Circumstance::Acting(RETRYING, step));
        (course.inputs.answers, course.pastes) = (answers.clone(), false);
    };
    // More requests than one try makes, or at least one for each try.
    let tries_again = |seen: &Seen| asked(seen, step) > asked(versions.today, step).min(RETRIES as usize);
    let today = versions.run_today(&change).await?;
    if tries_again(&today.seen) {
        return Ok(Vec::new());
    }
    let original = versions.original(&change).await?;
    if !tries_again(&original.seen) {
        return Ok(Vec::new());
    }
    let mut found = versions.compare_while_sound(&original, &today, &change).await?;
    found.retain(|it| it.step == step && it.r#where == noun(EventKind::Request));
    Ok(under(&format!("if the user tries again after a request {told}"), found))
}

/// How many requests a step makes.
fn asked(seen: &Seen, step: usize) -> usize {
    seen.steps.get(step).map_or(0, |it| events_of(it, EventKind::Request).count())
}

/// The state's answers, of which the data for some requests fails. None if they have no data.
fn failing(versions: &Versions, fail: fn(&Response) -> Reply, fails: impl Fn(&Request) -> bool) -> Option<Vec<Answer>> {
    let (mut answers, mut has_failure) = (versions.answers(), false);
    for answer in answers.iter_mut().filter(|it| fails(&it.request) && versions.is_data(it)) {
        answer.reply = fail(answer.response()?);
        has_failure = true;
    }
    has_failure.then_some(answers)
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
