//! Sealed runs, through the library: what counts as the same page, and what a run needs.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tracepin_capture::sealed::{self, Check, Code, Options, Outcome};
use tracepin_format::layout::{self, TRACES};
use tracepin_format::seals::Seals;
use tracepin_format::states::Step;
use tracepin_format::trace;
use tracepin_tests::{Run, Workspace};

use super::serve_with;

const BUNDLE: &str = "public/bundle.js";
const PIN: [&str; 3] = ["pin", "--bundle=public/bundle.js", "--json"];

fn opened(workspace: &Workspace) -> layout::Workspace {
    layout::Workspace::open(workspace.root().try_into().unwrap()).unwrap()
}

/// Leaves only what users commit.
fn forget_traces(workspace: &Workspace) {
    for folder in ["traces", "cache"] {
        std::fs::remove_dir_all(workspace.path(&format!(".lab/characterize/{folder}"))).unwrap();
    }
}

fn committed(workspace: &Workspace) -> BTreeMap<String, Vec<u8>> {
    let is_kept = |file: &String| !["/traces/", "/reports/", "/cache/", "ledger"].iter().any(|it| file.contains(it));
    let files = workspace.files("").into_iter().filter(is_kept);
    files.map(|file| (file.clone(), std::fs::read(workspace.path(&file)).unwrap())).collect()
}

fn checks(workspace: &Workspace) -> Vec<Check> {
    sealed::check(&opened(workspace), &Options::default(), &|_, _| ()).unwrap()
}

