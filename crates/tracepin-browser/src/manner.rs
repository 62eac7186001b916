//! Clicks and keys other than as a step says: those of a user who is impatient, or who aims badly.

use std::time::Duration;

use anyhow::Result;
use tracepin_format::states::Step;

use crate::chrome::input::{self, Point};
use crate::steps::Readiness;
use crate::tab::Tab;

/// With the step's own action they get past a limit of ten, and leave a switch as that one does.
const REPEATS: u32 = 12;
/// Longer than a lock that waits for an animation, and shorter than a message stays.
const PAUSE: Duration = Duration::from_millis(700);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Each click and each key comes again before any request has its answer.
    Twice,
    /// Each comes again and again, once the page is at rest.
    Repeating,
    /// The same with a pause after each.
    Lingering,
    /// A click goes to another part of its element.
    OffCentre,
    /// A click misses its element, and goes to what holds it.
    Beside,
    /// Clicks miss their element by more and more.
    Around,
}

impl Manner {
    pub fn fits(self, step: &Step) -> bool {
        match step {
            Step::Click { hold: None, force, .. } => self.repeats() || !force,
            Step::Dblclick { force, .. } => !self.repeats() && !force,
            // The focus that `Tab` takes out of the page may or may not come back.
            Step::Press { press } => self.repeats() && !press.ends_with("Tab"),
            _ => false,
        }
    }

    pub fn repeats(self) -> bool {
        matches!(self, Self::Twice | Self::Repeating | Self::Lingering)
    }

    /// Does a step again after its own action, for as long as its element takes clicks.
    pub(crate) async fn repeat(self, tab: &Tab, step: &Step) -> Result<()> {
        let windows = tab.context.open_windows().len();
        self.pause(tab).await?;
        for _ in 0..if self == Self::Twice { 1 } else { REPEATS } {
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
            self.pause(tab).await?;
            if tab.context.open_windows().len() > windows {
                break;
            }
        }
        Ok(())
    }

    async fn pause(self, tab: &Tab) -> Result<()> {
        if self == Self::Twice {
            return tab.run_tasks().await;
        }
        tab.tick().await?;
        if self == Self::Lingering { tab.wait(PAUSE).await } else { Ok(()) }
    }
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
