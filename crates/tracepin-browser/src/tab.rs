//! What a step can do to a window, whether time passes there by itself or is held.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures::FutureExt;
use serde::Serialize;
use serde_json::Value;
use tokio::time::sleep;

use crate::chrome::input::Input;
use crate::chrome::{CallError, Context, Window};
use crate::json::parse_json;
use crate::manner::Manner;
use crate::still::{Depth, Pacer, STILL, frames_in};

const POLL: Duration = Duration::from_millis(20);

/// Why a user's expression is evaluated, which decides what becomes of its value.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    Eval,
    WaitUntil,
    Snapshot,
}

pub struct Tab {
    pub context: Context,
    /// The window that steps act on.
    pub window: Arc<Window>,
    /// Without one, time passes by itself.
    pub(crate) pacer: Option<Arc<Pacer>>,
    pub(crate) is_recorded: bool,
    pub(crate) manner: Option<Manner>,
    /// How long a step may take.
    pub limit: Duration,
}

impl Tab {
    pub fn is_held(&self) -> bool {
        self.pacer.is_some()
    }

    /// A held window is at rest whenever a step looks at it.
    pub(crate) fn is_loading(&self) -> bool {
        !self.is_held() && self.window.is_loading()
    }

    pub(crate) async fn loaded(&self) {
        if !self.is_held() {
            self.window.loaded().await;
        }
    }

    pub(crate) async fn goto(&self, url: &str) -> Result<()> {
        self.window.navigate(url).await?;
        self.loaded().await;
        Ok(())
    }

    /// Sends input. A held page deals with each event before it gets the next, and must be brought to rest afterwards.
    pub(crate) async fn act(&self, inputs: Vec<Input>) -> Result<()> {
        let mut inputs = inputs.into_iter().peekable();
        while let Some(input) = inputs.next() {
            let pointer_event = input.pointer_event();
            if let Some(name) = pointer_event.filter(|_| self.is_held()) {
                self.window.page().run::<()>(format!("{STILL}?.awaitInput({name:?})")).await?;
            }
            self.window.send(input).await?;
            if let Some(pacer) = self.pacer.as_ref().filter(|_| inputs.peek().is_some()) {
                let depth = if pointer_event.is_some() { Depth::Frames } else { Depth::Tasks };
                pacer.rest(&self.context, depth, false).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn run_tasks(&self) -> Result<()> {
        let Some(pacer) = &self.pacer else { return Ok(()) };
        pacer.rest(&self.context, Depth::Tasks, false).await
    }

    /// `touch` says that the page may have changed in a way that it cannot hear itself.
    pub(crate) async fn rest(&self, touch: bool) -> Result<()> {
        let Some(pacer) = &self.pacer else { return Ok(()) };
        pacer.rest(&self.context, Depth::All, touch).await
    }

    pub(crate) async fn wait(&self, time: Duration) -> Result<()> {
        match &self.pacer {
            Some(pacer) => pacer.pass(&self.context, frames_in(time)).await,
            None => {
                sleep(time).await;
                Ok(())
            }
        }
    }

    pub(crate) async fn frames(&self, count: u32) -> Result<()> {
        match &self.pacer {
            Some(pacer) => pacer.pass(&self.context, count).await,
            None => Ok(self.window.probe("frames", (count,)).await?),
        }
    }

    /// Gives a held page the frame that any other gets between two actions of a person.
    pub(crate) async fn tick(&self) -> Result<()> {
        self.rest(false).await?;
        if self.is_held() { self.frames(1).await } else { Ok(()) }
    }

    /// Passes the time between two looks at something that is not ready.
    pub(crate) async fn pause(&self, each_frame: bool) -> Result<()> {
        let Some(pacer) = &self.pacer else {
            sleep(POLL).await;
            self.window.loaded().await;
            return Ok(());
        };
        pacer.pause(&self.context, each_frame, self.limit).await
    }

    pub(crate) fn clock_reads(&self) -> u64 {
        self.pacer.as_ref().map_or(0, |pacer| pacer.clock_reads())
    }

    /// Ends the load of the entry, or a step.
    pub(crate) async fn end_step(&self) -> Result<()> {
        let Some(pacer) = &self.pacer else { return Ok(()) };
        pacer.end_step(&self.context).await
    }

    /// Runs a user's expression among the page's own scripts.
    pub(crate) async fn evaluate(&self, source: &str, purpose: Purpose) -> Result<Value> {
        let evaluator = if self.is_recorded { "$$tp" } else { tracepin_runtime::script("plain") };
        let (source, purpose) = (serde_json::to_string(source)?, serde_json::to_string(&purpose)?);
        let call =
            self.window.page().run_as_user::<Option<String>>(format!("{evaluator}.evaluate({source}, {purpose})"));
        self.while_running(call).await?.map_or(Ok(Value::Null), |text| Ok(parse_json(&text)?))
    }

    /// Awaits a call that may need the page's timers or requests.
    pub(crate) async fn while_running<T>(&self, call: impl Future<Output = Result<T, CallError>>) -> Result<T> {
        let Some(pacer) = &self.pacer else { return Ok(call.await?) };
        let mut call = pin!(call);
        pacer.rest(&self.context, Depth::All, false).await?;
        loop {
            // Chrome answers in order, so a call that needs no frame has ended before the page is at rest.
            if let Some(result) = call.as_mut().now_or_never() {
                return Ok(result?);
            }
            self.pause(false).await?;
        }
    }

    /// Waits out a navigation that the last step started. The round trip lets its start be heard.
    pub async fn settle(&self) -> Result<()> {
        while !self.is_held() && !self.window.is_closed() {
            self.window.loaded().await;
            match self.window.probe::<String>("address", ()).await {
                Ok(_) if !self.window.is_loading() => break,
                Err(error) if !error.has_left() => return Err(error.into()),
                _ => {}
            }
        }
        Ok(())
    }

    /// Has each recorder send all that it holds.
    pub async fn flush(&self) -> Result<()> {
        if !self.is_recorded {
            return Ok(());
        }
        if let Some(pacer) = &self.pacer {
            return pacer.realms.call_each("realm.flush()").await;
        }
        // A pop-up's first, blank document is older than the recorder's place in it.
        for window in self.context.open_windows().iter().filter(|window| window.url().starts_with("http")) {
            // A document that is leaving flushes by itself.
            match window.page().run::<()>("$$tp.flush()".into()).await {
                Err(error) if !error.has_left() => return Err(error.into()),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Whether a call failed only because its document or its window is no more.
pub fn has_left(error: &anyhow::Error) -> bool {
    CallError::behind(error).is_some_and(CallError::has_left)
}
