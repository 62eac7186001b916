//! The windows and workers of a context: setting each one up before its first script, and hearing its events.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use chromiumoxide::cdp::browser_protocol::page::{
    AddScriptToEvaluateOnNewDocumentParams, DialogType, EventJavascriptDialogOpening, EventWindowOpen,
    HandleJavaScriptDialogParams,
};
use chromiumoxide::cdp::browser_protocol::target::{FilterEntry, SetAutoAttachParams, TargetFilter, TargetInfo};
use chromiumoxide::cdp::browser_protocol::{animation, emulation, fetch, network, page};
use chromiumoxide::cdp::js_protocol::runtime::{AddBindingParams, EvaluateParams, EventBindingCalled};
use chromiumoxide::cdp::js_protocol::{debugger, runtime};
use tokio::sync::watch;
use tracepin_format::login::Cookie;
use tracepin_format::states::Answer;
use tracepin_process::locked;

use super::connection::Client;
use super::events::{Event, Remote, RequestPaused};
use super::fetch::{Asked, Forwarded, Kind, RawRequest};
use super::happening::{Happening, Started, Thread};
use super::realm::{Place, Realm};
use super::window::{Window, metrics};

const VIEWPORT: [u32; 2] = [1024, 768];
const OWN_SCHEMES: [&str; 6] = ["about:", "blob:", "data:", "http:", "https:", "javascript:"];

#[derive(Default)]
pub struct Setup {
    /// What runs first in each document, in order.
    pub scripts: Vec<Script>,
    /// What runs first in each dedicated or shared worker.
    pub worker_scripts: Vec<Script>,
    pub cookies: Vec<Cookie>,
    /// Whatever is not answered through [`Asked`], such as a socket, reaches nobody.
    pub is_offline: bool,
    /// A person uses the windows.
    pub is_for_person: bool,
    pub emulation: Emulation,
}

#[derive(Clone)]
pub struct Script {
    pub source: String,
    /// A global function through which it sends text.
    pub binding: &'static str,
    /// An isolated world to run in.
    pub world: Option<&'static str>,
}

#[derive(Default)]
pub struct Emulation {
    pub time_zone: Option<String>,
    pub locale: Option<String>,
    pub stops_animations: bool,
    pub ignores_security_policy: bool,
}

pub(super) struct Targets {
    client: Client,
    setup: Setup,
    listener: Box<dyn Fn(Happening) + Send + Sync>,
    /// In the order in which they opened.
    pub windows: watch::Sender<Vec<Arc<Window>>>,
    /// By session, and by the target's own id, which is also that of the request for its script.
    threads: Mutex<HashMap<String, Thread>>,
    /// The realms of documents, by session and by the number that events name them with.
    realms: Mutex<HashMap<(String, i64), Realm>>,
    forwarded: Arc<Forwarded>,
    /// None leaves dialogs to a person.
    dialog: Mutex<Option<(Answer, Option<String>)>>,
    announcement: Mutex<String>,
    /// The opener and the address of the last pop-up. If it can reach its opener, it tells of that address again.
    last_opened: Mutex<Option<(String, String)>>,
}

impl Targets {
    pub fn new(client: Client, setup: Setup, listener: Box<dyn Fn(Happening) + Send + Sync>) -> Self {
        Self {
            client,
            setup,
            listener,
            windows: watch::Sender::default(),
            threads: Mutex::default(),
            realms: Mutex::default(),
            forwarded: Arc::default(),
            dialog: Mutex::new(Some((Answer::Accept, None))),
            announcement: Mutex::default(),
            last_opened: Mutex::default(),
        }
    }

    pub fn answer_dialogs(&self, answer: Option<(Answer, Option<String>)>) {
        *locked(&self.dialog) = answer;
    }

    pub fn announce(&self, source: String) {
        for window in self.windows.borrow().iter().filter(|window| !window.is_closed()) {
            window.client.tell(AddScriptToEvaluateOnNewDocumentParams::new(&source));
        }
        *locked(&self.announcement) = source;
    }

