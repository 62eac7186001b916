//! `stub-pure` and `verify-pure`, with and without a capture.

use crate::shop;

use std::process::Command;

use serde_json::{Value, json};
use shop::BUNDLE;
use tracepin_tests::{Run, Workspace, binary, install, page};

const TABLE: &str = "tests/pure/double.test.mjs";

fn stubbed(source: &str) -> Workspace {
    let workspace = Workspace::with(&[("app.js", source)]);
    workspace.run(&["stub-pure", "--bundle=app.js"]).exits(0);
    workspace
}

fn runner(workspace: &Workspace, program: impl AsRef<std::ffi::OsStr>, argument: &str) -> Run {
    let mut command = Command::new(program);
    command.arg(argument).current_dir(workspace.root());
    Run::of(command.env("TRACEPIN", binary()).env("NO_COLOR", "1").env("DO_NOT_TRACK", "1"))
}

fn function<'a>(document: &'a Value, id: &str) -> &'a Value {
    document["functions"].as_array().unwrap().iter().find(|function| function["id"] == id).expect(id)
}

/// Writes the files as another tool would, with their fingerprints.
fn scaffold(workspace: &Workspace, files: &[(&str, &str)]) {
    let hash = "process.stdout.write(crypto.createHash('sha256').update(process.argv[1]).digest('hex'))";
    let entry = |(path, text): &(&str, &str)| {
        workspace.write(path, text);
        (path.to_string(), json!(Run::of(Command::new("node").args(["-e", hash, text])).exits(0).stdout))
    };
    let scaffolds: serde_json::Map<_, _> = files.iter().map(entry).collect();
    let fingerprints = json!({ "schemaVersion": "shibuk-seed-fingerprints/v1", "scaffolds": scaffolds });
    workspace.write("tests/.seed-fingerprints.json", fingerprints.to_string());
}

