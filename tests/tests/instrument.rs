//! `tracepin instrument`: hooked code prints what plain code prints, and its stack traces lead to the source.

use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use tracepin_tests::{Run, Workspace};

const SINK: &str = "const { appendFileSync } = require('node:fs');
    globalThis.__tracepinSink = (text) => appendFileSync('records.jsonl', text);
    process.on('exit', () => globalThis.__tracepin.flush());";

fn node(workspace: &Workspace, args: &[&str]) -> Run {
    Run::of(Command::new("node").args(args).current_dir(workspace.root()))
}

fn instrument(workspace: &Workspace, input: &str, output: &str, more: &[&str]) -> Run {
    workspace.run(&[&["instrument", "--bundle", input, "--output", output], more].concat())
}

/// Returns the records.
#[track_caller]
fn assert_same_output(workspace: &Workspace, file: &str) -> String {
    let hooked = format!("hooked/{file}");
    workspace.write("sink.cjs", SINK);
    workspace.write("records.jsonl", "");
    instrument(workspace, file, &hooked, &[]).exits(0);
    let expected = node(workspace, &[file]).exits(0).stdout;
    assert!(!expected.is_empty(), "{file} prints nothing");
    assert_eq!(node(workspace, &[&hooked]).exits(0).stdout, expected, "{file} with no sink");
    assert_eq!(node(workspace, &["--require", "./sink.cjs", &hooked]).exits(0).stdout, expected, "{file} with a sink");
    workspace.read("records.jsonl")
}

#[test]
fn fixtures_print_the_same_when_hooked() {
    for folder in ["fixtures/instrument", "fixtures/wrappers"] {
        let workspace = Workspace::copy_of(folder);
        for file in workspace.files("") {
            let records = assert_same_output(&workspace, &file);
            assert!(!records.is_empty(), "{file} recorded nothing");
            records.lines().for_each(|line| drop(serde_json::from_str::<serde_json::Value>(line).expect(line)));
        }
    }
}

/// Statements that nest every kind of function in every kind of control flow.
fn statement() -> impl Strategy<Value = String> {
    const SIMPLE: &[&str] =
        &["log(a)", "return a", "return", "throw a", "a++", "return log(1), a", "var v = a\nlog(v)", ""];
    const NESTED: &[&str] = &[
        "$1\n$2",
        "if (a % 2) { $1 } else { $2 }",
        "try { $1 } catch (e) { log(e); $2 }",
        "try { $1 } finally { $2 }",
        "for (const i of [0, 1]) try { $1 } finally { if (i) break }",
        "log((function (a) { $1 })(a + 1)); $2",
        "log(((a, b = log('default')) => { $1 })(a)); $2",
        "log((() => (() => { $1 })())())",
        "log({ get x() { $1 } }.x)",
        "log(new (class { m() { $1 } })().m())",
        "log([...(function* () { yield 1; $1 })()])",
        "void (async () => { await 0; $1 })().then(log, log); $2",
        "log((function () { var g; function g() { $1 } return g() })())",
    ];
    let simple = prop::sample::select(SIMPLE).prop_map(|text| format!("{text};"));
    simple.prop_recursive(5, 24, 2, |inner| {
        (prop::sample::select(NESTED), inner.clone(), inner)
            .prop_map(|(form, first, second)| format!("{};", form.replace("$1", &first).replace("$2", &second)))
    })
}

#[test]
fn generated_programs_print_the_same_when_hooked() {
    let (mut runner, statements) = (TestRunner::deterministic(), statement());
    let mut program = String::from("const log = console.log;\n");
    for number in 0..400 {
        let body = statements.new_tree(&mut runner).unwrap().current();
        program += &format!("try {{ log((function (a) {{ {body} }})({number})) }} catch (e) {{ log('threw', e) }}\n");
    }
    assert_same_output(&Workspace::with(&[("program.js", &program)]), "program.js");
}

const THROWS: &str =
    "const é = '😀';\nfunction fail(n) {\n  if (n) return fail(0);\n  const a = é; throw new Error(a);\n}\nfail(1);\n";

#[track_caller]
fn assert_stack_has(workspace: &Workspace, file: &str, places: &[&str]) {
    let run = node(workspace, &["--enable-source-maps", file]).exits(1);
    let root = workspace.root().canonicalize().unwrap();
    places.iter().fold(run, |run, place| run.says(&format!("{}/{place}", root.display())));
}

#[test]
fn a_stack_trace_leads_to_the_input() {
    let workspace = Workspace::with(&[("src/app.js", THROWS)]);
    for placement in ["external", "inline"] {
        let output = format!("{placement}/my app.js");
        instrument(&workspace, "src/app.js", &output, &["--source-map", placement]).exits(0);
        assert_stack_has(&workspace, &output, &["src/app.js:4:", "src/app.js:3:", "src/app.js:6:"]);
    }
    instrument(&workspace, "src/app.js", "off/app.js", &["--source-map=off"]).exits(0);
    let counts = ["external", "inline", "off"].map(|folder| workspace.files(folder).len());
    assert!(counts == [2, 1, 1] && !workspace.read("off/app.js").contains("sourceMappingURL"));
}

#[test]
fn a_stack_trace_leads_through_the_inputs_map() {
    // Line 1 of the bundle is line 11 of the source, and so on.
    let map = r#"{"version":3,"sources":["../../src/app.ts"],"names":[],"mappings":"AAUA;AACA;AACA;AACA;AACA;AACA"}"#;
    let inline = format!("data:application/json,{}", map.replace("../../", "../").replace('"', "%22"));
    for url in ["maps/app.js.map", &inline] {
        let bundle = format!("{THROWS}//# sourceMappingURL={url}\n");
        let workspace = Workspace::with(&[("dist/app.js", &bundle), ("dist/maps/app.js.map", map)]);
        instrument(&workspace, "dist/app.js", "hooked.js", &[]).exits(0);
        assert_stack_has(&workspace, "hooked.js", &["src/app.ts:14:", "src/app.ts:13:", "src/app.ts:16:"]);
    }
}

#[test]
fn a_missing_input_map_is_only_a_warning() {
    let workspace = Workspace::with(&[("app.js", &format!("{THROWS}//# sourceMappingURL=gone.map"))]);
    instrument(&workspace, "app.js", "hooked.js", &[]).exits(0).says("warning: could not read gone.map");
    assert_stack_has(&workspace, "hooked.js", &["app.js:4:"]);
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let workspace = Workspace::with(&[
        ("broken.js", "let a;\nfunction ("),
        ("cut.js", "function f() {"),
        ("fine.js", "function f() {}"),
        ("mapped.js", "f();\n//# sourceMappingURL=fine.js"),
    ]);
    instrument(&workspace, "fine.js", "hooked.js", &[]).exits(0);
    for (input, message) in [
        ("broken.js", "broken.js:2:10: syntax error"),
        ("cut.js", "syntax error"),
        ("absent.js", "could not read absent.js"),
        ("hooked.js", "already instrumented"),
        ("mapped.js", "the source map of mapped.js is unusable"),
    ] {
        instrument(&workspace, input, "out/app.js", &[]).exits(2).says(message).says("help:");
    }
    instrument(&workspace, "fine.js", "./fine.js", &[]).exits(2).says("would overwrite");
    assert!(!workspace.path("out").exists());
}
