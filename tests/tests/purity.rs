//! What `stub-pure` takes for pure, and the kind of reason that it gives for the rest.

use tracepin_tests::Workspace;

/// Why `f` is not pure, or `pure`, in a program whose first file is the bundle.
fn kind_in(sources: &[(&str, &str)]) -> String {
    let run = Workspace::with(sources).run(&["stub-pure", "--bundle", sources[0].0, "--symbol=f", "--json"]);
    let function = &run.json()["functions"][0];
    assert_eq!(function["pure"], function["kind"].is_null());
    function["kind"].as_str().unwrap_or("pure").into()
}

fn assert_all(programs: &[(&str, &str)]) {
    let found = programs.iter().map(|(kind, source)| (kind_in(&[("app.js", source)]), kind, source));
    let wrong: Vec<_> = found.filter(|(found, kind, _)| found != **kind).collect();
    assert!(wrong.is_empty(), "found, expected and program: {wrong:#?}");
}

#[test]
fn purity_follows_calls_and_constants() {
    let programs = [
        "function f(a) { return a < 2 ? 1 : a * f(a - 1) }",
        "var K = Math.PI / 180; function g(a) { return a * K } const f = (a) => g(a) + 1",
        "(function (undefined) { var K; K = 2; function f(a) { return a === undefined ? K : a } })()",
        "const T = { a: 1, b: 2 }; function f(k) { return k in T ? T[k] : Object.keys(T).length }",
        "const T = Object.freeze([{ n: 1 }]); function f(i) { return T[i].n }",
        "const S = new Set(['a']); function f(k) { return S.has(k) }",
        "var R = /a/g; function f(s) { return s.replace(R, function (m) { return m + m }) }",
        "function f(list) { var out = []; list.forEach((x) => out.push(x)); return out.sort((a, b) => a - b) }",
        "function f(list) { return list.reduce((seen, x) => { seen[x] = 1; return seen }, {}) }",
        "function f(a, b) { a = Object.assign({}, a, b); return [...b.list].reverse() }",
        "var V = {}; V.dot = function (a) { return a.x * a.x }; function f(a) { return V.dot(a) }",
        "var own = Object.prototype.hasOwnProperty; function f(o, k) { return own.call(o, k) }",
        "class M { static twice(a) { return 2 * a } } function f(a) { return M.twice(a) }",
        "function f(a) { if (!a) throw new RangeError('none'); var Math = a; return Math }",
    ];
    assert_all(&programs.map(|program| ("pure", program)));
}

#[test]
fn purity_ends_at_each_kind_of_effect() {
    assert_all(&[
        ("randomness", "var r = Math.random; function g() { return r() } function f() { return g() }"),
        ("randomness", "const SEED = Math.random(); function f(a) { return a + SEED }"),
        ("clock", "function f(a = Date.now()) { return a }"),
        ("clock", "function f() { return new Date() }"),
        ("clock", "function f() { return window.performance.now() }"),
        ("host", "function f(a) { console.log(a); return a }"),
        ("host", "function f(element) { return element.offsetWidth }"),
        ("host", "function f(n) { return n.toLocaleString() }"),
        ("writes-state", "var n = 0; function f() { return ++n }"),
        ("writes-state", "const seen = []; function f(a) { return seen.push(a) }"),
        ("writes-state", "var memo = {}; function f(a) { return memo[a] || (memo[a] = a * 2) }"),
        ("writes-argument", "function f(list) { return list.sort() }"),
        ("writes-argument", "function f(o) { var p = {}; p = o; p.x = 1 }"),
        ("writes-argument", "function f(o) { var copy = [...o]; copy[0].x = 1; return copy }"),
        ("writes-argument", "function f(o) { [o.x] = [1] }"),
        ("writes-argument", "function f(o) { delete o.x }"),
        ("writes-argument", "function f(o) { return Object.assign(o, { x: 1 }) }"),
        ("writes-argument", "function f(list) { list.forEach((item) => { item.x++ }) }"),
        ("writes-argument", "function f(buffer) { new Uint8Array(buffer)[0] = 1 }"),
        ("writes-argument", "function f(list) { return list.reduce((a, b) => { a.n++; return b }, {}) }"),
        ("receiver", "function f() { return this.x }"),
        ("receiver", "function f(x) { this.list.push(this.x = x) }"),
        ("receiver", "class V { shake() { return Math.random() } } function f() { return new V() }"),
    ]);
}

