//! One walk through the app, in a fresh browser context.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use serde_json::{Value, json};
use tokio::time::timeout;
use tracepin_format::layout::{CONFIG, REPORTS};
use tracepin_format::states::{State, Step};
use tracepin_format::trace;
use tracepin_process::Fault;

use crate::chrome::{Context, Kind, Setup, Window};
use crate::login::Login;
use crate::rewrite::BLANK_PATH;
use crate::session::Session;
use crate::sink::Sink;
use crate::steps::{self, Log};

const SCREENSHOT_LIMIT: Duration = Duration::from_secs(3);
const MOST_ERRORS_SHOWN: usize = 5;

pub struct Visit<'a> {
    pub session: &'a Session,
    pub context: Context,
    /// The window that steps act on.
    pub window: Arc<Window>,
    /// How long a step may take.
    pub limit: Duration,
    login: Login,
    fault: Fault,
}

impl<'a> Visit<'a> {
    /// Opens a blank window that has the login of this chain of states.
    pub async fn open(session: &'a Session, chain: &[&State], mut setup: Setup) -> Result<Self> {
        let login = chain.iter().rev().find_map(|state| state.login.as_ref());
        let login = login.map(|file| Login::read(&session.workspace, file)).transpose()?.unwrap_or_default();
        setup.cookies.extend(login.cookies.iter().cloned());
        let rewriting = session.folder.as_ref().filter(|_| !session.browser.is_remote());
        setup.cookies.extend(rewriting.map(|folder| folder.admit(setup.sink.as_ref())));
        let fault = setup.sink.as_ref().map(|sink| sink.fault.clone()).unwrap_or_default();
        setup.fault = fault.clone();
        let open = async {
            let context = Context::open(&session.browser, setup).await?;
            anyhow::Ok((context.window(0).await?, context))
        };
        let gone = &session.browser.gone;
        let Ok(opened) =
            timeout(Duration::from_secs(session.config.limits.start_seconds), gone.guard(fault.guard(open))).await
        else {
            gone.raise("Chrome stopped answering\nhelp: check that it has enough memory, and run the command again");
            return Err(gone.check().unwrap_err());
        };
        let (window, context) = opened?;
        Ok(Self { session, context, window, limit: session.step_limit(), login, fault })
    }

    /// Loads the entry, and runs the steps of each state in turn.
    pub async fn reach(&mut self, chain: &[&State]) -> Result<()> {
        let (entry, log) = (&self.session.entry, Log::default());
        let load = async {
            for saved in &self.login.origins {
                // The port of a server that tracepin starts can change from run to run.
                let is_app = saved.origin.starts_with("http://127.0.0.1:") && entry.host_str() == Some("127.0.0.1");
                let origin = if is_app { self.session.origin() } else { saved.origin.clone() };
                self.window.seed_storage(&format!("{origin}{BLANK_PATH}"), &json!(saved.local_storage)).await?;
            }
            self.window.goto(entry.as_str()).await?;
            self.window.end_step().await?;
            self.flush()
                .await
                .context("the recorder did not start\nhelp: this is a fault in tracepin; please report it")
        };
        self.attempt(&format!("load {}", entry.path()), "", self.session.step_limit(), &log, load).await?;
        for state in chain {
            for (index, step) in state.steps.iter().enumerate() {
                self.step(step, &format!(" (state {}, step {})", state.id, index + 1)).await?;
            }
        }
        Ok(())
    }

    /// `place` tells, in a message, where the step is written.
    pub async fn step(&mut self, step: &Step, place: &str) -> Result<()> {
        let (log, limit) = (Log::default(), self.limit + steps::own_time(step, self.window.is_held()));
        let run = async {
            let next = steps::run(self, step, &log).await?;
            self.window.end_step().await.map(|()| next)
        };
        if let Some(window) = self.attempt(&steps::describe(step), place, limit, &log, run).await? {
            self.window = window;
        }
        Ok(())
    }

