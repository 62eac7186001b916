//! The places at which two sealed runs of the original differ, and which are therefore not compared.

use tracepin_format::series::{Difference, Unsteady};

use super::lines::shared_length;

/// Starts the place of a difference in the number of scenes that a step shows.
pub const IN_PASSING: &str = "in passing: ";

/// The narrowest mask that covers a difference: from the first word that differs to the last.
pub fn covering(difference: &Difference) -> Unsteady {
    let Difference { r#where, recorded, replayed, step, scene, .. } = difference;
    if r#where.starts_with(IN_PASSING) {
        return Unsteady { r#where: IN_PASSING.into(), before: String::new(), after: String::new(), step: Some(*step) };
    }
    // A word takes in what a number or an id may hold.
    let is_in_word = |character: char| character.is_alphanumeric() || ".-+_".contains(character);
    let before = &recorded[..shared_length(recorded.chars(), replayed.chars())];
    let before = before.trim_end_matches(is_in_word);
    let [rest, other_rest] = [recorded, replayed].map(|text| &text[before.len()..]);
    let after = &rest[rest.len() - shared_length(rest.chars().rev(), other_rest.chars().rev())..];
    let after = after.trim_start_matches(is_in_word);
    let is_wide = scene.is_none() || (before.is_empty() && after.is_empty());
    Unsteady { r#where: r#where.clone(), before: before.into(), after: after.into(), step: is_wide.then_some(*step) }
}

pub fn covers(mask: &Unsteady, difference: &Difference) -> bool {
    let fits = |text: &str| text.strip_prefix(&mask.before).is_some_and(|rest| rest.ends_with(&mask.after));
    let is_here = if mask.r#where == IN_PASSING {
        difference.r#where.starts_with(IN_PASSING)
    } else {
        difference.r#where == mask.r#where
    };
    is_here
        && mask.step.is_none_or(|step| step == difference.step)
        && fits(&difference.recorded)
        && fits(&difference.replayed)
}
