//! More than one machine: a Chrome that runs elsewhere, and shards.

use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tracepin_tests::Workspace;
use tracepin_tests::process::{signal, wait_until};

use super::{CAPTURE, TRACES, free_port, serve_with};

/// A Chrome that resolves no address, so it can no more reach the app than one on another machine could.
struct Elsewhere {
    chrome: Child,
    profile: Workspace,
}

impl Elsewhere {
    fn start() -> Self {
        let profile = Workspace::with(&[]);
        let script = r#"exec "${CHROME:-$(command -v chromium || command -v chromium-browser || command -v google-chrome)}" \
            --headless=new --remote-debugging-port=0 --user-data-dir="$0" --host-resolver-rules='MAP * ~NOTFOUND' \
            --no-first-run --disable-gpu --disable-background-networking --disable-component-update --disable-sync \
            $([ "$(id -u)" = 0 ] && echo --no-sandbox) about:blank"#;
        let chrome = Command::new("sh").args(["-c", script]).arg(profile.root()).stderr(Stdio::null()).spawn().unwrap();
        Self { chrome, profile }
    }

    /// Its `http:` and `ws:` addresses.
    fn addresses(&self) -> [String; 2] {
        let read = || std::fs::read_to_string(self.profile.path("DevToolsActivePort")).unwrap_or_default();
        wait_until("Chrome listens", || read().contains("/devtools/"));
        let text = read();
        let (port, path) = text.split_once('\n').unwrap();
        [format!("http://127.0.0.1:{port}"), format!("ws://127.0.0.1:{port}{path}")]
    }
}

impl Drop for Elsewhere {
    fn drop(&mut self) {
        signal("TERM", &self.chrome.id().to_string());
        let _ = self.chrome.wait();
    }
}

const SERVER: &str =
    "import fs from 'node:fs'; import http from 'node:http'; import { text } from 'node:stream/consumers';
http.createServer(async (request, response) => {
  const send = (type, body) => response.writeHead(200, { 'content-type': type }).end(body);
  if (request.url === '/') response.writeHead(302, { location: '/index.html', 'set-cookie': 'a=1' }).end();
  else if (request.url === '/name.txt') send('text/plain', `${request.headers.cookie} ${await text(request)}`);
  else send(request.url.endsWith('.js') ? 'text/javascript' : 'text/html', fs.readFileSync('public' + request.url));
}).listen(process.argv[2], '127.0.0.1');";

#[test]
fn a_chrome_elsewhere_records_an_app_that_only_this_machine_reaches() {
    let bundle = "function show(name) { document.title = name; }
        fetch('name.txt', location.search ? {} : { method: 'POST', body: 'Ada' }).then((r) => r.text()).then(show);";
    let state = json!({ "id": "a", "steps": [{ "waitUntil": "document.title" }], "snapshot": "document.title" });
    let (workspace, mut elsewhere) = (Workspace::app("", bundle), Elsewhere::start());
    let [http, ws] = elsewhere.addresses();
    let with = |command, address: &str| {
        workspace.run(&[
            command,
            "--bundle=public/bundle.js",
            "--chrome=absent",
            "--refresh",
            "--json",
            "--browser-url",
            address,
        ])
    };

    workspace.write("public/name.txt", "Grace");
    workspace.write(".lab/state-dag.json", json!({ "entry": "index.html?get", "states": [state] }).to_string());
    assert_eq!(with("pin", &http).exits(0).json()["capture"]["snapshots"]["a"], "Grace");

    workspace.write(".lab/state-dag.json", json!({ "states": [state] }).to_string());
    serve_with(&workspace, SERVER);
    assert_eq!(with("capture", &ws).exits(0).json()["snapshots"]["a"], "a=1 Ada");
    assert!(elsewhere.chrome.try_wait().unwrap().is_none(), "it is not ours to end");

    let run = with("capture", &format!("ws://127.0.0.1:{}/?token=hunter2", free_port())).exits(2);
    assert!(!run.says("could not connect to a Chrome").stderr.contains("hunter2"));
    with("capture", "9222").exits(2).says("write it as http://");
}

#[test]
fn shards_share_out_the_states_by_cost() {
    let long = json!({ "id": "long", "steps": vec![json!({ "eval": "1" }); 12], "snapshot": "main()" });
    let workspace =
        Workspace::app("", "function main() { return 1; } main();").states(json!([{ "id": "a" }, long, { "id": "b" }]));
    let completed = |flags: &[&str]| -> Value {
        workspace.run(&[&CAPTURE, flags].concat()).exits(0).json()["completedStates"].take()
    };
    assert_eq!(completed(&["--shard=1/2", "--dry-run"]), json!(["long"]));
    assert!(!workspace.files(TRACES).iter().any(|file| file.ends_with(".jsonl")));
    assert_eq!(completed(&["--shard=1/2"]), json!(["long"]));
    assert_eq!(completed(&["--shard=2/2"]), json!(["a", "b"]));
    assert_eq!(completed(&["--shard=4/4"]), json!([]));

    workspace.run(&["generate-replay"]).exits(0);
    let cases = workspace.run(&["replay", "--json"]).exits(0).json()["cases"].to_string();
    assert!(["state:a", "state:long", "state:b"].iter().all(|state| cases.contains(state)), "{cases}");
}
