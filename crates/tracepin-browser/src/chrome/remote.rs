//! A Chrome that someone else started, on this machine or another.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tracepin_app::site;
use url::Url;

use super::Browser;

impl Browser {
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
        self.process.is_none()
    }

    /// To a Chrome elsewhere, `127.0.0.1` is its own machine. Its requests to such an app are made from here.
    pub fn reach(&mut self, app: &Url) {
        let is_hidden = self.is_remote() && site::is_loopback(app) && app.scheme() == "http";
        self.relayed = is_hidden.then(|| app.origin().ascii_serialization());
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
