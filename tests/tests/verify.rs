//! The second judge: `verify` tells a new form from a new behaviour, and `pin` and `accept` act on that.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tracepin_tests::Workspace;
use tracepin_tests::process::signal;

const BUNDLE: &str = "public/bundle.js";
const APP: &str = "
var VERSION = '1.0';
function Basket() { this.prices = []; this.pts = 0; }
Basket.prototype.put = function (cents) { this.prices.push(cents); this.pts += Math.floor(cents / 100); };
function check(cents) { if (cents > 200) throw new RangeError('dear'); }
function label(count, word) { return count + ' ' + word + (count === 1 ? '' : 's'); }
function show(text) { document.querySelector('p').textContent = text; }
function version() { return VERSION; }
var basket = new Basket();
document.querySelector('#add').onclick = function add() {
  basket.put(250);
  try { check(250); } catch (ignored) {}
  version();
  show(label(basket.prices.length, 'item'));
};
document.querySelector('#empty').onclick = function empty() { show('empty'); };";

static PINNED: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let workspace = Workspace::app("<button id=add>Add</button><button id=empty>Empty</button><p></p>", APP)
        .states(json!([{ "id": "two", "steps": [{ "click": "#add" }, { "click": "#add" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.files("").into_iter().map(|file| (file.clone(), std::fs::read(workspace.path(&file)).unwrap())).collect()
});

fn pinned() -> Workspace {
    let workspace = Workspace::with(&[]);
    PINNED.iter().for_each(|(file, bytes)| workspace.write(file, bytes));
    workspace
}

/// New names, an options object and another DOM call.
fn rewritten() -> Workspace {
    let workspace = pinned();
    workspace.write(BUNDLE, APP.replace("pts", "points").replace(".put", ".addPrice"));
    workspace.edit(BUNDLE, "label(count, word)", "label({ count, word })");
    workspace.edit(
        BUNDLE,
        "label(basket.prices.length, 'item')",
        "label({ count: basket.prices.length, word: 'item' })",
    );
    workspace.edit(BUNDLE, ".textContent = text", ".replaceChildren(text)");
    workspace
}

fn verify(workspace: &Workspace, flags: &[&str], code: i32) -> Value {
    workspace.run(&[&["verify", "--json"], flags].concat()).exits(code).json()
}

/// A busy machine gets through few actions in the time, so each attempt gets more time, and takes another way.
fn search_flags(attempt: u32) -> [String; 2] {
    [format!("--explore={}", 3 * (attempt + 1)), format!("--seed={attempt}")]
}

#[test]
fn an_honest_rewrite_is_the_same_and_its_renewal_needs_no_reason() {
    let workspace = pinned();
    workspace.commit("Pin");
    workspace.write(BUNDLE, rewritten().read(BUNDLE));
    assert_eq!(workspace.run_without_chrome(&["verify", "--json"]).exits(1).json()["verdict"], "unknown");
    let found = verify(&workspace, &[], 0);
    assert_eq!((&found["page"], &found["failed"]), (&json!("same"), &json!(0)));
    assert!(found["moves"].as_array().unwrap().iter().any(|it| it["recorded"] == "pts" && it["today"] == "points"));

    let untouched = workspace.read("tests/replay/check.test.mjs");
    workspace.run(&["pin"]).exits(0);
    assert!(workspace.path("tests/replay/Basket.addPrice.test.mjs").exists());
    assert!(!workspace.path("tests/replay/Basket.put.test.mjs").exists());
    assert_eq!(workspace.read("tests/replay/check.test.mjs"), untouched);
    workspace.commit("Modernise");
    verify(&workspace, &["--base=HEAD~1"], 0);
}

#[test]
fn a_bug_behind_the_page_is_changed_and_force_is_no_renewal() {
    let workspace = pinned();
    workspace.commit("Pin");
    workspace.write(BUNDLE, rewritten().read(BUNDLE).replace("Math.floor", "Math.ceil"));
    let found = verify(&workspace, &[], 1);
    assert_eq!((&found["verdict"], &found["page"]), (&json!("changed"), &json!("same")));
    assert_eq!(found["mismatches"][0]["function"], "Basket.addPrice");

    workspace.run(&["pin"]).exits(2).says("has drifted");
    workspace.run(&["generate-replay", "--force"]).exits(0);
    workspace.commit("Modernise");
    workspace.run(&["verify", "--base=HEAD~1"]).exits(1).says("it is no renewal");
}

#[test]
fn another_class_of_error_is_no_new_form() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "RangeError", "TypeError");
    assert_eq!(verify(&workspace, &[], 1)["verdict"], "changed");
}

#[test]
fn accepting_one_change_leaves_another_red_and_then_renews() {
    let workspace = rewritten();
    workspace.edit(BUNDLE, "? '' : 's'", "? '' : 'S'");
    workspace.edit(BUNDLE, "Math.floor", "Math.ceil");
    assert_eq!(verify(&workspace, &[], 1)["differences"][0]["function"], "label");

    let accepted = workspace.run(&["accept", "--function=label", "--reason=Shout"]).exits(0);
    accepted.says("Still red");
    assert!(!workspace.read("tests/replay/label.test.mjs").contains("undefined"), "old arguments gave an expectation");
    let found = verify(&workspace, &[], 1);
    assert_eq!(found["differences"], json!([]));
    assert_eq!(found["mismatches"][0]["function"], "Basket.addPrice");

    workspace.run(&["accept", "--all", "--reason=Round up"]).exits(0);
    workspace.run(&["replay"]).exits(0);
}

#[test]
fn a_state_or_a_step_that_came_after_the_pin_is_named() {
    let state = |id, wait| json!({ "id": id, "steps": [{ "wait": wait }] });
    let workspace = Workspace::app("", "function start() {} start();").states(json!([state("a", 1)]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let workspace = workspace.states(json!([state("a", 2), state("b", 1)]));
    workspace.run(&["verify"]).exits(0).says("not pinned with today's steps: a, b.");
    assert_eq!(verify(&workspace, &[], 0)["unpinnedStates"], json!(["a", "b"]));
    assert!(!workspace.run(&["pin"]).exits(0).stderr.contains("not pinned"));
    assert_eq!(verify(&workspace, &[], 0)["unpinnedStates"], json!([]));
}

#[test]
fn what_was_accepted_with_no_browser_is_not_reported_by_scenes() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "'item'", "'thing'");
    workspace.run_without_chrome(&["accept", "--all", "--reason=Things"]).exits(0);
    assert_eq!(verify(&workspace, &["--browser"], 0)["page"], "same");
    workspace.edit(BUNDLE, ".textContent = text", ".replaceChildren(text)");
    workspace.run(&["pin"]).exits(0);
}

#[test]
fn a_page_that_runs_a_stale_bundle_vouches_for_nothing() {
    let workspace = pinned();
    workspace.write("src/main.js", APP);
    workspace.run(&["rebind", "--auto=src/main.js", "--yes"]).exits(0);
    workspace.edit("src/main.js", "show(label(", "show(document.title + label(");
    workspace.run(&["verify"]).exits(1).says("the page does not load src/main.js");
}

#[test]
fn exploring_adds_a_state_for_a_bug_that_no_state_shows() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "show('empty')", "show('full')");
    verify(&workspace, &[], 0);
    let explore = |attempt| {
        let [budget, seed] = search_flags(attempt);
        workspace.run(&["verify", "--json", &budget, &seed]).json()
    };
    let found = (0..20).map(explore).find(|found| found["verdict"] == "changed").expect("a difference");
    assert_eq!(found["differences"][0]["location"], "public/bundle.js:16");
    let states: Value = serde_json::from_str(&workspace.read(".lab/state-dag.json")).unwrap();
    assert_eq!(states["states"][1]["steps"], json!([{ "click": "#empty" }]));

    workspace.edit(BUNDLE, "show('full')", "show(`empty`)");
    verify(&workspace, &[], 0);
}

