//! Takes each request of a visit from the moment that it would leave the browser until the page has its answer.
//!
//! A recorded visit gets its pages and scripts rewritten here, so the app keeps its real origin, cookies and TLS.

use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock};

use anyhow::Result;
use futures::future::maybe_done;
use tracepin_app::text::UTF_8;
use tracepin_format::inputs::{Answer, Moment, Reply, Response, Source};
use tracepin_process::locked;

use super::encodings::{Decoded, Encodings, Loader};
use super::folder;
use super::supply::{Fetched, Supply};
use super::traffic::Traffic;
use crate::chrome::{Asked, Head, Kind, Thread};
use crate::rewrite::{Located, Role};
use crate::sink::Sink;

/// An empty document, on any origin.
pub const BLANK_PATH: &str = "/__tracepin/blank";

pub struct Edge {
    pub supply: Supply,
    pub traffic: Traffic,
    /// Without one, nothing is rewritten.
    sink: Option<Arc<Sink>>,
    encodings: Mutex<Encodings>,
    bounds: OnceLock<Bounds>,
    overstepped: Mutex<Option<Overstep>>,
}

/// What a visit may do while it tries controls that nobody has chosen.
pub struct Bounds {
    /// The only one that pages may be loaded from.
    pub origin: String,
    /// Whether a real server may get a request with a method that is not safe.
    pub may_write: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overstep {
    Leave,
    Write,
}

impl Edge {
    pub fn new(supply: Supply, traffic: Traffic, sink: Option<Arc<Sink>>) -> Self {
        Self {
            supply,
            traffic,
            sink,
            encodings: Mutex::default(),
            bounds: OnceLock::new(),
            overstepped: Mutex::default(),
        }
    }

    /// From now on, a request that is out of bounds is dropped.
    pub fn confine(&self, bounds: Bounds) {
        let _ = self.bounds.set(bounds);
    }

    pub(crate) fn note_overstep(&self, overstep: Overstep) {
        *locked(&self.overstepped) = Some(overstep);
    }

    /// Why a request has been dropped since the last call, if one has.
    pub fn overstepped(&self) -> Option<Overstep> {
        locked(&self.overstepped).take()
    }

    fn overstep(&self, Asked { request, kind, .. }: &Asked) -> Option<Overstep> {
        let (bounds, site) = (self.bounds.get()?, &self.supply.site);
        if *kind == Kind::Document && bounds.origin != request.url.origin().ascii_serialization() {
            return Some(Overstep::Leave);
        }
        let is_safe = matches!(request.method.as_str(), "GET" | "HEAD" | "OPTIONS");
        let has_no_server = site.is_folder() && site.is_local(&request.url);
        (!is_safe && !has_no_server && !bounds.may_write).then_some(Overstep::Write)
    }

    pub async fn handle(&self, asked: Asked) -> Result<()> {
        let done = if self.deal_with_at_once(&asked) { Ok(()) } else { self.answer_in_turn(&asked).await };
        self.traffic.on_answered(&asked);
        done
    }

    /// What is not the app's own doing, and what cannot be kept.
    fn deal_with_at_once(&self, asked: &Asked) -> bool {
        let request = &asked.request;
        let is_icon = asked.kind == Kind::Other && request.header("accept").is_some_and(|it| it.starts_with("image/"));
        let is_preflight = request.method == "OPTIONS" && request.header("access-control-request-method").is_some();
        if request.url.path() == BLANK_PATH {
            asked.fulfil(Head::new(200, vec![("content-type".into(), "text/plain".into())]), b"");
        } else if let Some(overstep) = self.overstep(asked) {
            self.note_overstep(overstep);
            asked.abort();
        } else if is_icon || asked.kind == Kind::Manifest {
            // Chrome asks for these when it pleases.
            asked.fulfil(Head::new(404, Vec::new()), b"");
        } else if is_preflight && (self.supply.is_sealed() || self.supply.mocks_what_follows(request)) {
            asked.fulfil(permission(asked), b"");
        } else if (is_preflight || asked.kind == Kind::EventSource) && !self.supply.is_sealed() {
            asked.pass();
        } else {
            return false;
        }
        true
    }

    async fn answer_in_turn(&self, asked: &Asked) -> Result<()> {
        let may_rewrite = self.sink.is_some() && !matches!(asked.kind, Kind::Stylesheet | Kind::Asset | Kind::Media);
        let is_wanted = may_rewrite.then_some(|head: &Head| self.role(asked, head).is_some());
        // The server works while the request waits for its turn.
        let mut fetching = pin!(maybe_done(self.supply.fetch(asked, is_wanted)));
        let mut waiting = pin!(self.traffic.turn(asked));
        let turn = tokio::select! {
            turn = &mut waiting => turn,
            () = &mut fetching => waiting.await,
        };
        let Some(patience) = turn else {
            asked.abort();
            return Ok(());
        };
        let mut place = None;
        let mut late = None;
        if tokio::time::timeout(patience, &mut fetching).await.is_err() {
            place = Some(self.supply.reserve(asked));
            self.traffic.put_off(asked);
            (&mut fetching).await;
            late = self.traffic.moment(asked, Moment::default()).await;
        }
        // Only a request that the page has dropped cannot be forwarded.
        let Some(Ok(fetched)) = fetching.take_output() else { return Ok(()) };
        let answer = match fetched {
            Fetched::Passed => return Ok(()),
            Fetched::File(file) => {
                let head = Head::new(file.response.status, file.response.headers.clone());
                self.supply.use_file(&asked.request, &file, self.role(asked, &head) == Some(Role::Script));
                return self.respond(asked, &file.response, file.source.as_ref(), Some(file.is_bundle)).await;
            }
            Fetched::Answer(answer) => Answer { late, ..answer },
            Fetched::Recorded => match self.supply.recorded(asked).await? {
                Some(answer) => answer,
                None => return self.fail(asked, "the recording has no answer for it"),
            },
        };
        let place = place.unwrap_or_else(|| self.supply.reserve(asked));
        if answer.reply == Reply::Open {
            self.traffic.put_off(asked);
            return std::future::pending().await;
        }
        if let Some(due) = answer.late.filter(|_| late.is_none()) {
            self.traffic.put_off(asked);
            late = self.traffic.moment(asked, due).await;
        }
        self.supply.use_answer(place, &answer, late);
        match answer.response() {
            Some(response) => self.respond(asked, response, answer.source.as_ref(), None).await,
            None => self.fail(asked, "its server could not be reached"),
        }
    }

