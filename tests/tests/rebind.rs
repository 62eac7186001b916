//! `rebind`: the tests follow the code into other files.

use crate::shop;

use serde_json::json;
use shop::{BUNDLE, FIXTURES, changed, committed, cut, functions_with, replay};
use tracepin_tests::Workspace;

/// Moves the two helpers into `src/money.js`, where `round` is private and goes by `cents`.
fn split_helpers(workspace: &Workspace) {
    let helpers = cut(workspace, "const TAX", "class Cart").replace("function withTax", "export function withTax");
    workspace.write("src/money.js", helpers.replace(" round(", " cents("));
    workspace.edit(BUNDLE, "class Cart", "import { withTax } from '../src/money.js';\nclass Cart");
}

#[test]
fn a_map_rewrites_the_import_once() {
    let workspace = shop::cloned();
    let passed = replay(&workspace, &[], 0)["passed"].clone();
    split_helpers(&workspace);
    workspace
        .write("tests/own.test.mjs", "import { withTax, Cart } from '../.lab/characterize/modules/withTax.mjs';\n");
    let maps = [
        "rebind",
        "--json",
        "--map=.lab/characterize/modules/withTax.mjs:withTax=src/money.js",
        "--map=round=src/money.js#cents",
    ];
    let before = committed(&workspace);
    workspace.run(&[&maps[..], &["--dry-run"]].concat()).exits(0).says("- subject").says("+ subject");
    assert_eq!(changed(&before, &committed(&workspace)), [""; 0]);

    let files = json!(["tests/own.test.mjs", "tests/replay/round.test.mjs", "tests/replay/withTax.test.mjs"]);
    assert_eq!(workspace.run(&maps).exits(0).json()["files"], files);
    assert!(
        workspace.read("tests/replay/round.test.mjs").contains("'cents', from: () => import('../../src/money.js')")
    );
    assert!(
        workspace.read("tests/own.test.mjs").ends_with("withTax.mjs';\nimport { withTax } from '../src/money.js';\n")
    );
    let after = committed(&workspace);
    workspace.run(&maps).exits(0).says("nothing to change");
    assert_eq!(changed(&after, &committed(&workspace)), [""; 0]);
    assert_eq!(replay(&workspace, &[], 0)["passed"], passed);
}

#[test]
fn the_named_file_is_tested_and_not_the_copy_left_behind() {
    let workspace = shop::cloned();
    workspace.write("src/round.js", "export function round(value) { return Math.ceil(value * 100) / 100; }");
    workspace.run(&["rebind", "--map=round=src/round.js"]).exits(0);
    assert_eq!(functions_with(&replay(&workspace, &[], 1), "failed"), ["round"]);
}

#[test]
fn a_bad_map_says_what_to_write() {
    let workspace = shop::cloned();
    workspace.write("src/empty.js", "export {};");
    workspace.run(&["rebind", "--map=round"]).exits(2).says("<symbol>=<path>");
    workspace.run(&["rebind", "--map=round=src/absent.js"]).exits(2).says("does not exist");
    workspace.run(&["rebind", "--map=withTex=src/empty.js"]).exits(2).says("did you mean withTax?");
    assert_eq!(
        workspace.run(&["rebind", "--json", "--map=round=src/empty.js"]).exits(1).json()["unmatched"],
        json!(["round"])
    );
}

#[test]
fn an_ambiguous_symbol_is_refused_with_its_candidates() {
    let bundle = "(function () { function init() { return 1; } init(); })();
        (function () { function init() { return [2]; } init(); })();";
    let workspace = Workspace::app("", bundle);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write("src/init.js", "export function init() { return 1; }");
    let run = workspace.run(&["rebind", "--map=init=src/init.js"]).exits(2).says("init is ambiguous");
    let first = run.stderr.lines().find(|line| line.ends_with("bundle.js:1)")).unwrap().split('\'').nth(1).unwrap();
    workspace.run(&["rebind", "--map", first]).exits(0);
    replay(&workspace, &[], 0);
}

