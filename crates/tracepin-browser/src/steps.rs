//! What each step does. A step waits for its element to be ready, and keeps a log of why it was not.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tracepin_format::layout::Workspace;
use tracepin_format::states::Step;
use tracepin_process::locked;
use url::Url;

use crate::chrome::input::{self, Input, Point};
use crate::chrome::{CallError, Window};
use crate::manner;
use crate::still::frames_in;
use crate::tab::{Purpose, Tab, has_left};

const DRAG_MOVES: u32 = 10;
/// A page may scroll back each time that its element is brought into view.
const MOST_SCROLLS: u32 = 3;
const SLOWEST_KEY: Duration = Duration::from_millis(100);
const SLOWEST_FRAME: Duration = Duration::from_millis(250);
const MOST_LINES: usize = 6;

/// Why each try of a step failed, with repeats folded.
#[derive(Default)]
pub struct Log(Mutex<Vec<(Obstacle, u32)>>);

#[derive(PartialEq, Deserialize)]
pub(crate) struct Obstacle {
    saw: String,
    help: String,
}

/// The answer of a probe that waits for an element.
#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum Readiness {
    Ready {
        #[serde(flatten)]
        point: Point,
        /// Whether the probe had to scroll.
        #[serde(default)]
        moved: bool,
    },
    Blocked(Obstacle),
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Field {
    Select,
    Password,
    Text,
    /// A date, a time, a colour or a range.
    Picked,
}

/// What a step leaves for those after it.
#[derive(Default)]
pub struct Done {
    /// The window that they act on, if that changes.
    pub window: Option<Arc<Window>>,
    pub typed_password: bool,
}

/// The step has the values of its variables, and `is_secret` if it has any.
pub async fn run(tab: &Tab, workspace: &Workspace, step: &Step, is_secret: bool, log: &Log) -> Result<Done> {
    let mut done = Done::default();
    tab.loaded().await;
    let is_wait = step.is_wait();
    let action = async {
        perform(tab, workspace, step, is_secret, log, &mut done).await?;
        manner::repeat(tab, step).await
    };
    match action.await {
        // The step itself may be what navigated or closed the window.
        Err(error) if is_wait || !(has_left(&error) || tab.window.is_closed()) => return Err(error),
        _ => {}
    }
    if !is_wait && !matches!(step, Step::Wait { .. } | Step::Frames { .. } | Step::Dialog { .. }) {
        tab.rest(!matches!(step, Step::Eval { .. })).await?;
    }
    Ok(done)
}

async fn perform(
    tab: &Tab,
    workspace: &Workspace,
    step: &Step,
    is_secret: bool,
    log: &Log,
    done: &mut Done,
) -> Result<()> {
    let window = &tab.window;
    let aim = |selector, must_take_click: bool, at| when_ready(tab, "aim", (selector, must_take_click, at), log);
    match step {
        Step::Click { click, at, button, keys, hold: Some(hold), force } => {
            let point = aim(click, !force, at).await?;
            let [press, release] = input::press_and_release(point, button.unwrap_or_default(), keys)?;
            tab.act(press).await?;
            tab.rest(false).await?;
            tab.wait(Duration::from_millis(*hold)).await?;
            tab.act(release).await
        }
        Step::Click { click, at, button, keys, hold: None, force } => {
            let mut inputs = Vec::new();
            for point in manner::points(tab, click, at, aim(click, !force, at).await?).await? {
                inputs.extend(input::press_and_release(point, button.unwrap_or_default(), keys)?.into_iter().flatten());
            }
            tab.act(inputs).await
        }
        Step::Dblclick { dblclick, at, force } => {
            let points = manner::points(tab, dblclick, at, aim(dblclick, !force, at).await?).await?;
            tab.act(points.into_iter().flat_map(|point| input::click(point, 2)).collect()).await
        }
        Step::Hover { hover, at } => {
            tab.act(vec![Input::Move { to: aim(hover, false, at).await?, is_down: false }]).await
        }
        Step::Drag { drag: selector, at, by } => drag(tab, aim(selector, false, at).await?, *by).await,
        Step::Focus { focus } => when_ready(tab, "focusOn", (focus,), log).await.map(drop),
        Step::Fill { fill, text } => {
            when_ready(tab, "focusAll", (fill,), log).await?;
            let field: Field = window.probe("fieldKind", (fill,)).await?;
            done.typed_password = field == Field::Password;
            tab.run_tasks().await?;
            match field {
                Field::Select => when_ready(tab, "choose", (fill, text), log).await.map(drop),
                Field::Picked => Ok(window.probe("pick", (fill, text)).await?),
                _ if text.is_empty() => tab.act(input::chord("Backspace")?).await,
                // A recording in real time meets the real secret, and could not hide it key by key.
                _ if !tab.is_held() && (is_secret || done.typed_password) => {
                    tab.act(vec![Input::Text(text.clone())]).await
                }
                _ if tab.pacer.as_ref().is_some_and(|pacer| pacer.hold.pastes) => tab.act(input::pasting(text)?).await,
                _ => tab.act(input::typing(text)?).await,
            }
        }
        Step::Press { press } => tab.act(input::chord(press)?).await,
        Step::Select { select, value } => when_ready(tab, "choose", (select, value), log).await.map(drop),
        Step::Upload { upload, files } => {
            let paths: Vec<_> = files.iter().map(|file| workspace.path(file)).collect();
            if let Some(missing) = paths.iter().find(|path| !path.is_file()) {
                bail!("there is no file {missing}\nhelp: paths in \"files\" are relative to the workspace");
            }
            when_ready(tab, "present", (upload,), log).await?;
            window.set_files(upload, paths.iter().map(ToString::to_string).collect()).await
        }
        Step::Scroll { scroll, by, to } => when_ready(tab, "scroll", (scroll, by, to), log).await.map(drop),
        Step::Viewport { viewport } => {
            window.resize(*viewport).await?;
            Ok(window.probe("resized", viewport).await?)
        }
        Step::Goto { goto } => {
            tab.settle().await?;
            let url = Url::parse(&window.url()).and_then(|url| url.join(goto)).context("it is not a valid URL")?;
            tab.flush().await?;
            tab.goto(url.as_str()).await
        }
        Step::Dialog { dialog, text } => {
            tab.context.answer_dialogs(*dialog, text.clone());
            Ok(())
        }
        Step::Window { window: number } => {
            log.note(Obstacle { saw: "it has not opened".into(), help: "add the step that opens it".into() });
            while !tab.context.has_window(*number) {
                tab.pause(false).await?;
            }
            done.window = Some(tab.context.window(*number).await?);
            Ok(())
        }
        Step::WaitFor { .. } => when_ready(tab, "awaited", (step,), log).await.map(drop),
        Step::WaitGone { wait_gone } => {
            when_ready(tab, "awaited", (json!({ "waitFor": wait_gone, "not": true }),), log).await.map(drop)
        }
        Step::WaitUntil { wait_until } => until(tab, wait_until, log).await,
        Step::Wait { wait } => tab.wait(Duration::from_millis(*wait)).await,
        Step::Frames { frames } => tab.frames(*frames).await,
        Step::Eval { eval } => tab.evaluate(eval, Purpose::Eval).await.map(drop),
    }
}

