//! The events that tracepin listens to.
//!
//! Where chromiumoxide's type for one holds a list of names that grows with Chrome, a newer Chrome would make the whole
//! event unreadable. Those have a type here, with only the fields that are used.

use std::collections::BTreeMap;

use chromiumoxide::Method;
use chromiumoxide::cdp::browser_protocol::fetch::HeaderEntry;
use chromiumoxide::cdp::browser_protocol::network::PostDataEntry;
use chromiumoxide::cdp::browser_protocol::page::{
    EventFrameStartedLoading, EventFrameStoppedLoading, EventJavascriptDialogClosed, EventJavascriptDialogOpening,
    EventWindowOpen,
};
use chromiumoxide::cdp::browser_protocol::target::{EventAttachedToTarget, EventDetachedFromTarget};
use chromiumoxide::cdp::js_protocol::runtime::{EventBindingCalled, EventExecutionContextCreated};
use chromiumoxide::types::{EventMessage, MethodId};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// An event as it comes.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    pub session_id: Option<String>,
    method: String,
    #[serde(default)]
    params: Value,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "method", content = "params")]
pub enum Event {
    #[serde(rename = "Target.attachedToTarget")]
    Attached(EventAttachedToTarget),
    #[serde(rename = "Target.detachedFromTarget")]
    Detached(EventDetachedFromTarget),
    #[serde(rename = "Inspector.targetCrashed")]
    Crashed(IgnoredAny),
    #[serde(rename = "Debugger.paused")]
    Paused(IgnoredAny),
    #[serde(rename = "Runtime.bindingCalled")]
    BindingCalled(EventBindingCalled),
    #[serde(rename = "Runtime.executionContextCreated")]
    ContextCreated(EventExecutionContextCreated),
    #[serde(rename = "Runtime.executionContextsCleared")]
    ContextsCleared(IgnoredAny),
    #[serde(rename = "Runtime.exceptionThrown", rename_all = "camelCase")]
    Thrown { exception_details: Exception },
    #[serde(rename = "Runtime.consoleAPICalled")]
    Logged { r#type: String, args: Vec<Remote> },
    #[serde(rename = "Page.frameNavigated")]
    Navigated { frame: Frame },
    #[serde(rename = "Page.frameDetached", rename_all = "camelCase")]
    FrameDetached { frame_id: String, reason: String },
    #[serde(rename = "Page.navigatedWithinDocument", rename_all = "camelCase")]
    NavigatedWithin { frame_id: String, url: String },
    #[serde(rename = "Page.frameRequestedNavigation")]
    NavigationRequested { url: String },
    #[serde(rename = "Page.frameStartedLoading")]
    StartedLoading(EventFrameStartedLoading),
    #[serde(rename = "Page.frameStoppedLoading")]
    StoppedLoading(EventFrameStoppedLoading),
    #[serde(rename = "Page.windowOpen")]
    WindowOpen(EventWindowOpen),
    #[serde(rename = "Page.javascriptDialogOpening")]
    DialogOpening(EventJavascriptDialogOpening),
    #[serde(rename = "Page.javascriptDialogClosed")]
    DialogClosed(EventJavascriptDialogClosed),
    #[serde(rename = "Fetch.requestPaused")]
    RequestPaused(Box<RequestPaused>),
    #[serde(rename = "Network.requestWillBeSent", rename_all = "camelCase")]
    RequestStarted {
        request_id: String,
        loader_id: String,
        frame_id: Option<String>,
        request: Request,
        r#type: Option<String>,
    },
    #[serde(rename = "Network.responseReceived", rename_all = "camelCase")]
    Responded { request_id: String },
    #[serde(rename = "Network.responseReceivedExtraInfo", rename_all = "camelCase")]
    RawHeaders { request_id: String, headers: BTreeMap<String, String> },
    #[serde(rename = "Network.loadingFinished", alias = "Network.loadingFailed", rename_all = "camelCase")]
    RequestEnded { request_id: String },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestPaused {
    pub request_id: String,
    pub network_id: Option<String>,
    pub frame_id: String,
    pub request: Request,
    pub resource_type: String,
    pub response_error_reason: Option<String>,
    pub response_status_code: Option<u16>,
    pub response_status_text: Option<String>,
    #[serde(default)]
    pub response_headers: Vec<HeaderEntry>,
    /// Whether the browser's own session paused it, and must answer it.
    #[serde(skip)]
    pub is_browsers: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub url: String,
    pub method: String,
    pub headers: BTreeMap<String, String>,
    #[serde(default)]
    pub has_post_data: bool,
    pub post_data_entries: Option<Vec<PostDataEntry>>,
    pub initial_priority: String,
    pub referrer_policy: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub id: String,
    pub loader_id: String,
    pub url: String,
    pub url_fragment: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Exception {
    text: String,
    pub exception: Option<Remote>,
}

/// A value of the page's.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Remote {
    r#type: String,
    #[serde(default)]
    pub value: Value,
    pub class_name: Option<String>,
    description: Option<String>,
    pub object_id: Option<String>,
}

impl Envelope {
    /// None for an event that tracepin has no use for.
    pub fn open(self) -> Option<Event> {
        let fields = [("method".to_owned(), self.method.into()), ("params".to_owned(), self.params)];
        serde_json::from_value(Value::Object(fields.into_iter().collect())).ok()
    }
}

impl Method for Envelope {
    fn identifier(&self) -> MethodId {
        self.method.clone().into()
    }
}

impl EventMessage for Envelope {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }
}

impl Exception {
    pub fn line(&self) -> String {
        self.exception.as_ref().map_or_else(|| self.text.clone(), Remote::line)
    }
}

impl Remote {
    /// In one line, which for an error leaves out its stack.
    pub fn line(&self) -> String {
        match self.value.as_str().or(self.description.as_deref()) {
            Some(text) => text.lines().next().unwrap_or_default().to_owned(),
            None => self.value.to_string(),
        }
    }

    /// The same, but for the names and the code of functions and classes, which are the app's own business.
    pub fn summary(&self) -> String {
        let line = self.line();
        match self.r#type.as_str() {
            "function" => "(function)".into(),
            "object" if !self.description.as_ref().is_some_and(|text| text.contains([':', '\n'])) => "(object)".into(),
            _ => line,
        }
    }
}
