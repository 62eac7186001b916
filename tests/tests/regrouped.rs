//! Bugs in hidden state that a rewrite has renamed or regrouped, and in lists that only another script reads.

use serde_json::{Value, json};
use tracepin_tests::Workspace;
use tracepin_tests::rewrite::{check, check_in};

const BUNDLE: &str = "public/bundle.js";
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
fn one_of_two_numbers_with_the_same_past_goes_wrong() {
    let original = "var speed = 3, lives = 3, x = 0;
        a.onclick = function () { x += speed; out.textContent = x; };
        b.onclick = function () { out.textContent = 'ouch'; lives--; };";
    let rewrite = "class Ball { velocity = { dx: Math.sqrt(9) }; at = 0; move() { return (this.at += this.velocity.dx); } }
        const game = { ball: new Ball(), tries: 'ooo'.length, hit() { this.tries -= 1; return 'ouch'; } };
        addEventListener('click', ({ target }) => { out.replaceChildren(target === a ? game.ball.move() : game.hit()); });";
    check(BUTTONS, clicks("aab"), [original, rewrite], &[["this.tries -= 1;", "", "game.tries"]]);
}

#[test]
fn a_table_in_an_instance_without_a_name_loses_its_delete() {
    let original = "var errors = {};
        function check(id, message) { if (message) errors[id] = message; else delete errors[id]; out.append('.'); }
        a.onclick = function () { check('name', 'Required'); check('mail', 'Bad'); };
        b.onclick = function () { check('name', ''); };";
    let rewrite = "class Form {
          problems = new Map();
          constructor() { addEventListener('click', ({ target }) => (target === a ? this.fail() : this.pass('name'))); }
          fail() { this.problems.set('name', 'Required').set('mail', 'Bad'); out.append('..'); }
          pass(field) { this.problems.delete(field); out.append('.'); }
        }
        new Form();";
    check(BUTTONS, clicks("aab"), [original, rewrite], &[["problems.delete", "problems.has", "problems"]]);
}

#[test]
fn a_count_in_an_instance_that_is_first_seen_later_goes_wrong() {
    let original = "var attempts = 10;
        onclick = function () { out.append('.'); attempts += 5; };";
    let rewrite = "class Form {
          tally = Number('10');
          constructor() { addEventListener('click', () => this.send()); }
          send() { out.appendChild(new Text('.')); this.tally = [this.tally, 5].reduce((sum, n) => sum + n); }
        }
        new Form();";
    check(BUTTONS, clicks("aaa"), [original, rewrite], &[["[this.tally, 5]", "[10, 5]", "tally"]]);
}

#[test]
fn the_id_of_a_timer_that_is_over_counts_only_where_code_asks_for_it() {
    let original = "var timer = null;
        function hide() { out.textContent = ''; timer = null; }
        a.onclick = function () { clearTimeout(timer); out.textContent = 'Saved'; timer = setTimeout(hide, 500); };";
    let rewrite = "let hide = null, hiding;
        hide = () => out.replaceChildren();
        a.onclick = () => { clearTimeout(hiding); out.textContent = 'Saved'; hiding = setTimeout(hide, 500); };";
    let bugs = [
        ["hiding = setTimeout", "setTimeout", "hiding"],
        ["clearTimeout(hiding);", "if (hiding) return;", "hiding"],
        ["clearTimeout(hiding);", "if (hiding) clearTimeout(hiding); else", "hiding"],
    ];
    check(BUTTONS, json!([{ "click": "#a" }, { "wait": 600 }]), [original, rewrite], &bugs);
}

#[test]
fn no_timer_may_be_null_where_it_was_zero() {
    let original = "var timer = 0;
        function stop() { if (timer) clearInterval(timer); timer = 0; }
        a.onclick = function () { stop(); timer = setInterval(function () { out.append('.'); }, 500); };
        b.onclick = stop;";
    let rewrite = "const show = { timer: null, stop() { clearInterval(this.timer); this.timer = null; } };
        a.onclick = () => { show.stop(); show.timer = setInterval(() => out.append('.'), 500); };
        b.onclick = () => show.stop();";
    let bugs = [["{ clearInterval", "{ if (this.timer !== 0) clearInterval", "show.timer"]];
    check(BUTTONS, clicks("ab"), [original, rewrite], &bugs);
}

