//! `generate-replay`, and recording again.

use crate::shop;

use serde_json::{Value, json};
use shop::{BUNDLE, FIXTURES, changed, committed, replay};
use tracepin_tests::Workspace;

fn function<'a>(generated: &'a Value, id: &str) -> &'a Value {
    generated["functions"].as_array().unwrap().iter().find(|function| function["id"] == id).expect(id)
}

#[test]
fn every_function_is_accounted_for() {
    let generated = shop::with_traces().run(&["generate-replay", "--json", "--max-cases=1"]).exits(0).json();
    let round = function(&generated, "round");
    assert_eq!((&round["status"], &round["cases"], &round["file"]), (&json!("pinned"), &json!(1), &json!(BUNDLE)));
    assert_eq!(round["loc"], json!({ "start": { "line": 4, "column": 0 }, "end": { "line": 6, "column": 1 } }));
    assert_eq!(function(&generated, "Cart.total>reduce")["status"], "pinned");
    assert_eq!(function(&generated, "neverCalled")["status"], "not-run");
}

#[test]
fn the_same_traces_give_the_same_bytes() {
    let workspace = shop::with_traces();
    let before = committed(&workspace);
    for flags in [&["generate-replay"][..], &["generate-replay", "--force"]] {
        workspace.run(flags).exits(0);
        assert_eq!(changed(&before, &committed(&workspace)), [""; 0]);
    }
}

#[test]
fn an_edited_test_is_never_overwritten() {
    let (workspace, file) = (shop::with_traces(), "tests/replay/round.test.mjs");
    let edited = workspace.read(file) + "// mine\n";
    workspace.write(file, &edited);
    workspace.run(&["generate-replay", "--max-cases=1"]).exits(0).says("round.test.mjs was edited");
    assert_eq!(workspace.read(file), edited);
}

#[test]
fn bad_input_leaves_the_fixtures_whole() {
    let workspace = shop::with_traces();
    let before = committed(&workspace);
    workspace.run(&["generate-replay", "--bundle=other.js"]).exits(2).says("the traces have no bundle other.js");
    let trace = workspace.read(".lab/characterize/traces/add.jsonl");
    workspace.write(".lab/characterize/traces/add.jsonl", &trace.as_bytes()[..trace.len() / 2]);
    workspace.run(&["generate-replay"]).exits(2).says("cut off");
    assert_eq!(changed(&before, &committed(&workspace)), [""; 0]);
    shop::cloned().run(&["generate-replay"]).exits(2).says("there are no traces");
}

#[test]
fn a_full_disk_or_a_second_run_costs_no_test() {
    // The lower limit stops the worker's own script, and the higher one only the boot that it writes.
    let bundle = "var seed = 1, noise = '';
        for (var i = 0; i < 300000; i++) noise += (seed = seed * 48271 % 2147483647).toString(36);
        function size() { return noise.length; } onload = function () { document.title = size(); };";
    let workspace = Workspace::app("", bundle);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let before = committed(&workspace);
    for blocks in [200, 1800] {
        let script = format!("trap '' XFSZ; ulimit -S -f {blocks}; exec \"$0\" generate-replay");
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &script]).arg(tracepin_tests::binary());
        tracepin_tests::Run::of(command.current_dir(workspace.root())).exits(2).says("free some disk space");
    }

    let other = std::fs::File::open(workspace.path(".lab/characterize/cache/write.lock")).unwrap();
    other.lock().unwrap();
    workspace.run(&["generate-replay"]).exits(2).says("another tracepin is generating tests");
    assert_eq!(changed(&before, &committed(&workspace)), [""; 0]);
}

