//! Time in a page. It passes by itself, unless a [`Pacer`] holds the page still and moves it on frame by frame.
//!
//! Invariant: a held page has come to rest before each frame, so how fast the machine and the network are decides
//! nothing about what the app has done by a given time. The page's side is `runtime-js/scene`.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use tokio::time::sleep;
use tracepin_format::scenes::Settings;
use tracepin_process::locked;

use super::Window;
use super::connection::Client;

/// An expression for what `runtime-js/scene/page.js` offers.
pub const STILL: &str = "globalThis[Symbol.for('tracepin.still')]";
/// Must match `FRAME_MS` in the page.
pub const FRAME: Duration = Duration::from_millis(16);
const POLL: Duration = Duration::from_millis(20);
/// A page that answers each response with a request never rests.
const MOST_ROUNDS: usize = 100;

/// The one clock of a context's windows.
pub struct Pacer {
    settings: Settings,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    windows: Vec<Weak<Window>>,
    frames: u32,
    steps: u32,
}

impl Pacer {
    pub fn new(settings: &Settings) -> Self {
        Self { settings: settings.clone(), progress: Mutex::default() }
    }

    /// For a window that has yet to start.
    pub(super) fn prepare(&self, client: &Client) {
        let Settings { date, real_time, inspectors, .. } = &self.settings;
        let settings = json!({ "date": date, "realTime": real_time });
        let source = format!("{}.holdStill({settings})", tracepin_runtime::script("still"));
        client.tell("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
        self.announce(client);
        client.tell("Emulation.setTimezoneOverride", json!({ "timezoneId": "UTC" }));
        client.tell("Emulation.setLocaleOverride", json!({ "locale": "en-US" }));
        if !real_time {
            client.tell("Animation.enable", json!({}));
            client.tell("Animation.setPlaybackRate", json!({ "playbackRate": 0 }));
        }
        if !inspectors.is_empty() {
            client.tell("Page.setBypassCSP", json!({ "enabled": true }));
        }
    }

    pub(super) fn adopt(&self, window: &Arc<Window>) {
        locked(&self.progress).windows.push(Arc::downgrade(window));
    }

    /// Tells the window's next document how far the state has come.
    fn announce(&self, client: &Client) {
        let Progress { frames, steps, .. } = *locked(&self.progress);
        let source = format!("{STILL}?.startAt({}, {steps})", (FRAME * frames).as_millis());
        client.tell("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
    }

    fn windows(&self) -> Vec<Arc<Window>> {
        locked(&self.progress).windows.iter().filter_map(Weak::upgrade).filter(|window| !window.is_closed()).collect()
    }

    async fn rest(&self) -> Result<()> {
        for window in self.windows() {
            for _ in 0..MOST_ROUNDS {
                window.loaded().await;
                let before = (window.traffic.quiet().await, window.documents());
                window.ask_clock("rest").await?;
                if before == (window.traffic.started(), window.documents()) && !window.is_loading() {
                    break;
                }
            }
        }
        Ok(())
    }

    async fn advance(&self, frames: u32) -> Result<()> {
        self.rest().await?;
        for _ in 0..frames {
            locked(&self.progress).frames += 1;
            for window in self.windows() {
                window.ask_clock("advance").await?;
            }
            self.rest().await?;
        }
        Ok(())
    }
}

/// How many frames cover this much time.
pub fn frames_in(time: Duration) -> u32 {
    u32::try_from(time.as_millis().div_ceil(FRAME.as_millis())).unwrap_or(u32::MAX)
}

impl Window {
    pub fn is_held(&self) -> bool {
        self.pacer.is_some()
    }

    pub async fn wait(&self, time: Duration) -> Result<()> {
        match &self.pacer {
            Some(pacer) => pacer.advance(frames_in(time)).await,
            None => {
                sleep(time).await;
                Ok(())
            }
        }
    }

    /// Passes the time between two looks at something that is not ready.
    pub async fn pause(&self) -> Result<()> {
        self.wait(if self.is_held() { FRAME } else { POLL }).await
    }

    pub async fn frames(&self, count: u32) -> Result<()> {
        match &self.pacer {
            Some(pacer) => pacer.advance(count).await,
            None => self.probe("frames", json!([count])).await,
        }
    }

    /// Gives a held page the frame that any other gets between two actions of a person.
    pub async fn tick(&self) -> Result<()> {
        if self.is_held() { self.frames(1).await } else { Ok(()) }
    }

    /// Ends the load of the entry, or a step.
    pub async fn end_step(&self) -> Result<()> {
        let Some(pacer) = &self.pacer else { return Ok(()) };
        pacer.advance(1).await?;
        locked(&pacer.progress).steps += 1;
        pacer.windows().iter().for_each(|window| pacer.announce(&window.client));
        Ok(())
    }

    /// Awaits what may need the page's timers.
    pub async fn while_running<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(pacer) = &self.pacer else { return work.await };
        // Chrome answers in order, so work that needs no frame has ended before the page is at rest.
        tokio::select! {
            biased;
            result = work => result,
            Err(error) = pacer.advance(u32::MAX) => Err(error),
        }
    }

    async fn ask_clock(&self, method: &str) -> Result<()> {
        match self.run(format!("{STILL}?.{method}()"), json!({})).await {
            Err(error) if !Self::was_navigated(&error) && !self.is_closed() => Err(error),
            _ => Ok(()),
        }
    }
}
