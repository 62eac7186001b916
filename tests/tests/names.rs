//! Names that a refactor has taken away from code which no state runs.

use serde_json::json;
use tracepin_tests::Workspace;
use tracepin_tests::rewrite::{check, check_in};

const BUNDLE: &str = "public/bundle.js";
const PAGE: &str = "public/index.html";

fn pinned(body: &str, bundle: &str) -> Workspace {
    let states = json!([{ "id": "all", "steps": [{ "click": "p" }] }]);
    let workspace = Workspace::app(&format!("<p id=out>Shop</p>{body}"), bundle).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace
}

#[test]
fn a_variable_that_a_function_has_lost_is_a_change() {
    let workspace = pinned(
        "",
        "(function () {
          var limit = 9;
          onclick = function show() { out.textContent = limit; };
          ondblclick = function warn() { alert(limit); };
        })();",
    );
    workspace.edit(BUNDLE, "var limit", "var most");
    workspace.edit(BUNDLE, "= limit", "= most");
    workspace.run(&["replay"]).exits(1).says("limit, as used by ondblclick in public/bundle.js").says("(not declared)");
    workspace.edit(BUNDLE, "out.textContent = most", "out.replaceChildren(most)");
    workspace.run(&["verify"]).exits(1).says("limit, as used by ondblclick in public/bundle.js");

    workspace.edit(BUNDLE, "alert(limit)", "alert(most)");
    workspace.run(&["verify"]).exits(0);
    workspace.edit(BUNDLE, "out.replaceChildren(most)", "out.textContent = most");
    workspace.run(&["replay", "--changed"]).exits(0);
    workspace.edit(BUNDLE, "alert(most)", "alert(limit)");
    workspace.run(&["replay", "--changed"]).exits(1);

    workspace.run(&["accept", "--all", "--reason", "Another script declares it"]).exits(0);
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn a_split_into_modules_may_not_forget_an_import() {
    let workspace = pinned(
        "",
        "(function () {
          function label(count) { return count + ' items'; }
          function warn() { alert(label(0)); }
          onclick = function show() { out.textContent = label(2); };
          ondblclick = warn;
        })();",
    );
    workspace.write("public/label.js", "export function label(count) { return count + ' items'; }");
    workspace.write("public/warn.js", "export function warn() { alert(label(0)); }");
    let import = "import { label } from './label.js';";
    let main = "import { warn } from './warn.js';
        onclick = function show() { out.textContent = label(2); };
        ondblclick = warn;";
    workspace.write(BUNDLE, format!("{import}\n{main}"));
    workspace.edit(PAGE, "<script src", "<script type=module src");
    workspace.run(&["verify"]).exits(1).says("label, as used by warn in public/warn.js");

    workspace.edit("public/warn.js", "export", &format!("{import} export"));
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn a_variable_may_become_a_global_that_something_else_supplies() {
    let workspace = pinned(
        "<script>window['$'] = String;</script>",
        "(function ($, document, out, ga) {
          var late, made;
          onblur = function track() { if (ga) ga('send'); };
          onclick = function show() { late = made = 1; out.textContent = 'Hi'; };
          ondblclick = function warn() { out.textContent = $(document.title) + late + made; };
        })($, document, out, window.ga);",
    );
    workspace.write(
        BUNDLE,
        "onblur = function track() { if (window.ga) ga('send'); };
        onclick = function show() { window.late = made = 1; out.textContent = 'Hi'; };
        ondblclick = function warn() { out.textContent = $(document.title) + late + made; };",
    );
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn a_global_that_only_other_code_reads_must_stay() {
    let original = "(function () {
          var Shop = { add: function () { out.textContent = window.count += 1; } };
          window.count = 0;
          window.Shop = Shop;
          window.initMap = function initMap() { out.hidden = true; };
          onclick = function () { Shop.add(); };
        })();";
    let workspace = pinned("", original);
    let edits = [
        ("window.Shop = Shop;", "", "window.Shop"),
        ("window.Shop =", "window.Store =", "window.Shop"),
        ("window.initMap = function initMap() { out.hidden = true; };", "", "window.initMap"),
        ("window.initMap =", "const start =", "window.initMap"),
    ];
    for (from, to, name) in edits {
        workspace.write(BUNDLE, original.replace(from, to));
        workspace.run(&["verify"]).exits(1).says(&format!("{name}, which only other code reads"));
    }

    let own_count = original.replace("window.count = 0", "let count = 0").replace("window.count", "count");
    workspace.write(BUNDLE, own_count);
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn a_global_may_go_with_the_markup_that_used_it() {
    let workspace = pinned(
        "<button id=b onclick='warn()'>Warn</button>",
        "window.warn = function warn() { alert('No'); };
        out.onclick = function () { out.textContent = 'Hi'; };",
    );
    workspace.edit(BUNDLE, "window.warn =", "b.onclick =");
    workspace.edit(PAGE, " onclick='warn()'", "");
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn a_name_may_not_be_lost_to_another_script_or_to_the_markup() {
    let original = "const limit = 9;
        function label(count) { return count + ' of ' + limit; }
        function warn() { alert(label(0)); }
        function initMap() { out.hidden = true; }
        window.Util = { label: label };
        out.onclick = function () { out.textContent = Util.label(2); };";
    let body = "<button onclick=\"warn('limit')\">Warn</button><a href='/map?key=1&callback=initMap'>Map</a>
        <script>function idle() { return label(limit) + window.Util.label(1); }</script>";
    let workspace = pinned(body, original);
    for (name, finding) in [
        ("limit", "limit, as used by idle"),
        ("warn", "warn, as used by the markup of public/index.html"),
        ("initMap", "initMap, as used by the markup"),
        ("Util", "window.Util, which the app reads"),
    ] {
        workspace.write(BUNDLE, original.replace(name, "other"));
        workspace.run(&["replay"]).exits(1).says(finding);
    }
    workspace.write(
        BUNDLE,
        original.replace("label(", "other(").replace(": label", ": other").replace("Util.other", "Util.label"),
    );
    workspace.run(&["replay"]).exits(1).says("label, as used by idle");
}

#[test]
fn a_missed_rename_counts_where_the_old_name_would_not_throw() {
    let original = "(function () {
          var status = 'idle', dirty = true, timer = 7;
          onclick = function () { out.textContent = status + dirty + timer; };
          ondblclick = function () { dirty = false; alert(status + typeof timer); };
        })();";
    let workspace = pinned("", original);
    for name in ["status", "dirty", "timer"] {
        workspace.write(BUNDLE, original.replacen(name, "other", 2));
        workspace.run(&["replay"]).exits(1).says(&format!("{name}, as used by ondblclick"));
    }
}

