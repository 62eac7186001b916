//! Shows that recording did not change the app, by running a state again without it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use tracepin_browser::chrome::{Observed, Setup};
use tracepin_browser::session::Session;
use tracepin_browser::visit::Visit;
use tracepin_format::states::State;

const MOST_LINES: usize = 10;

/// What one run of a state showed.
pub struct Seen {
    pub snapshot: Value,
    observed: Observed,
}

impl Seen {
    pub async fn after(visit: &mut Visit<'_>, chain: &[&State]) -> Result<Self> {
        visit.reach(chain).await?;
        let snapshot = visit.finish(chain.last().and_then(|state| state.snapshot.as_deref())).await?;
        Ok(Self { snapshot, observed: visit.context.observed() })
    }

    /// Each thing that is compared, as a line of text.
    fn facts(&self) -> BTreeSet<String> {
        // Chrome asks for the icon when it pleases.
        let is_apps = |request: &&String| !request.contains("/__tracepin/") && !request.ends_with("/favicon.ico");
        let requests = self.observed.requests.iter().filter(is_apps).map(|request| format!("request {request}"));
        let errors = self.observed.errors.iter().map(|error| format!("error {error}"));
        requests.chain(errors).chain([format!("snapshot {}", self.snapshot)]).collect()
    }
}

/// A message if a plain run differs from the recorded one.
pub async fn difference(session: &Session, chain: &[&State], recorded: &Seen) -> Option<String> {
    let watching = || Setup { watch_requests: true, ..Setup::default() };
    let compare = async {
        let (recorded, plain) = (recorded.facts(), plain(session, chain, watching()).await?.facts());
        let only_recorded = recorded.difference(&plain).map(|fact| format!("\n  - only when recorded: {fact}"));
        let only_plain = plain.difference(&recorded).map(|fact| format!("\n  - only when plain: {fact}"));
        let lines: String = only_recorded.take(MOST_LINES).chain(only_plain.take(MOST_LINES)).collect();
        if lines.is_empty() {
            return anyhow::Ok(None);
        }
        let help = if self::plain(session, chain, watching()).await?.facts() == plain {
            "two plain runs agree, so the recording is the likely cause; do not trust this state's tests"
        } else {
            "two plain runs differ too, so the state depends on time or chance; make its steps and snapshot wait"
        };
        Ok(Some(format!("it differs when it is recorded{lines}\nhelp: {help}")))
    };
    let message = compare.await.unwrap_or_else(|error| Some(format!("it fails when it is not recorded: {error:#}")));
    message.map(|message| session.secrets.hide(&message))
}

pub async fn plain(session: &Session, chain: &[&State], setup: Setup) -> Result<Seen> {
    let mut visit = Visit::open(session, chain, setup).await?;
    let seen = Seen::after(&mut visit, chain).await;
    visit.close().await;
    seen
}
