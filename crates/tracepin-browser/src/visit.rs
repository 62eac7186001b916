//! One walk through the app, in a fresh browser context.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use futures::future::LocalBoxFuture;
use serde_json::Value;
use tokio::time::timeout;
use tracepin_format::inputs::Channel;
use tracepin_format::layout::{CONFIG, REPORTS};
use tracepin_format::login::Login;
use tracepin_format::mocks::{self, Mock};
use tracepin_format::states::{State, Step};
use tracepin_format::trace;
use tracepin_process::Fault;
use url::{Position, Url};

use crate::chrome::{self, Context, Script};
use crate::listener::{ACTION_BINDING, Actions, Listener, RECORDER_BINDING, SOCKET_BINDING};
use crate::network::{BLANK_PATH, Bounds, Channels, Edge, Mocks, Network, Supply, Traffic};
use crate::scene::{Events, Watcher};
use crate::secrets::{Secrets, Variables, reveal, variables_of};
use crate::session::Session;
use crate::sink::Sink;
use crate::steps::{self, Log};
use crate::still::{GaveUp, Hold, Pacer};
use crate::tab::{Purpose, Tab};

const SCREENSHOT_LIMIT: Duration = Duration::from_secs(10);
/// Names the function that `runtime-js/driver/sockets.js` leaves in each realm.
const CONFINE: &str = "tracepin.confine";
const MOST_ERRORS_SHOWN: usize = 5;

/// How a visit goes. By default it is plain, in real time, and asks the real servers.
#[derive(Default)]
pub struct Setup {
    /// Where the recording goes.
    pub sink: Option<Arc<Sink>>,
    pub actions: Option<Actions>,
    pub hold: Option<Hold>,
    /// Takes the scenes of a held visit.
    pub watch: Option<Watch>,
    pub network: Network,
    /// What the sockets and streams of a sealed visit get.
    pub channels: Vec<Channel>,
    pub login: Login,
    pub mocks: Vec<Mock>,
    pub variables: Variables,
    /// [`Visit::confine`] will be called.
    pub is_confinable: bool,
}

pub struct Watch {
    /// Selectors of the elements to leave out.
    pub masks: Vec<String>,
    pub with_layout: bool,
}

pub struct Visit<'a> {
    pub session: &'a Session,
    pub tab: Tab,
    pub edge: Arc<Edge>,
    pub(crate) events: Arc<Events>,
    /// What its messages hide.
    pub(crate) secrets: Secrets,
    pub(crate) login: Login,
    pub(crate) variables: Variables,
    /// How many steps have begun, and the numbers of those that filled a password field.
    pub(crate) steps: usize,
    pub(crate) passwords: Vec<usize>,
    fault: Fault,
}

impl Setup {
    /// With the saved login of a chain of states, and the variables that its steps read from the environment.
    pub fn for_chain(session: &Session, chain: &[&State]) -> Result<Self> {
        let file = chain.iter().rev().find_map(|state| state.login.as_ref());
        let login = file.map(|file| Login::read(&session.workspace, file)).transpose()?.unwrap_or_default();
        let variables = variables_of(chain.iter().flat_map(|state| &state.steps))?;
        let mocks = mocks::of_chain(&session.workspace, chain)?;
        Ok(Self { login, mocks, variables, ..Self::default() })
    }

    fn for_chrome(&self, session: &Session) -> chrome::Setup {
        let is_offline = matches!(self.network, Network::Sealed(_));
        let base = &session.site.address.base;
        let host = |url: &Url| url[Position::BeforeHost..Position::AfterPort].to_owned();
        let relayed = session.site.relayed(base).map(|server| [host(base), host(&server)]);
        // First, so that to the recorder the held clock is the browser's own.
        let mut scripts =
            Vec::from_iter(self.hold.iter().map(|hold| hold.script(self.sink.is_some(), !is_offline, relayed.clone())));
        if self.is_confinable {
            let source = format!("{}.guardSockets({SOCKET_BINDING}, {CONFINE:?})", tracepin_runtime::script("sockets"));
            scripts.push(Script { source, binding: SOCKET_BINDING, world: None });
        }
        let mut worker_scripts = scripts.clone();
        if self.sink.is_some() {
            let recorder = tracepin_runtime::recorder();
            let offer =
                format!("{}.offerRecorder(() => {{ {recorder} return $$tp; }})", tracepin_runtime::script("worker"));
            scripts.push(Script { source: recorder, binding: RECORDER_BINDING, world: None });
            worker_scripts.push(Script { source: offer, binding: RECORDER_BINDING, world: None });
        }
        if self.actions.is_some() {
            let source = format!("{}.watch({ACTION_BINDING})", tracepin_runtime::script("watch"));
            scripts.push(Script { source, binding: ACTION_BINDING, world: Some("tracepin-actions") });
        }
        chrome::Setup {
            scripts,
            worker_scripts,
            cookies: self.login.cookies.clone(),
            is_offline,
            is_for_person: self.actions.is_some(),
            emulation: self.hold.as_ref().map(Hold::emulation).unwrap_or_default(),
        }
    }
}

