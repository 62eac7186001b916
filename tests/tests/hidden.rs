//! Bugs that no recorded page shows, behind an honest rewrite. The rewrite is `same`, and with the bug it is `changed`.

use serde_json::json;
use tracepin_tests::rewrite::check;
use tracepin_tests::{Workspace, install};

const BUNDLE: &str = "public/bundle.js";

#[test]
fn state_is_followed_into_a_private_field_and_into_a_set() {
    let original = "function makeStore() {
          var nextId = 1, picked = [];
          return { add: function (name) { picked.push(name); return nextId++; } };
        }
        var store = makeStore();
        go.onclick = function () { out.textContent = store.add('a'); };";
    let rewrite = "class Store {
          #nextId = 1; _picked = new Set();
          add(name) { this._picked.add(name); return this.#nextId++; }
        }
        var store = new Store();
        go.onclick = function () { out.textContent = store.add('a'); };";
    let bugs = [["#nextId++", "#nextId", "nextId"], ["_picked.add", "_picked.has", "0 items"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_listener_stays_on_each_element_and_for_each_event() {
    let handlers = "function add() { out.append('a'); } function warn(event) { event.preventDefault(); }";
    let original = format!(
        "{handlers} function init() {{
          for (var i = 0; i < 2; i++) document.getElementsByTagName('button')[i].onclick = add;
          query.oninput = query.onsearch = add;
          window.onbeforeunload = warn;
        }} init();"
    );
    let rewrite = format!(
        "{handlers} function on(all, types, run) {{ for (const it of all) types.forEach((type) => it.addEventListener(type, run)); }}
        function init() {{
          on(document.querySelectorAll('button'), ['click'], add);
          on([query], ['input', 'search'], add);
          on([window], ['beforeunload'], warn);
        }} init();"
    );
    let bugs = [
        ["document.querySelectorAll('button')", "[go]", "nothing listens there"],
        ["(type, run)", "(type, run, { once: true })", "nothing listens there"],
        [", 'search'", "", "the handler for search"],
        ["[window]", "[document]", "the handler for beforeunload"],
    ];
    let steps = json!([{ "click": "#go" }, { "fill": "#query", "text": "a" }]);
    check("<button id=go>Go</button><button>Too</button><input id=query>", steps, [&original, &rewrite], &bugs);
}

#[test]
fn a_listener_is_neither_doubled_nor_left_behind() {
    let original = "function save() { localStorage.saved = 1; }
        function onKey() { document.removeEventListener('keydown', onKey); out.append('closed'); }
        function render() { keep.onclick = function () { save(); }; }
        go.onclick = function open() { render(); document.addEventListener('keydown', onKey); };
        render();";
    let rewrite = "function save() { localStorage.saved = 1; }
        const dialog = { onKey() { document.removeEventListener('keydown', bound); out.append('closed'); } };
        const bound = dialog.onKey.bind(dialog);
        function render() { keep.addEventListener('click', save); }
        go.onclick = function open() { render(); document.addEventListener('keydown', bound); };
        render();";
    let bugs = [
        ["'click', save", "'click', () => save()", "it is added again"],
        ["removeEventListener('keydown', bound", "removeEventListener('keydown', this.onKey.bind(this)", "it stays"],
    ];
    let steps = json!([{ "click": "#go" }, { "press": "Escape" }]);
    check("<button id=go>Go</button><button id=keep>Keep</button>", steps, [original, rewrite], &bugs);
}

