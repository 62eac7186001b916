//! `tracepin shadow`: a candidate beside the original, on every call of a fresh browser run.

use std::process::Command;

use serde_json::{Value, json};
use tracepin_tests::screen::Screen;
use tracepin_tests::{Run, Workspace, page};

const BUNDLE: &str = "public/bundle.js";
const SHADOW: [&str; 3] = ["shadow", "--bundle=public/bundle.js", "--json"];

/// The app, and in `next.js` its bundle with these edits.
fn app(edits: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::copy_of("fixtures/shadow");
    workspace.write("next.js", workspace.read(BUNDLE));
    edits.iter().for_each(|(from, to)| workspace.edit("next.js", from, to));
    workspace
}

fn shadow(workspace: &Workspace, args: &[&str]) -> Run {
    workspace.run(&[&SHADOW, args].concat())
}

#[track_caller]
fn function<'a>(report: &'a Value, id: &str) -> &'a Value {
    let found = report["functions"].as_array().unwrap().iter().find(|function| function["id"] == id);
    found.unwrap_or_else(|| panic!("there is no {id} in {report:#}"))
}

/// Compared, mismatched, noise, inconclusive and not compared.
fn counts(counted: &Value) -> [u64; 5] {
    ["compared", "mismatched", "noise", "inconclusive", "notCompared"].map(|count| counted[count].as_u64().unwrap())
}

#[test]
fn the_example_runs_as_written_and_its_case_outlives_a_new_pin() {
    let workspace = Workspace::with(&[]);
    page::run("docs/shadow.md", &workspace);

    workspace.edit("public/shop.js", "> 5000", ">= 5000");
    workspace.run(&["replay"]).exits(0);
    workspace.run(&["generate-replay"]).exits(0);
    workspace.run(&["replay"]).exits(0);
    assert!(workspace.read("tests/replay/shipping.test.mjs").contains("shipping(5000)"));
}

#[test]
fn the_original_matches_itself_but_for_its_noise_and_nothing_is_disturbed() {
    let workspace = app(&[]);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let stored = || {
        let is_of_the_run = |file: &str| ["shadow-report", "ledger", "write.lock"].iter().any(|it| file.contains(it));
        let files = workspace.files(".").into_iter().filter(|file| !is_of_the_run(file));
        files.map(|file| (workspace.read(&file), file)).collect::<Vec<_>>()
    };
    let before = stored();
    let run = workspace.run(&["shadow", "--candidate=next.js", "--keep", "--json"]).exits(0);
    let report = run.says("Noise: the original differs from itself in whereAmI.").json();
    assert!(stored() == before, "the workspace has changed: {:?}", workspace.files("."));

    assert_eq!(counts(&report)[1..], [0, 1, 0, 0]);
    assert_eq!(counts(function(&report, "whereAmI")), [0, 0, 1, 0, 0]);
    assert_eq!(counts(function(&report, "check")), [50, 0, 0, 0, 0], "the same throw is a match");
    assert_eq!(counts(function(&report, "receipt")), [45, 0, 0, 0, 0]);
    let sites = function(&report, "double")["sites"].as_array().unwrap().iter();
    assert_eq!(
        sites.map(|site| json!([site["site"], site["caller"], site["compared"]])).collect::<Vec<_>>(),
        [json!(["public/bundle.js:26:12", "price", 45]), json!(["public/bundle.js:65:31", "order", 45])]
    );
    let entry: Value = serde_json::from_str(workspace.read(".lab/ledger.jsonl").lines().last().unwrap()).unwrap();
    assert_eq!((&entry["validator"], &entry["status"]), (&json!("shadow"), &json!("green")));
    assert_eq!(counts(&entry["counts"]), counts(&report));
}

#[test]
fn renaming_extracting_inlining_and_splitting_give_no_mismatch() {
    let report = shadow(&app(&[]), &["--candidate=src/main.js"]).exits(0).json();
    assert_eq!((counts(&report)[1..].to_vec(), &report["reasons"]), (vec![0, 1, 0, 45], &json!({ "gone": 45 })));
    assert_eq!(counts(function(&report, "save")), [0, 0, 0, 0, 45]);
    assert_eq!(counts(function(&report, "double")), [90, 0, 0, 0, 0], "a call that was inlined runs alone");
    assert_eq!(function(&report, "count")["location"], "src/store.js:4");
}