fn ledger(workspace: &Workspace) -> Vec<Value> {
    workspace.read(".lab/ledger.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_page_runs_as_written() {
    page::run("docs/pure.md", &Workspace::with(&[]));
}

#[test]
fn tables_go_green_then_red_under_each_runner() {
    let source = "var K = 2; function double(n) { return n * K } function shout(s) { return s.toUpperCase() + '\\n`' }";
    let workspace = stubbed(source);
    std::os::unix::fs::symlink(install("vitest", "3.2.4"), workspace.path("node_modules")).unwrap();
    let rows = workspace.run(&["verify-pure", "--json"]).exits(0).json()["passed"].to_string();
    let runners = [
        ("node".into(), "--test", " pass N\n"),
        (install("bun", "1.2.21").join(".bin/bun"), "test", " N pass\n"),
        (workspace.path("node_modules/.bin/vitest"), "run", " N passed (N)"),
    ];
    for (program, argument, summary) in &runners {
        let green = runner(&workspace, program, argument).exits(0);
        assert!((green.stdout + &green.stderr).contains(&summary.replace('N', &rows)), "{program:?}");
    }
    workspace.edit("app.js", "K = 2", "K = 3");
    for (program, argument, _) in &runners {
        let red = runner(&workspace, program, argument).exits(1);
        assert!((red.stdout + &red.stderr).contains(&format!("verify-pure --case={TABLE}:")), "{program:?}");
    }
}

#[test]
fn no_broken_function_passes() {
    let workspace = stubbed("function double(n) { return n * 2 }");
    let table = workspace.read(TABLE);
    for (source, message) in [
        ("function double(n) { return n * 2", "does not load"),
        ("function double(n) { return n * 2 } function cut() {", "does not load"),
        ("function triple(n) { return n * 3 }", "not found"),
        ("function double(n) { for (;;); }", "it hangs"),
        ("function double(n) { console.log(n); return n * 2 }", "no longer pure"),
        ("function double(n) { return n * 2 } double = (n) => n", "double"),
        ("function double(n) { return n * 2 + 1 }", "DRIFT double"),
    ] {
        workspace.write("app.js", source);
        workspace.run(&["verify-pure"]).exits(1).says(message);
    }
    assert_eq!(workspace.run(&["stub-pure", "--json"]).exits(1).json()["drifted"], json!([TABLE]));
    assert_eq!(workspace.read(TABLE), table);
}

#[test]
fn a_table_follows_its_function_into_a_module() {
    let workspace = stubbed("function double(n) { return n * 2 }");
    workspace.write("app.js", "import { double } from './math.ts'; document.title = double(2);");
    workspace.write("math.ts", "const K = 2; export const double = (n: number): number => K * n;");
    workspace.run(&["verify-pure"]).exits(0);
    workspace.edit("math.ts", "K * n", "K + n");
    workspace.run(&["verify-pure"]).exits(1).says("math.ts:1");
    workspace.write("math.ts", "export function double(n: number) { return n * 2;");
    workspace.run(&["verify-pure"]).exits(1).says("does not load");
}

#[test]
fn an_edited_table_is_run_and_accepted_but_not_replaced() {
    let workspace = stubbed("function double(n) { return n * 2 }");
    let written = workspace.read(TABLE);
    workspace.run(&["stub-pure"]).exits(0);
    assert_eq!(workspace.read(TABLE), written);

    let edited = format!("\u{feff}{}", written.replace("]);", "  { args: [21], returns: 43 }, // é\n]);"));
    workspace.write(TABLE, edited.replace('\n', "\r\n"));
    let report = workspace.run(&["verify-pure", "--json"]).exits(1).json();
    let case = format!("--case={}", report["failures"][0]["case"].as_str().unwrap());
    workspace.run(&["accept", &case, "--reason=A slip"]).exits(0);
    assert_eq!(workspace.run(&["stub-pure", "--json"]).exits(0).json()["skipped"], json!([TABLE]));
    assert!(workspace.read(TABLE).contains("{ args: [21], returns: 42 }, // é\r\n"));
}

#[test]
fn accepting_a_function_that_is_gone_removes_its_table() {
    let workspace = stubbed("function double(n) { return n * 2 } function half(n) { return n / 2 }");
    workspace.write("app.js", "function half(n) { return n / 2 }");
    workspace.run(&["accept", "--function=double", "--reason=Unused"]).exits(0);
    assert_eq!(workspace.files("tests/pure"), ["half.test.mjs"]);
    workspace.run(&["verify-pure"]).exits(0);
}

#[test]
fn bad_input_is_named() {
    let workspace = Workspace::with(&[("app.js", "function now() { return Date.now() }")]);
    workspace.run(&["stub-pure"]).exits(2).says("--bundle");
    workspace.run(&["stub-pure", "--bundle=absent.js"]).exits(2).says("absent.js");
    workspace.run(&["stub-pure", "--bundle=app.js", "--symbol=then"]).exits(2).says("such a name");
    workspace.run(&["stub-pure", "--bundle=app.js", "--regen-stale"]).exits(2).says(".seed-fingerprints.json");
    workspace.run(&["stub-pure", "--bundle=app.js"]).exits(1).says("Nothing was pinned");
    workspace.run(&["verify-pure"]).exits(2).says("no tables");
}

#[test]
fn a_trace_overrules_the_text() {
    let bundle = "function width(box) { return box.width } function area(box) { return width(box) ** 2 }
                  function half(n) { return n / 2 } half(area(document.createElement('canvas')));";
    let workspace = Workspace::app("", bundle).states(json!([{ "id": "load", "steps": [] }]));
    workspace.run(&["capture", "--bundle", BUNDLE]).exits(0);
    let document = workspace.run(&["stub-pure", "--json"]).exits(0).json();
    assert_eq!([&function(&document, "width")["kind"], &function(&document, "area")["kind"]], ["trace", "trace"]);
    assert_eq!(
        (&document["pureFunctionCount"], &document["written"]),
        (&json!(1), &json!(["tests/pure/half.test.mjs"]))
    );
    assert!(workspace.read("tests/pure/half.test.mjs").contains("{ args: [90000], returns: 45000 }"));
}

#[test]
fn with_fixtures_a_table_follows_a_rename_and_one_accept_takes_both() {
    let workspace = shop::cloned();
    workspace.run(&["stub-pure"]).exits(0);
    let renamed = workspace.read(BUNDLE).replace(" round(", " cents(");
    workspace.write(BUNDLE, renamed);
    workspace.run(&["verify-pure"]).exits(0);
    workspace.edit(BUNDLE, "1 + TAX", "1 - TAX");
    workspace.run(&["verify-pure"]).exits(1);
    workspace.run(&["accept", "--function=withTax", "--reason=A discount"]).exits(0);
    workspace.run(&["verify-pure"]).exits(0);
    workspace.run(&["replay"]).exits(0);
}

#[test]
fn scaffolds_are_filled_from_traces_and_gaps_are_told() {
    let workspace = shop::with_traces();
    let (money, edited) = ("tests/pure/money.test.ts", "tests/pure/edited.test.js");
    let rest = "test.todo('neverCalled'); test.todo('render'); test.todo('absent'); test.todo('Cart.add');";
    scaffold(
        &workspace,
        &[
            (money, "import { test } from 'vitest';\ntest.todo('round');\ntest.todo('withTax');\n"),
            ("tests/pure/rest.test.mjs", rest),
            (edited, "test.todo('Cart.add');"),
        ],
    );
    workspace.write(edited, "test.todo('Cart.add'); ");
    let fill = |flags: &[&str], code| {
        workspace.run(&[&["stub-pure", "--regen-stale", "--json"], flags].concat()).exits(code).json()
    };

    assert_eq!(fill(&["--symbol=round"], 0)["written"], json!([money]));
    let text = workspace.read(money);
    assert!(text.contains("{ args: [1.4808], returns: 1.48 }") && text.contains("test.todo('withTax')"), "{text}");
    assert_eq!(ledger(&workspace).last().unwrap()["status"], "green");

    // The module's trace has been made, and is all that the rest of its scaffold needs.
    for state in ["add", "clear"] {
        std::fs::remove_file(workspace.path(&format!(".lab/characterize/traces/{state}.jsonl"))).unwrap();
    }
    let document = fill(&[], 1);
    assert_eq!((&document["written"], &document["skipped"]), (&json!([money]), &json!([edited])));
    assert_eq!(workspace.read(edited), "test.todo('Cart.add'); ");
    assert_eq!(workspace.read("tests/pure/rest.test.mjs"), rest);
    let entries = ledger(&workspace);
    let gaps = entries.iter().filter(|entry| entry["kind"] == "tooling-gap");
    assert_eq!(
        json!(gaps.map(|gap| [&gap["symbol"], &gap["reason"]]).collect::<Vec<_>>()),
        json!([
            ["Cart.add", "ambiguous-symbol"],
            ["absent", "unknown-symbol"],
            ["neverCalled", "missing-trace"],
            ["render", "not-pure"]
        ])
    );
    assert_eq!(entries.last().unwrap()["status"], "yellow");
    assert_eq!(fill(&["--module-prefix=re"], 1)["skipped"], json!([]));
    assert_eq!(ledger(&workspace).last().unwrap()["status"], "red");

    workspace.run(&["verify-pure"]).exits(0);
    workspace.edit(BUNDLE, "Math.round(", "Math.ceil(");
    workspace.run(&["verify-pure"]).exits(1).says(money);
}

#[test]
fn a_malformed_module_trace_is_named_with_its_line() {
    let workspace = Workspace::with(&[("app.js", "function double(n) { return n * 2 }")]);
    scaffold(&workspace, &[("tests/pure/math.test.mjs", "test.todo('double');")]);
    let call = r#"{"type":"call","function":"double","args":[21],"returned":[42]}"#;
    let fill = || workspace.run(&["stub-pure", "--bundle=app.js", "--regen-stale"]);
    workspace.write(".lab/characterize/traces/math.jsonl", format!("{call}\n{{"));
    fill().exits(2).says("math.jsonl:2");
    workspace.write(".lab/characterize/traces/math.jsonl", call.replace("42", "43"));
    fill().exits(1).says("returns 43 for [21] in a trace");
    workspace.write(".lab/characterize/traces/math.jsonl", call);
    fill().exits(0).says("1 test");
}

#[test]
fn each_command_appends_one_line_to_the_ledger() {
    let workspace = shop::with_traces();
    let appends = |args: &[&str], code, status: Option<&str>| {
        let before = ledger(&workspace).len();
        workspace.run(args).exits(code);
        let fields = ["schemaVersion", "kind", "validator", "status"];
        let added: Vec<_> = ledger(&workspace)[before..].iter().map(|it| json!(fields.map(|key| &it[key]))).collect();
        let expected = status.map(|status| json!(["tracepin.ledger-entry@1", "validator-result", args[0], status]));
        assert_eq!(added, Vec::from_iter(expected), "{args:?}");
    };
    appends(&["replay"], 0, Some("green"));
    appends(&["rebind", "--map-property=a=b", "--dry-run"], 0, None);
    appends(&["rebind", "--map=round=public/bundle.js"], 0, Some("green"));
    workspace.edit(BUNDLE, "Math.round(", "Math.ceil(");
    appends(&["replay"], 1, Some("red"));
    appends(&["accept", "--all"], 2, None);
    appends(&["accept", "--all", "--reason=Round up"], 0, Some("green"));
    appends(&["stub-pure"], 0, Some("green"));
    let failing = json!({ "id": "broken", "steps": [], "snapshot": "absent.name" });
    let states = json!({ "root": "public", "states": [{ "id": "load", "steps": [] }, failing] });
    workspace.write(".lab/state-dag.json", states.to_string());
    appends(&["capture"], 1, Some("yellow"));
}
