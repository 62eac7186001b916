//! `tracepin report`: the page in Chrome, and each format as its readers take it.

mod todos;

use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace, binary, install};

const BUNDLE: &str = "public/bundle.js";
const PAGE: &str = ".lab/characterize/reports/report.html";

/// Pinned and mutated once for all the tests.
static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let workspace = Workspace::copy_of("fixtures/report");
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.run(&["mutate"]).exits(1);
    workspace.files("").into_iter().map(|file| (file.clone(), std::fs::read(workspace.path(&file)).unwrap())).collect()
});

fn pinned() -> Workspace {
    let workspace = Workspace::with(&[]);
    FILES.iter().for_each(|(file, bytes)| workspace.write(file, bytes));
    workspace
}

fn drifted() -> Workspace {
    let workspace = pinned();
    workspace.edit(BUNDLE, "' x1'", "' x2'");
    workspace
}

fn report(workspace: &Workspace, format: &str, code: i32) -> String {
    workspace.run(&["report", "--format", format]).exits(code).stdout
}

/// Runs a script of this folder, which can `require` these packages.
fn node(script: &str, packages: &[(&str, &str)], files: &[std::path::PathBuf]) -> Run {
    let modules = std::env::join_paths(packages.iter().map(|(name, version)| install(name, version))).unwrap();
    // In the repository, its own `node_modules` would come first.
    let copy = Workspace::copy_of("tests/tests/report");
    let inherited = std::env::var_os("PATH").unwrap();
    let folders = binary().parent().map(Into::into).into_iter().chain(std::env::split_paths(&inherited));
    let mut command = Command::new("node");
    command.env("NODE_PATH", modules).env("PATH", std::env::join_paths(folders).unwrap());
    Run::of(command.arg(copy.path(script)).args(files)).exits(0)
}

#[test]
fn the_page_works_in_chrome() {
    let workspaces = [pinned(), drifted()];
    workspaces[0].run(&["report"]).exits(0).says("report.html");
    workspaces[1].run(&["report"]).exits(1).says("its mutants are left out");
    node("page.cjs", &[("puppeteer-core", "24.8.2")], &workspaces.each_ref().map(|workspace| workspace.path(PAGE)));
}

#[test]
fn junit_is_well_formed_and_has_every_case() {
    let workspace = drifted();
    let replay = workspace.run(&["report", "--format=junit", "--output=out/é x.xml", "--json"]).exits(1).json();
    let elements = node("xml.cjs", &[("saxes", "6.0.0")], &[workspace.path("out/é x.xml")]).json();
    let named = |name: &str| Vec::from_iter(elements.as_array().unwrap().iter().filter(|it| it["name"] == name));
    let length = |list: &str| replay["verify"][list].as_array().unwrap().len();
    let changes = length("differences") + length("mismatches");
    let (cases, failed) = (length("cases") + changes, &json!(length("failures") + changes));
    assert_eq!(named("property")[0]["attributes"], json!({ "name": "verdict", "value": "changed" }));
    assert_eq!((named("testcase").len(), &json!(named("failure").len())), (cases, failed));
    let totals = &named("testsuites")[0]["attributes"];
    assert_eq!([&totals["tests"], &totals["failures"]], [&json!(cases.to_string()), &json!(failed.to_string())]);
    let label = &named("testcase")
        .into_iter()
        .find(|it| it["attributes"]["file"].is_string() && it["attributes"]["classname"] == "label")
        .unwrap();
    assert_eq!(label["attributes"]["file"], "tests/replay/label.test.mjs");
    assert!(label["attributes"]["name"].as_str().unwrap().contains("</script><img src=x"), "{label}");
}

#[test]
fn markdown_leads_with_the_verdict_and_keeps_recorded_text_in_code() {
    let green = report(&pinned(), "markdown", 0);
    assert!(green.starts_with("## ✅ tracepin: same"), "{green}");
    assert!(green.contains("4 pinned, 0 unpinned, 1 not run") && green.contains("3 of 4 taken"), "{green}");
    assert!(green.contains("missed mutant") && green.contains("cents > 5000"), "{green}");

    let red = report(&drifted(), "markdown", 1);
    assert!(
        red.starts_with("## ❌ tracepin: changed") && red.contains("Drift: `label` at `public/bundle.js:11`"),
        "{red}"
    );
    let (inside, outside): (Vec<_>, Vec<_>) = red.split("\n````").enumerate().partition(|(index, _)| index % 2 == 1);
    let has_markup = |parts: &[(usize, &str)]| parts.iter().any(|(_, text)| text.contains("<img"));
    assert!(has_markup(&inside) && !has_markup(&outside), "{red}");
}

