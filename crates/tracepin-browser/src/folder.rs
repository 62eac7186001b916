//! Serves a folder on loopback, and rewrites its pages and scripts on their way out.

use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, Weak};

use anyhow::{Context, Result};
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use camino::Utf8Path;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tower_http::services::ServeDir;
use tracepin_app::text::decode;
use tracepin_process::locked;
use url::Url;

use crate::rewrite::Role;
use crate::sink::Sink;

/// Tried first, because the origin ends up in recordings, and a new one would change them all.
const USUAL_PORT: u16 = 24173;
/// Tells which visit a request is from, although all share one origin. Scripts cannot see it.
pub const VISIT_COOKIE: &str = "tracepin-visit";

pub struct FolderServer {
    shared: Arc<Shared>,
    task: tokio::task::JoinHandle<()>,
}

struct Shared {
    base: Url,
    files: ServeDir,
    /// The recorded visits; a cookie holds an index. While there is none, files are served as they are.
    sinks: Mutex<Vec<Weak<Sink>>>,
    /// The URLs of scripts that run where there is no recorder: service workers, shared workers, worklets.
    unrecorded: Mutex<HashSet<String>>,
    service_workers: Mutex<HashSet<String>>,
}

async fn listen() -> Result<TcpListener> {
    match TcpListener::bind((Ipv4Addr::LOCALHOST, USUAL_PORT)).await {
        Ok(listener) => Ok(listener),
        Err(_) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.context("could not listen on 127.0.0.1"),
    }
}

impl FolderServer {
    pub async fn start(root: &Utf8Path) -> Result<Self> {
        let listener = listen().await?;
        let shared = Arc::new(Shared {
            base: Url::parse(&format!("http://{}/", listener.local_addr()?))?,
            files: ServeDir::new(root),
            sinks: Mutex::default(),
            unrecorded: Mutex::default(),
            service_workers: Mutex::default(),
        });
        let router = axum::Router::new().fallback(respond).with_state(shared.clone());
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        Ok(Self { shared, task: tokio::spawn(async move { drop(axum::serve(listener, router).await) }) })
    }

    pub fn base(&self) -> &Url {
        &self.shared.base
    }

    /// The cookie that a visit must carry. A visit with no sink is served plain.
    pub fn admit(&self, sink: Option<&Arc<Sink>>) -> Value {
        let mut sinks = locked(&self.shared.sinks);
        sinks.push(sink.map(Arc::downgrade).unwrap_or_default());
        json!({ "name": VISIT_COOKIE, "value": (sinks.len() - 1).to_string(), "url": self.base().as_str(), "httpOnly": true })
    }
}

impl Drop for FolderServer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn respond(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    // Any other host name is a web page that has pointed its own domain at this machine.
    if text(request.headers(), "host") != shared.base.authority() {
        return StatusCode::FORBIDDEN.into_response();
    }
    let mut response =
        serve(&shared, request).await.unwrap_or_else(|| StatusCode::INTERNAL_SERVER_ERROR.into_response());
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

async fn serve(shared: &Shared, request: Request) -> Option<Response> {
    let url = shared.base.join(request.uri().path_and_query()?.as_str()).ok()?;
    let asked = request.headers().clone();
    let mut response = shared.files.clone().try_call(request).await.ok()?.map(Body::new);
    let content_type = text(response.headers(), "content-type").to_owned();
    if content_type.starts_with("text/") {
        response.headers_mut().insert(header::CONTENT_TYPE, format!("{content_type}; charset=utf-8").parse().ok()?);
    }
    let sinks = shared.sinks_of(&asked);
    let role = shared.role(&url, &asked, &content_type).filter(|_| response.status() == StatusCode::OK);
    let (Some(role), Some(first)) = (role, sinks.first()) else { return Some(response) };

    let (mut head, body) = response.into_parts();
    let original = decode(&to_bytes(body, usize::MAX).await.ok()?, "");
    let rewritten = first.rewriter.rewrite(url, role, original).await?;
    sinks.iter().for_each(|sink| sink.note(&rewritten));
    head.headers.remove(header::CONTENT_LENGTH);
    Some(Response::from_parts(head, rewritten.text.into()))
}

impl Shared {
    /// A request without credentials could be from any visit.
    fn sinks_of(&self, asked: &HeaderMap) -> Vec<Arc<Sink>> {
        let mut cookies = text(asked, "cookie").split("; ");
        let visit =
            cookies.find_map(|cookie| cookie.strip_prefix(VISIT_COOKIE)?.strip_prefix('=')?.parse::<usize>().ok());
        let sinks = locked(&self.sinks);
        let sinks = sinks.iter().enumerate().filter(|(index, _)| visit.is_none_or(|visit| visit == *index));
        sinks.filter_map(|(_, sink)| sink.upgrade()).collect()
    }

    fn role(&self, url: &Url, asked: &HeaderMap, content_type: &str) -> Option<Role> {
        let by_type = Role::by_type(content_type);
        let mut unrecorded = locked(&self.unrecorded);
        match text(asked, "sec-fetch-dest") {
            "document" | "iframe" | "frame" | "object" | "embed" => by_type.filter(|role| *role == Role::Page),
            "script" | "worker" if !unrecorded.contains(text(asked, "referer")) => Some(Role::Script),
            destination @ ("script" | "serviceworker" | "sharedworker" | "audioworklet" | "paintworklet") => {
                unrecorded.insert(url.to_string());
                if destination == "serviceworker" {
                    locked(&self.service_workers).insert(url.to_string());
                }
                None
            }
            // What a service worker fetches, it hands to a page later. A request that it passes on
            // keeps the page's referrer, but has a mode that the page's own `fetch` would not.
            "empty" => {
                let workers = locked(&self.service_workers);
                let is_passed_on = text(asked, "sec-fetch-mode") != "cors" || asked.contains_key(header::ORIGIN);
                by_type.filter(|_| workers.contains(text(asked, "referer")) || (!workers.is_empty() && is_passed_on))
            }
            _ => None,
        }
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