#[test]
fn a_mark_on_a_record_is_not_lost_when_its_list_moves() {
    let original = "var mails = [{ title: 'Hello' }, { title: 'Bill' }];
        a.onclick = function list() { out.textContent = mails.map(function (m) { return m.read ? '' : '*'; }); };
        b.onclick = function open() { var m = mails[0]; m.read = true; out.textContent = m.title; };";
    let rewrite = "const state = { mails: [{ title: 'Hello' }, { title: 'Bill' }] };
        a.onclick = function list() { out.textContent = state.mails.map((mail) => (mail.read ? '' : '*')); };
        b.onclick = function open() { const [first] = state.mails; first.read = true; out.textContent = first.title; };";
    let workspace = Workspace::app(&format!("{BUTTONS}<p id=out></p>"), original)
        .states(json!([{ "id": "all", "steps": clicks("ab") }]));
    let bugs = ["", "state.mails[1].read = true;", "first.isRead = true;"]
        .map(|slip| ["first.read = true;", slip, "mails[0].read"]);
    check_in(&workspace, rewrite, &bugs);

    let renamed = rewrite.replace(".read", ".isRead");
    let apart = rewrite
        .replace("mail.read", "seen.get(mail)?.read")
        .replace("first.read", "seen.set(first, {}).get(first).read");
    for honest in [renamed, format!("const seen = new Map();\n{apart}")] {
        workspace.write(BUNDLE, honest);
        workspace.run(&["verify"]).exits(0);
    }
}

#[test]
fn a_mark_that_moves_into_a_set_leaves_no_read_behind() {
    let original = "var mails = [{ id: 1 }, { id: 2 }];
        function isStarred(mail) { return mail.starred; }
        a.onclick = function list() { out.textContent = mails.filter(isStarred).length; };
        b.onclick = function star() { mails[0].starred = true; document.title = isStarred(mails[0]); };
        onkeyup = function count() { return mails.filter(function (m) { return m.starred; }).length; };";
    let rewrite = "const mails = [{ id: 1 }, { id: 2 }], starred = new Set();
        function isStarred(mail) { return starred.has(mail.id); }
        a.onclick = function list() { out.textContent = mails.filter(isStarred).length; };
        b.onclick = function star() { starred.add(mails[0].id); document.title = isStarred(mails[0]); };
        onkeyup = function count() { return mails.filter((m) => starred.has(m.id)).length; };";
    let bugs = ["(it) => it.starred", "({ starred }) => starred"]
        .map(|slip| ["(m) => starred.has(m.id)", slip, "mails[0].starred"]);
    check(BUTTONS, clicks("ab"), [original, rewrite], &bugs);

    let in_state =
        rewrite.replace("starred = new Set()", "state = { starred: new Set() }").replace("starred.", "state.starred.");
    check(
        BUTTONS,
        clicks("ab"),
        [original, &in_state],
        &[["state.starred.has(m.id)", "m.starred", "mails[0].starred"]],
    );
}

#[test]
fn a_method_may_be_bound_and_a_flag_may_become_its_timer() {
    let original = "var running = false, timer, chosen = null;
        var clock = {
          toggle: function () {
            if (running) { clearInterval(timer); running = false; } else { timer = setInterval(function () {}, 99); running = true; }
            out.textContent = chosen;
          },
          reset: function () { if (chosen === null) this.toggle(); },
        };
        a.onclick = function () { clock.toggle(); };
        b.onclick = function () { clock.reset(); };";
    let rewrite = "var timer = null, chosen = null;
        var clock = {
          toggle: function () {
            if (timer !== null) { clearInterval(timer); timer = null; } else { timer = setInterval(function () {}, 99); }
            out.textContent = chosen;
          },
          reset: function () { if (chosen === null) this.toggle(); },
        };
        a.onclick = clock.toggle.bind(clock);
        b.onclick = clock.reset.bind(clock);";
    check(BUTTONS, clicks("aa"), [original, rewrite], &[["chosen = null", "chosen", "chosen"]]);
}

#[test]
fn marks_are_followed_into_a_variable_and_a_default() {
    let original = "var note = {};
        a.onclick = function edit() { note.dirty = true; show(); };
        function show() { if (!note.seen) { note.seen = true; note.page = 1; } out.textContent = note.page; }
        b.onclick = function save() { if (note.dirty) { note.dirty = false; out.append('Saved'); } };";
    let rewrite = "let note = {}, isDirty = false;
        a.onclick = function edit() { isDirty = true; show(); };
        function show() { note.page ??= 1; out.textContent = note.page; }
        b.onclick = function save() { if (isDirty) { isDirty = false; out.append('Saved'); } };";
    check(BUTTONS, clicks("ab"), [original, rewrite], &[["{ isDirty = false;", "{", "isDirty"]]);
}

