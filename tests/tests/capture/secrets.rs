//! Secrets that only a server and the running page know.

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace};

use super::serve_with;

const SERVER: &str = r#"import fs from 'node:fs'; import http from 'node:http';
const page = `<meta name=csrf-token content=csrf4HIDDEN2aaaa><input type=password><button>Go</button>
  <script>var start = { card: 'card-HIDDEN-42', ticket: 'page4HIDDEN2bbbb', user: '${process.env.USER_NAME}' };</script><script src=bundle.js></script>`;
const replies = { '/': ['text/html', page], '/bundle.js': ['text/javascript', fs.readFileSync('bundle.js')] };
http.createServer((request, response) => {
  const [type, body] = replies[request.url] ?? ['application/json', '{"id":"late4HIDDEN2cccc"}'];
  response.writeHead(200, { 'content-type': type, 'set-cookie': 'sid=cookie4HIDDEN2dddd' }).end(body);
}).listen(process.argv[2], '127.0.0.1');"#;

/// The id is on the tape for a while before its use shows that it is a token.
const BUNDLE: &str = "var id, meta = document.querySelector('meta').content;
    fetch('/id').then((response) => response.json()).then(function keep(answer) { id = answer.id; });
    function headers() { return { Authorization: 'Bearer ' + id, 'X-Token': start.ticket, 'X-Api-Key': 'public4key2in2code', meta }; }
    document.querySelector('button').onclick = function send() {
      const body = [document.querySelector('input').value, document.cookie, start.user, start.card].join();
      fetch('/in', { method: 'POST', headers: headers(), body }).then(() => { document.title = 'sent'; });
    };";

#[test]
fn none_is_written_and_the_tests_pass() {
    let steps = json!([
        { "waitUntil": "Boolean(id)" }, { "wait": 300 },
        { "fill": "input", "text": "typed4HIDDEN2" }, { "click": "button" },
        { "waitUntil": "document.title || '${env:USER_NAME}' === ''" },
    ]);
    let states = json!({ "states": [{ "id": "a", "steps": steps, "snapshot": "[id, document.cookie]" }] });
    let workspace = Workspace::with(&[("bundle.js", BUNDLE), (".lab/state-dag.json", &states.to_string())]);
    serve_with(&workspace, SERVER);
    workspace.edit("tracepin.toml", "[app]", "[secrets]\npatterns = ['card-[A-Z]+-[0-9]+']\n[app]");
    let run = Run::of(workspace.command(&["pin", "--bundle=bundle.js", "--json"]).env("USER_NAME", "env4HIDDEN2eeee"));
    let report = run.exits(0).says("Replaced secrets in ").json();

    let kinds: Vec<_> = report["capture"]["secrets"].as_object().unwrap().keys().collect();
    assert_eq!(kinds, ["cookie", "env", "password", "pattern", "token"]);
    assert_eq!(report["generate"]["divergences"], json!([]));
    let functions = report["generate"]["functions"].as_array().unwrap();
    assert!(functions.iter().all(|function| function["status"] == "pinned"), "{functions:?}");
    for folder in [".lab/characterize", "tests"] {
        for file in workspace.files(folder) {
            let mut unzip = std::process::Command::new("gzip");
            let text = Run::of(unzip.arg("-dcf").arg(workspace.path(folder).join(&file))).exits(0).stdout;
            assert!(!text.contains("HIDDEN"), "{file} has a secret");
        }
    }
}

/// It lets in only a browser that has every secret. `/inbox` gives the same `id` to each state.
const STRICT_SERVER: &str = r#"import fs from 'node:fs'; import http from 'node:http'; import { text } from 'node:stream/consumers';
const real = JSON.parse(process.env.REAL);
const person = { name: real.field, age: 4711, note: real.pattern, contact: { mail: 'ada@shop.example' } };
http.createServer(async (request, response) => {
  const [body, { headers }, { pathname, searchParams }] = [await text(request), request, new URL(request.url, 'http://a')];
  const json = (value, more) => response.writeHead(200, { 'content-type': 'application/json', ...more }).end(JSON.stringify(value));
  const file = (type, name) => response.writeHead(200, { 'content-type': type }).end(fs.readFileSync(name));
  const has = (...cookies) => cookies.every((cookie) => headers.cookie?.includes(cookie));
  if (pathname === '/' && searchParams.get('token') === real.query) file('text/html', 'public/index.html');
  else if (pathname === '/bundle.js') file('text/javascript', 'public/bundle.js');
  else if (pathname === '/inbox') json({ id: real.id, person });
  else if (pathname === '/login' && body === [real.password, real.variable, real.stored].join() && has(real.saved))
    json({ refresh_token: real.token }, { 'set-cookie': `sid=${real.cookie}`, 'x-csrf-token': real.header });
  else if (pathname === '/plan' && headers.authorization === `Token ${real.id}` && has(real.cookie)) json('welcome');
  else response.writeHead(403).end();
}).listen(process.argv[2], '127.0.0.1');"#;

