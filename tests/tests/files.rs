//! `tracepin files`, over small shell scripts.

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace, page};

fn files(workspace: &Workspace, action: &str, script: &str) -> Run {
    workspace.run(&["files", action, "--manifest=manifest.json", "--json", "--", "sh", "-c", script])
}

fn recorded(script: &str) -> Workspace {
    let workspace = Workspace::with(&[]);
    files(&workspace, "record", script).exits(0);
    files(&workspace, "verify", script).exits(0);
    workspace
}

fn manifest(workspace: &Workspace) -> Value {
    serde_json::from_str(&workspace.read("manifest.json")).unwrap()
}

#[test]
fn the_page_runs_as_written() {
    page::run("docs/files.md", &Workspace::with(&[]));
}

#[test]
fn each_kind_of_drift_is_told() {
    let workspace = recorded(
        "echo 1 > edited; : > gone; : > kind; : > mode; chmod 644 mode; ln -s a link; echo '{timestamp}' > stamp",
    );
    let changed = "echo 2 > edited; : > new; mkdir kind; : > mode; chmod 755 mode; ln -s b link; \
                   echo 2031-04-05T06:07:08Z > stamp; echo out; exit 3";
    let run = files(&workspace, "verify", changed).exits(1).says("  -1\n  +2\n").says("from 644 to 755");
    let drift = run.json()["drift"].as_array().unwrap().clone();
    let told: Vec<_> = drift.iter().map(|drift| json!([drift["path"], drift["change"]])).collect();
    let expected = json!([
        ["(exit code)", "exit-code"],
        ["(stdout)", "content"],
        ["edited", "content"],
        ["gone", "removed"],
        ["kind", "kind"],
        ["link", "link"],
        ["mode", "mode"],
        ["new", "added"],
        ["stamp", "mask-count"]
    ]);
    assert_eq!(json!(told), expected);
}

#[test]
fn noise_is_masked_in_names_too() {
    let script = r#"node -e '
        for (const text of ["a", "b"]) fs.writeFileSync(crypto.randomUUID() + ".log", text);
        console.log(new Date().toISOString(), process.cwd(), path.join(os.tmpdir(), "run" + process.pid));'"#;
    let manifest = manifest(&recorded(script));
    assert_eq!(manifest["stdout"]["lines"][0], "{timestamp} {out} {tmp}");
    assert_eq!(manifest["files"]["{uuid}.log {2}"]["size"], 1);
}

#[test]
fn an_unstable_command_leaves_the_earlier_recording() {
    let workspace = recorded("echo 1 > pid");
    let earlier = workspace.read("manifest.json");
    files(&workspace, "record", "echo $$ > pid").exits(1).says("  pid: content changed").says("--mask");
    assert_eq!(workspace.read("manifest.json"), earlier);

    let masked = ["files", "record", "--manifest=manifest.json", r"--mask=\d+", "--", "sh", "-c", "echo $$ > pid"];
    workspace.run(&masked).exits(0).says("BEHAVIOR:");
    files(&workspace, "verify", "echo $$ > pid").exits(0);
}

#[test]
fn links_and_pipes_are_not_opened() {
    let manifest = manifest(&recorded("ln -s . loop; ln -s absent dangling; mkfifo pipe"));
    assert_eq!(manifest["files"]["loop"], json!({ "kind": "link", "target": "." }));
    assert_eq!(manifest["files"]["pipe"]["kind"], "special");
    assert_eq!(manifest["files"].as_object().unwrap().len(), 3);
}

#[test]
fn the_last_byte_of_a_large_file_counts() {
    let script = |last: &str| format!("(yes | head -c 3000000; echo {last}) > text; (printf '\\0'; cat text) > binary");
    let workspace = recorded(&script("a"));
    assert!(workspace.read("manifest.json").len() < 2000);
    files(&workspace, "verify", &script("b")).exits(1).says("text: content changed").says("binary: content changed");
}

/// The lock stays in the cache, which git ignores.
fn kept_files(workspace: &Workspace) -> Vec<String> {
    workspace.files("").into_iter().filter(|file| !file.starts_with(".lab/characterize/cache/")).collect()
}

#[test]
fn a_script_that_was_never_found_is_not_pinned() {
    let workspace = Workspace::with(&[("make.sh", "echo 'no data' >&2; exit 3")]);
    let record = |args: &[&str]| workspace.run(&[&["files", "record", "--manifest=m.json", "--", "sh"], args].concat());
    record(&["make.sh"]).exits(2).says("has no make.sh");
    record(&["-c", "sh make.sh"]).exits(2).says("has no make.sh");
    assert_eq!(kept_files(&workspace), ["make.sh"]);
    record(&["make.sh", "{out}"]).exits(0).says("what is pinned is a failure: no data");
}

#[test]
fn bad_input_is_named() {
    let workspace = Workspace::with(&[]);
    files(&workspace, "verify", "true").exits(2).says("there is no recording").says("files record");
    workspace.run(&["files", "record", "--manifest=m.json", "--", "./absent"]).exits(2).says("no program ./absent");
    workspace.run(&["files", "record", "--manifest=m.json", "--mask=(", "--", "true"]).exits(2).says("the mask (");
    workspace.write("manifest.json", "{\n  broken");
    files(&workspace, "record", "true").exits(2).says("not a files manifest").says("line 2");
    assert_eq!(kept_files(&workspace), ["manifest.json"]);
}
