//! The requests that a window is waiting for.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

/// A request that is older is taken for a stream or a long poll.
const PATIENCE: Duration = Duration::from_secs(5);
/// Not `Fetch`: the page's clock waits for that itself, and Chrome never finishes one whose body is left unread.
const AWAITED: [&str; 6] = ["Document", "Script", "Stylesheet", "Image", "Font", "XHR"];

#[derive(Default)]
pub struct Traffic(watch::Sender<Requests>);

#[derive(Default)]
struct Requests {
    started: u64,
    /// By id: the load that it belongs to, and when to stop waiting.
    open: HashMap<String, (String, Instant)>,
}

impl Traffic {
    pub fn on_event(&self, method: &str, params: &Value) {
        let text = |key: &str| params[key].as_str().unwrap_or_default();
        match method {
            // A worker's script has no load, and its end is told to the worker alone.
            "Network.requestWillBeSent" if AWAITED.contains(&text("type")) && !text("loaderId").is_empty() => {
                self.0.send_modify(|requests| {
                    requests.started += 1;
                    requests
                        .open
                        .insert(text("requestId").into(), (text("loaderId").into(), Instant::now() + PATIENCE));
                });
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.0.send_modify(|requests| drop(requests.open.remove(text("requestId"))));
            }
            "Page.frameNavigated" if params["frame"]["parentId"].is_null() => {
                self.0
                    .send_modify(|requests| requests.open.retain(|_, (load, _)| params["frame"]["loaderId"] == *load));
            }
            _ => {}
        }
    }

    /// Waits for the requests that are open now, and tells how many had started by then.
    pub async fn quiet(&self) -> u64 {
        let (started, last) = {
            let requests = self.0.borrow();
            (requests.started, requests.open.values().map(|(_, until)| *until).max())
        };
        if let Some(last) = last {
            let mut requests = self.0.subscribe();
            let is_quiet = |requests: &Requests| requests.open.values().all(|(_, until)| *until <= Instant::now());
            let _ = timeout_at(last, requests.wait_for(is_quiet)).await;
        }
        started
    }

    pub fn started(&self) -> u64 {
        self.0.borrow().started
    }
}