async fn drag(tab: &Tab, from: Point, [dx, dy]: [f64; 2]) -> Result<()> {
    let with = input::Held::default();
    let along = |share: f64| Point { x: from.x + dx * share, y: from.y + dy * share };
    tab.act(vec![Input::Move { to: from, is_down: false }, Input::Press { at: from, count: 1, with }]).await?;
    tab.tick().await?;
    for moves in 1..=DRAG_MOVES {
        tab.act(vec![Input::Move { to: along(f64::from(moves) / f64::from(DRAG_MOVES)), is_down: true }]).await?;
        tab.tick().await?;
    }
    tab.act(vec![Input::Release { at: along(1.0), count: 1, with }]).await
}

async fn when_ready(tab: &Tab, probe: &str, args: impl Serialize, log: &Log) -> Result<Point> {
    let mut scrolls = 0;
    loop {
        match tab.window.probe(probe, &args).await {
            // The probe may have waited out a navigation, and met the new page before its scripts did.
            Ok(Readiness::Ready { .. }) if tab.is_loading() && !matches!(probe, "choose" | "scroll") => {}
            Ok(Readiness::Ready { moved: true, .. }) if tab.is_held() && scrolls < MOST_SCROLLS => {
                scrolls += 1;
                tab.rest(true).await?;
                continue;
            }
            Ok(Readiness::Ready { point, .. }) => return Ok(point),
            Ok(Readiness::Blocked(obstacle)) => log.note(obstacle),
            Err(CallError::Navigated) => {}
            Err(error) => return Err(error.into()),
        }
        tab.pause(false).await?;
    }
}

async fn until(tab: &Tab, condition: &str, log: &Log) -> Result<()> {
    let help = || "check the condition, and the steps before it".to_owned();
    loop {
        let reads = tab.clock_reads();
        match tab.evaluate(condition, Purpose::WaitUntil).await {
            Ok(Value::Bool(true)) => return Ok(()),
            Ok(_) => log.note(Obstacle { saw: "it was false".into(), help: help() }),
            Err(error) => match CallError::behind(&error) {
                // What the condition reads may not exist yet.
                Some(cause @ (CallError::Threw { .. } | CallError::Navigated)) if !cause.is_syntax_error() => {
                    log.note(Obstacle { saw: cause.to_string(), help: help() });
                }
                _ => return Err(error),
            },
        }
        // A condition that reads the clock can become true in a frame in which nothing runs.
        tab.pause(tab.clock_reads() != reads).await?;
    }
}

/// The time that a step takes even when nothing is wrong.
pub fn own_time(step: &Step, is_held: bool) -> Duration {
    match step {
        Step::Wait { wait } | Step::Click { hold: Some(wait), .. } if is_held => {
            SLOWEST_FRAME * frames_in(Duration::from_millis(*wait))
        }
        Step::Wait { wait } | Step::Click { hold: Some(wait), .. } => Duration::from_millis(*wait),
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
        Step::Focus { focus } => format!("focus {focus:?}"),
        Step::Hover { hover, .. } => format!("hover over {hover:?}"),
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
        Step::WaitFor { wait_for, not: true, .. } => format!("see {wait_for:?} stop matching"),
        Step::WaitFor { wait_for, .. } => format!("find {wait_for:?}"),
        Step::WaitGone { wait_gone } => format!("see {wait_gone:?} go"),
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
