//! `replay`: verdicts, exit codes and the report.

use crate::shop;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};
use shop::{BUNDLE, FIXTURES, functions_with, replay};
use tracepin_tests::{Run, Workspace};

fn break_rounding(workspace: &Workspace) {
    workspace.edit(BUNDLE, "Math.round(", "Math.ceil(");
}

#[test]
fn a_fresh_clone_is_green_without_a_browser() {
    let workspace = shop::cloned();
    let mut report = workspace.run_without_chrome(&["replay", "--json"]).exits(0).json();
    let passed = functions_with(&report, "passed");
    assert!(["round", "Cart.add", "boot:/index.html", "state:clear"].iter().all(|id| passed.contains(&id.to_string())));
    // The ways on belong to one run of a command, and are not saved.
    report.as_object_mut().unwrap().retain(|key, _| key != "next" && key != "ifIntended");
    let saved: Value = serde_json::from_str(&workspace.read(".lab/characterize/reports/verify-report.json")).unwrap();
    assert_eq!((&saved, &saved["schemaVersion"]), (&report, &json!("tracepin.verify-report@1")));
}

#[test]
fn the_root_cause_leads_and_its_callers_are_folded() {
    let workspace = shop::cloned();
    break_rounding(&workspace);
    let run = workspace.run(&["replay", "--json"]).exits(1).says("fails with it").says("shows on the page");
    assert!(run.stderr.starts_with("DRIFT round (public/bundle.js:4), case "), "{}", run.stderr);
    assert_eq!(run.stderr.matches("DRIFT").count(), 1, "{}", run.stderr);
    let failures = run.json()["failures"].as_array().unwrap().clone();
    assert_eq!(failures.iter().find(|failure| failure["function"] == "withTax").unwrap()["causedBy"], json!(["round"]));

    let rerun = replay(&workspace, &["--case", failures[0]["case"].as_str().unwrap()], 1);
    assert_eq!((&rerun["failed"], &rerun["passed"]), (&json!(1), &json!(0)));
    assert_eq!(functions_with(&replay(&workspace, &["--filter=Cart*add"], 0), "passed"), ["Cart.add"]);
}

#[test]
fn a_changed_boot_is_one_failure_however_many_states_load_the_page() {
    let workspace = shop::cloned();
    workspace.edit(BUNDLE, "this.items = [];", "this.items = []; this.version = 2;");
    let failures = replay(&workspace, &[], 1)["failures"].as_array().unwrap().clone();
    let boots = failures.iter().filter(|failure| failure["case"] == "boot:/index.html");
    assert_eq!(boots.map(|failure| &failure["causedBy"]).collect::<Vec<_>>(), [&json!(["Cart"])]);
    workspace.run(&["accept", "--case=boot:/index.html", "--reason=Versioned"]).exits(0);
    replay(&workspace, &["--filter=boot:"], 0);
}

#[test]
fn what_reads_a_changed_constant_is_folded_under_the_boot_and_accepted_with_it() {
    let workspace = shop::cloned();
    workspace.edit(BUNDLE, "TAX = 0.2", "TAX = 0.3");
    let run = workspace.run(&["replay"]).exits(1).says("TAX after boot").says("--function=boot:/index.html");
    assert_eq!(run.stderr.matches("DRIFT").count(), 1, "{}", run.stderr);
    workspace.run(&["accept", "--function=boot:/index.html", "--reason=More tax"]).exits(0);
    replay(&workspace, &[], 0);
}

#[test]
fn load_time_code_that_the_bundle_lacked_is_named_as_the_one_cause() {
    let bundle = "let next = 0;
        class Thing { constructor() { this.id = next++; this.key = Math.random(); } }
        const first = new Thing();
        function label() { return `thing ${first.id}`; }
        onload = () => { document.title = label() + new Thing().id; };";
    let workspace = Workspace::app("", bundle);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "const first", "const spare = /* @__PURE__ */ new Thing();\nconst first");
    let run = workspace.run(&["replay", "--json"]).exits(1).says("likely cause: load-time code");
    assert_eq!(run.json()["extraLoad"], "spare (public/bundle.js); extra random values: 1");
    assert_eq!(run.stderr.matches("DRIFT").count(), 1, "{}", run.stderr);
}