#[test]
fn a_handler_that_moves_out_of_the_markup_is_not_lost_on_the_way() {
    let body = "<button id=go onclick='add(1)'>Go</button><button id=more onclick='add(2)'>More</button>";
    let bundle = "function add(n) { out.append(n); }";
    let workspace = Workspace::app(&format!("{body}<p id=out></p>"), bundle)
        .states(json!([{ "id": "all", "steps": [{ "click": "#go" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit("public/index.html", " onclick='add(1)'", "");
    workspace.edit("public/index.html", " onclick='add(2)'", "");
    workspace.write(BUNDLE, format!("{bundle} go.onclick = () => add(1); more.onclick = () => add(2);"));
    workspace.run(&["verify"]).exits(0);
    workspace.edit(BUNDLE, "more.onclick = () => add(2);", "");
    workspace.run(&["verify"]).exits(1).says("nothing listens there");
}

#[test]
fn a_request_is_made_in_the_same_way_and_at_the_same_moment() {
    let original = "function failed() { out.append('Not saved.'); }
        function post(url, done) {
          var request = new XMLHttpRequest();
          request.open('POST', url);
          request.timeout = 5000;
          request.onerror = failed;
          request.onload = function () { done(); };
          request.send('1');
        }
        go.onclick = function publish() {
          post('save', function () { post('publish', function () { navigator.sendBeacon('save', '2'); }); });
        };";
    let rewrite = "function failed() { out.append('Not saved.'); }
        function post(url) { return fetch(url, { method: 'POST', body: '1', signal: AbortSignal.timeout(5000) }).catch(failed); }
        go.onclick = async function publish() {
          await post('save');
          await post('publish');
          fetch('save', { method: 'POST', body: '2', keepalive: true });
        };";
    let bugs = [
        ["await post('save')", "post('save')", "without waiting for it"],
        [".catch(failed)", "", "the handler for error"],
        [", signal: AbortSignal.timeout(5000)", "", "a limit of 5000 ms"],
        [", keepalive: true", "", "it ends with the page"],
    ];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn the_history_and_what_outsiders_get_stay_the_same() {
    let original = "go.onclick = function open() {
          history.pushState({ page: 1, tab: 'a' }, '', '?tab=a');
          var event = document.createEvent('CustomEvent');
          event.initCustomEvent('tab', true, false, { count: 2, id: 'a' });
          out.dispatchEvent(event);
          window.open('about:blank', '_blank', 'noopener');
        };";
    let rewrite = "const visit = (tab) => history.pushState({ tab, page: 1 }, '', `?tab=${tab}`);
        const emit = (detail) => out.dispatchEvent(new CustomEvent('tab', { bubbles: true, detail }));
        const popUp = (url) => window.open(url, '_blank', 'noopener');
        go.onclick = function open() { visit('a'); emit({ id: 'a', count: 2 }); popUp('about:blank'); };";
    let bugs = [
        ["pushState", "replaceState", "before this entry"],
        ["({ tab, page: 1 },", "(tab,", "history"],
        ["bubbles: true, ", "", "an event that no listener hears"],
        [", 'noopener'", "", "it can reach its opener"],
    ];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_list_is_followed_into_a_class_and_a_flag_is_seen_while_a_request_waits() {
    let original = "var lines = [], busy = false;
        function send() { return fetch('save', { method: 'POST' }); }
        go.onclick = function add() {
          lines.push({ count: parseInt('2') });
          busy = true;
          send().then(function () { busy = false; });
        };";
    let rewrite = "class Lines { #all = []; #undone = []; put(count) { this.#all.push({ count: Number(count) }); } }
        var lines = new Lines(), busy = false;
        function send() { return fetch('save', { method: 'POST' }); }
        go.onclick = async function add() {
          lines.put('2');
          busy = true;
          await send();
          busy = false;
        };";
    let bugs = [["Number(count)", "count", "\"2\""], ["await send", "send", "busy, while a request is under way"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn an_observer_and_a_canvas_are_left_set_up_as_they_were() {
    let original = "var pen = board.getContext('2d');
        go.onclick = function start() {
          new MutationObserver(function () {}).observe(out, { childList: true, subtree: true, attributes: false });
          pen.save(); pen.translate(5, 5); pen.fillRect(0, 0, 9, 9); pen.restore();
        };";
    let rewrite = "var pen = board.getContext('2d');
        const watch = (element) => new MutationObserver(() => {}).observe(element, { subtree: true, childList: true });
        function moved(draw) { pen.save(); pen.translate(5, 5); draw(); pen.restore(); }
        go.onclick = function start() { watch(out); moved(() => pen.fillRect(0, 0, 9, 9)); };";
    let bugs = [["subtree: true, ", "", "an observer's options"], ["pen.restore();", "", "not restored"]];
    let body = "<button id=go>Go</button><canvas id=board></canvas>";
    check(body, json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn an_emitter_may_become_an_event_target_and_a_prefixed_event_may_go() {
    let original = "var bus = {
          all: {},
          on: function (name, run) { this.all[name] = run; },
          emit: function (name, detail) { this.all[name](detail); },
        };
        function say(text) { out.textContent = text; }
        function init() { out.addEventListener('transitionend', say); out.addEventListener('oTransitionEnd', say); }
        bus.on('add', say);
        go.onclick = function add() { bus.emit('add', 'one'); };
        init();";
    let rewrite = "class Bus extends EventTarget {
          on(name, run) { this.addEventListener(name, ({ detail }) => run(detail)); }
          emit(name, detail) { this.dispatchEvent(new CustomEvent(name, { detail })); }
        }
        var bus = new Bus();
        function say(text) { out.textContent = text; }
        function listen(type) { out.addEventListener(type, say); }
        function init() { listen('transitionend'); }
        bus.on('add', say);
        go.onclick = function add() { bus.emit('add', 'one'); };
        init();";
    let bugs = [["'transitionend'", "'animationend'", "the handler for transitionend"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_list_of_records_is_found_under_another_name() {
    let original = "var text = { size: 0 }, past = [];
        go.onclick = function edit() { past.push({ size: text.size }); out.textContent = ++text.size; };";
    let rewrite = "class Undo { #steps = []; keep(state) { this.#steps.push({ ...state }); } }
        var text = { size: 0 }, undo = new Undo();
        go.onclick = function edit() { undo.keep(text); out.textContent = ++text.size; };";
    let bugs = [["{ ...state }", "state", "size"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn members_are_followed_from_ids_and_flags_into_sets() {
    let original = "var picked = [], seen = {};
        go.onclick = function pick() { picked.push(go.id); seen[1] = seen[2] = true; out.textContent = 'picked'; };
        undo.onclick = function drop() { picked.splice(0, 1); seen[1] = false; out.textContent = 'dropped'; };";
    let rewrite = "var picked = new Set(), seen = new Set();
        go.onclick = function pick() { picked.add(go); seen.add(1).add(2); out.textContent = 'picked'; };
        undo.onclick = function drop() { picked.delete(go); seen.delete(1); out.textContent = 'dropped'; };";
    let bugs = [["picked.delete(go)", "picked.delete(go.id)", "picked"], ["seen.delete(1)", "seen.delete(2)", "seen"]];
    let steps = json!([{ "click": "#go" }, { "click": "#undo" }]);
    check("<button id=go>Go</button><button id=undo>Undo</button>", steps, [original, rewrite], &bugs);
}

#[test]
fn what_was_given_back_to_the_browser_still_is() {
    let original = "go.onclick = function measure() {
          var url = URL.createObjectURL(new Blob(['a'])), observer = new ResizeObserver(function () {});
          observer.observe(out);
          out.textContent = url.slice(0, 4);
          observer.unobserve(out);
          URL.revokeObjectURL(url);
        };";
    let rewrite = "function withUrl(text, use) { const url = URL.createObjectURL(new Blob([text])); use(url); URL.revokeObjectURL(url); }
        function watching(run) { const observer = new ResizeObserver(() => {}); observer.observe(out); run(); observer.disconnect(); }
        go.onclick = function measure() { withUrl('a', (url) => watching(() => (out.textContent = url.slice(0, 4)))); };";
    let bugs =
        [["URL.revokeObjectURL(url);", "", "revoked"], ["observer.disconnect();", "", "observers that are stopped"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn renamed_state_is_found_by_its_history() {
    let original = "var App = {
          nextId: 1, trash: [], notes: [{ text: 'a' }],
          load: function (saved) { this.nextId = saved.length + 1; this.trash.push(this.notes.pop()); out.append('ok'); },
        };
        go.onclick = function () { App.load(['a', 'b']); };";
    let rewrite = "class Notebook {
          byId = new Map([[1, { text: 'a' }]]); deleted = []; counter = 1;
          load(saved) {
            const note = this.byId.get(1);
            this.byId.delete(1);
            this.deleted = [...this.deleted, note];
            this.counter = new Set(saved).size + 1;
            out.append('ok');
          }
        }
        const notebook = new Notebook();
        go.onclick = () => notebook.load(['a', 'b']);";
    let bugs = [
        [".size", ".length", "NaN"],
        ["deleted, note]", "deleted, this.byId.get(1)]", "deleted[0]"],
        ["deleted, note]", "deleted]", "0 items"],
    ];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn state_is_found_in_an_object_that_an_arrow_holds_too() {
    let original = "var visits = {};
        go.onclick = function visit() { visits['/'] = (visits['/'] || 0) + 1; out.textContent = '/'; };";
    let rewrite = "class Router {
          visits = new Map();
          visit = () => { this.visits.set('/', (this.visits.get('/') ?? 0) + 1); out.textContent = '/'; };
        }
        const router = new Router();
        go.onclick = router.visit;";
    let steps = json!([{ "click": "#go" }, { "click": "#go" }]);
    check("<button id=go>Go</button>", steps, [original, rewrite], &[[".get('/')", "['/']", "router.visits"]]);
}

#[test]
fn a_rename_reaches_each_write() {
    let original = "var doc = { dirty: false, edit: function () { this.dirty = true; out.append('edited'); } };
        go.onclick = function () { doc.edit(); };";
    let rewrite = original.replace("dirty", "unsaved");
    let bugs = [["this.unsaved", "this.dirty", "doc.unsaved"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, &rewrite], &bugs);

    let workspace = Workspace::app("<button id=go>Go</button><p id=out></p>", original)
        .states(json!([{ "id": "all", "steps": [{ "click": "#go" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.write(BUNDLE, &rewrite);
    workspace.run(&["rebind", "--map-property=dirty=unsaved"]).exits(0);
    workspace.run(&["replay"]).exits(0);
    workspace.edit(BUNDLE, "this.unsaved", "this.dirty");
    workspace.run(&["replay"]).exits(1).says("its old name");
}

#[test]
fn a_method_that_moves_into_a_class_is_named_and_keeps_its_this() {
    let original = "var doc = { dirty: false, edit: function () { this.dirty = true; out.textContent = 'edited'; } };
        go.onclick = function () { doc.edit(); };
        window.addEventListener('resize', function () { doc.edit(); });";
    let rewrite = "const $ = (selector) => document.querySelector(selector);
        class Doc { dirty = false; edit() { this.dirty = true; $('#out').textContent = 'edited'; } }
        const doc = new Doc();
        $('#go').onclick = () => doc.edit();
        addEventListener('resize', doc.edit.bind(doc));";
    let bugs = [["this.dirty = true;", "", "CHANGE Doc.edit"], [".bind(doc)", "", "without its this"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_handler_that_never_fires_keeps_its_target_and_its_arguments() {
    let original = "function sortBy(key) { out.textContent = key; }
        go.onclick = function () { sortBy('price'); };
        go.ondblclick = function () { sortBy('name'); };
        window.onblur = function () { out.hidden = true; };";
    let rewrite = "const sortBy = (key) => { out.textContent = key; };
        go.addEventListener('click', () => sortBy('price'));
        go.addEventListener('dblclick', () => sortBy('name'));
        window.addEventListener('blur', ({ type }) => { out.hidden = true; });";
    let bugs =
        [["() => sortBy('name')", "sortBy", "gets the event"], ["window.add", "document.add", "not handed over"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn limits_and_queues_hold_through_a_whole_rewrite() {
    let original = "var most = 4, seats = [], timer, dataLayer = [];
        function pick() {
          if (seats.length < most) seats.push(seats.length);
          dataLayer.push({ event: 'picked', seats: seats.length });
          out.textContent = seats.length;
          clearTimeout(timer);
          timer = setTimeout(function () { out.textContent = ''; }, 3000);
          var request = new XMLHttpRequest();
          request.open('GET', 'index.html');
          request.timeout = 8000;
          request.send();
        }
        go.onclick = pick;
        new Worker('data:,').onmessage = function () { out.hidden = true; };";
    let rewrite = "const MAX_SEATS = 4, chosen = new Set();
        let hiding;
        window.dataLayer = [];
        function toggle() {
          if (chosen.size < MAX_SEATS) chosen.add(chosen.size);
          window.dataLayer.push({ event: 'picked', seats: chosen.size });
          const line = out;
          line.replaceChildren(chosen.size);
          clearTimeout(hiding);
          hiding = setTimeout(() => line.replaceChildren(), 3000);
          fetch('index.html', { signal: AbortSignal.timeout(8000) });
        }
        go.addEventListener('click', toggle);
        new Worker('data:,').addEventListener('message', () => { out.hidden = true; });";
    let bugs = [
        ["MAX_SEATS = 4", "MAX_SEATS = 5", "MAX_SEATS"],
        ["clearTimeout(hiding);", "", "not cleared"],
        ["seats: chosen", "count: chosen", "dataLayer[0]"],
        ["timeout(8000)", "timeout(800)", "a limit of 800 ms"],
    ];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }, { "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_drag_stops_listening_when_it_ends() {
    let original = "function onMove() { go.style.opacity = 0.5; }
        function onUp() { document.removeEventListener('mousemove', onMove); go.style.opacity = 1; }
        go.onmousedown = function start() { document.addEventListener('mousemove', onMove); };
        document.onmouseup = onUp;";
    let rewrite = "go.addEventListener('mousedown', () => {
          const drag = new AbortController();
          document.addEventListener('mousemove', () => { go.style.opacity = 0.5; }, { signal: drag.signal });
          document.addEventListener('mouseup', () => { drag.abort(); go.style.opacity = 1; }, { once: true });
        });";
    let bugs = [[", { signal: drag.signal }", "", "it stays"]];
    check("<button id=go>Go</button>", json!([{ "drag": "#go", "by": [50, 0] }]), [original, rewrite], &bugs);
}

#[test]
fn an_interval_goes_on_and_stops_as_it_did() {
    let original = "var tick;
        function save() { localStorage.saved = 1; }
        setInterval(function () { save(); }, 30000);
        go.onclick = function () { tick = setInterval(function () { out.textContent = 'tick'; }, 1000); };
        halt.onclick = function () { clearInterval(tick); out.textContent = 'left'; };";
    let rewrite = "let timer;
        const persist = () => { localStorage.saved = 1; later(); };
        const later = () => setTimeout(persist, 30000);
        later();
        go.addEventListener('click', () => { timer = setInterval(() => out.replaceChildren('tick'), 1000); });
        halt.addEventListener('click', () => { clearInterval(timer); out.replaceChildren('left'); });";
    let bugs = [["1; later();", "1;", "every 30000 ms"], ["clearInterval(timer);", "", "every 1000 ms"]];
    let steps = json!([{ "click": "#go" }, { "wait": 1200 }, { "click": "#halt" }]);
    check("<button id=go>Go</button><button id=halt>Halt</button>", steps, [original, rewrite], &bugs);
}

#[test]
fn a_download_keeps_its_type_a_print_its_window_and_a_step_its_scrolling() {
    let original = "go.onclick = function () {
          var link = document.createElement('a');
          link.href = URL.createObjectURL(new Blob(['{}'], { type: 'application/json' }));
          link.download = 'notes.json';
          link.click();
          document.getElementById('sheet').contentWindow.print();
          window.scrollTo(0, 0);
        };";
    let rewrite = "go.addEventListener('click', () => {
          const href = URL.createObjectURL(new Blob(['{}'], { type: 'application/json' }));
          Object.assign(document.createElement('a'), { href, download: 'notes.json' }).click();
          frames[0].print();
          document.documentElement.scrollTop = 0;
        });";
    let bugs = [
        [", { type: 'application/json' }", "", "application/json"],
        ["frames[0]", "window", "of a frame"],
        ["scrollTop = 0", "scrollTop", "the code scrolls"],
    ];
    let body = "<button id=go>Go</button><iframe id=sheet></iframe>";
    check(body, json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_table_of_key_codes_may_become_a_set_of_names_in_an_object() {
    let original = "var keys = {};
        document.onkeydown = function (e) { keys[e.keyCode] = true; };
        document.onkeyup = function (e) { keys[e.keyCode] = false; };";
    let rewrite = "const game = { held: new Set() };
        document.addEventListener('keydown', (e) => { game.held.add(e.key); });
        document.addEventListener('keyup', (e) => { game.held.delete(e.key); });";
    check(
        "",
        json!([{ "press": "ArrowLeft" }]),
        [original, rewrite],
        &[["delete(e.key)", "delete(e.keyCode)", "1 item"]],
    );
}

#[test]
fn a_wait_keeps_its_delay_and_a_debounce_calls_off_its_work() {
    let original = "var count = 0, pending;
        function update() { out.title = query.value; }
        go.onclick = function () { setInterval(function () { out.textContent = ++count; }, 2000); };
        query.oninput = function () { clearTimeout(pending); pending = setTimeout(update, 200); };";
    let rewrite = "let count = 0, latest = 0;
        const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
        go.onclick = async () => { for (;;) { await sleep(2000); out.textContent = ++count; } };
        query.addEventListener('input', async () => {
          const mine = ++latest;
          await sleep(200);
          if (mine === latest) out.title = query.value;
        });";
    let bugs = [["sleep(2000)", "sleep(2100)", "but one of 2100 ms"], ["if (mine === latest)", "", "timers of 200 ms"]];
    let steps = json!([{ "fill": "#query", "text": "apple" }, { "click": "#go" }, { "wait": 5000 }]);
    check("<button id=go>Go</button><input id=query>", steps, [original, rewrite], &bugs);
}

#[test]
fn a_constructor_may_come_to_extend_a_class_of_the_browser() {
    let original = "function Store() { this.size = 0; }
        Store.prototype.add = function () { this.size++; out.append('added'); };
        var store = new Store();
        go.onclick = function () { store.add(); };";
    let rewrite =
        "class Store extends EventTarget { size = 0; add() { this.size++; this.dispatchEvent(new Event('add')); } }
        var store = new Store();
        store.addEventListener('add', () => out.append('added'));
        go.onclick = function () { store.add(); };";
    check(
        "<button id=go>Go</button>",
        json!([{ "click": "#go" }]),
        [original, rewrite],
        &[["this.size++;", "", "size"]],
    );
}

#[test]
fn an_object_may_become_its_class_and_a_counter_its_limit() {
    let original = "var remaining = 5;
        var Counter = { clicks: 0, add: function () { this.clicks++; out.textContent = --remaining; } };
        go.onclick = function () { Counter.add(); };";
    let rewrite = "const LIMIT = 5;
        class Counter { clicks = 0; used = 0; add() { this.clicks++; out.textContent = LIMIT - ++this.used; } }
        const counter = new Counter();
        go.onclick = () => counter.add();";
    let bugs = [["this.clicks++;", "", "counter.clicks"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_listener_hears_and_cancels_as_much_as_it_did() {
    let original = "function onUp() { document.removeEventListener('mouseup', onUp); out.innerText += 'up'; }
        function init() {
          go.onclick = function () { out.innerText = 'go'; };
          go.onmousedown = function () { document.addEventListener('mouseup', onUp); };
          go.oncontextmenu = go.onwheel = function () { return false; };
          go.addEventListener('touchmove', function (event) { event.preventDefault(); });
          document.onclick = function () { document.title = 'Clicked'; };
        } init();";
    let rewrite = "function onUp() { out.textContent += 'up'; }
        function init() {
          go.addEventListener('click', () => { out.textContent = 'go'; });
          go.addEventListener('mousedown', () => document.addEventListener('mouseup', onUp, { once: true }));
          go.addEventListener('contextmenu', (event) => event.preventDefault());
          for (const type of ['wheel', 'touchmove']) go.addEventListener(type, (it) => it.preventDefault(), {});
          document.addEventListener('click', () => { document.title = `Clicked`; });
        } init();";
    let bugs = [
        ["'go'; }", "'go'; }, { once: true }", "nothing listens there"],
        ["{})", "{ passive: true })", "it is passive"],
        ["go.addEventListener('contextmenu'", "document.addEventListener('contextmenu'", "on the whole page"],
        ["document.addEventListener('mouseup'", "go.addEventListener('mouseup'", "it hears one element"],
    ];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn what_is_meant_for_later_or_for_other_code_outlives_a_class() {
    let original = "(function () {
          var name = 'Ada', request = null;
          function ping() { navigator.sendBeacon('ping', name); }
          function rename() {
            if (request) request.abort();
            request = new XMLHttpRequest();
            request.open('GET', 'bundle.js');
            request.send();
            out.textContent = name = prompt('Name', name + '!');
            document.dispatchEvent(new CustomEvent('renamed'));
          }
          setInterval(ping, 60000);
          go.onclick = rename;
          window.Shop = { ping: ping, clear: function () { name = ''; } };
        })();";
    let rewrite = "class Profile {
          name = 'Ada'; request = null;
          ping() { navigator.sendBeacon('ping', this.name.slice()); }
          rename() {
            this.request?.abort();
            this.request = new XMLHttpRequest();
            this.request.open('GET', 'bundle.js');
            this.request.send();
            out.textContent = this.name = prompt('Name', `${this.name}!`);
            document.dispatchEvent(new CustomEvent('renamed'));
          }
        }
        const profile = new Profile();
        setInterval(() => profile.ping(), 60000);
        go.addEventListener('click', () => profile.rename());
        window.Shop = { ping: () => profile.ping(), clear() { profile.name = ''; } };";
    let bugs = [
        ["setInterval(() => profile.ping()", "setInterval(profile.ping", "without its this"],
        ["ping: () => profile.ping()", "ping: profile.ping", "which needs this.name"],
        [", clear() { profile.name = ''; }", "", "window.Shop.clear"],
        [", `${this.name}!`", "", "prompt Name [Ada!]"],
        ["document.dispatchEvent", "window.dispatchEvent", "renamed, on the window"],
        ["this.request?.abort();", "", "it is aborted"],
    ];
    let steps = json!([{ "dialog": "accept", "text": "Bo" }, { "click": "#go" }, { "click": "#go" }]);
    check("<button id=go>Go</button>", steps, [original, rewrite], &bugs);
}

#[test]
fn the_question_before_leaving_is_asked_while_recording_too() {
    let original = "function warn() { return 'Leave?'; } window.onbeforeunload = warn;";
    let rewrite = "function warn(event) { event.preventDefault(); } addEventListener('beforeunload', warn);";
    let bugs = [["event.preventDefault()", "return 'Leave?'", "beforeunload"]];
    let steps = json!([{ "click": "#go" }, { "goto": "index.html?again" }]);
    check("<button id=go>Go</button>", steps.clone(), [original, rewrite], &bugs);

    let page = "<body onbeforeunload='return warn()'><button id=go>Go</button>";
    let workspace = Workspace::app(page, "function warn() { return 'Leave?'; }");
    workspace.states(json!([{ "id": "all", "steps": steps }])).run(&["pin", "--bundle", BUNDLE]).exits(0);
}

#[test]
fn a_header_that_a_rewrite_has_lost_is_put_down_to_the_function_that_sends() {
    let original = "(function () {
          function draw() { out.innerText = 'drawn'; }
          function ajax(url) {
            var xhr = new XMLHttpRequest();
            xhr.open('GET', url);
            xhr.setRequestHeader('X-Requested-With', 'XMLHttpRequest');
            xhr.send();
          }
          go.onclick = function () { ajax('bundle.js'); requestAnimationFrame(draw); };
        })();";
    let rewrite = "const view = { draw() { out.textContent = 'drawn'; } };
        go.addEventListener('click', () => { load({ path: 'bundle.js' }); requestAnimationFrame(() => view.draw()); });
        function load({ path }) { fetch(path, { method: 'GET', headers: { 'X-Requested-With': 'XMLHttpRequest' } }); }";
    let bugs = [["'X-Requested-With': 'XMLHttpRequest'", "", "CHANGE load"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn what_scenes_show_only_in_part_keeps_its_arguments() {
    let original = "go.onclick = function () {
          var narrow = matchMedia('(max-width:600px)'), icon = document.createElement('link');
          icon.rel = 'icon';
          document.head.appendChild(icon);
          document.styleSheets[0].addRule('a:hover', 'color:red');
          go.scrollIntoView({ behavior: 'smooth' });
          fetch('bundle.js', { cache: 'no-store' });
          document.addEventListener('focus', function () { out.innerText = 'focus'; }, true);
          new Notification('Mail', { body: '3 new' });
          history.scrollRestoration = 'manual';
          out.innerText = 'bill';
          print();
          out.innerText = (1.5).toLocaleString('de') + narrow.matches;
        };";
    let rewrite = "go.addEventListener('click', () => {
          const narrow = matchMedia('(max-width: 600px)'), icon = document.createElement('link');
          icon.setAttribute('rel', 'icon');
          document.head.append(icon);
          document.styleSheets[0].insertRule('a:hover { color: red; }');
          go.scrollIntoView({ block: 'start', behavior: 'smooth' });
          fetch('bundle.js', { redirect: 'follow', cache: 'no-store' });
          document.addEventListener('focus', () => { out.textContent = 'focus'; }, { capture: true });
          new Notification('Mail', { body: `${3} new` });
          history.scrollRestoration = 'manual';
          out.textContent = 'bill';
          print();
          out.textContent = `${new Intl.NumberFormat('de').format(1.5)}${narrow.matches}`;
        });";
    let bugs = [
        ["600px", "660px", "a media query"],
        ["'icon')", "'icons')", "the rel of an element"],
        ["red", "blue", "a rule of a style sheet"],
        ["'smooth'", "'auto'", "it is not smooth"],
        ["'no-store'", "'force-cache'", "cache: force-cache"],
        ["capture: true", "passive: true", "it hears the elements inside"],
        ["${3}", "${4}", "an effect that scenes do not show"],
        ["'manual'", "'auto'", "scrollRestoration"],
        ["'bill'", "'advert'", "print: "],
    ];
    check("<style></style><button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn an_effect_that_scenes_do_not_show_keeps_its_object() {
    let original = "var win = new Audio('win.wav'), lose = new Audio('lose.wav'), sound = new AudioContext();
        go.onclick = function () {
          var music = sound.createGain(), effects = sound.createGain();
          music.connect(sound.destination);
          music.gain.value = 0.5;
          win.pause();
          document.getElementsByTagName('video')[1].pause();
          parent.postMessage('done', '*');
          getSelection().selectAllChildren(document.getElementsByTagName('i')[1]);
          out.innerText = 'Won';
        };";
    let rewrite =
        "const sound = new AudioContext(), [lose, win] = ['lose', 'win'].map((name) => new Audio(`${name}.wav`));
        go.addEventListener('click', () => {
          const effects = sound.createGain(), music = sound.createGain(), range = new Range();
          music.gain.value = 0.5;
          music.connect(sound.destination);
          win.pause();
          document.querySelector('video + video').pause();
          parent.postMessage('done', { targetOrigin: '*' });
          range.selectNode(document.querySelector('i + i'));
          getSelection().removeAllRanges();
          getSelection().addRange(range);
          out.textContent = 'Won';
        });";
    let bugs = [
        ["win.pause", "lose.pause", "lose.wav"],
        ["video + video", "video", "the HTMLVideoElement at /0/1/1"],
        ["music.gain", "effects.gain", "the GainNode"],
        ["'*'", "'/'", "postMessage"],
        ["i + i", "i", "selected-from=0"],
    ];
    let body = "<button id=go>Go</button><video></video><video></video><i>code</i><i>code</i>";
    check(body, json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn effects_that_are_merged_into_one_keep_their_arguments() {
    let original = "go.onclick = function () {
          var sheet = document.styleSheets[0], watcher = new MutationObserver(function () {});
          sheet.addRule('a:hover', 'color:red');
          sheet.addRule('a:active', 'color:green');
          watcher.observe(go, { attributes: true });
          watcher.observe(go, { attributes: true });
          out.innerText = 'Done';
        };";
    let rewrite = "go.addEventListener('click', () => {
          document.querySelector('style').textContent = 'a:hover { color: red } a:active { color: green }';
          new MutationObserver(() => {}).observe(go, { attributes: true });
          out.textContent = 'Done';
        });";
    let bugs = [["green", "grey", "a rule of a style sheet"], ["attributes", "childList", "an observer's options"]];
    check("<style></style><button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_listener_of_the_whole_page_lasts() {
    let handlers = "function route() { out.textContent = location.hash; } function fit() { out.title = innerWidth; }
        function search() { out.textContent = query.value; }";
    let original = format!(
        "{handlers} function tip() {{ go.removeEventListener('click', tip); document.cookie = 'tip=1'; }}
        window.onhashchange = route; window.onresize = fit; query.oninput = search; go.addEventListener('click', tip);"
    );
    let rewrite = format!(
        "{handlers} const ending = new AbortController(), {{ signal }} = ending;
        function tip() {{ ending.abort(); document.cookie = 'tip=1'; }}
        addEventListener('hashchange', route); addEventListener('resize', fit); query.addEventListener('input', search);
        go.addEventListener('click', tip, {{ signal }});"
    );
    let bugs = [
        ["', route)", "', route, { once: true })", "nothing listens there"],
        ["', fit)", "', fit, { once: true })", "it hears only the first"],
        ["', search)", "', search, { signal })", "nothing listens there"],
    ];
    let steps = json!([{ "click": "a" }, { "fill": "#query", "text": "a" }, { "click": "#go" }]);
    check("<a href=#two>Two</a><input id=query><button id=go>Go</button>", steps, [&original, &rewrite], &bugs);
}

#[test]
fn once_takes_the_place_of_a_removal_and_each_drag_needs_its_own_signal() {
    let original = "function move() { go.style.opacity = 0.5; }
        function up() { document.removeEventListener('mousemove', move); document.removeEventListener('mouseup', up); }
        go.onmousedown = function start() { document.addEventListener('mousemove', move); document.addEventListener('mouseup', up); };";
    let steps = json!([{ "drag": "#go", "by": [50, 0] }]);
    let with_once = original
        .replace(" document.removeEventListener('mouseup', up);", "")
        .replace("'mouseup', up)", "'mouseup', up, { once: true })");
    let bugs = [["document.removeEventListener('mousemove', move);", "", "it stays"]];
    check("<button id=go>Go</button>", steps.clone(), [original, &with_once], &bugs);

    let with_signal = "let drag = new AbortController(); function move() { go.style.opacity = 0.5; }
        function up() { drag.abort(); drag = new AbortController(); }
        go.onmousedown = function start() { document.addEventListener('mousemove', move, { signal: drag.signal }); document.addEventListener('mouseup', up, { signal: drag.signal }); };";
    let bugs = [["abort(); drag = new AbortController();", "abort();", "aborted for good"]];
    check("<button id=go>Go</button>", steps, [original, with_signal], &bugs);
}

#[test]
fn a_request_keeps_its_cookies_and_can_still_be_aborted() {
    let original = "var request;
        function load() {
          if (request) request.abort();
          request = new XMLHttpRequest();
          request.open('GET', 'index.html');
          request.onload = function () { out.textContent = this.status; };
          request.send();
        }
        go.onclick = function () { load(); load(); };";
    let rewrite = "let controller;
        function load() {
          controller?.abort();
          controller = new AbortController();
          fetch('index.html', { credentials: 'include', signal: controller.signal }).then(({ status }) => { out.textContent = status; }, () => {});
        }
        go.onclick = function () { load(); load(); };";
    let bugs = [["'include'", "'omit'", "with no cookies"], [", signal: controller.signal", "", "it has no signal"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_request_that_is_over_may_be_let_go() {
    let original = "var request;
        go.onclick = function load() {
          if (request) request.abort();
          request = new XMLHttpRequest();
          request.open('GET', 'index.html');
          request.onload = function () { out.textContent = this.status; };
          request.send();
        };";
    let rewrite = "let request;
        go.onclick = async function load() {
          request?.abort();
          const own = (request = new AbortController());
          out.textContent = (await fetch('index.html', { signal: own.signal })).status;
          if (request === own) request = null;
        };";
    let bugs = [
        ["request?.abort();", "", "null"],
        ["(request = new AbortController())", "new AbortController(); request = null", "null"],
        ["request?.abort();", "if (request !== undefined) request.abort();", "null"],
    ];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}

#[test]
fn a_key_that_no_state_has_filled_is_still_looked_up() {
    let original = "function restore() { query.value = localStorage.draft || new URLSearchParams(location.search).get('q') || ''; }
        query.oninput = function () { localStorage.draft = query.value; out.textContent = localStorage.draft; };
        restore();";
    let rewrite = "const restore = () => { query.value = localStorage.getItem('draft') ?? new URL(location).searchParams.get('q') ?? ''; };
        query.oninput = () => { localStorage.setItem('draft', query.value); out.textContent = query.value; };
        restore();";
    let bugs = [
        ["getItem('draft')", "getItem('drafts')", "\"drafts\" in localStorage"],
        ["localStorage.getItem", "sessionStorage.getItem", "\"draft\" in sessionStorage"],
        ["localStorage.getItem('draft') ?? ", "", "it is never read"],
        ["get('q')", "get('query')", "\"query\" in a query"],
        ["URL(location).searchParams", "URLSearchParams(location.hash)", "\"hash\" in the address"],
        ["URL(location).searchParams", "URLSearchParams(location.href)", "a whole address"],
    ];
    check("<input id=query>", json!([{ "fill": "#query", "text": "a" }]), [original, rewrite], &bugs);
}

#[test]
fn a_listener_that_waits_for_escape_outlasts_other_keys() {
    let original = "function shut() { out.textContent = 'shut'; document.removeEventListener('keydown', onKey); }
        function onKey(event) { if (event.keyCode === 27) shut(); }
        go.onclick = function show() { out.textContent = 'open'; document.addEventListener('keydown', onKey); };";
    let rewrite = original.replace("keyCode === 27", "key === 'Escape'");
    let bugs = [["onKey); };", "onKey, { once: true }); };", "any key ends it"]];
    let steps = json!([{ "click": "#go" }, { "press": "Escape" }]);
    check("<button id=go>Go</button>", steps, [original, &rewrite], &bugs);
}

#[test]
fn a_listener_may_be_split_but_not_overwritten_and_a_query_may_be_gone_through() {
    let handlers = "function wide() { out.title = innerWidth; } function high() { out.lang = innerHeight; }
        function route() { out.textContent = location.hash; }";
    let original = format!(
        "{handlers} addEventListener('resize', function () {{ wide(); high(); }});
        addEventListener('online', wide); addEventListener('online', high); onhashchange = route;
        go.onclick = function show() {{ out.textContent = new URLSearchParams('a=1').get('a'); }};"
    );
    let rewrite = format!(
        "{handlers} addEventListener('resize', wide); addEventListener('resize', high);
        ononline = wide; addEventListener('online', high); addEventListener('hashchange', route);
        go.onclick = function show() {{ out.textContent = Object.fromEntries(new URLSearchParams('a=1')).a; }};"
    );
    let bugs = [
        [" addEventListener('resize', high);", "", "the handler for resize"],
        ["addEventListener('online', high)", "ononline = high", "nothing listens there"],
        ["', route)", "', route, { once: true })", "it hears only the first"],
    ];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [&original, &rewrite], &bugs);
}

#[test]
fn a_handler_that_leaves_a_library_ends_as_it_did_there() {
    let handlers = "function route() { out.textContent = location.hash; } function fit() { out.title = innerWidth; }
        function start() { out.lang = 'en'; } start();";
    let original = format!("{handlers} $(window).on('hashchange', route).one('resize', fit);");
    let workspace = Workspace::app("<p id=out></p><script src=jquery.js></script>", &original)
        .states(json!([{ "id": "boot", "steps": [] }]));
    let library = install("jquery", "3.7.1").join("jquery/dist/jquery.js");
    workspace.write("public/jquery.js", std::fs::read(library).unwrap());
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    let listeners = "addEventListener('hashchange', route); addEventListener('resize', fit, { once: true });";
    workspace.write(BUNDLE, format!("{handlers} {listeners}"));
    workspace.run(&["verify"]).exits(0);
    workspace.edit(BUNDLE, "', route)", "', route, { once: true })");
    workspace.run(&["verify"]).exits(1).says("it hears only the first");
}

#[test]
fn a_flag_may_become_the_promise_that_it_stood_for() {
    let original = "var isBusy = false;
        go.onclick = function pay() {
          if (isBusy) return;
          isBusy = true;
          fetch('index.html').then(function () { isBusy = false; });
        };";
    let rewrite = "let pending = null;
        go.onclick = function pay() {
          if (pending) return;
          pending = fetch('index.html').then(() => { pending = null; });
        };";
    let bugs = [["{ pending = null; }", "{}", "recorded  false"]];
    check("<button id=go>Go</button>", json!([{ "click": "#go" }]), [original, rewrite], &bugs);
}
