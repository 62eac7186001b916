//! What a case carries, and what happens to a candidate that misbehaves.

use serde_json::{Value, json};
use tracepin_tests::{Run, Workspace, repository};

const BUNDLE: &str = "public/bundle.js";

fn app(bundle: &str) -> Workspace {
    let states = json!({ "root": "public", "entry": "index.html", "states": [{ "id": "boot", "steps": [{ "waitFor": "body.done" }] }] });
    let workspace = Workspace::app("", bundle);
    workspace.write(".lab/state-dag.json", states.to_string());
    workspace
}

fn language() -> Workspace {
    app(&std::fs::read_to_string(repository().join("fixtures/offline/language.js")).unwrap())
}

fn pinned(workspace: Workspace) -> Workspace {
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(0);
    workspace
}

fn message<'a>(report: &'a Value, function: &str, verdict: &str) -> &'a str {
    let failures = report["failures"].as_array().unwrap();
    let found = failures.iter().find(|failure| failure["function"] == function && failure["verdict"] == verdict);
    found.unwrap_or_else(|| panic!("{function} is not {verdict} in {report:#}"))["message"].as_str().unwrap()
}

#[test]
fn every_part_of_the_language_is_pinned_and_fails_when_it_changes() {
    let workspace = language();
    workspace.run(&["capture", "--bundle", BUNDLE]).exits(0);
    let generated = workspace.run(&["generate-replay", "--json"]).exits(0).json();
    let functions = generated["functions"].as_array().unwrap();
    let others: Vec<&Value> = functions.iter().filter(|function| function["status"] != "pinned").collect();
    assert_eq!(others.iter().map(|function| &function["id"]).collect::<Vec<_>>(), ["module"], "{others:#?}");
    workspace.run(&["replay"]).exits(0);

    for (function, from, to, says) in [
        ("Shape", "Shape.made++", "Shape.made--", "Shape.made"),
        ("Shape", "this.#sides = sides", "this.#sides = -sides", "#sides"),
        ("Square.describe", "square with", "box with", "box with 4 sides"),
        ("countTo", "return 'done'", "return 'over'", "step 4 of its generator"),
        ("slowly", "pause(5, item)", "pause(6, item)", "setTimeout(function, 6)"),
        ("joinSlowly", "text += item", "text = item + text", "\"yx\""),
        ("announce", "is ready", "is set", "is set"),
        ("place", "y * scale", "y + scale", "the result.y: recorded 6, replayed 5"),
        ("label", "!labels.has(object)", "true", "\"second\""),
        ("brighten", "+= amount", "-= amount", "bytes"),
        ("mixed", ", , -0]", ", undefined, -0]", "recorded (absent), replayed undefined"),
        ("mixed", ", , -0]", ", , 0]", "recorded -0, replayed 0"),
        ("mixed", "big * 2n", "big * 3n", "63n"),
        ("nameOf", "'second'", "'last'", "recorded \"second\", replayed \"last\""),
        ("ring", "{ next: first }", "{ next: { ...first } }", "the result.next.next"),
        ("localClass>Counter.describe", "${base} ${super", "${base}-${super", "a-2 sides"),
        ("enqueue", "queue.push(job)", "queue.unshift(job)", "queue[1]: recorded \"b\", replayed \"a\""),
        ("mark", "count: 0", "count: 1", "recorded 1, replayed 2"),
    ] {
        let report = workspace.replay_with(BUNDLE, from, to);
        let message = message(&report, function, "failed");
        assert!(message.contains(says), "{from} -> {to}: {message}");
    }
}

