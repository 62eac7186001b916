//! The second judge: `verify` tells a new form from a new behaviour, and `pin` and `accept` act on that.

use std::sync::LazyLock;

use serde_json::{Value, json};
use tracepin_tests::Workspace;

const BUNDLE: &str = "public/bundle.js";
const APP: &str = "
var VERSION = '1.0';
function Basket() { this.prices = []; this.pts = 0; }
Basket.prototype.put = function (cents) { this.prices.push(cents); this.pts += Math.floor(cents / 100); };
function check(cents) { if (cents > 200) throw new RangeError('dear'); }
function label(count, word) { return count + ' ' + word + (count === 1 ? '' : 's'); }
function show(text) { document.querySelector('p').textContent = text; }
function version() { return VERSION; }
var basket = new Basket();
document.querySelector('#add').onclick = function add() {
  basket.put(250);
  try { check(250); } catch (ignored) {}
  version();
  show(label(basket.prices.length, 'item'));
};
document.querySelector('#empty').onclick = function empty() { show('empty'); };";

static PINNED: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let workspace = Workspace::app("<button id=add>Add</button><button id=empty>Empty</button><p></p>", APP)
        .states(json!([{ "id": "two", "steps": [{ "click": "#add" }, { "click": "#add" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.files("").into_iter().map(|file| (file.clone(), std::fs::read(workspace.path(&file)).unwrap())).collect()
});

fn pinned() -> Workspace {
    let workspace = Workspace::with(&[]);
    PINNED.iter().for_each(|(file, bytes)| workspace.write(file, bytes));
    workspace
}

/// New names, an options object and another DOM call.
fn rewritten() -> Workspace {
    let workspace = pinned();
    workspace.write(BUNDLE, APP.replace("pts", "points").replace(".put", ".addPrice"));
    workspace.edit(BUNDLE, "label(count, word)", "label({ count, word })");
    workspace.edit(
        BUNDLE,
        "label(basket.prices.length, 'item')",
        "label({ count: basket.prices.length, word: 'item' })",
    );
    workspace.edit(BUNDLE, ".textContent = text", ".replaceChildren(text)");
    workspace
}

fn verify(workspace: &Workspace, flags: &[&str], code: i32) -> Value {
    workspace.run(&[&["verify", "--json"], flags].concat()).exits(code).json()
}

#[test]
fn an_honest_rewrite_is_the_same_and_its_renewal_needs_no_reason() {
    let workspace = pinned();
    workspace.commit("Pin");
    workspace.write(BUNDLE, rewritten().read(BUNDLE));
    assert_eq!(workspace.run_without_chrome(&["verify", "--json"]).exits(1).json()["verdict"], "unknown");
    let found = verify(&workspace, &[], 0);
    assert_eq!((&found["page"], &found["failed"]), (&json!("same"), &json!(0)));
    assert!(found["moves"].as_array().unwrap().iter().any(|it| it["recorded"] == "pts" && it["today"] == "points"));

    let untouched = workspace.read("tests/replay/check.test.mjs");
    workspace.run(&["pin"]).exits(0);
    assert!(workspace.path("tests/replay/Basket.addPrice.test.mjs").exists());
    assert!(!workspace.path("tests/replay/Basket.put.test.mjs").exists());
    assert_eq!(workspace.read("tests/replay/check.test.mjs"), untouched);
    workspace.commit("Modernise");
    verify(&workspace, &["--base=HEAD~1"], 0);
}

#[test]
fn a_bug_behind_the_page_is_changed_and_force_is_no_renewal() {
    let workspace = pinned();
    workspace.commit("Pin");
    workspace.write(BUNDLE, rewritten().read(BUNDLE).replace("Math.floor", "Math.ceil"));
    let found = verify(&workspace, &[], 1);
    assert_eq!((&found["verdict"], &found["page"]), (&json!("changed"), &json!("same")));
    assert_eq!(found["mismatches"][0]["function"], "Basket.addPrice");

    workspace.run(&["pin"]).exits(2).says("has drifted");
    workspace.run(&["generate-replay", "--force"]).exits(0);
    workspace.commit("Modernise");
    workspace.run(&["verify", "--base=HEAD~1"]).exits(1).says("it is no renewal");
}

#[test]
fn another_class_of_error_is_no_new_form() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "RangeError", "TypeError");
    assert_eq!(verify(&workspace, &[], 1)["verdict"], "changed");
}

#[test]
fn accepting_one_change_leaves_another_red_and_then_renews() {
    let workspace = rewritten();
    workspace.edit(BUNDLE, "? '' : 's'", "? '' : 'S'");
    workspace.edit(BUNDLE, "Math.floor", "Math.ceil");
    assert_eq!(verify(&workspace, &[], 1)["differences"][0]["function"], "label");

    let accepted = workspace.run(&["accept", "--function=label", "--reason=Shout"]).exits(0);
    accepted.says("Still red");
    assert!(!workspace.read("tests/replay/label.test.mjs").contains("undefined"), "old arguments gave an expectation");
    let found = verify(&workspace, &[], 1);
    assert_eq!(found["differences"], json!([]));
    assert_eq!(found["mismatches"][0]["function"], "Basket.addPrice");

    workspace.run(&["accept", "--all", "--reason=Round up"]).exits(0);
    workspace.run(&["replay"]).exits(0);
}

#[test]
fn what_was_accepted_with_no_browser_is_not_reported_by_scenes() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "'item'", "'thing'");
    workspace.run_without_chrome(&["accept", "--all", "--reason=Things"]).exits(0);
    assert_eq!(verify(&workspace, &["--browser"], 0)["page"], "same");
    workspace.edit(BUNDLE, ".textContent = text", ".replaceChildren(text)");
    workspace.run(&["pin"]).exits(0);
}

#[test]
fn a_page_that_runs_a_stale_bundle_vouches_for_nothing() {
    let workspace = pinned();
    workspace.write("src/main.js", APP);
    workspace.run(&["rebind", "--auto=src/main.js", "--yes"]).exits(0);
    workspace.edit("src/main.js", "show(label(", "show(document.title + label(");
    workspace.run(&["verify"]).exits(1).says("the page does not load src/main.js");
}

#[test]
fn exploring_adds_a_state_for_a_bug_that_no_state_shows() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "show('empty')", "show('full')");
    verify(&workspace, &[], 0);
    // A busy machine gets through few actions in the time, and each seed takes another way.
    let explore = |seed: u32| workspace.run(&["verify", "--json", "--explore=3", &format!("--seed={seed}")]).json();
    let found = (0..20).map(explore).find(|found| found["verdict"] == "changed").expect("a difference");
    assert_eq!(found["differences"][0]["location"], "public/bundle.js:16");
    let states: Value = serde_json::from_str(&workspace.read(".lab/state-dag.json")).unwrap();
    assert_eq!(states["states"][1]["steps"], json!([{ "click": "#empty" }]));

    workspace.edit(BUNDLE, "show('full')", "show(`empty`)");
    verify(&workspace, &[], 0);
}

#[test]
fn a_syntax_error_is_a_change() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "return VERSION", "return (VERSION");
    workspace.run(&["verify"]).exits(1).says("changed:").says("syntax error");
}
