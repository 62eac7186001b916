//! What each step does. A step waits for its element to be ready, and keeps a log of why it was not.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use tracepin_format::states::Step;
use tracepin_process::locked;
use url::Url;

use crate::chrome::{Kind, Point, Window, frames_in};
use crate::secrets;
use crate::visit::Visit;

const SLOWEST_KEY: Duration = Duration::from_millis(20);
const SLOWEST_FRAME: Duration = Duration::from_millis(250);
const MOST_LINES: usize = 6;

/// Why each try of a step failed, with repeats folded.
#[derive(Default)]
pub struct Log(Mutex<Vec<(Obstacle, u32)>>);

#[derive(PartialEq, Deserialize)]
struct Obstacle {
    saw: String,
    help: String,
}

/// The answer of a probe that waits for an element.
#[derive(Deserialize)]
#[serde(untagged)]
enum Readiness {
    Ready(Point),
    Blocked(Obstacle),
}

/// Returns the window that later steps act on, if that changes.
pub async fn run(visit: &Visit<'_>, step: &Step, log: &Log) -> Result<Option<Arc<Window>>> {
    let window = &visit.window;
    let ready = |probe, args| when_ready(window, probe, args, log);
    window.loaded().await;
    let done = match secrets::reveal(step)? {
        Step::Click { click, force } => window.click(ready("aim", json!([click, !force])).await?, 1).await,
        Step::Dblclick { dblclick, force } => window.click(ready("aim", json!([dblclick, !force])).await?, 2).await,
        Step::Hover { hover } => window.hover(ready("aim", json!([hover, false])).await?).await,
        Step::Drag { drag, by } => window.drag(ready("aim", json!([drag, false])).await?, by).await,
        Step::Fill { fill, text } => {
            ready("focusAll", json!([fill])).await?;
            if window.probe("isSelect", json!([fill])).await? {
                ready("choose", json!([fill, text])).await.map(drop)
            } else if text.is_empty() {
                window.press("Backspace").await
            } else {
                window.type_text(&text).await
            }
        }
        Step::Press { press } => window.press(&press).await,
        Step::Select { select, value } => ready("choose", json!([select, value])).await.map(drop),
        Step::Upload { upload, files } => {
            let paths: Vec<_> = files.iter().map(|file| visit.session.workspace.path(file)).collect();
            if let Some(missing) = paths.iter().find(|path| !path.is_file()) {
                bail!("there is no file {missing}\nhelp: paths in \"files\" are relative to the workspace");
            }
            ready("present", json!([upload])).await?;
            window.set_files(&upload, &paths.iter().map(ToString::to_string).collect::<Vec<_>>()).await
        }
        Step::Scroll { scroll, by } => ready("scroll", json!([scroll, by])).await.map(drop),
        Step::Viewport { viewport } => {
            window.resize(viewport).await?;
            // The page hears of its new size with the next frame.
            window.probe("frames", json!([1])).await
        }
        Step::Goto { goto } => {
            visit.settle().await?;
            let url = Url::parse(&window.url()).and_then(|url| url.join(&goto)).context("it is not a valid URL")?;
            visit.flush().await?;
            window.goto(url.as_str()).await
        }
        Step::Dialog { dialog, text } => {
            visit.context.answer_dialogs(dialog, text);
            Ok(())
        }
        Step::Window { window } => {
            log.note(Obstacle { saw: "it has not opened".into(), help: "add the step that opens it".into() });
            return visit.window.while_running(visit.context.window(window)).await.map(Some);
        }
        Step::WaitFor { wait_for } => ready("present", json!([wait_for])).await.map(drop),
        Step::WaitUntil { wait_until } => until(window, &wait_until, log).await,
        Step::Wait { wait } => window.wait(Duration::from_millis(wait)).await,
        Step::Frames { frames } => window.frames(frames).await,
        Step::Eval { eval } => window.evaluate(&eval, Kind::Eval).await.map(drop),
    };
    match done {
        // The step itself may be what navigated or closed the window.
        Err(error) if !Window::was_navigated(&error) && !window.is_closed() => Err(error),
        Err(error) if matches!(step, Step::WaitFor { .. } | Step::WaitUntil { .. }) => Err(error),
        _ => Ok(None),
    }
}

