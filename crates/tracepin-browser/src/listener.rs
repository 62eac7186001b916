//! Hands each thing that happens in a visit to the part that it concerns.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tracepin_format::series::EventKind;
use tracepin_format::states::Step;
use tracepin_process::{Fault, locked};
use url::{Position, Url};

use crate::chrome::{Asked, Happening, Kind, Realm, Started, Thread};
use crate::json::parse_json;
use crate::network::{Class, Edge, Overstep};
use crate::scene::Events;
use crate::sink::Sink;
use crate::still::{self, Message, Pacer};

pub const RECORDER_BINDING: &str = "__tracepinSend";
pub const SOCKET_BINDING: &str = "__tracepinSocket";
pub const ACTION_BINDING: &str = "__tracepinAction";

/// Receives what a person does: the number of the window, and JSON text.
pub type Actions = mpsc::UnboundedSender<(usize, String)>;

pub struct Listener {
    pub edge: Arc<Edge>,
    pub events: Arc<Events>,
    pub pacer: Option<Arc<Pacer>>,
    pub sink: Option<Arc<Sink>>,
    pub actions: Option<Actions>,
    pub fault: Fault,
    /// The targets whose next request blocks them.
    pub blocking: Mutex<HashSet<String>>,
    /// The requests that are being answered. They end with the visit.
    pub answering: Mutex<JoinSet<()>>,
}

impl Listener {
    pub fn hear(&self, happening: Happening) {
        let traffic = &self.edge.traffic;
        match happening {
            Happening::Called { binding, payload, realm, window, is_top } => match binding.as_str() {
                RECORDER_BINDING => self.sink.iter().for_each(|sink| sink.append(&payload)),
                ACTION_BINDING => self.note_action(window.unwrap_or_default(), payload),
                SOCKET_BINDING => self.edge.note_overstep(Overstep::Write),
                still::BINDING => {
                    if let (Some(pacer), Ok(message)) = (&self.pacer, parse_json(&payload)) {
                        self.on_message(pacer, message, realm, window, is_top);
                    }
                }
                _ => {}
            },
            Happening::Started(started) => self.on_started(&started),
            Happening::Asked(asked) => self.on_asked(asked),
            Happening::Responded { id } => traffic.on_responded(&id),
            Happening::Ended { id } => traffic.on_ended(&id),
            Happening::WorkerMade { target } if self.pacer.is_some() => traffic.expect_worker(&target),
            Happening::Opening if self.pacer.is_some() => traffic.expect_pop_up(),
            Happening::WorkerMade { .. } | Happening::Opening | Happening::Loading => traffic.stir(),
            Happening::Moved { target, load } => traffic.on_moved(&target, load.as_deref()),
            Happening::FrameRemoved { frame } => traffic.on_frame_removed(&frame),
            Happening::External { url } => self.events.add(Thread::Page, EventKind::External, url),
            Happening::Dialog { kind, message } => {
                self.events.add(Thread::Page, EventKind::Dialog, format!("{kind} {message}"));
            }
            Happening::DialogClosed { window, answer, text } => {
                let step = Step::Dialog { dialog: answer, text: Some(text).filter(|text| !text.is_empty()) };
                self.note_action(window, serde_json::to_string(&step).unwrap_or_default());
            }
            Happening::Error { text, is_uncaught } => self.events.add_error(text, is_uncaught),
            Happening::Crashed => {
                self.fault.raise("the page crashed\nhelp: it may have run out of memory; try fewer --jobs");
            }
        }
    }

