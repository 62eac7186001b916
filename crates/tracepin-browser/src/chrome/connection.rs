//! The protocol connection: matches answers to calls, and hands each event to its browser context.
//!
//! chromiumoxide's own handler is not used. It leaves calls pending when Chrome dies, stops every call at
//! 30 s, and lets pop-ups start before a script can be added to them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use chromiumoxide::cdp::browser_protocol::fetch::ContinueRequestParams;
use chromiumoxide::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, Message, MethodId};
use chromiumoxide::{Command, Connection};
use futures::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};
use tracepin_process::{Fault, locked};

use super::error::{CallError, GONE};
use super::events::{Envelope, Event, RequestPaused};
use crate::json::parse_json;

/// A request that no worker has told of by then is that of a page which is not ours.
const CLAIM_LIMIT: Duration = Duration::from_secs(3);

/// Gets the session of each event too. It runs before any later answer is delivered, so a call that has returned has
/// had its events.
pub type Listener = Arc<dyn Fn(&str, Event) + Send + Sync>;

struct Call {
    method: MethodId,
    session: Option<String>,
    params: Value,
    answer: oneshot::Sender<Result<Value, CallError>>,
}

/// Makes calls to the browser, or to one page or worker.
#[derive(Clone)]
pub struct Client {
    session: Option<String>,
    calls: mpsc::UnboundedSender<Call>,
    listeners: Arc<Mutex<HashMap<String, Listener>>>,
}

impl Client {
    /// `gone` is raised when the connection ends.
    pub async fn connect(url: &str, gone: Fault) -> Result<Self> {
        let connection = Connection::connect(url).await?;
        let (calls, queue) = mpsc::unbounded_channel();
        let client = Self { session: None, calls, listeners: Arc::default() };
        let router = Router {
            client: client.clone(),
            pending: HashMap::new(),
            contexts: HashMap::new(),
            workers: HashMap::new(),
            unclaimed: Vec::new(),
            claim_by: Instant::now(),
        };
        tokio::spawn(router.run(connection, queue, gone));
        Ok(client)
    }

    pub fn to(&self, session: &str) -> Self {
        Self { session: Some(session.to_owned()), ..self.clone() }
    }

    pub fn session(&self) -> &str {
        self.session.as_deref().unwrap_or_default()
    }

    /// Sends at once, whether or not the answer is awaited.
    pub fn call<C: Command>(&self, command: C) -> impl Future<Output = Result<C::Response, CallError>> + use<C> {
        self.call_for(command)
    }

    /// The same, with an answer of which only some fields are read.
    pub fn call_for<T: DeserializeOwned, C: Command>(
        &self,
        command: C,
    ) -> impl Future<Output = Result<T, CallError>> + use<T, C> {
        let method = command.identifier();
        let answered = self.send(&command);
        async move {
            let answer = answered.await.map_err(|_| CallError::Gone)??;
            serde_json::from_value(answer).map_err(|error| CallError::of_refusal(&method, error.to_string()))
        }
    }

    /// Sends a call whose answer does not matter.
    pub fn tell(&self, command: impl Command) {
        drop(self.send(&command));
    }

    pub fn listen(&self, context: &str, listener: Listener) {
        locked(&self.listeners).insert(context.to_owned(), listener);
    }

    pub fn stop_listening(&self, context: &str) {
        locked(&self.listeners).remove(context);
    }

    fn send(&self, command: &impl Command) -> oneshot::Receiver<Result<Value, CallError>> {
        let (answer, answered) = oneshot::channel();
        let params = serde_json::to_value(command).expect("a command is JSON");
        let _ = self.calls.send(Call { method: command.identifier(), session: self.session.clone(), params, answer });
        answered
    }
}

struct Router {
    client: Client,
    pending: HashMap<CallId, Call>,
    /// The browser context of each session.
    contexts: HashMap<String, String>,
    /// The session of each dedicated worker, by the id of its target. Until it has one, that of the worker that makes it.
    workers: HashMap<String, String>,
    /// The requests for workers' scripts that have overtaken the news of who made them.
    unclaimed: Vec<RequestPaused>,
    claim_by: Instant,
}

