//! States without typing JSON: `init`, `record` and `explore`.

use serde_json::json;
use tracepin_tests::screen::Screen;
use tracepin_tests::{Run, Workspace};

use super::{CAPTURE, serve_with, snapshots};

const STATES: &str = ".lab/state-dag.json";

#[test]
fn init_is_enough_for_a_capture_and_overwrites_nothing() {
    let workspace =
        Workspace::app("<title>Shop</title><script src=vendor/lib.js></script>", "function main() {} main();");
    workspace.write("public/vendor/lib.js", "");
    workspace.write(".gitignore", "node_modules");
    assert_eq!(workspace.run(&["init", "--json"]).exits(0).json()["bundles"], json!(["public/bundle.js"]));
    assert!(workspace.read(".gitignore").starts_with("node_modules\n\n# tracepin\n.lab/characterize/traces/\n"));
    assert_eq!(workspace.run(&["capture", "--json"]).exits(0).json()["snapshots"], json!({ "boot": "Shop" }));
    assert_eq!(workspace.run(&["init", "--json"]).exits(0).json()["written"], json!([]));
    Workspace::with(&[]).run(&["init"]).exits(2).says("found no Vite config");
}

#[test]
fn init_finds_the_scripts_of_later_pages_and_those_that_load_later() {
    let workspace = Workspace::with(&[
        (
            "index.html",
            "<a href=shop/PAY.HTML?step=1>Pay</a><a href='docs/api.html'>API</a><script src=js/app.js></script>",
        ),
        ("js/app.js", "new Worker('js/sum.js'); script.src = 'js/chart.js?v=2'; // Was in 'js/old.js'"),
        ("js/sum.js", "importScripts('add.js');"),
        ("shop/PAY.HTML", "<a href=../index.html>Back</a><script src=pay.js></script>"),
        ("docs/api.html", "<script src=search.js></script>"),
    ]);
    for file in ["js/add.js", "js/chart.js", "js/old.js", "shop/pay.js", "docs/search.js"] {
        workspace.write(file, "");
    }
    let bundles = workspace.run(&["init", "--json"]).exits(0).json()["bundles"].take();
    assert_eq!(bundles, json!(["js/app.js", "js/sum.js", "js/chart.js", "shop/pay.js", "js/add.js"]));
}

#[test]
fn a_recorder_export_becomes_a_state() {
    let body = "<input id=passengers><input id=q type=password><select><option>a<option>b</select><button>Go</button>";
    let bundle = "onclick = (event) => setTimeout(() => {
        const lengths = [...document.querySelectorAll('input, select')].map((field) => field.value.length);
        document.title = [lengths, innerWidth, event.clientX - Math.floor(event.target.getBoundingClientRect().x)];
        event.target.remove();
    }, 500);";
    let workspace = Workspace::app(body, bundle);
    workspace.write(STATES, "{ \"root\": \"public\", \"states\": [\n// The first.\n{ \"id\": \"boot\" },\n] }");
    let export = json!({ "title": "Sign in", "steps": [
        { "type": "setViewport", "width": 800, "height": 600, "deviceScaleFactor": 1 },
        { "type": "navigate", "url": "http://localhost:3000/?access_token=k7Qw81ZZ0p", "assertedEvents": [] },
        { "type": "change", "value": "ada", "selectors": [["aria/User"], ["#passengers"]], "target": "main" },
        { "type": "keyDown", "key": "Tab" }, { "type": "keyUp", "key": "Tab" },
        { "type": "change", "value": "hunter2", "selectors": [["#q"]] },
        { "type": "change", "value": "b", "selectors": ["select"] },
        { "type": "click", "selectors": [["aria/Go[role=\"button\"]"]], "offsetX": 5, "offsetY": 1 },
        { "type": "waitForElement", "selectors": ["text/Go"], "visible": false },
    ] });
    workspace.write("flow.json", export.to_string());
    let record = ["record", "--state=in", "--from=flow.json"];
    workspace.run(&record).exits(0).says("set TRACEPIN_PASSWORD, TRACEPIN_TOKEN when");
    workspace.run(&record).exits(2).says("already a state");
    assert!(workspace.read(STATES).contains("// The first.") && !workspace.read(STATES).contains("hunter2"));
    assert!(!workspace.read(STATES).contains("k7Qw"));

    workspace.edit(STATES, "\"id\": \"in\"", "\"id\": \"in\", \"snapshot\": \"document.title\"");
    let secrets = [("TRACEPIN_PASSWORD", "long enough"), ("TRACEPIN_TOKEN", "k7Qw81ZZ0p")];
    let run = Run::of(workspace.command(&CAPTURE).envs(secrets)).exits(0);
    assert_eq!(run.json()["snapshots"]["in"], "3,11,1,800,5");

    workspace.write("flow.json", r#"{ "steps": [{ "type": "customStep" }] }"#);
    workspace.run(&["record", "--state=other", "--from=flow.json"]).exits(2).says("could not import step 1");
}

