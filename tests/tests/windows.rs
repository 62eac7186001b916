//! Code that runs while its page, frame or pop-up goes away, or afterwards.

use serde_json::{Value, json};
use tracepin_tests::Workspace;

const BUNDLE: &str = "public/bundle.js";
const BODY: &str = "<button id=go>Go</button><button id=later>Later</button><p id=out></p>";

/// `inner.html` loads the bundle too, in its head.
fn pinned(bundle: &str, steps: Value) -> Workspace {
    let workspace = Workspace::app(BODY, bundle).states(json!([{ "id": "a", "steps": steps }]));
    workspace.write("public/inner.html", "<script src=bundle.js></script>");
    // Less than tracepin would wait for the end of a removed frame's document.
    workspace.write("tracepin.toml", "[limits]\nstep_seconds = 15");
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace
}

#[track_caller]
fn finds_the_bug(workspace: &Workspace) {
    workspace.edit(BUNDLE, "n * 2", "n * 3");
    let found = workspace.run(&["verify", "--json"]).exits(1).json();
    let changes = ["differences", "mismatches"].into_iter().flat_map(|list| found[list].as_array().unwrap());
    let shows = |change: &Value, side: &str, number| change[side].as_str().unwrap().contains(number);
    let mut changes = changes.filter(|change| shows(change, "recorded", "10") && shows(change, "replayed", "15"));
    assert!(changes.next().is_some(), "{found:#}");
}

#[test]
fn a_page_may_redirect_from_its_head() {
    let bundle = "function guard(n) { location.replace(`index.html?${n * 2}`); }
        if (!document.body) guard(5);";
    finds_the_bug(&pinned(bundle, json!([{ "goto": "inner.html" }])));
}

#[test]
fn a_frame_may_be_removed_by_its_first_script_and_go_on() {
    let bundle = "function tell(host, n) { frameElement.remove(); host.document.title = n * 2; }
        if (parent !== window) tell(parent, 5);
        else go.onclick = function embed() {
          document.body.append(Object.assign(document.createElement('iframe'), { src: 'inner.html' }));
        };";
    let workspace = pinned(bundle, json!([{ "click": "#go" }]));
    finds_the_bug(&workspace);
    workspace.run(&["replay"]).exits(1).says("15");
}

#[test]
fn a_function_outlives_its_frame_or_its_pop_up() {
    let frame =
        "document.body.append(Object.assign(document.createElement('iframe'), { id: 'box', src: 'inner.html' }))";
    for (opening, closing) in [(frame, "box.remove()"), ("window.box = open('inner.html')", "box.close()")] {
        let bundle = format!(
            "function twice(n) {{ return n * 2; }}
            if (!document.body) {{ (opener ?? parent).kept = twice; (opener ?? parent).document.title = twice(0); }}
            else {{
              go.onclick = function start() {{ {opening}; }};
              out.onclick = function end() {{ {closing}; }};
              later.onclick = function show() {{ out.textContent = kept(5); }};
              out.textContent = 'End';
            }}"
        );
        let steps =
            json!([{ "click": "#go" }, { "waitUntil": "document.title" }, { "click": "#out" }, { "click": "#later" }]);
        finds_the_bug(&pinned(&bundle, steps));
    }
}

#[test]
fn a_page_may_save_as_it_is_hidden() {
    let bundle = "function twice(n) { return n * 2; }
        document.addEventListener('visibilitychange', function keep() { localStorage.draft = twice(5); });
        go.onclick = function leave() { twice(0); location.reload(); };";
    finds_the_bug(&pinned(bundle, json!([{ "click": "#go" }])));
}

#[test]
fn a_frame_that_is_not_recorded_may_call_the_app() {
    let bundle = "function twice(n) { return n * 2; }
        go.onclick = function embed() {
          const srcdoc = `<script>document.write(parent.twice(5) + ${twice(0)})</script>`;
          document.body.append(Object.assign(document.createElement('iframe'), { srcdoc }));
        };";
    finds_the_bug(&pinned(bundle, json!([{ "click": "#go" }])));
}

#[test]
fn a_frame_that_is_not_recorded_may_read_a_variable_of_the_app() {
    let script = "<script>onload = () => { document.querySelector('p').append(parent['li' + 'mit']); };</script>";
    let markup = format!("<html xmlns='http://www.w3.org/1999/xhtml'><body><p></p>{script}</body></html>");
    let blob = format!("box.src = URL.createObjectURL(new Blob([`{markup}`], {{ type: 'text/html' }}))");
    for (attribute, opening) in
        [(format!("srcdoc=\"{markup}\""), ""), (String::new(), &blob), ("src=a.xhtml".into(), "")]
    {
        let bundle =
            format!("var limit = 10; function start() {{ document.title = limit; {opening} }} onload = start;");
        let body = format!("<script src=bundle.js></script><iframe id=box {attribute}></iframe>");
        let workspace = Workspace::app("", &bundle).states(json!([{ "id": "a", "steps": [{ "wait": 100 }] }]));
        workspace.write("public/index.html", body);
        workspace.write("public/a.xhtml", &markup);
        workspace.run(&["pin", "--bundle", BUNDLE]).exits(0).says("no tape has what it does");
        workspace.edit(BUNDLE, "var limit", "let limit");
        let found = workspace.run(&["verify", "--json"]).exits(1).json();
        assert!(found["differences"][0]["replayed"].as_str().unwrap().contains("undefined"), "{found:#}");
    }
}

#[test]
fn a_function_that_another_window_calls_may_be_renamed() {
    let original = "function show(text) { out.textContent = text; }
        function hide(text) { out.textContent = text; out.dataset.seen ??= 1; }
        if (!document.body) parent.show('one');
        else go.onclick = function embed() {
          document.body.append(Object.assign(document.createElement('iframe'), { src: 'inner.html' }));
        };";
    let workspace = pinned(original, json!([{ "click": "#go" }]));
    let renamed = original.replace("show", "display");
    workspace.write(BUNDLE, &renamed);
    workspace.run(&["verify"]).exits(0);
    for (from, to) in [("parent.display", "parent.hide"), ("parent.display", "parent.show"), ("'one'", "'two'")] {
        workspace.write(BUNDLE, renamed.replace(from, to));
        workspace.run(&["verify"]).exits(1);
    }
}

#[test]
fn a_pop_up_may_stay_blank() {
    let bundle = "function tell(n) { open('javascript:void 0').document.body.append(n * 2); }
        go.onclick = function start() { tell(5); };";
    finds_the_bug(&pinned(bundle, json!([{ "click": "#go" }])));
}
