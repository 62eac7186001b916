//! Runs the user's build and server commands.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_process::{Ending, Process, shell};
use url::Url;

use crate::text::decode;

const POLL: Duration = Duration::from_millis(25);

pub async fn run(workspace: &Workspace, line: &str) -> Result<()> {
    let mut process = spawn(workspace, line)?;
    process.close_input();
    loop {
        match process.exit_status() {
            Some(status) if status.success() => return Ok(()),
            Some(status) => bail!("`{line}` failed with {status}{}\nhelp: fix the build", process.last_words()),
            None => tokio::time::sleep(POLL).await,
        }
    }
}

/// Starts the command, if there is one, and waits for an answer from `url`.
pub async fn serve(workspace: &Workspace, line: Option<&str>, url: &Url, limit: Duration) -> Result<Option<Process>> {
    let mut process = match (line, is_listening(url, limit).await) {
        // It could be serving an older build.
        (Some(line), true) => {
            bail!("something already listens at {url}\nhelp: stop it, so that `{line}` can serve there")
        }
        (Some(line), false) => Some(spawn(workspace, line)?),
        (None, true) => None,
        (None, false) => {
            bail!("nothing listens at {url}\nhelp: start the server, or set `serve` under [app] in {CONFIG}")
        }
    };
    let wait = async {
        while !answers(url, limit).await {
            // A command that succeeds may have left its server in the background.
            if let Some(status) = process.as_mut().and_then(Process::exit_status).filter(|status| !status.success()) {
                return Some(status);
            }
            tokio::time::sleep(POLL).await;
        }
        None
    };
    let outcome = tokio::time::timeout(limit, wait).await;
    let output = process.as_ref().map(Process::last_words).unwrap_or_default();
    match outcome {
        Ok(None) => Ok(process),
        Ok(Some(status)) => bail!("`{}` ended with {status}{output}\nhelp: fix the command", line.unwrap_or_default()),
        Err(_) => bail!(
            "{url} did not answer within {}s{output}\nhelp: check the address, or raise `start_seconds` under [limits] \
             in {CONFIG}",
            limit.as_secs()
        ),
    }
}

/// Runs a line as a script of `package.json` would run, with the project's programs on the path.
fn spawn(workspace: &Workspace, line: &str) -> Result<Process> {
    let programs = workspace.root().ancestors().map(|folder| folder.join("node_modules/.bin").into_std_path_buf());
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths(programs.chain(std::env::split_paths(&inherited))).unwrap_or(inherited);
    let process = Process::spawn(Ending::Politely, |_| {
        let mut command = shell(line);
        command.current_dir(workspace.root()).env("PATH", path).env("BROWSER", "none").env("NO_COLOR", "1");
        command
    });
    process.with_context(|| format!("could not run `{line}`"))
}

async fn is_listening(url: &Url, limit: Duration) -> bool {
    let address = format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or(80));
    matches!(tokio::time::timeout(limit, tokio::net::TcpStream::connect(address)).await, Ok(Ok(_)))
}

async fn answers(url: &Url, limit: Duration) -> bool {
    if url.scheme() == "https" {
        return is_listening(url, limit).await;
    }
    // A redirect to a TLS login page cannot be followed here, but is an answer.
    get(url).await.map_or_else(|error| error.is_redirect() || error.url().is_some_and(|last| last != url), |_| true)
}

pub async fn get(url: &Url) -> reqwest::Result<reqwest::Response> {
    // Asked for HTML, a dev server would answer a missing script with its index page.
    let accept =
        if url.path().ends_with('/') || url.path().ends_with(".html") { "text/html" } else { "text/javascript" };
    reqwest::Client::builder()
        .no_proxy()
        .build()?
        .get(url.clone())
        .header(ACCEPT, format!("{accept}, */*;q=0.1"))
        .send()
        .await
}

pub async fn text(url: &Url) -> Result<Option<String>> {
    if url.scheme() == "https" {
        return text_over_tls(url).await;
    }
    let response = get(url).await?;
    if response.status() == reqwest::StatusCode::NOT_FOUND {
        return Ok(None);
    }
    let content_type =
        response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or("").to_owned();
    Ok(Some(decode(&response.error_for_status()?.bytes().await?, &content_type)))
}

/// The binary has no TLS of its own; `curl` has the system's certificates and proxy settings too.
async fn text_over_tls(url: &Url) -> Result<Option<String>> {
    let mut curl = tokio::process::Command::new("curl");
    curl.args(["--silent", "--show-error", "--location", "--compressed", "--write-out", "%{http_code}", url.as_str()]);
    let output = curl.kill_on_drop(true).output().await.context("could not run curl, which fetches https addresses")?;
    match output.stdout.split_last_chunk::<3>() {
        Some((body, b"200")) if output.status.success() => Ok(Some(decode(body, ""))),
        Some((_, b"404")) => Ok(None),
        Some((_, status)) if output.status.success() => {
            bail!("the server answered {}", String::from_utf8_lossy(status))
        }
        _ => bail!("{}", String::from_utf8_lossy(&output.stderr).trim()),
    }
}
