//! Where the suite finds the app, and how tracepin is to open the same.

use anyhow::{Context, Result};
use tracepin_app::site;
use tracepin_browser::chrome::APP_HOST;
use tracepin_browser::secrets::is_telling;
use tracepin_browser::session::{Launch, without_login};
use tracepin_format::config::{Config, Mode};
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::login::Login;
use tracepin_format::text::word;
use url::{Position, Url};

use super::suite::{Server, Suite};

pub struct Serving {
    /// The app's address in the suite, and in a capture.
    theirs: Url,
    ours: Url,
    /// What was written to the config.
    pub note: Option<String>,
}

impl Serving {
    /// Gives the config the suite's server, unless the workspace has a server of its own, or pins that were made with none.
    /// `first_page` is the first address that any test loads.
    pub fn adopt(workspace: &Workspace, launch: &Launch, suite: &Suite, first_page: &str) -> Result<Self> {
        let mut theirs =
            Url::parse(suite.base_url.as_deref().unwrap_or(first_page)).context("`baseURL` is no address")?;
        theirs.set_query(None);
        theirs.set_fragment(None);
        let app = site::plan(workspace, &Config::load(workspace)?, launch.mode, launch.url.as_deref())?;
        if app.mode != Some(Mode::Static) || launch.mode.is_some() || Manifest::exists(workspace) || !theirs.has_host()
        {
            let ours = Url::parse(&app.url.unwrap_or_else(|| format!("http://{APP_HOST}/")))?;
            return Ok(Self { theirs, ours, note: None });
        }
        let url = without_login(theirs.as_str()).context("`baseURL` is no web address")?;
        let lines: Vec<_> = suite.servers.iter().map(|server| command_line(workspace, server)).collect();
        let serve = match lines.as_slice() {
            [] => None,
            [only] => Some(only.clone()),
            several => Some(several.iter().map(|line| format!("({line}) & ")).collect::<String>() + "wait"),
        };
        let settings: Vec<_> =
            serve.iter().map(|serve| ("serve", serve.as_str())).chain([("url", url.as_str())]).collect();
        Config::set(workspace, "app", &settings)?;
        let note = format!("{CONFIG} now has the suite's server under [app], at {url}");
        Ok(Self { ours: theirs.clone(), theirs, note: Some(note) })
    }

    /// An address on the app's origin as its path, which holds wherever the app is served.
    pub fn local(&self, address: &str) -> String {
        match Url::parse(address) {
            Ok(url) if url.origin() == self.theirs.origin() => url[Position::BeforePath..].to_owned(),
            _ => address.to_owned(),
        }
    }

    /// Whether a path is that of the page which states load first by default.
    pub fn is_entry(&self, path: &str, entry: Option<&str>) -> bool {
        let page =
            |path: &str| self.ours.join(path).ok().map(|url| url.as_str().trim_end_matches("index.html").to_owned());
        page(path) == page(entry.unwrap_or_default())
    }

    pub fn move_login(&self, login: &mut Login) {
        let [theirs, ours] = [&self.theirs, &self.ours].map(|url| url.origin().ascii_serialization());
        login
            .origins
            .iter_mut()
            .filter(|saved| saved.origin == theirs)
            .for_each(|saved| saved.origin.clone_from(&ours));
        for cookie in login.cookies.iter_mut().filter(|cookie| cookie.domain.as_deref() == self.theirs.host_str()) {
            cookie.domain = self.ours.host_str().map(String::from);
        }
    }
}

/// A variable with a telling name is left for the user to set.
fn command_line(workspace: &Workspace, Server { command, folder, env }: &Server) -> String {
    let folder = Some(workspace.relative(folder)).filter(|folder| !folder.is_empty());
    let settings =
        env.iter().filter(|(name, _)| !is_telling(name)).map(|(name, value)| format!("export {name}={}", word(value)));
    let parts = folder.map(|folder| format!("cd {}", word(&folder))).into_iter().chain(settings);
    parts.chain([command.clone()]).collect::<Vec<_>>().join(" && ")
}
