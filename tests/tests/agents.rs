//! What a coding agent works from: the skill, and the groups that `tracepin cuts` proposes.

use serde_json::{Value, json};
use tracepin_tests::{Workspace, page};

const SKILL: &str = ".agents/skills/tracepin/SKILL.md";

/// A class, a prototype, a namespace, a module from an IIFE, loose state, and two namespaces that call each other.
const MANY_KINDS: &str = "(function () {
  var items = [], volume = 5, LIMIT = 3;
  function addItem(name) { if (items.length < LIMIT) items.push(trim(name)); }
  function countItems() { return items.length; }
  function trim(text) { return text.trim(); }
  function louder() { volume++; }
  function level() { return volume; }
  class Base { kind() { return 'base'; } }
  class Timer extends Base {
    constructor(log) { super(); this.ticks = 0; this.log = log; }
    tick() { this.log.write(++this.ticks); }
  }
  function Log() { this.lines = []; }
  Log.prototype.write = function (line) { this.lines.push(line); };
  Log.prototype.flush = function () { this.lines = []; };
  var App = { cart: { total: 0 }, view: {} };
  App.cart.buy = function () { App.cart.total += 2; App.view.draw(); };
  App.cart.sum = function () { return App.cart.total; };
  App.view.draw = function () { document.title = App.cart.sum(); };
  App.view.hide = function () { document.title = ''; };
  window.$live = (function () {
    var handlers = [];
    return function (handler) { handlers.push(handler); };
  })();
  document.querySelector('button').onclick = function () {
    addItem(' tea');
    louder();
    new Timer(new Log()).tick();
    App.cart.buy();
    $live(level);
    document.body.append(countItems() + level());
  };
})();";

#[test]
fn the_commands_of_the_skill_run() {
    let workspace = Workspace::app("", "function twice(n) { return n * 2; }\ndocument.title = twice(4);");
    assert_eq!(workspace.run(&["init", "--skill", "--json"]).exits(0).json()["written"], json!([SKILL]));
    assert!(workspace.read(SKILL).starts_with("---\nname: tracepin\ndescription: "));
    page::run(workspace.path(SKILL).to_str().unwrap(), &workspace);

    workspace.write(SKILL, "edited");
    workspace.run(&["init", "--skill"]).exits(0).says("Kept");
    assert_eq!(workspace.read(SKILL), "edited");
    workspace.run(&["init", "--skill=elsewhere"]).exits(0).says("elsewhere/tracepin/SKILL.md");
}

#[test]
fn cuts_keep_each_kind_of_state_with_its_functions() {
    let workspace = Workspace::app("<button>Go</button>", MANY_KINDS)
        .states(json!([{ "id": "go", "steps": [{ "click": "button" }] }]));
    workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    let groups = workspace.run(&["cuts", "--json"]).exits(0).json()["groups"].as_array().unwrap().clone();
    let has = |list: &Value, entry: &Value| list.as_array().unwrap().contains(entry);
    let facts = |function: &str, fields: &[&str]| {
        let group = groups.iter().find(|group| has(&group["functions"], &json!(function))).expect(function);
        Value::from_iter(fields.iter().map(|field| group[field].clone()))
    };
    let own = ["functions", "variables", "needs"];
    assert_eq!(facts("addItem", &own), json!([["addItem", "countItems", "trim"], ["items"], []]));
    assert_eq!(facts("level", &own), json!([["louder", "level"], ["volume"], []]));
    assert_eq!(facts("Log", &own), json!([["Log", "Log.write", "Log.flush"], ["Log.lines"], []]));
    assert_eq!(facts("Timer", &own), json!([["Timer", "Timer.tick"], ["Timer.log", "Timer.ticks"], ["Base", "Log"]]));
    assert_eq!(facts("$live", &own), json!([["$live"], ["handlers"], []]));
    assert_eq!(
        facts("App.cart.buy", &own),
        json!([["App.cart.buy", "App.cart.sum"], ["App.cart.total"], ["App.view"]])
    );
    assert_eq!(facts("App.view.draw", &["tangledWith", "untested"]), json!([["App.cart"], ["App.view.hide"]]));
    let lines = json!([{ "file": "public/bundle.js", "first": 3, "last": 5 }]);
    assert_eq!(facts("addItem", &["constants", "lines", "coverage"]), json!([["LIMIT"], lines, 0.5]));

    for (place, group) in groups.iter().enumerate() {
        assert!(groups[place..].iter().all(|later| !has(&group["needs"], &later["name"])), "{group}");
    }
    assert_eq!(groups.last().unwrap()["functions"], json!(["onclick"]));
    assert!(workspace.run(&["cuts"]).exits(0).stdout.contains("   state         volume\n"));
}