const LEAKY_APP: &str = "var seen = [location.search, localStorage.saved], inbox;
    function encodings(text) {
      const bytes = [...new TextEncoder().encode(text)];
      const hexadecimal = bytes.map((byte) => byte.toString(16).padStart(2, '0')).join('');
      return [text, encodeURIComponent(text), btoa(text), btoa('a' + text), bytes.join(), hexadecimal];
    }
    function spread() {
      const all = [...seen, document.cookie].flatMap(encodings);
      out.textContent = sessionStorage.all = all.join(' ');
      sessionStorage.reversed = [...out.textContent].reverse().join('');
      console.error(out.textContent);
    }
    oninput = function key(event) { sessionStorage.keys += event.data; };
    fetch('/inbox').then((response) => response.arrayBuffer()).then(function keep(bytes) {
      inbox = JSON.parse(new TextDecoder().decode(bytes));
      seen.push(inbox.person.name, inbox.person.note, `${inbox.person.age}`);
      spread();
    });
    go.onclick = async function logIn() {
      const response = await fetch('/login', { method: 'POST', body: [secret.value, user.value, localStorage.saved].join() });
      seen.push(secret.value, user.value, inbox.id, (await response.json()).refresh_token, response.headers.get('x-csrf-token'));
      document.title = await (await fetch('/plan', { headers: { Authorization: `Token ${inbox.id}` } })).json();
      spread();
    };";

/// Fails if any file under these folders holds a secret in any of the app's encodings.
const SEARCH: &str = r"const [real, ...files] = process.argv.slice(1);
    for (const file of files) {
      const bytes = fs.readFileSync(file), content = file.endsWith('.gz') ? zlib.gunzipSync(bytes) : bytes;
      for (const [name, secret] of Object.entries(JSON.parse(real))) {
        const part = Buffer.from(secret.slice(-10));
        const base64 = [0, 1, 2].map((skip) => part.subarray(skip, skip + 6).toString('base64'));
        const forms = [part, encodeURIComponent(part), part.toString('hex'), part.join(), part.toReversed(), ...base64];
        forms.forEach((form, at) => assert(!content.includes(form), `${file} holds form ${at} of the ${name}`));
      }
    }";

