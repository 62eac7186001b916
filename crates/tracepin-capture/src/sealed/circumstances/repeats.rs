//! An impatient user, who clicks again before there is an answer, and goes on past the last page.

use anyhow::Result;
use tracepin_browser::can_repeat;
use tracepin_browser::tour::{Circumstance, Course};
use tracepin_browser::visit::steps_of;
use tracepin_format::series::Difference;

use super::Versions;
use super::comparing::under;
use crate::runner::Chain;

const MOST_RUNS: usize = 4;
/// Enough answers for every repetition of a write. A read is answered as often as it is made.
const COPIES: usize = 16;

/// The numbers of the steps that can be repeated.
pub fn places(chain: &Chain) -> Vec<usize> {
    steps_of(&chain.0).zip(1..).filter(|((step, _), _)| can_repeat(step)).map(|(_, number)| number).collect()
}

pub async fn with_repeated_actions(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let recorded = &versions.state.seal.inputs.answers;
    let writes = recorded.iter().filter(|answer| answer.request.method != "GET");
    let copies = writes.flat_map(|answer| std::iter::repeat_n(answer, COPIES));
    let answers = Vec::from_iter(recorded.iter().chain(copies).cloned());
    let (places, mut next) = (places(&versions.state.chain), 1);
    for _ in 0..MOST_RUNS {
        let Some(&from) = places.iter().find(|&&place| place >= next) else { break };
        let change = |course: &mut Course| {
            (course.inputs.answers, course.circumstance) = (answers.clone(), Some(Circumstance::Repeating(from)));
        };
        let (original, found) = versions.while_sound(&change).await?;
        if !found.is_empty() {
            return Ok(under("if each click and key is repeated", found));
        }
        // Repetitions may keep the original from the later steps, which then get a run of their own.
        let Some(end) = versions.end_of_coping(&original) else { break };
        next = end.max(from + 1);
    }
    Ok(Vec::new())
}