#[test]
fn each_kind_of_bug_is_laid_at_its_function_with_both_values() {
    let bugs = [
        ("price", "quantity > 40", "quantity > 41", 1, "the result: original 82, candidate 87"),
        ("count", "orders++", "orders += orders === 30 ? 2 : 1", 1, "the variable orders: original 31, candidate 32"),
        ("Line.discount", "-= cents", "+= cents", 45, "this.#cents"),
        ("GiftLine", "wrapped = true", "wrapped = 1", 45, "wrapped: original true, candidate 1"),
        ("shelfFor", "number % 2]", "number === 1 ? 0 : number % 2]", 1, "original shelves[1]"),
        ("reminder", "day + 7", "day + (day === 9 ? 8 : 7)", 1, "original 16, candidate 17"),
        ("check", "RangeError", "TypeError", 5, "original RangeError(\"sold out: 10\"), candidate TypeError"),
        ("save", "'last', quantity", "'last', quantity === 33 ? 0 : quantity", 1, "setItem(\"last\", 33)"),
        ("receipt", "quantity: quantity", "quantity: Math.min(quantity, 48)", 1, "original 49, candidate 48"),
    ];
    let workspace = app(&bugs.map(|(_, from, to, ..)| (from, to)));
    let report = shadow(&workspace, &["--candidate=next.js", "--recheck=1000"]).exits(1).json();
    for (id, _, _, mismatched, words) in bugs {
        let found = function(&report, id);
        assert_eq!((counts(found)[1], &found["causedBy"]), (mismatched, &json!([])), "{found:#}");
        assert!(found["examples"][0]["message"].as_str().unwrap().contains(words), "{found:#}");
    }
    for id in ["double", "stock", "Line", "reminder>remind"] {
        assert_eq!(counts(function(&report, id))[1..], [0; 4], "{id} only got wrong inputs");
    }
    assert_ne!(function(&report, "order")["causedBy"], json!([]));
    assert_eq!(report["loads"][0]["verdict"], "failed");
}

#[test]
fn a_change_that_only_a_builtin_makes_is_seen_and_doubts_never_pass() {
    let workspace = app(&[("items.push(item)", "items.unshift(item)")]);
    let run = shadow(&workspace, &["--candidate=next.js", "--recheck=10"]).exits(1).says("The change is internal");
    let [compared, mismatched, noise, inconclusive, not_compared] = counts(function(&run.json(), "stock"));
    assert!(mismatched > 0 && inconclusive > 0 && compared - mismatched == 2, "{}", run.stdout);
    assert_eq!(compared + noise + inconclusive + not_compared, 45);
}

#[test]
fn the_wrong_one_of_two_like_objects_is_a_mismatch_when_they_first_meet() {
    let bundle = "var queues = { fast: [], slow: [] };
        function queueFor(size) { return size > 9 ? queues.slow : queues.fast; }
        onclick = function () { queueFor(10).push('job'); document.body.className = 'done'; };";
    let steps = json!([{ "click": "p" }, { "waitFor": ".done" }]);
    let workspace = Workspace::app("<p>Go</p>", bundle).states(json!([{ "id": "go", "steps": steps }]));
    workspace.write("next.js", bundle.replace("> 9", "> 10"));
    let report = shadow(&workspace, &["--candidate=next.js"]).exits(1).json();
    assert_eq!(counts(function(&report, "queueFor")), [1, 1, 0, 0, 0]);
}

#[test]
fn a_constant_that_no_call_shows_is_compared_after_boot() {
    let bundle = "var RATES = { a: 1, b: 2 }; function rate(name) { return RATES[name]; } document.title = rate('a');";
    let workspace = Workspace::app("", bundle).states(json!([{ "id": "boot" }]));
    workspace.write("next.js", bundle.replace("b: 2", "b: 3"));
    let report = shadow(&workspace, &["--candidate=next.js"]).exits(1).says("RATES.b").json();
    assert_eq!((counts(&report), &report["loads"][0]["verdict"]), ([1, 0, 0, 0, 0], &json!("failed")));
}

