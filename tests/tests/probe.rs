//! `tracepin probe`, over probe files and corpora.

use tracepin_tests::{Run, Workspace, page};

const CORPUS: [&str; 3] = ["--target=lib.js", "--function=double", "--corpus=cases.jsonl"];

fn probe(workspace: &Workspace, action: &str, flags: &[&str]) -> Run {
    workspace.run(&[&["probe", ".", action], flags].concat())
}

fn returning(name: &str, expression: &str) -> String {
    format!("module.exports = {{ name: '{name}', inputs: null, invoke: async () => ({expression}) }};")
}

fn recorded(expression: &str) -> Workspace {
    let workspace = Workspace::with(&[("a.probe.js", &returning("a", expression))]);
    probe(&workspace, "record", &[]).exits(0);
    workspace
}

#[test]
fn the_page_runs_as_written() {
    page::run("docs/probe.md", &Workspace::with(&[]));
}

#[test]
fn values_compare_exactly() {
    let pairs = [
        ("zero", "0", "-0"),
        ("hole", "[, 1]", "[undefined, 1]"),
        ("order", "{ a: 1, b: 2 }", "{ b: 2, a: 1 }"),
        ("alias", "[{}, {}]", "Array(2).fill({})"),
        ("class", "new (class A {})()", "new (class B {})()"),
        ("map", "new Map([[1n, new Set([1])]])", "new Map([[1n, new Set([2])]])"),
        ("bytes", "Buffer.from('a')", "Buffer.from('b')"),
        ("url", "new URL('file:///a')", "new URL('file:///b')"),
        ("entries", "new Headers({ a: '1' })", "new Headers({ a: '2' })"),
        (
            "private",
            "new (class { a; #n = 1; get n() { return this.#n; } })()",
            "new (class { a; #n = 2; get n() { return this.#n; } })()",
        ),
        ("getter", "{ get a() { return 1; } }", "{ get a() { return 2; } }"),
        ("surrogate", r"'\ud800'", r"'\ud801'"),
        ("throw", "Promise.reject(new RangeError('a'))", "Promise.reject(new TypeError('a'))"),
        ("masked", "{ id: Math.random() }", "{}"),
    ];
    let workspace = Workspace::with(&[("cases.jsonl", "")]);
    let write = |side: usize| {
        let each = pairs.map(|(name, before, after)| format!("{name}: () => ({})", [before, after][side]));
        workspace.write("lib.js", format!("exports.double = (name) => ({{ {} }})[name]();", each.join(", ")));
    };
    workspace
        .write("cases.jsonl", pairs.map(|(name, ..)| format!(r#"{{"id":"{name}","args":["{name}"]}}"#)).join("\n"));
    write(0);
    probe(&workspace, "record", &CORPUS).exits(0);
    probe(&workspace, "verify", &CORPUS).exits(0).says("key id (1)");
    write(1);
    let run = probe(&workspace, "verify", &CORPUS).exits(1);
    pairs.iter().fold(run, |run, (name, ..)| run.says(&format!("  case {name}: ")));
}

#[test]
fn a_module_gets_its_inputs_as_they_are() {
    let module = "export const name = 'a', inputs = new Map([[1, 2]]), setup = async () => 3;
                  export const invoke = (map, extra) => { console.log('noise'); return map.get(1) + extra; };";
    let workspace = Workspace::with(&[("a.probe.js", module)]);
    probe(&workspace, "record", &["--json"]).exits(0).json();
    assert!(workspace.read("before/a.json").contains(r#"{"returned":5}"#));
}

#[test]
fn only_results_that_differ_are_kept() {
    let workspace = recorded("1");
    workspace.write("a.probe.js", returning("a", "2"));
    probe(&workspace, "verify", &[]).exits(1);
    assert_eq!(workspace.files("after"), ["a.json"]);
    assert!(workspace.read("DRIFT_REPORT.md").contains("DRIFT a: the result: recorded 1, replayed 2"));
    workspace.write("a.probe.js", returning("a", "1"));
    probe(&workspace, "verify", &[]).exits(0);
    assert!(workspace.files("after").is_empty() && workspace.read("DRIFT_REPORT.md").contains("MATCH a"));
}

#[test]
fn what_is_missing_or_never_ends_is_drift() {
    let workspace = recorded("1");
    workspace.write("a.probe.js", returning("b", "1"));
    probe(&workspace, "verify", &[]).exits(1).says("probe:.:a\n  it is gone").says("probe:.:b\n  it has no recording");
    workspace.write("a.probe.js", returning("a", "process.exit(0)"));
    probe(&workspace, "verify", &[]).exits(1).says("probe:.:a\n  Node ended early");
    // On a slow machine the limit may strike before the probe has loaded, which is exit 2.
    workspace.write("a.probe.js", returning("a", "(() => { for (;;); })()"));
    assert_ne!(probe(&workspace, "verify", &["--timeout=2"]).says("--timeout=2").code, Some(0));
}

#[test]
fn the_tolerance_of_the_workspace_applies() {
    let workspace = recorded("0.1 + 0.2");
    workspace.write("a.probe.js", returning("a", "0.3"));
    workspace.write("tracepin.toml", "[tolerance]\nprecision = 6");
    probe(&workspace, "verify", &[]).exits(0).says("precision (1)");
}

#[test]
fn a_bad_probe_leaves_the_earlier_recording() {
    let workspace = recorded("1");
    let earlier = workspace.read("before/a.json");
    workspace.write("a.probe.js", returning("a", "2"));
    for (text, code, message) in [
        (returning("b", "{ rows: [{ at: Math.random() }] }"), 1, "  the result.rows[0].at"),
        (returning("b", "{ rows: [].values() }"), 2, "the result.rows is an iterator"),
        (returning("a", "1"), 2, "a name of its own"),
        ("\nexport const name = ;".into(), 2, "b.probe.js:2"),
        ("\n\nmodule.exports = {;".into(), 2, "b.probe.js:3"),
        ("exports.name = 'b';".into(), 2, "no function `invoke`"),
        (returning("b", "1").replace("inputs", "setup() { throw new Error('no data'); }, inputs"), 2, "no data"),
    ] {
        workspace.write("b.probe.js", text);
        probe(&workspace, "record", &[]).exits(code).says(message);
        assert_eq!((workspace.files("before").len(), workspace.read("before/a.json")), (1, earlier.clone()));
    }
    workspace.edit("before/a.json", r#""returned":1"#, r#""returned":2"#);
    probe(&workspace, "verify", &[]).exits(2).says("does not match its SHA-256");
}

#[test]
fn a_verify_that_stops_leaves_no_report() {
    let workspace = recorded("1");
    probe(&workspace, "verify", &[]).exits(0);
    workspace.write("a.probe.js", "require('./gone.js');");
    probe(&workspace, "verify", &[]).exits(2);
    assert!(!workspace.path("DRIFT_REPORT.md").exists());
}

#[test]
fn a_probe_never_replaces_the_recording_of_a_corpus() {
    let workspace = Workspace::with(&[("lib.js", "exports.double = (n) => n * 2;")]);
    workspace.write("cases.jsonl", r#"{"id": 1, "args": [2]}"#);
    probe(&workspace, "record", &CORPUS).exits(0);
    workspace.write("a.probe.js", returning("double", "1"));
    probe(&workspace, "record", &[]).exits(2).says("is the recording of a corpus");
    probe(&workspace, "verify", &CORPUS).exits(0);
}

#[test]
fn a_corpus_is_checked_line_by_line() {
    let first = r#"{"id": 1, "kwargs": {"n": 2}}"#;
    let workspace = Workspace::with(&[("lib.js", "export const double = ({ n }) => n * 2;")]);
    workspace.write("cases.jsonl", format!("{first}\n{}", r#"{"id": "null", "args": [null]}"#));
    probe(&workspace, "record", &CORPUS).exits(0);
    workspace.write("cases.jsonl", first);
    probe(&workspace, "verify", &CORPUS).exits(1).says("case null: it is missing from the corpus");
    for bad in ["{", r#"{"id": 2}"#, r#"{"id": 2, "args": 1}"#, first] {
        workspace.write("cases.jsonl", format!("{first}\n\n{bad}"));
        probe(&workspace, "record", &CORPUS).exits(2).says("cases.jsonl:3");
    }
    workspace.write("cases.jsonl", first);
    probe(&workspace, "record", &[CORPUS[0], "--function=twice", CORPUS[2]]).exits(2).says("it exports double");
}

#[test]
fn a_pinned_throw_and_an_unchecked_corpus_are_named() {
    let workspace = Workspace::with(&[
        ("a.probe.js", &returning("a", "require('./misspelt.js')")),
        ("lib.js", "exports.double = (n) => 2 * n;"),
        ("cases.jsonl", r#"{"id": "one", "args": [1]}"#),
    ]);
    probe(&workspace, "record", &[]).exits(0).says("what is pinned is a throw, in a");
    probe(&workspace, "record", &CORPUS).exits(0);
    probe(&workspace, "verify", &[]).exits(0).says("Not checked: double");
}
