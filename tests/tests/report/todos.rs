//! One app, recorded once, and its page after each kind of edit.

use std::process::Command;

use serde_json::json;
use tracepin_tests::{Run, Workspace, install};

use super::{BUNDLE, node};

fn copy(original: &Workspace) -> Workspace {
    let workspace = Workspace::with(&[]);
    original.files("").iter().for_each(|file| workspace.write(file, std::fs::read(original.path(file)).unwrap()));
    workspace
}

fn minified() -> Workspace {
    let workspace = Workspace::copy_of("fixtures/report-todos").states(json!([{ "id": "boot" }]));
    workspace.write("src/todos.js", workspace.read(BUNDLE));
    let mut esbuild = Command::new(install("esbuild", "0.25.5").join(".bin/esbuild"));
    esbuild.args(["src/todos.js", "--minify", "--sourcemap", "--allow-overwrite", &format!("--outfile={BUNDLE}")]);
    Run::of(esbuild.current_dir(workspace.root())).exits(0);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.run(&["report"]).exits(0);
    workspace
}

#[test]
fn the_page_tells_the_truth_withholds_nothing_and_keeps_the_user() {
    let same = Workspace::copy_of("fixtures/report-todos");
    same.run(&["pin", "--bundle", BUNDLE]).exits(0);
    same.run(&["mutate"]).exits(1);
    let edited = |from, to, flags: &[&str], code| {
        let workspace = copy(&same);
        workspace.write(BUNDLE, workspace.read(BUNDLE).replace(from, to));
        let report = workspace.run(&[&["report", "--json"], flags].concat()).exits(code).json();
        (workspace, report)
    };
    let (changed, report) = edited("completed: false", "completed: true", &[], 1);
    let (reshaped, _) = edited(".todos", ".items", &[], 0);
    let (unknown, _) = edited("return 40", "return screen.width", &["--chrome=absent"], 1);
    let (unloaded, _) = edited("return 40", "return (40", &[], 1);
    same.run(&["report"]).exits(0);

    let markdown = reshaped.run(&["report", "--format=markdown"]).exits(0).stdout;
    assert!(markdown.starts_with("## ✅ tracepin: same") && markdown.contains("State that has moved"), "{markdown}");
    let verification = changed.run(&["verify", "--json", "--full"]).exits(1).json();
    assert_eq!([&report["next"], &report["ifIntended"]], [&verification["next"], &verification["ifIntended"]]);

    let minified = minified();
    let folders = json!({
        "same": same.root(),
        "changed": changed.root(),
        "reshaped": reshaped.root(),
        "unknown": unknown.root(),
        "unloaded": unloaded.root(),
        "minified": minified.root(),
        "verification": verification,
    });
    let list = Workspace::with(&[("folders.json", &folders.to_string())]);
    node("todos.cjs", &[("puppeteer-core", "24.8.2")], &[list.path("folders.json")]);
}
