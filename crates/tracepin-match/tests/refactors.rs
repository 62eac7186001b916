//! One test for each kind of refactor, and for each way in which a matcher could be fooled.

use tracepin_format::catalog::Catalog;
use tracepin_instrument::{Goal, append, assign_ids, for_node};
use tracepin_match::{Evidence, Given, Map, match_catalogs};

struct Matched {
    recorded: Catalog,
    today: Catalog,
    map: Map,
}

/// `---` separates files.
fn catalog(sources: &str) -> Catalog {
    let mut catalog = Catalog::default();
    for (index, source) in sources.split("---").enumerate() {
        append(&mut catalog, for_node(source, &format!("{index}.js"), Goal::Detect, index, &[]).unwrap().catalog);
    }
    assign_ids(&mut catalog);
    catalog
}

fn matched(before: &str, after: &str) -> Matched {
    let (recorded, today) = (catalog(before), catalog(after));
    let map = match_catalogs(&recorded, &today, &Given::default());
    Matched { recorded, today, map }
}

impl Matched {
    /// For each recorded function in source order, the place of today's.
    fn places(&self) -> Vec<Option<u32>> {
        self.map.functions.iter().map(|found| found.map(|found| found.today)).collect()
    }

    #[track_caller]
    fn function(&self, id: &str) -> Option<&str> {
        let found = self.map.functions[self.recorded.functions.iter().position(|f| f.id == id).expect(id)]?;
        Some(&self.today.functions[found.today as usize].id)
    }

    #[track_caller]
    fn variable(&self, id: &str) -> Option<&str> {
        let found = self.map.variables[self.recorded.variables.iter().position(|v| v.id == id).expect(id)]?;
        Some(&self.today.variables[found.today as usize].id)
    }
}

#[test]
fn reformatted() {
    let matched = matched("function a(x) { return x + 1 }", "\nfunction a( x ){\n return x+1; }");
    assert_eq!(matched.map.functions[0].unwrap().evidence, Evidence::Unchanged);
}

#[test]
fn renamed_and_reordered() {
    let matched = matched(
        "let total = 0; function add(n) { total += n } function read() { return total }",
        "let sum = 0; function current() { return sum } function increase(by) { sum += by }",
    );
    assert_eq!((matched.places(), matched.variable("total")), (vec![Some(1), Some(0)], Some("sum")));
}

#[test]
fn renamed_and_edited() {
    let matched = matched(
        "function price(o) { return o.count * o.unit + o.shipping - o.discount }",
        "function cost(o) { const net = o.count * o.unit - o.discount; return net + o.shipping }",
    );
    assert_eq!(matched.function("price"), Some("cost"));
}

#[test]
fn minified_again_with_the_same_names_in_another_order() {
    let program = |[a, b, c, d]: [&str; 4]| {
        format!(
            "let {a} = 0, {b} = 0; function {c}() {{ return {a} }} function {d}() {{ return {b} }}
             o.one = () => {c}() + {a}++; o.two = () => {d}() * {b}--; o.three = () => [{a}, {d}]"
        )
    };
    let matched = matched(&program(["e", "t", "n", "r"]), &program(["t", "e", "r", "n"]));
    assert_eq!((matched.function("n"), matched.variable("e")), (Some("r"), Some("t")));
}

#[test]
fn minified_again_with_only_two_names_swapped() {
    let program = |[a, b]: [&str; 2]| {
        let steady: String = (0..40).map(|n| format!("let v{n}; function f{n}() {{ return v{n}.key{n} }}")).collect();
        format!("{steady} let {a} = 0, {b} = 0; o.one = () => {a}++; o.two = () => {b}--; o.three = () => [{a}]")
    };
    assert_eq!(matched(&program(["Ca", "Ra"]), &program(["Ra", "Ca"])).variable("Ca"), Some("Ra"));
}

#[test]
fn closure_variable_renamed_in_an_edited_closure() {
    let matched = matched(
        "function make(size) { var recent = []; return function (v) { recent.push(v); return recent.length > size } }",
        "function make(most) { const seen = []; return (v) => most < seen.push(v) }",
    );
    assert_eq!(matched.function("make>return"), Some("make>return"));
    assert_eq!(
        (matched.variable("make:recent"), matched.variable("make:size")),
        (Some("make:seen"), Some("make:most"))
    );
}

#[test]
fn prototype_to_class_and_self_to_this() {
    let matched = matched(
        "function Cart() { this.n = 0 }
         Cart.prototype.fill = function (xs) { var self = this; xs.forEach(function (x) { self.n += x }) }",
        "class Cart { constructor() { this.n = 0 } fill(xs) { xs.forEach((x) => { this.n += x }) } }",
    );
    assert_eq!(matched.places(), [Some(0), Some(1), Some(2)]);
    assert_eq!(matched.variable("Cart.fill:self"), Some("Cart.fill:this"));
}

#[test]
fn static_and_instance_methods_of_one_name() {
    let matched = matched(
        "function P() {} P.parse = function (t) { return new P().parse(t) };
         P.prototype.parse = function (t) { if (t === void 0) t = ''; return t.trim().split(',') }",
        "class P { parse(t = '') { return t.trim().split(',') } static parse(t) { const p = new P(); return p.parse(t) } }",
    );
    assert_eq!(matched.places(), [Some(0), Some(2), Some(1)]);
}

#[test]
fn wrappers_to_files_with_namesakes() {
    let (first, second) = ("let id = 0; function next() { return id++ }", "let id = 0; function skip() { id += 2 }");
    let matched = matched(
        &format!("(() => {{ {first} }})(); (() => {{ {second} }})()"),
        &format!("{second}; export {{}} --- {first}; export {{}}"),
    );
    assert_eq!((matched.variable("id"), matched.variable("id~2")), (Some("id~2"), Some("id")));
}