#[test]
fn a_change_that_no_page_shows_is_internal() {
    let workspace = shop::cloned();
    workspace.edit(BUNDLE, "return this.items.length", "return this");
    workspace.run(&["replay"]).exits(1).says("DRIFT Cart.add").says("The change is internal");
}

#[test]
fn an_inlined_function_is_retired_only_while_its_callers_pass() {
    let workspace = shop::cloned();
    shop::cut(&workspace, "function round", "function withTax");
    workspace.edit(BUNDLE, "round(price * (1 + TAX))", "Math.round(price * (1 + TAX) * 100) / 100");
    assert_eq!(functions_with(&replay(&workspace, &[], 0), "retired"), ["round"]);
    // A run in which nothing passed proves nothing.
    assert_eq!(functions_with(&replay(&workspace, &["--filter=round"], 1), "retired"), ["round"]);
    break_rounding(&workspace);
    assert_eq!(functions_with(&replay(&workspace, &[], 1), "inconclusive"), ["round"]);
}

#[test]
fn a_question_that_was_never_recorded_fails_only_a_strict_run() {
    let workspace = shop::cloned();
    workspace.edit(
        BUNDLE,
        "function render() {",
        "function render() {\n  if (document.querySelector('#other')) return;",
    );
    assert!(functions_with(&replay(&workspace, &["--strict"], 1), "inconclusive").contains(&"render".into()));
    replay(&workspace, &["--lenient"], 0);
}

#[test]
fn code_that_does_not_load_has_one_cause() {
    let all = replay(&shop::cloned(), &[], 0)["passed"].clone();
    for (broken, cause) in [("const TAX = ;", "public/bundle.js:2:"), ("throw new Error('no tax');", "no tax")] {
        let workspace = shop::cloned();
        workspace.edit(BUNDLE, "const TAX = 0.2;", broken);
        let run = workspace.run(&["replay", "--json", "--lenient"]).exits(1).says(cause);
        assert!(!run.stderr.contains("DRIFT"), "{}", run.stderr);
        assert_eq!(run.json()["failed"], all);
    }
}

#[test]
fn a_hang_fails_only_its_own_cases() {
    let hangs = ["for (;;);", "/(a+)+$/.test('a'.repeat(99) + '!');"];
    let workspace = shop::cloned();
    for hang in hangs {
        let original = workspace.read(BUNDLE);
        workspace.edit(BUNDLE, "function onClear() {", &format!("function onClear() {{ {hang}"));
        let report = replay(&workspace, &["--filter=on"], 1);
        assert_eq!(functions_with(&report, "failed"), ["onClear"]);
        assert_eq!(functions_with(&report, "passed"), ["onAdd"]);
        workspace.write(BUNDLE, original);
    }
}

#[test]
fn a_missing_or_damaged_fixture_never_passes() {
    let workspace = shop::cloned();
    workspace.write(&format!("{FIXTURES}/seals/add.json.gz"), "damaged");
    workspace.run(&["verify"]).exits(2).says("help:");

    let unread = [".reaches.", ".cases.", "seals/", "sources/"];
    for file in shop::cloned().files(FIXTURES).iter().filter(|file| !unread.iter().any(|part| file.contains(part))) {
        let (workspace, file) = (shop::cloned(), format!("{FIXTURES}/{file}"));
        let bytes = std::fs::read(workspace.path(&file)).unwrap();
        workspace.write(&file, &bytes[..bytes.len() / 2]);
        workspace.run(&["replay", "--lenient"]).exits(2).says("help:");
        std::fs::remove_file(workspace.path(&file)).unwrap();
        workspace.run(&["replay", "--lenient"]).exits(2).says("help:");
    }
}