#[test]
fn annotations_stand_on_their_lines_and_recorded_text_starts_none() {
    let red = report(&drifted(), "github", 1);
    assert!(red.starts_with("::notice title=tracepin%3A changed::"), "{red}");
    assert!(red.contains("\n::error file=public/bundle.js,line=11,title=Difference%3A label::"), "{red}");
    assert!(red.contains("\n::error file=public/bundle.js,line=11,title=Drift%3A label::called as  label("), "{red}");
    assert!(red.contains("%250A") && red.lines().skip(1).all(|line| line.starts_with("::error ")), "{red}");
    let green = report(&pinned(), "github", 0);
    assert!(green.contains("::warning file=public/bundle.js,line=8,title=Missed mutant::"), "{green}");
}

#[test]
fn lcov_tells_what_no_test_runs() {
    let lcov = report(&pinned(), "lcov", 0);
    let records = |kind| Vec::from_iter(lcov.lines().filter_map(|line| line.strip_prefix(kind)));
    assert_eq!(records("SF:"), [BUNDLE]);
    assert_eq!(records("FNDA:0,"), ["refund"]);
    assert_eq!(records("BRDA:"), ["5,0,0,0", "5,0,1,1", "8,1,0,1", "8,1,1,1"]);
    assert_eq!(Vec::from_iter(records("DA:").iter().filter_map(|line| line.strip_suffix(",0"))), ["6", "19", "20"]);
    assert_eq!(["FNF:", "FNH:", "BRF:", "BRH:"].map(records), [["5"], ["4"], ["4"], ["3"]]);
}

#[test]
fn the_mutation_report_fits_strykers_schema() {
    let workspace = pinned();
    workspace.run(&["report", "--format=stryker", "--output=stryker.json"]).exits(0);
    let packages = [("ajv", "8.17.1"), ("mutation-testing-report-schema", "3.9.0")];
    node("stryker.cjs", &packages, &[workspace.path("stryker.json")]);

    let read = |file| serde_json::from_str::<Value>(&workspace.read(file)).unwrap();
    let (stryker, own) = (read("stryker.json"), read(".lab/characterize/reports/mutation-report.json"));
    let mutants = stryker["files"][BUNDLE]["mutants"].as_array().unwrap();
    for (status, count) in [("Killed", "caught"), ("Survived", "missed"), ("NoCoverage", "notRun")] {
        let found = mutants.iter().filter(|mutant| mutant["status"] == status).count();
        assert!(found > 0 && own[count] == found, "{status}: {found} for {}", own[count]);
    }
    let boundary = mutants.iter().find(|mutant| mutant["replacement"] == ">").unwrap();
    assert_eq!(
        boundary["location"],
        json!({ "start": { "line": 8, "column": 16 }, "end": { "line": 8, "column": 18 } })
    );
    drifted().run(&["report", "--format=stryker"]).exits(2).says("has changed since `mutate` ran");
}

#[test]
fn a_merge_judges_the_mutants_of_all_shards() {
    let workspace = pinned();
    let whole = report(&workspace, "stryker", 0);
    let merge = |score| workspace.run(&["report", "--merge", "--format=stryker", "--min-score", score]);
    workspace.run(&["mutate", "--shard=1/2", "--min-score=0"]).exits(0);
    merge("0").exits(2).says("`mutate` has no result for shard 2/2");
    workspace.run(&["mutate", "--shard=2/2", "--min-score=0"]).exits(0);
    merge("100").exits(1);
    let statuses = |text: &str| {
        let report: Value = serde_json::from_str(text).unwrap();
        Vec::from_iter(
            report["files"][BUNDLE]["mutants"].as_array().unwrap().iter().map(|m| json!([m["id"], m["status"]])),
        )
    };
    assert_eq!(statuses(&merge("50").exits(0).stdout), statuses(&whole));
}

#[test]
fn no_format_is_green_on_code_that_has_changed_since_the_last_report() {
    let workspace = pinned();
    workspace.run(&["report"]).exits(0);
    workspace.edit(BUNDLE, "490", "491");
    assert!(report(&workspace, "markdown", 1).contains("Drift: `shipping`"));
    workspace.run(&["report", "--output", BUNDLE]).exits(2).says("part of the app");
    workspace.edit(BUNDLE, "491", "491 (");
    assert!(report(&workspace, "markdown", 1).contains("does not load"));
    assert!(report(&workspace, "github", 1).contains("\n::error title=The code does not load::"));
    assert!(report(&workspace, "junit", 1).contains("<failure"));
    workspace.run(&["report", "--output=public"]).exits(2).says("is a folder");
    Workspace::with(&[]).run(&["report"]).exits(2).says("tracepin pin");
}
