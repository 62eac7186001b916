//! Another part of the world, another window, or another user. Both versions must show the same there.

use anyhow::Result;
use tracepin_browser::StorageFault;
use tracepin_browser::tour::{Circumstance, Course};
use tracepin_format::seal::Topic;
use tracepin_format::series::{Difference, EventKind, StepScenes};

use super::comparing::under;
use super::{Versions, events_of};

/// Each a time zone and a locale. At nearly any hour, one of the two has another date than UTC.
const REGIONS: [(&str, &str); 2] = [("Pacific/Pago_Pago", "de-DE"), ("Pacific/Chatham", "sv-SE")];
const CIRCUMSTANCES: [(Topic, Circumstance, &str); 6] = [
    (Topic::Scrolling, Circumstance::Scrolled, "on a page that is scrolled"),
    (Topic::Panning, Circumstance::Panned, "on a page that is scrolled sideways"),
    (Topic::Sizes, Circumstance::Resized, "after the window has grown"),
    (Topic::Questions, Circumstance::Dismissing, "if dialogs are dismissed"),
    (Topic::Storage, Circumstance::Storage(StorageFault::Damaged), "if a stored value is no JSON"),
    (Topic::Storage, Circumstance::Storage(StorageFault::Full), "if the storage is full"),
];

pub async fn in_other_regions(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    for (zone, locale) in REGIONS {
        let change =
            |course: &mut Course| (course.inputs.time_zone, course.inputs.locale) = (zone.into(), locale.into());
        let found = versions.differences(&change).await?;
        if !found.is_empty() {
            return Ok(under(&format!("in the time zone {zone} and the locale {locale}"), found));
        }
    }
    Ok(Vec::new())
}

pub async fn for_topic(versions: &Versions<'_>, topic: Topic) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    for (_, circumstance, told) in CIRCUMSTANCES.into_iter().filter(|(own, ..)| *own == topic) {
        let change = |course: &mut Course| course.circumstance = Some(circumstance);
        found.extend(under(told, versions.differences_while_sound(&change).await?));
    }
    Ok(found)
}

pub fn has_question(steps: &[StepScenes]) -> bool {
    let mut dialogs = steps.iter().flat_map(|step| events_of(step, EventKind::Dialog));
    dialogs.any(|dialog| dialog.starts_with("confirm") || dialog.starts_with("prompt"))
}
