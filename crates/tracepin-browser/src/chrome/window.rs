//! One window: navigating it, and evaluating the user's expressions and the driver's own probes in it.

use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;
use tracepin_runtime::script;

use super::Pacer;
use super::connection::Client;
use super::traffic::Traffic;
use crate::parse_json;

static PROBES: LazyLock<String> = LazyLock::new(|| format!("void (globalThis.probes = {})", script("probes")));

/// Why a user's expression is evaluated, which decides what becomes of its value.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Eval,
    WaitUntil,
    Snapshot,
}

pub struct Window {
    pub(super) client: Client,
    pub(super) session: String,
    pub(super) pacer: Option<Arc<Pacer>>,
    pub(super) traffic: Traffic,
    frame: String,
    recorded: bool,
    status: watch::Sender<Status>,
}

#[derive(Default)]
struct Status {
    url: String,
    /// How many documents the window has shown.
    documents: u64,
    loading: bool,
    closed: bool,
    /// The isolated world of this document that holds the probes.
    world: Option<i64>,
}

impl Window {
    pub(super) fn new(client: Client, session: &str, frame: &str, recorded: bool, pacer: Option<Arc<Pacer>>) -> Self {
        let (session, frame) = (session.to_owned(), frame.to_owned());
        Self { client, session, pacer, traffic: Traffic::default(), frame, recorded, status: Default::default() }
    }

    pub(super) fn on_event(&self, method: &str, params: &Value) {
        self.traffic.on_event(method, params);
        let is_main = params["frameId"] == self.frame || params["frame"]["id"] == self.frame;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        self.status.send_modify(|status| match method {
            "Page.frameNavigated" if is_main => {
                let url = text(&params["frame"]["url"]) + &text(&params["frame"]["urlFragment"]);
                *status = Status { url, documents: status.documents + 1, loading: true, closed: false, world: None };
            }
            "Page.navigatedWithinDocument" if is_main => status.url = text(&params["url"]),
            "Page.frameStartedLoading" if is_main => status.loading = true,
            "Page.frameStoppedLoading" if is_main => status.loading = false,
            "Runtime.executionContextsCleared" => status.world = None,
            "Target.detachedFromTarget" => (status.closed, status.loading) = (true, false),
            _ => {}
        });
    }

    pub fn url(&self) -> String {
        self.status.borrow().url.clone()
    }

    pub fn documents(&self) -> u64 {
        self.status.borrow().documents
    }

    pub fn is_loading(&self) -> bool {
        self.status.borrow().loading
    }

    pub fn is_closed(&self) -> bool {
        self.status.borrow().closed
    }

    pub async fn closed(&self) {
        self.wait_for(|status| status.closed).await;
    }

    /// Waits until no navigation is under way.
    pub async fn loaded(&self) {
        self.wait_for(|status| !status.loading).await;
    }

    async fn wait_for(&self, condition: impl Fn(&Status) -> bool) {
        let _ = self.status.subscribe().wait_for(condition).await;
    }

    pub async fn goto(&self, url: &str) -> Result<()> {
        let before = self.documents();
        let answer = self.client.call("Page.navigate", json!({ "url": url })).await?;
        match answer["errorText"].as_str() {
            Some("net::ERR_HTTP_RESPONSE_CODE_FAILURE") => bail!("the server has no page at {url}"),
            Some(error) if !error.is_empty() => bail!("{error} at {url}"),
            _ => {}
        }
        // A change of hash has no loader, and no load to wait for.
        if answer["loaderId"].is_string() {
            let is_new = |status: &Status| status.documents > before && status.url != "about:blank";
            self.wait_for(|status| status.closed || (is_new(status) && !status.loading)).await;
        }
        Ok(())
    }

    pub async fn resize(&self, size: [u32; 2]) -> Result<()> {
        self.client.call("Emulation.setDeviceMetricsOverride", metrics(size)).await.map(drop)
    }

