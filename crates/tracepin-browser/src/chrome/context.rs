//! A fresh browser context: its windows and workers, and the events that they send.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tracepin_format::states::{Answer, Step};
use tracepin_process::{Fault, locked};

use super::connection::{Client, Event};
use super::intercept::{self, Confinement, Rules};
use super::window::{self, Window};
use super::{Browser, Pacer};
use crate::sink::Sink;

const RECORDER_BINDING: &str = "__tracepinSend";
const ACTION_BINDING: &str = "__tracepinAction";
const VIEWPORT: [u32; 2] = [1024, 768];
const MOST_OBSERVED: usize = 1000;
const CLOSE_LIMIT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Setup {
    /// Where the recording goes. Without one, the app runs plain.
    pub sink: Option<Arc<Sink>>,
    /// Cookies in the protocol's form.
    pub cookies: Vec<Value>,
    /// Whether to note the URL of every request.
    pub watch_requests: bool,
    /// Receives what a person does: the number of the window, and JSON text.
    pub actions: Option<mpsc::UnboundedSender<(usize, String)>>,
    /// Holds the pages still. It needs `watch_requests`.
    pub pacer: Option<Arc<Pacer>>,
    pub fault: Fault,
}

/// What the pages did that can be seen without a recorder.
#[derive(Debug, Clone, Default)]
pub struct Observed {
    /// Uncaught errors and `console.error` messages.
    pub errors: BTreeSet<String>,
    pub requests: BTreeSet<String>,
}

pub struct Context {
    id: String,
    shared: Arc<Shared>,
    gone: Fault,
}

struct Shared {
    client: Client,
    setup: Setup,
    /// In the order in which they opened.
    windows: watch::Sender<Vec<Arc<Window>>>,
    /// None leaves dialogs to a person.
    dialog: Mutex<Option<(Answer, Option<String>)>>,
    confinement: OnceLock<Confinement>,
    relayed: Option<String>,
    observed: Mutex<Observed>,
}

impl Context {
    /// Opens a context with one blank window.
    pub async fn open(browser: &Browser, setup: Setup) -> Result<Self> {
        let client = &browser.client;
        let created = client.call("Target.createBrowserContext", json!({ "disposeOnDetach": true })).await?;
        let id = created["browserContextId"].as_str().context("Chrome made no context")?.to_owned();
        client.call("Browser.setDownloadBehavior", json!({ "behavior": "deny", "browserContextId": id })).await?;
        if !setup.cookies.is_empty() {
            client.call("Storage.setCookies", json!({ "cookies": setup.cookies, "browserContextId": id })).await?;
        }
        let shared = Arc::new(Shared {
            client: client.clone(),
            setup,
            windows: watch::Sender::default(),
            dialog: Mutex::new(Some((Answer::Accept, None))),
            confinement: OnceLock::new(),
            relayed: browser.relayed.clone(),
            observed: Mutex::default(),
        });
        let listener = shared.clone();
        client.listen(&id, Arc::new(move |event| listener.on_event(event)));
        let context = Self { id, shared, gone: browser.gone.clone() };
        client.call("Target.createTarget", json!({ "url": "about:blank", "browserContextId": context.id })).await?;
        // A navigation that overtakes the window's set-up crashes the renderer.
        context.window(0).await?.client.call("Page.getFrameTree", json!({})).await?;
        Ok(context)
    }

    /// Waits for the window to open: 0 is the first, 1 the first pop-up.
    pub async fn window(&self, index: usize) -> Result<Arc<Window>> {
        let mut windows = self.shared.windows.subscribe();
        Ok(windows.wait_for(|windows| windows.len() > index).await?[index].clone())
    }

    pub fn open_windows(&self) -> Vec<Arc<Window>> {
        self.shared.windows.borrow().iter().filter(|window| !window.is_closed()).cloned().collect()
    }

    pub fn answer_dialogs(&self, answer: Answer, text: Option<String>) {
        *locked(&self.shared.dialog) = Some((answer, text));
    }

