//! Records a state live and in real time, for an app that cannot be held still and for a shadow run.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;
use tracepin_browser::secrets::Found;
use tracepin_browser::session::Session;
use tracepin_browser::sink::{Sink, Trace};
use tracepin_browser::visit::{Setup, Visit};
use tracepin_format::trace;

use super::findings::{self, list};
use super::store::{Kept, Reached, with_screenshot};
use crate::runner::Chain;

/// What one run of a state showed.
pub struct Shown {
    pub snapshot: Value,
    boot_faults: Vec<String>,
    /// Each thing that is compared, as a line of text.
    facts: BTreeSet<String>,
}

pub async fn record(session: &Session, chain: &Chain<'_>, check: bool) -> Result<(Reached, Kept)> {
    let trace = Trace::create(&trace::path(&session.workspace, chain.id()), session.header(chain.id()))?;
    let secrets = Found::in_real_time(&session.secrets);
    let sink = Arc::new(Sink::new(session.rewriter.clone(), session.config.limits, Some(trace), secrets));
    let mut visit =
        Visit::open(session, Setup { sink: Some(sink.clone()), ..Setup::for_chain(session, &chain.0)? }).await?;
    let shown = walk(&mut visit, chain).await;
    let trace = sink.take();
    // After the trace has ended, so that the time it takes is not recorded.
    let has_secret = |text: &str| sink.has_secret(text);
    let image = visit.screenshot(sink.has_secrets().then_some(&has_secret)).await.ok();
    visit.close().await;
    // A Chrome that hangs looks like a slow step, until it fails to close the page.
    session.browser.gone.check()?;
    let shown =
        shown.map_err(|error| with_screenshot(&session.workspace, chain.id(), error.to_string(), image.as_ref()))?;
    let (mut trace, secrets) = sink.end(trace?, shown.snapshot.clone())?;
    trace.screenshot = image;
    let difference = if check { difference(session, chain, &shown).await } else { None };
    let findings = findings::boot_faults(&shown.boot_faults, &session.config.scenes).into_iter().chain(difference);
    let findings = findings.map(|message| session.secrets.hide(&message)).collect();
    let warnings = sink.unrecorded().into_iter().map(findings::unrecorded).collect();
    let reached = Reached { snapshot: shown.snapshot, findings, warnings, secrets, ..Reached::default() };
    Ok((reached, Kept { trace, seal: None, scripts: sink.scripts() }))
}

pub async fn plain(session: &Session, chain: &Chain<'_>) -> Result<Shown> {
    let mut visit = Visit::open(session, Setup::for_chain(session, &chain.0)?).await?;
    let shown = walk(&mut visit, chain).await;
    visit.close().await;
    shown
}

async fn walk(visit: &mut Visit<'_>, chain: &Chain<'_>) -> Result<Shown> {
    let boot_faults = visit.reach(&chain.0).await?;
    let snapshot = visit.session.secrets.hide_in(visit.finish(chain.state().snapshot.as_deref()).await?);
    let facts = visit.events().into_iter().chain([format!("snapshot {snapshot}")]).collect();
    Ok(Shown { snapshot, boot_faults, facts })
}

/// A message if a plain run differs from the recorded one.
async fn difference(session: &Session, chain: &Chain<'_>, recorded: &Shown) -> Option<String> {
    let compare = async {
        let first = plain(session, chain).await?.facts;
        let only_recorded = list(recorded.facts.difference(&first).map(|fact| format!("only when recorded: {fact}")));
        let only_plain = list(first.difference(&recorded.facts).map(|fact| format!("only when plain: {fact}")));
        if first == recorded.facts {
            return anyhow::Ok(None);
        }
        let help = if plain(session, chain).await?.facts == first {
            "two plain runs agree, so the recording is the likely cause; do not trust this state's tests"
        } else {
            "two plain runs differ too, so the state depends on time or chance; make its steps and snapshot wait"
        };
        Ok(Some(format!("it differs when it is recorded{only_recorded}{only_plain}\nhelp: {help}")))
    };
    compare.await.unwrap_or_else(|error| Some(format!("it fails when it is not recorded: {error:#}")))
}
