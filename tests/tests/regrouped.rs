//! Bugs in hidden state that a rewrite has regrouped, and in lists that only another script reads.

use serde_json::{Value, json};
use tracepin_tests::rewrite::check;

const BUTTONS: &str = "<button id=a>A</button><button id=b>B</button>";

fn clicks(ids: &str) -> Value {
    ids.chars().map(|id| json!({ "click": format!("#{id}") })).collect()
}

#[test]
fn parallel_lists_are_followed_into_records() {
    let original = "var names = ['a', 'b'], visits = [0, 0], lengths = [0, 0];
        function visit(name) {
          var i = names.indexOf(name);
          visits[i]++; lengths[i] += 10 + i; out.textContent = name;
        }
        onclick = function (event) { visit(event.target.id); };";
    let rewrite = "const tabs = new Map(['a', 'b'].map((name, i) => [name, { visits: 0, spent: 0, each: 10 + i }]));
        function visit(name) {
          const tab = tabs.get(name);
          tab.visits += 1; tab.spent += tab.each; out.textContent = name;
        }
        onclick = function (event) { visit(event.target.id); };";
    let bugs = [
        ["visits += 1", "visits = 1", "tabs[].visits"],
        ["visits += 1", "visits += 2", "tabs[].visits"],
        ["tab.visits += 1;", "", "tabs[].visits"],
        ["spent += tab", "spent = tab", "tabs[].spent"],
    ];
    check(BUTTONS, clicks("aba"), [original, rewrite], &bugs);
}

#[test]
fn records_are_followed_into_a_table() {
    let original = "var cart = { lines: [] };
        function add(id) {
          var line = cart.lines.filter(function (it) { return it.id === id; })[0];
          if (line) line.quantity++; else cart.lines.push({ id: id, quantity: 1 });
          out.textContent = id;
        }
        onclick = function (event) { add(event.target.id); };";
    let rewrite = "const cart = { lines: new Map() };
        function add(id) { cart.lines.set(id, (cart.lines.get(id) ?? 0) + 1); out.textContent = id; }
        onclick = function (event) { add(event.target.id); };";
    check(BUTTONS, clicks("aba"), [original, rewrite], &[["(cart.lines.get(id) ?? 0) + 1", "1", "cart.lines"]]);
}

#[test]
fn a_count_may_become_a_constant_but_not_a_wrong_count() {
    let original = "var products = [{ id: 'a', stock: 5 }, { id: 'b', stock: 8 }];
        function take(product) { if (product.stock > 0) { product.stock--; out.append(product.id); } }
        a.onclick = function () { take(products[0]); };
        b.onclick = function () { products[0].stock = 5; out.textContent = ''; };";
    let rewrite = "const CATALOG = { a: { supply: 5 }, b: { supply: 8 } };
        function sell(id) { if (out.textContent.length < CATALOG[id].supply) out.append(id); }
        a.onclick = () => sell('a');
        b.onclick = () => { out.textContent = ''; };";
    let bugs = [["out.append(id);", "{ out.append(id); CATALOG[id].supply--; }", "CATALOG[].supply"]];
    check(BUTTONS, clicks("aab"), [original, rewrite], &bugs);
}

#[test]
fn one_of_two_counters_with_the_same_past_goes_wrong() {
    let original = "var clicks = 0, unsaved = 0;
        function count() { clicks++; unsaved++; out.append('.'); }
        onclick = function () { count(); };";
    let rewrite = "const tally = { all: 0, fresh: 0 };
        const NEXT = { all: (n) => n + 1, fresh: (n) => n + 1 };
        function count() { for (const key in NEXT) tally[key] = NEXT[key](tally[key]); out.append('.'); }
        onclick = function () { count(); };";
    check(BUTTONS, clicks("aaa"), [original, rewrite], &[["fresh: (n) => n + 1", "fresh: () => 1", "tally.fresh"]]);
}

#[test]
fn a_table_in_an_instance_without_a_name_loses_its_delete() {
    let original = "(function () {
          var pending = {};
          a.onclick = function () { pending['job' + out.textContent.length] = 'open'; out.append('.'); };
          b.onclick = function () { delete pending['job' + 0]; out.append('!'); };
        })();";
    let rewrite = "class Jobs {
          running = new Map();
          constructor() { a.onclick = () => this.start(); b.onclick = () => this.end(0); }
          start() { this.running.set(`job${out.textContent.length}`, 'open'); out.append('.'); }
          end(number) { this.running.delete(`job${number}`); out.append('!'); }
        }
        new Jobs();";
    check(BUTTONS, clicks("aab"), [original, rewrite], &[["running.delete", "running.has", "running"]]);
}

#[test]
fn a_list_for_another_script_keeps_its_form() {
    let original = "window.dataLayer = window.dataLayer || [];
        function tag() { dataLayer.push(arguments); }
        function track(name) { dataLayer.push({ event: name, value: 1 }); tag('sent', name); }
        onclick = function () { track('signup'); };";
    let rewrite = "window.dataLayer ??= [];
        function tag() { window.dataLayer.push(arguments); }
        const report = ({ name }) => { window.dataLayer.push({ value: 1, event: name }); tag('sent', name); };
        onclick = () => { report({ name: 'signup' }); };";
    let bugs = [
        ["event: name }", "name }", "dataLayer[0]"],
        ["value: 1, ", "", "dataLayer[0]"],
        ["tag() { window.dataLayer.push(arguments", "tag(...all) { window.dataLayer.push(all", "dataLayer[1]"],
    ];
    check(BUTTONS, clicks("a"), [original, rewrite], &bugs);
}
