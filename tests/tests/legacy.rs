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

#[test]
fn an_imported_style_sheet_is_the_hosts_and_one_from_another_folder_is_another() {
    let bundle = "import sheet from './look.css' with { type: 'css' }; import { dark } from './dark/dark.js';
        function adopt() { document.adoptedStyleSheets = [{ sheet }.sheet]; return sheet.cssRules.length + dark(); }
        document.title = adopt();";
    let workspace = Workspace::with(&[
        ("public/index.html", "<link rel=icon href=data:,><script type=module src=bundle.js></script>"),
        (BUNDLE, bundle),
        ("public/look.css", "p { color: red }"),
        ("public/dark/look.css", "p { color: black } a { color: grey }"),
        (
            "public/dark/dark.js",
            "import sheet from './look.css' with { type: 'css' }; export const dark = () => sheet.cssRules.length;",
        ),
    ])
    .states(json!([{ "id": "boot", "snapshot": "document.title" }]));
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["boot"], "3");
    workspace.edit(BUNDLE, "'./look.css'", "'./dark/look.css'");
    workspace.run(&["replay"]).exits(1).says("DRIFT adopt");
}

#[test]
fn a_property_that_a_case_adds_for_good_is_fixed_to_it_and_gone_for_the_next() {
    let bundle = "var [first, second, third] = [{}, {}, {}];
        function mark(object) { return Object.defineProperty(object, 'id', { value: 1 }); }
        function isFixed() { return !Object.getOwnPropertyDescriptor(mark(first), 'id').configurable; }
        function canDelete() { return delete mark(second).id; }
        function canRedefine() { return Reflect.defineProperty(mark(third), 'id', { value: 2 }); }
        setTimeout(() => (document.title = [isFixed(), canDelete(), canRedefine(), isFixed()]), 20);";
    let workspace = Workspace::app("", bundle).states(json!([{ "id": "boot", "steps": [{ "wait": 100 }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    for (function, result) in [("isFixed", true), ("canDelete", false), ("canRedefine", false)] {
        let fixture: Value =
            serde_json::from_str(&workspace.read(&format!("{FIXTURES}/cases/{function}.json"))).unwrap();
        assert_eq!(fixture["cases"][0]["expect"]["returned"], result, "{function}");
    }
    workspace.edit(BUNDLE, "{ value: 1 }", "{ value: 1, configurable: true }");
    workspace.run(&["replay", "--filter=mark"]).exits(1).says("DRIFT mark");
}

#[test]
fn a_shared_worker_is_recorded() {
    let worker = "var total = 0; function add(n) { return (total += n * 2); }
        onconnect = function connected({ ports: [port] }) { port.onmessage = ({ data }) => port.postMessage(add(data)); };";
    let page = "<link rel=icon href=data:,><button id=go>Go</button><p id=out></p><script>
        const { port } = new SharedWorker('bundle.js');
        port.onmessage = ({ data }) => out.append(data + ' ');
        go.onclick = () => port.postMessage(21);</script>";
    let steps = json!([{ "click": "#go" }, { "click": "#go" }, { "waitFor": "#out", "text": "84" }]);
    let workspace = Workspace::with(&[("public/index.html", page), (BUNDLE, worker)])
        .states(json!([{ "id": "twice", "steps": steps, "snapshot": "out.textContent" }]));
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["twice"], "42 84 ");
    workspace.run(&["verify", "--browser"]).exits(0);
    workspace.edit(BUNDLE, "n * 2", "n * 3");
    workspace.run(&["replay"]).exits(1).says("DRIFT add");
}

#[test]
fn the_text_of_a_blob_worker_runs_inside_the_membrane() {
    let page = "<link rel=icon href=data:,><p id=out></p><script>
        const text = `importScripts('${location.origin}/bundle.js'); onmessage = ({ data }) => postMessage(add(data));`;
        const address = URL.createObjectURL(new Blob([text]));
        const worker = new Worker(address);
        URL.revokeObjectURL(address);
        worker.onmessage = ({ data }) => out.append(data + ' ');
        worker.postMessage(21);
        worker.postMessage(1);</script>";
    let bundle = "var total = 0; function add(n) { return (total += n * 2); }";
    let workspace = Workspace::with(&[("public/index.html", page), (BUNDLE, bundle)]).states(
        json!([{ "id": "twice", "steps": [{ "waitFor": "#out", "text": "44" }], "snapshot": "out.textContent" }]),
    );
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["twice"], "42 44 ");
    workspace.run(&["verify", "--browser"]).exits(0);
    workspace.edit(BUNDLE, "n * 2", "n * 3");
    workspace.run(&["replay"]).exits(1).says("DRIFT add");
}

#[test]
fn a_link_and_a_form_run_their_code_inside_the_membrane() {
    let body = "<div onclick='event.stopPropagation()'><a id=link href='javascript:void add(%22a%22, 7 % 4)'><b>Add</b></a></div>
        <a id=off href='javascript:void add(\"never\", 0)' onclick='return false'>Off</a>
        <form action='javascript:void add(document.forms[0].n.value, 1)'><input name=n value=b><button>Send</button></form><p id=out></p>";
    let bundle = "function add(name, count) { document.getElementById('out').append(name.repeat(count)); }";
    let steps =
        json!([{ "click": "#link b" }, { "click": "#off" }, { "click": "button" }, { "waitFor": "#out", "text": "b" }]);
    let workspace =
        Workspace::app(body, bundle).states(json!([{ "id": "all", "steps": steps, "snapshot": "out.textContent" }]));
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["all"], "aaab");
    workspace.edit(BUNDLE, "repeat(count)", "repeat(count + 1)");
    workspace.run(&["replay"]).exits(1).says("DRIFT add");
}

#[test]
fn what_a_built_script_declares_is_global_and_is_state() {
    let bundle = r#"
        function load(text) { document.head.append(Object.assign(document.createElement('script'), { text })); }
        load('const { rate } = { rate: document.title.length + 2 }; let total = 0; class Unit {}');
        load('"use strict"; let calls = 0; this.note = () => { document.title = total; return ++calls; };');
        function charge(count) { total += count * rate; }
        function again() { load('var total = 9'); load('let rate = 9'); }
        function show() { note(); return [total, calls, typeof Unit, 'total' in window].join(); }
        document.querySelector('button').onclick = () => { charge(2); charge(3); again(); out.textContent = show(); };"#;
    let workspace = Workspace::app("<button>Go</button><p id=out></p>", bundle)
        .states(json!([{ "id": "all", "steps": [{ "click": "button" }], "snapshot": "out.textContent" }]));
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["all"], "10,1,function,false");
    workspace.edit(BUNDLE, "count * rate", "count + rate");
    workspace.run(&["replay", "--filter=charge"]).exits(1).says("total");
}

#[test]
fn a_link_whose_result_replaces_the_page_is_recorded() {
    let workspace =
        Workspace::app("<a href='javascript:text()'>Go</a>", "function text() { return '<p id=out>old</p>'; }")
            .states(json!([{ "id": "all", "steps": [{ "click": "a" }, { "waitFor": "#out" }] }]));
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "old", "new");
    workspace.run(&["replay"]).exits(1).says("DRIFT text");
}

