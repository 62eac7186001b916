//! The keys that no state presses, where one presses some key. Both versions must do the same with them.

use std::collections::BTreeSet;

use anyhow::Result;
use tracepin_browser::visit::steps_of;
use tracepin_format::series::Difference;
use tracepin_format::states::Step;

use super::Versions;
use super::comparing::under;
use crate::runner::Chain;

/// Those that may take the focus away come last.
const KEYS: [&str; 14] = [
    "a",
    "Space",
    "ArrowDown",
    "ArrowRight",
    "ArrowUp",
    "ArrowLeft",
    "End",
    "Home",
    "Backspace",
    "Delete",
    "Tab",
    "Shift+Tab",
    "Escape",
    "Enter",
];
const PAUSE_MS: u64 = 1000;
const MOST_PLACES: usize = 3;

/// How many steps come before the first press of each key, unless it follows another press.
pub fn places(chain: &Chain) -> Vec<usize> {
    let key_of = |(step, _): (&Step, _)| if let Step::Press { press } = step { Some(press.clone()) } else { None };
    let keys = Vec::from_iter(steps_of(&chain.0).map(key_of));
    let mut met = BTreeSet::new();
    let starts = (0..keys.len()).filter(|&index| keys[index].is_some() && (index == 0 || keys[index - 1].is_none()));
    starts.filter(|&index| met.insert(&keys[index])).take(MOST_PLACES).collect()
}

pub async fn with_other_keys(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    // What one key starts may keep the app deaf to the next. An animation would have to be drawn throughout a pause.
    let pause = Step::Wait { wait: if versions.today.is_animating { 0 } else { PAUSE_MS } };
    let presses = KEYS.map(|key| [Step::Press { press: key.into() }, pause.clone()]).concat();
    for shared in places(&versions.state.chain) {
        let run = async |other: &Versions| other.differences_while_sound(&|_| ()).await;
        let mut differences = versions.going_on(shared, &presses, run).await?;
        // Each later key meets another page.
        let Some(first) = differences.iter().map(|it| it.step).filter(|step| *step > shared).min() else { continue };
        differences.retain(|difference| difference.step == first);
        differences.iter_mut().for_each(|difference| (difference.step, difference.scene) = (shared + 1, None));
        found.extend(under(&format!("if the key is {}", KEYS[(first - shared - 1) / 2]), differences));
    }
    Ok(found)
}