#[test]
fn no_source_reaches_any_file_in_any_encoding_and_the_app_still_logs_in() {
    let mut seed = 7u64;
    let mut draw = |alphabet: &str| -> String {
        let character = |_| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            char::from(alphabet.as_bytes()[(seed >> 33) as usize % alphabet.len()])
        };
        (0..18).map(character).collect()
    };
    let mut real = json!({ "password": draw("abcXYZ0189 &%+("), "pattern": format!("note-{}", draw("0123456789")) });
    for source in ["variable", "stored", "saved", "query", "id", "token", "cookie", "header", "field"] {
        real[source] = format!("7{}", draw("abcdefghjkmnpqrstuvwxyzABCDEFGHJK23456789-_")).into();
    }

    let body = "<input id=user><input id=secret type=password><button id=go>Go</button><p id=out>";
    let workspace = Workspace::app(body, LEAKY_APP);
    serve_with(&workspace, STRICT_SERVER);
    let config = workspace.read("tracepin.toml");
    let origin = config.rsplit('\'').nth(1).unwrap().trim_end_matches('/');
    let address = format!("{origin}/?token={}", real["query"].as_str().unwrap());
    let secrets = "[secrets]\npatterns = ['note-[0-9]+']\nfields = ['person.name', 'age']\n";
    workspace.write("tracepin.toml", secrets.to_owned() + &config.replace(&format!("{origin}/"), &address));
    let login = json!({
        "cookies": [{ "name": "saved", "value": real["saved"], "url": origin }],
        "origins": [{ "origin": origin, "localStorage": [{ "name": "saved", "value": real["stored"] }] }],
    });
    workspace.write("login.json", login.to_string());
    let steps = json!([
        { "fill": "#user", "text": "${env:SHOP_USER}" }, { "fill": "#secret", "text": "${env:SHOP_PASSWORD}" },
        { "click": "#go" }, { "waitUntil": "document.title === 'welcome'" },
    ]);
    // Nothing in the state `idle` shows that the id is a token, and it ends first.
    let states = json!([
        { "id": "idle", "login": "login.json", "steps": [{ "hover": "#go" }], "snapshot": "inbox" },
        { "id": "in", "login": "login.json", "steps": steps, "snapshot": "[document.title, seen]" },
    ]);
    workspace.write(".lab/state-dag.json", json!({ "states": states }).to_string());
    let run = |args: &[&str]| {
        let variables = [("SHOP_USER", "variable"), ("SHOP_PASSWORD", "password")];
        let variables = variables.map(|(name, source)| (name, real[source].as_str().unwrap()));
        Run::of(workspace.command(args).env("REAL", real.to_string()).envs(variables))
    };

    let pinned =
        run(&["pin", "--bundle=/bundle.js", "--json"]).exits(0).says("- email: person.contact.mail in GET /inbox");
    let Value::Object(report) = pinned.json()["capture"].take() else { panic!("{pinned:?}") };
    assert_eq!(report["snapshots"]["in"][0], "welcome");
    assert!(report["snapshots"]["idle"]["person"]["age"].as_u64().is_some_and(|age| age != 4711));
    assert_eq!(report["stored"]["responses"], json!(["GET /inbox", "GET /plan", "POST /login"]));
    assert!(report["stored"]["storage"].as_array().unwrap().contains(&json!("localStorage: saved")));
    workspace.write("tests/output.txt", pinned.stdout + &pinned.stderr);
    run(&["report"]).exits(0);
    // A scene test runs on the real values, and only the last check knows what another state has shown.
    run(&["capture", "--scene-only"]).exits(2).says("idle.json is not written, as it would hold a secret");
    run(&["capture", "--scene-only", "--states=in"]).exits(0);

    let in_folder =
        |folder: &'static str| workspace.files(folder).into_iter().map(move |file| format!("{folder}/{file}"));
    let files = [".lab", "tests"].into_iter().flat_map(in_folder);
    let mut search = std::process::Command::new("node");
    Run::of(search.args(["-e", SEARCH, &real.to_string()]).args(files).current_dir(workspace.root())).exits(0);

    // What the user names after a look at the warning is replaced with no server.
    workspace.edit("tracepin.toml", "'age'", "'age', 'mail'");
    let report = run(&["capture", "--states=idle", "--json"]).exits(0).json();
    assert_eq!((&report["liveStates"], &report["stored"]["personal"]), (&json!([]), &json!([])));
    assert_ne!(report["snapshots"]["idle"]["person"]["contact"]["mail"], "ada@shop.example");
}

#[test]
fn a_value_of_a_data_file_is_a_secret_once_it_is_sent_as_one_and_a_common_password_spoils_no_word() {
    let bundle = "onclick = async function send() {
          const { key, label } = await (await fetch('keys.json')).json();
          await fetch('absent', { headers: { Authorization: `OAuth id=\"${key}\", version=\"1\"` } });
          document.title = label;
        };";
    let steps = json!([{ "fill": "input", "text": "${env:SHOP_PASSWORD}" }, { "click": "input" }]);
    let workspace = Workspace::app("<input type=password>", bundle)
        .states(json!([{ "id": "a", "steps": steps, "snapshot": "document.title.split('word')" }]));
    workspace.write("public/keys.json", r#"{ "key": "HIDDEN4a", "label": "New password" }"#);
    let mut capture = workspace.command(&super::CAPTURE);
    let report = Run::of(capture.env("SHOP_PASSWORD", "password")).exits(0).json();
    assert_eq!(report["snapshots"]["a"], json!(["New pass", ""]));
    assert!(
        report["secrets"]["token"].is_u64() && !workspace.read(".lab/characterize/traces/a.jsonl").contains("HIDDEN")
    );
}