    /// Those of the documents and workers so far.
    pub fn realms(&self) -> Vec<Realm> {
        let workers = locked(&self.threads).clone().into_iter().filter(|(_, thread)| *thread == Thread::Worker);
        let of_worker =
            |(session, _): (String, _)| Realm { client: self.client.to(&session), place: Place::Current, frame: None };
        locked(&self.realms).values().cloned().chain(workers.map(of_worker)).collect()
    }

    pub fn on_event(&self, session: &str, event: Event) {
        let window = self.window_of(session);
        if let Some(happening) = window.as_ref().and_then(|(_, window)| window.on_event(&event)) {
            (self.listener)(happening);
        }
        if let Some(happening) = self.hear(session, window, event) {
            (self.listener)(happening);
        }
    }

    fn hear(&self, session: &str, window: Option<(usize, Arc<Window>)>, event: Event) -> Option<Happening> {
        let client = self.client.to(session);
        let thread = locked(&self.threads).get(session).copied().unwrap_or(Thread::Other);
        let target = session.to_owned();
        match event {
            Event::Attached(attached) => return self.attach(client, &attached.target_info),
            Event::Detached(_) => return Some(Happening::Moved { target, load: None }),
            Event::FrameDetached { frame_id, reason } if reason == "remove" => {
                return Some(Happening::FrameRemoved { frame: frame_id });
            }
            Event::Paused(_) => self.start_worker(&client),
            Event::Crashed(_) => return window.map(|_| Happening::Crashed),
            Event::ContextCreated(created) if window.is_some() => {
                let context = created.context;
                let frame = context.aux_data.and_then(|data| Some(data.get("frameId")?.as_str()?.to_owned()));
                let realm = Realm { client, place: Place::Unique(context.unique_id), frame };
                locked(&self.realms).insert((target, *context.id.inner()), realm);
            }
            Event::BindingCalled(called) => return self.called(client, window, called),
            Event::Thrown { exception_details } if thread != Thread::Other => {
                return Some(Happening::Error { text: exception_details.line(), is_uncaught: true });
            }
            Event::Logged { r#type, args } if r#type == "error" && thread != Thread::Other => {
                let text = args.iter().map(Remote::summary).collect::<Vec<_>>().join(" ");
                return Some(Happening::Error { text, is_uncaught: false });
            }
            Event::WindowOpen(opened) if opened.url.starts_with("http") => return Some(Happening::Opening),
            Event::WindowOpen(EventWindowOpen { url, .. }) => {
                *locked(&self.last_opened) = Some((target, url.clone()));
                return external(url);
            }
            Event::NavigationRequested { url } => {
                let opened = locked(&self.last_opened).take();
                let is_told_again = opened.is_some_and(|(opener, opened)| opener != target && opened == url);
                return external(url).filter(|_| !is_told_again);
            }
            Event::DialogOpening(dialog) => return Some(self.answer_dialog(&client, dialog)),
            Event::DialogClosed(closed) => {
                let answer = if closed.result { Answer::Accept } else { Answer::Dismiss };
                return Some(Happening::DialogClosed { window: window?.0, answer, text: closed.user_input });
            }
            Event::RequestPaused(paused) => return self.paused(client, window, *paused),
            Event::RequestStarted { request_id, loader_id, frame_id, request, r#type } => {
                let thread = locked(&self.threads).get(&request_id).copied().unwrap_or(thread);
                return Some(Happening::Started(Started {
                    id: request_id,
                    kind: Kind::named(r#type.as_deref().unwrap_or_default()),
                    is_urgent: !request.initial_priority.ends_with("Low"),
                    hides_referrer: request.referrer_policy == "no-referrer",
                    request: RawRequest::read(&request)?,
                    thread,
                    target,
                    load: loader_id,
                    frame: frame_id,
                }));
            }
            Event::Responded { request_id } => return Some(Happening::Responded { id: request_id }),
            Event::RequestEnded { request_id } => return Some(Happening::Ended { id: request_id }),
            Event::RawHeaders { request_id, headers } => {
                let cookies = headers.into_iter().find(|(name, _)| name.eq_ignore_ascii_case("set-cookie"));
                self.forwarded.on_cookies(request_id, cookies.unwrap_or_default().1);
            }
            _ => {}
        }
        None
    }

    /// The target waits until the last call here, so all is in place before its first script.
    fn attach(&self, client: Client, info: &TargetInfo) -> Option<Happening> {
        let thread = match info.r#type.as_str() {
            "page" => Thread::Page,
            "worker" | "shared_worker" => Thread::Worker,
            _ => Thread::Other,
        };
        locked(&self.threads).extend([(client.session().to_owned(), thread), (info.target_id.inner().clone(), thread)]);
        let unbuffered = network::EnableParams::builder().max_total_buffer_size(0).max_resource_buffer_size(0);
        client.tell(unbuffered.build());
        // The requests of a dedicated worker and of a worklet pass through their page.
        if matches!(info.r#type.as_str(), "page" | "service_worker" | "shared_worker") {
            client.tell(fetch::EnableParams::default());
        }
        let is_started_here = thread == Thread::Worker && !self.setup.worker_scripts.is_empty();
        if thread == Thread::Page {
            self.prepare_page(&client);
        } else if is_started_here {
            self.prepare_worker(&client);
        }
        // Only a page's own session can hold a service worker back before its script is fetched.
        match thread {
            Thread::Page => client.tell(attach_to(&["worker", "service_worker", "worklet"])),
            Thread::Worker => client.tell(attach_to(&["worker"])),
            Thread::Other => {}
        }
        client.tell(runtime::RunIfWaitingForDebuggerParams {});
        let target = client.session().to_owned();
        if thread == Thread::Page {
            self.windows.send_modify(|windows| windows.push(Arc::new(Window::new(client, info.target_id.inner()))));
        }
        is_started_here.then_some(Happening::WorkerMade { target })
    }

