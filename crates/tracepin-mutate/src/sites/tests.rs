use tracepin_instrument::Goal;
use tracepin_instrument::syntax::with_tree;

/// Each mutated text that this operator gives. All must parse.
fn mutated(source: &str, operator: &str) -> Vec<String> {
    let find = |text: &str| with_tree(text, "a.js", Goal::CommonJs, |program| super::find(program, text)).unwrap();
    let apply = |site: &super::Site| {
        let mut text = source.to_owned();
        text.replace_range(site.range.start as usize..site.range.end as usize, &site.replacement);
        find(&text);
        text
    };
    find(source).iter().filter(|site| site.operator == operator).map(apply).collect()
}

#[test]
fn a_new_operator_keeps_the_grouping() {
    assert_eq!(mutated("x = a && b && c", "logical"), ["x = a && b || c", "x = (a || b) && c"]);
    assert_eq!(mutated("x = a ?? b ?? c", "logical"), ["x = (a ?? b) && c", "x = (a && b) ?? c"]);
    assert_eq!(mutated("x = a | b & c", "bitwise"), ["x = a & (b & c)", "x = a | (b | c)"]);
    assert_eq!(mutated("if (a = b) c", "condition"), ["if ((a = b) || true) c", "if ((a = b) && false) c"]);
    assert_eq!(mutated("return a + b", "return"), ["return void (a + b)"]);
}

#[test]
fn tokens_and_statements_stay_apart() {
    assert_eq!(mutated("x=a+-b", "arithmetic"), ["x=a- -b"]);
    assert_eq!(mutated("return!0", "constant"), ["return false"]);
    assert_eq!(mutated("f()\na || b || c", "logical")[0], "f()\n0, (a || b) && c");
    assert_eq!(mutated("if (a) b(); else c()", "statement"), ["if (a) ; else c()", "if (a) b(); else ;"]);
}

#[test]
fn what_only_makes_a_file_load_is_left_alone() {
    let source = "'use strict'; var a = require('a'); A.prototype.b = function () {}; !function () {}();";
    assert!(["constant", "statement", "negation"].iter().all(|operator| mutated(source, operator).is_empty()));
    assert_eq!(mutated("on(function () {})", "statement"), ["if (false) on(function () {})"]);
}