#[test]
fn a_variable_that_moves_into_an_object_may_leave_no_use_behind() {
    let workspace = pinned(
        "",
        "(function () {
          var open = false, dirty = true, setTimeout = window.setTimeout;
          onclick = function () { out.textContent = open + ' ' + dirty; };
          ondblclick = function () { if (!open) setTimeout(print); dirty = false; };
        })();",
    );
    let moved = "(function () {
          var state = { open: false, dirty: true };
          onclick = function () { out.textContent = state.open + ' ' + state.dirty; };
          ondblclick = function () { if (!state.open) setTimeout(print); state.dirty = false; };
        })();";
    for (from, to, name) in [("!state.open", "!open", "open"), ("state.dirty =", "dirty =", "dirty")] {
        workspace.write(BUNDLE, moved.replace(from, to));
        workspace.run(&["verify"]).exits(1).says(&format!("{name}, as used by ondblclick"));
    }
    workspace.write(BUNDLE, moved);
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn a_name_may_not_be_lost_to_a_branch_at_the_top_level() {
    let workspace = pinned(
        "",
        "(function () {
          function label(count) { return count + ' items'; }
          function warn() { alert('No'); }
          onclick = function show() { out.textContent = label(2); };
          if (location.hash) warn();
        })();",
    );
    let parts = "export function label(count) { return count + ' items'; }\nexport function warn() { alert('No'); }";
    workspace.write("public/parts.js", parts);
    workspace.write(
        BUNDLE,
        "import { label } from './parts.js';
        onclick = function show() { out.textContent = label(2); };
        if (location.hash) warn();",
    );
    workspace.edit(PAGE, "<script src", "<script type=module src");
    workspace.run(&["verify"]).exits(1).says("warn, as used by the top level in public/bundle.js");

    workspace.edit(BUNDLE, "{ label }", "{ label, warn }");
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn a_global_that_a_text_calls_must_stay() {
    let original = r#"function drop(row) { row.remove(); }
        function poll() { out.hidden = true; }
        function initMap() { out.hidden = false; }
        function quote(text) { return JSON.stringify(text); }
        // Once: <a onclick="quote(1)">
        ondblclick = function () {
          out.innerHTML = '<a onclick="return drop(this, ' + quote(1) + ')">x</a>';
          setTimeout('poll()', 9);
          document.head.appendChild(document.createElement('script')).src = '/map?key=1&callback=initMap';
        };
        onclick = function () { out.textContent = 'Hi'; };"#;
    let workspace = pinned("", original);
    for name in ["drop", "poll", "initMap"] {
        workspace.write(BUNDLE, original.replacen(name, "other", 1));
        workspace.run(&["verify"]).exits(1).says(&format!("window.{name}, which the app reads"));
    }
    workspace.write(BUNDLE, original.replace(" quote(", " other("));
    workspace.run(&["verify"]).exits(0);
    workspace.write(
        BUNDLE,
        original.replace("function drop(row) { row.remove(); }", "const drop = (row) => { row.remove(); };"),
    );
    workspace.run(&["verify"]).exits(0);
    workspace.write(BUNDLE, original.replace("function initMap() {", "const initMap = () => {"));
    workspace.run(&["verify"]).exits(1).says("window.initMap, which the app reads");
}

