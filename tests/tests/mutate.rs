//! `tracepin mutate`, on the app in `fixtures/mutate`.

use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace, binary, page};

const BUNDLE: &str = "public/bundle.js";
const SHIPPING: &str = "function shipping(total) {\n  return total >= BANDS.free ? 0 : 5;\n}\n";

type Files = Vec<(String, Vec<u8>)>;

static PINNED: LazyLock<Files> = LazyLock::new(|| {
    let workspace = Workspace::copy_of("fixtures/mutate");
    workspace.run(&["pin", "--bundle", BUNDLE, "--max-cases=1"]).exits(0);
    contents(&workspace, "")
});

fn contents(workspace: &Workspace, folder: &str) -> Files {
    let read = |file: String| (file.clone(), std::fs::read(workspace.path(folder).join(&file)).unwrap());
    workspace.files(folder).into_iter().map(read).collect()
}

fn pinned() -> Workspace {
    let workspace = Workspace::with(&[]);
    PINNED.iter().for_each(|(file, bytes)| workspace.write(file, bytes));
    workspace
}

#[track_caller]
fn mutate(workspace: &Workspace, flags: &[&str], code: i32) -> Value {
    workspace.run(&[&["mutate", "--json"], flags].concat()).exits(code).json()
}

fn mutants(report: &Value) -> &[Value] {
    report["mutants"].as_array().unwrap()
}

/// The one mutant whose new line holds this text.
#[track_caller]
fn with<'a>(report: &'a Value, text: &str) -> &'a Value {
    let adds = |m: &&Value| m["diff"].as_str().unwrap().lines().any(|l| l.starts_with('+') && l.contains(text));
    let [mutant] = mutants(report).iter().filter(adds).collect::<Vec<_>>()[..] else { panic!("{text} in {report:#}") };
    mutant
}

fn verdicts(report: &Value) -> Vec<(String, String)> {
    let pair = |m: &Value| (m["id"].as_str().unwrap().into(), m["verdict"].as_str().unwrap().into());
    let mut verdicts: Vec<_> = mutants(report).iter().map(pair).collect();
    verdicts.sort();
    verdicts
}

fn agree_with_replay(workspace: &Workspace, flags: &[&str]) -> Value {
    let shell = xshell::Shell::new().unwrap();
    shell.change_dir(workspace.root());
    xtask::bench::mutate::agree_with_replay(&shell, binary(), flags).unwrap()
}

fn commit(workspace: &Workspace) {
    for args in ["init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"] {
        Run::of(Command::new("git").args(args.split(' ')).current_dir(workspace.root())).exits(0);
    }
}

fn patch(file: &str, line: usize, from: &str, to: &str) -> String {
    format!("--- a/{file}\n+++ b/{file}\n@@ -{line} +{line} @@\n-{from}\n+{to}\n")
}

#[test]
fn the_page_runs_as_written() {
    page::run("docs/mutate.md", &pinned());
}

#[test]
fn each_mutant_gets_its_verdict_and_shards_give_the_same() {
    let workspace = pinned();
    let before = [contents(&workspace, "public"), contents(&workspace, ".lab/characterize/fixtures")];
    let report = mutate(&workspace, &[], 1);
    assert_eq!(before, [contents(&workspace, "public"), contents(&workspace, ".lab/characterize/fixtures")]);

    let verdict = |text| with(&report, text)["verdict"].as_str().unwrap();
    assert_eq!([verdict("total -= prices"), verdict("count <= 1")], ["caught", "missed"]);
    assert_eq!([verdict("total / 2"), verdict("getElementById(\"\").addEventListener")], ["not-run", "caught"]);
    assert_eq!(with(&report, "free: 51")["caughtBy"], "boot:/index.html");
    assert!(with(&report, "i--")["message"].as_str().unwrap().starts_with("it hangs"));
    assert_eq!(with(&report, "total > BANDS")["stateOnly"], true);
    let counted: u64 = ["caught", "missed", "notRun", "skipped"].iter().map(|n| report[n].as_u64().unwrap()).sum();
    assert_eq!(counted as usize, mutants(&report).len());
    let entry: Value = serde_json::from_str(workspace.read(".lab/ledger.jsonl").lines().last().unwrap()).unwrap();
    assert_eq!((&entry["validator"], &entry["counts"]["caught"]), (&json!("mutate"), &report["caught"]));

    let shard = |share: &str| mutate(&workspace, &["--shard", share, "--min-score=0"], 0);
    let sizes = ["1/3", "2/3"].map(|share| mutants(&shard(share)).len());
    assert!(sizes.iter().all(|size| *size > 0), "{sizes:?}");
    let merge = |flag: &str| workspace.run(&["report", "--merge", "--format=stryker", "--json", flag]);
    merge("--lenient").exits(2).says("no result for shard 3/3");
    shard("3/3");
    assert_eq!(merge("--lenient").exits(1).json()["mutate"]["mutants"], report["mutants"]);
    merge("--min-score=50").exits(0);
}