    fn prepare_page(&self, client: &Client) {
        // Not `Inspector.enable`, which reports a renderer that has yet to start as crashed.
        client.tell(page::EnableParams::default());
        client.tell(runtime::EnableParams {});
        for Script { source, binding, world } in &self.setup.scripts {
            let world_name = world.map(String::from);
            client.tell(AddBindingParams { name: (*binding).into(), execution_context_name: world_name.clone() });
            let script = AddScriptToEvaluateOnNewDocumentParams::new(source);
            client.tell(AddScriptToEvaluateOnNewDocumentParams { world_name, ..script });
        }
        client.tell(AddScriptToEvaluateOnNewDocumentParams::new(&*locked(&self.announcement)));
        client.tell(metrics(VIEWPORT));
        if !self.setup.is_for_person {
            client.tell(emulation::SetFocusEmulationEnabledParams::new(true));
            // A file chooser would wait for a person; the `upload` step sets the files instead.
            client.tell(page::SetInterceptFileChooserDialogParams::new(true));
        }
        let Emulation { time_zone, locale, stops_animations, ignores_security_policy } = &self.setup.emulation;
        if let Some(time_zone) = time_zone {
            client.tell(emulation::SetTimezoneOverrideParams::new(time_zone));
        }
        if locale.is_some() {
            client.tell(emulation::SetLocaleOverrideParams { locale: locale.clone() });
        }
        if *stops_animations {
            client.tell(animation::EnableParams {});
            client.tell(animation::SetPlaybackRateParams::new(0.0));
        }
        if *ignores_security_policy {
            client.tell(page::SetBypassCspParams::new(true));
        }
    }

    /// A worker that waits for the debugger lacks most of its globals, so it is stopped again at its first script.
    fn prepare_worker(&self, client: &Client) {
        client.tell(runtime::EnableParams {});
        client.tell(debugger::EnableParams::default());
        let moment = debugger::SetInstrumentationBreakpointInstrumentation::BeforeScriptExecution;
        client.tell(debugger::SetInstrumentationBreakpointParams::new(moment));
    }