#[test]
fn a_syntax_error_is_a_change() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "return VERSION", "return (VERSION");
    workspace.run(&["verify"]).exits(1).says("changed:").says("syntax error");
}

#[test]
fn a_variation_tells_a_bug_that_the_page_cannot_reach_and_changes_no_verdict() {
    let workspace = pinned();
    workspace.edit(BUNDLE, "count === 1", "count <= 1");
    workspace.edit(BUNDLE, "Math.floor(cents / 100)", "Math.floor((cents + 0) / 100)");
    let explored = verify(&workspace, &["--explore=4"], 0)["explored"].take();
    let [telling] = &explored["tellingVariations"].as_array().unwrap()[..] else { panic!("{explored:#}") };
    assert_eq!(telling["function"], "label");
    assert!(telling["text"].as_str().unwrap().parse::<i32>().unwrap() < 1, "{telling}");
    assert!(telling["message"].as_str().unwrap().contains("items\", replayed"), "{telling}");
}

#[test]
fn a_watch_gives_the_verdicts_of_a_full_run_and_none_before_all_are_in() {
    let workspace = pinned();
    let mut child = workspace.command(&["verify", "--watch"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    let mut next_run = || lines.by_ref().take_while(|line| !line.starts_with("Watching")).collect::<Vec<_>>();
    let mut runs = vec![(next_run(), workspace.run(&["verify"]).stderr)];
    for (file, from, to) in
        [(BUNDLE, "'' : 's'", "'' : 'z'"), (BUNDLE, "'' : 'z'", "'' : `s`"), ("public/index.html", ">Add<", ">Buy<")]
    {
        // Whole or not at all, as an editor saves.
        workspace.write("node_modules/next", workspace.read(file).replace(from, to));
        std::fs::rename(workspace.path("node_modules/next"), workspace.path(file)).unwrap();
        runs.push((next_run(), workspace.run(&["verify"]).stderr));
    }
    signal("INT", &child.id().to_string());
    assert!(!child.wait().unwrap().success());

    for ((watched, full), verdict) in runs.iter().zip(["same", "changed", "same", "changed"]) {
        assert!(full.starts_with(verdict) && watched.join("\n").contains(full.trim_end()), "{watched:#?}\n{full}");
    }
    let place = |start: &str| runs[1].0.iter().position(|line| line.starts_with(start)).expect(start);
    assert!(place("DRIFT label") < place("No verdict yet") && place("No verdict yet") < place("changed:"));
}

#[test]
fn shards_split_the_sealed_runs_and_the_search_and_merge_to_one_verdict() {
    const SHARDS: &str = ".lab/characterize/reports/shards";
    let merged = |from: &str, to: &str, flags: &[&str]| {
        let checkout = || {
            let workspace = pinned();
            workspace.edit(BUNDLE, from, to);
            workspace
        };
        let gathered = checkout();
        for shard in ["--shard=1/2", "--shard=2/2"] {
            let machine = checkout();
            machine.run(&[&["verify", shard], flags].concat());
            for file in machine.files(SHARDS).iter().map(|file| format!("{SHARDS}/{file}")) {
                gathered.write(&file, machine.read(&file));
            }
        }
        (gathered.run(&["report", "--merge", "--format=markdown", "--json"]).json()["verify"].take(), gathered)
    };
    let (found, checkout) = merged("'' : 's'", "'' : 'z'", &["--browser"]);
    let whole = verify(&checkout, &["--browser", "--full"], 1);
    for field in ["verdict", "page", "differences", "passed", "failed"] {
        assert_eq!(found[field], whole[field], "{field}");
    }

    let explore = |attempt| {
        let [budget, seed] = search_flags(attempt);
        merged("show('empty')", "show('full')", &[&budget, &seed]).0
    };
    let found = (0..10).map(explore).find(|found| found["verdict"] == "changed").expect("a difference");
    assert_eq!(found["differences"][0]["location"], "public/bundle.js:16");
    assert_eq!(found["passed"], verify(&pinned(), &[], 0)["passed"]);
}

#[test]
fn exploring_from_another_state_does_not_report_what_was_accepted() {
    let workspace = Workspace::app("<button id=empty>Empty</button><p></p>", &APP.replace("'#add'", "'p'"))
        .states(json!([{ "id": "boot" }, { "id": "emptied", "steps": [{ "click": "#empty" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "show('empty')", "show('none')");
    workspace.run(&["accept", "--all", "--reason=Shorter"]).exits(0);
    assert_eq!(verify(&workspace, &["--explore=4"], 0)["explored"]["addedStates"], json!([]));
}

#[test]
fn a_renewal_keeps_the_tests_of_code_that_has_moved_to_other_files() {
    let workspace = pinned();
    workspace.write("tracepin.toml", format!("# Ours\nbundles = ['{BUNDLE}']\n"));
    let tests = workspace.files("tests/replay");
    let (helpers, rest) = APP.split_at(APP.find("function show").unwrap());
    workspace.write("public/helpers.js", helpers);
    workspace.write(BUNDLE, rest);
    workspace.edit("public/index.html", "<script", "<script src=helpers.js></script><script");
    workspace.run(&["pin"]).exits(0).says("pinned code has moved");
    assert_eq!(workspace.files("tests/replay"), tests);

    std::fs::rename(workspace.path(BUNDLE), workspace.path("public/main.js")).unwrap();
    workspace.edit("public/index.html", "bundle.js", "main.js");
    workspace.run(&["pin"]).exits(0);
    assert_eq!(workspace.files("tests/replay"), tests);
    assert_eq!(workspace.read("tracepin.toml"), "# Ours\nbundles = [\"public/helpers.js\", \"public/main.js\"]\n");
}

#[test]
fn a_new_function_that_the_boot_calls_is_named_before_the_top_level() {
    let before = "var cards = []; function deal() { if (!cards.length) cards = [1, 1, 1]; return cards.pop(); }
        document.title = deal();";
    let after =
        "class Deck { cards = []; take() { if (!this.cards.length) this.cards = [1, 1]; return this.cards.pop(); } }
        var deck = new Deck(); function deal() { return deck.take(); }
        document.title = deal();";
    let workspace = Workspace::app("", before).states(json!([{ "id": "boot" }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, after);
    workspace.run(&["verify"]).exits(1).says("CHANGE Deck.take");
}

#[test]
fn a_function_that_only_shows_wrong_state_is_not_named_first() {
    let before = "var score = 0; function gain(n) { score = score + n; }
        function draw() { document.title = 'score ' + score; }
        document.querySelector('button').onclick = function play() { gain(10); draw(); };";
    let workspace = Workspace::app("<button>Play</button>", before)
        .states(json!([{ "id": "play", "steps": [{ "click": "button" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "var score = 0", "var tally = { score: 0 }");
    workspace.edit(BUNDLE, "score = score + n", "tally.score = tally.score - n");
    workspace.edit(BUNDLE, "' + score", "' + tally.score");
    assert_eq!(verify(&workspace, &[], 1)["differences"][0]["function"], "gain");
}

#[test]
fn what_no_page_shows_does_not_pass_behind_a_new_form() {
    let bundle = "
        function load(text) { document.head.append(Object.assign(document.createElement('script'), { text })); }
        function hide() { out.textContent = ''; }
        function warn() { out.textContent = 'soon'; }
        function leave() { out.textContent = 'bye'; }
        function poll() { out.textContent = 'polled'; }
        function flash() { out.textContent = 'saved'; setTimeout(hide, 3000); }
        function idle() { setTimeout('warn()', 600000); }
        function abort() { clearTimeout(setTimeout(poll, 70000)); }
        function addTax() { load('var tax = function (cents) { return Math.floor(cents * 0.2); };'); }
        go.onclick = function () { flash(); idle(); abort(); addTax(); };
        query.onkeydown = function (event) { if (event.key === 'Enter') return false; };";
    let steps = json!([{ "click": "#go" }, { "wait": 4000 }, { "focus": "#query" }, { "press": "Enter" }]);
    let workspace = Workspace::app("<button id=go>Go</button><input id=query><p id=out></p>", bundle)
        .states(json!([{ "id": "all", "steps": steps }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let rewrite = |[scale, callback, stop, rate, cancel]: [&str; 5]| {
        let listener =
            format!("query.addEventListener('keydown', (event) => {{ if (event.key === 'Enter') {cancel}; }});");
        let text = bundle
            .replace(
                "setTimeout(hide, 3000); }",
                &format!("later(hide, 3); }} function later(run, time) {{ setTimeout(run, time * {scale}); }}"),
            )
            .replace("'warn()'", callback)
            .replace(
                "clearTimeout(setTimeout(poll, 70000));",
                &format!("const timer = {{ id: setTimeout(poll, 70000) }}; clearTimeout({stop});"),
            )
            .replace(
                "'var tax = function (cents) { return Math.floor(cents * 0.2); };'",
                &format!("['var tax = function (sum) {{', 'return Math.floor(sum * {rate})', '}}'].join(' ')"),
            )
            .replace(bundle.lines().last().unwrap(), &listener);
        workspace.write(BUNDLE, text);
    };

    rewrite(["1000", "warn", "timer.id", "0.2", "event.preventDefault()"]);
    assert_eq!(verify(&workspace, &[], 0)["verdict"], "same");

    workspace.edit(BUNDLE, "Math.floor", "Math.ceil");
    workspace.run(&["verify"]).exits(1).says("code that is made from text");

    rewrite(["100", "leave", "timer", "0.5", "return false"]);
    let mut run = workspace.run(&["verify"]).exits(1);
    for finding in [
        "300 ms",
        "leave after 600000 ms",
        "it is cleared",
        "code that is made from text",
        "the default of a KeyboardEvent",
    ] {
        run = run.says(finding);
    }
}
