//! `capture`, `init`, `record` and `explore`, through the real binary and a real Chrome.

mod authoring;
mod builds;
mod faults;
mod input;
mod machines;
mod pages;
mod sealed;
mod secrets;
mod servers;
mod sources;
mod stand_ins;
mod steps;

use serde_json::Value;
use tracepin_tests::{Run, Workspace};

const TRACES: &str = ".lab/characterize/traces";
const CAPTURE: [&str; 3] = ["capture", "--bundle=public/bundle.js", "--json"];
/// For tests in which a step is meant to time out.
const IMPATIENT: &str = "[limits]\nstep_seconds = 15\n";

fn capture(workspace: &Workspace) -> Run {
    workspace.run(&CAPTURE)
}

/// The snapshots of a capture that must succeed.
#[track_caller]
fn snapshots(workspace: &Workspace) -> Value {
    capture(workspace).exits(0).json()["snapshots"].take()
}

/// The records of one type in a state's trace.
fn records(workspace: &Workspace, state: &str, kind: &str) -> Vec<Value> {
    let trace = workspace.read(&format!("{TRACES}/{state}.jsonl"));
    let lines = trace.lines().filter(|line| line.starts_with(&format!("{{\"type\":\"{kind}\"")));
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The keys of the scripts that a state loaded as bundles.
fn bundle_keys(workspace: &Workspace, state: &str) -> Vec<String> {
    let bundles = records(workspace, state, "script").into_iter().filter(|script| script["firstFunction"].is_u64());
    let mut keys: Vec<_> = bundles.map(|script| script["key"].as_str().unwrap().to_owned()).collect();
    keys.sort();
    keys
}

/// Has capture run `script` in Node as the app's server. Its first argument is the port.
fn serve_with(workspace: &Workspace, script: &str) {
    let port = free_port();
    workspace.write("server.mjs", script);
    workspace
        .write("tracepin.toml", format!("[app]\nserve = 'node server.mjs {port}'\nurl = 'http://127.0.0.1:{port}/'"));
}

fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
