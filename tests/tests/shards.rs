//! `--shard` and `--merge`: several machines give what one gives.

use crate::shop;

use serde_json::{Value, json};
use shop::BUNDLE;
use tracepin_tests::Workspace;

const SHARDS: &str = ".lab/characterize/reports/shards";

/// Runs each shard in a checkout of its own, and gathers the results in another, as a CI system unpacks them.
/// Returns that checkout and the shards' JSON.
fn spread(checkout: impl Fn() -> Workspace, command: &[&str], count: usize) -> (Workspace, Vec<Value>) {
    let gathered = checkout();
    let run = |index| {
        let machine = checkout();
        let before = shop::committed(&machine);
        let run = machine.run(&[command, &["--json", &format!("--shard={index}/{count}")]].concat());
        assert!(shop::committed(&machine) == before, "a shard changes no committed file");
        for file in machine.files(SHARDS) {
            gathered.write(&format!("{SHARDS}/{index}/{file}"), machine.read(&format!("{SHARDS}/{file}")));
        }
        run.json()
    };
    let results = (1..=count).map(run).collect();
    (gathered, results)
}

fn remove(workspace: &Workspace, folder: &str) {
    std::fs::remove_dir_all(workspace.path(folder)).unwrap();
}

#[test]
fn shards_of_generate_replay_give_the_bytes_of_one_run() {
    let unpinned = || {
        let workspace = shop::with_traces();
        ["tests", shop::FIXTURES, ".lab/characterize/modules"].iter().for_each(|folder| remove(&workspace, folder));
        workspace
    };
    let (workspace, results) = spread(unpinned, &["generate-replay"], 3);
    let shares: Vec<_> = results.iter().map(|result| result["carvedTapes"].as_array().unwrap().len()).collect();
    assert_eq!(shares, [1, 1, 0]);

    workspace.run(&["generate-replay", "--merge", "--max-cases=1"]).exits(2).says("other traces, fixtures or flags");
    workspace.run(&["generate-replay", "--merge"]).exits(0);
    assert_eq!(shop::changed(&shop::committed(&shop::cloned()), &shop::committed(&workspace)), [""; 0]);

    remove(&workspace, &format!("{SHARDS}/3"));
    workspace.run(&["generate-replay", "--merge"]).exits(2).says("no result for shard 3/3");
    remove(&workspace, SHARDS);
    workspace.run(&["generate-replay", "--merge"]).exits(2).says("has no result");
}

#[test]
fn shards_of_replay_give_the_verdicts_and_the_coverage_of_one_run() {
    let broken: fn(&Workspace) = |workspace| workspace.edit(BUNDLE, "Math.round(", "Math.ceil(");
    let inlined: fn(&Workspace) = |workspace| {
        shop::cut(workspace, "function round", "function withTax");
        workspace.edit(BUNDLE, "round(price * (1 + TAX))", "Math.round(price * (1 + TAX) * 100) / 100");
    };
    let unloadable: fn(&Workspace) = |workspace| workspace.edit(BUNDLE, "class Cart {", "class Cart {{");
    for (edit, count, code, verdict) in
        [(broken, 3, 1, "failed"), (inlined, 2, 0, "retired"), (unloadable, 2, 1, "failed")]
    {
        let checkout = || {
            let workspace = shop::cloned();
            edit(&workspace);
            workspace
        };
        let whole = checkout().run(&["report", "--format=lcov", "--json"]).exits(code).json();
        assert!(whole["replay"][verdict].as_u64() > Some(0), "{whole:#}");
        let (workspace, results) = spread(checkout, &["replay"], count);
        let merged = workspace.run(&["report", "--merge", "--format=lcov", "--json"]).exits(code).json();
        assert_eq!(merged, whole);

        let cases = |report: &Value| report["cases"].as_array().unwrap().clone();
        let all = cases(&whole["replay"]);
        assert!(results.iter().all(|result| cases(result).len() < all.len()));
        assert!(all.iter().all(|case| results.iter().any(|result| cases(result).contains(case))));
    }
}

#[test]
fn a_merge_refuses_anything_but_one_whole_run_of_this_code() {
    let (workspace, _) = spread(shop::cloned, &["replay"], 2);
    let merge = |code| workspace.run(&["report", "--merge", "--format=junit"]).exits(code);
    merge(0).says("Merged the shards");
    workspace.run(&["report", "--merge", "--min-score=80"]).exits(2).says("no result of `mutate --shard`");

    workspace.edit(BUNDLE, "Math.round(", "Math.ceil(");
    merge(2).says("ran other code");
    workspace.edit(BUNDLE, "Math.ceil(", "Math.round(");

    let second = format!("{SHARDS}/2/replay-2-of-2.json");
    let text = workspace.read(&second);
    workspace.write(&second, &text[..text.len() / 2]);
    merge(2).says("is damaged");
    workspace.write(&second, workspace.read(&format!("{SHARDS}/1/replay-1-of-2.json")));
    merge(2).says("are the same shard");
    remove(&workspace, &format!("{SHARDS}/2"));
    merge(2).says("no result for shard 2/2");
    remove(&workspace, SHARDS);
    merge(2).says("has no result");
}

#[test]
fn shards_of_verify_run_every_case_and_must_agree_on_the_browser() {
    let cases = |verification: &Value| verification["cases"].as_array().unwrap().clone();
    let all = cases(&shop::cloned().run(&["verify", "--json"]).exits(0).json());
    let (workspace, results) = spread(shop::cloned, &["verify", "--browser"], 3);
    assert!(results.iter().all(|result| cases(result).len() < all.len()));
    assert!(all.iter().all(|case| results.iter().any(|result| cases(result).contains(case))));
    workspace.run(&["report", "--merge", "--format=junit"]).exits(0);

    remove(&workspace, &format!("{SHARDS}/2"));
    workspace.run(&["verify", "--shard=2/3"]).exits(0);
    workspace.run(&["report", "--merge", "--format=junit"]).exits(2).says("different code, tests or flags");
}

#[test]
fn a_merge_tells_of_renames_and_of_edits_that_nothing_ran() {
    let app = "var rates = { ship: 4 };
        function cost() { return rates.ship; }
        function unused(count) { return count + 1; }
        document.querySelector('p').textContent = cost();";
    let workspace = Workspace::app("<p></p>", app).states(json!([{ "id": "a" }]));
    workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    let merged = |from: &str, to: &str| {
        workspace.write("public/bundle.js", app.replace(from, to));
        workspace.run(&["verify", "--shard=1/1"]).exits(0);
        workspace.run(&["report", "--merge", "--format=junit", "--json"]).exits(0).json()["verify"].clone()
    };
    assert_eq!(merged("ship", "post")["moves"][0]["today"], "post");
    assert_eq!(merged("+ 1", "+ 2")["untested"][0]["function"], "unused");
}