impl<'a> Visit<'a> {
    /// Opens a blank window.
    pub async fn open(session: &'a Session, setup: Setup) -> Result<Self> {
        let for_chrome = setup.for_chrome(session);
        let Setup { sink, actions, hold, watch, network, channels, login, mocks, variables, .. } = setup;
        let fault = sink.as_ref().map(|sink| sink.fault.clone()).unwrap_or_default();
        let is_recorded = sink.is_some();
        let supply = Supply::new(session.site.clone(), network, Mocks::new(mocks, &session.site.bodies)?);
        let channels = Channels::new(supply.is_sealed().then_some(channels));
        let edge = Arc::new(Edge::new(supply, Traffic::new(hold.is_some()), sink.clone()));
        let events = Arc::new(Events::default());
        let watcher = watch.map(|Watch { masks, with_layout }| {
            Watcher::new(events.clone(), session.origin(), session.secrets.patterns.clone(), masks, with_layout)
        });
        let pacer = hold.map(|hold| Arc::new(Pacer::new(hold, edge.clone(), session.grace.clone(), channels, watcher)));
        let listener = Listener {
            edge: edge.clone(),
            events: events.clone(),
            pacer: pacer.clone(),
            sink,
            actions,
            fault: fault.clone(),
            blocking: Mutex::default(),
            answering: Mutex::default(),
        };

        let open = async {
            let context =
                Context::open(&session.browser, for_chrome, move |happening| listener.hear(happening)).await?;
            anyhow::Ok((context.window(0).await?, context))
        };
        let gone = &session.browser.gone;
        let limit = Duration::from_secs(session.config.limits.start_seconds);
        let Ok(opened) = timeout(limit, gone.guard(fault.guard(Box::pin(open)))).await else {
            gone.raise("Chrome stopped answering\nhelp: check that it has enough memory, and run the command again");
            return Err(gone.check().unwrap_err());
        };
        let (window, context) = opened?;
        pacer.iter().for_each(|pacer| pacer.announce(&context));
        let tab = Tab { context, window, pacer, is_recorded, manner: None, limit: session.step_limit() };
        let secrets = (*session.secrets).clone();
        Ok(Self { session, tab, edge, events, secrets, login, variables, steps: 0, passwords: Vec::new(), fault })
    }

    /// Loads the entry, and runs the steps of each state in turn. Returns what went wrong while the entry loaded.
    pub async fn reach(&mut self, chain: &[&State]) -> Result<Vec<String>> {
        let boot_faults = self.load(self.session.entry_of(chain)).await?;
        self.end_load().await?;
        for (step, place) in steps_of(chain) {
            self.step(step, &place).await?;
        }
        Ok(boot_faults)
    }

    /// Goes as far as the page has loaded, and the clock has yet to move. Returns the scripts that failed to
    /// load, and the errors that were left uncaught.
    pub(crate) async fn load(&self, entry: &Url) -> Result<Vec<String>> {
        let Tab { window, .. } = &self.tab;
        let load = async {
            for saved in &self.login.origins {
                // The port of a server that tracepin starts can change from run to run.
                let is_app = saved.origin.starts_with("http://127.0.0.1:") && entry.host_str() == Some("127.0.0.1");
                let origin = if is_app { self.session.origin() } else { saved.origin.clone() };
                window.navigate(&format!("{origin}{BLANK_PATH}")).await?;
                window.loaded().await;
                window.probe::<()>("writeStorage", (&saved.local_storage,)).await?;
            }
            self.tab.goto(entry.as_str()).await?;
            self.tab.rest(true).await
        };
        self.attempt(&format!("load {}", entry.path()), "", self.session.step_limit(), &Log::default(), Box::pin(load))
            .await?;
        let errors = self.events.uncaught().into_iter().map(|error| format!("uncaught {error}"));
        Ok(self.edge.supply.used().failed_scripts.into_iter().chain(errors).collect())
    }

    pub(crate) async fn end_load(&self) -> Result<()> {
        let end = async {
            self.tab.end_step().await?;
            let help = "the recorder did not start\nhelp: this is a fault in tracepin; please report it";
            self.tab.flush().await.context(help)
        };
        self.attempt("start the app", "", self.session.step_limit(), &Log::default(), Box::pin(end)).await
    }

    /// `place` tells, in a message, where the step is written.
    pub async fn step(&mut self, step: &Step, place: &str) -> Result<()> {
        self.steps += 1;
        let log = Log::default();
        let limit = self.tab.limit + steps::own_time(step, self.tab.is_held());
        let run = async {
            let revealed = reveal(step, &self.variables)?;
            let done = steps::run(&self.tab, &self.session.workspace, &revealed, revealed != *step, &log).await?;
            self.tab.end_step().await.map(|()| done)
        };
        let done = self.attempt(&steps::describe(step), place, limit, &log, Box::pin(run)).await?;
        if let Some(window) = done.window {
            self.tab.window = window;
        }
        self.passwords.extend(done.typed_password.then_some(self.steps));
        Ok(())
    }