    fn on_started(&self, started: &Started) {
        let Started { id, request, kind, thread, .. } = started;
        let supply = &self.edge.supply;
        let is_blocking = *kind == Kind::Xhr && locked(&self.blocking).remove(&started.target);
        let is_http = request.url.scheme().starts_with("http");
        let is_apps = kind.is_data() && is_http && !supply.is_for_new_file(request, *kind);
        let class = match kind {
            // These may never end.
            Kind::Media | Kind::EventSource => None,
            // A worker's own script belongs to no document.
            _ if is_blocking || *thread != Thread::Page || started.load.is_empty() => Some(Class::Free),
            Kind::Fetch | Kind::Xhr if is_apps => Some(Class::Data),
            Kind::Beacon | Kind::Other | Kind::Manifest => Some(Class::Free),
            _ => Some(Class::Load),
        };
        self.edge.traffic.on_started(started, class);

        if *thread == Thread::Other || !is_http {
            return;
        }
        if is_apps || (*kind == Kind::Document && request.method != "GET") {
            self.events.add_request(*thread, id, &supply.request(request, *kind));
        } else if *kind == Kind::Asset && !supply.is_for_file(request, *kind) {
            self.events.add_once(*thread, EventKind::Request, supply.request(request, *kind).to_string());
        }
        let is_elsewhere = request.url.origin() != supply.site.address.base.origin();
        if *kind == Kind::Document && is_elsewhere && started.hides_referrer {
            let site = request.url.origin().ascii_serialization();
            self.events.add_once(*thread, EventKind::Request, format!("a page of {site}, with no referrer"));
        }
    }

    fn on_asked(&self, asked: Asked) {
        let supply = &self.edge.supply;
        if let Some(id) = asked.id.as_ref().filter(|_| !asked.request.body.is_empty()) {
            self.events.complete_request(id, supply.request(&asked.request, asked.kind));
        }
        if let Some(file) = supply.site.address.file(&supply.site.workspace, &asked.request.url) {
            self.events.add_file(file);
        }
        let (edge, fault) = (self.edge.clone(), self.fault.clone());
        let answering = &mut locked(&self.answering);
        while answering.try_join_next().is_some() {}
        answering.spawn(async move {
            if let Err(error) = edge.handle(asked).await {
                fault.raise(format!("{error:#}"));
            }
        });
    }

    fn on_message(&self, pacer: &Pacer, message: Message, realm: Realm, window: Option<usize>, is_top: bool) {
        let thread = if realm.is_worker() { Thread::Worker } else { Thread::Page };
        let channels = &mut locked(&pacer.channels);
        let channel_event = |url: Option<String>, text: &str| {
            self.events.add(thread, EventKind::Channel, format!("{} {text}", url.unwrap_or_default()));
        };
        match message {
            Message::Started { url } => {
                self.edge.traffic.on_ended(realm.target());
                pacer.realms.add(realm, window.map(|window| label(window, is_top, &url)), is_top);
            }
            Message::Ended => pacer.realms.on_ended(&realm),
            Message::Blocking => drop(locked(&self.blocking).insert(realm.target().to_owned())),
            Message::Event { kind, text } => self.events.add(thread, kind, text),
            Message::Cookie { text, lifetime } => pacer.watcher.iter().for_each(|it| it.note_cookie(&text, lifetime)),
            Message::Blob { url, content } => pacer.watcher.iter().for_each(|it| it.note_blob(&url, &content)),
            Message::Opened { channel, url, protocols } => {
                let app = &self.edge.supply.site.address.base;
                let url = Url::parse(&url).ok().map(|url| channels.on_opened(realm, channel, &url, protocols, app));
                channel_event(url, "is opened");
            }
            Message::Sent { channel, text } => {
                channel_event(channels.on_sent(&realm, channel), &format!("is sent {text}"))
            }
            Message::Closed { channel, awaits_reply } => {
                channel_event(channels.on_closed(&realm, channel, awaits_reply), "is closed");
            }
            Message::Arrived { channel, arrival } => channels.on_arrived(&realm, channel, arrival),
        }
    }

    fn note_action(&self, window: usize, action: String) {
        if let Some(actions) = &self.actions {
            let _ = actions.send((window, action));
        }
    }
}

/// Starts the names of the parts of a document's scenes.
fn label(window: usize, is_top: bool, url: &str) -> String {
    let window = if window == 0 { String::new() } else { format!("window {window}: ") };
    let page =
        Url::parse(url).map_or_else(|_| String::new(), |url| url[..Position::AfterPath].chars().take(100).collect());
    if is_top { window } else { format!("{window}frame {page}: ") }
}
