//! Pages as they are, from a folder and from a server that is not ours.

use serde_json::{Value, json};
use tracepin_tests::Workspace;

use super::{bundle_keys, records, serve_with};

/// Serves `public/` gzipped, redirects `/` to the page, and sends the policy in `policy.txt`.
const SERVER: &str = "import fs from 'node:fs'; import http from 'node:http'; import zlib from 'node:zlib';
http.createServer((request, response) => {
  const file = 'public' + decodeURI(request.url.split('?')[0]);
  if (file === 'public/') return response.writeHead(302, { location: '/index.html' }).end();
  if (!fs.existsSync(file)) return response.writeHead(404).end();
  response.setHeader('content-type', file.endsWith('.js') ? 'text/javascript' : 'text/html');
  if (fs.existsSync('policy.txt')) response.setHeader('content-security-policy', fs.readFileSync('policy.txt', 'utf8'));
  response.writeHead(200, { 'content-encoding': 'gzip' }).end(zlib.gzipSync(fs.readFileSync(file)));
}).listen(process.argv[2], '127.0.0.1');";

/// Captures one state from the folder and then through the server, and checks each result.
#[track_caller]
fn both_ways(workspace: Workspace, steps: Value, expected: &str, check: impl Fn(&Workspace)) {
    let workspace = workspace.states(json!([{ "id": "a", "steps": steps, "snapshot": "document.title" }]));
    for way in ["a folder", "a server"] {
        if way == "a server" {
            serve_with(&workspace, SERVER);
        }
        let report = workspace.run(&["capture", "--bundle=public/*.js", "--json"]).exits(0).json();
        assert_eq!(report["snapshots"]["a"], expected, "from {way}");
        check(&workspace);
    }
}

fn integrity(text: &str) -> String {
    let hash = "process.stdout.write(crypto.createHash('sha256').update(process.argv[1]).digest('base64'))";
    format!("sha256-{}", tracepin_tests::Run::of(std::process::Command::new("node").args(["-e", hash, text])).stdout)
}

#[test]
fn a_policy_admits_the_same_scripts_as_before() {
    let (allowed, bundle) = ("document.title += 'inline ';", "document.title += 'bundle';");
    let policy = format!("script-src '{}' '{}'", integrity(allowed), integrity(bundle));
    let page = format!(
        "<meta http-equiv=Content-Security-Policy content=\"{policy}\"><script>{allowed}</script>
         <script>document.title += 'blocked '</script><script src=bundle.js integrity={}></script>",
        integrity(bundle)
    );
    let workspace =
        Workspace::with(&[("public/index.html", &page), ("public/bundle.js", bundle), ("policy.txt", &policy)]);
    both_ways(workspace, json!([]), "inlinebundle", |workspace| {
        assert_eq!(bundle_keys(workspace, "a"), ["/bundle.js"])
    });
}

#[test]
fn integrity_may_be_set_at_run_time() {
    let part =
        "ran.push(document.currentScript.integrity === HASH && document.currentScript.outerHTML.includes(HASH));";
    let bundle = format!("var ran = [], HASH = '{}';", integrity(part))
        + "document.write(`<script src=part.js integrity=${HASH}></script>`);
        for (const set of [(tag) => { tag.integrity = HASH; }, (tag) => tag.setAttribute('integrity', HASH)]) {
          const tag = document.createElement('script');
          set(tag);
          tag.onload = () => { document.title = ran; };
          tag.src = 'part.js';
          document.head.append(tag);
        }";
    let workspace = Workspace::app("", &bundle);
    workspace.write("public/part.js", part);
    both_ways(workspace, json!([]), "true,true,true", |workspace| {
        assert_eq!(bundle_keys(workspace, "a"), ["/bundle.js", "/part.js"]);
    });
}

#[test]
fn import_maps_and_lazy_chunks() {
    let chunk = "export const name = () => 'lazy';";
    let map = json!({ "imports": { "chunk": "./chunk.js" }, "integrity": { "./chunk.js": integrity(chunk) } });
    let workspace = Workspace::with(&[
        (
            "public/index.html",
            &format!("<script type=importmap>{map}</script><script type=module src=main.js></script>"),
        ),
        ("public/main.js", "import('chunk').then((chunk) => { document.title = chunk.name(); });"),
        ("public/chunk.js", chunk),
    ]);
    both_ways(workspace, json!([{ "waitUntil": "document.title" }]), "lazy", |workspace| {
        assert_eq!(bundle_keys(workspace, "a"), ["/chunk.js", "/main.js"]);
    });
}