/// Pins an app whose button puts a text into `#out`, and returns that text with the warnings.
fn pin_click(body: &str, bundle: &str) -> (Workspace, Value, Value) {
    let steps = json!([{ "click": "#go" }, { "wait": 200 }]);
    let workspace = Workspace::app(&format!("<button id=go>Go</button><p id=out></p>{body}"), bundle)
        .states(json!([{ "id": "all", "steps": steps, "snapshot": "out.textContent" }]));
    let capture = &workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json()["capture"];
    (workspace, capture["snapshots"]["all"].clone(), capture["warnings"].clone())
}

#[test]
fn a_direct_eval_reaches_the_host_from_strict_code_and_from_inside_with() {
    let bundle = r#"
        function strict(top) {
          'use strict';
          let name = 'own';
          const seen = eval('name += top; [document.body.tagName, this.id, arguments[0], typeof length]');
          try { eval('undeclared = 1'); } catch (error) { seen.push(error.name); }
          return [...seen, name];
        }
        function inWith(data) {
          with (data) return eval('var status = 7; [location.pathname, origin, status]').concat(window.status === '');
        }
        go.onclick = () => { out.textContent = [strict.call(go, 1), inWith({ origin: 'mine' })].join(' '); };"#;
    let (workspace, shown, warnings) = pin_click("", bundle);
    assert_eq!(shown, "BODY,go,1,number,ReferenceError,own1 /index.html,mine,7,true");
    assert_eq!(warnings, json!([]));
    for (from, to, function) in [("name += top", "name += 2", "strict"), ("status = 7", "status = 8", "inWith")] {
        workspace.edit(BUNDLE, from, to);
        workspace.run(&["replay", &format!("--filter={function}")]).exits(1).says(&format!("DRIFT {function}"));
    }
}