#[test]
fn what_cannot_run_names_its_cause() {
    let workspace = shop::cloned();
    workspace.run(&["replay", "--case=nope"]).exits(2).says("there is no case nope");
    workspace.run(&["replay", "--filter=nope"]).exits(2).says("no case matches");
    Run::of(workspace.command(&["replay"]).env("PATH", workspace.root())).exits(2).says("install Node");
    workspace.edit(&format!("{FIXTURES}/manifest.json"), "replay-fixture@1", "replay-fixture@9");
    workspace.run(&["replay"]).exits(2).says("upgrade tracepin");
}

#[test]
fn changed_gives_the_verdicts_of_a_full_run() {
    let workspace = shop::cloned();
    let reused = |code| {
        let (changed, full) = (replay(&workspace, &["--changed"], code), replay(&workspace, &[], code));
        assert_eq!((&changed["cases"], &changed["failures"]), (&full["cases"], &full["failures"]));
        (changed["reused"].as_u64().unwrap(), full["cases"].as_array().unwrap().len() as u64)
    };
    let (none, all) = reused(0);
    assert_eq!((none, reused(0).0), (0, all));
    break_rounding(&workspace);
    assert!((1..all).contains(&reused(1).0));
    workspace.edit(BUNDLE, "Math.ceil(", "Math.round(");
    reused(0);
    // The constructor runs during boot, and the constant is outside every function.
    workspace.edit(BUNDLE, "this.items = [];", "this.items = [1];");
    assert_eq!(reused(1).0, 0);
    workspace.edit(BUNDLE, "TAX = 0.2", "TAX = 0.3");
    assert_eq!(reused(1).0, 0);
}

#[test]
fn changed_follows_a_full_run_and_skips_the_states_that_an_edit_is_not_in() {
    let bundle = "function used() { return 1; } function unused() { return 2; } function quoted() { return 3; }
        function show() { document.title = used() + String(quoted); } onload = show;";
    let workspace = Workspace::app("", bundle);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "return 2", "\n  return 4");
    let report = replay(&workspace, &["--changed"], 0);
    assert_eq!(report["reused"], report["passed"]);
    // Nothing calls it, but its text is shown.
    workspace.edit(BUNDLE, "return 3", "return 5");
    assert_eq!(functions_with(&replay(&workspace, &["--changed"], 1), "failed"), ["show", "state:boot"]);
}

/// The bundle's `prepare` runs at boot and leaves a 1 where only `read` finds it, which no state shows.
#[track_caller]
fn changed_sees_what_a_boot_left(prepare: &str, read: &str) -> u64 {
    let bundle = format!(
        "var kept; function prepare() {{ {prepare} }} function read() {{ return {read}; }} function other() {{ return 3; }}
        prepare(); onload = () => {{ read(); document.title = other(); }};"
    );
    let workspace = Workspace::app("", &bundle);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    // Only a boot that runs under `--changed` notes what it left.
    workspace.edit(BUNDLE, "function prepare() {", "function prepare() { let first;");
    replay(&workspace, &["--changed"], 0);
    workspace.edit(BUNDLE, "function prepare() {", "function prepare() { let unused;");
    let reused = replay(&workspace, &["--changed"], 0)["reused"].as_u64().unwrap();
    workspace.edit(BUNDLE, "ONE*/1", "ONE*/2");
    // Its own cases aside, since the edit is in `prepare`.
    let changed = replay(&workspace, &["--changed", "--filter=read"], 1);
    assert_eq!(changed["cases"], replay(&workspace, &["--filter=read"], 1)["cases"], "{prepare}");
    reused
}

