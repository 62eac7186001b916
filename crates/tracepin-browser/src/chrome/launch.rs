//! Finds and starts Chrome.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use camino::Utf8Path;
use tracepin_process::{Process, is_root};

/// Where the browser finds an app that tracepin serves. It ends up in recordings, so it is the same in every run.
/// Nothing listens there: each request is answered through the protocol.
pub const APP_HOST: &str = "127.0.0.1:24173";
/// The proxy of a context that must reach no server. No such name can exist.
pub(super) const NO_PROXY: &str = "sealed.invalid";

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

const FLAGS: [&str; 26] = [
    "--remote-debugging-port=0",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--force-color-profile=srgb",
    "--disable-gpu",
    // It would follow the real clock.
    "--disable-smooth-scrolling",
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
    // Deferring tasks would have every key wait for a real frame.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,\
     IsolateSandboxedIframes,LocalNetworkAccessChecks,Translate,MediaRouter,OptimizationHints,PaintHolding,\
     DeferRendererTasksAfterInput",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Display {
    Headless,
    Visible,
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

pub(super) fn command(program: &Path, display: Display, owns_app_host: bool, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.args(FLAGS).arg(format!("--user-data-dir={}", folder.join("profile").display()));
    // What slips past the protocol, such as a check for a newer service worker, must find nobody else at that port.
    let unreachable = if owns_app_host { format!(", MAP {APP_HOST} ~NOTFOUND") } else { String::new() };
    command.arg(format!("--host-resolver-rules=MAP {NO_PROXY} ~NOTFOUND{unreachable}"));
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

/// The address of its debugging port.
pub(super) async fn endpoint(process: &mut Process) -> Result<String> {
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
