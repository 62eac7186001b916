//! Each step does what a person would, and a step that cannot says what it saw.

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace};

use super::{CAPTURE, IMPATIENT, capture, snapshots};

const LOG: &str = "var log = []; function on(type, note) { addEventListener(type, (event) => log.push(note(event))); }";

/// What the page's `log` holds after these steps.
#[track_caller]
fn logged(body: &str, script: &str, steps: Value) -> Value {
    let workspace = Workspace::app(body, &format!("{LOG}\n{script}"));
    workspace.write("notes.txt", "plums");
    snapshots(&workspace.states(json!([{ "id": "a", "steps": steps, "snapshot": "log" }])))["a"].take()
}

#[test]
fn the_mouse_is_real() {
    let script = "on('click', (e) => e.isTrusted && e.target.id); on('dblclick', () => 'double');
        on('mouseover', (e) => e.target.id === 'c' ? 'over' : null);
        let from; addEventListener('mousedown', (e) => { from = e.x; });
        on('mouseup', (e) => e.x - from || null);
        setTimeout(() => { document.getElementById('a').hidden = false; }, 200);";
    let body = "<button id=a hidden>A</button><p style='height: 2000px'></p><p id=b>B</p><p id=c>C</p>";
    let steps = json!([{ "click": "#a" }, { "dblclick": "text=B" }, { "hover": "#c" }, { "drag": "xpath=//p[3]", "by": [30, 0] }]);
    let mut log = logged(body, script, steps);
    log.as_array_mut().unwrap().retain(|entry| !entry.is_null());
    assert_eq!(log, json!(["a", "b", "b", "double", "over", 30, "c"]));
}

#[test]
fn the_keyboard_is_real() {
    let script = "on('keydown', (e) => (e.ctrlKey ? '^' : '') + e.code); on('change', (e) => e.target.value);";
    let steps = json!([
        { "fill": "input", "text": "a é-" }, { "press": "Enter" },
        { "fill": "input", "text": "" }, { "press": "Control+ArrowUp" }, { "press": "Tab" },
    ]);
    let expected =
        json!(["KeyA", "Space", "Minus", "Enter", "a é-", "Backspace", "^ControlLeft", "^ArrowUp", "Tab", ""]);
    assert_eq!(logged("<input value=old><button>B</button>", script, steps), expected);
}

#[test]
fn what_a_key_changes_is_drawn_before_the_next() {
    let script = "var box = document.querySelector('p');
        oninput = (event) => { box.style.width = event.data === 'a' ? '50px' : ''; };
        new ResizeObserver(() => log.push('resized')).observe(box);";
    let steps = Value::from(vec![json!({ "fill": "input", "text": "ab" }); 8]);
    assert_eq!(logged("<input><p>Box</p>", script, steps), json!(vec!["resized"; 9]));
}

#[test]
fn forms_scrolling_and_size() {
    let body = "<select><option>a<option value=2>Two</select><input type=file><p style='height: 3000px'>";
    let script = "on('change', (e) => e.target.files ? e.target.files[0].size : e.target.value); log.push(innerWidth);";
    let steps = json!([
        { "select": "select", "value": "Two" }, { "upload": "input", "files": ["notes.txt"] },
        { "scroll": "html", "by": [0, 120] }, { "viewport": [400, 300] }, { "frames": 2 }, { "wait": 10 },
        { "eval": "log.push(scrollY, innerWidth)" },
    ]);
    assert_eq!(logged(body, script, steps), json!([1024, "2", 5, 120, 400]));
}

#[test]
fn dialogs_are_answered() {
    let ask = json!({ "eval": "alert('hi'); log.push(confirm('sure?'), prompt('name?', 'Ada'))" });
    let steps = json!([ask, { "dialog": "dismiss" }, ask, { "dialog": "accept", "text": "Linus" }, ask]);
    assert_eq!(logged("", "", steps), json!([true, "Ada", false, null, true, "Linus"]));
}

#[test]
fn selectors_reach_into_shadow_roots_and_frames() {
    let body =
        "<div id=host></div><iframe srcdoc=\"<button onclick='parent.postMessage(1, `*`)'>In</button>\"></iframe>";
    let script = "document.getElementById('host').attachShadow({ mode: 'open' }).innerHTML = '<b>x</b>';
        on('click', (e) => e.composedPath()[0].localName); on('message', () => 'frame');";
    let steps =
        json!([{ "click": "#host >>> b" }, { "click": "iframe >>> button" }, { "waitUntil": "log.length === 2" }]);
    assert_eq!(logged(body, script, steps), json!(["b", "frame"]));
}

