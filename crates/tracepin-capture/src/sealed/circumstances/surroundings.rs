//! Another part of the world, a page that is scrolled, and a storage that fails. Both versions must show the same there.

use anyhow::Result;
use tracepin_browser::StorageFault;
use tracepin_browser::scene::IN_PASSING;
use tracepin_browser::tour::Course;
use tracepin_format::series::Difference;

use super::Versions;
use super::comparing::under;

/// Each a time zone and a locale. At nearly any hour, one of the two has another date than UTC.
const REGIONS: [(&str, &str); 2] = [("Pacific/Pago_Pago", "de-DE"), ("Pacific/Chatham", "sv-SE")];
const STORAGE_FAULTS: [(StorageFault, &str); 2] =
    [(StorageFault::Damaged, "if a stored value is no JSON"), (StorageFault::Full, "if the storage is full")];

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

pub async fn when_scrolled(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let mut found = versions.differences(&|course: &mut Course| course.is_scrolled = true).await?;
    // No state has shown how soon the app follows a scroll.
    found.retain(|difference| !difference.r#where.starts_with(IN_PASSING));
    Ok(under("on a page that is scrolled", found))
}

pub async fn with_failing_storage(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    for (fault, circumstance) in STORAGE_FAULTS {
        let change = |course: &mut Course| course.storage_fault = Some(fault);
        found.extend(under(circumstance, versions.differences_while_sound(&change).await?));
    }
    Ok(found)
}
