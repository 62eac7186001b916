//! Bugs that are aimed at the places where a comparison could guess in favour of "the same". One recording serves all.

use crate::formats;

use std::sync::{LazyLock, Mutex};

use serde_json::{Value, json};
use tracepin_tests::{Workspace, repository};

const BUNDLE: &str = "public/bundle.js";
const BOOT: &str = "boot:/index.html";
const STATE: &str = "state:all";

static PINNED: LazyLock<Mutex<Workspace>> = LazyLock::new(|| {
    let workspace = Workspace::copy_of("fixtures/fails-closed");
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    Mutex::new(workspace)
});

fn pinned() -> Workspace {
    let (original, copy) = (PINNED.lock().unwrap(), Workspace::with(&[]));
    for file in original.files("").iter().filter(|file| !file.contains("/traces/") && !file.contains("/cache/")) {
        copy.write(file, std::fs::read(original.path(file)).unwrap());
    }
    copy
}

/// Each row is an edit, the tests that must then have this verdict, and part of what each says.
#[track_caller]
fn each_is(verdict: &str, rows: &[(&str, &str, &[&str], &str)]) {
    let workspace = pinned();
    let mut wrong = Vec::new();
    for (from, to, tests, says) in rows {
        let report = workspace.replay_with(BUNDLE, from, to);
        let failures = report["failures"].as_array().unwrap();
        for test in *tests {
            let own: Vec<&Value> = failures.iter().filter(|failure| failure["function"] == *test).collect();
            if !own.iter().any(|it| it["verdict"] == verdict && it["message"].as_str().unwrap().contains(says)) {
                let found: Vec<_> = own.iter().map(|it| format!("{} {}", it["verdict"], it["message"])).collect();
                wrong.push(format!("{from} -> {to}: {test} has {found:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn all_that_a_boot_leaves_is_compared() {
    each_is(
        "failed",
        &[
            ("Object.freeze({ free: 0 })", "{ free: 0 }", &[BOOT], "PLANS"),
            ("Object.freeze([1, 2])", "Object.seal([1, 2])", &[BOOT], "read-only"),
            ("enumerable: false", "enumerable: true", &[BOOT], "LIMITS.secret"),
            ("low: 1, high: 2", "high: 2, low: 1", &[BOOT], "the order of the keys"),
            ("low: 1,", "low: 1, more: {},", &[BOOT], "LIMITS.more"),
            ("{ open: [], shut: [] }", "{ open: [] }; lists.shut = lists.open", &[BOOT], "lists.shut"),
            ("resolve('yes')", "resolve('no')", &[BOOT], "\"no\""),
            ("Object.create({ sides: 4 })", "{}", &[BOOT], "shape"),
            ("Math.seed = 5", "Math.seed = 6", &[BOOT], "Math.seed"),
            ("save: save, remove: remove", "save: save", &[BOOT], "actions.remove"),
            ("actionFor('remove')", "actionFor('save')", &[BOOT], "\"save\""),
        ],
    );
}

#[test]
fn functions_and_errors_are_told_apart() {
    each_is(
        "failed",
        &[
            ("'click', remove)", "'click', save)", &["wire", STATE], "save"),
            ("'click', remove)", "'click', () => save())", &["wire", STATE], "remove"),
            ("var name = 'remove'", "var name = 'save'", &["wireByName"], "\"save\""),
            ("new Detail(12)", "new Detail(13)", &["publish"], "13"),
            ("listener(after, before)", "listener(before, after)", &["emit"], "\"draft\""),
            ("'ok', 200", "'ok', 500", &["request"], "500"),
            ("callback(i)", "callback(Math.min(i, 140))", &["repeat"], "further calls"),
            ("'too old'", "'too young'", &["complain", STATE], "too young"),
            ("value + ' is not", "value + 's is not", &["check"], "carts"),
            ("'lost cart'", "'lost key'", &["lose", STATE], "lost key"),
        ],
    );
}

#[test]
fn the_moment_of_a_write_or_a_read_counts() {
    each_is(
        "failed",
        &[
            ("isBusy = true; ", "", &["submit"], "call returns"),
            ("event.preventDefault(); await null;", "await null; event.preventDefault();", &["intercept"], "its work"),
            ("count++;", "Promise.resolve().then(() => { count++; });", &["bump"], "its work"),
            ("= button.id", "= event.currentTarget.id", &["remember", STATE], ""),
            ("node.offsetWidth; node.className", "node.className", &["restart", STATE], "forces layout"),
            ("getComputedStyle(node).opacity;", "getComputedStyle(node);", &["restart", STATE], "forces layout"),
        ],
    );
}

#[test]
fn no_change_to_the_host_or_to_hidden_state_passes() {
    each_is(
        "failed",
        &[
            ("frames[0].issueRefund(25); ", "", &["refund", STATE], "issueRefund"),
            (".now(1)", ".now(2)", &["refund", STATE], "now(2)"),
            ("field.checkValidity();", "", &["validate", STATE], "checkValidity"),
            ("pixels[0] = 200", "pixels[0] = 100", &["paint", STATE], "putImageData"),
            ("[3] = 0.5", "[3] = 0.25", &["tone"], "bytes"),
            ("return bytes.length", "return 8", &["hand"], "recorded 0, replayed 8"),
            ("node.value = 'own';", "node.value = 'own'; field.value = 'x';", &[STATE], ".value = \"x\""),
            ("price: 7", "price: 8", &["report", STATE], "content"),
            ("new Detail(3)", "new Detail(4)", &[STATE], "content"),
            ("channel = 2", "channel = 1", &["tag"], "samples.channel"),
            ("Math.seed = 9", "Math.seed = 8", &["reseed"], "Math.seed"),
            ("['a', 'b'].values()", "['a', 'c'].values()", &["letters"], "\"c\""),
            ("Object.freeze([7])", "Object.preventExtensions([7])", &["closed"], "read-only"),
            ("n * 250", "Math.min(n, 100) * 250", &["price"], "225000"),
            ("n * 250", "Math.max(n, 2) * 250", &["price"], "500"),
        ],
    );
}

#[test]
fn no_answer_is_made_up() {
    each_is(
        "inconclusive",
        &[
            ("return 'none'", "return typeof spare === 'undefined' ? 'none' : 1", &["mark", STATE], "window.spare"),
            ("return 'none'", "return field.value === undefined ? 'none' : 1", &["mark", STATE], ".value"),
        ],
    );
}

#[test]
fn a_boot_that_asks_something_new_blames_nothing_and_its_cases_still_run() {
    let workspace = pinned();
    let all = workspace.run(&["replay", "--json"]).exits(0).json()["passed"].as_u64().unwrap();
    workspace.edit(BUNDLE, "var field =", "var root = buttons[0].ownerDocument.body;\nvar field =");
    let report = workspace.run(&["replay", "--json"]).exits(1).says("ownerDocument").json();
    assert_eq!((&report["failed"], &report["loadError"]), (&json!(0), &Value::Null), "{report:#}");
    assert!(report["passed"].as_u64().unwrap() > all * 3 / 4, "{report:#}");
    assert!(report["leniencies"]["recorded-boot"].as_u64() > Some(0));

    workspace.edit(BUNDLE, "n * 250", "n * 251");
    let failures = workspace.run(&["replay", "--json"]).exits(1).json()["failures"].clone();
    assert!(failures.as_array().unwrap().iter().any(|it| it["function"] == "price" && it["verdict"] == "failed"));

    // It is given an object of the boot's, and throws before it looks into that.
    workspace.edit(BUNDLE, "return limits.low", "throw 1; return limits.low");
    let failures = workspace.run(&["replay", "--json"]).exits(1).json()["failures"].clone();
    assert!(failures.as_array().unwrap().iter().any(|it| it["function"] == "least" && it["verdict"] == "failed"));
}

#[test]
fn honest_edits_pass_and_each_leniency_is_named() {
    let workspace = pinned();
    for (from, to, leniency) in [
        ("setTimeout(save, 1)", "setTimeout(() => save(), 1)", "wrapped-callback"),
        ("save: save,", "extra() {}, save: save,", "helper"),
        ("function engine(cart) { try { cart.", "function engine(basket) { try { basket.", "engine-wording"),
        (
            "var count = 0;\nfunction bump() {",
            "var count = 0;\nlet own = 0;\nfunction bump() { own++;",
            "one-sided-variable",
        ),
        // Only the first read that forces layout is an effect.
        (
            "name = node.id, width = node.offsetWidth; return name + (width + node.offsetWidth",
            "width = node.offsetWidth; return node.id + (2 * width",
            "stack",
        ),
    ] {
        let report = workspace.replay_with(BUNDLE, from, to);
        assert_eq!(report["failures"], json!([]), "{to}");
        assert!(report["leniencies"][leniency].as_u64() > Some(0), "{to}: {}", report["leniencies"]);
    }
    workspace.run(&["replay"]).exits(0).says("Leniencies: engine-wording (");
}

#[test]
fn an_accepted_object_of_the_boot_is_that_object_and_no_other() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "low: 1,", "low: 1, more: { a: { b: { c: 1 } } },");
    workspace.run(&["accept", "--case", BOOT, "--reason=More"]).exits(0);
    workspace.run(&["replay"]).exits(0);
    workspace.edit(BUNDLE, "c: 1", "c: 2");
    workspace.run(&["replay"]).exits(1).says("LIMITS.more");
}

#[test]
fn a_fresh_recording_fits_the_types_of_the_format() {
    let workspace = PINNED.lock().unwrap();
    assert!(formats::check_all(&workspace) > 100);
}

#[test]
fn all_that_a_release_stored_fits_them_too() {
    for release in std::fs::read_dir(repository().join("fixtures/stored")).unwrap() {
        let folder = format!("fixtures/stored/{}", release.unwrap().file_name().display());
        assert!(formats::check_all(&Workspace::copy_of(&folder)) > 20);
    }
}

#[test]
fn edited_code_in_markup_is_never_green_and_other_markup_is_left_to_verify() {
    let body = "<button onclick='add(1)'>More</button><a href='javascript:add(2)'>Two</a><p></p>";
    let bundle = "var count = 0; function add(n) { document.querySelector('p').textContent = count += n; }";
    let workspace = Workspace::app(body, bundle).states(json!([{ "id": "more", "steps": [{ "click": "button" }] }]));
    workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    let page = workspace.read("public/index.html");
    for (from, to, code) in
        [("add(1)", "add(-1)", 1), ("add(2)", "add(3)", 1), ("onclick", "id", 1), ("More", "Add", 0)]
    {
        workspace.write("public/index.html", page.replace(from, to));
        workspace.run(&["replay"]).exits(code).says("markup");
    }
    workspace.write("public/index.html", page.replace("add(1)", "add(-1)"));
    workspace.run(&["verify"]).exits(1).says("changed:");
    workspace.write("public/index.html", page.replace("add(1)", "window.add(1)"));
    workspace.run(&["verify"]).exits(0);
}