    fn fail(&self, asked: &Asked, cause: &str) -> Result<()> {
        if asked.kind == Kind::Script {
            self.supply.note_failed_script(asked, cause);
        }
        asked.fail();
        Ok(())
    }

    /// `is_bundle` is none for what is no file of the app's.
    async fn respond(
        &self,
        asked: &Asked,
        response: &Response,
        source: Option<&Source>,
        is_bundle: Option<bool>,
    ) -> Result<()> {
        let body = self.supply.site.bodies.get(&response.body)?;
        let mut head =
            Head { status: response.status, phrase: response.phrase.clone(), headers: response.headers.clone() };
        if asked.kind == Kind::Script && head.status >= 400 {
            self.supply.note_failed_script(asked, &format!("the server answered {}", head.status));
        } else if asked.kind == Kind::Script && head.status == 200 && head.content_type().starts_with("text/html") {
            self.supply.note_failed_script(asked, "the server answered with a page");
        }
        if let (Some(sink), Some(role)) = (&self.sink, self.role(asked, &head)) {
            // Replay reads a file as it is, and only the server knows what it makes of a template.
            let is_for_replay = is_bundle.is_some() || self.supply.site.source(&asked.request.url).is_some();
            let file = source.filter(|_| is_for_replay).map(|source| source.file.clone());
            let decoded = self.decode(asked, role, &body, head.content_type());
            let located = Located {
                file,
                is_bundle: is_bundle == Some(true),
                is_code: is_bundle.is_some(),
                encoding: decoded.name(),
            };
            let Decoded { text, encoding } = decoded;
            // With none, the rewriter has raised its fault.
            let Some(rewritten) = sink.rewriter.rewrite(asked.request.url.clone(), role, text, located).await else {
                return Ok(());
            };
            sink.note(&rewritten);
            // A page's styles, forms and links take on its encoding, so it keeps its own.
            let (sent, encoding, _) = if role == Role::Page { encoding } else { UTF_8 }.encode(&rewritten.text);
            head.headers = rewritten.headers(&head.headers, encoding.name());
            asked.fulfil(with_length(head, sent.len()), &sent);
            return Ok(());
        }
        let range = asked.request.header("range").filter(|_| is_bundle.is_some());
        let (head, body) = range.and_then(|range| folder::part(range, &head, &body)).unwrap_or((head, &body));
        let sent = if asked.request.method == "HEAD" { &[] } else { body };
        asked.fulfil(with_length(head, body.len()), sent);
        Ok(())
    }

    fn decode(&self, asked: &Asked, role: Role, body: &[u8], content_type: &str) -> Decoded {
        let request = &asked.request;
        // Only a module is fetched with an `Origin` by default.
        let is_tag = asked.kind == Kind::Script && request.header("origin").is_none();
        let is_in_page = self.traffic.thread(asked) != Some(Thread::Worker);
        let loader = if is_tag && is_in_page { Loader::Tag(request.header("referer")) } else { Loader::ModuleOrWorker };
        let encodings = &mut locked(&self.encodings);
        match role {
            Role::Page => encodings.page(&request.url, body, content_type),
            Role::Script => encodings.script(&request.url, body, content_type, loader),
        }
    }

    /// None for a response that stays as it is.
    fn role(&self, asked: &Asked, head: &Head) -> Option<Role> {
        let by_type = Role::by_type(head.content_type());
        if head.is_redirect() || asked.request.method == "HEAD" {
            return None;
        }
        if !asked.is_from_page {
            // What a service worker fetches, it hands to a page later.
            return by_type.filter(|_| matches!(asked.kind, Kind::Document | Kind::Xhr | Kind::Fetch));
        }
        match asked.kind {
            _ if self.traffic.thread(asked) == Some(Thread::Other) => None,
            Kind::Document => by_type.filter(|role| *role == Role::Page),
            Kind::Script if head.status < 300 => Some(Role::Script),
            // A worker's own script.
            Kind::Other => by_type.filter(|role| *role == Role::Script),
            _ => None,
        }
    }
}

fn with_length(mut head: Head, length: usize) -> Head {
    head.headers.push(("content-length".into(), length.to_string()));
    head
}

/// Allows what a preflight asks for. Whether the request itself is known shows next.
fn permission(asked: &Asked) -> Head {
    let allow =
        |name: &str, wish: &str| Some((format!("access-control-allow-{name}"), asked.request.header(wish)?.into()));
    let headers = [
        allow("origin", "origin"),
        allow("methods", "access-control-request-method"),
        allow("headers", "access-control-request-headers"),
        Some(("access-control-allow-credentials".into(), "true".into())),
    ];
    Head::new(204, headers.into_iter().flatten().collect())
}