#[test]
fn a_full_replay_agrees_with_each_verdict() {
    assert_eq!(mutants(&agree_with_replay(&pinned(), &["--sample=12"])).len(), 12);
}

#[test]
fn switches_that_are_off_change_nothing() {
    let workspace = Workspace::copy_of("fixtures/mutate");
    workspace.write(BUNDLE, include_str!("../../fixtures/mutate/awkward.js"));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let report = mutate(&workspace, &["--min-score=50"], 0);
    assert_eq!(report["warnings"], json!([]));
    assert_eq!(with(&report, "this.#count -= ")["verdict"], "caught");
}

#[test]
fn a_red_baseline_and_wrong_flags_are_refused() {
    let workspace = pinned();
    workspace.run(&["mutate", "--filter=nothing"]).exits(2).says("no mutant matches --filter=nothing");
    workspace.run(&["mutate", "--min-score=101"]).exits(2).says("from 0 to 100");
    workspace.run(&["mutate", "--patches=public"]).exits(2).says("there is no patch in public");
    workspace.run(&["mutate", "--filter=refund"]).exits(1).says("No mutant was put to a test");
    workspace.edit(BUNDLE, "? 0 : 5", "? 0 : 6");
    workspace.run(&["mutate"]).exits(2).says("the tests fail with no mutant").says("shipping");
}

#[test]
fn a_strengthened_baseline_follows_a_function_into_typescript() {
    let workspace = pinned();
    commit(&workspace);
    let report = mutate(&workspace, &["--filter=shipping", "--strengthen", "--save-baseline"], 0);
    commit(&workspace);
    workspace.run(&["replay", "--base=HEAD~1"]).exits(0);
    let boundary = with(&report, "total > BANDS");
    assert_eq!((&boundary["caughtBy"], &report["stateOnly"]), (&report["addedCases"][0], &json!(0)));
    assert!(workspace.read("tests/replay/shipping.test.mjs").contains(boundary["caughtBy"].as_str().unwrap()));
    let flags = ["mutate", "--equivalent", boundary["id"].as_str().unwrap(), "--reason=no"];
    workspace.run(&flags).exits(2).says("is not equivalent");

    let rest = workspace
        .read(BUNDLE)
        .replace(SHIPPING, "")
        .replace("shipping(", "fee(")
        .replace("const BANDS", "export const BANDS");
    workspace.write("src/main.js", format!("import {{ fee }} from './fee';\n{rest}"));
    let moved = "import { BANDS } from './main';\ntype Euros = number;\n\n\
                 export function fee(sum: Euros): Euros {\n  return (sum as number) >= BANDS.free ? 0 : 5;\n}\n";
    workspace.write("src/fee.ts", moved);
    std::fs::remove_file(workspace.path(BUNDLE)).unwrap();
    workspace.run(&["rebind", "--auto=src/main.js", "--yes"]).exits(0);
    let after = mutate(&workspace, &["--filter=shipping"], 0);
    assert_eq!(verdicts(&after), verdicts(&report));
    let boundary = with(&after, "(sum as number) > BANDS");
    assert_eq!((&boundary["file"], &boundary["loc"]["start"]["line"]), (&json!("src/fee.ts"), &json!(5)));

    workspace.edit("src/fee.ts", "  return (sum", "  if (sum >= 50) return 0;\n  return (sum");
    workspace.run(&["mutate", "--filter=shipping"]).exits(1).says("caught in the baseline").says("no longer catch");
}