/// Each difference of the last state, as `step where: recorded | replayed`.
fn differences(workspace: &Workspace) -> Vec<String> {
    let check = checks(workspace).pop().unwrap();
    assert_eq!(check.outcome == Outcome::Same, check.differences.is_empty(), "{check:#?}");
    let line = |it: &sealed::Difference| format!("{} {}: {} | {}", it.step, it.r#where, it.recorded, it.replayed);
    check.differences.iter().map(line).collect()
}

#[track_caller]
fn assert_has(lines: &[String], wanted: &[&str]) {
    for wanted in wanted {
        assert!(lines.iter().any(|line| line.contains(wanted)), "no difference has {wanted:?} in {lines:#?}");
    }
}

fn edited(workspace: &Workspace) -> Vec<String> {
    let all = sealed::edited(&opened(workspace), &Default::default()).unwrap().states;
    all.iter().flat_map(|edited| edited.files.iter().map(|file| format!("{}: {file}", edited.state))).collect()
}

/// Each line leaves a mark of another kind, with the value `V`.
const MARKS: &str = "
    const shadow = host.attachShadow({ mode: 'closed' });
    go.onclick = async function mark() {
      shadow.textContent = frames[0].document.body.textContent = field.value = document.title = location.hash = V;
      localStorage.kept = sessionStorage.kept = V;
      document.cookie = `kept=1; max-age=${V}00`;
      tall.scrollTop = V;
      field.focus();
      getSelection().setBaseAndExtent(words.firstChild, 0, words.firstChild, V);
      paint.getContext('2d').fillRect(0, 0, V, 1);
      words.animate({ opacity: [0, 1] }, V * 1000);
      indexedDB.open('notes').onupgradeneeded = (event) => event.target.result.createObjectStore('all').put([V], 'a');
      new Worker('worker.js').onmessage = ({ data }) => (answer.textContent = data + V);
      fetch('save', { method: 'POST', body: new Blob([V]) });
      alert(V);
      console.error('logged', V);
      navigator.clipboard.writeText(V).catch(() => {});
      Object.assign(document.createElement('a'), { href: URL.createObjectURL(new Blob([V])), download: 'a.txt' }).click();
      setTimeout(() => { throw new Error(`late ${V}`); }, 5000);
    };";

#[test]
fn a_scene_holds_all_that_can_be_observed_and_a_second_pin_changes_no_file() {
    let body = "<button id=go>Go</button><div id=host></div><iframe></iframe><input id=field><p id=words>Some words</p>
        <div id=tall style='height: 9px; overflow: auto'><p>Tall</div><canvas id=paint></canvas><p id=answer></p>";
    let workspace = Workspace::app(body, &format!("const V = 3; {MARKS}")).states(json!([
        { "id": "idle", "snapshot": "document.title" },
        { "id": "marked", "after": "idle", "steps": [{ "click": "#go" }, { "wait": 600000 }], "snapshot": "[V, Date.now()]" },
    ]));
    workspace.write(
        "public/worker.js",
        "setTimeout(() => postMessage(Math.random() + crypto.randomUUID() + Date.now()), 900)",
    );
    let first = workspace.run(&PIN).exits(0).json();
    assert_eq!((&first["capture"]["liveStates"], &first["capture"]["masked"]), (&json!(["idle", "marked"]), &json!(0)));
    let pinned = committed(&workspace);
    forget_traces(&workspace);
    let second = workspace.run(&PIN).exits(0).json();
    assert_eq!(second["capture"]["liveStates"], json!([]));
    let changed: Vec<_> =
        committed(&workspace).into_iter().filter(|(file, bytes)| pinned.get(file) != Some(bytes)).collect();
    assert_eq!(changed.iter().map(|(file, _)| file).collect::<Vec<_>>(), [""; 0]);
    let kept = Seals::captured(&opened(&workspace)).check("marked").unwrap().unwrap();
    assert_eq!((kept.outcome, kept.seal), (Outcome::Same, Seals::pinned(&opened(&workspace)).digest("marked")));

    workspace.edit(BUNDLE, "V = 3", "V = 4");
    let wanted = [
        r#"1 page #host > #shadow-root text: "3" | "4""#,
        r#"1 page body text: "3" | "4""#,
        r#"<input id="field"> value="4""#,
        "1 title",
        "1 address: {origin}/#3 | {origin}/#4",
        r#"1 localStorage "kept""#,
        r#"1 sessionStorage "kept""#,
        "kept=1; max-age=300 | kept=1; max-age=400",
        "scroll=0,4",
        r#"1 selection: "Som" | "Some""#,
        "1 page #paint",
        "1 animations",
        r#""a" = [3] | "a" = [4]"#,
        "2 page #answer text",
        "1 a request: POST /save 3 | POST /save 4",
        "1 a dialog: alert 3 | alert 4",
        "console.error: logged 4",
        "1 the clipboard: 3 | 4",
        "1 a download: a.txt from blob:(1 bytes",
        "2 an error: uncaught: Error: late 3 | uncaught: Error: late 4",
        "2 snapshot[0]: 3 | 4",
    ];
    assert_has(&differences(&workspace), &wanted);
}

const BEFORE: &str = r#"var state = {};
    go.onclick = function save() {
      out.innerHTML = '<ul class="b a" style="top: 0; left: 0"> <!-- x -->\n <li onclick="1">Saving  now</li> </ul>';
      var request = new XMLHttpRequest();
      request.open('POST', 'scores');
      request.setRequestHeader('x-level', '2');
      request.onloadend = function () { setTimeout(function () { out.textContent = state.text = 'Saved'; }, 300); };
      request.send('70');
    };"#;
const AFTER: &str = "var store = {};
    go.onclick = async function save() {
      const { list } = await import('./chunk.js');
      await fetch('new.json');
      out.replaceChildren(list('Saving'));
      await fetch('scores', { method: 'POST', headers: { 'X-Level': 2 }, body: 70 });
      await new Promise((resolve) => setTimeout(resolve, 300));
      out.textContent = store.text = 'Saved';
    };";
const CHUNK: &str = "export function list(text) {
      const ul = Object.assign(document.createElement('ul'), { className: 'a b' });
      Object.assign(ul.style, { left: '0px', top: '0px' });
      ul.appendChild(document.createElement('li')).append(text, ' now');
      return ul;
    }";