    fn start_worker(&self, client: &Client) {
        for Script { source, binding, .. } in &self.setup.worker_scripts {
            client.tell(AddBindingParams::new(*binding));
            client.tell(EvaluateParams::new(source));
        }
        client.tell(EvaluateParams::new(&*locked(&self.announcement)));
        client.tell(debugger::DisableParams {});
    }

    fn called(
        &self,
        client: Client,
        window: Option<(usize, Arc<Window>)>,
        called: EventBindingCalled,
    ) -> Option<Happening> {
        let key = (client.session().to_owned(), *called.execution_context_id.inner());
        let realm = locked(&self.realms).get(&key).cloned();
        let realm = realm.unwrap_or(Realm { client, place: Place::Current, frame: None });
        let is_top = window.as_ref().is_some_and(|(_, window)| realm.frame.as_ref() == Some(&window.frame));
        let window = window.map(|(number, _)| number);
        Some(Happening::Called { binding: called.name, payload: called.payload, realm, window, is_top })
    }

    fn paused(&self, client: Client, window: Option<(usize, Arc<Window>)>, paused: RequestPaused) -> Option<Happening> {
        if paused.response_status_code.is_some() || paused.response_error_reason.is_some() {
            self.forwarded.on_response(paused);
            return None;
        }
        let is_from_worker = locked(&self.threads).get(client.session()) == Some(&Thread::Worker);
        let client = if paused.is_browsers { self.client.clone() } else { client };
        let Some(request) = RawRequest::read(&paused.request) else {
            client.tell(fetch::FailRequestParams::new(paused.request_id, network::ErrorReason::Failed));
            return None;
        };
        // Here Chrome calls an event stream XHR too.
        let is_stream = request.method == "GET" && request.header("accept") == Some("text/event-stream");
        Some(Happening::Asked(Asked {
            id: paused.network_id,
            request,
            kind: if is_stream { Kind::EventSource } else { Kind::named(&paused.resource_type) },
            is_from_page: window.is_some() || paused.is_browsers || is_from_worker,
            is_for_main_frame: window.is_some_and(|(_, window)| window.frame == paused.frame_id),
            pause: paused.request_id,
            client,
            forwarded: self.forwarded.clone(),
        }))
    }

    fn answer_dialog(&self, client: &Client, dialog: EventJavascriptDialogOpening) -> Happening {
        if let Some((answer, text)) = locked(&self.dialog).clone() {
            let accept = answer == Answer::Accept || dialog.r#type == DialogType::Beforeunload;
            client.tell(HandleJavaScriptDialogParams { accept, prompt_text: text.or(dialog.default_prompt.clone()) });
        }
        let message = match dialog.default_prompt.filter(|text| !text.is_empty()) {
            Some(text) => format!("{} [{text}]", dialog.message),
            None => dialog.message,
        };
        Happening::Dialog { kind: dialog.r#type.as_ref().to_owned(), message }
    }

    fn window_of(&self, session: &str) -> Option<(usize, Arc<Window>)> {
        self.windows.borrow().iter().cloned().enumerate().find(|(_, window)| window.client.session() == session)
    }
}

/// Has each new target of these types wait until it is told to run.
pub(super) fn attach_to(types: &[&str]) -> SetAutoAttachParams {
    let entries = types.iter().map(|name| FilterEntry { exclude: None, r#type: Some((*name).into()) });
    let filter = Some(TargetFilter::new(entries.collect::<Vec<_>>()));
    SetAutoAttachParams { auto_attach: true, wait_for_debugger_on_start: true, flatten: Some(true), filter }
}

fn external(url: String) -> Option<Happening> {
    let is_own = OWN_SCHEMES.iter().any(|scheme| url.starts_with(scheme));
    (!is_own).then_some(Happening::External { url })
}
