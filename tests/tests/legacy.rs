//! What old libraries and frameworks do: code made from text, marks on built-ins, other frames. One recording serves all.

use serde_json::{Value, json};
use tracepin_tests::Workspace;

const FIXTURES: &str = ".lab/characterize/fixtures";
const BUNDLE: &str = "public/bundle.js";

#[test]
fn the_ways_of_legacy_apps_are_recorded_unchanged_and_pinned() {
    let workspace = Workspace::copy_of("fixtures/legacy-ways");
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    let seen: Value = serde_json::from_str(pinned["capture"]["snapshots"]["all"].as_str().unwrap()).unwrap();
    let expected = json!({
        "classes": "a,b",
        "awaited": 5,
        "tax": "2shop",
        "evaluated": ["a localshop", "", true, "/index.html"],
        "inserted": "69shop",
        "reacted": "shop1",
        "rendered": 8,
        "marks": [true, false, 1, 1],
        "zone": "a!",
        "computed": [[14, 7], [16, 8]],
        "frame": ["9 true lines,last EUR", 9],
        "borrowed": "a,b[object Date]",
        "written": [true, "parent.shop.ready = 1 < 2;", "<script>stays</script>"],
        "cloned": [true, 3, 4],
        "frozen": [true, "a", false],
        // The recorder calls no method that the app can replace. Nor does the offline run, or it would diverge here.
        "called": "",
    });
    assert_eq!(seen, expected);

    let size = |file: &String| workspace.read(&format!("{FIXTURES}/cases/{file}")).len();
    let cases: usize = workspace.files(&format!("{FIXTURES}/cases")).iter().map(size).sum();
    assert!(cases < 100_000, "a case holds only the bytes of a memory that are in use");

    let mut missed = Vec::new();
    for (from, to, function) in [
        ("sum / 5", "sum / 4", "tax"),
        ("top + name +", "name + top +", "evaluated"),
        ("return fromScript", "return 1", "inserted"),
        ("reacted = '", "reacted = 1 + '", "react"),
        ("getter(scope) *", "getter(scope) +", "render"),
        ("return 2;", "return 3;", "compile"),
        ("isNew = !", "isNew = !!", "mark"),
        ("++serial", "serial++", "idOf"),
        ("fields).join()", "fields).join('')", "parts.Base.finish"),
        ("zone + '!'", "zone + '?'", "zone"),
        ("heap[0] * 2", "heap[0] * 3", "imported"),
        ("length * 3", "length * 4", "price"),
        ("' b '", "' c '", "borrowed"),
        ("stack ===", "stack !==", "cloned"),
    ] {
        let report = workspace.replay_with(BUNDLE, from, to);
        let failures = report["failures"].as_array().unwrap();
        if !failures.iter().any(|it| it["function"] == function && it["verdict"] == "failed") {
            missed.push(function);
        }
    }
    assert_eq!(missed, [""; 0], "{:#}", pinned["generate"]["functions"]);
}

#[test]
fn an_imported_style_sheet_is_the_hosts_and_one_from_another_folder_is_another() {
    let bundle = "import sheet from './look.css' with { type: 'css' }; import { dark } from './dark/dark.js';
        function adopt() { document.adoptedStyleSheets = [{ sheet }.sheet]; return sheet.cssRules.length + dark(); }
        document.title = adopt();";
    let workspace = Workspace::with(&[
        ("public/index.html", "<link rel=icon href=data:,><script type=module src=bundle.js></script>"),
        (BUNDLE, bundle),
        ("public/look.css", "p { color: red }"),
        ("public/dark/look.css", "p { color: black } a { color: grey }"),
        (
            "public/dark/dark.js",
            "import sheet from './look.css' with { type: 'css' }; export const dark = () => sheet.cssRules.length;",
        ),
    ])
    .states(json!([{ "id": "boot", "snapshot": "document.title" }]));
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["boot"], "3");
    workspace.edit(BUNDLE, "'./look.css'", "'./dark/look.css'");
    workspace.run(&["replay"]).exits(1).says("DRIFT adopt");
}