    /// From now on, what is out of bounds is dropped. A socket's message counts as a write.
    pub async fn confine(&self, bounds: Bounds) -> Result<()> {
        if !bounds.may_write {
            let everywhere = async {
                self.tab.context.run_everywhere(format!("globalThis[Symbol.for({CONFINE:?})]?.()")).await;
                Ok(())
            };
            self.briefly("confine the page", everywhere).await?;
        }
        self.edge.confine(bounds);
        Ok(())
    }

    /// Takes the snapshot, and collects the rest of the recording.
    pub async fn finish(&self, snapshot: Option<&str>) -> Result<Value> {
        let evaluate = async {
            self.tab.settle().await?;
            match snapshot {
                Some(snapshot) => self.tab.evaluate(snapshot, Purpose::Snapshot).await,
                None => Ok(Value::Null),
            }
        };
        let value = self.briefly("take the snapshot", evaluate).await?;
        self.briefly("collect the recording", self.tab.flush()).await?;
        Ok(value)
    }

    pub(crate) async fn briefly<T>(&self, action: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.attempt(action, "", self.session.step_limit(), &Log::default(), Box::pin(work)).await
    }

    /// Runs `work` within a limit, unless a fault comes first, and tells what was seen if it fails.
    /// It is boxed because each layer around a future copies it, which overflows the stack of a debug build.
    async fn attempt<T>(
        &self,
        action: &str,
        place: &str,
        limit: Duration,
        log: &Log,
        work: LocalBoxFuture<'_, Result<T>>,
    ) -> Result<T> {
        let explained = async {
            let (cause, help) = match timeout(limit, work).await {
                Ok(Ok(value)) => return Ok(value),
                Ok(Err(error)) if !error.is::<GaveUp>() => {
                    let message = error.to_string();
                    let (cause, help) = message.split_once('\n').unwrap_or((&message, ""));
                    (format!("{place}: {cause}"), help.to_owned())
                }
                _ => {
                    let help = log.help().unwrap_or("look for a page that hangs, or a request that never ends".into());
                    let help = format!("help: {help}; `step_seconds` under [limits] in {CONFIG} sets the wait");
                    (format!(" within {}s{place}", limit.as_secs()), help)
                }
            };
            let url = Some(self.tab.window.url()).filter(|url| url.starts_with("http")).map(|url| format!("at {url}"));
            let errors = self.events.errors().into_iter().take(MOST_ERRORS_SHOWN);
            let errors = errors.map(|error| format!("the page reported {error}"));
            let seen = url.into_iter().chain(errors).chain(log.lines());
            let seen: String = seen.map(|line| format!("\n  - {}", line.replace('\n', " "))).collect();
            Err(anyhow!("{}", format!("could not {action}{cause}{seen}\n{help}").trim_end()))
        };
        self.guard(Box::pin(explained)).await.map_err(|error| anyhow!(self.secrets.hide(&format!("{error:#}"))))
    }

    /// Runs `work` unless the bundle, Chrome, the page or the trace fails first.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.session.rewriter.fault.guard(self.session.browser.gone.guard(self.fault.guard(work))).await
    }

    /// Fails if the visit ended for a cause that is not the app's doing or the step's.
    pub fn check(&self) -> Result<()> {
        self.session.rewriter.fault.check().and(self.session.browser.gone.check()).and(self.fault.check())
    }

    /// A picture of the window, unless it may show a secret. `is_secret_in` knows of more than the session does, if any.
    pub async fn screenshot(&self, is_secret_in: Option<&dyn Fn(&str) -> bool>) -> Result<Vec<u8>> {
        let (secrets, window) = (&self.secrets, &self.tab.window);
        let check = async || {
            let text: String = window.probe("shownText", ()).await?;
            let is_shown = secrets.as_shown_with(&text).hide(&text) != text || is_secret_in.is_some_and(|is| is(&text));
            let has_secrets = !secrets.is_empty() || is_secret_in.is_some();
            let may_be_drawn = has_secrets && window.probe::<bool>("showsUnreadable", ()).await?;
            anyhow::ensure!(!is_shown && !may_be_drawn, "the page may show a secret");
            Ok(())
        };
        let take = async {
            check().await?;
            let image = window.screenshot().await?;
            // The page runs on while the picture is taken.
            if !self.tab.is_held() {
                check().await?;
            }
            Ok(image)
        };
        timeout(SCREENSHOT_LIMIT, self.guard(take)).await.context("the page hangs")?
    }

    /// The errors, requests and dialogs of a visit that takes no scenes.
    pub fn events(&self) -> Vec<String> {
        self.events.take().into_iter().map(|event| event.1).collect()
    }

    pub async fn close(self) {
        self.tab.context.close().await;
    }
}

/// Each step of a chain of states, and the words for where it is written.
pub fn steps_of<'a>(chain: &[&'a State]) -> impl Iterator<Item = (&'a Step, String)> {
    let placed = |state: &&'a State| {
        let id = &state.id;
        state.steps.iter().zip(1..).map(move |(step, number)| (step, format!(" (state {id}, step {number})")))
    };
    chain.iter().flat_map(placed)
}

pub fn screenshot_path(state: &str) -> String {
    format!("{REPORTS}/screenshots/{}.png", trace::file_stem(state))
}