const CART: &str = "var count = 0;
    function warn() { return 'Full'; }
    function add() {
      var text = ++count + ' items';
      if (count > 2) {
        var note = warn();
        text = note + count;
      }
      if (count > 3) alert(note);
      out.textContent = text;
    }
    out.onclick = add;";

#[test]
fn a_declaration_must_suit_the_uses_that_no_state_runs() {
    let workspace = pinned("", &format!("{CART} function odd() {{ const old = 1; old++; unknown(); }}"));
    let original = workspace.read(BUNDLE);
    for (from, to, name, why) in [
        ("var text", "const text", "text", "a constant, which is assigned to"),
        ("var note", "let note", "note", "not declared"),
        ("var note = warn()", "let note = note || warn()", "note", "used before its declaration"),
        ("alert(note)", "aler(note)", "aler", "not declared"),
    ] {
        workspace.write(BUNDLE, original.replace(from, to));
        workspace.run(&["replay"]).exits(1).says(&format!("{name}, as used by add in public/bundle.js")).says(why);
    }
    workspace.write(BUNDLE, original.replace("var text", "let text").replace("old", "older"));
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn a_boot_of_a_new_form_hides_no_lost_name_and_no_untested_branch() {
    let workspace = pinned("", CART);
    let listening = CART.replace("out.onclick = add", "out.addEventListener('click', add)");
    for (from, to, name) in [("var text", "const text", "text"), ("function warn", "function full", "warn")] {
        workspace.write(BUNDLE, listening.replace(from, to));
        workspace.run(&["verify"]).exits(1).says(&format!("{name}, as used by add in public/bundle.js"));
    }
    workspace.write(BUNDLE, listening.replace("note + count", "note - count").replace("++count", "(count += 1)"));
    let untested = workspace.run(&["verify", "--json"]).exits(0).json()["untested"].take();
    assert_eq!(untested, json!([{ "file": BUNDLE, "line": 7, "function": "add" }]));
}

#[test]
fn a_function_that_becomes_a_method_is_not_the_browsers_of_that_name() {
    let workspace = pinned(
        "",
        "function close() { out.hidden = true; }
        onclick = function () { close(); };
        ondblclick = function () { close(); };",
    );
    let moved = "const dialog = { close() { out.hidden = true; } };
        onclick = function () { dialog.close(); };
        ondblclick = function () { close(); };";
    workspace.write(BUNDLE, moved);
    workspace.run(&["verify"]).exits(1).says("close, as used by ondblclick");
    workspace.edit(BUNDLE, "{ close(); }", "{ dialog.close(); }");
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn new_code_may_use_an_element_by_its_id_and_what_a_worker_inherits() {
    let bundle = "new Worker('worker.js').onmessage = function (event) { out.textContent = event.data; };
        ondblclick = function () { out.innerHTML = '<b id=row>1</b>'; out.firstChild.title = 'Row'; };";
    let workspace = Workspace::app("<p id=out>Shop</p>", bundle);
    let worker = "function double(n) { return 2 * n; } postMessage(double(2)); function later() { return 1; }";
    workspace.write("public/worker.js", worker);
    workspace.run(&["pin", "--bundle", "public/*.js"]).exits(0);
    workspace.edit(BUNDLE, "out.firstChild", "row");
    workspace.edit("public/worker.js", "return 1", "return fetch('/')");
    workspace.run(&["verify"]).exits(0);
    workspace.edit("public/worker.js", "fetch", "alert");
    workspace.run(&["verify"]).exits(1).says("alert, as used by later");
}

#[test]
fn a_script_that_comes_to_be_imported_later_may_lose_no_name() {
    let bundle =
        "out.onclick = function () { document.head.appendChild(document.createElement('script')).src = 'lazy.js'; };";
    let states = json!([{ "id": "all", "steps": [{ "click": "p" }] }]);
    let workspace = Workspace::app("<p id=out>Shop</p>", bundle).states(states);
    let lazy = "var zoom = 1;
        function draw() { out.textContent = zoom; }
        ondblclick = function () { zoom += 1; draw(); };
        draw();";
    workspace.write("public/lazy.js", lazy);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, "out.onclick = () => { import('./lazy.js'); };");
    workspace.write("public/lazy.js", lazy.replace("zoom", "scale").replace("var", "export let"));
    workspace.run(&["verify"]).exits(0).says("public/lazy.js is edited, and has no tests of its own");
    workspace.edit("public/lazy.js", "scale += 1", "zoom += 1");
    workspace.run(&["verify"]).exits(1).says("zoom, as used by ondblclick in public/lazy.js");
}

#[test]
fn a_global_for_other_code_may_be_set_after_the_boot() {
    let workspace = pinned(
        "",
        "addEventListener('load', function () {
          window.Shop = { version: 3 };
          out.textContent = 'Open';
        });",
    );
    workspace.write(BUNDLE, "window.Shop = { version: 3 }; out.textContent = 'Open';");
    workspace.run(&["verify"]).exits(0);
    workspace.edit(BUNDLE, "window.Shop", "const Shop");
    workspace.run(&["verify"]).exits(1).says("window.Shop, which only other code reads");
}

