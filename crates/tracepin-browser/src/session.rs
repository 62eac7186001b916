//! One run of a command: the app's files or its server, Chrome, and the lock that keeps other runs out.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;
use tracepin_app::bundles::{self, Bundles};
use tracepin_app::site::{self, Address, Server};
use tracepin_format::change::Lock;
use tracepin_format::config::{App, Config, Mode};
use tracepin_format::guard;
use tracepin_format::layout::{CONFIG, STATES, TRACES, Workspace};
use tracepin_format::login::Login;
use tracepin_format::seal::Original;
use tracepin_format::states::{State, States};
use tracepin_format::trace::Header;
use tracepin_format::version::TRACE;
use tracepin_instrument::html;
use url::Url;

use crate::chrome::{self, APP_HOST, Browser, Display};
use crate::network::{Encodings, Loader, Serving, Site};
use crate::rewrite::{Located, Rewriter, Role};
use crate::secrets::{Patterns, Secrets, variables_of, without_tokens};
use crate::still::Grace;

/// The flags that decide how the app is opened. Those that are unset come from the workspace.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    pub bundles: Vec<String>,
    pub mode: Option<Mode>,
    pub url: Option<String>,
    pub chrome: Option<Utf8PathBuf>,
    /// The debugging address of a Chrome that is already running, to use instead.
    pub browser_url: Option<String>,
    /// Nothing will be recorded, so the app needs no bundle.
    pub is_plain: bool,
}

impl Launch {
    pub fn lacks_chrome(&self) -> bool {
        self.browser_url.is_none() && crate::chrome::find(self.chrome.as_deref()).is_err()
    }
}

/// What the visits of a session will do.
pub struct Needs<'a> {
    /// The states whose steps will run against the real servers, and whose secrets must therefore be known.
    pub live: Vec<&'a State>,
    /// The originals of the sealed runs; none if nothing is sealed or to be sealed.
    pub sealed: Option<Vec<&'a Original>>,
    pub today: Today,
    pub display: Display,
    /// Whether other runs that record in the workspace are kept out.
    pub locks: bool,
}

/// What is needed of today's code.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Today {
    #[default]
    Build,
    /// The caller has run the app's build.
    Built,
    /// Only stored files are run.
    Nothing,
}

pub struct Session {
    pub workspace: Workspace,
    pub config: Config,
    pub secrets: Arc<Secrets>,
    pub site: Arc<Site>,
    pub rewriter: Arc<Rewriter>,
    pub browser: Browser,
    /// The page that states start from.
    pub entry: Url,
    /// By id, the states that start from another.
    entries: BTreeMap<String, Url>,
    pub(crate) grace: Arc<Grace>,
    app: App,
    _server: Option<Server>,
    _lock: Option<Lock>,
}

impl<'a> Needs<'a> {
    /// For visits that ask the real servers, and keep none of their answers.
    pub fn servers(live: Vec<&'a State>) -> Self {
        Self { live, sealed: None, today: Today::Build, display: Display::Headless, locks: true }
    }

    /// A sealed run asks a server only for code that it alone has: compiled, or under names that only its pages know.
    fn has_use_for_server(&self, workspace: &Workspace, bundles: &Bundles) -> bool {
        let Some(originals) = self.sealed.as_ref().filter(|_| self.live.is_empty()) else { return true };
        let paths = bundles.paths();
        let is_compiled =
            |original: &&Original| original.files.iter().any(|(path, file)| file.is_compiled && path.starts_with('/'));
        let is_renamed =
            |original: &&Original| original.bundles != paths && !original.files.contains_key(&original.entry);
        let is_on_disk = |path: &String| workspace.path(path).is_file() || path.contains("://");
        self.today != Today::Nothing
            && (originals.iter().any(|it| is_compiled(it) || is_renamed(it)) || !paths.iter().all(is_on_disk))
    }
}

