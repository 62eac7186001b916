//! A request that waits for tracepin to say what becomes of it.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::fetch::{
    ContinueRequestParams, FailRequestParams, FulfillRequestParams, GetResponseBodyParams, HeaderEntry,
};
use chromiumoxide::cdp::browser_protocol::network::ErrorReason;
use tokio::sync::{oneshot, watch};
use tracepin_format::inputs::Headers;
use tracepin_process::locked;
use url::Url;

use super::connection::Client;
use super::error::CallError;
use super::events::{Request, RequestPaused};

const UNREAD: &[u8] = b"(the content of a file)";
/// A response from Chrome's cache has no raw headers to wait for.
const RAW_HEADERS_LIMIT: Duration = Duration::from_secs(1);

/// What a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Document,
    Script,
    Stylesheet,
    /// An image or a font.
    Asset,
    Media,
    /// `fetch` or `XMLHttpRequest`. Chrome tells which only when it starts.
    Fetch,
    Xhr,
    Beacon,
    EventSource,
    Manifest,
    Other,
}

#[derive(Debug, Clone)]
pub struct RawRequest {
    pub method: String,
    pub url: Url,
    /// With their names in lower case.
    pub headers: Headers,
    /// With [`UNREAD`] for each part that Chrome has yet to read, such as a file on disk.
    pub body: Vec<u8>,
    pub is_whole: bool,
}

/// A response without its body.
#[derive(Debug, Clone)]
pub struct Head {
    pub status: u16,
    pub phrase: Option<String>,
    /// With their names in lower case.
    pub headers: Headers,
}

pub struct Asked {
    /// As in [`super::Started`]. What Chrome asks of its own accord may have none.
    pub id: Option<String>,
    pub request: RawRequest,
    pub kind: Kind,
    /// Whether a window or a worker asks; otherwise a service worker does.
    pub is_from_page: bool,
    pub is_for_main_frame: bool,
    pub(super) pause: String,
    pub(super) client: Client,
    pub(super) forwarded: Arc<Forwarded>,
}

/// The requests of a context that have gone on to their servers.
#[derive(Default)]
pub(super) struct Forwarded {
    waiting: Mutex<HashMap<String, oneshot::Sender<RequestPaused>>>,
    /// The `Set-Cookie` lines of each response, which a paused response does not show.
    cookies: watch::Sender<HashMap<String, VecDeque<String>>>,
}

impl Kind {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "Document" => Self::Document,
            "Script" => Self::Script,
            "Stylesheet" => Self::Stylesheet,
            "Image" | "Font" => Self::Asset,
            "Media" | "TextTrack" => Self::Media,
            "Fetch" => Self::Fetch,
            "XHR" => Self::Xhr,
            "Ping" => Self::Beacon,
            "EventSource" => Self::EventSource,
            "Manifest" => Self::Manifest,
            _ => Self::Other,
        }
    }

    /// Whether the app's code made it, and chose its headers and its body.
    pub fn is_data(self) -> bool {
        matches!(self, Self::Fetch | Self::Xhr | Self::Beacon)
    }
}