#[test]
fn a_request_may_stand_for_the_flag_that_it_had() {
    let original = "var request = null, busy = false;
        a.onclick = function load() {
          if (busy || out.hidden) return;
          busy = true;
          request = new XMLHttpRequest();
          request.open('GET', 'index.html');
          request.onload = function () { busy = false; out.append('Done'); };
          request.send();
        };
        b.onclick = function stop() { if (busy) request.abort(); };";
    let rewrite = original.replace(", busy = false", "").replace("busy = true;", "");
    let rewrite = rewrite.replace("busy = false", "request = null").replace("busy", "request");
    check(BUTTONS, clicks("a"), [original, &rewrite], &[["if (request) request", "request", "request"]]);
}

#[test]
fn a_timer_that_was_called_off_may_not_fire_idly() {
    let original = "var timer = null, dirty = false;
        function save() { clearTimeout(timer); if (dirty) out.append('Saved'); dirty = false; }
        a.onclick = function edit() { dirty = true; timer = setTimeout(save, 500); };
        b.onclick = save;";
    let rewrite = original.replace("clearTimeout(timer);", "clearTimeout(timer); timer = null;");
    let steps = json!([{ "click": "#a" }, { "click": "#b" }, { "wait": 700 }]);
    check(BUTTONS, steps, [original, &rewrite], &[["clearTimeout(timer);", "", "not cleared"]]);
}

#[test]
fn a_list_that_has_become_a_column_is_not_the_new_list_in_its_place() {
    let original = "var cards = [], matched = [], first = -1;
        function deal() { cards = ['A', 'A']; matched = [false, false]; first = -1; }
        a.onclick = function flip() {
          if (first < 0) first = 0; else { matched[first] = matched[1] = true; first = -1; }
          out.textContent = cards[0] + matched[0];
        };
        deal();";
    let rewrite = "let cards = [], picked = [];
        function deal() { cards = ['A', 'A'].map((symbol) => ({ symbol, matched: false })); picked = []; }
        a.onclick = function flip() {
          if (!picked.length) picked.push(cards[0]); else { picked[0].matched = cards[1].matched = true; picked = []; }
          out.textContent = cards[0].symbol + cards[0].matched;
        };
        deal();";
    check(BUTTONS, clicks("aa"), [original, rewrite], &[["cards[1].matched = ", "", "cards[].matched"]]);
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

#[test]
fn a_history_starts_before_the_steps_of_a_later_state() {
    let original = "var attempts = 10;
        onclick = function () { out.append('.'); attempts += 5; };";
    let states = json!([{ "id": "one", "steps": clicks("a") }, { "id": "two", "after": "one", "steps": clicks("a") }]);
    let workspace = Workspace::app(&format!("{BUTTONS}<p id=out></p>"), original).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let rewrite = "const form = { tally: Number('10') };
        addEventListener('click', () => { out.appendChild(new Text('.')); form.tally = Math.round(form.tally + 5); });";
    workspace.write(BUNDLE, rewrite);
    workspace.run(&["verify"]).exits(0);
    workspace.edit(BUNDLE, "form.tally + 5", "15");
    workspace.run(&["verify"]).exits(1).says("form.tally");
}

#[test]
fn tables_that_only_look_alike_are_not_compared() {
    let original = "var titles = ['Home', 'Help'], classNames = ['first', 'last'], names = ['zed'];
        var plurals = new Map([['man', 'men'], ['mouse', 'mice']]), counts = { a: 0 };
        window.cart = window.cart || [];
        function getCart() { return window.cart; }
        function show(i, id) {
          names.push(id); counts[id]++; window.cart.push({ id: id });
          out.textContent = titles[i] + classNames[i] + getCart().length;
        }
        a.onclick = function () { show(0, 'a'); };";
    let rewrite = "const tabs = [{ name: 'Home', css: 'first' }, { name: 'Help', css: 'last' }];
        const people = [{ name: 'zed' }], counts = new Map(), elements = new Map([['out', out], ['go', a]]);
        window.cart = window.cart || [];
        function getCart() { return window.cart; }
        function show({ tab, id }) {
          people.push({ name: id }); counts.set(id, (counts.get(id) ?? 0) + 1); window.cart.push({ sku: id });
          elements.get('out').textContent = tab.name + tab.css + getCart().length;
        }
        a.onclick = () => { show({ tab: tabs[0], id: 'a' }); };";
    check(BUTTONS, clicks("aa"), [original, rewrite], &[]);
}

#[test]
fn a_hidden_number_goes_wrong_from_its_first_change() {
    let original = "var score = 0, best = 0, lives = 3;
        a.onclick = function () { score += 5; if (score > best) best = score; out.textContent = score; };
        b.onclick = function () { lives--; out.textContent = 'ouch'; };";
    let rewrite = "class Game {
          points = Number(); record = Number(); tries = 'ooo'.length;
          hit() { this.record = Math.max(this.record, (this.points += 5)); return this.points; }
          miss() { this.tries -= 1; return 'ouch'; }
        }
        const game = new Game();
        addEventListener('click', ({ target }) => { out.replaceChildren(target === a ? game.hit() : game.miss()); });";
    let bugs = [["Math.max", "Math.min", "record"], ["5))", "5) + 1)", "record"], ["'ooo'", "'oooo'", "tries"]];
    check(BUTTONS, clicks("aab"), [original, rewrite], &bugs);
}

