//! Runs both versions for users in other parts of the world, where an edit to dates or formats may show.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use tracepin_app::regional;
use tracepin_browser::network::{Code, Content};
use tracepin_browser::tour::Seen;
use tracepin_format::seal::File;
use tracepin_format::series::Difference;

use super::judge::Sealed;
use crate::runner::{Run, Runner};

/// Each a time zone and a locale. At nearly any hour, one of the two has another date than UTC.
const REGIONS: [(&str, &str); 2] = [("Pacific/Pago_Pago", "de-DE"), ("Pacific/Chatham", "sv-SE")];

type Files = BTreeMap<String, File>;

/// Those of the first region that has any. None unless such code was edited.
pub async fn differences(runner: &Runner<'_>, state: &Sealed<'_>, today: &Seen) -> Result<Vec<Difference>> {
    let recorded = &state.seal.original.files;
    if !regional::is_edited(&own_code(runner, recorded, &today.files)?, &own_code(runner, &today.files, recorded)?) {
        return Ok(Vec::new());
    }
    for (time_zone, locale) in REGIONS {
        let mut found = differences_in(runner, state, time_zone, locale).await?;
        for difference in &mut found {
            difference.r#where += &format!(", in the time zone {time_zone} and the locale {locale}");
        }
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// The pages and scripts that the other version does not have.
fn own_code(runner: &Runner, files: &Files, others: &Files) -> Result<Vec<Arc<[u8]>>> {
    let code = files.values().map(|file| &file.response).filter(|response| Content::of(response) == Content::Code);
    let own = code.filter(|response| others.values().all(|other| other.response.body != response.body));
    own.map(|response| runner.session.site.bodies.get(&response.body)).collect()
}

/// A state's steps may fail there on the original too. Then those that both got through are compared.
async fn differences_in(runner: &Runner<'_>, state: &Sealed<'_>, zone: &str, locale: &str) -> Result<Vec<Difference>> {
    let id = state.chain.id();
    let run = |code| {
        let mut course = state.course(code);
        (course.inputs.time_zone, course.inputs.locale) = (zone.into(), locale.into());
        runner.run(&state.chain, course)
    };
    let compare =
        |one: &Run, other: &Run, unsteady| runner.judge.compare(id, one.seen.side(), other.seen.side(), unsteady);
    let (original, today) = tokio::try_join!(run(Code::Stored), run(Code::Today))?;
    let known = &state.seal.unsteady;
    let mut found = Vec::new();
    if !compare(&original, &today, known)?.is_same() {
        let unsteady = [known.clone(), compare(&original, &run(Code::Stored).await?, known)?.unsteady()].concat();
        found = runner.judge.compare(id, original.seen.side(), today.seen.side(), &unsteady)?.differences();
    }
    let stop = today.failure.filter(|stop| original.failure.is_none_or(|own| own.step > stop.step));
    found.extend(stop.map(|stop| stop.as_difference(id, "the step", "it is done")));
    Ok(found)
}