impl RawRequest {
    pub(super) fn read(request: &Request) -> Option<Self> {
        let part = |bytes: &chromiumoxide::Binary| BASE64_STANDARD.decode(AsRef::<str>::as_ref(bytes)).ok();
        let parts: Vec<_> = match &request.post_data_entries {
            Some(entries) => entries.iter().map(|entry| part(entry.bytes.as_ref()?)).collect(),
            None => request.has_post_data.then_some(None).into_iter().collect(),
        };
        let body = parts.iter().flat_map(|part| part.as_deref().unwrap_or(UNREAD)).copied().collect();
        let is_whole = parts.iter().all(Option::is_some);
        let headers = request.headers.iter().map(|(name, value)| (name.to_ascii_lowercase(), value.clone())).collect();
        Some(Self { method: request.method.clone(), url: Url::parse(&request.url).ok()?, headers, body, is_whole })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

impl Head {
    pub fn new(status: u16, headers: Headers) -> Self {
        Self { status, phrase: None, headers }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn content_type(&self) -> &str {
        self.header("content-type").unwrap_or_default()
    }

    pub fn is_redirect(&self) -> bool {
        (300..400).contains(&self.status) && self.header("location").is_some()
    }
}

impl Forwarded {
    pub fn on_response(&self, paused: RequestPaused) {
        if let Some(waiter) = locked(&self.waiting).remove(&paused.request_id) {
            let _ = waiter.send(paused);
        }
    }

    pub fn on_cookies(&self, id: String, lines: String) {
        self.cookies.send_modify(|cookies| cookies.entry(id).or_default().push_back(lines));
    }

    async fn take_cookies(&self, id: &str) -> String {
        let mut changes = self.cookies.subscribe();
        let has_come = changes.wait_for(|cookies| cookies.get(id).is_some_and(|hops| !hops.is_empty()));
        let _ = tokio::time::timeout(RAW_HEADERS_LIMIT, async { has_come.await.is_ok() }).await;
        let mut lines = None;
        self.cookies.send_modify(|cookies| lines = cookies.get_mut(id).and_then(VecDeque::pop_front));
        lines.unwrap_or_default()
    }
}

impl Asked {
    /// Lets it go on as it is: to its server, or from there to the page.
    pub fn pass(&self) {
        self.client.tell(ContinueRequestParams::new(self.pause.clone()));
    }

    /// Sends it to its server, and keeps the response waiting. None if the server could not be reached.
    pub async fn forward(&self) -> Result<Option<Head>> {
        let (waiter, answered) = oneshot::channel();
        locked(&self.forwarded.waiting).insert(self.pause.clone(), waiter);
        let onward = ContinueRequestParams::new(self.pause.clone());
        self.client.call(ContinueRequestParams { intercept_response: Some(true), ..onward }).await?;
        let paused = answered.await.map_err(|_| CallError::Closed)?;
        let Some(status) = paused.response_status_code else { return Ok(None) };
        let headers =
            paused.response_headers.into_iter().map(|header| (header.name.to_ascii_lowercase(), header.value));
        let phrase = paused.response_status_text.filter(|phrase| !phrase.is_empty());
        Ok(Some(Head { status, phrase, headers: headers.collect() }))
    }

    /// The cookies that the forwarded response has set, each as its header's value.
    pub async fn cookies_set(&self) -> Vec<String> {
        let Some(id) = &self.id else { return Vec::new() };
        self.forwarded.take_cookies(id).await.lines().map(Into::into).collect()
    }

    /// The whole body of the forwarded response.
    pub async fn body(&self) -> Result<Vec<u8>> {
        let body = self.client.call(GetResponseBodyParams::new(self.pause.clone())).await?;
        Ok(if body.base64_encoded { BASE64_STANDARD.decode(body.body)? } else { body.body.into() })
    }

    pub fn fulfil(&self, head: Head, body: &[u8]) {
        let headers = head.headers.into_iter().map(|(name, value)| HeaderEntry { name, value });
        let is_named = reqwest::StatusCode::from_u16(head.status).is_ok_and(|code| code.canonical_reason().is_some());
        self.client.tell(FulfillRequestParams {
            response_headers: Some(headers.collect()),
            // Chrome refuses a status that it has no words for.
            response_phrase: head.phrase.or_else(|| (!is_named).then(|| "Unknown".into())),
            body: Some(BASE64_STANDARD.encode(body).into()),
            ..FulfillRequestParams::new(self.pause.clone(), head.status)
        });
    }

    /// As if no server could be reached.
    pub fn fail(&self) {
        self.client.tell(FailRequestParams::new(self.pause.clone(), ErrorReason::ConnectionFailed));
    }

    /// A page that was to be left stays.
    pub fn abort(&self) {
        self.client.tell(FailRequestParams::new(self.pause.clone(), ErrorReason::Aborted));
    }
}
