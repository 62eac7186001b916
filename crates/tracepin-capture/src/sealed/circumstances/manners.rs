//! A user who clicks again before there is an answer, goes on past the last page, or aims badly.

use anyhow::Result;
use futures::future::try_join_all;
use tracepin_browser::tour::{Circumstance, Course};
use tracepin_browser::visit::steps_of;
use tracepin_browser::{Manner, Pause};
use tracepin_format::inputs::Answer;
use tracepin_format::series::Difference;

use super::Versions;
use super::comparing::under;
use crate::runner::Chain;

pub const TWICE: Manner = Manner::Repeating(1, Pause::None);
/// With the step's own action they get past a limit of ten, and leave a switch as that one does.
const REPEATS: u32 = 12;
const MOST_RUNS: usize = 4;
/// Enough answers for every repetition of a write. A read is answered as often as it is made.
const COPIES: usize = 16;

/// The numbers of the steps that can be done in this manner.
pub fn places(chain: &Chain, manner: Manner) -> Vec<usize> {
    steps_of(&chain.0).zip(1..).filter(|((step, _), _)| manner.fits(step)).map(|(_, number)| number).collect()
}

pub async fn with_repeats(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    // An animation would have to be drawn throughout each long pause.
    let pause = if versions.today.is_animating { Pause::Short } else { Pause::Long };
    let runs = [TWICE, Manner::Repeating(REPEATS, pause)].map(|manner| in_manner(versions, manner));
    Ok(try_join_all(runs).await?.concat())
}

pub async fn with_stray_clicks(versions: &Versions<'_>) -> Result<Vec<Difference>> {
    let runs = [Manner::OffCentre, Manner::Beside, Manner::Around].map(|manner| in_manner(versions, manner));
    Ok(try_join_all(runs).await?.concat())
}

async fn in_manner(versions: &Versions<'_>, manner: Manner) -> Result<Vec<Difference>> {
    let answers = with_copies(&versions.state.seal.inputs.answers);
    let (places, mut next) = (places(&versions.state.chain, manner), 1);
    for _ in 0..MOST_RUNS {
        let Some(&from) = places.iter().find(|&&place| place >= next) else { break };
        let change = |course: &mut Course| {
            course.circumstance = Some(Circumstance::Acting(manner, from));
            course.inputs.answers.clone_from(&answers);
        };
        let (original, found) = versions.while_sound(&change).await?;
        if !found.is_empty() {
            return Ok(under(told(manner), found));
        }
        // This may keep the original from the later steps, which then get a run of their own.
        let Some(end) = versions.end_of_coping(&original) else { break };
        next = end.max(from + 1);
    }
    Ok(Vec::new())
}

pub fn with_copies(recorded: &[Answer]) -> Vec<Answer> {
    let writes = recorded.iter().filter(|answer| answer.request.method != "GET");
    let copies = writes.flat_map(|answer| std::iter::repeat_n(answer, COPIES));
    recorded.iter().chain(copies).cloned().collect()
}

fn told(manner: Manner) -> &'static str {
    match manner {
        TWICE => "if each click and key comes twice",
        Manner::Repeating(..) => "if each click and key is repeated",
        Manner::OffCentre => "if a click goes to another part of its element",
        Manner::Beside => "if a click misses its element",
        Manner::Around => "if clicks go to what is around their element",
    }
}
