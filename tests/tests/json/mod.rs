//! Every command prints one JSON document on each of its exit codes, and `tracepin schema` describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace, install};

const BUNDLE: &str = "public/bundle.js";
/// They have no finding to make. `record` has one only with a Playwright suite.
const NEVER_1: [&str; 7] = ["init", "undo", "record", "explore", "instrument", "completions", "schema"];

/// The documents so far, by command and exit code.
#[derive(Default)]
struct Seen(BTreeMap<String, Vec<(i32, Value)>>);

impl Seen {
    #[track_caller]
    fn run(&mut self, workspace: &Workspace, line: &str, code: i32) -> Value {
        let words: Vec<&str> = line.split(' ').collect();
        let document = workspace.run(&[&[words[0], "--json"], &words[1..]].concat()).exits(code).json();
        assert_eq!(document["error"]["message"].is_string(), code == 2, "{line}: {document}");
        assert!(code != 2 || document["next"][0].is_string(), "{line}: {document}");
        for command in ["next", "ifIntended"].iter().flat_map(|list| document[list].as_array().unwrap()) {
            let command = command.as_str().unwrap();
            assert!(command.starts_with("tracepin ") && !command.contains("--reason"), "{line}: {command}");
        }
        let next = document["next"].to_string().replace("tracepin accept --help", "");
        assert!(!next.contains("tracepin accept"), "{line}: {document}");
        self.0.entry(words[0].into()).or_default().push((code, document.clone()));
        document
    }
}

fn commands(workspace: &Workspace) -> Vec<String> {
    let help = workspace.run(&["--help"]).exits(0).stdout;
    let listed = help.lines().take_while(|line| *line != "Options:").filter(|line| line.starts_with("  "));
    listed.filter_map(|line| line.split_whitespace().next()).map(String::from).collect()
}