#[test]
fn a_page_that_a_step_leads_to_is_judged_after_its_own_boot() {
    let states = json!([{ "id": "all", "steps": [{ "click": "a" }] }]);
    let workspace = Workspace::app("<a href=pay.html>Pay</a>", "document.title = 'Shop';").states(states);
    workspace.write("public/pay.html", "<p id=out></p><script src=pay.js></script>");
    let pay = "function show() { out.textContent = 'Pay'; }
        window.onPaid = function () { show(); };
        out.onclick = show;
        show();";
    workspace.write("public/pay.js", pay);
    workspace.run(&["pin", "--bundle", "public/*.js"]).exits(0);
    workspace.edit("public/pay.js", "out.onclick = show", "out.addEventListener('click', show)");
    workspace.run(&["verify"]).exits(0);
    workspace.edit("public/pay.js", "window.onPaid", "const onPaid");
    workspace
        .run(&["verify"])
        .exits(1)
        .says("at step 1")
        .says("window.onPaid, which only other code reads, after boot");
}

#[test]
fn a_snapshot_follows_the_rename_of_a_global() {
    let app = "var cart = []; document.querySelector('button').onclick = function add() { cart.push(1); };";
    let states =
        |name: &str| json!([{ "id": "a", "steps": [{ "click": "button" }], "snapshot": format!("{name}.length") }]);
    let workspace = Workspace::app("<button>Add</button>", app).states(states("cart"));
    workspace.run(&["pin", "--bundle=public/bundle.js"]).exits(0);
    workspace.write("public/bundle.js", app.replace("cart", "basket"));
    workspace.run(&["verify"]).exits(1);
    let workspace = workspace.states(states("basket"));
    workspace.run(&["verify"]).exits(0);
    workspace.edit("public/bundle.js", "push(1)", "push(2)");
    workspace.run(&["verify"]).exits(1);
}

