//! `--watch`, `--cached` and shards: no verdict outlives an edit to a file that it rests on.

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::json;
use tracepin_tests::Workspace;
use tracepin_tests::process::{signal, wait_until};

const APP: &str = "function price() { return 7; }
    document.querySelector('p').textContent = price();";
const STYLE: &str = "public/node_modules/look.css";

fn pinned(config: &str) -> Workspace {
    let workspace =
        Workspace::app("<link rel=stylesheet href=node_modules/look.css><p></p>", APP).states(json!([{ "id": "a" }]));
    for (file, text) in [(STYLE, "p { color: #111 }"), ("src/app.js", APP), ("tracepin.toml", config)] {
        workspace.write(file, text);
    }
    workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    workspace
}

/// A `verify --watch` whose output goes to a file in the workspace.
struct Watch<'a>(&'a Workspace, Child);

impl<'a> Watch<'a> {
    fn start(workspace: &'a Workspace) -> Self {
        let log = File::create(workspace.path("watch.log")).unwrap();
        Self(workspace, workspace.command(&["verify", "--watch"]).stderr(Stdio::from(log)).spawn().unwrap())
    }

    /// The verdicts, once it has given this many.
    fn verdicts(&self, count: usize) -> Vec<String> {
        wait_until("the watch has run", || self.0.read("watch.log").matches("Watching for").count() >= count);
        let log = self.0.read("watch.log");
        let starts = log.lines().filter_map(|line| Some(line.split_once(':')?.0));
        starts.filter(|start| ["same", "changed", "unknown"].contains(start)).map(String::from).collect()
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        signal("INT", &self.1.id().to_string());
        drop(self.1.wait());
    }
}

/// Whole or not at all, and with the modification time that the file had.
fn replace(workspace: &Workspace, file: &str, from: &str, to: &str) {
    let (next, path) = (workspace.path("node_modules/next"), workspace.path(file));
    workspace.write("node_modules/next", workspace.read(file).replace(from, to));
    assert!(Command::new("touch").arg("-r").args([&path, &next]).status().unwrap().success());
    std::fs::rename(next, path).unwrap();
}

#[test]
fn a_watch_sees_a_package_and_a_kept_date_and_not_its_own_log() {
    let workspace = pinned("");
    let watch = Watch::start(&workspace);
    watch.verdicts(1);
    let edits = [(STYLE, "#111", "#f11"), (STYLE, "#f11", "#111"), ("public/bundle.js", "7", "8")];
    for (runs, (file, from, to)) in (2..).zip(edits) {
        replace(&workspace, file, from, to);
        watch.verdicts(runs);
    }
    assert_eq!(watch.verdicts(4), ["same", "changed", "same", "changed"]);
}

#[test]
fn the_first_cases_are_those_of_the_last_edit() {
    let app = "function price() { return 7; }
        function tax() { return 2; }
        document.querySelector('button').onclick = () => { price(); tax(); };";
    let states = json!([{ "id": "a", "steps": [{ "click": "button" }] }]);
    let workspace = Workspace::app("<button>Buy</button>", app).states(states);
    workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    let watch = Watch::start(&workspace);
    watch.verdicts(1);
    for (runs, (from, to)) in (2..).zip([("return 7", "return 3 + 4"), ("return 2", "return 5")]) {
        replace(&workspace, "public/bundle.js", from, to);
        watch.verdicts(runs);
    }
    let log = workspace.read("watch.log");
    let firsts = log.lines().filter_map(|line| line.split_once("The first cases of the edited code: "));
    let counts: Vec<_> = firsts.map(|(_, counts)| &counts[.."1 passed, 0 failed".len()]).collect();
    assert_eq!(counts, ["1 passed, 0 failed", "0 passed, 1 failed"], "{log}");
}

#[test]
fn a_watch_builds_again_after_a_save_during_the_build() {
    // The build itself plays the user who saves once the source has been read.
    let build = "cp src/app.js public/bundle.js; echo $$ > build.log; mv node_modules/save src/app.js || true";
    let workspace = pinned(&format!("[app]\nbuild = '{build}'"));
    let watch = Watch::start(&workspace);
    assert_eq!(watch.verdicts(2), ["same"; 2], "only a second build shows that the log is the build's");
    workspace.write("node_modules/save", APP.replace('7', "8"));
    replace(&workspace, "src/app.js", "7", "3 + 4");
    assert_eq!(watch.verdicts(3), ["same", "same", "changed"], "the run that was overtaken gives no verdict");
}