#[test]
fn an_honest_rewrite_shows_the_same_and_either_version_can_be_recorded_driven_and_accepted() {
    let steps = json!([{ "click": "#go" }, { "waitUntil": "state.text" }]);
    let workspace = Workspace::app("<button id=go>Go</button><div id=out></div>", BEFORE)
        .states(json!([{ "id": "a", "steps": steps, "snapshot": "state.text" }]));
    workspace.run(&PIN).exits(0);
    forget_traces(&workspace);
    workspace.write(BUNDLE, AFTER);
    workspace.write("public/chunk.js", CHUNK);
    workspace.write("public/new.json", "1");
    assert_eq!(edited(&workspace), [""; 0], "replay sees an edit to a bundle");
    let states = workspace.read(".lab/state-dag.json");
    workspace.write(".lab/state-dag.json", states.replace("state.text", "store.text"));
    assert_eq!(edited(&workspace), ["a: .lab/state-dag.json"]);
    let before = committed(&workspace);
    assert_eq!(differences(&workspace), [""; 0]);

    let (opened, aside) = (opened(&workspace), Workspace::with(&[]));
    let pinned = Seals::pinned(&opened).load("a").unwrap().unwrap();
    for (code, script) in [(Code::Stored, BEFORE), (Code::Today, AFTER)] {
        let traces = aside.root().try_into().unwrap();
        let recorded = sealed::record(&opened, &Options::default(), code, traces, &|_, _| ()).unwrap().remove(0);
        let places = |marks: &[sealed::Mark]| marks.iter().map(|mark| (mark.step, mark.scene)).collect::<Vec<_>>();
        assert_eq!((recorded.failure, places(&recorded.marks)), (None, places(&pinned.marks)));
        assert_eq!(recorded.marks == pinned.marks, code == Code::Stored);
        assert!(recorded.marks.is_sorted_by_key(|mark| mark.tapes[0]) && recorded.marks[3].tapes[0] > 0);
        let diverted = opened.divert(TRACES, traces.to_owned());
        let trace = trace::read(&trace::path(&diverted, "a")).unwrap();
        assert_eq!(trace::source(&diverted, &trace.scripts[0].sha256).unwrap(), script);
    }
    assert!(committed(&workspace) == before && workspace.files(TRACES).is_empty());

    // Only a second click shows this one.
    workspace.edit(BUNDLE, "list('Saving')", "list(store.text ?? 'Saving')");
    let found = sealed::with_chrome(&opened, &Options::default(), async |chrome| {
        let mut seen = Vec::new();
        for code in [Code::Stored, Code::Today] {
            let mut tour = chrome.tour("a", code).await?;
            tour.step(&Step::click("#go"), "").await?;
            seen.push(tour.seen(None));
            tour.close().await;
        }
        chrome.differences("a", &seen[0], &seen[1])
    });
    let found = found.unwrap().remove(0);
    assert_eq!((found.step, &*found.recorded, &*found.replayed), (3, r#""Saving now""#, r#""Saved now""#));

    // The page ends the same.
    workspace.edit(BUNDLE, "out.replaceChildren(list(store.text ?? 'Saving'))", "out.textContent = 'Saved'");
    workspace.edit(BUNDLE, "'X-Level': 2", "'X-Level': 3");
    assert_has(&differences(&workspace), &["1 page #out > ul", "POST /scores [content-type", "[x-level: 3] 70"]);
    assert!(sealed::accept(&opened, &Options::default(), "Quicker").unwrap().is_empty());
    assert_eq!(differences(&workspace), [""; 0]);

    workspace.edit(".lab/state-dag.json", "#go", "button");
    assert_eq!(checks(&workspace)[0].outcome, Outcome::EditedActions);
}

#[test]
fn how_it_looks_counts_and_how_it_is_written_does_not() {
    let image =
        |color| format!("<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9' style='background: {color}'/>");
    let body =
        "<link rel=stylesheet href=app.css><button id=buy>Buy</button><img src=logo.svg><input placeholder=Name>";
    let workspace = Workspace::app(body, "function main() {} main();").states(json!([{ "id": "a" }]));
    workspace.write("public/app.css", "button { color: white; background: navy }");
    workspace.write("public/logo.svg", image("red"));
    workspace.run(&PIN).exits(0);

    workspace.write("public/app.css", "#buy { background: navy }\n#buy { color: #fff }");
    std::fs::rename(workspace.path("public/logo.svg"), workspace.path("public/logo-1a.svg")).unwrap();
    workspace.edit("public/index.html", "logo.svg", "logo-1a.svg");
    assert_eq!(edited(&workspace), ["a: public/app.css", "a: public/index.html", "a: public/logo.svg"]);
    assert_eq!(differences(&workspace), [""; 0]);

    workspace.write("public/app.css", "button { color: white; background: navy } ::placeholder { color: red }");
    assert_has(&differences(&workspace), &["0 pixels"]);
    workspace.write("public/app.css", "button { color: white; background: white }");
    workspace.edit("public/index.html", "logo-1a.svg", "logo.svg");
    workspace.write("public/logo.svg", image("blue"));
    assert_has(&differences(&workspace), &["0 layout #buy background-color", "0 the asset /logo.svg"]);
}

/// Logs each request to `asked.txt`. Its socket answers one short message, and its poll is answered late.
const SERVER: &str = r#"import fs from 'node:fs'; import http from 'node:http'; import crypto from 'node:crypto';
import { text } from 'node:stream/consumers';
const [PASSWORD, TOKEN, COOKIE] = ['Wq7(HIDDEN)kilo', 'tok9HIDDEN81bb22', 'sid4HIDDEN2dddd'];
const proof = crypto.createHash('sha256').update(PASSWORD).digest('hex');
const server = http.createServer(async (request, response) => {
  const [body, { url, headers }] = [await text(request), request];
  fs.appendFileSync('asked.txt', `${url} ${body}\n`);
  const send = (type, content, more) => response.writeHead(200, { 'content-type': type, ...more }).end(content);
  if (url === '/') send('text/html', fs.readFileSync('public/index.html'));
  else if (url === '/bundle.js') send('text/javascript', fs.readFileSync('public/bundle.js'));
  else if (url.startsWith('/login') && body === proof) send('application/json', `{"id":"${TOKEN}"}`, { 'set-cookie': `sid=${COOKIE}` });
  else if (url === '/plan' && headers.authorization === TOKEN && headers.cookie === `sid=${COOKIE}`) send('text/plain', 'team');
  else if (url === '/news') response.writeHead(200, { 'content-type': 'text/event-stream' }).write('event: sale\ndata: today\n\n');
  else if (url === '/poll') setTimeout(send, 5500, 'text/plain', 'late');
  else response.writeHead(403).end();
}).listen(process.argv[2], '127.0.0.1');
server.on('upgrade', ({ headers }, socket) => {
  const key = crypto.createHash('sha1').update(headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11');
  socket.write(`HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${key.digest('base64')}\r\n\r\n`);
  socket.once('data', () => socket.write(Buffer.from('\x81\x04pong', 'latin1'))).on('error', () => {});
});"#;
const CLIENT: &str = "function show(text) { out.append(text + ' '); }
    fetch('/poll').then((response) => response.text()).then(show);
    go.onclick = async function logIn() {
      const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(secret.value));
      const body = [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, '0')).join('');
      const { id } = await (await fetch('/login?' + crypto.randomUUID(), { method: 'POST', body })).json();
      show(await (await fetch('/plan', { headers: { Authorization: id } })).text());
      show(document.cookie.length + btoa(id + secret.value).length);
      new EventSource('/news').addEventListener('sale', ({ data }) => show(data));
      const socket = new WebSocket('/live');
      socket.onopen = () => socket.send('ping ' + id);
      let said;
      socket.onmessage = async ({ data }) => (said = await data);
      socket.addEventListener('message', () => show(said));
    };";

#[test]
fn a_socket_that_fails_is_closed_when_it_tells_of_the_error() {
    let app = "var socket = new WebSocket('/nowhere');
        socket.onerror = socket.onclose = function note({ type }) { out.append(type + socket.readyState); };";
    let steps = json!([{ "waitUntil": "out.textContent.includes('close')" }]);
    let states = json!([{ "id": "a", "steps": steps, "snapshot": "out.textContent" }]);
    let report = Workspace::app("<p id=out></p>", app).states(states).run(&PIN).exits(0).json();
    assert_eq!(report["capture"]["snapshots"]["a"], "error3close3");
}

#[test]
fn a_login_runs_sealed_with_no_server_and_no_secret() {
    let is_all_there = "['team', 'today', 'pong', 'late'].every((word) => out.textContent.includes(word))";
    let steps = json!([{ "fill": "#secret", "text": "${env:SHOP_PASSWORD}" }, { "click": "#go" }]);
    let workspace = Workspace::app("<input id=secret type=password><button id=go>Go</button><p id=out>", CLIENT)
        .states(json!([
            { "id": "in", "steps": steps },
            { "id": "all", "after": "in", "steps": [{ "waitUntil": is_all_there }] },
        ]));
    serve_with(&workspace, SERVER);
    let with_password = |args: &[&str]| Run::of(workspace.command(args).env("SHOP_PASSWORD", "Wq7(HIDDEN)kilo"));
    let report = with_password(&PIN).exits(0).json();
    let kinds: Vec<_> = report["capture"]["secrets"].as_object().unwrap().keys().collect();
    assert_eq!(kinds, ["cookie", "password", "token"]);
    assert_eq!(report["generate"]["divergences"], json!([]));
    let asked = workspace.read("asked.txt");
    let [login] = asked.lines().filter(|line| line.starts_with("/login")).collect::<Vec<_>>()[..] else {
        panic!("{asked}")
    };
    let proof = login.split(' ').next_back().unwrap();
    for file in workspace.files(".lab").iter().map(|file| workspace.path(".lab").join(file)) {
        let text = Run::of(std::process::Command::new("gzip").arg("-dcf").arg(&file)).exits(0).stdout;
        assert!(!text.contains("HIDDEN") && !text.contains(proof), "{file:?} has a secret");
    }

    let pinned = committed(&workspace);
    forget_traces(&workspace);
    workspace.run(&["capture"]).exits(0);
    assert_eq!(Seals::captured(&opened(&workspace)).digest("all"), Seals::pinned(&opened(&workspace)).digest("all"));
    workspace.edit(BUNDLE, "Authorization: id", "Authorization: 'Bearer ' + id");
    workspace.edit(BUNDLE, "'ping '", "'hello '");
    assert_has(&differences(&workspace), &["GET /plan [authorization: Bearer ", "/live is sent hello "]);
    let refused = sealed::accept(&opened(&workspace), &Options::default(), "Why").unwrap();
    assert!(refused.len() == 2 && refused[0].needs_new_answer);
    let failed: Value = workspace.run(&["capture", "--states=in", "--json"]).exits(1).says("--refresh").json();
    assert_eq!(failed["checks"][0]["outcome"]["kind"], "differs");
    workspace.write(BUNDLE, CLIENT);
    assert!(committed(&workspace) == pinned, "no server was asked, and no file has changed");

    workspace.edit(BUNDLE, "fetch('/poll')", "false && fetch('/poll')");
    with_password(&["capture", "--states=in", "--refresh"]).exits(0);
    let asked = workspace.read("asked.txt");
    let logins: Vec<_> = asked.lines().filter(|line| line.starts_with("/login")).collect();
    assert!(logins.len() == 2 && logins[0] != logins[1], "a new seed gives a new id: {logins:?}");
}

#[test]
fn what_two_sealed_runs_do_not_agree_on_is_masked_and_counted() {
    let bundle = "crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, true, ['encrypt'])
        .then((key) => crypto.subtle.exportKey('raw', key))
        .then(function show(bytes) { out.textContent = `Key ${new Uint32Array(bytes)[0]} of 1`; });";
    let workspace = Workspace::app("<p id=out>", bundle).states(json!([{ "id": "a" }]));
    workspace.run(&PIN).exits(0).says("Masked ");
    let check = checks(&workspace).remove(0);
    assert_eq!((check.outcome, check.masked > 0), (Outcome::Same, true));
    workspace.edit(BUNDLE, "of 1", "of 2");
    assert_has(&differences(&workspace), &["of 2"]);
}

#[test]
fn a_state_whose_snapshot_changes_nothing_is_ended_on_the_way_to_the_next() {
    let server = "import { appendFileSync, readFileSync } from 'node:fs';
        import { createServer } from 'node:http';
        createServer(({ url }, response) => {
          appendFileSync('asked.txt', `${url}\\n`);
          if (url === '/') response.setHeader('content-type', 'text/html');
          response.end(url === '/visit' ? '' : readFileSync(`public${url === '/' ? '/index.html' : url}`));
        }).listen(process.argv[2], '127.0.0.1');";
    let app = "var count = 0; fetch('/visit'); go.onclick = function () { go.textContent = ++count; };";
    let visits = |snapshot: &str| {
        let workspace = Workspace::app("<button id=go>Go</button>", app).states(json!([
            { "id": "one", "steps": [{ "click": "#go" }], "snapshot": snapshot },
            { "id": "two", "after": "one", "steps": [{ "click": "#go" }], "snapshot": "[count]" },
        ]));
        serve_with(&workspace, server);
        assert_eq!(super::snapshots(&workspace), json!({ "one": [1], "two": [2] }));
        workspace.read("asked.txt").matches("/visit").count()
    };
    assert_eq!(visits("[count]"), 1);
    assert_eq!(visits("[count++]"), 2);
}

#[test]
fn a_sealed_upload_tells_its_progress_as_the_live_one_did() {
    let app = "function log(text) { out.textContent += text + '; '; }
        function send(path, body, next) {
          var request = new XMLHttpRequest();
          request.upload.onprogress = function (event) { log(event.loaded + ' of ' + event.total); };
          request.upload.onerror = function () { log('not sent'); };
          request.upload.addEventListener('load', function () { Promise.resolve('sent').then(log); });
          request.upload.addEventListener('loadend', function () { out.title += request.readyState; });
          request.onloadend = function () { log(request.status); next(); };
          request.open('POST', path);
          request.send(body);
        }
        go.onclick = function () {
          send('save', new FormData(form), function () { send('cut', 'héllo', function () { out.id = 'done'; }); });
        };";
    let body =
        "<meta charset=utf-8><form id=form><textarea name='\"é'>a\nb</textarea><input type=file name=notes></form>
        <button id=go>Send</button><p id=out></p>";
    let steps = json!([{ "upload": "input", "files": ["notes.txt"] }, { "click": "#go" }, { "waitFor": "#done" }]);
    let workspace = Workspace::app(body, app)
        .states(json!([{ "id": "sent", "steps": steps, "snapshot": "done.textContent + done.title" }]));
    workspace.write("notes.txt", "x".repeat(5000));
    let server = "import { readFileSync } from 'node:fs'; import { createServer } from 'node:http';
        createServer((request, response) => request.resume().on('end', () => {
            const { url, method } = request;
            if (url === '/cut') return request.socket.destroy();
            if (method === 'POST' || url === '/favicon.ico') return response.end();
            response.setHeader('content-type', url === '/' ? 'text/html' : 'text/javascript');
            response.end(readFileSync(url === '/' ? 'public/index.html' : `public${url}`));
        })).listen(process.argv[2], '127.0.0.1');";
    serve_with(&workspace, server);
    workspace.write("tracepin.toml", workspace.read("tracepin.toml") + "\nroot = 'public'");
    let pinned = workspace.run(&PIN).exits(0);
    assert!(!pinned.stderr.contains("warning"), "{}", pinned.stderr);
    assert_eq!(pinned.json()["capture"]["snapshots"]["sent"], "5280 of 5280; sent; 200; 6 of 6; sent; 0; 11");

    workspace.edit(BUNDLE, "event.loaded + ' of '", "event.loaded + ' to '");
    workspace.run(&["verify"]).exits(1).says("CHANGE send>request.upload.onprogress");
}

#[test]
fn a_form_that_is_sent_to_a_folder_of_files_is_warned_of() {
    let form = "<form method=post action=save><button id=go>Go</button></form>";
    let states = json!([{ "id": "a", "steps": [{ "click": "#go" }] }]);
    let workspace = Workspace::app(form, "go.onclick = function check() {};").states(states);
    workspace.run(&["capture", "--bundle=public/bundle.js"]).exits(0).says("no server takes POST /save");
}

#[test]
fn a_worker_may_close_together_with_one_that_it_has_made() {
    let app = "go.onclick = function start() {
          new Worker('outer.js').onmessage = function hear({ data }) { out.append(data); };
        };";
    // Chrome loses one such worker in two or three.
    let steps = vec![json!({ "click": "#go" }); 5];
    let states = json!([{ "id": "a", "steps": steps, "snapshot": "out.textContent" }]);
    let workspace = Workspace::app("<button id=go>Go</button><p id=out></p>", app).states(states);
    workspace
        .write("public/outer.js", "new Worker('inner.js').onmessage = ({ data }) => { postMessage(data); close(); };");
    workspace.write("public/inner.js", "postMessage(7); close();");
    let report = workspace.run(&["capture", "--bundle=public/bundle.js", "--json"]).exits(0).json();
    assert_eq!(report["snapshots"]["a"], "77777");
}

#[test]
fn a_worker_may_be_terminated_before_it_starts_or_while_it_works() {
    let app = "go.onclick = function start() {
          new Worker('worker.js').terminate();
          var worker = new Worker('worker.js');
          worker.onmessage = function hear({ data }) { out.append(data); worker.terminate(); };
          worker.postMessage(0);
        };";
    let states = json!([{ "id": "a", "steps": [{ "click": "#go" }], "snapshot": "out.textContent" }]);
    let workspace = Workspace::app("<button id=go>Go</button><p id=out></p>", app).states(states);
    workspace.write("public/worker.js", "onmessage = function () { postMessage('started'); for (;;); };");
    let report = workspace.run(&["capture", "--bundle=public/bundle.js", "--json"]).exits(0).json();
    assert_eq!(report["snapshots"]["a"], "started");
}