    /// Runs a user's expression among the page's own scripts.
    pub async fn evaluate(&self, source: &str, kind: Kind) -> Result<Value> {
        let evaluator = if self.recorded { "$$tp" } else { script("plain") };
        let expression = format!("{evaluator}.evaluate({}, {})", json!(source), json!(kind));
        let text =
            self.while_running(self.run(expression, json!({ "returnByValue": true, "userGesture": true }))).await?;
        text["value"].as_str().map_or(Ok(Value::Null), |text| Ok(parse_json(text)?))
    }

    /// Has the recorder send all that it holds.
    pub async fn flush(&self) -> Result<()> {
        // A pop-up's first, blank document is older than the recorder's place in it.
        if self.recorded && self.url().starts_with("http") {
            self.run("$$tp.flush()".into(), json!({})).await?;
        }
        Ok(())
    }

    /// Calls a function of `runtime-js/driver`, where the page can neither see nor disturb it.
    pub async fn probe<T: DeserializeOwned>(&self, name: &str, args: Value) -> Result<T> {
        let mut result = self.run_probe(name, &args, true).await?;
        Ok(serde_json::from_value(result["value"].take())?)
    }

    pub async fn set_files(&self, selector: &str, files: &[String]) -> Result<()> {
        let input = self.run_probe("find", &json!([selector]), false).await?;
        let files = json!({ "files": files, "objectId": input["objectId"] });
        self.client.call("DOM.setFileInputFiles", files).await.map(drop)
    }

    /// Fills the storage of an origin that no page has been loaded from yet.
    pub async fn seed_storage(&self, url: &str, items: &Value) -> Result<()> {
        self.goto(url).await?;
        self.probe("writeStorage", json!([items])).await
    }

    pub async fn screenshot(&self) -> Result<Vec<u8>> {
        let options = json!({ "format": "png", "optimizeForSpeed": true });
        let image = self.client.call("Page.captureScreenshot", options).await?;
        Ok(BASE64_STANDARD.decode(image["data"].as_str().unwrap_or_default())?)
    }

    async fn run_probe(&self, name: &str, args: &Value, by_value: bool) -> Result<Value> {
        let options = json!({ "contextId": self.world().await?, "returnByValue": by_value });
        self.run(format!("probes.{name}(...{args})"), options).await
    }

    async fn world(&self) -> Result<i64> {
        if let Some(world) = self.status.borrow().world {
            return Ok(world);
        }
        let document = self.documents();
        let params = json!({ "frameId": self.frame, "worldName": "tracepin" });
        let created = self.client.call("Page.createIsolatedWorld", params).await?;
        let world = created["executionContextId"].as_i64().context("Chrome made no isolated world")?;
        self.run(PROBES.clone(), json!({ "contextId": world })).await?;
        self.status.send_modify(|status| status.world = (status.documents == document).then_some(world));
        Ok(world)
    }

    pub(super) async fn run(&self, expression: String, mut params: Value) -> Result<Value> {
        params["expression"] = expression.into();
        params["awaitPromise"] = true.into();
        let mut answer = self.client.call("Runtime.evaluate", params).await?;
        if let Some(details) = answer.get("exceptionDetails") {
            bail!("it threw {}", exception(details));
        }
        Ok(answer["result"].take())
    }

    /// Whether a call failed only because its document was replaced meanwhile.
    pub fn was_navigated(error: &anyhow::Error) -> bool {
        let message = error.to_string();
        let signs = ["context was destroyed", "Cannot find context", "execution context", "target navigated"];
        message.starts_with("Chrome refused") && signs.iter().any(|sign| message.contains(sign))
    }
}

pub(super) fn metrics([width, height]: [u32; 2]) -> Value {
    json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false })
}

pub(super) fn exception(details: &Value) -> String {
    details.get("exception").map_or_else(|| details["text"].as_str().unwrap_or_default().to_owned(), describe)
}

/// A remote value in one line, which for an error leaves out its stack.
pub(super) fn describe(remote: &Value) -> String {
    let text = remote["value"].as_str().or(remote["description"].as_str());
    text.map_or_else(|| remote["value"].to_string(), |text| text.lines().next().unwrap_or_default().to_owned())
}
