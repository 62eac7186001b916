//! Bugs that only large data shows, or that lie inside data which a scene shows in part.

use serde_json::json;
use tracepin_tests::Workspace;
use tracepin_tests::rewrite::{Bug, check};

const BUNDLE: &str = "public/bundle.js";
const BODY: &str = "<button id=go>Go</button><p id=out></p>";

fn after_a_click(versions: [&str; 2], bugs: &[Bug]) {
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), versions, bugs);
}

fn pinned(bundle: &str) -> Workspace {
    let workspace = Workspace::app(BODY, bundle).states(json!([{ "id": "a", "steps": [{ "click": "#go" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace
}

#[test]
fn code_that_overflows_the_stack_of_a_page_fails_in_replay() {
    let original = "function most(list) { return list.reduce((a, b) => Math.max(a, b)); }
        go.onclick = function show() { out.textContent = most(new Array(150000).fill(7)); };";
    let workspace = pinned(original);
    let recursive = "return (function from(at) { return at < 50000 ? Math.max(list[at], from(at + 1)) : 0; })(0)";
    for edit in ["return Math.max(...list)", recursive] {
        workspace.write(BUNDLE, original.replace("return list.reduce((a, b) => Math.max(a, b))", edit));
        workspace.run(&["replay"]).exits(1).says("RangeError");
        workspace.run(&["verify"]).exits(1).says("Maximum call stack size exceeded");
    }

    // Too much for replay, and not for a page.
    let rewrite = "return Math.max(...list.slice(0, 75000))";
    workspace.write(BUNDLE, original.replace("return list.reduce((a, b) => Math.max(a, b))", rewrite));
    workspace.run(&["replay"]).exits(1);
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn an_original_that_needs_much_stack_is_pinned_and_checked_in_the_browser() {
    let original =
        "function most(list) { return Math.max(Math.max(...list.slice(0, 75000)), Math.max(...list.slice(75000))); }
        go.onclick = function show() { out.textContent = most(new Array(150000).fill(7)); };";
    let workspace = pinned(original);
    workspace.run(&["replay"]).exits(0);
    workspace.edit(BUNDLE, "Math.max(...list.slice(0, 75000)), Math.max(...list.slice(75000))", "...list");
    workspace.run(&["verify"]).exits(1).says("Maximum call stack size exceeded");
}

#[test]
fn the_address_of_a_blob_stands_for_its_bytes() {
    let original =
        "function link(rows) { out.innerHTML = `<a href=${URL.createObjectURL(new Blob([rows.join()]))}>Save</a>`; }
        go.onclick = function show() { link([1, 2]); };";
    let rewrite = "function offer({ rows }) {
          const blob = new Blob([rows[0], ',', rows[1]]);
          out.append(Object.assign(document.createElement('a'), { href: URL.createObjectURL(blob), text: 'Save' }));
        }
        go.onclick = function show() { offer({ rows: [1, 2] }); };";
    after_a_click([original, rewrite], &[["rows[1]]", "rows[0]]", "blob:(3 bytes"]]);
}

#[test]
fn a_beacon_that_is_too_large_is_never_sent() {
    let workspace =
        pinned("go.onclick = function save() { fetch('save', { method: 'POST', body: 'ab '.repeat(40000) }); };");
    workspace.write(BUNDLE, "go.onclick = function save() { navigator.sendBeacon('save', 'ab '.repeat(40000)); };");
    workspace.run(&["verify"]).exits(1).says("the browser refuses to send a beacon");
}

#[test]
fn all_of_the_data_that_is_logged_is_compared() {
    let original = "go.onclick = function tell() {
          var list = [];
          for (var i = 0; i < 60; i++) list.push(i);
          console.log(list); console.info({ a: { b: { c: 1 } } }); console.error('bad', { code: 4 });
        };";
    let rewrite = "function send({ level, data }) { console[level](...data); }
        go.onclick = function tell() {
          send({ level: 'log', data: [Array.from({ length: 60 }, (_, at) => at)] });
          send({ level: 'info', data: [{ a: { b: { c: 1 } } }] });
          send({ level: 'error', data: ['bad', { code: 4 }] });
        };";
    let bugs =
        [["=> at", "=> Math.min(at, 58)", "58, 58]"], ["c: 1", "c: 2", "c: 2"], ["code: 4", "code: 5", "code: 5"]];
    after_a_click([original, rewrite], &bugs);
}