#[test]
fn tests_pass_under_another_time_zone_locale_and_folder() {
    let recorded = language();
    let mut pin = recorded.command(&["pin", "--bundle", BUNDLE]);
    Run::of(pin.env("TZ", "Asia/Kathmandu").env("LANG", "de_DE.UTF-8").env("LANGUAGE", "de")).exits(0);
    let moved = Workspace::with(&[]);
    for file in recorded.files("").into_iter().filter(|file| !file.contains("/traces/") && !file.contains("/cache/")) {
        moved.write(&file, std::fs::read(recorded.path(&file)).unwrap());
    }
    for zone in ["UTC", "America/St_Johns", "Pacific/Kiritimati", "Europe/Lisbon", "Africa/Cairo"] {
        for locale in ["C", "tr_TR.UTF-8", "ar_EG.UTF-8", "ja_JP.UTF-8"] {
            Run::of(moved.command(&["replay"]).env("TZ", zone).env("LC_ALL", locale)).exits(0);
        }
    }
}

const PAIR: &str = "
function twice(n) { return n * 2; }
function half(n) { return n / 2; }
function show(element) { element.className = 'done'; return element.id; }
addEventListener('load', () => { twice(2); half(8); show(document.body); });
";

#[test]
fn a_candidate_that_runs_wild_fails_its_case_and_the_run_goes_on() {
    let workspace = pinned(app(PAIR));
    for (wild, says) in [
        ("for (;;) { try { for (;;); } catch {} }", "hangs"),
        ("return twice(n) + 1;", "RangeError"),
        ("const all = []; for (;;) all.push(new Array(1e6).fill(n));", ""),
        ("process.exit(0);", "process is not defined"),
        ("require('node:fs');", "require is not defined"),
    ] {
        let report = workspace.replay_with(BUNDLE, "return n * 2;", wild);
        assert!(message(&report, "twice", "failed").contains(says), "{wild}: {report:#}");
        // The boot fails too on a name that nothing declares.
        let passed = if says.ends_with("is not defined") { 2 } else { 3 };
        assert_eq!(report["passed"], passed, "half and show still pass after {wild}: {report:#}");
    }
}

#[test]
fn a_question_that_was_never_recorded_is_not_answered() {
    let workspace = pinned(app(PAIR));
    // The same question, but before the write that might have changed its answer.
    let moved = "const id = element.id; element.className = 'done'; return id;";
    let report = workspace.replay_with(BUNDLE, "element.className = 'done'; return element.id;", moved);
    assert!(message(&report, "show", "inconclusive").contains(".id"));

    let report =
        workspace.replay_with(BUNDLE, "return n / 2;", "return typeof localStorage === 'undefined' ? n / 2 : 0;");
    assert!(message(&report, "half", "inconclusive").contains("window.localStorage"));
}