#[test]
fn workers_are_recorded_and_keep_their_strictness() {
    let bundle = "var answers = [];
        const blob = URL.createObjectURL(new Blob([`importScripts('${location.origin}/strict.js')`]));
        [['strict.js'], ['sloppy.js'], ['module.js', { type: 'module' }], [blob], ['outer.js']].forEach(([url, options], index) => {
          new Worker(url, options).onmessage = ({ data }) => { answers[index] = data; document.title = answers; };
        });";
    let workspace = Workspace::app("", bundle);
    let answer = "function isStrict() { return this === undefined; } postMessage(isStrict());";
    workspace.write("public/strict.js", format!("// A note.\n'use strict';\n{answer}"));
    workspace.write("public/sloppy.js", format!("importScripts('part.js'); {answer}"));
    workspace.write("public/outer.js", "new Worker('sloppy.js').onmessage = ({ data }) => postMessage(data);");
    workspace.write("public/part.js", "function part() {} part();");
    workspace.write("public/module.js", format!("import './part.js'; {answer}"));
    both_ways(
        workspace,
        json!([{ "waitUntil": "Object.keys(answers).length === 5" }]),
        "true,false,true,true,false",
        |workspace| {
            assert_eq!(records(workspace, "a", "load").len(), 7);
        },
    );
}

#[test]
fn a_service_worker_serves_the_rewritten_bundle() {
    let bundle = "if (navigator.serviceWorker.controller) new Worker('job.js').onmessage = ({ data }) => { document.title = data; };
        else navigator.serviceWorker.register('worker.js').then(() => navigator.serviceWorker.ready).then(() => { document.title = 'ready'; });";
    let workspace = Workspace::app("<script src=passed.js></script>", bundle);
    workspace.write("public/passed.js", "function passed() {} passed();");
    workspace.write("public/job.js", "postMessage('controlled');");
    workspace.write("public/files.js", "const FILES = ['index.html', 'bundle.js', 'job.js'];");
    workspace.write(
        "public/worker.js",
        "importScripts('files.js');
         oninstall = (event) => event.waitUntil(caches.open('app').then((cache) => cache.addAll(FILES)));
         onfetch = (event) => event.respondWith(caches.match(event.request).then((hit) => hit ?? fetch(event.request)));",
    );
    both_ways(
        workspace,
        json!([{ "waitUntil": "document.title" }, { "goto": "index.html" }, { "waitUntil": "document.title" }]),
        "controlled",
        |workspace| {
            assert_eq!(bundle_keys(workspace, "a"), ["/bundle.js", "/job.js", "/passed.js"]);
            let tapes = Value::from(records(workspace, "a", "tape")).to_string();
            assert!(tapes.contains(r#""script","/job.js""#), "the worker is recorded");
            for key in ["/bundle.js", "/passed.js"] {
                assert_eq!(tapes.matches(&format!(r#""script","{key}""#)).count(), 2, "{key} runs in both loads");
            }
        },
    );
}

#[test]
fn pop_ups_and_frames_are_recorded() {
    let body = "<iframe src=other.html></iframe><button onclick=\"window.open('pop%20up.html?a#b')\">Open</button>";
    let workspace = Workspace::app(body, "onmessage = ({ data }) => { document.title = data; };");
    workspace.write("public/other.html", "<script src=other.js></script>");
    workspace.write("public/pop up.html", "<b>Answer</b><script src=other.js></script>");
    workspace.write("public/other.js", "onclick = function answer() { opener.postMessage('answered'); };");
    let steps = json!([{ "click": "button" }, { "window": 1 }, { "click": "b" }, { "window": 0 }, { "waitUntil": "document.title" }]);
    both_ways(workspace, steps, "answered", |workspace| {
        // A load finds its page's scripts by this key. A pop-up starts out as `about:blank`.
        for (kind, field) in [("load", "page"), ("page", "key")] {
            let mut keys: Vec<_> = records(workspace, "a", kind).iter().map(|record| record[field].clone()).collect();
            keys.sort_by_key(Value::to_string);
            assert_eq!(keys, ["/index.html", "/other.html", "/pop up.html"]);
        }
    });
}