    pub fn leave_dialogs(&self) {
        *locked(&self.shared.dialog) = None;
    }

    /// From now on, a navigation to any other origin is dropped.
    pub fn confine_to(&self, origin: String) {
        let _ = self.shared.confinement.set(Confinement { origin, was_tried: AtomicBool::new(false) });
        self.open_windows().iter().for_each(|window| self.shared.intercept(&window.client, true));
    }

    /// Whether a navigation has been dropped since the last call.
    pub fn tried_to_leave(&self) -> bool {
        self.shared.confinement.get().is_some_and(|confinement| confinement.was_tried.swap(false, Ordering::Relaxed))
    }

    pub fn observed(&self) -> Observed {
        locked(&self.shared.observed).clone()
    }

    pub async fn cookies(&self) -> Result<Vec<Value>> {
        let mut answer = self.shared.client.call("Storage.getCookies", json!({ "browserContextId": self.id })).await?;
        Ok(serde_json::from_value(answer["cookies"].take())?)
    }

    /// Chrome closes even a page that hangs, so no answer here means that Chrome itself hangs.
    pub async fn close(self) {
        self.shared.client.stop_listening(&self.id);
        let closed = self.shared.client.call("Target.disposeBrowserContext", json!({ "browserContextId": self.id }));
        if tokio::time::timeout(CLOSE_LIMIT, closed).await.is_err() {
            self.gone
                .raise("Chrome stopped answering\nhelp: check that it has enough memory, and run the command again");
        }
    }
}

/// The listener and the client hold each other, and would keep the unfinished trace of a visit that is given up.
impl Drop for Context {
    fn drop(&mut self) {
        self.shared.client.stop_listening(&self.id);
    }
}

impl Shared {
    fn on_event(self: &Arc<Self>, Event { method, session_id, params }: Event) {
        let session = session_id.unwrap_or_default();
        let text = |key: &str| params[key].as_str().unwrap_or_default();
        match method.as_str() {
            "Target.attachedToTarget" => self.attach(&session, &params["targetInfo"]),
            "Runtime.bindingCalled" => match (text("name"), &self.setup.sink) {
                (RECORDER_BINDING, Some(sink)) => sink.append(text("payload")),
                (ACTION_BINDING, _) => self.note_action(&session, text("payload").to_owned()),
                _ => {}
            },
            "Fetch.requestPaused" => {
                let (shared, from_page) = (self.clone(), self.window_of(&session).is_some());
                let client = self.client.to(&session);
                tokio::spawn(async move { intercept::answer(&client, shared.rules(from_page), &params).await });
            }
            "Page.javascriptDialogOpening" => self.answer_dialog(&session, &params),
            "Page.javascriptDialogClosed" => {
                let dialog = if params["result"] == true { Answer::Accept } else { Answer::Dismiss };
                let text = Some(text("userInput").to_owned()).filter(|text| !text.is_empty());
                self.note_action(&session, json!(Step::Dialog { dialog, text }).to_string());
            }
            "Inspector.targetCrashed" if self.window_of(&session).is_some() => {
                self.setup.fault.raise("the page crashed\nhelp: it may have run out of memory; try fewer --jobs");
            }
            "Runtime.exceptionThrown" => self.note_error(window::exception(&params["exceptionDetails"])),
            "Runtime.consoleAPICalled" if text("type") == "error" => {
                let words = params["args"].as_array().into_iter().flatten().map(window::describe);
                self.note_error(format!("console.error: {}", words.collect::<Vec<_>>().join(" ")));
            }
            "Network.requestWillBeSent" => {
                let word = |key: &str| params["request"][key].as_str().unwrap_or_default();
                if word("url").starts_with("http") {
                    locked(&self.observed).requests.insert(format!("{} {}", word("method"), word("url")));
                }
                self.window_of(&session).inspect(|window| window.on_event(&method, &params));
            }
            _ => {
                if let Some(window) = self.window_of(&session) {
                    window.on_event(&method, &params);
                }
            }
        }
    }