#[test]
fn this_in_code_from_text_is_the_apps_window_and_other_uses_of_the_word_stay() {
    let bundle = r#"
        function load(text) { document.head.append(Object.assign(document.createElement('script'), { text })); }
        load(`(function (root) { // this is a comment
          root.title = function () { return this.document.body.tagName + ' this' + /this/.source + { this: 1 }.this; };
          /* this too */ root.later = new this.Event('made').type;
        })(this)`);
        function show() {
          const top = Function('return (function () { return this })()')();
          return [title(), later, top === window, (0, eval)('this === window'), `${title}`.includes('return this.doc')];
        }
        go.onclick = () => { out.textContent = show(); };"#;
    assert_eq!(pin_click("", bundle).1, "BODY thisthis1,made,true,true,true");
}

#[test]
fn a_case_sees_what_a_direct_eval_writes() {
    let bundle = "(function () {
        var count = 0, cart = { lines: { total: 0 } };
        function bump(step) { eval('count += step'); }
        function put(holder, path) { eval('holder.' + path + ' = 5'); }
        go.onclick = function () { bump(2); put(cart, 'lines.total'); out.textContent = count + cart.lines.total; };
      })();";
    let (workspace, shown, _) = pin_click("", bundle);
    assert_eq!(shown, "7");
    workspace.edit(BUNDLE, "count += step", "count -= step");
    workspace.run(&["replay", "--filter=bump"]).exits(1).says("count");
    workspace.edit(BUNDLE, " = 5", " = 6");
    workspace.run(&["replay", "--filter=put"]).exits(1).says("total");
}

#[test]
fn a_strict_built_script_puts_its_variables_on_window() {
    let bundle = r#"
        function load(text) { document.head.append(Object.assign(document.createElement('script'), { text })); }
        window.shop = { name: 'a' };
        load('"use strict"; var shop = shop || {}, calls = 0; function tag() { calls++; return document.body.tagName; }');
        function show() { window.calls += 10; return [tag(), window.tag(), calls, shop.name]; }
        go.onclick = () => { out.textContent = show(); };"#;
    let (workspace, shown, warnings) = pin_click("", bundle);
    assert_eq!((shown, warnings), (json!("BODY,BODY,12,a"), json!([])));
    workspace.edit(BUNDLE, "+= 10", "+= 11");
    workspace.run(&["replay", "--filter=show"]).exits(1).says("calls");
}

#[test]
fn code_that_goes_to_a_script_address_runs_it_inside_the_membrane() {
    let body = "<form action='javascript:void add(2)'></form><a id=stop href='javascript:void add(4)'></a>
        <iframe name=side></iframe><a id=other target=side href='javascript:void parent.add(5)'></a>";
    let bundle = "function add(n) { out.append(n); }
        document.getElementById('stop').addEventListener('click', (event) => event.stopImmediatePropagation());
        const ways = [
          () => { location.href = 'javascript:void add(1)'; },
          () => document.forms[0].submit(),
          () => Object.assign(document.createElement('a'), { href: 'javascript:void add(3)' }).click(),
          () => document.getElementById('stop').click(),
          () => other.click(),
          () => location.replace('javascript:void add(6)'),
        ];
        go.onclick = () => ways.forEach((way, index) => setTimeout(way, 20 * index));";
    let (workspace, shown, _) = pin_click(body, bundle);
    assert_eq!(shown, "123456");
    workspace.edit(BUNDLE, "append(n)", "append(-n)");
    workspace.run(&["replay"]).exits(1).says("DRIFT add");
}

