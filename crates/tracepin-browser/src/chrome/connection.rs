//! The protocol connection: matches answers to calls, and hands each event to its browser context.
//!
//! chromiumoxide's own handler is not used. It leaves calls pending when Chrome dies, stops every call at
//! 30 s, and lets pop-ups start before a script can be added to them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, EventMessage, Message, MethodId};
use chromiumoxide::{Connection, Method};
use futures::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tracepin_process::{Fault, locked};

use crate::parse_json;

const CLOSED: &str = "Chrome ended unexpectedly\nhelp: check that it has enough memory, and run the command again";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub method: String,
    pub session_id: Option<String>,
    #[serde(default)]
    pub params: Value,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone().into()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }
}

/// Runs before any later answer is delivered, so a call that has returned has had its events.
pub type Listener = Arc<dyn Fn(Event) + Send + Sync>;

struct Call {
    method: &'static str,
    session: Option<String>,
    params: Value,
    answer: oneshot::Sender<Result<Value>>,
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
        let router = Router { client: client.clone(), pending: HashMap::new(), contexts: HashMap::new() };
        tokio::spawn(router.run(connection, queue, gone));
        Ok(client)
    }

    pub fn to(&self, session: &str) -> Self {
        Self { session: Some(session.to_owned()), ..self.clone() }
    }

    /// Sends at once, whether or not the answer is awaited.
    pub fn call(&self, method: &'static str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        let (answer, answered) = oneshot::channel();
        let _ = self.calls.send(Call { method, session: self.session.clone(), params, answer });
        async move { answered.await.map_err(|_| anyhow!(CLOSED))? }
    }

    /// Sends a call whose answer does not matter.
    pub fn tell(&self, method: &'static str, params: Value) {
        drop(self.call(method, params));
    }

    pub fn listen(&self, context: &str, listener: Listener) {
        locked(&self.listeners).insert(context.to_owned(), listener);
    }

    pub fn stop_listening(&self, context: &str) {
        locked(&self.listeners).remove(context);
    }
}

struct Router {
    client: Client,
    pending: HashMap<CallId, Call>,
    /// The browser context of each session.
    contexts: HashMap<String, String>,
}

impl Router {
    async fn run(mut self, mut connection: Connection<Event>, mut queue: mpsc::UnboundedReceiver<Call>, gone: Fault) {
        loop {
            tokio::select! {
                Some(mut call) = queue.recv() => {
                    let session = call.session.clone().map(Into::into);
                    if let Ok(id) = connection.submit_command(call.method.into(), session, call.params.take()) {
                        self.pending.insert(id, call);
                    }
                }
                message = connection.next() => match message {
                    Some(Ok(message)) => self.deliver(message),
                    Some(Err(CdpError::InvalidMessage(text, _))) => {
                        if let Ok(message) = parse_json(&text) {
                            self.deliver(message);
                        }
                    }
                    _ => return gone.raise(CLOSED),
                },
            }
        }
    }

    fn deliver(&mut self, message: Message<Event>) {
        match message {
            Message::Response(response) => {
                let Some(call) = self.pending.remove(&response.id) else { return };
                let _ = call.answer.send(match response.error {
                    Some(error) => Err(anyhow!("Chrome refused {}: {}", call.method, error.message)),
                    None => Ok(response.result.unwrap_or_default()),
                });
            }
            Message::Event(event) => self.route(event),
        }
    }

    fn route(&mut self, mut event: Event) {
        let attached = event.method == "Target.attachedToTarget";
        let detached = event.method == "Target.detachedFromTarget";
        if attached || detached {
            event.session_id = event.params["sessionId"].as_str().map(str::to_owned);
        }
        let Some(session) = event.session_id.clone() else { return };
        if attached {
            let context = event.params["targetInfo"]["browserContextId"].as_str().unwrap_or_default();
            self.contexts.insert(session.clone(), context.to_owned());
        }
        let listener = self.contexts.get(&session).and_then(|id| locked(&self.client.listeners).get(id).cloned());
        match listener {
            Some(listener) => listener(event),
            None if attached => self.client.to(&session).tell("Runtime.runIfWaitingForDebugger", json!({})),
            None => {}
        }
        if detached {
            self.contexts.remove(&session);
            for (_, call) in self.pending.extract_if(|_, call| call.session.as_ref() == Some(&session)) {
                let _ = call.answer.send(Err(anyhow!("the window was closed")));
            }
        }
    }
}
