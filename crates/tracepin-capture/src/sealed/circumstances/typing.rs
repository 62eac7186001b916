//! What a person may type in the place of a state's tidy texts. Both versions must make the same of it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use tracepin_browser::tour::{Course, Seen};
use tracepin_browser::visit::steps_of;
use tracepin_format::seal::Topic;
use tracepin_format::series::Difference;
use tracepin_format::states::Step;

use super::comparing::under;
use super::{Versions, paths_asked};
use crate::runner::Run;
use crate::sealed::judge::Sealed;

/// So many texts are also varied one at a time.
const MOST_ALONE: usize = 6;

/// The topics that it serves, how it is told, and what it makes of a text that it applies to.
type Variation = (&'static [Topic], &'static str, fn(&str) -> Option<String>);

const VARIATIONS: [Variation; 9] = [
    (&[Topic::Escaping], "has a + before its @", |text| text.contains('@').then(|| text.replacen('@', "+a@", 1))),
    (&[Topic::Spacing], "has spaces around it", |text| Some(format!(" {text} "))),
    (&[Topic::Spacing], "has several words", |text| has_letters(text).then(|| format!("{text} {text}  {text}"))),
    (&[Topic::Casing], "has other capitals", |text| has_letters(text).then(|| with_other_capitals(text))),
    (&[Topic::Patterns], "has a bracket", |text| has_letters(text).then(|| format!("{text}("))),
    (&[Topic::Numbers], "is a fraction", |text| text.parse::<i32>().ok().map(|whole| format!("{whole}.5"))),
    (&[Topic::Numbers, Topic::Defaults], "is 0", |text| is_number(text).then(|| "0".into())),
    (&[Topic::Numbers, Topic::Defaults], "is empty", |text| is_number(text).then(String::new)),
    (&[Topic::Defaults], "is empty", |text| (!is_number(text)).then(String::new)),
];

fn has_letters(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

fn is_number(text: &str) -> bool {
    !has_letters(text) && text.parse::<f64>().is_ok()
}

/// As a colour, a date or a time, whose field takes no other text.
fn is_picked(text: &str) -> bool {
    let shape = text.replace(|it: char| it.is_ascii_digit(), "0");
    text.starts_with('#') && text.len() == "#rrggbb".len() || shape.starts_with("0000-") || shape.starts_with("00:00")
}

fn with_other_capitals(text: &str) -> String {
    if text.contains(char::is_uppercase) { text.to_lowercase() } else { text.to_uppercase() }
}

/// The steps that `vary` has another text for, by their number. It is given the selector too. A secret is left alone.
pub fn retyped(state: &Sealed, mut vary: impl FnMut(&str, &str) -> Option<String>) -> BTreeMap<usize, Step> {
    let steps = steps_of(&state.chain.0).zip(1..).filter(|(_, number)| !state.seal.inputs.steps.contains_key(number));
    let varied = steps.filter_map(|((step, _), number)| match step {
        Step::Fill { fill, text } if !text.is_empty() && !text.contains('$') && !is_picked(text) => {
            Some((number, Step::Fill { fill: fill.clone(), text: vary(fill, text)? }))
        }
        _ => None,
    });
    varied.collect()
}

/// Each way to type the state's texts for one of the `edited` topics, unless an earlier one has it too.
pub fn variations(
    state: &Sealed,
    topic: Topic,
    edited: &BTreeSet<Topic>,
) -> Vec<(&'static str, BTreeMap<usize, Step>)> {
    let is_own = |(topics, ..): &Variation| topics.iter().find(|it| edited.contains(it)) == Some(&topic);
    let typed =
        VARIATIONS.into_iter().filter(is_own).map(|(_, told, vary)| (told, retyped(state, |_, text| vary(text))));
    typed.filter(|(_, steps)| !steps.is_empty()).collect()
}

pub async fn with_other_texts(
    versions: &Versions<'_>,
    topic: Topic,
    edited: &BTreeSet<Topic>,
) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    for (told, steps) in variations(versions.state, topic, edited) {
        let mut tries = vec![steps];
        while let Some(steps) = tries.pop() {
            let change = |course: &mut Course| course.inputs.steps.extend(steps.clone());
            let (original, differences) = versions.while_sound(&change).await?;
            // A text that the app refuses keeps it from using the others.
            if steps.len() > 1 && differences.is_empty() && !goes_as_usual(&original, versions.today) {
                tries.extend(steps.into_iter().take(MOST_ALONE).map(|step| [step].into()));
            }
            found.extend(under(&format!("if what is typed {told}"), differences));
        }
    }
    Ok(found)
}

fn goes_as_usual(run: &Run, usual: &Seen) -> bool {
    run.failure.is_none() && paths_asked(&run.seen).is_superset(&paths_asked(usual))
}