#[test]
fn a_sample_is_a_share_and_a_slow_candidate_is_listed() {
    let workspace = app(&[("return number * 2", "for (var i = 0; i < 500; i++);\nreturn number * 2")]);
    let report =
        shadow(&workspace, &["--candidate=next.js", "--sample=50%"]).exits(0).says("Slow: double takes").json();
    let (compared, left_out) = (counts(&report)[0], report["reasons"]["sample"].as_u64().unwrap());
    assert!((200..450).contains(&compared) && (200..450).contains(&left_out), "{report:#}");
    assert_eq!(report["slow"][0], "double");
}

#[test]
fn a_candidate_that_hangs_or_throws_at_boot_is_named() {
    let report =
        shadow(&app(&[("orders++", "while (orders >= 0);")]), &["--candidate=next.js", "--recheck=5"]).exits(1).json();
    assert!(function(&report, "count")["examples"][0]["message"].as_str().unwrap().contains("hangs"), "{report:#}");

    let workspace = Workspace::app("", "function start(options) { return options.name; } start({ name: 'a' });");
    workspace.write("next.js", workspace.read(BUNDLE).replace("options.name", "options.user.name"));
    let run = shadow(&workspace, &["--candidate=next.js"]).exits(1).says("throws while it loads");
    assert_eq!(counts(function(&run.json(), "start")), [1, 1, 0, 0, 0]);
}

#[test]
fn a_bad_candidate_is_refused_before_any_browser_starts() {
    let workspace = app(&[("orders++;", "orders++ (")]);
    let run = |candidate| shadow(&workspace, &[candidate, "--chrome=absent"]);
    run("--candidate=absent.js").exits(2).says("there is no candidate at absent.js");
    let report = run("--candidate=next.js").exits(1).says("next.js:").json();
    assert_eq!((counts(&report), report["loadError"].is_string()), ([0; 5], true));
}

#[test]
fn a_live_run_compares_what_a_person_does() {
    let (workspace, screen) = (app(&[("quantity > 40", "quantity > 41")]), Screen::start());
    let live = |candidate| {
        let command = workspace.command(&[&SHADOW[..], &["--live", candidate]].concat());
        screen.use_app(command, &["mousemove 400 500 click 1"], "done")
    };
    let report = live("--candidate=public/bundle.js").exits(0).json();
    assert_eq!(counts(function(&report, "price")), [45, 0, 0, 0, 0]);
    let report = live("--candidate=next.js").exits(1).json();
    assert_eq!(counts(function(&report, "price")), [45, 1, 0, 0, 0]);
}

const LOGIN: &str = "function backwards(text) { return [...text].reverse().join(''); }
    key.onkeyup = function typed({ keyCode }) { document.title = keyCode === 13 ? 'done' : 'typing'; };
    key.oninput = function edited() { out.textContent = backwards(key.value); };
    requestAnimationFrame(() => requestAnimationFrame(() => (document.title = 'painted')));";

fn login() -> Workspace {
    let field = "<input id=key type=password style='position: fixed; inset: 0; width: 100%; height: 100%'>";
    let workspace = Workspace::app(&format!("{field}<p id=out>"), LOGIN);
    workspace.write("next.js", LOGIN.replace(".reverse()", ""));
    workspace
}

#[test]
fn a_kept_tape_has_stand_ins_for_secrets() {
    let steps = json!([{ "fill": "#key", "text": "${env:SHOP_KEY}" }]);
    let workspace = login().states(json!([{ "id": "a", "steps": steps }]));
    let mut keep = workspace.command(&[&SHADOW[..], &["--candidate=next.js", "--keep"]].concat());
    Run::of(keep.env("SHOP_KEY", "walnut-tree")).exits(1).says("Kept ");
    for file in workspace.files("") {
        let text = Run::of(Command::new("gzip").arg("-dcf").arg(workspace.path(&file))).exits(0).stdout;
        assert!(!text.contains("walnut") && !text.contains("tunlaw"), "{file}");
    }
}

#[test]
fn nothing_is_kept_of_a_person_who_types_a_password() {
    let workspace = login();
    let command = workspace.command(&[&SHADOW[..], &["--live", "--keep", "--candidate=next.js"]].concat());
    let input = ["mousemove 400 500 click 1", "type walnut", "key Return"];
    Screen::start().use_app(command, &input, "done").exits(1).says("nothing was kept");
    assert!(!workspace.path(".lab/characterize/fixtures").exists());
}