#[test]
fn state_that_the_case_does_not_hold_is_never_taken_for_passed() {
    let workspace = pinned(app("
        let discount = 0;
        function total(order) { return order.price; }
        function startSale() { discount = 5; }
        addEventListener('load', () => {
          startSale();
          total({ price: 20, customer: { address: { country: 'PT' } } });
          document.body.className = 'done';
        });"));
    let report = workspace.replay_with(BUNDLE, "return order.price;", "return order.price - discount;");
    assert!(message(&report, "total", "inconclusive").contains("discount"));
    let report = workspace.replay_with(
        BUNDLE,
        "return order.price;",
        "return order.customer.address.country ? order.price : 0;",
    );
    assert!(message(&report, "total", "inconclusive").contains("args[0].customer"));
}

#[test]
fn tolerance_hides_only_what_it_names() {
    let workspace = pinned(app("
        function quote(n) { return { price: n / 3, ticket: 'T-' + n, note: 'at 10:00' }; }
        addEventListener('load', () => { quote(10); document.body.className = 'done'; });"));
    let loose = "{ price: n * 0.33333333, ticket: 'U', note: 'at 11:30' }";
    let exact = "{ price: n / 3, ticket: 'T-' + n, note: 'at 10:00' }";
    message(&workspace.replay_with(BUNDLE, exact, loose), "quote", "failed");

    workspace.write(
        "tracepin.toml",
        "[tolerance]\nprecision = 4\nmasks = [{ key = 'ticket' }, { pattern = '\\d\\d:\\d\\d' }]\n",
    );
    assert_eq!(workspace.replay_with(BUNDLE, exact, loose)["failed"], 0);
    for (from, to) in [("n / 3", "n / 3.001"), (" ticket: 'T-' + n,", ""), ("at 10:00", "at ")] {
        message(&workspace.replay_with(BUNDLE, from, to), "quote", "failed");
    }
}

#[test]
fn an_offline_run_that_diverges_is_reported_and_keeps_the_cases_before_it() {
    let workspace = app("
        function before() { return 1; }
        function after() { return 2; }
        addEventListener('load', () => {
          before();
          // Offline, a stack has other frames.
          document.body.className = new Error().stack.includes('http:') ? 'done' : 'offline';
          after();
        });");
    workspace.run(&["capture", "--bundle", BUNDLE]).exits(0);
    let generated = workspace.run(&["generate-replay", "--json"]).exits(1).says("diverged").json();
    let function = |id: &str| {
        generated["functions"].as_array().unwrap().iter().find(|function| function["id"] == id).unwrap().clone()
    };
    assert_eq!(function("before")["status"], "pinned");
    assert!(function("after")["reason"].as_str().unwrap().contains("className"), "{generated:#}");
}

#[test]
fn the_browser_checks_what_ran_after_a_divergence() {
    let workspace = app("function before() { return 1; }
        function after() { document.title = 'First'; }
        before();
        addEventListener('load', () => {
          document.body.className = new Error().stack.includes('http:') ? 'done' : 'offline';
          if (document.body.className === 'done') after();
        });");
    workspace.run(&["pin", "--bundle", BUNDLE]).exits(1).says("diverged");
    workspace.run_without_chrome(&["verify"]).exits(0);
    workspace.edit(BUNDLE, "First", "Second");
    workspace.run(&["replay"]).exits(0);
    workspace.run(&["verify"]).exits(1).says("Second");
}

#[test]
fn a_load_that_gave_no_tape_is_named_and_left_to_the_browser() {
    const TRACE: &str = ".lab/characterize/traces/boot.jsonl";
    let workspace = app("function start() {
          new Worker('bundle.js').onmessage = ({ data }) => { document.title = data; document.body.className = 'done'; };
        }
        if (self.document) start();
        else postMessage('First');");
    workspace.run(&["capture", "--bundle", BUNDLE]).exits(0);
    let trace = workspace.read(TRACE);
    let records = || trace.lines().map(|line| (line, serde_json::from_str::<Value>(line).unwrap()));
    let (_, worker) = records().find(|(_, record)| record["page"] == "/bundle.js").unwrap();
    let kept = records().filter(|(_, record)| record["type"] != "tape" || record["load"] != worker["load"]);
    workspace.write(TRACE, kept.map(|(line, _)| format!("{line}\n")).collect::<String>());
    workspace.run(&["generate-replay"]).exits(1).says("it ended before its recorder could send anything");
    workspace.edit(BUNDLE, "First", "Second");
    workspace.run(&["replay"]).exits(0);
    workspace.run(&["verify"]).exits(1).says("Second");
}

#[test]
fn a_file_that_is_one_statement_and_has_no_semicolons_is_pinned() {
    let workspace =
        pinned(app("(() => {\nconst finish = () => { document.body.className = 'done' }\n(() => finish())()\n})()"));
    message(&workspace.replay_with(BUNDLE, "'done'", "'gone'"), "finish", "failed");
}

#[test]
fn a_handler_may_become_an_arrow_that_asks_its_event() {
    let handler = "function (event) { event.preventDefault(); this.className = 'done'; }";
    let workspace = pinned(app(&format!("document.body.addEventListener('click', {handler}); document.body.click();")));
    workspace.edit(BUNDLE, handler, "(event) => { event.preventDefault(); event.currentTarget.className = 'done'; }");
    workspace.run(&["replay"]).exits(0);
}

#[test]
fn an_edit_to_the_markup_is_named_as_unchecked() {
    let workspace = pinned(app(PAIR));
    assert_eq!(workspace.run(&["replay", "--json"]).json()["editedPages"], json!([]));
    workspace.edit("public/index.html", "<body>", "<body class=dark>");
    assert_eq!(workspace.run(&["replay", "--json"]).exits(0).json()["editedPages"], json!(["public/index.html"]));
}

#[test]
fn a_variable_that_a_bundle_kept_on_its_exports_is_found_in_the_sources() {
    let workspace = app("
        (function (exports) {
          exports.rate = 1;
          function setRate(rate) { exports.rate = rate; }
          function convert(sum) { return sum * exports.rate; }
          exports.setRate = setRate;
          exports.convert = convert;
        })(window.money = {});");
    let driver = "onload = () => { money.setRate(3); money.convert(2); document.body.className = 'done'; };";
    workspace.edit("public/index.html", "</script>", &format!("</script><script>{driver}</script>"));
    let workspace = pinned(workspace);
    std::fs::remove_file(workspace.path(BUNDLE)).unwrap();
    let source = "export let rate = 1;
        export function setRate(next) { rate = next; }
        export function convert(sum) { return sum * rate; }";
    workspace.write("src/money.js", source);
    workspace.run(&["rebind", "--auto=src/money.js", "--yes"]).exits(0);
    workspace.run(&["replay"]).exits(0);
    workspace.edit("src/money.js", "rate = next", "rate = -next");
    message(&workspace.run(&["replay", "--json"]).json(), "setRate", "failed");
}

#[test]
fn an_effect_past_the_end_of_the_tape_is_a_divergence() {
    // Offline, a stack has other frames.
    let workspace = app("var ready = new Error().stack.includes('http:');
        setTimeout(function last() { document.body.className = 'done'; if (!ready) document.title = 'late'; }, 50);");
    let pinned = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(1).json();
    let message = pinned["generate"]["divergences"][0]["message"].as_str().unwrap_or_default();
    assert!(message.contains("late"), "{pinned:#}");
}

#[test]
fn a_bundle_that_ran_and_got_no_test_is_a_finding() {
    let workspace = app("function* ones() { while (true) yield 1; }
        var source = ones();
        onload = () => { take(source); document.body.className = 'done'; };");
    workspace.write("public/take.js", "function take(source) { return source.next().value; }");
    workspace.edit("public/index.html", "</script>", "</script><script src=take.js></script>");
    let pinned = workspace.run(&["pin", "--bundle=public/*.js", "--json"]).exits(1).says("none of them").json();
    assert_eq!(pinned["generate"]["untestedBundles"], json!(["public/take.js"]));
    workspace.run(&["generate-replay", "--exclude=public/take.js"]).exits(0);
}

#[test]
fn a_second_choice_of_call_fits_the_stored_boot() {
    // The first calls of `take` continue a generator and are dropped. Only `peek` sees that `busy` ever changes.
    let workspace = pinned(app("var busy = false;
        function* ones() { while (true) yield 1; }
        function slowOne() { for (var i = 0; i < 20; i++); return { value: 1 }; }
        function take(source) { return busy + source.next().value; }
        function peek() { return busy; }
        onload = () => {
            busy = true; peek(); busy = false;
            var source = ones();
            take(source); take(source); take(source); take(source); take({ next: slowOne });
            document.body.className = 'done';
        };"));
    message(&workspace.replay_with(BUNDLE, "busy + source", "busy - source"), "take", "failed");
}

#[test]
fn the_runtime_passes_its_own_tests() {
    let folder = repository().join("tests/runtime");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    Run::of(std::process::Command::new("node").arg("--test").args(files)).exits(0);
}

#[test]
fn layout_and_private_names_are_no_behaviour_even_where_the_app_reads_its_own_text() {
    let workspace = pinned(app("class Quota {
          #used = 1; #limit = 5;
          left() { return this.#limit - this.#used++; }
        }
        const quota = new Quota(), keys = [];
        function hook() { return 'a b'; }
        function remember() { keys.push(hook.toString()); }
        function show() { document.title = String(function () { /* one */ }); }
        onload = () => { quota.left(); quota.left(); remember(); show(); document.body.className = 'done'; };"));
    let failed = |from: &str, to: &str| {
        let failures = workspace.replay_with(BUNDLE, from, to)["failures"].as_array().unwrap().clone();
        failures.iter().map(|failure| failure["function"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(failed("{ return 'a b'; }", "{\n  // Why.\n  return 'a b';\n}"), [""; 0]);
    assert!(failed("'a b'", "'ab'").contains(&"remember".into()));
    assert_eq!(failed("/* one */", "/* two */"), ["state:boot"]);

    workspace.write(BUNDLE, workspace.read(BUNDLE).replace("#used", "#t").replace("#limit", "#e"));
    workspace.run(&["replay"]).exits(0);
    assert!(failed("this.#e - this.#t++", "this.#t - this.#e++").contains(&"Quota.left".into()));
}

#[test]
fn the_message_of_an_error_that_the_engine_made_may_be_shown() {
    let workspace = pinned(app("
        var cart = { total: 1 };
        function attempt(task) { try { task(); } catch (error) { return 'failed: ' + error.message; } }
        var support = attempt(function () { document.attachEvent('onload'); });
        function show() {
          var tasks = [() => cart.add(1), () => new cart.Line(), () => [...cart], () => cart(), () => document()];
          tasks.push(() => JSON.parse('{\\r\\n a'));
          document.title = tasks.map(attempt).join('; ') + support;
          document.body.className = 'done';
        }
        setTimeout(show);"));
    let report = workspace.replay_with(BUNDLE, "cart.add(1)", "cart.put(1)");
    assert!(message(&report, "show", "failed").contains("failed: (…).put is not a function"), "{report:#}");
    let report = workspace.replay_with(BUNDLE, "'failed: '", "'failed: sorry, '");
    assert!(message(&report, "attempt", "failed").contains("sorry"), "{report:#}");
    let report = workspace.replay_with(BUNDLE, "tasks.map(", "tasks.mapp(");
    assert!(
        message(&report, "show", "failed").contains("(…).mapp is not a function (public/bundle.js:8)"),
        "{report:#}"
    );
    assert!(!report.to_string().contains("$$"), "{report:#}");
}

#[test]
fn an_optional_chain_still_throws_where_it_is_not_optional() {
    let workspace = pinned(app("
        var full = { b: { c: 1, m() { return this; } }, f: () => full.b, m() { return this.b; } };
        var hollow = { b: null, f() {}, m() {} };
        class Base { m() {} }
        class Sub extends Base { chains = [() => super.m?.().c, () => super.none?.()().c]; }
        var chains = [
          (a) => a?.b.c, (a) => a?.['b']['c'].d, (a) => a?.b.m().c, (a) => a?.b.m?.().c, (a) => a?.m?.(1,).c,
          (a) => a?.[hollow.none?.x.y ?? 'b'].c, (a) => (a?.f)?.().c, (a) => { var f = a?.f; return f?.().c; },
          (a) => a?.b?.none?.().c, (a) => (a?.b).c, (a) => a?.b.none?.c.d, (a) => (a?.b.m)().c, ...new Sub().chains,
        ];
        function attempt(chain, a) { try { return chain(a); } catch (error) { return error.name; } }
        function city(user) { return user?.address?.city; }
        setTimeout(function show() {
          for (var a of [full, hollow, {}, null]) document.title = chains.map((chain) => attempt(chain, a)).join();
          city({});
          document.body.className = 'done';
        });"));
    let report = workspace.replay_with(BUNDLE, "address?.city", "address.city");
    assert!(message(&report, "city", "failed").contains("Cannot read properties of undefined (reading 'city')"));
}

#[test]
fn writes_to_unusual_objects_are_seen() {
    let workspace = pinned(app("
        class Index extends Map {}
        class Sorted extends Index {}
        var kept = { deep: { index: new Index() }, pixels: new Uint8Array(4), token: new String('x') };
        kept.pattern = Object.defineProperty(/a/, 'global', { get() { throw new Error('asked'); } });
        kept.gone = new DataView(new ArrayBuffer(8, { maxByteLength: 8 }), 4, 4);
        kept.gone.buffer.resize(0);
        function write() { kept.deep.index.set('key', 1); kept.pixels.width = 2; kept.token.line = 3; }
        function read() { return kept.pixels.width + kept.token.line; }
        setTimeout(() => { write(); read(); document.body.className = 'done'; });"));
    for (from, to) in [("'key', 1", "'key', 9"), ("width = 2", "width = 9"), ("line = 3", "line = 9")] {
        assert!(message(&workspace.replay_with(BUNDLE, from, to), "write", "failed").contains('9'), "{to}");
    }
}

#[test]
fn each_case_finds_the_promises_of_the_boot_still_pending() {
    let workspace = pinned(app("
        var open, answer;
        new Promise((resolve) => { open = resolve; }).then((value) => { answer = value; });
        function confirm() { open(1); }
        var made = Function('return function () { return 7; }')();
        function finish() { confirm(); return made(); }
        setTimeout(() => { finish(); document.body.className = 'done'; });"));
    let report = workspace.replay_with(BUNDLE, "open(1)", "open(2)");
    for function in ["confirm", "finish"] {
        assert!(message(&report, function, "failed").contains("recorded 1, replayed 2"));
    }
}

#[test]
fn what_the_engine_reads_and_writes_for_a_function_is_in_its_case() {
    // Each function uses an object that has changed since the boot, or changes one, with no member expression on it.
    let functions = [
        ("coerced", "return [due >= 77, '' + list];", ">= 77", "> 77"),
        ("entries", "for (const [, { n }] of map) return [n];", "map) return [n]", "map) return [1]"),
        ("values", "for (const { n } of map.values()) return [n];", "()) return [n]", "()) return [1]"),
        ("flattened", "return [0].flatMap(() => list);", "[0].flatMap(() => list)", "[0].flatMap(() => list).slice(1)"),
        ("defaulted", "return (({ n } = item) => [n])();", "item) => [n]", "item) => [1]"),
        ("nested", "return (({ a: { b: { n } } }) => [n])(deep);", "} }) => [n]", "} }) => [1]"),
        ("caught", "try { throw item; } catch ({ n }) { return [n]; }", "{ return [n]; }", "{ return [1]; }"),
        ("bound", "add(1);", "add(1)", "add(2)"),
        ("applied", "Object.assign.apply(null, [item, { m: 1 }]);", "m: 1", "m: 2"),
    ];
    let declared: String =
        functions.iter().map(|(name, body, ..)| format!("function {name}() {{ {body} }}\n")).collect();
    let calls: String = functions.iter().map(|(name, ..)| format!("{name}();")).collect();
    let workspace = pinned(app(&format!(
        "var due = new Date(0), list = [], item = {{ n: 1 }}, map = new Map([[0, item]]), deep = {{ a: {{ b: item }} }};
        var queue = [], add = queue.push.bind(queue);
        {declared}
        setTimeout(() => {{ due.setTime(77); list.push(7); item.n = 5; {calls} document.body.className = 'done'; }});"
    )));
    for (name, _, from, to) in functions {
        message(&workspace.replay_with(BUNDLE, from, to), name, "failed");
    }
}

#[test]
fn hooks_keep_the_meaning_of_rarer_code() {
    let workspace = app("
        class Base { *items() { yield 1; } }
        class Counter extends Base {
          #count = 0;
          label = () => {}
          ['step']() { return ++this.#count; }
          *items() { yield* super.items(); }
          async load() {}
        }
        onresize = () => {}
        (function () {})();
        handler = function () {};
        setTimeout(function show() {
          const [frozen, other] = [Object.freeze(new Counter()), new Counter()];
          document.title = [
            frozen.step(), Object.isFrozen(frozen), Object.assign(other, frozen).step(), Reflect.ownKeys({ ...frozen }).length,
            ...other.items(), other.load.constructor.name, other.items[Symbol.toStringTag], handler.name, Object.values,
          ].join();
          document.body.className = 'done';
        });");
    let workspace = pinned(workspace);
    let report = workspace.replay_with(BUNDLE, "handler.name", "0");
    let shown = "1,true,1,1,1,AsyncFunction,GeneratorFunction,handler,function values() { [native code] }";
    assert!(["show", "state:boot"].iter().all(|id| message(&report, id, "failed").contains(shown)), "{report:#}");
    let report = workspace.replay_with(BUNDLE, "handler = function", "let top; handler = function");
    assert!(message(&report, "show", "failed").contains("'top' has already been declared"), "{report:#}");
}

#[test]
fn asynchronous_work_and_errors_are_followed_to_their_end() {
    let workspace = pinned(app("
        var loading, state = {}, ids = new Set([1, 2, 3]).values();
        function user() { return loading ??= new Promise((resolve) => setTimeout(resolve, 1, { age: 7 })); }
        async function header() { state.age = (await user()).age; }
        function ping() { Promise.resolve().then(Boolean); }
        function Invalid(message) { this.message = message; Error.captureStackTrace(this, Invalid); }
        Invalid.prototype = Object.create(Error.prototype);
        function check(n, unused) { if (n === 1) throw new Invalid('bad'); return n; }
        function nextId() { return ids.next(); }
        setTimeout(() => {
          user().then(() => setTimeout(() => { document.body.className = 'done'; }));
          header(); ping(); nextId(); nextId();
          try { check(0, ids); check(1, ids); } catch {}
        });"));
    let report = workspace.replay_with(BUNDLE, "user()).age", "user()).age + 1");
    assert!(message(&report, "header", "failed").contains("recorded 7, replayed 8"));
    let report = workspace.replay_with(BUNDLE, "then(Boolean)", "then(Boolean).then(JSON.parse).then(Symbol.keyFor)");
    assert!(["ping", "state:boot"].iter().all(|id| message(&report, id, "failed").contains("unhandled rejections")));
    assert!(message(&workspace.replay_with(BUNDLE, "'bad'", "'bed'"), "check", "failed").contains("bed"));
    let manifest: Value = serde_json::from_str(&workspace.read(".lab/characterize/fixtures/manifest.json")).unwrap();
    let mut reasons = manifest["unpinned"].as_object().unwrap().iter();
    let (_, functions) = reasons.find(|(reason, _)| reason.contains("a running generator or iterator")).unwrap();
    assert!(functions.as_array().unwrap().contains(&json!("nextId")));
}

#[test]
fn a_loop_over_a_list_of_elements_may_take_another_form() {
    let by_index = "for (var i = 0, n = all.length; i < n; i++) all[i].title = i;";
    let workspace = pinned(app(&format!(
        "
        function mark() {{ var all = document.querySelectorAll('*'); {by_index} }}
        setTimeout(() => {{ mark(); document.body.className = 'done'; }});"
    )));
    for other in
        ["var i = 0; for (const each of all) each.title = i++;", "all.forEach((each, i) => { each.title = i; });"]
    {
        let report = workspace.replay_with(BUNDLE, by_index, other);
        assert_eq!(report["failures"], json!([]), "{other}");
    }
}

#[test]
fn a_missing_export_fails_the_graph_that_is_loaded_and_no_other() {
    let workspace = app("
        const worker = new Worker('worker.js');
        function admin() { return import('./admin.js'); }
        worker.onmessage = async () => { document.body.className = (await import('./page.js')).word(); };");
    workspace.write("public/worker.js", "const top = 2; postMessage(top);");
    workspace.write("public/admin.js", "import { gone } from './words.js';");
    workspace.write("public/page.js", "import { done, rare } from './words.js'; export const word = () => done;");
    workspace.write("public/words.js", "export const done = 'done', rare = 1;");
    let workspace = pinned(workspace);
    workspace.edit("public/words.js", "rare", "seldom");
    workspace.run(&["replay"]).exits(1);
}

#[test]
fn microtasks_run_after_each_listener_unless_a_script_dispatches() {
    let app = "var heard = {};
        function twice(target, type) {
          function log(text) { heard[type] = (heard[type] || '') + text; out.title = heard[type]; }
          target.addEventListener(type, function () { log('a'); Promise.resolve('b').then(log); }, { once: true });
          target.addEventListener(type, { handleEvent: function () { log('c'); } }, { once: true });
        }
        var worker = new Worker(URL.createObjectURL(new Blob(['onmessage = function () { postMessage(1); };'])));
        twice(worker, 'message');
        twice(size, 'change');
        twice(day, 'input');
        twice(go, 'click');
        twice(go, 'scripted');
        twice(window, 'resize');
        twice(window, 'scroll');
        go.onmouseup = function () { worker.postMessage(0); };";
    let body = "<select id=size><option>S<option>M</select><input id=day type=date><button id=go>Go</button>
        <p id=out style='height: 200vh'></p>";
    let steps = json!([
        { "select": "#size", "value": "M" },
        { "fill": "#day", "text": "2024-03-05" },
        { "click": "#go" },
        { "viewport": [500, 400] },
        { "scroll": "html", "by": [0, 50] },
        { "eval": "go.dispatchEvent(new Event('scripted'))" },
    ]);
    let workspace = Workspace::app(body, app).states(json!([{ "id": "all", "steps": steps, "snapshot": "heard" }]));
    let report = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    let heard = &report["capture"]["snapshots"]["all"];
    for event in ["message", "change", "input", "click", "resize", "scroll"] {
        assert_eq!(heard[event], "abc", "{event}");
    }
    assert_eq!(heard["scripted"], "acb");
    assert_eq!(report["generate"]["divergences"], json!([]));
    workspace.edit(BUNDLE, "log('c')", "log('d')");
    workspace.run(&["replay"]).exits(1).says("handleEvent");
}

#[test]
fn a_mutation_observer_is_called_in_its_place_among_the_microtasks() {
    let app = "var heard = '';
        function note(text) { heard += text; document.title = heard + out.textContent; }
        new MutationObserver(function seen() { note('o'); }).observe(out, { childList: true });
        go.onclick = function () {
          Promise.resolve('a').then(note);
          out.textContent = '!';
          Promise.resolve('b').then(note);
        };";
    let states = json!([{ "id": "all", "steps": [{ "click": "#go" }], "snapshot": "document.title" }]);
    let workspace = Workspace::app("<button id=go>Go</button><p id=out></p>", app).states(states);
    let report = workspace.run(&["pin", "--bundle", BUNDLE, "--json"]).exits(0).json();
    assert_eq!(report["capture"]["snapshots"]["all"], "aob!");
    workspace.edit(BUNDLE, "Promise.resolve('b').then(note)", "note('b')");
    workspace.run(&["verify"]).exits(1);
}

#[test]
fn a_worker_that_ends_with_its_answer_is_recorded_to_its_end() {
    let app = "function ask(word) {
          var worker = new Worker('worker.js');
          worker.onmessage = function hear({ data }) { out.append(data); if (word === 'stop') worker.terminate(); };
          worker.postMessage(word);
        }
        one.onclick = two.onclick = function start() { ask(this.textContent); };";
    let worker = "function tidy() { for (var i = 0; i < 1e7; i++); return i; }
        function leave() { close(); }
        onmessage = function answer({ data }) { postMessage(1); postMessage(2); data === 'stop' ? tidy() : leave(); };";
    let state = |id: &str| json!({ "id": id, "steps": [{ "click": format!("#{id}") }], "snapshot": "out.textContent" });
    let workspace = Workspace::app("<button id=one>stop</button><button id=two>close</button><p id=out></p>", app)
        .states(json!([state("one"), state("two")]));
    workspace.write("public/worker.js", worker);
    let report = workspace.run(&["pin", "--bundle", BUNDLE, "--bundle=public/worker.js", "--json"]).exits(0).json();
    assert_eq!(report["capture"]["snapshots"], json!({ "one": "1", "two": "12" }));
    for (from, to, function) in [("return i", "return -i", "tidy"), ("close()", "", "leave")] {
        workspace.write("public/worker.js", worker.replace(from, to));
        workspace.run(&["replay"]).exits(1).says(function);
    }
}