impl Session {
    pub async fn open(workspace: &Workspace, launch: &Launch, states: &States, needs: Needs<'_>) -> Result<Self> {
        let config = Config::load(workspace)?;
        let secrets = Arc::new(secrets_of(workspace, &config, &needs.live)?);
        let mut app = site::plan(workspace, &config, launch.mode, launch.url.as_deref())?;
        let mut named = bundles::named(workspace, &launch.bundles, &config);
        // A dev server has none of the files that the config names for a build.
        let is_other_mode =
            launch.bundles.is_empty() && app.mode == Some(Mode::Dev) && config.app.mode == Some(Mode::Preview);
        if named.is_empty() || is_other_mode {
            named = site::default_bundles(&app);
        }
        // A person can use the app without one.
        if named.is_empty() && needs.display == Display::Headless && !launch.is_plain {
            bail!("no bundle is named\nhelp: pass --bundle=<path>, or run `tracepin init` to put it in {CONFIG}");
        }
        let chrome = launch.browser_url.is_none().then(|| chrome::find(launch.chrome.as_deref())).transpose()?;
        if needs.locks {
            std::fs::create_dir_all(workspace.path(TRACES)).with_context(|| format!("could not make {TRACES}"))?;
        }
        let lock = needs.locks.then(|| workspace.lock("recording")).transpose()?;

        let limit = Duration::from_secs(config.limits.start_seconds);
        let owns_app_host = app.url.is_none();
        let start = async {
            match &chrome {
                Some(chrome) => Browser::launch(chrome, needs.display, owns_app_host, limit).await,
                None => Browser::connect(launch.browser_url.as_deref().unwrap_or_default(), limit).await,
            }
        };
        let serve = async {
            let opening = Opening { workspace, config: &config, launch, states, needs: &needs };
            let (site, entry, server) = opening.site(&mut app, &named).await?;
            let rewriter = Arc::new(Rewriter::new(workspace, site.address.clone(), secrets.clone(), config.limits));
            if site.is_folder() && !launch.is_plain && needs.today != Today::Nothing {
                prepare(&rewriter, &site, &entry).await;
                rewriter.fault.check()?;
                rewriter.scripts.require_a_bundle(&site.bundles.paths())?;
            }
            anyhow::Ok((Arc::new(site), entry, server, rewriter))
        };
        let (browser, (site, entry, server, rewriter)) = tokio::try_join!(start, serve)?;
        let entries = own_entries(states, &site.address.base)?;
        let workspace = workspace.clone();
        let grace = Arc::default();
        Ok(Self {
            workspace,
            config,
            secrets,
            site,
            rewriter,
            browser,
            entry,
            entries,
            grace,
            app,
            _server: server,
            _lock: lock,
        })
    }

    pub fn entry_of(&self, chain: &[&State]) -> &Url {
        chain.first().and_then(|state| self.entries.get(&state.id)).unwrap_or(&self.entry)
    }

    pub fn origin(&self) -> String {
        self.entry.origin().ascii_serialization()
    }

    pub fn step_limit(&self) -> Duration {
        Duration::from_secs(self.config.limits.step_seconds)
    }

    /// With no root, the files that a glob finds on disk need not be what the server sends.
    pub fn bundles(&self) -> Vec<String> {
        if self.app.root.is_some() { self.site.bundles.paths() } else { self.site.bundles.patterns() }
    }

    pub fn header(&self, state: &str) -> Header {
        Header {
            version: TRACE.current(),
            state: state.to_owned(),
            bundles: self.bundles(),
            patterns: self.site.bundles.patterns(),
            root: self.app.root.clone(),
            origin: self.origin(),
            app: App { url: self.app.url.as_deref().and_then(without_login), ..self.app.clone() },
        }
    }
}

struct Opening<'a> {
    workspace: &'a Workspace,
    config: &'a Config,
    launch: &'a Launch,
    states: &'a States,
    needs: &'a Needs<'a>,
}

impl Opening<'_> {
    /// Builds the app, and starts its server if it is needed. Also tells the entry, and fills in the root.
    async fn site(&self, app: &mut App, named: &[String]) -> Result<(Site, Url, Option<Server>)> {
        let Self { workspace, needs, .. } = self;
        if needs.today == Today::Build {
            site::run_build(workspace, app).await?;
        }
        let bundles = Bundles::new(workspace, named)?;
        let is_wanted = match app.url {
            Some(_) => needs.has_use_for_server(workspace, &bundles),
            None => needs.today != Today::Nothing,
        };
        let server = if is_wanted { Server::boot(workspace, app, self.config).await? } else { None };
        app.root = app.root.take().or(self.states.root.clone()).map(|root| workspace.relative(root));

        let mut entry = self.states.entry.clone();
        let own = Url::parse(&format!("http://{APP_HOST}/"))?;
        let real = match (&server, &app.url) {
            (Some(server), _) => Some(server.base.clone()),
            (None, Some(url)) => Some(Url::parse(url).with_context(|| format!("{url} is not a web address"))?),
            (None, None) => None,
        };
        let (base, serving) = match real {
            Some(real) => {
                // Vite gets another port each time, which a stored run must not depend on.
                let is_disguised = app.url.is_none() && needs.sealed.is_some();
                // To a Chrome elsewhere, `127.0.0.1` is its own machine.
                let is_hidden =
                    self.launch.browser_url.is_some() && site::is_loopback(&real) && real.scheme() == "http";
                let base = if is_disguised { own.join(real.path())? } else { real.clone() };
                let relayed_to = (is_disguised || is_hidden).then_some(real);
                (base, Serving::Server { relayed_to, is_dev: app.mode == Some(Mode::Dev), is_up: server.is_some() })
            }
            None if needs.today == Today::Nothing => (own.clone(), Serving::Folder),
            None => {
                let (root, page) = self.find_entry(&bundles, app.root.as_deref())?;
                (app.root, entry) = (Some(root), Some(page));
                (own.clone(), Serving::Folder)
            }
        };
        let entry = base.join(entry.as_deref().unwrap_or_default()).context("the entry is not a valid URL")?;
        let is_ours = app.url.is_none() && base.origin() == own.origin();
        let address = Address { base, root: app.root.clone(), is_ours };
        Ok((Site::new(workspace, address, bundles, serving), entry, server))
    }

    fn find_entry(&self, bundles: &Bundles, root: Option<&str>) -> Result<(String, String)> {
        let entry = self.states.entry.as_deref();
        let find = |root: Option<&str>| site::find_entry(self.workspace, bundles, root, entry);
        match find(root) {
            Err(_) if self.launch.is_plain && root.is_none() => find(Some(&sole_root(self.workspace, entry)?)),
            found if self.launch.is_plain => found,
            found => bundles.require_files().and(found),
        }
    }
}

