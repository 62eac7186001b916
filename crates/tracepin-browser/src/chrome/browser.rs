//! A Chrome: one that tracepin starts, or one that someone else started, on this machine or another.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use chromiumoxide::cdp::browser_protocol::fetch::{self, RequestPattern};
use chromiumoxide::cdp::browser_protocol::network::ResourceType;
use tracepin_app::site;
use tracepin_process::{Ending, Fault, Process, Reserve, Warm};
use url::Url;

use super::connection::Client;
use super::launch::{self, Display};
use super::targets::attach_to;

static IDLE: Reserve<Started> = Reserve::closed();

pub struct Browser {
    pub(super) client: Client,
    /// Raised when Chrome has ended or hangs.
    pub gone: Fault,
    /// None for a Chrome that runs elsewhere.
    started: Option<Started>,
}

struct Started {
    process: Process,
    /// The arguments of [`Browser::launch`] that its flags depend on.
    how: (PathBuf, Display, bool),
}

impl Browser {
    /// From now on, Chrome outlives its session. Each visit has a context of its own, so nothing carries over.
    pub fn keep_warm() -> Warm {
        IDLE.open()
    }

    /// `owns_app_host` is false if the user's own server is at [`launch::APP_HOST`], or may be.
    pub async fn launch(program: &Path, display: Display, owns_app_host: bool, limit: Duration) -> Result<Self> {
        let how = (program.to_owned(), display, owns_app_host);
        let mut idle = IDLE.take(|started| started.how == how).map(|started| started.process);
        let command = |folder: &Path| launch::command(program, display, owns_app_host, folder);
        let mut process = match idle.take_if(|process| process.exit_status().is_none()) {
            Some(process) => process,
            None => Process::spawn(Ending::AtOnce, command)
                .with_context(|| format!("could not start {}", program.display()))?,
        };
        let connect = async { Self::attach(&launch::endpoint(&mut process).await?).await };
        let cause = match tokio::time::timeout(limit, connect).await {
            Ok(Ok(mut browser)) => {
                browser.started = Some(Started { process, how });
                return Ok(browser);
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("it did not answer within {}s", limit.as_secs()),
        };
        let help = match display {
            Display::Headless => "check that it is Chrome or Chromium, or name another with --chrome",
            Display::Visible => "this command opens a window, so it needs a display",
        };
        bail!("could not start {}: {cause}{}\nhelp: {help}", program.display(), process.last_words())
    }

    /// `address` is the debugging port, as `http://host:9222`, or the `ws://` address that Chrome prints.
    pub async fn connect(address: &str, limit: Duration) -> Result<Self> {
        let url = Url::parse(address).ok().filter(Url::has_host);
        let url = url.context("--browser-url is not an address\nhelp: write it as http://127.0.0.1:9222")?;
        if !matches!(url.scheme(), "http" | "ws") {
            bail!("--browser-url must start with http:// or ws://\nhelp: reach a Chrome behind TLS through a tunnel");
        }
        let connect = async { Self::attach(&endpoint(&url).await?).await };
        let silent = |_| anyhow!("it did not answer within {}s", limit.as_secs());
        // The path and the query may hold a key to the browser.
        tokio::time::timeout(limit, connect).await.map_err(silent).flatten().map_err(|error| {
            anyhow!(
                "could not connect to a Chrome at {}: {}\nhelp: start it with --remote-debugging-port and a \
                 --user-data-dir of its own",
                url.origin().ascii_serialization(),
                error.root_cause()
            )
        })
    }

    pub fn is_remote(&self) -> bool {
        self.started.is_none()
    }

    async fn attach(endpoint: &str) -> Result<Self> {
        let gone = Fault::default();
        let client = Client::connect(endpoint, gone.clone()).await?;
        client.call(attach_to(&["page", "shared_worker"])).await?;
        let scripts_of_workers = RequestPattern::builder().resource_type(ResourceType::Other).build();
        client.call(fetch::EnableParams::builder().pattern(scripts_of_workers).build()).await?;
        Ok(Self { client, gone, started: None })
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if let Some(started) = self.started.take_if(|_| self.gone.check().is_ok()) {
            IDLE.put(started);
        }
    }
}

async fn endpoint(url: &Url) -> Result<String> {
    if url.scheme() == "ws" {
        return Ok(url.to_string());
    }
    let mut version = url.join("/json/version")?;
    version.set_query(url.query());
    let text = site::text(&version).await?.unwrap_or_default();
    let version: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
    version["webSocketDebuggerUrl"].as_str().map(Into::into).context("what listens there is no debugging port")
}