impl Router {
    async fn run(mut self, mut link: Connection<Envelope>, mut queue: mpsc::UnboundedReceiver<Call>, gone: Fault) {
        loop {
            tokio::select! {
                Some(mut call) = queue.recv() => {
                    let session = call.session.clone().map(Into::into);
                    if let Ok(id) = link.submit_command(call.method.clone(), session, call.params.take()) {
                        self.pending.insert(id, call);
                    }
                }
                () = sleep_until(self.claim_by), if !self.unclaimed.is_empty() => {
                    for paused in std::mem::take(&mut self.unclaimed) {
                        self.route_from_browser(paused);
                    }
                }
                message = link.next() => match message {
                    Some(Ok(message)) => self.deliver(message),
                    Some(Err(CdpError::InvalidMessage(text, _))) => {
                        if let Ok(message) = parse_json(&text) {
                            self.deliver(message);
                        }
                    }
                    _ => return gone.raise(GONE),
                },
            }
        }
    }

    fn deliver(&mut self, message: Message<Envelope>) {
        match message {
            Message::Response(response) => {
                let Some(call) = self.pending.remove(&response.id) else { return };
                let _ = call.answer.send(match response.error {
                    Some(error) => Err(CallError::of_refusal(&call.method, error.message)),
                    None => Ok(response.result.unwrap_or_default()),
                });
            }
            Message::Event(envelope) => {
                let session = envelope.session_id.clone().unwrap_or_default();
                match envelope.open() {
                    Some(Event::Attached(attached)) => {
                        let session = attached.session_id.inner().clone();
                        let context = attached.target_info.browser_context_id.clone().unwrap_or_default();
                        self.contexts.insert(session.clone(), context.into());
                        if attached.target_info.r#type == "worker" {
                            self.workers.insert(attached.target_info.target_id.inner().clone(), session.clone());
                        }
                        if !self.route(&session, Event::Attached(attached)) {
                            self.client.to(&session).tell(RunIfWaitingForDebuggerParams {});
                        }
                    }
                    Some(Event::Detached(detached)) => {
                        let session = detached.session_id.inner().clone();
                        self.route(&session, Event::Detached(detached));
                        self.forget(&session);
                    }
                    Some(Event::RequestPaused(paused)) if session.is_empty() => self.on_paused_by_browser(*paused),
                    Some(event) => {
                        self.note_maker(&session, &event);
                        self.route(&session, event);
                    }
                    None => {}
                }
            }
        }
    }

    /// The script of a worker that another worker makes passes no session but the browser's. Its frame and its
    /// request both have the id of the new worker.
    fn on_paused_by_browser(&mut self, paused: RequestPaused) {
        let may_be_nested = paused.network_id.as_ref() == Some(&paused.frame_id) && !self.workers.is_empty();
        if may_be_nested && !self.workers.contains_key(&paused.frame_id) {
            self.claim_by = Instant::now() + CLAIM_LIMIT;
            self.unclaimed.push(paused);
        } else {
            self.route_from_browser(paused);
        }
    }

    fn note_maker(&mut self, session: &str, event: &Event) {
        let Event::RequestStarted { request_id, r#type, .. } = event else { return };
        if r#type.as_deref() == Some("Script") && self.workers.values().any(|worker| worker == session) {
            self.workers.entry(request_id.clone()).or_insert_with(|| session.to_owned());
            if let Some(at) = self.unclaimed.iter().position(|paused| paused.frame_id == *request_id) {
                let paused = self.unclaimed.remove(at);
                self.route_from_browser(paused);
            }
        }
    }

    fn route_from_browser(&self, paused: RequestPaused) {
        let id = paused.request_id.clone();
        let maker = self.workers.get(&paused.frame_id);
        let event = Event::RequestPaused(RequestPaused { is_browsers: true, ..paused }.into());
        if !maker.is_some_and(|session| self.route(session, event)) {
            self.client.tell(ContinueRequestParams::new(id));
        }
    }

    /// Whether anyone listens.
    fn route(&self, session: &str, event: Event) -> bool {
        let listener = self.contexts.get(session).and_then(|id| locked(&self.client.listeners).get(id).cloned());
        let Some(listener) = listener else { return false };
        listener(session, event);
        true
    }

    fn forget(&mut self, session: &str) {
        self.contexts.remove(session);
        self.workers.retain(|_, other| other != session);
        for (_, call) in self.pending.extract_if(|_, call| call.session.as_deref() == Some(session)) {
            let _ = call.answer.send(Err(CallError::Closed));
        }
    }
}
