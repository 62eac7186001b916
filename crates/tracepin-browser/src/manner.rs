//! Clicks and keys other than as a step says: those of a user who is impatient, or who aims badly.

use std::time::Duration;

use anyhow::Result;
use futures::TryFutureExt;
use tracepin_format::states::Step;

use crate::chrome::input::{self, Point};
use crate::steps::Readiness;
use crate::tab::Tab;

/// Longer than a lock that waits for an animation, and shorter than a message stays.
const LONG_PAUSE: Duration = Duration::from_millis(700);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Each click and each key comes so many times more.
    Repeating(u32, Pause),
    /// A click goes to another part of its element.
    OffCentre,
    /// A click misses its element, and goes to what holds it.
    Beside,
    /// Clicks miss their element by more and more.
    Around,
}

/// What follows each of a step's repeated actions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    /// No request has its answer yet.
    None,
    /// The page comes to rest.
    Short,
    Long,
}

impl Manner {
    pub fn fits(self, step: &Step) -> bool {
        let repeats = matches!(self, Self::Repeating(..));
        match step {
            Step::Click { hold: None, force, .. } => repeats || !force,
            Step::Dblclick { force, .. } => !repeats && !force,
            // The focus that `Tab` takes out of the page may or may not come back.
            Step::Press { press } => repeats && !press.ends_with("Tab"),
            _ => false,
        }
    }
}

impl Pause {
    async fn pass(self, tab: &Tab) -> Result<()> {
        match self {
            Self::None => tab.run_tasks().await,
            Self::Short => tab.tick().await,
            Self::Long => tab.tick().and_then(|()| tab.wait(LONG_PAUSE)).await,
        }
    }
}

/// Does a step again after its own action, for as long as its element takes clicks.
pub(crate) async fn repeat(tab: &Tab, step: &Step) -> Result<()> {
    let (Some(Manner::Repeating(times, pause)), Some(pacer)) = (tab.manner, &tab.pacer) else { return Ok(()) };
    // What shows between the repeats is not compared.
    pacer.unwatched(act_again(tab, step, times, pause)).await
}

async fn act_again(tab: &Tab, step: &Step, times: u32, pause: Pause) -> Result<()> {
    let windows = tab.context.open_windows().len();
    pause.pass(tab).await?;
    for _ in 0..times {
        let inputs = match step {
            Step::Click { click, at, button, keys, force, .. } => {
                let readiness = tab.window.probe("aim", (click, !force, at)).await?;
                let Readiness::Ready { point, .. } = readiness else { break };
                input::press_and_release(point, button.unwrap_or_default(), keys)?.into_iter().flatten().collect()
            }
            Step::Press { press } => input::chord(press)?,
            _ => break,
        };
        tab.act(inputs).await?;
        pause.pass(tab).await?;
        if tab.context.open_windows().len() > windows {
            break;
        }
    }
    Ok(())
}

/// Where the clicks of a step go, whose element is ready at the `usual` point.
pub(crate) async fn points(tab: &Tab, selector: &str, at: &Option<[f64; 2]>, usual: Point) -> Result<Vec<Point>> {
    let mut points: Vec<Point> = match tab.manner {
        Some(Manner::OffCentre) => tab.window.probe("otherPart", (selector, at)).await?,
        Some(Manner::Beside | Manner::Around) => tab.window.probe("around", (selector,)).await?,
        _ => Vec::new(),
    };
    if tab.manner == Some(Manner::Beside) {
        points.truncate(1);
    }
    Ok(if points.is_empty() { vec![usual] } else { points })
}
