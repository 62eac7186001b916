use tracepin_instrument::{Goal, assign_ids, for_node};

use super::*;

/// Looks at the edits between two scripts.
fn with_edits<T>(recorded: &str, today: &str, look: impl FnOnce(&mut Edits) -> T) -> T {
    let sources = [recorded, today];
    let units = sources.map(|source| {
        let mut unit = for_node(source, "app.js", Goal::Script, 0, &[]).unwrap();
        assign_ids(&mut unit.catalog);
        unit
    });
    let [old, new] = [0, 1].map(|side| {
        let spans = units[side].tables.functions.iter().map(|&(start, end, _)| (start, end)).collect();
        let file = File {
            name: "app.js",
            source: sources[side],
            goal: Goal::Script,
            is_bundle: true,
            first_function: 0,
            spans,
        };
        Code { catalog: &units[side].catalog, files: vec![file] }
    });
    let map = tracepin_match::match_catalogs(old.catalog, new.catalog, &Default::default());
    look(&mut Edits::of(&old, &new, map).unwrap())
}

fn edit_of(recorded: &str, today: &str) -> Edit {
    with_edits(&format!("function f{recorded}"), &format!("function f{today}"), |edits| edits.of_recorded(0))
}

#[test]
fn a_small_bug_is_no_new_form() {
    let recorded = "(a, b) { if (a.size > 1) a.total += b; a.save(); return a.name + 'x'; }";
    for (from, to) in [(">", "<="), ("1", "2"), ("(a.size > 1)", "(!(a.size > 1))"), ("a.save();", ""), ("'x'", "'y'")]
    {
        assert_eq!(edit_of(recorded, &recorded.replacen(from, to, 1)), Edit::Values, "{from}");
    }
    assert_eq!(edit_of("(a, b) { return a - b; }", "(a, b) { return b - a; }"), Edit::Values);
    assert_eq!(edit_of("(a) { return a.b; }", "(a) { a.b; }"), Edit::Values);
}

#[test]
fn layout_and_local_names_are_no_edit() {
    assert_eq!(edit_of("(a,b){var c=a.x;return c+b}", "(b, a) { const sum = b.x; return sum + a; }"), Edit::None);
}

#[test]
fn other_names_and_another_order_are_a_new_form() {
    assert_eq!(edit_of("(a) { $(a).remove(); }", "(a) { a.remove(); }"), Edit::Form);
    assert_eq!(edit_of("(a) { a.x = 1; a.y = 2; }", "(a) { a.y = 2; a.x = 1; }"), Edit::Form);
    assert_eq!(edit_of("(a) { a.html = '<br/>'; }", "(a) { a.html = '<br>'; }"), Edit::Form);
}

#[test]
fn signatures_are_told_apart() {
    let recorded = "(a, b) { show(a - b); }";
    for today in ["({ a, b }) { show(a - b); }", "(b, a) { show(a - b); }", "(a, b) { return show(a - b); }"] {
        assert_eq!(edit_of(recorded, today), Edit::Signature, "{today}");
    }
}

#[test]
fn a_statement_that_moved_is_a_new_form() {
    let recorded = "function draw(row) { row.title = 1; row.addEventListener('click', pick); }";
    let dropped = "function draw(row) { row.title = 1; }";
    assert_eq!(with_edits(recorded, dropped, |edits| edits.of_recorded(0)), Edit::Values);
    let moved = format!("{dropped} list.addEventListener('click', pick);");
    assert_eq!(with_edits(recorded, &moved, |edits| edits.of_recorded(0)), Edit::Form);
}

#[test]
fn renames_and_moves_are_guessed() {
    let recorded = "var ballX = 0; function Cart() { this.t = 0; } function add(cart) { cart.t += ballX; }";
    let today = "var ball = { x: 0 }; class Cart { total = 0; } function add(c) { c.total += ball.x; }";
    let guesses = with_edits(recorded, today, |edits| edits.guesses());
    assert_eq!(guesses["t"], ["total"]);
    assert!(guesses["ballX"].contains(&"ball.x".into()));
}

#[test]
fn a_known_rename_hides_no_other_edit() {
    let renames = BTreeMap::from([("t".to_owned(), "total".to_owned())]);
    let edit = |today: &str| {
        with_edits("function add(cart) { cart.t += 1; }", today, |edits| {
            edits.take_renames(&renames);
            edits.of_recorded(0)
        })
    };
    assert_eq!(edit("function add(cart) { cart.total += 1; }"), Edit::Renamed);
    assert_eq!(edit("function add(cart) { cart.total = 1; }"), Edit::Values);
}
