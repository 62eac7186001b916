//! `accept`, and `replay --base`.

use crate::shop;

use shop::{BUNDLE, changed, committed, functions_with, replay};

#[test]
fn a_function_is_accepted_with_its_callers() {
    let workspace = shop::with_traces();
    workspace.edit(BUNDLE, "Math.round(", "Math.ceil(");
    workspace.run(&["accept", "--function=round"]).exits(2).says("--reason");
    workspace.run(&["accept"]).exits(2).says("tracepin accept --function=round");
    workspace.run(&["accept", "--function=round", "--reason=Round up"]).exits(0).says("BEHAVIOR: Round up");
    replay(&workspace, &[], 0);
    // The traces are from before the change.
    workspace.run(&["generate-replay"]).exits(0);
    replay(&workspace, &[], 0);
    workspace.edit(BUNDLE, "Math.ceil(", "Math.round(");
    assert!(functions_with(&replay(&workspace, &[], 1), "failed").contains(&"round".into()));
}

#[test]
fn a_callers_own_bug_is_not_accepted_along() {
    let workspace = shop::cloned();
    workspace.edit(BUNDLE, "Math.round(", "Math.ceil(");
    workspace.edit(BUNDLE, "1 + TAX", "1 - TAX");
    workspace.run(&["accept", "--function=round", "--reason=Round up"]).exits(0).says("Still red");
    assert_eq!(replay(&workspace, &[], 1)["failures"][0]["function"], "withTax");
}

#[test]
fn a_change_of_top_level_code_is_not_accepted_along() {
    let workspace = shop::cloned();
    workspace.edit(BUNDLE, "Math.round(", "Math.ceil(");
    workspace.edit(BUNDLE, "const TAX = 0.2;", "const TAX = 0.2; document.title = 'Closed';");
    workspace.run(&["accept", "--function=round", "--reason=Round up"]).exits(0).says("Still red");
    assert_eq!(replay(&workspace, &[], 1)["failures"][0]["function"], "boot:/index.html");
}

#[test]
fn one_case_changes_only_its_own_files() {
    let workspace = shop::cloned();
    workspace.edit(BUNDLE, "return this.items.length", "return -this.items.length");
    let (report, before) = (replay(&workspace, &[], 1), committed(&workspace));
    workspace.run(&["accept", "--case", report["failures"][0]["case"].as_str().unwrap(), "--reason=Negative"]).exits(0);
    let files = [
        ".lab/characterize/fixtures/cases/Cart.add.json",
        ".lab/characterize/fixtures/manifest.json",
        "tests/replay/Cart.add.test.mjs",
    ];
    assert_eq!(changed(&before, &committed(&workspace)), files);
    assert_eq!(replay(&workspace, &[], 1)["failed"], report["failed"].as_u64().unwrap() - 1);
}

#[test]
fn a_host_answer_is_never_invented() {
    let workspace = shop::cloned();
    workspace.edit(BUNDLE, "function onClear() {", "function onClear() {\n  if (!confirm('Sure?')) return;");
    let accept = &["accept", "--all", "--reason=Ask first"];
    workspace.run_without_chrome(accept).exits(1).says("tracepin pin --states=clear");
    replay(&workspace, &[], 1);
    // A browser gives the real answer.
    workspace.run(accept).exits(0);
    replay(&workspace, &[], 0);
}

#[test]
fn a_commit_that_changes_expectations_must_say_why() {
    let workspace = shop::cloned();
    workspace.commit("Pin");
    workspace.edit(BUNDLE, "TAX = 0.2", "TAX = 0.25");
    workspace.run(&["accept", "--all", "--reason=The tax rose"]).exits(0);
    workspace.commit("Tidy up");
    workspace.run(&["replay", "--base=HEAD~1"]).exits(1).says("(Tidy up) changes expectations");
    workspace.git(&["commit", "--amend", "-m", "Raise the tax", "-m", "BEHAVIOR: The tax rose"]);
    replay(&workspace, &["--base=HEAD~1"], 0);
    workspace.run(&["replay", "--base=nope"]).exits(2).says("could not list the commits");
}