const METHODS: &str = "function Cart() { this.count = 0; }
Cart.prototype.add = function () { this.count++; };
Cart.prototype.clear = function () { this.count = 0; };
Cart.prototype.applyCode = function () { this.count--; };
Cart.prototype.remove = function () { this.count = -1; };
var cart = new Cart();
onclick = function add() { cart.add(); out.textContent = cart.count; };
ondblclick = function reset() { cart.clear(); };
onkeyup = function redeem() { [cart].forEach(function (it) { it.applyCode(); }); out.remove(); };";

/// The line of [`METHODS`] that makes a method.
fn method(name: &str) -> &'static str {
    METHODS.lines().find(|line| line.starts_with(&format!("Cart.prototype.{name} "))).unwrap()
}

#[test]
fn a_method_may_go_only_with_its_callers() {
    let workspace = pinned("", METHODS);
    for (name, lost) in [("clear", "cart.clear, which the app still uses"), ("applyCode", "it.applyCode, which")] {
        workspace.write(BUNDLE, METHODS.replace(method(name), ""));
        workspace.run(&["replay"]).exits(1).says(lost);
    }
    let found = workspace.run(&["verify"]).exits(1).says("it.applyCode, which");
    assert_eq!(found.stderr.matches("which the app still uses").count(), 1);

    // An element has a `remove` too.
    workspace.write(BUNDLE, METHODS.replace(method("remove"), ""));
    workspace.run(&["verify", "--fail-untested"]).exits(0);
    workspace.run(&["replay", "--changed"]).exits(0);
    workspace.edit(BUNDLE, "out.remove()", "cart.remove()");
    workspace.run(&["replay", "--changed"]).exits(1).says("cart.remove, which");
}

#[test]
fn a_method_that_the_markup_calls_may_not_go() {
    let workspace = pinned("<button onclick='cart.remove()'>Drop</button>", METHODS);
    workspace.edit(BUNDLE, method("remove"), "");
    workspace.run(&["replay"]).exits(1).says("cart.remove, which");
}

#[test]
fn a_class_may_not_forget_a_method_of_the_factory_that_it_replaces() {
    let original = "var timer;
        function makeTimer() {
          var laps = 0;
          return { lap: function () { return ++laps; }, rewind: function () { laps = 0; } };
        }
        onclick = function () { timer = timer || makeTimer(); out.textContent = timer.lap(); };
        ondblclick = function () { timer.rewind(); };";
    let rewrite = "let timer;
        class Timer { laps = 0; lap() { return ++this.laps; } rewind() { this.laps = 0; } }
        onclick = () => { timer ??= new Timer(); out.textContent = timer.lap(); };
        ondblclick = () => { timer.rewind(); };";
    let bugs =
        [["rewind() { this.laps = 0; }", "", "timer.rewind, which"], ["rewind() {", "reset() {", "timer.rewind"]];
    check("Laps", json!([{ "click": "body" }]), [original, rewrite], &bugs);
}

