//! Records a trace of whatever a person does in a window.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use camino::Utf8PathBuf;
use serde_json::Value;
use tracepin_browser::chrome::Display;
use tracepin_browser::secrets::Found;
use tracepin_browser::session::{Launch, Needs, Session};
use tracepin_browser::sink::{Sink, Trace};
use tracepin_browser::visit::{Setup, Visit};
use tracepin_format::layout::Workspace;
use tracepin_format::states::States;
use tracepin_format::trace;

const STATE: &str = "live";
/// The recorder sends what it has every tenth of a second, so a page that hangs loses little.
const FLUSH_LIMIT: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Default)]
pub struct Live {
    pub launch: Launch,
    /// The state to start from.
    pub after: Option<String>,
}

pub struct Lived {
    pub trace: Utf8PathBuf,
    /// No stand-in can take a secret's place here, so the trace may hold what the app derived from one.
    pub has_met_secret: bool,
}

/// `ready` is given the bundles when the person can start, and may refuse them.
pub fn live(workspace: &Workspace, options: &Live, ready: &dyn Fn(&[String]) -> Result<()>) -> Result<Lived> {
    let states = States::load(workspace)?;
    let chain = options.after.as_deref().map(|after| states.chain(after)).transpose()?.unwrap_or_default();
    let path = trace::path(workspace, STATE);
    tracepin_process::block_on(async {
        let needs = Needs { display: Display::Visible, ..Needs::servers(chain.clone()) };
        let session = Session::open(workspace, &options.launch, &states, needs).await?;
        let trace = Trace::create(&path, session.header(STATE))?;
        let sink = Arc::new(Sink::new(
            session.rewriter.clone(),
            session.config.limits,
            Some(trace),
            Found::in_real_time(&session.secrets),
        ));
        let mut visit =
            Visit::open(&session, Setup { sink: Some(sink.clone()), ..Setup::for_chain(&session, &chain)? }).await?;
        visit.reach(&chain).await?;
        visit.tab.settle().await?;
        visit.tab.context.leave_dialogs();

        let (first, interrupted) = (visit.tab.context.window(0).await?, tracepin_process::interrupted()?);
        ready(&session.bundles())?;
        tokio::select! {
            () = first.closed() => {}
            () = interrupted => {}
            _ = visit.guard(std::future::pending::<Result<()>>()) => {}
        }
        // A window that has closed, or a Chrome that has ended, has nothing more to send.
        let _ = tokio::time::timeout(FLUSH_LIMIT, visit.guard(visit.tab.flush())).await;
        session.rewriter.fault.check()?;
        let has_met_secret = sink.has_secrets() || !session.config.secrets.fields.is_empty();
        sink.end(sink.take()?, Value::Null)?.0.commit()?;
        Ok(Lived { trace: path, has_met_secret })
    })
}
