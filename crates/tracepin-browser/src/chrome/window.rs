//! One window: navigating it, and running the driver's own probes in it.

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::dom::SetFileInputFilesParams;
use chromiumoxide::cdp::browser_protocol::emulation::{SetDeviceMetricsOverrideParams, SetEmulatedMediaParams};
use chromiumoxide::cdp::browser_protocol::page::{CaptureScreenshotParams, NavigateParams};
use chromiumoxide::cdp::js_protocol::runtime::EvaluateParams;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tracepin_runtime::script;

use super::accessibility::Accessibility;
use super::connection::Client;
use super::error::CallError;
use super::events::Event;
use super::happening::Happening;
use super::input::Input;
use super::realm::{Place, Realm};

pub struct Window {
    pub(super) client: Client,
    pub(super) frame: String,
    status: watch::Sender<Status>,
}

#[derive(Default)]
struct Status {
    url: String,
    /// How many documents the window has shown.
    documents: u64,
    is_loading: bool,
    is_closed: bool,
    /// The isolated world of this document that holds the probes.
    world: Option<Realm>,
}

impl Window {
    pub(super) fn new(client: Client, frame: &str) -> Self {
        Self { client, frame: frame.to_owned(), status: watch::Sender::default() }
    }

    pub(super) fn on_event(&self, event: &Event) -> Option<Happening> {
        let set_loading = |is_loading| {
            self.status.send_modify(|status| status.is_loading = is_loading);
            Some(Happening::Loading)
        };
        match event {
            Event::Navigated { frame } if frame.id == self.frame => {
                let url = format!("{}{}", frame.url, frame.url_fragment.as_deref().unwrap_or_default());
                let documents = self.documents() + 1;
                self.status.send_replace(Status { url, documents, is_loading: true, ..Status::default() });
                let target = self.client.session().to_owned();
                return Some(Happening::Moved { target, load: Some(frame.loader_id.clone()) });
            }
            Event::NavigatedWithin { frame_id, url } if *frame_id == self.frame => {
                self.status.send_modify(|status| status.url.clone_from(url));
            }
            Event::StartedLoading(started) if *started.frame_id.inner() == self.frame => return set_loading(true),
            Event::StoppedLoading(stopped) if *stopped.frame_id.inner() == self.frame => return set_loading(false),
            Event::ContextsCleared(_) => self.status.send_modify(|status| status.world = None),
            Event::Detached(_) => {
                self.status.send_modify(|status| status.is_closed = true);
                return set_loading(false);
            }
            _ => {}
        }
        None
    }

    pub fn url(&self) -> String {
        self.status.borrow().url.clone()
    }

    pub fn documents(&self) -> u64 {
        self.status.borrow().documents
    }

    pub fn is_loading(&self) -> bool {
        self.status.borrow().is_loading
    }

    pub fn is_closed(&self) -> bool {
        self.status.borrow().is_closed
    }

    pub async fn closed(&self) {
        self.wait_for(|status| status.is_closed).await;
    }

    /// Waits until no navigation is under way.
    pub async fn loaded(&self) {
        self.wait_for(|status| !status.is_loading).await;
    }

    /// Ends when the new document is there. It has yet to load.
    pub async fn navigate(&self, url: &str) -> Result<()> {
        let before = self.documents();
        let answer = self.client.call(NavigateParams::new(url)).await?;
        match answer.error_text.as_deref() {
            Some("net::ERR_HTTP_RESPONSE_CODE_FAILURE") => bail!("the server has no page at {url}"),
            Some(error) if !error.is_empty() => bail!("{error} at {url}"),
            _ => {}
        }
        // A change of hash has no loader, and no document to wait for.
        if answer.loader_id.is_some() {
            self.wait_for(|status| status.is_closed || (status.documents > before && status.url != "about:blank"))
                .await;
        }
        Ok(())
    }

    pub async fn resize(&self, size: [u32; 2]) -> Result<()> {
        self.client.call(metrics(size)).await?;
        Ok(())
    }

    pub async fn show_as_printed(&self) -> Result<()> {
        self.client.call(SetEmulatedMediaParams::builder().media("print").build()).await?;
        Ok(())
    }

    /// Ends when the page has handled it.
    pub fn send(&self, input: Input) -> impl Future<Output = Result<(), CallError>> + use<> {
        input.send(&self.client)
    }

    /// The world of the page's own scripts.
    pub fn page(&self) -> Realm {
        Realm { client: self.client.clone(), place: Place::Current, frame: Some(self.frame.clone()) }
    }

    /// Calls a function of `runtime-js/driver`, where the page can neither see nor disturb it. `args` is a tuple.
    pub async fn probe<T: DeserializeOwned>(&self, name: &str, args: impl Serialize) -> Result<T, CallError> {
        self.world().await?.run(probe_call(name, args)).await
    }

    pub async fn set_files(&self, selector: &str, files: Vec<String>) -> Result<()> {
        let input = self.world().await?.evaluate(EvaluateParams::new(probe_call("find", (selector,)))).await?;
        let object_id = Some(input.object_id.context("the element is gone")?.into());
        self.client.call(SetFileInputFilesParams { object_id, ..SetFileInputFilesParams::new(files) }).await?;
        Ok(())
    }

    /// The viewport as a PNG image.
    pub async fn screenshot(&self) -> Result<Vec<u8>> {
        let image = self.client.call(CaptureScreenshotParams::builder().optimize_for_speed(true).build()).await?;
        Ok(BASE64_STANDARD.decode(AsRef::<str>::as_ref(&image.data))?)
    }

    pub async fn accessibility(&self) -> Result<Accessibility> {
        Accessibility::read(&self.client).await
    }

    async fn wait_for(&self, condition: impl Fn(&Status) -> bool) {
        let _ = self.status.subscribe().wait_for(condition).await;
    }

    async fn world(&self) -> Result<Realm, CallError> {
        if let Some(world) = &self.status.borrow().world {
            return Ok(world.clone());
        }
        let document = self.documents();
        let probes = format!("void (globalThis.probes = {})", script("probes"));
        let world = self.page().isolated("tracepin", probes).await?;
        self.status.send_modify(|status| status.world = (status.documents == document).then(|| world.clone()));
        Ok(world)
    }
}

fn probe_call(name: &str, args: impl Serialize) -> String {
    // The empty tuple is `null`.
    format!("probes.{name}(...({} ?? []))", serde_json::to_string(&args).unwrap_or_default())
}

pub(super) fn metrics([width, height]: [u32; 2]) -> SetDeviceMetricsOverrideParams {
    SetDeviceMetricsOverrideParams::new(width, height, 1.0, false)
}
