//! Runs the user's build and server commands.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_process::{Ending, Process, shell};
use url::Url;

use crate::http;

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
    // The browser, or a later fetch, has more to say about a certificate.
    if url.scheme() == "https" {
        return is_listening(url, limit).await;
    }
    http::ask(url).await.is_ok()
}