fn own_entries(states: &States, base: &Url) -> Result<BTreeMap<String, Url>> {
    let mut entries = BTreeMap::new();
    for State { id, .. } in &states.states {
        let Some(entry) = &states.chain(id)?[0].entry else { continue };
        let Some(url) = base.join(entry).ok().filter(|url| url.origin() == base.origin()) else {
            bail!(
                "the entry of state {id} is no page of the app\nhelp: give its path in {STATES}, or use a \"goto\" step"
            );
        };
        entries.insert(id.clone(), url);
    }
    Ok(entries)
}

/// Rewrites the scripts of a page on disk ahead of its first visit, and in a fixed order.
async fn prepare(rewriter: &Arc<Rewriter>, site: &Site, page: &Url) -> Option<()> {
    let mut encodings = Encodings::default();
    let mut rewrite = async |url: Url, role| {
        let Some(source) = site.source(&url) else { return Some(String::new()) };
        let file = site.from_disk(&url, source.clone());
        let body = site.bodies.get(&source.sha256).ok()?;
        let content_type = file.response.header("content-type").unwrap_or_default();
        let decoded = match role {
            Role::Page => encodings.page(&url, &body, content_type),
            Role::Script => encodings.script(&url, &body, content_type, Loader::Tag(None)),
        };
        guard::allow_all_in(&source.sha256, body);
        let located =
            Located { file: Some(source.file), is_bundle: file.is_bundle, is_code: true, encoding: decoded.name() };
        rewriter.rewrite(url, role, decoded.text.clone(), located).await.map(|_| decoded.text)
    };
    let text = rewrite(page.clone(), Role::Page).await?;
    for url in html::scripts(&text).iter().filter_map(|tag| page.join(tag.src.as_ref()?).ok()) {
        rewrite(url, Role::Script).await?;
    }
    Some(())
}

/// How many visits run at once. Each spends much of its time waiting, so one core takes two.
pub fn jobs_or_default(jobs: Option<NonZeroUsize>) -> usize {
    jobs.map_or_else(|| (2 * std::thread::available_parallelism().map_or(1, usize::from)).min(8), NonZeroUsize::get)
}

/// An address as it may be stored: a password or a token in it is for the browser alone.
pub fn without_login(url: &str) -> Option<String> {
    let mut url = Url::parse(url).ok()?;
    url.set_username("").and(url.set_password(None)).ok()?;
    Some(without_tokens(url.as_str()))
}

fn secrets_of(workspace: &Workspace, config: &Config, live: &[&State]) -> Result<Secrets> {
    let mut secrets = Secrets::new(Arc::new(Patterns::new(&config.secrets.patterns)?));
    secrets.add_variables(&variables_of(live.iter().flat_map(|state| &state.steps))?);
    for file in live.iter().filter_map(|state| state.login.as_ref()) {
        secrets.add_login(&Login::read(workspace, file)?);
    }
    Ok(secrets)
}

/// The folder to serve when no bundle points to one: the outermost that has the entry page, if only one does.
fn sole_root(workspace: &Workspace, entry: Option<&str>) -> Result<String> {
    let page = entry.unwrap_or("index.html").split(['?', '#']).next().unwrap_or_default().trim_start_matches('/');
    let root = |file: String| Some(format!("/{file}").strip_suffix(&format!("/{page}"))?.to_owned());
    let mut roots: Vec<_> = bundles::walk(workspace, "").filter_map(root).collect();
    let depth = |root: &String| root.matches('/').count();
    let least = roots.iter().map(depth).min();
    roots.retain(|root| Some(depth(root)) == least);
    match roots.as_slice() {
        [root] => Ok(root.trim_start_matches('/').to_owned()),
        _ => bail!(
            "{} folders have a page {page}\nhelp: name the folder and the page with \"root\" and \"entry\" in {STATES}",
            roots.len()
        ),
    }
}