#[test]
fn storage_outlives_a_load_but_not_a_state() {
    let bundle = "localStorage.setItem('loads', Number(localStorage.getItem('loads')) + 1);";
    let snapshot = "localStorage.getItem('loads') + location.hash";
    let workspace = Workspace::app("<a href='index.html?again'>Again</a>", bundle).states(json!([
        { "id": "a", "steps": [{ "goto": "index.html" }, { "goto": "#x" }], "snapshot": snapshot },
        { "id": "b", "after": "a", "steps": [{ "click": "a" }], "snapshot": snapshot },
        { "id": "c", "snapshot": snapshot },
    ]));
    assert_eq!(snapshots(&workspace), json!({ "a": "2#x", "b": "3", "c": "1" }));
}

#[test]
fn a_failed_step_says_what_it_saw() {
    let body = "<button id=buy>Buy</button><div class=banner style='position: fixed; inset: 0'></div>";
    let workspace = Workspace::app(body, "throw new Error('no \\x1b[2Jcart')").states(json!([
        { "id": "covered", "steps": [{ "click": "#buy" }] },
        { "id": "forced", "steps": [{ "click": "#buy", "force": true }] },
        { "id": "throws", "steps": [{ "eval": "missing()" }] },
        { "id": "typo", "steps": [{ "click": "##" }] },
    ]));
    workspace.write("tracepin.toml", IMPATIENT);
    let run = capture(&workspace)
        .exits(1)
        .says("could not click \"#buy\" within 15s (state covered, step 1)")
        .says("times: <button id=\"buy\"> is covered by <div class=\"banner\">")
        .says("the page reported Error: no \\u{1b}[2Jcart")
        .says("ReferenceError: missing is not defined")
        .says("not a valid selector");
    assert_eq!(run.json()["completedStates"], json!(["forced"]));
    assert!(workspace.path(".lab/characterize/reports/screenshots/covered.png").exists());
}

#[test]
fn values_from_the_environment_are_never_written() {
    let secret = "plum tree&42";
    let bundle = "function keep(text) { document.title = text; location.hash = encodeURIComponent(text); }
        addEventListener('change', (event) => keep(event.target.value));";
    let workspace = Workspace::app("<input>", bundle).states(json!([
        { "id": "a", "steps": [{ "fill": "input", "text": "${env:PIN}" }, { "press": "Enter" }], "snapshot": "[document.title, document.title.length]" },
        { "id": "b", "after": "a", "steps": [{ "eval": "throw new Error(document.title)" }] },
    ]));
    capture(&workspace).exits(2).says("set PIN in the environment");
    let run = Run::of(workspace.command(&CAPTURE).env("PIN", secret)).exits(1);
    assert_eq!(run.json()["snapshots"]["a"], json!(["${env:PIN}", 12]));
    assert!(!run.stderr.contains("plum") && !run.stdout.contains("plum"), "{}", run.stderr);
    for file in workspace.files("") {
        assert!(!file.ends_with(".png") && !workspace.read(&file).contains("tree"), "{file} has the secret");
    }
}

#[test]
fn a_saved_login_is_there_before_the_page() {
    let workspace = Workspace::app("", "document.title = [document.cookie, localStorage.getItem('user')];");
    let workspace = workspace.states(json!([
        { "id": "in", "login": "login.json" },
        { "id": "later", "after": "in", "snapshot": "document.title" },
        { "id": "out", "snapshot": "document.title" },
    ]));
    capture(&workspace).exits(2).says("could not use the login login.json");
    let login = json!({
        "cookies": [{ "name": "sid", "value": "0123456789abcdef", "domain": "127.0.0.1", "path": "/", "expires": -1 }],
        "origins": [{ "origin": "http://127.0.0.1:1", "localStorage": [{ "name": "user", "value": "ada" }] }],
    });
    workspace.write("login.json", login.to_string());
    assert_eq!(snapshots(&workspace), json!({ "in": null, "later": "sid=[login],ada", "out": "," }));
}

#[test]
fn a_state_with_its_own_entry_never_loads_the_files() {
    let workspace =
        Workspace::app("<script src=gone.js></script>", "document.title = location.pathname + location.search;");
    workspace.write("public/help.html", "<link rel=icon href=data:,><script src=bundle.js></script>");
    let workspace = workspace.states(json!([
        { "id": "help", "entry": "help.html?page=2" },
        { "id": "later", "after": "help", "snapshot": "document.title" },
    ]));
    assert_eq!(snapshots(&workspace), json!({ "help": null, "later": "/help.html?page=2" }));

    let workspace = workspace.states(json!([{ "id": "away", "entry": "//elsewhere.invalid/" }]));
    capture(&workspace).exits(2).says("the entry of state away is no page of the app");
}
