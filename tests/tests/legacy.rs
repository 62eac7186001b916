//! What old libraries and frameworks do: code made from text, marks on built-ins, other frames. One recording serves all.

use serde_json::{Value, json};
use tracepin_tests::Workspace;

const FIXTURES: &str = ".lab/characterize/fixtures";
const BUNDLE: &str = "public/bundle.js";

#[test]
fn the_ways_of_legacy_apps_are_recorded_unchanged_and_pinned() {
    let workspace = Workspace::copy_of("fixtures/legacy-ways");
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    let seen: Value = serde_json::from_str(pinned["capture"]["snapshots"]["all"].as_str().unwrap()).unwrap();
    let expected = json!({
        "classes": "a,b",
        "awaited": 5,
        "tax": "2shop",
        "evaluated": ["a localshop", "", true, "/index.html"],
        "inserted": "69shop",
        "reacted": "shop1",
        "rendered": 8,
        "marks": [true, false, 1, 1],
        "zone": "a!",
        "computed": [[14, 7], [16, 8]],
        "frame": ["9 true lines,last EUR", 9],
        "borrowed": "a,b[object Date]",
        "written": [true, "parent.shop.ready = 1 < 2;", "<script>stays</script>"],
        "cloned": [true, 3, 4],
        "frozen": [true, "a", false],
        // The recorder calls no method that the app can replace. Nor does the offline run, or it would diverge here.
        "called": "",
    });
    assert_eq!(seen, expected);

    let size = |file: &String| workspace.read(&format!("{FIXTURES}/cases/{file}")).len();
    let cases: usize = workspace.files(&format!("{FIXTURES}/cases")).iter().map(size).sum();
    assert!(cases < 100_000, "a case holds only the bytes of a memory that are in use");

    let mut missed = Vec::new();
    for (from, to, function) in [
        ("sum / 5", "sum / 4", "tax"),
        ("top + name +", "name + top +", "evaluated"),
        ("return fromScript", "return 1", "inserted"),
        ("reacted = '", "reacted = 1 + '", "react"),
        ("getter(scope) *", "getter(scope) +", "render"),
        ("return 2;", "return 3;", "compile"),
        ("isNew = !", "isNew = !!", "mark"),
        ("++serial", "serial++", "idOf"),
        ("fields).join()", "fields).join('')", "parts.Base.finish"),
        ("zone + '!'", "zone + '?'", "zone"),
        ("heap[0] * 2", "heap[0] * 3", "imported"),
        ("length * 3", "length * 4", "price"),
        ("' b '", "' c '", "borrowed"),
        ("stack ===", "stack !==", "cloned"),
    ] {
        let report = workspace.replay_with(BUNDLE, from, to);
        let failures = report["failures"].as_array().unwrap();
        if !failures.iter().any(|it| it["function"] == function && it["verdict"] == "failed") {
            missed.push(function);
        }
    }
    assert_eq!(missed, [""; 0], "{:#}", pinned["generate"]["functions"]);
}
