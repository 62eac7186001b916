//! What capture makes of its flags and files, right and wrong.

use serde_json::{Value, json};
use tracepin_tests::Workspace;

use super::{CAPTURE, TRACES, bundle_keys, capture, records, snapshots};

const BUNDLE: &str = "function greet(name) { return 'Hello, ' + name; }\ndocument.title = greet('Ada');";

#[test]
fn with_no_states_it_boots_the_page_that_loads_the_bundle() {
    let workspace = Workspace::with(&[
        ("index.html", "<p>Not this one"),
        ("my site/café/index.html", "<script src='/js/app%20é.js?v=2'></script><script>greet('you')</script>"),
        ("my site/js/app é.js", &format!("\u{feff}{BUNDLE}")),
    ]);
    let report = workspace.run(&["capture", "--bundle=my site/js/app é.js", "--json"]).exits(0).json();
    assert_eq!(report["completedStates"], json!(["boot"]));
    assert_eq!(records(&workspace, "boot", "header")[0]["root"], "my site");
    let scripts = records(&workspace, "boot", "script");
    assert_eq!((&scripts[0]["key"], &scripts[1]["key"]), (&json!("/café/index.html#0"), &json!("/js/app é.js")));
    assert_eq!(workspace.read(&format!("{TRACES}/sources/{}", scripts[1]["sha256"].as_str().unwrap())), BUNDLE);
    assert!(!records(&workspace, "boot", "call").is_empty());
}

#[test]
fn later_captures_remember_the_bundle_and_drop_removed_states() {
    let workspace = Workspace::app("", BUNDLE).states(json!([{ "id": "a" }, { "id": "../b" }]));
    capture(&workspace).exits(0);
    let report = workspace.run(&["capture", "--states=a", "--json"]).exits(0).json();
    assert_eq!((&report["attemptedStates"], &report["skippedStates"]), (&json!(["a"]), &json!(["../b"])));
    let traces = |workspace: &Workspace| workspace.files(TRACES).iter().filter(|file| file.ends_with(".jsonl")).count();
    assert_eq!(traces(&workspace), 2);

    let workspace = workspace.states(json!([{ "id": "a" }]));
    workspace.run(&["capture"]).exits(0);
    assert_eq!(traces(&workspace), 1);
}

#[test]
fn bundles_of_a_glob_get_separate_function_numbers() {
    let workspace = Workspace::app("<script src='chunk-1a.js'></script>", BUNDLE);
    workspace.write("public/chunk-1a.js", "function one() {} function two() {}");
    workspace.write("other/unused.js", "");
    workspace
        .run(&["capture", "--bundle=public/*.js", "--bundle=other/unused.js"])
        .exits(0)
        .says("no state loaded other/unused.js");
    assert_eq!(bundle_keys(&workspace, "boot"), ["/bundle.js", "/chunk-1a.js"]);
    let mut firsts: Vec<_> =
        records(&workspace, "boot", "script").iter().map(|script| script["firstFunction"].as_u64()).collect();
    firsts.sort();
    assert_eq!(firsts, [Some(0), Some(2)]);
}

#[test]
fn a_bundle_that_never_loads_costs_no_earlier_trace() {
    let workspace = Workspace::app("", BUNDLE);
    capture(&workspace).exits(0);
    let trace = workspace.read(&format!("{TRACES}/boot.jsonl"));
    workspace.write("public/other.js", "");
    workspace
        .run(&["capture", "--bundle=public/other.js"])
        .exits(2)
        .says("never loaded public/other.js")
        .says("- loaded public/bundle.js");
    assert_eq!(workspace.read(&format!("{TRACES}/boot.jsonl")), trace);
}

#[test]
fn mistakes_name_their_cause() {
    let workspace = Workspace::app("", "let a = 1;\nlet = = 2;");
    capture(&workspace).exits(2).says("public/bundle.js:2:");
    workspace.run(&["capture"]).exits(2).says("no bundle is named");
    workspace.run(&["capture", "--bundle=absent.js"]).exits(2).says("there is no bundle at absent.js");
    workspace.run(&["capture", "--states=bot"]).exits(2).says("did you mean \"boot\"?");
    workspace.write("public/bundle.js", BUNDLE);
    let with_chrome = |chrome| workspace.run(&["capture", "--bundle=public/bundle.js", "--chrome", chrome]);
    with_chrome("absent-chrome").exits(2).says("there is no Chrome at absent-chrome");
    with_chrome("false").exits(2).says("could not start");
    workspace
        .write(".lab/state-dag.json", "\u{feff}// ours\r\n{ \"states\": [{ \"id\": \"a\", \"snapshots\": \"1\" },], }");
    capture(&workspace).exits(2).says("did you mean \"snapshot\"?");
}

#[test]
fn a_broken_boot_is_a_finding_until_it_is_known() {
    let body = "<script>let = = 1</script><script>throw new Error('no ads')</script><script src=gone.js></script>";
    let workspace = Workspace::app(body, BUNDLE);
    let workspace = workspace.states(json!([{ "id": "a", "snapshot": "[document.title, '\\ud800😀']" }]));
    let run = capture(&workspace).exits(1).says("uncaught SyntaxError").says("uncaught Error: no ads");
    run.says("the script /gone.js did not load: the server answered 404").says("`known_boot_errors`");
    workspace.write("tracepin.toml", "[scenes]\nknown_boot_errors = ['SyntaxError', 'no ads', 'gone.js']");
    assert_eq!(snapshots(&workspace)["a"], json!(["Hello, Ada", "\u{fffd}😀"]));
}