#[test]
fn record_turns_real_input_into_steps() {
    let body = "<style>body > * { position: fixed; top: 0; width: 300px; height: 100% }</style>
        <input name=user><input id=secret type=password style='left: 300px'><button id=b81723 style='left: 600px'>Sign in</button>";
    let bundle = "document.querySelector('button').onclick = () => { localStorage.setItem('user', 'ada'); document.cookie = 'sid=1'; document.title = 'welcome'; };
        requestAnimationFrame(() => setTimeout(() => { document.title = 'painted'; }, 500));";
    let (workspace, screen) = (Workspace::app(body, bundle).states(json!([{ "id": "boot" }])), Screen::start());
    let input = ["mousemove 150 500 click 1", "type ada", "key Tab", "type hunter2", "mousemove 750 500 click 1"];
    let expected = json!([
        { "click": "input[name=\"user\"]" },
        { "fill": "input[name=\"user\"]", "text": "ada" },
        { "press": "Tab" },
        { "fill": "#secret", "text": "${env:TRACEPIN_PASSWORD}" },
        { "click": "text=Sign in" },
    ]);
    let record = |args: &[&str], input| {
        screen.use_app(workspace.command(&[&["record", "--json"], args].concat()), input, "welcome").exits(0).json()
    };
    assert_eq!(record(&["--state=in"], &input)["steps"], expected);
    Run::of(workspace.command(&CAPTURE).env("TRACEPIN_PASSWORD", "hunter2")).exits(0);

    record(&["--state=saved", "--save-login=login.json"], &input[4..]);
    let snapshot = "document.cookie + localStorage.getItem('user')";
    let workspace = workspace.states(json!([{ "id": "saved", "login": "login.json", "snapshot": snapshot }]));
    assert_eq!(snapshots(&workspace)["saved"], "sid=1ada");
}

#[test]
fn explore_keeps_the_paths_that_ran_new_functions() {
    let body = "<button id=open>Open</button><input hidden>";
    let bundle = "const field = document.querySelector('input');
        document.getElementById('open').onclick = function open() { field.hidden = false; };
        field.onchange = function save() {};";
    let workspace = Workspace::app(body, bundle);
    let report = workspace.run(&["explore", "--bundle=public/bundle.js", "--seconds=20", "--json"]).exits(0).json();
    assert_eq!((&report["functionsBefore"], &report["functionsAfter"]), (&json!(0), &json!(2)));
    assert!(snapshots(&workspace).get("explored-1").is_some());
}

#[test]
fn explore_stays_on_this_machine_and_origin_and_writes_to_no_server() {
    let elsewhere = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    elsewhere.set_nonblocking(true).unwrap();
    let address = format!("http://{}/", elsewhere.local_addr().unwrap());
    let bundle = format!(
        "away.onclick = function leave() {{ location.href = '{address}'; }};
        wipe.onclick = function remove() {{ fetch('{address}', {{ method: 'POST' }}); }};"
    );
    let workspace = Workspace::app("<button id=away>Leave</button><button id=wipe>Delete</button>", &bundle);
    workspace.run(&["explore", "--bundle=public/bundle.js", "--seconds=10"]).exits(0).says("--allow-writes");
    // Chrome may connect ahead of a request, but must send none.
    for mut stream in elsewhere.incoming().map_while(Result::ok) {
        assert_eq!(std::io::Read::read(&mut stream, &mut [0]).unwrap_or(0), 0);
    }
    assert!(!workspace.path(STATES).exists(), "a step that leaves would leave again in a capture");

    // With no Chrome to start, nothing is contacted even if the refusal were lost.
    workspace.write(STATES, r#"{ "entry": "http://app.invalid/", "states": [{ "id": "a" }] }"#);
    workspace.run(&["explore", "--chrome=absent"]).exits(2).says("--allow-remote");
}

#[test]
fn explore_sends_no_socket_message_unless_it_may_write() {
    const SERVER: &str = r"import crypto from 'crypto'; import fs from 'fs'; import http from 'http';
    const server = http.createServer(({ url }, response) => {
      response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
      response.end(fs.readFileSync(url === '/bundle.js' ? 'public/bundle.js' : 'public/index.html'));
    }).listen(process.argv[2], '127.0.0.1');
    server.on('upgrade', ({ headers }, socket) => {
      const key = crypto.createHash('sha1').update(headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11');
      socket.write(`HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${key.digest('base64')}\r\n\r\n`);
      socket.on('data', (frame) => frame[0] === 0x81 && fs.writeFileSync('heard.txt', '')).on('error', () => {});
    });";
    let bundle = "const socket = new WebSocket('/live'), send = socket.send.bind(socket);
        socket.onopen = () => (wipe.hidden = false);
        wipe.onclick = function remove() { send('delete'); };";
    let workspace = Workspace::app("<button id=wipe hidden>Delete</button>", bundle)
        .states(json!([{ "id": "open", "steps": [{ "waitUntil": "!wipe.hidden" }] }]));
    serve_with(&workspace, SERVER);
    let explore = ["explore", "--bundle=public/bundle.js", "--seconds=6"];
    workspace.run(&explore).exits(0).says("--allow-writes");
    assert!(!workspace.path("heard.txt").exists());
    workspace.run(&[&explore[..], &["--allow-writes"]].concat()).exits(0);
    assert!(workspace.path("heard.txt").exists());
}