#[test]
fn global_to_module_variable() {
    let matched = matched(
        "var order = []; function add(x) { order.push(x) }",
        "const order = []; export const add = (x) => void order.push(x)",
    );
    assert_eq!(matched.variable("window.order"), Some("order"));
}

#[test]
fn collisions_that_a_bundler_renamed() {
    let (first, second) = ("(v) => Math.min(v, 1)", "(v) => Math.max(v, 0)");
    let matched = matched(
        &format!("const clamp = {first}, clamp2 = {second}"),
        &format!("export const clamp = {second} --- export const clamp = {first}"),
    );
    assert_eq!(matched.places(), [Some(1), Some(0)]);
}

#[test]
fn callback_extracted() {
    let matched = matched(
        "function top(xs) { return xs.sort((a, b) => b.n - a.n) }",
        "function byCount(x, y) { return y.n - x.n } function top(xs) { return xs.sort(byCount) }",
    );
    assert_eq!(matched.function("top>sort"), Some("byCount"));
}

#[test]
fn a_compiled_loop_body_back_in_its_loop() {
    let matched = matched(
        "function f(o) { var _loop = function (k) { var old = o[k]; o[k] = function (x) { return old.call(o, x.a + x.b) } };
           for (var k in o) _loop(k) }",
        "function f(o) { for (const k in o) { const old = o[k]; o[k] = ({ a, b }) => old.call(o, a + b) } }",
    );
    assert_eq!((matched.places(), matched.variable("f>_loop:old")), (vec![Some(0), None, Some(1)], Some("f:old")));
}

#[test]
fn an_anonymous_twin_keeps_its_place_when_edited() {
    let program = |first: &str| format!("function f(p) {{ p.then(() => {first}); p.then(() => 2); p.then(() => 2) }}");
    for (before, after) in [("1", "2"), ("2", "{ throw Error() }")] {
        assert_eq!(matched(&program(before), &program(after)).places(), [0, 1, 2, 3].map(Some));
    }
}

#[test]
fn twins_that_change_places_follow_the_code_around_them() {
    let other_calls = ("db.ready.then(() => f(db))", "db.open().then(() => f(db))");
    let same_call = ("db.rows.all.each(() => f(db)).draw()", "db.rows.all.each(() => f(db)).save()");
    for (first, second) in [other_calls, same_call] {
        let before = format!("function f(db) {{ return !db.isOpen ? {first} : {second} }}");
        let after = format!("function f(db) {{ return db.isOpen ? {second} : {first} }}");
        assert_eq!(matched(&before, &after).places(), [0, 2, 1].map(Some), "{first}");
    }
}

#[test]
fn an_inlined_function_is_not_paired_with_a_new_helper() {
    let matched = matched(
        "function isEmpty(o) { return !Object.keys(o).length } function f(o) { return isEmpty(o) ? 0 : o.n * 2 }",
        "function double(n) { return n * 2 } function f(o) { return Object.keys(o).length ? double(o.n) : 0 }",
    );
    assert_eq!(matched.function("isEmpty"), None);
}

#[test]
fn a_removed_callback_is_not_paired_with_a_new_one() {
    let matched = matched(
        "function f(xs) { return xs.map((x) => x.price).join() }",
        "function f(xs) { let s = ''; for (const x of xs) s += x.price; return [s].map((t) => t.trim())[0] }",
    );
    assert_eq!(matched.function("f>map"), None);
}

#[test]
fn names_beat_a_wrong_helper_and_swapped_variables() {
    let program =
        |call: &str| format!("let low = 0, high = 0; const min = () => low, max = () => high; const f = () => {call}");
    let matched = matched(&program("min(low - high)"), &program("max(high - low)"));
    assert_eq!((matched.function("min"), matched.variable("low")), (Some("min"), Some("low")));
}

#[test]
fn names_beat_swapped_bodies() {
    let matched =
        matched("const inc = (n) => n + 1, dec = (n) => n - 1", "const inc = (n) => n - 1, dec = (n) => n + 1");
    assert_eq!(matched.places(), [Some(0), Some(1)]);
}

#[test]
fn equal_candidates_are_listed_and_can_be_settled() {
    let matched = matched("const old = (n) => n + 1", "const one = (n) => n + 1, two = (n) => n + 1");
    assert_eq!((matched.places(), &matched.map.ambiguous), (vec![None], &vec![(0, vec![0, 1])]));
    let map = match_catalogs(&matched.recorded, &matched.today, &Given { functions: vec![(0, 1)], variables: vec![] });
    assert_eq!((map.functions[0].unwrap().today, map.variables[0].unwrap().today, map.ambiguous.len()), (1, 1, 0));
}

#[test]
fn a_method_that_is_renamed_and_edited_is_found_by_its_callers() {
    let before = "function List() {}
        List.prototype._count = function () { var self = this; self.model.count(function (n) { self.view.show(n) }) };
        List.prototype.add = function () { this._count() };";
    let after = "class List { add() { this.refresh() } refresh() { this.model.size((n) => this.view.show(n, 0)) } }";
    assert_eq!(matched(before, after).function("List._count"), Some("List.refresh"));
    let unrelated = "class List { add() { this.log() } log() { console.info('added') } }";
    assert_eq!(matched(before, unrelated).function("List._count"), None);
}

#[test]
fn edited_and_moved_behind_a_comma() {
    let matched = matched(
        "function gate(wait) { open(); return function (then) { if (ready) then(); else wait(then); }; }",
        "function gate(wait) { return open(), function (then) { ready ? then() : wait(then); }; }",
    );
    assert_eq!(matched.places(), [Some(0), Some(1)]);
}