    /// Takes the snapshot, and collects the rest of the recording.
    pub async fn finish(&self, snapshot: Option<&str>) -> Result<Value> {
        let log = Log::default();
        let evaluate = async {
            self.settle().await?;
            match snapshot {
                Some(snapshot) => self.window.evaluate(snapshot, Kind::Snapshot).await,
                None => Ok(Value::Null),
            }
        };
        let limit = self.session.step_limit();
        let value = self.attempt("take the snapshot", "", limit, &log, evaluate).await?;
        self.attempt("collect the recording", "", limit, &log, self.flush()).await?;
        Ok(self.session.secrets.hide_in(value))
    }

    /// Waits out a navigation that the last step started. The round trip lets its start be heard.
    pub async fn settle(&self) -> Result<()> {
        loop {
            self.window.loaded().await;
            match self.window.probe::<String>("address", json!([])).await {
                Err(error) if Window::was_navigated(&error) => {}
                Err(_) if self.window.is_closed() => return Ok(()),
                Err(error) => return Err(error),
                Ok(_) => {
                    self.window.loaded().await;
                    return Ok(());
                }
            }
        }
    }

    pub async fn flush(&self) -> Result<()> {
        for window in self.context.open_windows() {
            // A document that is leaving flushes by itself.
            match window.flush().await {
                Err(error) if !Window::was_navigated(&error) && !window.is_closed() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// Runs `work` within a limit, unless a fault comes first, and tells what was seen if it fails.
    pub async fn attempt<T>(
        &self,
        action: &str,
        place: &str,
        limit: Duration,
        log: &Log,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let explained = async {
            let (cause, help) = match timeout(limit, work).await {
                Ok(Ok(value)) => return Ok(value),
                Ok(Err(error)) => {
                    let message = error.to_string();
                    let (cause, help) = message.split_once('\n').unwrap_or((&message, ""));
                    (format!("{place}: {cause}"), help.to_owned())
                }
                Err(_) => {
                    let help = log.help().unwrap_or("look for a page that hangs, or a request that never ends".into());
                    let help = format!("help: {help}; `step_seconds` under [limits] in {CONFIG} sets the wait");
                    (format!(" within {}s{place}", limit.as_secs()), help)
                }
            };
            let url = Some(self.window.url()).filter(|url| url.starts_with("http")).map(|url| format!("at {url}"));
            let errors = self.context.observed().errors.into_iter().take(MOST_ERRORS_SHOWN);
            let seen =
                url.into_iter().chain(errors.map(|error| format!("the page reported {error}"))).chain(log.lines());
            let seen: String = seen.map(|line| format!("\n  - {}", line.replace('\n', " "))).collect();
            Err(anyhow!("{}", format!("could not {action}{cause}{seen}\n{help}").trim_end()))
        };
        self.guard(explained).await.map_err(|error| anyhow!(self.session.secrets.hide(&format!("{error:#}"))))
    }

    /// Runs `work` unless the bundle, Chrome, the page or the trace fails first.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.session.rewriter.fault.guard(self.session.browser.gone.guard(self.fault.guard(work))).await
    }

    /// A picture of the window, unless it may show a secret.
    pub async fn screenshot(&self, sink: &Sink) -> Result<Vec<u8>> {
        let secrets = &self.session.secrets;
        let check = async || {
            let text: String = self.window.probe("shownText", json!([])).await?;
            let is_shown = secrets.as_shown_with(&text).hide(&text) != text || sink.has_secret(&text);
            let may_be_drawn = (!secrets.is_empty() || sink.has_secrets())
                && self.window.probe::<bool>("showsUnreadable", json!([])).await?;
            anyhow::ensure!(!is_shown && !may_be_drawn, "the page may show a secret");
            Ok(())
        };
        let take = async {
            // The page runs on while the picture is taken.
            check().await?;
            let image = self.window.screenshot().await?;
            check().await.map(|()| image)
        };
        timeout(SCREENSHOT_LIMIT, self.guard(take)).await.context("the page hangs")?
    }

    pub async fn close(self) {
        self.context.close().await;
    }
}

pub fn screenshot_path(state: &str) -> String {
    format!("{REPORTS}/screenshots/{}.png", trace::file_stem(state))
}