fn app() -> Workspace {
    let bundle = "function twice(n) { return n * 2; }\n\
                  function unused() { document.title = 'never'; }\n\
                  document.querySelector('button').onclick = function () { if (twice(1) >= 0) document.body.append(twice(4)); };";
    let workspace = Workspace::app("<button>Go</button>", bundle);
    workspace.write("tracepin.toml", format!("bundles = [{BUNDLE:?}]"));
    workspace.write("tax.cjs", "exports.tax = (n) => n * 0.19;");
    workspace.write("calls.jsonl", r#"{"id":"a","args":[100]}"#);
    workspace.write("steps.json", r#"{"title":"a","steps":[{"type":"click","selectors":[["button"]]}]}"#);
    workspace.states(json!([{ "id": "go", "steps": [{ "click": "button" }] }]))
}

#[test]
fn each_command_fits_its_schema_on_each_exit_code() {
    let (workspace, mut seen) = (app(), Seen::default());
    let probe = |action| format!("probe probes {action} --target=tax.cjs --function=tax --corpus=calls.jsonl");
    let files = |action| format!("files {action} --manifest=out.json -- cat {}", workspace.path("tax.cjs").display());
    for line in [
        "init",
        "capture",
        "generate-replay",
        "pin",
        "replay",
        "verify",
        "cuts",
        "show",
        "report",
        "mutate --filter=twice --min-score=0",
        "rebind --map=twice=public/bundle.js --dry-run",
        "shadow --candidate=public/bundle.js",
        "stub-pure",
        "verify-pure",
        "stub-states",
        "verify-states",
        &probe("record"),
        &files("record"),
        "accept --function=twice --reason=Unchanged",
        "instrument --bundle=public/bundle.js --output=hooked.js",
        "doctor",
        "completions bash",
        "schema verify",
    ] {
        seen.run(&workspace, line, 0);
    }

    workspace.write("other.js", workspace.read(BUNDLE).replace("n * 2", "n * 3"));
    seen.run(&workspace, "shadow --candidate=other.js", 1);
    seen.run(&workspace, "mutate --filter=onclick", 1);
    seen.run(&workspace, "show --function=unused", 1);
    workspace.edit(BUNDLE, "n * 2", "n * 3");
    workspace.edit("tax.cjs", "0.19", "0.2");
    for line in ["replay", "verify", "verify-pure", "verify-states", &probe("verify"), &files("verify")] {
        assert!(seen.run(&workspace, line, 1)["ifIntended"][0].is_string(), "{line}");
    }
    for line in ["report", "stub-pure", "doctor --chrome=absent"] {
        seen.run(&workspace, line, 1);
    }
    seen.run(&workspace, "rebind --map=twice=tax.cjs --dry-run", 1);
    workspace.edit(BUNDLE, "n * 3", "n * screen.width");
    seen.run(&workspace, "accept --function=twice --reason=Wider --chrome=absent", 1);
    workspace.edit(BUNDLE, "{ return", "{ return (");
    seen.run(&workspace, "cuts", 1);

    let bare = app().states(json!([{ "id": "boot" }]));
    seen.run(&bare, "pin --force --exclude=*", 1);
    seen.run(&bare, "generate-replay --exclude=*", 1);
    seen.run(&bare, "record --state=go --from=steps.json", 0);
    seen.run(&bare, "generate-replay", 1);
    seen.run(&bare, "explore --seconds=1", 0);
    seen.run(&bare, "undo", 0);
    let broken = app().states(json!([{ "id": "boot", "snapshot": "absent" }]));
    seen.run(&broken, "capture", 1);
    seen.run(&broken, "stub-states", 1);

    let mut checks = Vec::new();
    for command in commands(&workspace) {
        seen.run(&workspace, &format!("{command} --no-such-flag"), 2);
        let codes: BTreeSet<i32> = seen.0[&command].iter().map(|(code, _)| *code).collect();
        assert_eq!(codes.len(), if NEVER_1.contains(&&*command) { 2 } else { 3 }, "{command} exited with {codes:?}");
        let schema = workspace.run(&["schema", &command]).exits(0).json();
        for (code, document) in &seen.0[&command] {
            checks.push(json!({ "what": format!("{command}, exit {code}"), "schema": schema, "document": document }));
        }
    }
    // In the repository, its own `node_modules` would come first.
    let folder = Workspace::copy_of("tests/tests/json");
    folder.write("checks.json", json!(checks).to_string());
    let mut node = Command::new("node");
    node.arg(folder.path("validate.cjs")).arg(folder.path("checks.json")).env("NODE_PATH", install("ajv", "8.17.1"));
    Run::of(&mut node).exits(0);
}

#[test]
fn an_error_names_the_commands_to_try_in_that_workspace() {
    let (workspace, mut seen) = (Workspace::with(&[("my-app/index.html", "")]), Seen::default());
    let stopped = seen.run(&workspace, "verify my-app", 2);
    assert!(stopped["error"]["message"].as_str().unwrap().starts_with("nothing is pinned"), "{stopped}");
    assert_eq!(stopped["next"], json!(["tracepin pin my-app"]));
    assert_eq!(seen.run(&workspace, "replay absent", 2)["next"], json!(["tracepin replay --help"]));
    let refused = seen.run(&workspace, "accept --all --reason=…", 2);
    assert!(refused["error"]["message"].as_str().unwrap().contains("say why"), "{refused}");
    assert_eq!(workspace.run(&["replay", "absent"]).exits(2).stdout, "");
}

#[test]
fn a_large_verdict_is_summarised_unless_all_is_asked_for() {
    let functions: String = (0..120).map(|n| format!("function f{n}() {{ return 'old'; }}\nf{n}();\n")).collect();
    let workspace = Workspace::app("", &functions).states(json!([{ "id": "boot" }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, functions.replace("'old'", "'new'"));
    let run = workspace.run(&["verify", "--json"]).exits(1);
    let (short, full) = (run.json(), workspace.run(&["verify", "--json", "--full"]).exits(1).json());
    assert!(run.stdout.len() < 33_000, "{} bytes", run.stdout.len());
    let length = |document: &Value| document["failures"].as_array().unwrap().len() as u64;
    assert_eq!(length(&short) + short["omitted"]["/failures"].as_u64().unwrap(), length(&full));
    assert_eq!([&short["failed"], &full["omitted"]], [&full["failed"], &Value::Null]);
}