#[test]
fn a_private_member_of_another_object_throws_and_a_new_field_does_not() {
    let bundle = "class Money {
          #cents = 5;
          static is(value) { try { value.#cents; return true; } catch { return false; } }
          twice() { return this?.#cents * 2; }
        }
        go.onclick = () => { out.textContent = [Money.is(new Money()), Money.is({}), Money.is(1), new Money().twice()]; };";
    let (workspace, shown, _) = pin_click("", bundle);
    assert_eq!(shown, "true,false,false,10");
    workspace.edit(BUNDLE, "twice() { return", "#extra; twice() { return this.#extra ??");
    workspace.run(&["replay", "--filter=twice"]).exits(0);
    workspace.edit(BUNDLE, "value.#cents;", "value.cents;");
    workspace.run(&["replay", "--filter=Money.is"]).exits(1).says("DRIFT Money.is");
}

#[test]
fn what_no_tape_can_hold_is_reported() {
    let bundle = r#"
        class Base { size() { return 1; } }
        class Box extends Base { size() { return eval('super.size()'); } }
        addEventListener('pagehide', () => {});
        go.onclick = () => {
          new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)));
          new FinalizationRegistry(() => {}).register({}, 1);
          navigator.serviceWorker.register('empty.js');
          CSS.paintWorklet.addModule('empty.js');
          out.textContent = new Box().size();
        };"#;
    let steps = json!([{ "click": "#go" }, { "wait": 100 }, { "goto": "/index.html?again" }]);
    let workspace = Workspace::app("<button id=go>Go</button><p id=out></p>", bundle)
        .states(json!([{ "id": "all", "steps": steps }]));
    workspace.write("public/empty.js", "");
    let mut run = workspace.run(&["capture", "--bundle", BUNDLE]).exits(0);
    for what in ["a service worker", "a worklet", "WebAssembly", "code from text", "garbage", "`pagehide`"] {
        run = run.says(what);
    }
}

#[test]
fn a_handler_in_an_attribute_is_inside_the_membrane_however_it_comes_to_run() {
    let body =
        "<form name=f onsubmit='add(1); return \"sent\"'></form><b id=old onclick='add(2)' onselectstart='add(3)'></b>";
    let bundle = r#"function add(text) { out.append(text); }
        go.onclick = () => {
          add(document.f.onsubmit());
          old.onclick.call(old);
          old.dispatchEvent(new Event('selectstart'));
          const loose = document.createElement('a');
          loose.setAttribute('onclick', 'add(4)');
          loose.click();
          add(String(loose.onclick).includes('add(4)'));
          const { contentDocument } = document.body.appendChild(document.createElement('iframe'));
          contentDocument.write('<body onload="parent.add(5)">');
          contentDocument.close();
        };"#;
    assert_eq!(pin_click(body, bundle).1, "1sent234true5");
}

#[test]
fn a_script_is_inside_the_membrane_however_it_is_built_or_written() {
    let bundle = r#"function add(n) { out.append(n); }
        const script = (fields) => Object.assign(document.createElement('script'), fields);
        document.write('<noscript></noscript><scr', 'ipt>');
        document.write('add(0)');
        document.write('<\/script>');
        const ways = [
          () => document.body.append(document.createRange().createContextualFragment('<p><script>add(1)<\/script></p>')),
          () => { document.body.appendChild(script()).text = 'add(2)'; },
          () => out.insertAdjacentElement('afterend', script({ type: 'text/JavaScript', innerText: 'add(3);\nadd(4)' })),
          () => document.body.append(script({ src: 'data:text/javascript;base64,' + btoa('add(5)') })),
          () => document.body.append(script({ src: URL.createObjectURL(new Blob(['add(6)'])) })),
          () => frames[0].document.body.append(script({ text: 'parent.add(7)' })),
          () => add(frames[0].eval('parent.add(8); 9')),
          () => frames[0].setTimeout('parent.add("!")'),
        ];
        go.onclick = () => ways.forEach((way, index) => setTimeout(way, 20 * index));"#;
    let (_, shown, warnings) = pin_click("<iframe></iframe>", bundle);
    assert_eq!((shown, warnings), (json!("0123456789!"), json!([])));
}

