//! What an earlier release stored still opens: green on the code that it came with, and red with a bug.

use std::process::Command;

use serde_json::json;
use sha2::{Digest, Sha256};
use tracepin_tests::{Run, Workspace, binary};

const BUNDLE: &str = "public/bundle.js";
const FIXTURES: &str = ".lab/characterize/fixtures";

fn stored() -> Workspace {
    Workspace::copy_of("fixtures/stored/1")
}

fn green_then_red(workspace: &Workspace, args: &[&str], (file, from, to): (&str, &str, &str), says: &str) {
    workspace.run(args).exits(0);
    workspace.edit(file, from, to);
    workspace.run(args).exits(1).says(says);
    workspace.edit(file, to, from);
}

#[test]
fn fixtures_keep_their_map_and_accepted_changes() {
    let bug = (BUNDLE, "this.sum += price", "this.sum -= price");
    green_then_red(&stored(), &["replay"], bug, "DRIFT Cart.add");
}

#[test]
fn traces_still_give_tests() {
    let workspace = stored();
    workspace.run(&["generate-replay", "--max-cases=1"]).exits(0);
    green_then_red(&workspace, &["replay"], (BUNDLE, "++count", "--count"), "DRIFT counter");
}

#[test]
fn test_files_run_with_their_own_harness() {
    let workspace = stored();
    let run = || Run::of(Command::new("node").arg("--test").current_dir(workspace.root()).env("TRACEPIN", binary()));
    let passed = run().exits(0).stdout;
    assert!(["Cart.add", "label", "scene"].iter().all(|name| passed.contains(name)), "{passed}");
    workspace.edit(BUNDLE, "' for '", "' at '");
    run().exits(1);
}

#[test]
fn tables_and_scenes() {
    let (workspace, bug) = (stored(), (BUNDLE, "' for '", "' at '"));
    green_then_red(&workspace, &["verify-pure"], bug, "DRIFT label");
    green_then_red(&workspace, &["verify-states"], bug, "DRIFT scene:add");
}

#[test]
fn a_mutation_baseline_and_its_equivalent_mutants() {
    let workspace = stored();
    let report = workspace.run(&["mutate", "--json"]).exits(0).json();
    assert_eq!(report["equivalent"], 1);
    // Only the baseline lets its missed mutants pass.
    std::fs::remove_file(workspace.path(".lab/characterize/mutation-baseline.json")).unwrap();
    workspace.run(&["mutate"]).exits(1);
}

#[test]
fn an_accepted_effect_passes_under_a_later_mask() {
    let workspace = stored();
    workspace.write("tracepin.toml", "[tolerance]\nmasks = [{ pattern = 'to|for' }]");
    workspace.run(&["replay"]).exits(0);
}

#[test]
fn probes_and_manifests() {
    let (workspace, bug) = (stored(), ("tax.cjs", "0.19", "0.21"));
    green_then_red(&workspace, &["probe", "probes", "verify"], bug, "DRIFT tax");
    green_then_red(
        &workspace,
        &["files", "verify", "--manifest=export.json", "--", "node", "tax.cjs", "{out}"],
        bug,
        "tax.txt: content changed",
    );
}

#[test]
fn version_1_verifies_as_far_as_replay_can_tell() {
    let bug = (BUNDLE, "this.sum += price", "this.sum -= price");
    green_then_red(&stored(), &["verify"], bug, "pin` on a commit that is green");
}

#[test]
fn version_2_runs_sealed_and_lines_up() {
    let workspace = Workspace::copy_of("fixtures/stored/2");
    workspace.run(&["generate-replay"]).exits(0);
    let workspace = Workspace::copy_of("fixtures/stored/2");
    workspace.write(BUNDLE, workspace.read(BUNDLE).replace("this.sum", "this.total"));
    workspace.run(&["verify", "--browser"]).exits(0).says("sum → total");
    workspace.edit(BUNDLE, "shop + data.currency", "data.currency");
    workspace.run(&["verify"]).exits(1).says("CHANGE");
}

#[test]
fn what_tapes_have_in_common_outlives_a_new_recording_of_one() {
    let workspace = Workspace::copy_of("fixtures/stored/2-bases");
    let bug = (BUNDLE, "i < 40", "i < 39");
    green_then_red(&workspace, &["replay"], bug, "DRIFT blink");
    green_then_red(&workspace, &["replay"], (BUNDLE, "price: 20", "price: 21"), "seats[0].price");
    green_then_red(&workspace, &["replay"], (BUNDLE, "legend.length", "legend.search('seat')"), "DRIFT book");

    workspace.run(&["pin", "--states=book"]).exits(0).says("Kept the earlier recording of blink");
    green_then_red(&workspace, &["replay"], bug, "DRIFT blink");

    for base in std::fs::read_dir(workspace.path(".lab/characterize/fixtures/bases")).unwrap() {
        std::fs::write(base.unwrap().path(), "cut short").unwrap();
    }
    workspace.run(&["replay"]).exits(2).says("bases/").says("is damaged");
    std::fs::remove_dir_all(workspace.path(".lab/characterize/fixtures/bases")).unwrap();
    workspace.run(&["replay"]).exits(2).says("bases/");
    workspace.run(&["pin", "--force"]).exits(0);
    assert_eq!(workspace.files(".lab/characterize/fixtures/bases").len(), 2);
}

#[test]
fn bytes_that_the_page_fetched_are_stored_once() {
    let app = "function sumOf(buffer) { return new Uint8Array(buffer).reduce((sum, byte) => sum + byte, 0); }
        async function show() { out.textContent = sumOf(await (await fetch('table.bin')).arrayBuffer()); }
        out.onclick = show;";
    let click = json!([{ "click": "#out" }]);
    let states = json!([{ "id": "once", "steps": click }, { "id": "other", "steps": click }]);
    let workspace = Workspace::app("<p id=out>Sum</p>", app).states(states);
    // Bytes that gzip cannot shrink.
    let table: Vec<u8> = (0..10_000_u32).flat_map(|at| Sha256::digest(at.to_le_bytes())).collect();
    workspace.write("public/table.bin", &table);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let fixtures = workspace.files(FIXTURES);
    let stored: u64 = fixtures.iter().map(|file| workspace.path(FIXTURES).join(file).metadata().unwrap().len()).sum();
    assert!(stored < table.len() as u64 * 5 / 4, "{stored} bytes");
    let bug = (BUNDLE, "sum + byte", "sum + (byte & 127)");
    green_then_red(&workspace, &["replay"], bug, "DRIFT sumOf");
}

#[test]
fn the_bytes_of_a_tape_outlive_an_accepted_change() {
    let app = "function sizeOf(text) { return new TextEncoder().encode(text).lastIndexOf(97); }
        out.onclick = function show() { out.textContent = sizeOf('a'.repeat(300000)); };";
    let workspace = Workspace::app("<p id=out>Size</p>", app);
    let workspace = workspace.states(json!([{ "id": "once", "steps": [{ "click": "#out" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let manifest = workspace.read(&format!("{FIXTURES}/manifest.json"));
    assert!(manifest.contains(r#""bodies""#));
    workspace.edit(BUNDLE, "out.textContent", "out.title");
    workspace.run(&["accept", "--all", "--reason", "a title"]).exits(0);
    assert_eq!(workspace.read(&format!("{FIXTURES}/manifest.json")), manifest, "the tape is the first one");
    green_then_red(&workspace, &["replay"], (BUNDLE, "lastIndexOf", "indexOf"), "DRIFT sizeOf");
}