#[test]
fn changed_keeps_verdicts_while_the_boot_leaves_the_same() {
    for (prepare, read) in [
        ("kept = { deep: [/*ONE*/1] };", "kept.deep[0]"),
        ("const n = /*ONE*/1; kept = () => n;", "kept()"),
        ("Array.prototype.size = /*ONE*/1;", "[].size"),
        ("Math.max.bias = /*ONE*/1;", "Math.max.bias"),
        ("kept = new WeakMap().set(read, /*ONE*/1);", "kept.get(read)"),
        ("kept = Math.max.bind(null, /*ONE*/1);", "kept()"),
        ("kept = Object(/*ONE*/1);", "+kept"),
        ("kept = Object.assign(new Uint8Array(999), { width: /*ONE*/1 });", "kept.width"),
        ("kept = new Error(); kept.stack = /*ONE*/1;", "kept.stack"),
        ("/(.)/.test(/*ONE*/1);", "RegExp.$1"),
        ("Object.getPrototypeOf(new Set().keys()).n = /*ONE*/1;", "new Set().keys().n"),
        ("kept = Uint8Array.of(/*ONE*/1);", "kept[0]"),
        ("kept = Object.defineProperty(function () {}, 'length', { value: /*ONE*/1 });", "kept.length"),
        ("kept = Object.defineProperty({}, 'a', { enumerable: /*ONE*/1 > 1 });", "Object.keys(kept)"),
    ] {
        assert!(changed_sees_what_a_boot_left(prepare, read) > 0, "{prepare}");
    }
}

#[test]
fn changed_reruns_what_may_read_state_that_the_hooks_cannot() {
    for (prepare, read) in [
        ("kept = (function () { return () => arguments[0]; })(/*ONE*/1);", "kept()"),
        ("kept = (function (n, get = () => n) { return get; })(/*ONE*/1);", "kept()"),
        ("kept = (function own() { own.n = /*ONE*/1; return () => own.n; })();", "kept()"),
        ("with ({ n: /*ONE*/1 }) kept = () => n;", "kept()"),
        ("eval('var n = ' + /*ONE*/1); kept = () => n;", "kept()"),
        ("kept = Function('n', 'return () => n')(/*ONE*/1);", "kept()"),
    ] {
        changed_sees_what_a_boot_left(prepare, read);
    }
}