#[test]
fn files_may_be_saved_another_way() {
    let bundle =
        "function item(n) {\n return `a\nb` + n;\n}\nfunction Item(n) { return n * 2; }\nonload = () => item(Item(2));";
    let workspace = Workspace::with(&[("my app/index.html", "<script src=é.js></script>"), ("my app/é.js", bundle)]);
    workspace.run(&["init"]).exits(0);
    workspace.run(&["pin"]).exits(0);
    let mut names: Vec<_> = workspace.files("").iter().map(|name| name.to_lowercase()).collect();
    names.sort();
    assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "{names:?}");

    for file in workspace.files("").iter().filter(|file| !file.ends_with(".gz") && !file.contains("/traces/")) {
        let mark = if file.starts_with("my app") || file.ends_with(".toml") { "\u{feff}" } else { "" };
        workspace.write(file, format!("{mark}{}", workspace.read(file).replace('\n', "\r\n")));
    }
    replay(&workspace, &[], 0);
    workspace.edit("my app/é.js", "* 2", "* 3");
    assert_eq!(replay(&workspace, &[], 1)["failures"][0]["function"], "Item");
}

#[test]
fn nothing_pinned_is_a_finding() {
    let workspace = Workspace::app("", "(function () { function unused() {} })();");
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(1).says("Nothing was pinned").json();
    assert!(function(&pinned["generate"], "module")["reason"].as_str().unwrap().contains("module wrapper"));
    assert!(!workspace.path(FIXTURES).exists());
}

#[test]
fn recorded_text_stays_text() {
    let bundle = r#"
        var table = { "../x'`${y}\u001b[2J": function (text) { return text + '\ud800'; } };
        function body() { return 1; }
        function Body() { return 2; }
        addEventListener('load', function () { body(); Body(); Object.values(table)[0]("'); process.exit(3); ('\n"); });"#;
    let workspace = Workspace::app("", bundle);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let files = workspace.files("tests/replay");
    let folded: std::collections::BTreeSet<_> = files.iter().map(|file| file.to_lowercase()).collect();
    assert_eq!((files.len(), folded.len()), (6, 6), "{files:?}");
    let mut node = std::process::Command::new("node");
    node.arg("--test")
        .args(&files)
        .current_dir(workspace.path("tests/replay"))
        .env("TRACEPIN", tracepin_tests::binary());
    tracepin_tests::Run::of(&mut node).exits(0);
    assert!(!workspace.run(&["show"]).exits(0).stdout.contains('\u{1b}'));
}

#[test]
fn recording_again_follows_a_rename_and_keeps_the_other_ids() {
    let workspace = shop::cloned();
    let mut tests: Vec<_> = workspace.files("tests/replay").iter().map(|it| it.replace("withTax", "gross")).collect();
    tests.sort();
    workspace.write(BUNDLE, workspace.read(BUNDLE).replace("withTax", "gross"));
    let pinned = workspace.run(&["pin", "--json"]).exits(0).json();
    assert_eq!(function(&pinned["generate"], "gross")["status"], "pinned");
    assert_eq!(workspace.files("tests/replay"), tests);
}

#[test]
fn recording_one_state_keeps_the_others() {
    let workspace = shop::cloned();
    workspace.write(BUNDLE, workspace.read(BUNDLE).replace("withTax", "gross"));
    workspace.run(&["pin", "--states=add"]).exits(0).says("Kept the earlier recording of clear");
    workspace.edit(BUNDLE, "  cart = new Cart();\n", "");
    assert!(shop::functions_with(&replay(&workspace, &[], 1), "failed").contains(&"onClear".into()));
}

#[test]
fn recording_again_does_not_bury_drift() {
    let workspace = shop::cloned();
    workspace.edit(BUNDLE, "EUR", "USD");
    let before = committed(&workspace);
    workspace.run(&["pin"]).exits(2).says("has drifted").says("render");
    assert_eq!(changed(&before, &committed(&workspace)), [""; 0]);
    workspace
        .run(&["generate-replay", "--reason=Prices are in dollars"])
        .exits(0)
        .says("BEHAVIOR: Prices are in dollars");
    replay(&workspace, &[], 0);
}

#[test]
fn a_tape_that_several_workers_share_gives_every_case_once() {
    let functions: String =
        (0..1700).map(|n| format!("function f{n}(x) {{ return sum += x; }} f{n}({n});\n")).collect();
    let workspace = Workspace::app("", &format!("var sum = 0;\n{functions}")).states(json!([{ "id": "boot" }]));
    workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    // With the boot test and the state replay.
    assert_eq!(workspace.run(&["replay", "--json"]).exits(0).json()["passed"], 1702);
}
