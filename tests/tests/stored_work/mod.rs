//! What users have stored survives a kill, a second run, a merge and `--force`.

use crate::shop;

use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};
use shop::{BUNDLE, FIXTURES, Files, changed};
use tracepin_tests::{Run, Workspace, repository};

const STATES: &str = ".lab/state-dag.json";

/// `cart` and `Cart.boot` would have one file for a tape of the first and one of the second.
fn states(more: &[(&str, &str)]) -> Value {
    let all = [("cart", "#add"), ("Cart.boot", "#add")].iter().chain(more);
    all.map(|(id, button)| json!({ "id": id, "steps": [{ "click": button }] })).collect()
}

static PINNED: LazyLock<Files> = LazyLock::new(|| {
    let bundle = "function price(n) { return n * 250; }\nfunction show(text) { out.textContent = text; }
        document.onclick = function clicked({ target }) { show(target.id === 'add' ? price(1) : target.id); };";
    let body = "<button id=add>+</button><button id=ours>a</button><button id=theirs>b</button><p id=out></p>";
    let workspace = Workspace::app(body, bundle).states(states(&[]));
    workspace.write("tracepin.toml", format!("bundles = ['{BUNDLE}']\n"));
    assert_eq!(workspace.run(&["pin", "--json"]).exits(0).json()["generate"]["divergences"], json!([]));
    shop::contents(&workspace)
});

fn copy(files: &Files) -> Workspace {
    let workspace = Workspace::with(&[]);
    files.iter().for_each(|(file, bytes)| workspace.write(file, bytes));
    workspace
}

/// The lines for git are never taken back.
fn committed(workspace: &Workspace) -> Files {
    shop::committed(workspace).into_iter().filter(|(file, _)| !file.ends_with(".gitignore")).collect()
}

#[test]
fn states_with_like_names_have_files_of_their_own() {
    let tapes: Vec<_> = PINNED.iter().filter(|(file, _)| file.contains("/tapes/")).collect();
    let names: std::collections::BTreeSet<_> = tapes.iter().map(|(file, _)| file.to_lowercase()).collect();
    assert_eq!(names.len(), 8, "{names:?}");
}

#[cfg(target_os = "linux")]
mod killed {
    use super::*;

    const SIGINT: usize = 2;
    const SIGKILL: usize = 9;

    static LIBRARY: LazyLock<std::path::PathBuf> = LazyLock::new(|| {
        let library = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("kill_at_rename.so");
        let source = repository().join("tests/tests/stored_work/kill_at_rename.rs");
        Run::of(Command::new("rustc").args(["--edition=2024", "--crate-type=cdylib", "-o"]).args([&library, &source]))
            .exits(0);
        library
    });

    /// Kills the command before each of its renames in turn. The next command must find all that it writes, or none.
    fn at_each_rename(start: &Workspace, args: &[&str]) {
        let (files, old) = (shop::contents(start), committed(start));
        let mut outcomes = Vec::new();
        let new = loop {
            let (workspace, number) = (copy(&files), outcomes.len() + 1);
            let mut command = workspace.command(args);
            command.env("LD_PRELOAD", &*LIBRARY).env("KILL_UNDER", workspace.root().canonicalize().unwrap());
            command.env("KILL_AT", number.to_string()).env("KILL_WITH", [SIGINT, SIGKILL][number % 2].to_string());
            let run = Run::of(&mut command);
            if run.code.is_some() {
                run.exits(0);
                break committed(&workspace);
            }
            workspace.run(&["show"]);
            assert!(workspace.files("").iter().all(|file| !file.contains("/.scratch/") && !file.contains("/pending/")));
            outcomes.push(committed(&workspace));
        };
        assert!(outcomes.len() > 1 && old != new, "{args:?} wrote nothing");
        for (outcome, number) in outcomes.iter().zip(1..) {
            assert!(*outcome == old || *outcome == new, "{args:?} at rename {number}: {:?}", changed(&old, outcome));
        }
    }

    #[test]
    fn generate_replay() {
        at_each_rename(&copy(&PINNED), &["generate-replay", "--exclude=price"]);
    }

    #[test]
    fn accept_and_undo() {
        let workspace = copy(&PINNED);
        workspace.edit(BUNDLE, "250", "300");
        // With no browser, only the cases are taken.
        let accept = ["accept", "--function=price", "--reason=Dearer", "--chrome=absent"];
        at_each_rename(&workspace, &accept);
        workspace.run(&accept).exits(0);
        at_each_rename(&workspace, &["undo"]);
    }

