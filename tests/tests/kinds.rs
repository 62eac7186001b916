//! `verify`, `accept`, `--base`, shards and the formats for CI cover every kind of pin.

use serde_json::{Value, json};
use tracepin_tests::Workspace;

/// Shows in a case, a table and a scene, and in a probe and a manifest.
fn plant_bugs(workspace: &Workspace) {
    workspace.edit("public/bundle.js", "' for '", "' at '");
    workspace.edit("tax.cjs", "0.19", "0.21");
}

fn failed_cases(report: &Value) -> Vec<&str> {
    report["failures"].as_array().unwrap().iter().map(|failure| failure["case"].as_str().unwrap()).collect()
}

fn assert_every_kind(ids: &[&str]) {
    for start in ["state:add", "tests/pure/label.test.mjs", "scene:add", "probe:probes:tax", "files:export.json"] {
        assert!(ids.iter().any(|id| id.starts_with(start)), "no {start} in {ids:?}");
    }
}

#[test]
fn one_verdict_and_one_accept() {
    let workspace = Workspace::copy_of("fixtures/stored/1");
    workspace.commit("Pin the app");
    let same = workspace.run(&["verify", "--json"]).exits(0).json();
    let kinds: Vec<_> = same["kinds"].as_array().unwrap().iter().map(|kind| &kind["kind"]).collect();
    assert_eq!(json!([same["verdict"], kinds]), json!(["same", ["cases", "tables", "scenes", "probes", "files"]]));

    plant_bugs(&workspace);
    let changed = workspace.run(&["verify", "--json"]).exits(1).says("changed: ").json();
    assert_every_kind(&failed_cases(&changed));
    assert_eq!(workspace.git(&["diff", "--name-only"]), "public/bundle.js\ntax.cjs\n");

    for shard in ["--shard=1/2", "--shard=2/2"] {
        workspace.run(&["verify", shard]);
    }
    let merged = workspace.run(&["report", "--merge", "--format=junit", "--json"]).exits(1).json();
    assert_eq!(merged["verify"]["failed"], changed["failed"]);
    assert_eq!(merged["verify"]["passed"], changed["passed"]);
    assert!(merged["text"].as_str().unwrap().contains("files:export.json"));

    workspace.run(&["accept", "--all", "--reason=…"]).exits(2).says("say why");
    let accepted = workspace.run(&["accept", "--all", "--reason=New words and rates", "--json"]).exits(0).json();
    let ids: Vec<_> = accepted["accepted"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
    assert_every_kind(&ids);

    workspace.commit("Tidy up");
    let gated = workspace.run(&["verify", "--base=HEAD~", "--json"]).exits(1).json();
    assert_eq!(gated["verdict"], "same");
    let files = gated["unexplained"][0]["files"].to_string();
    for file in ["cases/label.json", "scenes/add.json", "export.json", "before/tax.json", "pure/label.test.mjs"] {
        assert!(files.contains(file), "no {file} in {files}");
    }
}

#[test]
fn the_gate_sees_a_looser_tolerance_and_a_dropped_test_and_lets_a_reformat_pass() {
    let workspace = Workspace::copy_of("fixtures/stored/1");
    workspace.commit("Pin the app");
    let unexplained = |change: &dyn Fn()| {
        change();
        workspace.commit("Tidy up");
        let report = workspace.run(&["replay", "--base=HEAD~", "--json"]).json();
        workspace.git(&["reset", "--quiet", "--hard", "HEAD~"]);
        report["unexplained"][0]["files"].clone()
    };
    assert_eq!(
        unexplained(&|| workspace.write("tracepin.toml", "[tolerance]\nprecision = 0")),
        json!(["tracepin.toml"])
    );

    let table = "tests/pure/label.test.mjs";
    assert_eq!(
        unexplained(&|| workspace.write(table, workspace.read(table).replace("{ args", "{\n args"))),
        Value::Null
    );

    let manifest = ".lab/characterize/fixtures/manifest.json";
    let drop_a_test = || {
        let mut stored: Value = serde_json::from_str(&workspace.read(manifest)).unwrap();
        stored["tests"].as_array_mut().unwrap().pop();
        workspace.write(manifest, stored.to_string());
    };
    assert_eq!(unexplained(&drop_a_test), json!([manifest]));
}

#[test]
fn a_shallow_clone_is_named_as_the_cause() {
    let workspace = Workspace::copy_of("fixtures/stored/1");
    workspace.commit("One");
    workspace.commit("Two");
    workspace.git(&["clone", "--quiet", "--depth=1", &format!("file://{}", workspace.root().display()), "clone"]);
    workspace.run(&["replay", "clone", "--base=HEAD~"]).exits(2).says("this clone is shallow");
}

#[test]
fn a_corpus_is_listed_when_it_is_recorded_and_is_never_passed_over() {
    let workspace =
        Workspace::with(&[("lib.js", "exports.double = (n) => 2 * n;"), ("p/c.jsonl", r#"{"id":1,"args":[2]}"#)]);
    workspace.run(&["verify"]).exits(2).says("nothing is pinned");
    workspace.run(&["probe", "p", "record", "--target=lib.js", "--function=double", "--corpus=c.jsonl"]).exits(0);
    workspace.run(&["report", "--format=markdown"]).exits(0);

    workspace.write("rewrite.js", "exports.double = (n) => n + 1;");
    workspace.edit("tracepin.toml", "lib.js", "rewrite.js");
    workspace.run(&["verify"]).exits(1).says("recorded 4, replayed 3");
    workspace.write("tracepin.toml", "");
    workspace.run(&["verify"]).exits(1).says("unknown: ").says("[[probes]]");
}

#[test]
fn a_cached_verdict_sees_every_source_of_a_build() {
    let workspace = Workspace::copy_of("fixtures/stored/1");
    let (source, shared) = ("src/coverage/app.js", Workspace::with(&[("tail.js", "")]));
    workspace.write(source, workspace.read("public/bundle.js"));
    let build = format!("cat {source} {} > public/bundle.js", shared.path("tail.js").display());
    workspace.write("tracepin.toml", format!("[app]\nbuild = '{build}'"));
    let node_test = || {
        let mut runner = std::process::Command::new("node");
        runner.args(["--test", "tests/replay/label.test.mjs"]).current_dir(workspace.root());
        tracepin_tests::Run::of(runner.env("TRACEPIN", tracepin_tests::binary()))
    };
    node_test().exits(0);
    workspace.edit(source, "' for '", "' at '");
    node_test().exits(1);
    workspace.edit(source, "' at '", "' for '");

    // Only today's harness tells one start of the runner from the next.
    workspace.run(&["generate-replay"]).exits(0);
    node_test().exits(0);
    shared.write("tail.js", "throw new Error('outside the workspace');");
    node_test().exits(1);
}