#[test]
fn a_method_that_takes_another_form_takes_all_its_callers_along() {
    let original = "function Item() {}
        Item.prototype.count = function () { return 2; };
        Item.prototype.label = function (count) { return count + ' left'; };
        Item.prototype.remove = function () { out.remove(); };
        var first = new Item();
        onclick = function () { out.textContent = first.label(first.count()); };
        onkeyup = function () { alert(first.count() + first.label(0)); };
        onblur = function () { [first].forEach(function (item) { item.remove(); }); };";
    let (_, users) = original.split_once("var first").unwrap();
    let class = "class Item { get count() { return 2; } static label(count) { return count + ' left'; } }\nvar first";
    let rewrite = class.to_owned() + &users.replace("count()", "count").replace("first.label", "Item.label");
    let workspace = Workspace::app("<p id=out>Shop</p>", original);
    let workspace = workspace.states(json!([{ "id": "a", "steps": [{ "click": "p" }] }]));
    let bugs = [
        ["alert(first.count", "alert(first.count()", "a getter"],
        ["Item.label(0", "first.label(0", "first.label, which"],
    ];
    check_in(&workspace, &rewrite, &bugs);

    workspace.write(BUNDLE, &rewrite);
    let found = workspace.run(&["verify", "--json"]).json();
    assert_eq!(Vec::from_iter(found["untested"].as_array().unwrap().iter().map(|it| &it["line"])), [4, 5]);
}

#[test]
fn a_method_may_become_a_plain_function() {
    let original = "class Cart {
          label(count) { return count + ' items'; }
          describe() { return this.label(2); }
          warn() { alert(this.label(0)); }
        }
        onclick = function () { out.textContent = new Cart().describe(); };";
    let method = "label(count) { return count + ' items'; }";
    let rewrite = format!("function {method}\n") + &original.replace(method, "").replace("this.label", "label");
    check(
        "Cart",
        json!([{ "click": "body" }]),
        [original, &rewrite],
        &[
            ["label(0)", "this.label(0)", "this.label, which"],
            ["label(0)", "[0].map(this.label)", "this.label, which"],
            ["alert(label(0))", "[this].forEach((order) => order?.label(0))", "order.label, which"],
        ],
    );
}

#[test]
fn a_method_is_not_its_namesake_in_another_class() {
    let original = "function Toast() {}
        Toast.prototype.hide = function () { out.textContent = 'Hidden'; };
        function Panel() {}
        Panel.prototype.hide = function () { out.hidden = true; };
        Panel.prototype.close = function () { this.hide(); };
        var page = { toast: new Toast(), panel: new Panel(), leave: function () { this.panel.hide(); } };
        onclick = function () { page.toast.hide(); };";
    let rewrite =
        original.replace("prototype.hide = function () { out.hidden", "prototype.fold = function () { out.hidden");
    let rewrite = rewrite.replace("this.hide", "this.fold").replace("panel.hide", "panel.fold");
    let bugs = [["this.fold", "this.hide", "this.hide, which"], ["panel.fold", "panel.hide", "this.panel.hide, which"]];
    check("Page", json!([{ "click": "body" }]), [original, &rewrite], &bugs);
}

#[test]
fn a_base_may_leave_a_method_to_its_heirs() {
    let original = "class Dialog { body() { throw new Error('abstract'); } open() { out.textContent = this.body(); } }
        class About extends Dialog { body() { return 'About'; } }
        onclick = function () { new About().open(); };";
    let rewrite = original.replace("body() { throw new Error('abstract'); }", "");
    check("Help", json!([{ "click": "body" }]), [original, &rewrite], &[]);
}

#[test]
fn a_variable_may_start_as_the_other_nothing_if_no_code_tells_them_apart() {
    let original = "var chosen = null;
        onclick = function () { out.textContent = chosen ? chosen.name : 'None'; };
        onkeyup = function () { if (!chosen) alert('Choose'); };";
    let rewrite = original.replace("chosen = null", "chosen");
    let bugs = [["!chosen", "chosen === null", "chosen"], ["'Choose'", "chosen", "chosen"]];
    check("Shop", json!([{ "click": "body" }]), [original, &rewrite], &bugs);
}

#[test]
fn a_table_of_events_names_its_methods() {
    let original = "var view = {
          events: { click: 'save', keyup: 'purge' },
          save: function () { out.textContent = 'Saved'; },
          purge: function () { out.textContent = ''; },
        };
        Object.keys(view.events).forEach(function (type) { addEventListener(type, function () { view[view.events[type]](); }); });";
    let rewrite = original.replace("purge", "wipe");
    check("Notes", json!([{ "click": "body" }]), [original, &rewrite], &[["'wipe'", "'purge'", "'purge', which"]]);
}