#[test]
fn a_source_that_each_build_formats_is_still_the_users() {
    let build = "touch src/app.js; cp src/app.js public/bundle.js; mv node_modules/save src/app.js || true";
    let workspace = pinned(&format!("[app]\nbuild = '{build}'"));
    let watch = Watch::start(&workspace);
    watch.verdicts(1);
    workspace.write("node_modules/save", APP.replace('7', "8"));
    replace(&workspace, "src/app.js", "7", "3 + 4");
    assert_eq!(watch.verdicts(2), ["same", "changed"]);
}

#[test]
fn a_watch_comes_to_rest_though_its_build_or_its_pins_write_data() {
    let stamped = pinned("[app]\nbuild = 'echo $$ > built.json'");
    assert_eq!(Watch::start(&stamped).verdicts(1), ["same"]);

    let workspace = pinned("");
    workspace.write("export.sh", "echo tea > \"$1/list.csv\"; echo {} > last.json");
    workspace.run(&["files", "record", "--manifest=export.json", "--", "sh", "export.sh", "{out}"]).exits(0);
    let watch = Watch::start(&workspace);
    watch.verdicts(1);
    replace(&workspace, "public/bundle.js", "7", "8");
    assert_eq!(watch.verdicts(2), ["same", "changed"]);
}

#[test]
fn a_save_ends_a_run_that_hangs() {
    let workspace = pinned("");
    let watch = Watch::start(&workspace);
    watch.verdicts(1);
    // No hook counts the steps of a pattern, so only the worker's time limit would end this.
    let hang = "/(a+)+b/.test('a'.repeat(99)) || 7";
    replace(&workspace, "public/bundle.js", "7", hang);
    wait_until("the run has begun", || workspace.read("watch.log").contains("running again"));
    std::thread::sleep(Duration::from_millis(500));
    replace(&workspace, "public/bundle.js", hang, "7");
    assert_eq!(watch.verdicts(2), ["same"; 2]);
    assert!(!workspace.read(".lab/ledger.jsonl").contains(r#""red""#), "the run has not come to its end");
}

#[test]
fn a_cached_verdict_that_no_runner_asks_for_is_of_a_new_build() {
    let workspace = pinned("[app]\nbuild = 'cat src/app.js node_modules/*.js > public/bundle.js || true'");
    let cached = |code| workspace.run(&["replay", "--cached", "--json"]).exits(code).json();
    cached(0);
    assert!(cached(0)["reused"].as_u64() > Some(0));
    workspace.write("node_modules/patch.js", "function price() { return 8; }");
    cached(1);
}

#[test]
fn a_merge_refuses_shards_that_loaded_another_package() {
    let workspace = pinned("");
    for shard in ["--shard=1/2", "--shard=2/2"] {
        workspace.run(&["verify", shard]).exits(0);
    }
    let merge = |code| workspace.run(&["report", "--merge", "--format=markdown"]).exits(code);
    merge(0);
    workspace.edit(STYLE, "#111", "#f11");
    merge(2).says("loaded another public/node_modules/look.css");
}

#[test]
fn a_page_that_was_not_found_and_is_there_now_counts() {
    let workspace = Workspace::app("<iframe src=help/></iframe><p></p>", APP).states(json!([{ "id": "a" }]));
    workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    workspace.commit("Pin");
    workspace.run(&["verify", "--shard=1/1"]).exits(0);
    workspace.write("public/help/index.html", "<p>Help</p>");
    workspace.run(&["report", "--merge", "--format=markdown"]).exits(2).says("loaded another public/help");
    workspace.run(&["verify"]).exits(1);
}

#[test]
fn a_cached_failure_ends_with_a_repair_outside_the_workspace() {
    let site = Workspace::app("<p></p>", APP);
    let workspace = Workspace::with(&[]);
    let (root, bundle) = (site.path("public"), site.path("public/bundle.js"));
    workspace.write(".lab/state-dag.json", json!({ "root": root, "states": [{ "id": "a" }] }).to_string());
    workspace.run(&["pin", "--bundle", bundle.to_str().expect("a plain path")]).exits(0);
    for (text, code) in [("function (", 1), (APP, 0)] {
        site.write("public/bundle.js", text);
        workspace.run(&["replay", "--cached"]).exits(code);
    }
}