#[test]
fn an_added_case_fits_the_stored_boot() {
    // Only the case of `peek` sees that `busy` ever changes, and strengthening `take` does not watch it.
    let bundle = "var busy = false;
        function take(count) { return busy + (count >= 3); }
        function peek() { return busy; }
        onload = () => setTimeout(() => {
            busy = true; peek(); busy = false;
            take(1); take(3);
            document.body.className = 'done';
        });";
    let workspace = Workspace::app("page", bundle).states(json!([{ "id": "load", "steps": [{ "waitFor": ".done" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE, "--max-cases=1"]).exits(0);
    let report = mutate(&workspace, &["--filter=take", "--strengthen", "--min-score=0"], 0);
    let boundary = with(&report, "count > 3");
    assert_eq!((&boundary["verdict"], &boundary["caughtBy"]), (&json!("caught"), &report["addedCases"][0]));
    assert_eq!(verdicts(&mutate(&workspace, &["--filter=take", "--min-score=0"], 0)), verdicts(&report));
}

/// An app that shows what `mark` makes of a typed line, `size` of a chosen one, and `measure` of a stored one.
fn typed_and_pinned() -> Workspace {
    let bundle = "function mark(line) {
            if (line.startsWith('!')) throw new Error('refused');
            if (line.includes('\\n')) return 'lines';
            const heading = /^(#+) (.*)$/.exec(line);
            if (heading) return 'h' + heading[1].length + tidy(heading[2]);
            return tidy(line);
        }
        function tidy(line) { return line.trim(); }
        function size(name) { return name === 'x large' ? 'XL' : 'M'; }
        function measure(text) { return text === 'a b' ? 'short' : 'long'; }
        function show(line, name) { document.title = mark(line) + size(name) + measure('x y'); }
        onload = () => {
            document.body.innerHTML = '<input><select><option>extra small</select>';
            const [input, select] = document.body.children;
            input.oninput = () => show(input.value, select.value);
        };";
    let states = json!([{ "id": "type", "steps": [{ "fill": "input", "text": "two words" }] }]);
    let workspace = Workspace::app("page", bundle).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace
}

#[test]
fn variations_of_typed_text_catch_what_no_recorded_call_does() {
    let workspace = typed_and_pinned();
    let recorded = mutate(&workspace, &["--strengthen", "--recorded-only", "--min-score=0"], 0);
    assert_eq!(with(&recorded, "\"\" + heading")["verdict"], "not-run");
    assert_eq!(with(&recorded, "heading && false")["verdict"], "missed");

    let twin = Workspace::with(&[]);
    contents(&workspace, "").iter().for_each(|(file, bytes)| twin.write(file, bytes));
    let report = mutate(&workspace, &["--strengthen", "--min-score=0"], 0);
    assert_eq!(mutate(&twin, &["--strengthen", "--min-score=0"], 0)["addedCases"], report["addedCases"]);
    assert_eq!(with(&report, "heading && false")["verdict"], "caught");
    let catcher = &with(&report, "\"\" + heading")["caughtBy"];
    assert!(report["addedCases"].as_array().unwrap().contains(catcher));
    assert_eq!(verdicts(&mutate(&workspace, &["--min-score=0"], 0)), verdicts(&report));
    // A throw, a line break in a one-line field, a list's option and a text of the app's own.
    for out_of_bounds in ["new Error(\"\")", "return \"\";", "? \"\" : 'M'", "? \"\" : 'long'"] {
        assert_eq!(with(&report, out_of_bounds)["verdict"], "not-run", "{out_of_bounds}");
    }
    let is_varied =
        |name: &str| workspace.read(&format!(".lab/characterize/fixtures/cases/{name}.json")).contains("a variation");
    assert_eq!(["show", "mark", "tidy"].map(is_varied), [false, true, false]);

    workspace.run(&["replay"]).exits(0);
    workspace.edit(BUNDLE, "'h' + heading", "'H' + heading");
    workspace.run(&["replay"]).exits(1).says("mark");
}

#[test]
fn only_free_text_is_varied_and_no_result_is_too_large() {
    let bundle = "function chosen(text) { return text.startsWith('0') ? 'none' : text; }
        function short(text) { return text.startsWith('0') ? 'none' : text; }
        function bar(text) { return text.includes('!') ? '-'.repeat(4e8) : text.includes('?') ? 'what' : text; }
        const [radio, zip, free] = document.querySelectorAll('input');
        free.oninput = () => { document.title = chosen(radio.value) + short(zip.value) + bar(free.value); };";
    let page = "<input type=radio value=8x6><input maxlength=6 value='AB 12'><input id=free>";
    let states = json!([{ "id": "type", "steps": [{ "fill": "#free", "text": "two words" }] }]);
    let workspace = Workspace::app(page, bundle).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    mutate(&workspace, &["--strengthen", "--min-score=0"], 0);
    let cases = |name: &str| workspace.read(&format!(".lab/characterize/fixtures/cases/{name}.json"));
    assert_eq!(["chosen", "short", "bar"].map(|name| cases(name).contains("a variation")), [false, false, true]);
    assert!(!cases("bar").contains("---"));
    workspace.run(&["generate-replay"]).exits(0).says("variations were dropped");
}

#[test]
fn a_variation_expects_what_the_recorded_code_does() {
    let workspace = typed_and_pinned();
    workspace.edit(BUNDLE, "'h' + heading", "'H' + heading");
    workspace.run(&["mutate", "--strengthen", "--min-score=0"]).exits(0).says("the recorded code differ on mark(\"#");
    workspace.edit(BUNDLE, "'H' + heading", "'h' + heading");
    workspace.run(&["replay"]).exits(0);
}

#[test]
fn a_diff_selects_its_lines() {
    let workspace = pinned();
    commit(&workspace);
    workspace.run(&["mutate", "--in-diff=HEAD", "--shard=1/1"]).exits(0).says("There is no mutant to run");
    workspace.run(&["report", "--merge", "--format=stryker", "--min-score=80"]).exits(0);
    workspace.edit(BUNDLE, "let total = 0;", "var total = 0;");
    let report = mutate(&workspace, &["--in-diff=HEAD"], 0);
    assert_eq!(mutants(&report), [with(&report, "var total = 1;").clone()]);
    workspace.write("stale.diff", patch(BUNDLE, 10, "a", "b"));
    workspace.run(&["mutate", "--in-diff=stale.diff"]).exits(2).says("line 10 of public/bundle.js differs");
}

#[test]
fn a_diff_of_sources_reaches_their_build_or_is_refused() {
    let workspace = pinned();
    workspace.write(".gitignore", BUNDLE);
    commit(&workspace);
    workspace.write("src/first.js", "");
    workspace.run(&["mutate", "--in-diff=HEAD"]).exits(2).says("the diff changes src/first.js");

    let bundle = "function first(a) { return a + 1; }\nfunction second(a) { return a * 2; }\n\
                  document.getElementById('order').onclick = () => first(second(3));\n//# sourceMappingURL=bundle.js.map";
    let sources = ["../src/first.js", "../src/second.js"];
    let map = json!({ "version": 3, "sources": sources, "names": [], "mappings": "AAAA;ACAA;AACA" });
    workspace.write(BUNDLE, bundle);
    workspace.write("public/bundle.js.map", map.to_string());
    workspace.run(&["pin", "--force"]).exits(0);
    let report = mutate(&workspace, &["--in-diff=HEAD"], 0);
    assert_eq!(with(&report, "a - 1")["verdict"], "caught");
    assert!(mutants(&report).iter().all(|mutant| mutant["function"] != "second"), "{report:#}");
}

#[test]
fn patches_run_in_a_copy() {
    let workspace = pinned();
    let shipping = |to| patch(BUNDLE, 6, "  return total >= BANDS.free ? 0 : 5;", to);
    workspace.write("bugs/a.patch", format!("\u{feff}{}", shipping("  return 1;").replace('\n', "\r\n")));
    workspace.write("bugs/b.patch", shipping("  return total > 49 ? 0 : 5;"));
    workspace.write("bugs/c.patch", patch(BUNDLE, 20, "  return total * 2;", "  return 0;"));
    workspace.write("bugs/d.patch", shipping("  return (;"));
    workspace.write("bugs/e.patch", patch(BUNDLE, 6, "no such line", "x"));
    let bundle = workspace.read(BUNDLE);
    let report = mutate(&workspace, &["--patches=bugs"], 1);
    let found: Vec<String> = verdicts(&report).into_iter().map(|(_, verdict)| verdict).collect();
    assert_eq!(found, ["caught", "missed", "not-run", "skipped", "skipped"]);
    assert_eq!(workspace.read(BUNDLE), bundle);
    let flags = ["mutate", "--patches=bugs", "--mutant=a.patch", "--mutant=e.patch"];
    workspace.run(&flags).exits(1).says("proves nothing");
}

#[test]
fn probes_can_be_the_suite() {
    let library = "export function fee(total) {\n  if (total < 0) throw new RangeError();\n  return total * 2;\n}\n";
    let probe = "import { fee } from '../fee.mjs';\nexport default { name: 'fee', inputs: 3, invoke: fee };";
    let workspace = Workspace::with(&[("fee.mjs", library), ("probes/fee.probe.mjs", probe)]);
    workspace.run(&["mutate", "--probes=probes"]).exits(2).says("there is no recorded probe in probes");
    workspace.run(&["probe", "probes", "record"]).exits(0);
    let report = mutate(&workspace, &["--probes=probes"], 1);
    let verdict = |text| with(&report, text)["verdict"].as_str().unwrap();
    assert_eq!(
        [verdict("total / 2"), verdict("total <= 0"), verdict("(total < 0) ;")],
        ["caught", "missed", "not-run"]
    );
    assert_eq!(with(&report, "total / 2")["caughtBy"], "fee");

    workspace.write("bugs/a.patch", patch("fee.mjs", 3, "  return total * 2;", "  return total;"));
    assert_eq!(mutate(&workspace, &["--probes=probes", "--patches=bugs"], 0)["caught"], 1);
    assert_eq!(workspace.read("fee.mjs"), library);
}