#[test]
fn changed_sees_an_edit_beside_the_body_of_an_inner_function() {
    let bundle = "function make() {
            let count = 0;
            class Box { size = 1; }
            function price(n, rate = 1) { return n * rate; }
            function reset() { count = 1; }
            return () => { reset(); return price(10) + new Box().size + count; };
        }
        var use; onload = () => { use = make(); setTimeout(() => { use(); document.body.className = 'done'; }); };";
    let workspace = Workspace::app("", bundle).states(json!([{ "id": "use", "steps": [{ "waitFor": "body.done" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    for (from, to) in [("rate = 1", "rate = 2"), ("size = 1", "size = 2"), ("let count", "const count")] {
        workspace.write(BUNDLE, bundle);
        replay(&workspace, &[], 0);
        workspace.edit(BUNDLE, from, to);
        assert_eq!(replay(&workspace, &["--changed"], 1)["cases"], replay(&workspace, &[], 1)["cases"], "{to}");
    }
}

#[test]
fn a_call_that_never_enters_its_body_is_pinned_and_seen_by_changed() {
    let bundle = "function label({ name }) { return name; }
        function* idle() { yield 1; }
        function safe() { idle(); try { return label(); } catch { return 'none'; } }
        onload = () => { document.title = safe(); };";
    let workspace = Workspace::app("", bundle);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "{ name }", "{ name } = {}");
    let failed = functions_with(&replay(&workspace, &["--changed"], 1), "failed");
    assert!(["label", "safe", "state:boot"].iter().all(|id| failed.contains(&id.to_string())), "{failed:?}");
}

#[test]
fn watch_runs_again_after_a_change() {
    let workspace = shop::cloned();
    let mut child = workspace.command(&["replay", "--watch"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    let mut next_run = || lines.by_ref().take_while(|line| !line.starts_with("Watching")).collect::<String>();
    let first = next_run();
    break_rounding(&workspace);
    let second = next_run();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(first.contains(" 0 failed") && second.contains("DRIFT round"), "{first}\n{second}");
}

#[test]
fn a_built_app_is_built_first() {
    let workspace = shop::cloned();
    workspace.write("source.js", workspace.read(BUNDLE));
    workspace.write("tracepin.toml", format!("[app]\nbuild = 'cp source.js {BUNDLE}'"));
    replay(&workspace, &["--cached"], 0);
    workspace.edit("source.js", "EUR", "USD");
    replay(&workspace, &["--cached"], 1);
    workspace.edit("source.js", "USD", "EUR");
    replay(&workspace, &[], 0);
    std::fs::remove_file(workspace.path("source.js")).unwrap();
    workspace.run(&["replay"]).exits(2).says("cp source.js");
}

#[test]
fn a_bundle_that_only_a_server_has_is_fetched_again() {
    const SERVER: &str = "require('http').createServer((request, response) => {
        const isScript = request.url.endsWith('.js');
        response.setHeader('content-type', isScript ? 'text/javascript' : 'text/html');
        response.end(isScript ? 'function price() { return 1; } onload = () => price();' : '<script src=/made.js></script>');
    }).listen(process.argv[2], '127.0.0.1');";
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let config = format!("[app]\nserve = 'node server.cjs {port}'\nurl = 'http://127.0.0.1:{port}/'");
    let workspace = Workspace::with(&[("server.cjs", SERVER), ("tracepin.toml", &config)]);
    workspace.run(&["pin", "--bundle=/made.js"]).exits(0);
    replay(&workspace, &[], 0);
    workspace.edit("server.cjs", "return 1", "return 2");
    assert!(functions_with(&replay(&workspace, &[], 1), "failed").contains(&"price".into()));

    // With `--url`, the server is somebody else's to start.
    std::fs::remove_file(workspace.path("tracepin.toml")).unwrap();
    let mut node = std::process::Command::new("node");
    let mut server = node.arg(workspace.path("server.cjs")).arg(port.to_string()).spawn().unwrap();
    tracepin_tests::process::wait_until("it listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
    let pinned = workspace.run(&["pin", "--force", &format!("--url=http://127.0.0.1:{port}/")]);
    let replayed = workspace.run(&["replay"]);
    server.kill().and_then(|()| server.wait()).unwrap();
    pinned.exits(0);
    replayed.exits(0);
    workspace.run(&["replay"]).exits(2).says("nothing listens");
}

#[test]
fn show_gives_the_calls_as_examples() {
    let workspace = shop::cloned();
    let shown = workspace.run(&["show", "--function=withTax"]).exits(0).stdout;
    assert!(shown.contains("withTax(1.234)") && shown.contains("1.48"), "{shown}");
    assert_eq!(workspace.run(&["show", "bundle.js:9"]).exits(0).stdout, shown);
    workspace.run(&["show", "--function=neverCalled"]).exits(1);
    workspace.run(&["show", "--function=nope"]).exits(2);
}

#[test]
fn a_tolerance_reports_what_it_let_pass() {
    let workspace = shop::cloned();
    workspace.edit(BUNDLE, "sum + price", "sum + price + 1e-12");
    replay(&workspace, &[], 1);
    workspace.write("tracepin.toml", "[tolerance]\nprecision = 6");
    workspace.run(&["replay"]).exits(0).says("Masked: ");
}

#[test]
fn a_large_case_is_gzipped_and_still_checked() {
    let workspace =
        Workspace::app("", "function pad(text) { return text.repeat(5000) + '!'; } onload = () => { pad('a'); };");
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    assert!(!workspace.read(&format!("{FIXTURES}/cases/pad.json")).contains("\"expect\""));
    workspace.edit(BUNDLE, "'!'", "'?'");
    assert_eq!(functions_with(&replay(&workspace, &[], 1), "failed"), ["pad"]);
    workspace.run(&["accept", "--all", "--reason=Ask"]).exits(0);
    replay(&workspace, &[], 0);
    workspace.write(&format!("{FIXTURES}/tapes/boot.cases.jsonl.gz"), "");
    workspace.run(&["replay"]).exits(2).says("missing or damaged");
}