#[test]
fn a_script_may_declare_a_name_that_the_host_keeps() {
    let bundle = "var status = 'idle', name = 7, self = window, top = 5, closed = 1, online = true;
        var console = { log(text) { out.append(text); } };
        function busy() { status = 'busy'; return [status, typeof name, self === window, top === window, closed, online]; }
        var onclick = function () { console.log(busy()); };";
    let (workspace, shown, _) = pin_click("", bundle);
    assert_eq!(shown, "busy,string,true,true,false,true");
    workspace.edit(BUNDLE, "'busy'", "'late'");
    workspace.run(&["replay"]).exits(1).says("DRIFT busy");
}

#[test]
fn code_from_text_may_declare_a_name_that_the_host_has() {
    let bundle = r#"
        function own() { eval('var name = "own"; function status() { return 1; }'); return name + status(); }
        go.onclick = () => {
          (0, eval)('/* with (care) */ var name = "Ann", self = this; function print() { return "mine"; }');
          out.textContent = [window.name, self === window, print(), own()];
        };"#;
    assert_eq!(pin_click("", bundle).1, "Ann,true,mine,own1");
}

#[test]
fn the_messages_of_several_workers_come_in_one_order_and_are_not_masked() {
    let bundle = "go.onclick = () => {
          for (const file of ['slow.js', 'quick.js']) new Worker(file).onmessage = ({ data }) => out.append(data);
        };";
    let steps = json!([{ "click": "#go" }, { "wait": 200 }]);
    let workspace = Workspace::app("<button id=go>Go</button><p id=out></p>", bundle)
        .states(json!([{ "id": "all", "steps": steps, "snapshot": "out.textContent" }]));
    workspace
        .write("public/slow.js", "let sum = 0; for (let i = 0; i < 3e7; i++) sum = (sum + i) % 7; postMessage('a');");
    workspace.write("public/quick.js", "postMessage('b');");
    let capture = &workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json()["capture"];
    assert_eq!(capture["snapshots"]["all"], "ab");
    workspace.edit("public/quick.js", "'b'", "'c'");
    workspace.run(&["verify"]).exits(1);
}

#[test]
fn an_uncaught_error_keeps_its_place() {
    let bundle = "onerror = (message, file, line) => out.append(file.split('/').pop(), line);
        go.onclick = () => setTimeout(() => { throw new Error('mine'); });";
    assert_eq!(pin_click("", bundle).1, "bundle.js2");

    let bundle = "onerror = (message, file, line) => out.append(file.split('/').pop(), line);
        go.onclick = () => null.part;
        go.addEventListener('click', () => undeclared);
        function fail() { throw new Error('mine'); }
        document.body.setAttribute('onclick', 'fail()');";
    assert_eq!(pin_click("", bundle).1, "bundle.js2bundle.js3bundle.js4");
}

#[test]
fn a_script_may_load_twice() {
    let bundle = "var loads = (window.loads || 0) + 1;
        function answer(price) { out.append(price * loads); }
        function ask() { document.head.appendChild(document.createElement('script')).src = 'price.js'; }
        go.onclick = function () { ask(); ask(); };";
    let steps = json!([{ "click": "#go" }, { "wait": 200 }]);
    let workspace = Workspace::app("<button id=go>Go</button><p id=out></p><script src=bundle.js></script>", bundle)
        .states(json!([{ "id": "all", "steps": steps, "snapshot": "out.textContent" }]));
    workspace.write("public/price.js", "answer(4);");
    let capture = &workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json()["capture"];
    assert_eq!(capture["snapshots"]["all"], "88");
    workspace.edit(BUNDLE, "price * loads", "price");
    workspace.run(&["replay"]).exits(1).says("DRIFT answer");
}

