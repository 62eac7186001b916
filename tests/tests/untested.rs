//! `verify` names the edits that nothing ran.

use serde_json::json;
use tracepin_tests::Workspace;

const BUNDLE: &str = "public/bundle.js";
const RECORDED: &str = "var rate = 3;
function price(count, extra) {
  if (count > 100) {
    return count - extra * rate;
  }
  return count * rate;
}
function refund(count) { return -price(count, 0); }
function cancel() { document.title = refund(1); }
onclick = function show() { document.title = price(4, 1); };
";

#[test]
fn edits_that_nothing_ran_are_listed_and_renames_are_not() {
    let workspace =
        Workspace::app("<p>Shop</p>", RECORDED).states(json!([{ "id": "buy", "steps": [{ "click": "p" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let verify = |today: String, code| {
        workspace.write(BUNDLE, today);
        workspace.run(&["verify", "--fail-untested", "--json"]).exits(code)
    };

    let renamed = RECORDED.replace("count", "n").replace("refund", "repay").replace("{ ", "{\n  ");
    assert_eq!(verify(renamed.replace("return n * rate", "return rate * n"), 0).json()["untested"], json!([]));

    let edited =
        RECORDED.replace("count - extra", "extra - count").replace("-price", "+price") + "function added() {}\n";
    let found = verify(edited, 1).says("No case and no state ran 3 edits").json();
    let place = |line, function| json!({ "file": BUNDLE, "line": line, "function": function });
    assert_eq!(found["untested"], json!([place(4, "price"), place(8, "refund"), place(11, "added")]));
    assert_eq!(found["verdict"], "same");

    let emptied = RECORDED.replace("document.title = refund(1);", "");
    assert_eq!(verify(emptied, 1).json()["untested"], json!([place(9, "cancel")]));
}

#[test]
fn a_deleted_guard_that_nothing_has_needed_is_listed() {
    let guard = "  if (count > 100) {\n    return count - extra * rate;\n  }\n";
    let workspace =
        Workspace::app("<p>Shop</p>", RECORDED).states(json!([{ "id": "buy", "steps": [{ "click": "p" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, guard, "");
    let found = workspace.run(&["verify", "--fail-untested", "--json"]).exits(1).json();
    assert_eq!(found["untested"], json!([{ "file": BUNDLE, "line": 3, "function": "price" }]));

    workspace.edit(BUNDLE, "return count * rate", "return count <= 100 ? count * rate : count * rate");
    let found = workspace.run(&["verify", "--json"]).exits(0).json();
    assert_eq!(found["untested"].as_array().unwrap().len(), 1, "only the new branch: {found}");
}

#[test]
fn a_deleted_try_is_listed() {
    let original = "function read() { try { return JSON.parse(out.title || '[]'); } catch (error) { return []; } }
        out.onclick = function show() { out.textContent = read().length; };";
    let workspace =
        Workspace::app("<p id=out>Shop</p>", original).states(json!([{ "id": "a", "steps": [{ "click": "p" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "try { ", "");
    workspace.edit(BUNDLE, " } catch (error) { return []; }", "");
    let found = workspace.run(&["verify", "--json"]).exits(0).json();
    assert_eq!(found["untested"], json!([{ "file": BUNDLE, "line": 1, "function": "read" }]));
}

#[test]
fn a_reader_that_a_rename_has_missed_is_listed() {
    let original = "var cart = { count: 0 };
        onclick = function add() { out.textContent = ++cart.count; };
        ondblclick = function warn() { alert(cart.count + cart.count + cart.count); };";
    let states = json!([{ "id": "buy", "steps": [{ "click": "p" }] }]);
    let workspace = Workspace::app("<p id=out>Shop</p>", original).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, original.replacen("count", "size", 2));
    let found = workspace.run(&["verify", "--json"]).exits(0).json();
    assert_eq!(found["untested"], json!([{ "file": BUNDLE, "line": 3, "function": "ondblclick" }]));

    workspace.write(BUNDLE, original.replace("count", "size"));
    workspace.run(&["verify", "--fail-untested"]).exits(0);
}

#[test]
fn a_guard_that_a_rewrite_has_dropped_is_listed() {
    let original = "var timer = null, ticks = 0;
        function start() {
          if (timer) return;
          timer = setInterval(function () { out.innerText = ++ticks; }, 20);
        }
        out.ondblclick = start;";
    let rewrite = "const clock = { timer: null, ticks: 0 };
        function start() {
          if (clock.timer) return;
          clock.timer = setInterval(() => { out.textContent = ++clock.ticks; }, 20);
        }
        out.addEventListener('dblclick', start);";
    let states = json!([{ "id": "run", "steps": [{ "dblclick": "p" }] }]);
    let workspace = Workspace::app("<p id=out>Shop</p>", original).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, rewrite);
    workspace.run(&["verify", "--fail-untested"]).exits(0);
    workspace.edit(BUNDLE, "if (clock.timer) return;", "");
    let found = workspace.run(&["verify", "--json"]).exits(0).json();
    assert_eq!(found["untested"], json!([{ "file": BUNDLE, "line": 2, "function": "start" }]));
}

#[test]
fn a_function_that_becomes_an_arrow_has_another_this() {
    let original = "function init() {
          out.ondblclick = function () { this.hidden = true; };
          out.onfocus = function () { alert(arguments.length); };
        }
        init();
        out.onblur = function () { this.title = 'Left'; };";
    let workspace = Workspace::app("<p id=out>Shop</p>", original);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "ondblclick = function ()", "ondblclick = () =>");
    workspace.edit(BUNDLE, "onfocus = function ()", "onfocus = () =>");
    let untested = workspace.run(&["verify", "--json"]).exits(0).json()["untested"].take();
    assert_eq!([&untested[0]["line"], &untested[1]["line"]], [2, 3]);
    workspace.edit(BUNDLE, "onblur = function ()", "onblur = () =>");
    workspace.run(&["verify"]).exits(1).says("this, as used by out.onblur in public/bundle.js");
}

#[test]
fn a_branch_that_is_dropped_on_the_way_into_a_class_is_listed() {
    let original = "(function () {
          var total = 0;
          function onKey(e) { if (e.keyCode === 65) out.innerText = ++total; else if (e.keyCode === 27) total = 0; }
          document.onkeydown = onKey;
        })();";
    let rewrite = "class Counter {
          total = 0;
          onKey({ key }) { if (key === 'a') out.textContent = `${this.total += 1}`; }
        }
        const counter = new Counter();
        document.addEventListener('keydown', (event) => counter.onKey(event));";
    let states = json!([{ "id": "run", "steps": [{ "press": "a" }] }]);
    let workspace = Workspace::app("<p id=out>Shop</p>", original).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, rewrite);
    let found = workspace.run(&["verify", "--json"]).exits(0).json();
    assert_eq!(found["untested"], json!([{ "file": BUNDLE, "line": 3, "function": "Counter.onKey" }]));
}

#[test]
fn a_function_that_takes_over_from_one_that_nothing_ran_is_listed() {
    let start = "var page = 5;\nfunction turn(by) { out.textContent = page += by; }\n";
    let handlers = "back.onclick = function () { turn(-1); };\nnext.onclick = function () { turn(1); };\n";
    let table = "var keys = { j: function () { turn(1); }, k: function () { turn(-1); } };\n";
    let end = "onkeyup = function press(event) { keys[event.key](); };";
    let body = "<button id=back>Back</button><button id=next>Next</button><p id=out>";
    let workspace = Workspace::app(body, &[start, handlers, table, end].concat())
        .states(json!([{ "id": "on", "steps": [{ "click": "#next" }, { "press": "j" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let untested = |handlers: &str, table: &str| {
        workspace.write(BUNDLE, [start, handlers, table, end].concat());
        let found = workspace.run(&["verify", "--json"]).exits(0).json();
        Vec::from_iter(found["untested"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap()))
    };

    assert_eq!(untested("back.onclick = turn.bind(null, 1);\nnext.onclick = turn.bind(null, 1);\n", table), [2]);
    let shared = "const by = (step) => () => turn(step);\nvar keys = { j: by(1), k: by(1) };\n";
    assert_eq!(untested(handlers, shared), [5]);
    assert_eq!(untested(&handlers.replace("function () { turn(1); }", "turn.bind(null, 1)"), table), [0; 0]);

    let with_data = "var steps = { j: 1, k: 1 };\nonkeyup = function press(event) { turn(steps[event.key]); };";
    workspace.write(BUNDLE, [start, handlers, with_data].concat());
    workspace.run(&["verify", "--fail-untested"]).exits(1).says("public/bundle.js:6");
}

#[test]
fn what_follows_a_wait_that_never_ends_well_is_listed() {
    let original = "async function load() {
          try {
            await Promise.reject(new Error('Down'));
            out.append('Loaded');
          } catch { out.append('Failed'); }
        }
        function parse() {
          try {
            JSON.parse('{');
            out.append('Parsed');
          } catch { out.append('Broken'); }
        }
        async function ask() {
          await new Promise((resolve) => { onkeyup = resolve; });
          out.append('Asked');
        }
        onclick = function start() { load(); parse(); ask(); };";
    let states = json!([{ "id": "a", "steps": [{ "click": "p" }, { "press": "y" }] }]);
    let workspace = Workspace::app("<p id=out>Shop</p>", original).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let rewrite = original.replace("Loaded", "Lost").replace("Parsed", "Lost").replace("'Asked'", "'Ask' + 'ed'");
    workspace.write(BUNDLE, rewrite);
    let found = workspace.run(&["verify", "--json"]).exits(0).json();
    let lines = Vec::from_iter(found["untested"].as_array().unwrap().iter().map(|it| &it["line"]));
    assert_eq!(lines, [4, 10]);
}

#[test]
fn a_this_that_nothing_has_tried_is_listed() {
    let original = "class Price {
          fallback = 'Grátis 免费';
          label(cents) {
            if (cents === 0) return this.fallback;
            return cents + ' cents';
          }
          show(cents = 5) { out.textContent = this.label(cents); }
        }
        const price = new Price();
        onclick = function () { price.show(); };
        onkeyup = function () { price.show(); };";
    let states = json!([{ "id": "a", "steps": [{ "click": "p" }] }]);
    let workspace = Workspace::app("<p id=out>Shop</p>", original).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    for (rewrite, line) in [
        (original.replace("label(cents) {", "static label(cents) {").replace("this.label", "Price.label"), 4),
        (original.replace("onkeyup = function () { price.show(); }", "onkeyup = price.show.bind(price)"), 7),
    ] {
        workspace.write(BUNDLE, rewrite);
        let found = workspace.run(&["verify", "--json"]).exits(0).json();
        assert_eq!(Vec::from_iter(found["untested"].as_array().unwrap().iter().map(|it| &it["line"])), [line]);
    }
}
