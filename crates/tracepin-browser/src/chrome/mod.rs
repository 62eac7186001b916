//! Finds and starts Chrome. Nothing outside this module knows its protocol.

mod accessibility;
mod connection;
mod context;
mod input;
mod intercept;
mod pace;
mod relay;
mod remote;
mod traffic;
mod window;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail};
use camino::Utf8Path;
use connection::Client;
pub use context::{Context, Observed, Setup};
pub use input::Point;
pub use pace::{Pacer, STILL, frames_in};
use serde_json::json;
use tracepin_process::{Ending, Fault, Process, is_root};
pub use window::{Kind, Window};

const USUAL_PLACES: [&str; 9] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/opt/google/chrome/chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "microsoft-edge",
];

const WINDOWS_PLACES: [&str; 3] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];

const FLAGS: [&str; 25] = [
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--force-color-profile=srgb",
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-extensions",
    "--disable-breakpad",
    "--disable-sync",
    "--disable-popup-blocking",
    "--disable-ipc-flooding-protection",
    // States run side by side, and none of them is in the background.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // Keeps every frame in its page's session, where it gets the recorder before it starts.
    "--disable-site-isolation-trials",
    // A page that comes back from this cache would resume a tape that has ended.
    "--disable-back-forward-cache",
    // The omnibox features and the spare renderer start processes in each context. The local network
    // checks take a rewritten page for a public one, and would cut it off from its own dev server.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,\
     IsolateSandboxedIframes,LocalNetworkAccessChecks,Translate,MediaRouter,OptimizationHints,PaintHolding",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Display {
    Headless,
    Visible,
}

pub struct Browser {
    client: Client,
    /// Raised when Chrome has ended or hangs.
    pub gone: Fault,
    /// The origin of an app that only this machine can reach, whose requests are made from here.
    relayed: Option<String>,
    /// None for a Chrome that runs elsewhere.
    process: Option<Process>,
}

/// The program that the user named, or else the first that is found in the usual places.
pub fn find(named: Option<&Utf8Path>) -> Result<PathBuf> {
    match named.filter(|named| !named.as_str().is_empty()) {
        Some(named) => which::which(named).map_err(|_| {
            anyhow!("there is no Chrome at {named}\nhelp: set --chrome or $CHROME to the Chrome or Chromium program")
        }),
        None => usual_places().find_map(|place| which::which(place).ok()).context(
            "Chrome was not found\nhelp: install Chrome or Chromium (`apt-get install chromium`), or name it with \
             --chrome or $CHROME",
        ),
    }
}

fn usual_places() -> impl Iterator<Item = PathBuf> {
    let installed = WINDOWS_PLACES.into_iter().flat_map(|place| {
        let folders = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].into_iter().filter_map(std::env::var_os);
        folders.map(move |folder| Path::new(&folder).join(place))
    });
    USUAL_PLACES.into_iter().map(PathBuf::from).chain(installed)
}

impl Browser {
    async fn attach(endpoint: &str) -> Result<Self> {
        let gone = Fault::default();
        let client = Client::connect(endpoint, gone.clone()).await?;
        let attach = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
        client.call("Target.setAutoAttach", attach).await?;
        Ok(Self { client, gone, relayed: None, process: None })
    }

    pub async fn launch(program: &Path, display: Display, limit: Duration) -> Result<Self> {
        let mut process = Process::spawn(Ending::AtOnce, |folder| command(program, display, folder))
            .with_context(|| format!("could not start {}", program.display()))?;
        let connect = async { Self::attach(&endpoint(&mut process).await?).await };
        let cause = match tokio::time::timeout(limit, connect).await {
            Ok(Ok(browser)) => return Ok(Self { process: Some(process), ..browser }),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("it did not answer within {}s", limit.as_secs()),
        };
        let help = match display {
            Display::Headless => "check that it is Chrome or Chromium, or name another with --chrome",
            Display::Visible => "this command opens a window, so it needs a display",
        };
        bail!("could not start {}: {cause}{}\nhelp: {help}", program.display(), process.last_words())
    }
}

fn command(program: &Path, display: Display, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.args(FLAGS).arg(format!("--user-data-dir={}", folder.join("profile").display()));
    if display == Display::Headless {
        command.args(["--headless=new", "--hide-scrollbars"]);
    } else {
        command.arg("--window-size=1024,920");
    }
    // A crash dump holds the page's memory, and would be kept in the user's own profile.
    command.env("BREAKPAD_DUMP_LOCATION", folder);
    // Chrome's sandbox refuses root.
    if is_root() {
        command.arg("--no-sandbox");
    }
    // A killed Chrome leaves a socket in $TMPDIR, whose whole path must fit in about 100 bytes.
    if folder.as_os_str().len() < 50 {
        command.env("TMPDIR", folder);
    }
    command
}

async fn endpoint(process: &mut Process) -> Result<String> {
    loop {
        let output = process.output();
        let line = output.split_once("DevTools listening on ").and_then(|(_, rest)| rest.split_once('\n'));
        if let Some((url, _)) = line {
            return Ok(url.trim().to_owned());
        }
        if let Some(status) = process.exit_status() {
            bail!("it ended with {status}");
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