async fn when_ready(window: &Window, probe: &str, args: Value, log: &Log) -> Result<Point> {
    loop {
        match window.probe(probe, args.clone()).await {
            // The probe may have waited out a navigation, and met the new page before its scripts did.
            Ok(Readiness::Ready(_)) if window.is_loading() && !matches!(probe, "choose" | "scroll") => {}
            Ok(Readiness::Ready(point)) => return Ok(point),
            Ok(Readiness::Blocked(obstacle)) => log.note(obstacle),
            Err(error) if Window::was_navigated(&error) => {}
            Err(error) => return Err(error),
        }
        window.pause().await?;
        window.loaded().await;
    }
}

async fn until(window: &Window, condition: &str, log: &Log) -> Result<()> {
    let help = || "check the condition, and the steps before it".to_owned();
    loop {
        match window.evaluate(condition, Kind::WaitUntil).await {
            Ok(Value::Bool(true)) => return Ok(()),
            Ok(_) => log.note(Obstacle { saw: "it was false".into(), help: help() }),
            Err(error) if window.is_closed() || error.to_string().contains("threw SyntaxError") => return Err(error),
            // What the condition reads may not exist yet.
            Err(error) => log.note(Obstacle { saw: error.to_string(), help: help() }),
        }
        window.pause().await?;
    }
}

/// The time that a step takes even when nothing is wrong.
pub fn own_time(step: &Step, is_held: bool) -> Duration {
    match step {
        Step::Wait { wait } if is_held => SLOWEST_FRAME * frames_in(Duration::from_millis(*wait)),
        Step::Wait { wait } => Duration::from_millis(*wait),
        Step::Frames { frames } => SLOWEST_FRAME * *frames,
        Step::Fill { text, .. } => SLOWEST_KEY * text.len() as u32,
        _ => Duration::ZERO,
    }
}

/// What follows "could not". It leaves out typed text, which may be a password.
pub fn describe(step: &Step) -> String {
    match step {
        Step::Click { click, .. } => format!("click {click:?}"),
        Step::Dblclick { dblclick, .. } => format!("double-click {dblclick:?}"),
        Step::Hover { hover } => format!("hover over {hover:?}"),
        Step::Drag { drag, .. } => format!("drag {drag:?}"),
        Step::Fill { fill, .. } => format!("fill {fill:?}"),
        Step::Press { press } => format!("press {press:?}"),
        Step::Select { select, value } => format!("select {value:?} in {select:?}"),
        Step::Upload { upload, .. } => format!("upload to {upload:?}"),
        Step::Scroll { scroll, .. } => format!("scroll {scroll:?}"),
        Step::Viewport { viewport: [width, height] } => format!("resize to {width}x{height}"),
        Step::Goto { goto } => format!("go to {goto:?}"),
        Step::Dialog { .. } => "set the answer to dialogs".into(),
        Step::Window { window } => format!("switch to window {window}"),
        Step::WaitFor { wait_for } => format!("find {wait_for:?}"),
        Step::WaitUntil { wait_until } => format!("see {wait_until:?} become true"),
        Step::Wait { wait } => format!("wait {wait} ms"),
        Step::Frames { frames } => format!("wait for {frames} frames"),
        Step::Eval { eval } => format!("evaluate {eval:?}"),
    }
}

impl Log {
    fn note(&self, obstacle: Obstacle) {
        let mut entries = locked(&self.0);
        match entries.last_mut() {
            Some((last, times)) if *last == obstacle => *times += 1,
            _ => entries.push((obstacle, 1)),
        }
        if entries.len() > MOST_LINES {
            entries.remove(0);
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let line = |(obstacle, times): &(Obstacle, u32)| match times {
            1 => obstacle.saw.clone(),
            _ => format!("{times} times: {}", obstacle.saw),
        };
        locked(&self.0).iter().map(line).collect()
    }

    pub fn help(&self) -> Option<String> {
        locked(&self.0).last().map(|(obstacle, _)| obstacle.help.clone())
    }
}