#[test]
fn a_limit_refuses_only_the_state_that_passes_it() {
    let bundle = "function a(n) {} function b(n) {} function c(n) {} function busy() { for (const n of [1, 2]) a(n), b(n), c(n); }";
    let large = "for (let i = 0; i < 30; i++) document.body.id = String(i).repeat(100000)";
    let workspace = Workspace::app("", bundle).states(json!([
        { "id": "quiet" },
        { "id": "busy", "steps": [{ "eval": "busy()" }] },
        { "id": "large", "steps": [{ "eval": large }] },
    ]));
    workspace.write("tracepin.toml", "[limits]\ncalls = 3\ntrace_megabytes = 1");
    let report = capture(&workspace).exits(1).says("raise `calls`").says("raise `trace_megabytes`").json();
    assert_eq!(report["completedStates"], json!(["quiet"]));
}

#[test]
fn a_limit_refuses_only_the_file_that_passes_it() {
    let workspace = Workspace::app("<script src=large.js></script><script src=deep.js></script>", BUNDLE)
        .states(json!([{ "id": "a", "snapshot": "document.body.id" }]));
    workspace.write("tracepin.toml", "[limits]\nbundle_megabytes = 1\n[scenes]\nknown_boot_errors = ['RangeError']");
    workspace.write("public/large.js", format!("document.body.id = 'ran';{}", " ".repeat(1_000_000)));
    workspace.write("public/deep.js", format!("\n{}{}", "[".repeat(400_000), "]".repeat(400_000)));
    let run = workspace.run(&["pin", "--bundle=public/*.js", "--json"]).exits(1);
    let report = run.says("public/large.js is larger than 1 MB").says("raise `bundle_megabytes`");
    let report = report.says("public/deep.js nests more than 1000 brackets on line 2").says("`bundle_nesting`").json();
    assert_eq!(report["capture"]["snapshots"]["a"], "ran");
    assert_eq!(report["generate"]["functions"][0]["status"], "pinned");
    workspace.run(&["replay"]).exits(0);

    workspace.write("tracepin.toml", "[limits]\nbundle_nesting = 0");
    capture(&workspace).exits(2).says("public/bundle.js nests more than 0 brackets");
}

#[test]
fn what_the_recorder_or_holding_still_changes_is_a_finding() {
    // The size of its own script is one thing by which a page can tell.
    let size =
        "performance.getEntriesByType('resource').find((entry) => entry.name.endsWith('bundle.js')).encodedBodySize";
    let timed = "new Promise((resolve, reject) => { setTimeout(reject, 2000, 'late'); AbortSignal.timeout(300).onabort = resolve; })";
    let workspace = Workspace::app("", "").states(json!([
        { "id": "size", "snapshot": size },
        { "id": "chance", "snapshot": "[Math.random(), Date.now()]" },
        { "id": "timed", "steps": [{ "eval": timed }] },
    ]));
    let messages = |flags: &[&str]| {
        let failures = workspace.run(&[&CAPTURE, flags].concat()).exits(1).json()["failures"].take();
        let line = |failure: &Value| format!("{}: {}", failure["state"], failure["message"]);
        failures.as_array().unwrap().iter().map(line).collect::<Vec<_>>()
    };
    let [size, timed] = &messages(&[])[..] else { panic!("two states fail") };
    assert!(size.contains("it differs when it is recorded") && size.contains("on load, snapshot: plain 0"), "{size}");
    assert!(timed.contains("it passes in real time, and fails when the page is held still"), "{timed}");

    workspace.write("tracepin.toml", "[scenes]\nreal_time = true");
    let [size, chance] = &messages(&["--check"])[..] else { panic!("two states fail") };
    assert!(size.contains("two plain runs agree") && chance.contains("depends on time or chance"), "{size} {chance}");
    assert!(!workspace.files(TRACES).iter().any(|file| file.ends_with(".json.gz")), "no seal is left");
}

#[test]
fn old_encodings_are_read_as_the_browser_reads_them_and_picked_fields_are_filled() {
    let workspace = Workspace::with(&[]);
    let head = b"<!doctype html><meta charset=latin1><link rel=stylesheet href=a.css><title>caf\xe9</title>";
    let body = b"<input id=day type=date><input id=level type=range><input id=hue type=color><input id=at type=time>
        <p id=out></p><script src=kana.js charset=sjis></script><script src=bundle.js></script>";
    workspace.write("public/index.html", [&head[..], body].concat());
    workspace.write("public/a.css", b"p::after { content: '\xbd' }");
    workspace.write("public/kana.js", b"var kana = '\x82\xa0';");
    workspace.write(
        "public/bundle.js",
        b"function price() { return '\xa310'; }
        onchange = function show(event) { out.append(event.target.value, ' '); };",
    );
    let steps = [("#day", "2024-03-05"), ("#level", "70"), ("#hue", "#2A9D8F"), ("#at", "14:30")];
    let steps = steps.map(|(field, text)| json!({ "fill": field, "text": text }));
    let snapshot = "[document.characterSet, document.title, kana, price(), getComputedStyle(out, '::after').content, out.textContent]";
    let workspace = workspace.states(json!([{ "id": "a", "steps": steps, "snapshot": snapshot }]));
    let report = workspace.run(&["pin", "--bundle=public/bundle.js", "--json"]).exits(0).json();
    let expected = json!(["windows-1252", "café", "あ", "£10", "\"½\"", "2024-03-05 70 #2a9d8f 14:30 "]);
    assert_eq!(report["capture"]["snapshots"]["a"], expected);

    // Saved as UTF-8, the same text shows as other text in this page.
    workspace.edit("public/bundle.js", "\u{fffd}", "£");
    workspace.run(&["replay"]).exits(1).says("Â£10");
    let workspace = workspace.states(json!([{ "id": "b", "steps": [{ "fill": "#day", "text": "5 March" }] }]));
    capture(&workspace).exits(1).says("write one as 2024-03-05");
}