#[test]
fn purity_ends_at_whatever_may_change() {
    let programs = [
        "let k = 1; function set() { k = 2 } function f() { return k }",
        "var k = 1; if (location.hash) k = 2; function f() { return k }",
        "for (var k = 0; k < 2; k++); function f() { return k }",
        "const T = { n: 1 }; function g() { T.n++ } function f() { return T.n }",
        "const T = { n: 1 }, U = T; function g() { U.n++ } function f() { return T.n }",
        "const T = { n: 1 }; function g() { var u = T; u.n++ } function f() { return T.n }",
        "const T = { n: 1 }; register(T); function f() { return T.n }",
        "const T = { n: 1 }, All = { T }; function g(k) { All[k].n++ } function f() { return T.n }",
        "const T = { n: 1 }, All = { T }; function g() { All.T.n++ } function f() { return T.n }",
        "const T = [{ n: 1 }]; function g() { for (const row of T) row.n++ } function f() { return T[0].n }",
        "const T = [1]; function g() { T.forEach((x, i, all) => all.pop()) } function f() { return T[0] }",
        "const T = new Map(); function g() { T.set(1, 2) } function f(k) { return T.get(k) }",
        "const C = { n: 0, up() { this.n++ } }; function f() { return C.n }",
        "var R = /a/g; function f(s) { return R.test(s) }",
        "var k = 1; function g() { window.k = 2 } function f() { return k }",
        "var k = 1; (function (root) { root.k = 2 })(this); function f() { return k }",
        "var k = 1; function g(code) { eval(code) } function f() { return k }",
        "var A = { g() { return 1 } }; function swap() { A.g = Date.now } function f() { return A.g() }",
        "var A = { g() { return 1 } }; extend(A, options); function f() { return A.g() }",
        "function g() { return 1 } function swap() { g = Date.now } function f() { return g() }",
        "export const T = { n: 1 }; export function f() { return T.n }",
    ];
    assert_all(&programs.map(|program| ("reads-state", program)));
}

#[test]
fn purity_is_never_assumed() {
    let programs = [
        "function f(g) { return g() }",
        "function f(list, g) { return list.map(g) }",
        "function f(model) { return model.get('x') }",
        "function f($list) { return $list.find('a') }",
        "function f(o, k) { return o[k]() }",
        "function f() { var n = 0; return () => n++ }",
        "function f() { var n = 0; function next() { return n++ } return { next } }",
        "function f() { var M = Math; return M.random() }",
        "function f(k) { return Math[k]() }",
        "async function f(a) { return a }",
        "function f() { return Symbol() }",
        "function g() { Math.round = Math.random } function f(a) { return Math.round(a) }",
        "String.prototype.trim = function () { alert(1) }; function f(s) { return s.trim() }",
        "Object.assign(Math, fixes); function f(a) { return Math.round(a) }",
        "for (var k in fixes) String.prototype[k] = fixes[k]; function f(s) { return s.trim() }",
        "function f(a) { return a } f = wrap(f)",
        "(function (k) { function f() { return k } })(Date.now())",
    ];
    assert_all(&programs.map(|program| ("unknown", program)));
}

#[test]
fn purity_crosses_files() {
    let main = (
        "app.js",
        "import { g, T } from './all.js'; import * as all from './all.js'; const f = (a) => g(T[a]) + all.g(a)",
    );
    let (all, leaf) = (("all.js", "export * from './leaf.js'"), "export const T = [1]; export const g = (a) => a;");
    assert_eq!(kind_in(&[main, all, ("leaf.js", leaf)]), "pure");
    let writer = ("all.js", "export * from './leaf.js'; import { T as U } from './leaf.js'; onclick = () => U.pop()");
    assert_eq!(kind_in(&[main, writer, ("leaf.js", leaf)]), "reads-state");

    let main = ("app.js", "const { g } = require('./leaf.js'); function f(a) { return g(a) }");
    assert_eq!(kind_in(&[main, ("leaf.js", "function g(a) { return a } module.exports = { g }")]), "pure");
    assert_eq!(kind_in(&[main, ("leaf.js", "exports.g = () => Date.now()")]), "clock");
}

#[test]
fn purity_heeds_the_rest_of_the_page() {
    let with = |html: &str| {
        let page = format!("<script src=app.js></script>{html}");
        kind_in(&[("app.js", "var rate = 1; function f(a) { return a * rate }"), ("index.html", &page)])
    };
    assert_eq!(with(""), "pure");
    assert_eq!(with("<script>rate = 2</script>"), "reads-state");
    assert_eq!(with("<button onclick='rate++'>"), "reads-state");
}

#[test]
fn a_global_may_be_replaced_through_a_built_in() {
    let app = |write| format!("var K = 2; function f(a) {{ return a * K }} {write}");
    assert_all(&[
        ("pure", &app("Object.assign(window, { other: 5 })")),
        ("reads-state", &app("Object.assign(window, { K: 5 })")),
        ("reads-state", &app("Object.defineProperty(globalThis, 'K', { value: 5 })")),
    ]);
}