#[test]
fn a_name_for_the_window_may_move_into_a_wrapper() {
    let bundle = "var self = this; go.onclick = function () { out.append(self === window); };";
    let (workspace, ..) = pin_click("", bundle);
    workspace.write(BUNDLE, format!("(function () {{ {bundle} }}).call(this);"));
    workspace.run(&["verify"]).exits(0);
}

#[test]
fn with_may_take_an_object_of_the_host() {
    let bundle = "var unit = 'kg';
        go.onclick = function weigh() { with (document.order) { out.append(amount.value + unit); } };";
    let (workspace, shown, _) = pin_click("<form name=order><input name=amount value=3></form>", bundle);
    assert_eq!(shown, "3kg");
    workspace.edit(BUNDLE, "value + unit", "value");
    workspace.run(&["replay"]).exits(1).says("DRIFT go.onclick");
}

#[test]
fn a_function_that_text_calls_may_use_its_this() {
    let bundle = "function count() { this.total = 2; out.append(total); }
        go.setAttribute('onclick', 'count()');";
    let (workspace, shown, _) = pin_click("", bundle);
    assert_eq!(shown, "2");
    workspace.edit(BUNDLE, "= 2", "= 3");
    workspace.run(&["replay"]).exits(1).says("DRIFT count");
}

#[test]
fn a_module_has_no_this_and_its_eval_finds_its_imports() {
    let bundle = "import { rate } from './rate.js';
        const self = typeof this;
        function price() { return eval('rate * 2'); }
        document.title = [self, price()];";
    let workspace = Workspace::with(&[
        ("public/index.html", "<link rel=icon href=data:,><script type=module src=bundle.js></script>"),
        (BUNDLE, bundle),
        ("public/rate.js", "export const rate = 3;"),
    ])
    .states(json!([{ "id": "boot", "snapshot": "document.title" }]));
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(pinned["capture"]["snapshots"]["boot"], "undefined,6");
    workspace.edit(BUNDLE, "* 2", "* 3");
    workspace.run(&["replay"]).exits(1).says("DRIFT price");
}

#[test]
fn the_browser_words_what_is_left_uncaught() {
    let bundle = "onerror = (message) => !out.append(message.slice(0, 20), '|');
        go.onclick = () => document.querySelector('##');
        go.addEventListener('click', () => { throw { toString: () => 'mine' }; });";
    assert_eq!(pin_click("", bundle).1, "Uncaught SyntaxError|Uncaught mine|");
}

#[test]
fn an_attribute_has_the_parameters_of_its_kind() {
    let bundle = "function show(text) { out.append(text); }
        document.body.setAttribute('onerror', 'show(error.message); return true');
        go.onclick = () => { shape.dispatchEvent(new Event('click')); throw new Error(' mine'); };";
    assert_eq!(pin_click("<svg id=shape onclick='show(evt.type)'></svg>", bundle).1, "click mine");
}

#[test]
fn an_inline_script_reads_as_it_was_written() {
    let bundle = "go.onclick = () => out.append(box.textContent, box.firstChild.text.length);";
    assert_eq!(pin_click("<div id=box><script>var top2 = top;</script></div>", bundle).1, "var top2 = top;15");
}

#[test]
fn an_edit_to_code_that_runs_after_a_tape_has_ended_opens_the_browser() {
    let bundle = "onpagehide = function keep() { localStorage.draft = 'kept'; };
        go.onclick = function leave() { location.reload(); };";
    let states = json!([{ "id": "all", "steps": [{ "click": "#go" }] }]);
    let workspace = Workspace::app("<button id=go>Go</button>", bundle).states(states);
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace.edit(BUNDLE, "'kept'", "'lost'");
    workspace.run(&["verify"]).exits(1).says("draft");
}
