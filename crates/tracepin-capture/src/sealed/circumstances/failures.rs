//! A server that answers with an error. Unlike a library's request, `fetch` takes that for a success.

use std::collections::BTreeSet;

use anyhow::Result;
use tracepin_browser::network::Code;
use tracepin_browser::tour::{Course, Seen};
use tracepin_format::series::{Difference, EventKind, StepScenes};

use super::comparing::{is_lasting, under};
use super::{Versions, events_of, lines_of};

const ERROR: u16 = 500;
const MOST_REQUESTS: usize = 8;

/// Where the original tells the user of the error, today's code must show the same.
/// The body stays as recorded, so code that ignores the status shows its usual scenes.
pub async fn with_error_status(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let (id, unsteady) = (versions.state.chain.id(), &versions.state.seal.unsteady);
    let compare = |one: &Seen, other: &Seen| versions.runner.judge.compare(id, one.side(), other.side(), unsteady);
    let answers = versions.answers();
    let data = answers.iter().filter(|answer| versions.is_data(answer));
    let mut met = BTreeSet::new();
    let requests = data.map(|it| (it.request.method.as_str(), it.request.path())).filter(|it| met.insert(*it));
    let mut usual = versions.known.is_empty().then(|| versions.today.clone());
    let mut found = Vec::new();
    for (method, path) in requests.take(MOST_REQUESTS) {
        let mut failing = answers.clone();
        let alike = failing.iter_mut().filter(|it| (&*it.request.method, it.request.path()) == (method, path));
        for response in alike.filter_map(|answer| versions.data_of(answer)) {
            (response.status, response.phrase) = (ERROR, None);
        }
        let change = |course: &mut Course| course.inputs.answers.clone_from(&failing);
        let failed = versions.run(Code::Stored, &change).await?;
        let usual = match &mut usual {
            Some(usual) => usual,
            none => none.insert(versions.run(Code::Stored, &|_| ()).await?.seen),
        };
        let first = compare(usual, &failed.seen)?.differences().iter().map(|difference| difference.step).min();
        let Some((step, message)) = first.and_then(|step| Some((step, news(&failed.seen, usual, step)?))) else {
            continue;
        };
        let today = versions.run(Code::Today, &change).await?;
        let differences = if today.failure.is_none() && compare(versions.today, &today.seen)?.is_same() {
            let (recorded, replayed) = (message.into(), "it is taken for a success".into());
            vec![Difference { state: id.into(), step, scene: None, r#where: "the page".into(), recorded, replayed }]
        } else {
            versions.compare(&failed, today, &change).await?.into_iter().filter(is_lasting).collect()
        };
        found.extend(under(&format!("when {method} {path} gets the status {ERROR}"), differences));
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