    /// The target waits until the last call here, so all is in place before its first script.
    fn attach(&self, session: &str, target: &Value) {
        let client = self.client.to(session);
        let is_page = target["type"] == "page";
        if is_page {
            self.prepare_page(&client);
        }
        if is_page || target["type"] == "service_worker" {
            self.intercept(&client, is_page);
        }
        if let Some(sink) = &self.setup.sink {
            if target["type"] == "worker" || target["type"] == "shared_worker" {
                let (offer, recorder) = (tracepin_runtime::script("worker"), sink.rewriter.recorder());
                let expression = format!("{offer}.offerRecorder(() => {{ {recorder} return $$tp; }})");
                client.tell("Runtime.evaluate", json!({ "expression": expression }));
            }
            let workers = json!({
                "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "worker" }],
            });
            client.tell("Target.setAutoAttach", workers);
        }
        client.tell("Runtime.runIfWaitingForDebugger", json!({}));
        if is_page {
            let frame = target["targetId"].as_str().unwrap_or_default();
            let window =
                Arc::new(Window::new(client, session, frame, self.setup.sink.is_some(), self.setup.pacer.clone()));
            self.setup.pacer.iter().for_each(|pacer| pacer.adopt(&window));
            self.windows.send_modify(|windows| windows.push(window));
        }
    }

    fn prepare_page(&self, client: &Client) {
        // Not `Inspector.enable`, which reports a renderer that has yet to start as crashed.
        for domain in ["Page.enable", "Runtime.enable"] {
            client.tell(domain, json!({}));
        }
        if self.setup.watch_requests {
            client.tell("Network.enable", json!({}));
        }
        if let Some(sink) = &self.setup.sink {
            client.tell("Runtime.addBinding", json!({ "name": RECORDER_BINDING }));
            client.tell("Page.addScriptToEvaluateOnNewDocument", json!({ "source": sink.rewriter.recorder() }));
        }
        self.setup.pacer.iter().for_each(|pacer| pacer.prepare(client));
        client.tell("Emulation.setDeviceMetricsOverride", window::metrics(VIEWPORT));
        if self.setup.actions.is_some() {
            let world = "tracepin-actions";
            let source = format!("{}.watch({ACTION_BINDING})", tracepin_runtime::script("watch"));
            client.tell("Runtime.addBinding", json!({ "name": ACTION_BINDING, "executionContextName": world }));
            client.tell("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source, "worldName": world }));
        } else {
            client.tell("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
            // A file chooser would wait for a person; the `upload` step sets the files instead.
            client.tell("Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
        }
    }

    fn answer_dialog(&self, session: &str, dialog: &Value) {
        let Some((answer, text)) = locked(&self.dialog).clone() else { return };
        let accept = answer == Answer::Accept || dialog["type"] == "beforeunload";
        let text = text.as_deref().or(dialog["defaultPrompt"].as_str()).unwrap_or_default();
        self.client.to(session).tell("Page.handleJavaScriptDialog", json!({ "accept": accept, "promptText": text }));
    }

    fn window_of(&self, session: &str) -> Option<Arc<Window>> {
        self.windows.borrow().iter().find(|window| window.session == session).cloned()
    }

    fn intercept(&self, client: &Client, is_page: bool) {
        intercept::enable(client, self.rules(is_page));
    }

    fn rules(&self, is_page: bool) -> Rules<'_> {
        Rules {
            sink: self.setup.sink.as_deref(),
            confinement: self.confinement.get(),
            relayed: self.relayed.as_deref(),
            is_page,
        }
    }

    fn note_action(&self, session: &str, action: String) {
        let window = self.windows.borrow().iter().position(|window| window.session == session);
        if let (Some(actions), Some(window)) = (&self.setup.actions, window) {
            let _ = actions.send((window, action));
        }
    }

    fn note_error(&self, error: String) {
        let errors = &mut locked(&self.observed).errors;
        if errors.len() < MOST_OBSERVED {
            errors.insert(error);
        }
    }
}