#[test]
fn auto_follows_a_deleted_bundle_to_its_sources() {
    let workspace = shop::cloned();
    let passed = replay(&workspace, &[], 0)["passed"].clone();
    split_helpers(&workspace);
    workspace.write("src/main.ts", workspace.read(BUNDLE).replace("add(price) {", "add(price: number): number {"));
    std::fs::remove_file(workspace.path(BUNDLE)).unwrap();
    workspace.run(&["replay"]).exits(1).says("rebind --auto");
    workspace.run(&["rebind", "--auto=src/main.ts"]).exits(2).says("--yes");
    workspace.run(&["rebind", "--auto=src/main.ts", "--yes"]).exits(0);
    assert!(workspace.read(&format!("{FIXTURES}/map.json")).contains(r#""round": "src/money.js#cents (same syntax)"#));
    workspace.run(&["rebind", "--auto=src/main.ts", "--yes"]).exits(0).says("nothing to change");
    assert_eq!(replay(&workspace, &[], 0)["passed"], passed);
    workspace.edit("src/money.js", "Math.round", "Math.ceil");
    workspace.run(&["replay"]).exits(1).says("DRIFT round (src/money.js:3)");
}

#[test]
fn auto_follows_a_half_finished_split_and_recording_again_keeps_it() {
    let workspace = shop::cloned();
    split_helpers(&workspace);
    let rebound = workspace.run(&["rebind", "--auto=src/money.js", "--yes", "--json"]).exits(0).json();
    assert_eq!(rebound["files"], json!(["tests/replay/round.test.mjs", "tests/replay/withTax.test.mjs"]));
    replay(&workspace, &[], 0);

    std::fs::rename(workspace.path("src"), workspace.path("public/src")).unwrap();
    workspace.edit(BUNDLE, "../src/", "./src/");
    workspace.run(&["rebind", "--auto", BUNDLE, "--yes"]).exits(0);
    workspace.run(&["pin", "--bundle=public/**/*.js"]).exits(0);
    assert!(workspace.read("tests/replay/cents.test.mjs").contains("cents("));
    assert!(!workspace.path("tests/replay/round.test.mjs").exists());
}

#[test]
fn a_renamed_property_can_be_mapped() {
    let workspace = shop::cloned();
    workspace.write(BUNDLE, workspace.read(BUNDLE).replace("items", "prices"));
    replay(&workspace, &[], 1);
    workspace.run(&["rebind", "--map-property=items=prices"]).exits(0);
    replay(&workspace, &[], 0);
}

#[test]
fn an_entry_may_import_what_is_left_of_its_bundle() {
    let workspace = shop::cloned();
    let passed = replay(&workspace, &[], 0)["passed"].clone();
    split_helpers(&workspace);
    workspace.write("src/main.js", "import '../public/bundle.js';");
    workspace.run(&["rebind", &format!("--auto={BUNDLE}=src/main.js"), "--yes"]).exits(0);
    assert_eq!(replay(&workspace, &[], 0)["passed"], passed);
}

#[test]
fn a_method_is_mapped_by_its_own_name() {
    let workspace = shop::cloned();
    workspace.write(BUNDLE, workspace.read(BUNDLE).replace("add(", "put("));
    workspace.run(&["rebind", &format!("--map=Cart.add={BUNDLE}#put")]).exits(0);
    assert!(workspace.read("tests/replay/Cart.add.test.mjs").contains("name: 'Cart.put'"));
}

#[test]
fn a_tag_for_a_file_outside_the_served_folder_is_named() {
    let workspace = shop::cloned();
    workspace.write("src/extra.js", "");
    workspace.edit("public/index.html", "<script", "<script src='../src/extra.js'></script><script");
    workspace.run(&["replay"]).exits(1).says("loads /src/extra.js, and the served folder has no such file");
}