#[test]
fn an_index_may_become_an_offset_that_the_page_shows() {
    let original = "var index = 0;
        onclick = function () { index++; out.style.left = index * -300 + 'px'; };";
    let rewrite = "const track = { offset: Number() };
        const move = (by) => `${(track.offset -= by)}px`;
        addEventListener('click', () => out.style.setProperty('left', move(300)));";
    check(BUTTONS, clicks("aa"), [original, rewrite], &[]);
}

#[test]
fn a_count_that_is_gone_is_not_a_new_constant_or_a_count_in_another_unit() {
    let original = "var count = 0, items = [];
        onclick = function () { items.push('x'); count++; out.textContent = count > 2 ? 'many' : 'few'; };";
    let constants = "const items = [], limits = { empty: 0, few: 2 };
        onclick = function () { items.push('x'); out.textContent = items.length > limits.few ? 'many' : 'few'; };";
    let rows = "class List { offset = Number(); add() { return (this.offset += 4) > 8 ? 'many' : 'few'; } }
        const items = [], list = new List();
        addEventListener('click', () => { items.push('x'); out.replaceChildren(list.add()); });";
    for rewrite in [constants, rows] {
        check(BUTTONS, clicks("aaa"), [original, rewrite], &[]);
    }
}

#[test]
fn a_list_may_become_the_constant_that_state_starts_from() {
    let original = "var ITEMS = ['a', 'b', 'c'];
        function drop(name) { ITEMS = ITEMS.filter(function (it) { return it !== name; }); out.textContent = name; }
        onclick = function (event) { drop(event.target.id); };";
    let rewrite = "const ITEMS = ['a', 'b', 'c'];
        const state = { items: ITEMS };
        function drop(name) { state.items = state.items.filter((it) => it !== name); out.textContent = name; }
        onclick = function (event) { drop(event.target.id); };";
    check(
        BUTTONS,
        clicks("ab"),
        [original, rewrite],
        &[["it !== name", "it === name", "items"], ["'c'", "'d'", "ITEMS"]],
    );
}

#[test]
fn a_constructor_becomes_a_class_with_a_private_field_and_a_bound_handler() {
    let original = "function Counter() { this.last = null; this.count = 0; }
        Counter.prototype.add = function (id) { this.last = id; out.textContent = this.last + ++this.count; };
        var counter = new Counter();
        onclick = function (event) { counter.add(event.target.id); };
        ondblclick = function () { counter.count = 0; };";
    let rewrite = "class Counter {
          #last = null;
          count = 0;
          add(id) { this.#last = id; out.textContent = this.#last + ++this.count; }
          reset() { this.count = 0; }
        }
        const counter = new Counter();
        onclick = (event) => counter.add(event.target.id);
        addEventListener('dblclick', counter.reset.bind(counter));";
    check(BUTTONS, clicks("ab"), [original, rewrite], &[[".bind(counter)", "", "without its this"]]);
}
