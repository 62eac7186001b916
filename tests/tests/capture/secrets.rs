//! Secrets that only a server and the running page know.

use serde_json::json;
use tracepin_tests::{Run, Workspace};

use crate::serve_with;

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
