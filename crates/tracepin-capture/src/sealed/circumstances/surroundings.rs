//! Another part of the world, and a page that is scrolled. Both versions must show the same there.

use anyhow::Result;
use tracepin_browser::network::Code;
use tracepin_browser::scene::IN_PASSING;
use tracepin_browser::tour::Course;
use tracepin_format::series::Difference;

use super::Versions;

/// Each a time zone and a locale. At nearly any hour, one of the two has another date than UTC.
const REGIONS: [(&str, &str); 2] = [("Pacific/Pago_Pago", "de-DE"), ("Pacific/Chatham", "sv-SE")];

pub async fn in_other_regions(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    for (zone, locale) in REGIONS {
        let change =
            |course: &mut Course| (course.inputs.time_zone, course.inputs.locale) = (zone.into(), locale.into());
        let found = differences(versions, &change).await?;
        if !found.is_empty() {
            return Ok(under(&format!("in the time zone {zone} and the locale {locale}"), found));
        }
    }
    Ok(Vec::new())
}

pub async fn when_scrolled(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let mut found = differences(versions, &|course: &mut Course| course.is_scrolled = true).await?;
    // No state has shown how soon the app follows a scroll.
    found.retain(|difference| !difference.r#where.starts_with(IN_PASSING));
    Ok(under("on a page that is scrolled", found))
}

/// A step may fail on the original too. Then those that both got through are compared.
async fn differences(versions: &Versions<'_>, change: &impl Fn(&mut Course)) -> Result<Vec<Difference>> {
    let (id, judge, known) = (versions.state.chain.id(), &versions.runner.judge, &versions.state.seal.unsteady);
    let (original, today) = tokio::try_join!(versions.run(Code::Stored, change), versions.run(Code::Today, change))?;
    let mut found = Vec::new();
    if !judge.compare(id, original.seen.side(), today.seen.side(), known)?.is_same() {
        let second = versions.run(Code::Stored, change).await?;
        found =
            versions.state.compare_steady(versions.runner, [&original.seen, &second.seen], &today.seen)?.differences();
    }
    found.retain(|difference| versions.known.iter().all(|known| known.r#where != difference.r#where));
    let stop = today.failure.filter(|stop| original.failure.is_none_or(|own| own.step > stop.step));
    found.extend(stop.map(|stop| stop.as_difference(id, "the step", "it is done")));
    Ok(found)
}

/// `circumstance` ends the place of each.
fn under(circumstance: &str, mut found: Vec<Difference>) -> Vec<Difference> {
    found.iter_mut().for_each(|difference| difference.r#where += &format!(", {circumstance}"));
    found
}
