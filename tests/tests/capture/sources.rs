//! A minified build with a source map, and the choice of the functions that get tests.

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace};

use super::servers::project;

const CART: &str = "import { pad } from 'padding';

export class Cart {
  prices = [];
  add(price) { this.prices.push(price); }
  total() { return formatCents(this.prices.reduce((sum, price) => sum + price, 0)); }
}

export function formatCents(cents) {
  return `${Math.floor(cents / 100)}.${pad(cents % 100)}`;
}";
const MAIN: &str = "import { Cart, formatCents } from './cart.js';
const cart = new Cart();
onclick = function buy() { cart.add(105); document.title = cart.total() + formatCents(1); };";

/// The functions for which `keep` holds, as `id file:line`.
fn listed(generated: &Value, keep: impl Fn(&Value) -> bool) -> Vec<String> {
    let functions = generated["functions"].as_array().unwrap().iter().filter(|function| keep(function));
    functions.map(|f| format!("{} {}:{}", f["id"], f["file"], f["line"]).replace('"', "")).collect()
}

fn pinned(run: Run) -> Vec<String> {
    listed(&run.exits(0).json(), |function| function["status"] == "pinned")
}

#[test]
fn functions_go_by_the_names_and_files_of_their_sources() {
    let workspace = project(&[
        ("vite.config.mjs", "export default { build: { sourcemap: true, modulePreload: false, target: 'esnext' } };"),
        ("index.html", "<h1>Buy</h1><script type=module src=/src/main.js></script>"),
        ("src/main.js", MAIN),
        ("src/cart.js", CART),
        ("src/node_modules/padding/package.json", "{}"),
        ("src/node_modules/padding/index.js", "export function pad(n) { return String(n).padStart(2, '0'); }"),
    ]);
    workspace.edit(".lab/state-dag.json", r#"{ "waitUntil""#, r#"{ "click": "h1" }, { "waitUntil""#);
    let generated =
        workspace.run(&["pin", "--json"]).exits(0).says("it is from node_modules").json()["generate"].take();
    let (pad, format) = ("pad src/node_modules/padding/index.js:1", "formatCents src/cart.js:9");
    assert_eq!(listed(&generated, |function| function["excluded"] == true), [pad]);
    let ours = listed(&generated, |function| function["status"] == "pinned");
    assert!(
        [format, "Cart.add src/cart.js:5", "onclick src/main.js:3"].iter().all(|f| ours.contains(&(*f).into())),
        "{ours:?}"
    );
    assert!(workspace.path("tests/replay/Cart.total.test.mjs").exists());
    assert_eq!(
        workspace.run(&["show", "src/cart.js:10", "--json"]).exits(0).json()["functions"][0]["id"],
        "formatCents"
    );

    // `loc` is still the bundle's.
    let function = generated["functions"].as_array().unwrap().iter().find(|f| f["id"] == "formatCents").unwrap();
    let bundle = workspace.read(function["bundle"].as_str().unwrap());
    let [start, end] = ["start", "end"].map(|side| function["loc"][side]["column"].as_u64().unwrap() as usize);
    assert!(bundle[start..end].starts_with("function ") && bundle[start..end].contains("Math.floor"));

    let generate = |flags: &[&str]| workspace.run(&[&["generate-replay", "--json"], flags].concat());
    assert_eq!(pinned(generate(&["--include=node_modules/padding", "--include=format*"])), [pad, format]);
    assert_eq!(pinned(generate(&["--include=src/cart.js", "--exclude=Cart"])), [format]);
    generate(&["--include=scr"]).exits(1).says("scr matches the file or id of no function");
    generate(&["--exclude=["]).exits(2).says("--exclude");
    assert_eq!(pinned(generate(&[])), ours);

    workspace.edit("src/cart.js", "export function formatCents", "\nexport function formatCents");
    workspace.edit("src/cart.js", "Math.floor", "Math.ceil");
    let failure = workspace.run(&["replay", "--json"]).exits(1).json()["failures"][0].take();
    assert_eq!((&failure["function"], &failure["location"]), (&json!("formatCents"), &json!("src/cart.js:10")));

    // A build with no map has the same verdicts.
    workspace.edit("vite.config.mjs", "sourcemap: true", "sourcemap: false");
    assert_eq!(workspace.run(&["replay", "--json"]).exits(1).json()["failures"][0]["function"], "formatCents");
    workspace.edit("src/cart.js", "Math.ceil", "Math.floor");
    workspace.run(&["replay"]).exits(0);
    workspace.run(&["rebind", "--auto=src/main.js", "--yes"]).exits(0);
    workspace.run(&["replay"]).exits(0);
}

#[test]
fn a_map_that_cannot_be_used_costs_only_the_names() {
    let workspace =
        Workspace::app("<script src=lost.js></script>", "function main() {} main();\n//# sourceMappingURL=a.map");
    workspace.write("public/lost.js", "//# sourceMappingURL=lost.map");
    workspace.write(
        "public/a.map",
        json!({ "version": 3, "sources": ["a.js"], "names": [], "mappings": "CAAA" }).to_string(),
    );
    let run = workspace.run(&["capture", "--bundle=public/*.js"]).exits(0);
    run.says("public/bundle.js is not used: it was made for another version").says("there is no /lost.map");
    assert_eq!(pinned(workspace.run(&["generate-replay", "--json"])), ["main public/bundle.js:1"]);
}