#[test]
fn a_property_that_a_case_adds_for_good_is_fixed_to_it_and_gone_for_the_next() {
    let bundle = "var [first, second, third] = [{}, {}, {}];
        function mark(object) { return Object.defineProperty(object, 'id', { value: 1 }); }
        function isFixed() { return !Object.getOwnPropertyDescriptor(mark(first), 'id').configurable; }
        function canDelete() { return delete mark(second).id; }
        function canRedefine() { return Reflect.defineProperty(mark(third), 'id', { value: 2 }); }
        setTimeout(() => (document.title = [isFixed(), canDelete(), canRedefine(), isFixed()]), 20);";
    let workspace = Workspace::app("", bundle).states(json!([{ "id": "boot", "steps": [{ "wait": 100 }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    for (function, result) in [("isFixed", true), ("canDelete", false), ("canRedefine", false)] {
        let fixture: Value =
            serde_json::from_str(&workspace.read(&format!("{FIXTURES}/cases/{function}.json"))).unwrap();
        assert_eq!(fixture["cases"][0]["expect"]["returned"], result, "{function}");
    }
    workspace.edit(BUNDLE, "{ value: 1 }", "{ value: 1, configurable: true }");
    workspace.run(&["replay", "--filter=mark"]).exits(1).says("DRIFT mark");
}

#[test]
fn a_shared_worker_is_recorded() {
    let worker = "var total = 0; function add(n) { return (total += n * 2); }
        onconnect = function connected({ ports: [port] }) { port.onmessage = ({ data }) => port.postMessage(add(data)); };";
    let page = "<link rel=icon href=data:,><button id=go>Go</button><p id=out></p><script>
        const { port } = new SharedWorker('bundle.js');
        port.onmessage = ({ data }) => out.append(data + ' ');
        go.onclick = () => port.postMessage(21);</script>";
    let steps = json!([{ "click": "#go" }, { "click": "#go" }, { "waitFor": "#out", "text": "84" }]);
    let workspace = Workspace::with(&[("public/index.html", page), (BUNDLE, worker)])
        .states(json!([{ "id": "twice", "steps": steps, "snapshot": "out.textContent" }]));
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["twice"], "42 84 ");
    workspace.run(&["verify", "--browser"]).exits(0);
    workspace.edit(BUNDLE, "n * 2", "n * 3");
    workspace.run(&["replay"]).exits(1).says("DRIFT add");
}

#[test]
fn the_text_of_a_blob_worker_runs_inside_the_membrane() {
    let page = "<link rel=icon href=data:,><p id=out></p><script>
        const text = `importScripts('${location.origin}/bundle.js'); onmessage = ({ data }) => postMessage(add(data));`;
        const address = URL.createObjectURL(new Blob([text]));
        const worker = new Worker(address);
        URL.revokeObjectURL(address);
        worker.onmessage = ({ data }) => out.append(data + ' ');
        worker.postMessage(21);
        worker.postMessage(1);</script>";
    let bundle = "var total = 0; function add(n) { return (total += n * 2); }";
    let workspace = Workspace::with(&[("public/index.html", page), (BUNDLE, bundle)]).states(
        json!([{ "id": "twice", "steps": [{ "waitFor": "#out", "text": "44" }], "snapshot": "out.textContent" }]),
    );
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["twice"], "42 44 ");
    workspace.run(&["verify", "--browser"]).exits(0);
    workspace.edit(BUNDLE, "n * 2", "n * 3");
    workspace.run(&["replay"]).exits(1).says("DRIFT add");
}

#[test]
fn a_link_and_a_form_run_their_code_inside_the_membrane() {
    let body = "<div onclick='event.stopPropagation()'><a id=link href='javascript:void add(%22a%22, 7 % 4)'><b>Add</b></a></div>
        <a id=off href='javascript:void add(\"never\", 0)' onclick='return false'>Off</a>
        <form action='javascript:void add(document.forms[0].n.value, 1)'><input name=n value=b><button>Send</button></form><p id=out></p>";
    let bundle = "function add(name, count) { document.getElementById('out').append(name.repeat(count)); }";
    let steps =
        json!([{ "click": "#link b" }, { "click": "#off" }, { "click": "button" }, { "waitFor": "#out", "text": "b" }]);
    let workspace =
        Workspace::app(body, bundle).states(json!([{ "id": "all", "steps": steps, "snapshot": "out.textContent" }]));
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["all"], "aaab");
    workspace.edit(BUNDLE, "repeat(count)", "repeat(count + 1)");
    workspace.run(&["replay"]).exits(1).says("DRIFT add");
}

#[test]
fn what_a_built_script_declares_is_global_and_is_state() {
    let bundle = r#"
        function load(text) { document.head.append(Object.assign(document.createElement('script'), { text })); }
        load('const { rate } = { rate: document.title.length + 2 }; let total = 0; class Unit {}');
        load('"use strict"; let calls = 0; this.note = () => { document.title = total; return ++calls; };');
        function charge(count) { total += count * rate; }
        function again() { load('var total = 9'); load('let rate = 9'); }
        function show() { note(); return [total, calls, typeof Unit, 'total' in window].join(); }
        document.querySelector('button').onclick = () => { charge(2); charge(3); again(); out.textContent = show(); };"#;
    let workspace = Workspace::app("<button>Go</button><p id=out></p>", bundle)
        .states(json!([{ "id": "all", "steps": [{ "click": "button" }], "snapshot": "out.textContent" }]));
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["all"], "10,1,function,false");
    workspace.edit(BUNDLE, "count * rate", "count + rate");
    workspace.run(&["replay", "--filter=charge"]).exits(1).says("total");
}

#[test]
fn a_link_whose_result_replaces_the_page_is_recorded() {
    let workspace =
        Workspace::app("<a href='javascript:text()'>Go</a>", "function text() { return '<p id=out>old</p>'; }")
            .states(json!([{ "id": "all", "steps": [{ "click": "a" }, { "waitFor": "#out" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "old", "new");
    workspace.run(&["replay"]).exits(1).says("DRIFT text");
}