    #[test]
    fn the_commands_that_open_a_browser() {
        let workspace = copy(&PINNED).states(json!([states(&[])[0]]));
        workspace.write("tracepin.toml", format!("bundles = ['{BUNDLE}']\n[scenes]\nsettle_ms = 0"));
        at_each_rename(&workspace, &["stub-states"]);
        workspace.edit(BUNDLE, "250", "300");
        at_each_rename(&workspace, &["pin", "--force"]);
    }

    #[test]
    fn the_commands_that_change_a_few_files() {
        let workspace = copy(&PINNED);
        workspace.write("src/price.js", "export function price(n) { return n * 250; }");
        workspace.write("flow.json", r#"{ "steps": [{ "type": "hover", "selectors": ["p"] }] }"#);
        workspace.write("probes/a.probe.js", "module.exports = { name: 'a', inputs: 1, invoke: (n) => n };");
        for args in [
            &["init"][..],
            &["rebind", "--map=price=src/price.js"],
            &["record", "--state=new", "--from=flow.json"],
            &["probe", "probes", "record"],
            &["files", "record", "--manifest=said.json", "--", "echo", "hello"],
            &["stub-pure"],
            &["mutate", "--filter=price", "--sample=1", "--save-baseline"],
        ] {
            at_each_rename(&workspace, args);
        }
    }
}

#[test]
fn one_lock_keeps_out_every_writer_and_no_reader() {
    let workspace = copy(&PINNED);
    let other = tracepin_format::layout::Workspace::open(workspace.root().try_into().unwrap()).unwrap();
    let _lock = other.lock("testing").unwrap();
    for args in [
        &["accept", "--all", "--reason=x"][..],
        &["capture"],
        &["explore"],
        &["generate-replay"],
        &["init"],
        &["mutate", "--strengthen"],
        &["pin"],
        &["rebind", "--map-property=a=b"],
        &["record", "--state=new"],
        &["shadow", "--keep", "--candidate", BUNDLE],
        &["stub-pure"],
        &["stub-states"],
        &["undo"],
    ] {
        workspace.run(args).exits(2).says("another tracepin is testing");
    }
    workspace.run(&["replay"]).exits(0);
}

#[test]
fn force_says_what_it_drops_and_undo_brings_that_back() {
    let workspace = copy(&PINNED);
    workspace.run(&["rebind", "--map-property=a=b"]).exits(0);
    let workspace = workspace.states(json!([states(&[])[0]]));
    let before = committed(&workspace);
    workspace.run(&["generate-replay", "--force"]).exits(0).says("the states Cart.boot; the map; `tracepin undo`");
    assert_eq!(workspace.run(&["undo", "--json"]).exits(0).json()["job"], "generating tests");
    assert_eq!(changed(&before, &committed(&workspace)), [""; 0]);
}

#[test]
fn pin_mends_a_merge_and_still_refuses_a_bug() {
    let mut workspace = copy(&PINNED);
    workspace.commit("Pin");
    for branch in ["theirs", "ours"] {
        workspace.git(&["checkout", "--quiet", "-b", branch, "main"]);
        workspace = workspace.states(states(&[(branch, &format!("#{branch}"))]));
        workspace.run(&["pin", "--states", branch]).exits(0);
        workspace.commit(branch);
    }
    let mut merge = Command::new("git");
    merge.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid", "merge", "theirs"]);
    Run::of(merge.current_dir(workspace.root())).exits(1);
    assert!(
        workspace.read(STATES).contains("<<<<<<<") && workspace.read("tests/replay/show.test.mjs").contains("<<<<<<<")
    );
    workspace.run(&["replay"]).exits(2).says("has a merge conflict");
    let workspace = workspace.states(states(&[("ours", "#ours"), ("theirs", "#theirs")]));

    // Only the other branch's state shows it.
    workspace.edit(BUNDLE, ": target.id)", ": target.id.slice(0, 4))");
    workspace.run(&["pin", "--states=theirs"]).exits(2).says("those of HEAD were taken");
    workspace.edit(BUNDLE, ".slice(0, 4)", "");
    let pinned = workspace.run(&["pin", "--json"]).exits(0).json();
    assert_eq!(pinned["generate"]["warnings"], json!([]));
    assert!(workspace.read(&format!("{FIXTURES}/cases/show.json")).contains("theirs"));
    let mut tests = Command::new("node");
    tests
        .arg("--test")
        .args(["tests/replay/show.test.mjs", "tests/replay/_states.test.mjs"])
        .current_dir(workspace.root());
    Run::of(tests.env("TRACEPIN", tracepin_tests::binary())).exits(0);
}
