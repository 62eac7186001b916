//! Writes out the modules that a development build keeps as text, so that they get hooks like any others.
//!
//! ```js
//! './a.js': function (exports) { eval("exports.a = 1;\n//# sourceURL=webpack:///./a.js"); }
//! './a.js': function (exports) { exports.a = 1; }
//! ```
//!
//! Only an `eval` that is a function's whole body is replaced. There its declarations are the function's own anyway.

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use crate::analysis::{Analysis, BindingKind, Function, Scopes};
use crate::splice::Edits;
use crate::text::{Range, skip_trivia};
use crate::{Error, Goal, Transpiled, on_large_stack, parse};

/// How webpack marks a text as trusted. It returns that text.
const TRUSTED: &str = "__webpack_require__.ts";

/// None if the code has no such `eval`.
pub fn write_out_evals(module: &Transpiled, file: &str, goal: Goal) -> Result<Option<Transpiled>, Error> {
    let source = &module.code;
    let takes_text = |at: usize| {
        let argument = &source[skip_trivia(source, (at + "eval(".len()) as u32) as usize..];
        argument.starts_with(['"', '\'']) || argument.starts_with(TRUSTED)
    };
    if !memchr::memmem::find_iter(source.as_bytes(), "eval(").any(takes_text) {
        return Ok(None);
    }
    on_large_stack(|| {
        let (program, goal) = parse::parse(source, file, goal)?;
        let analysis = Analysis::new(&program, source, goal);
        let mut evals = Evals { source, scopes: &Scopes::new(&analysis), found: Vec::new() };
        program.visit_with(&mut evals);
        let mut edits = Edits::default();
        for function in &analysis.functions {
            let Some(body) = function.call.as_ref().filter(|call| call.has_eval).map(|call| call.body) else {
                continue;
            };
            let Ok(index) = evals.found.binary_search_by_key(&body.start, |(statement, _)| statement.start) else {
                continue;
            };
            let (statement, text) = &evals.found[index];
            if skip_trivia(source, statement.end) >= body.end && means_the_same_in(function, text) {
                edits.replace(*statement, without_links(text));
            }
        }
        let spliced = edits.apply(source, &[], false);
        Ok((spliced.code != *source).then(|| module.followed_by(spliced)))
    })
}

/// Finds the statements that evaluate a literal text, in order.
struct Evals<'a> {
    source: &'a str,
    scopes: &'a Scopes<'a>,
    found: Vec<(Range, String)>,
}

impl Evals<'_> {
    fn text_of(&self, statement: &ExprStmt) -> Option<String> {
        let (callee, mut argument) = call_with_one_argument(&statement.expr)?;
        callee.as_ident().filter(|name| name.sym == "eval" && self.scopes.declared(name).is_none())?;
        if let Some((inner, text)) = call_with_one_argument(argument)
            && Range::of(inner).text(self.source) == TRUSTED
        {
            argument = text;
        }
        Some(argument.as_lit()?.as_str()?.value.as_str()?.to_owned())
    }
}

impl Visit for Evals<'_> {
    noop_visit_type!();

    fn visit_expr_stmt(&mut self, node: &ExprStmt) {
        match self.text_of(node) {
            Some(text) => self.found.push((Range::of(node), text)),
            None => node.visit_children_with(self),
        }
    }
}

fn call_with_one_argument(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let call = expr.as_call()?;
    let [ExprOrSpread { spread: None, expr: argument }] = &call.args[..] else { return None };
    Some((call.callee.as_expr()?, argument))
}

/// Not if the text is no script, makes the function strict, or hides one of its parameters.
fn means_the_same_in(function: &Function, text: &str) -> bool {
    let Some(call) = function.call.as_ref().filter(|call| !call.is_async && !call.is_generator) else { return false };
    let Ok((program, goal)) = parse::parse(text, "", Goal::Script) else { return false };
    let inner = Analysis::new(&program, text, goal);
    let is_stricter = !function.strict && text[..inner.prologue as usize].contains("use strict");
    let hides = |name: &swc_core::atoms::Atom| {
        let kind = inner.top_level(name).map(|binding| binding.kind);
        kind.is_some_and(|kind| function.strict || !matches!(kind, BindingKind::Var | BindingKind::Function))
    };
    !is_stricter && !text.starts_with("#!") && call.names.len() == call.count as usize && !call.names.iter().any(hides)
}

/// The comments at its end that name the text would now name the whole file.
fn without_links(text: &str) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    let is_link = |line: &str| line.starts_with("//# source");
    let end = lines.iter().rposition(|line| !is_link(line) && !matches!(*line, "" | "}")).map_or(0, |last| last + 1);
    let tail = lines.split_off(end);
    lines.extend(tail.into_iter().filter(|line| !is_link(line)));
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written_out(source: &str) -> Option<String> {
        write_out_evals(&Transpiled::unchanged(source.into()), "a.js", Goal::Script).unwrap().map(|it| it.code)
    }

    #[test]
    fn a_module_takes_the_place_of_its_eval() {
        let module =
            r#"m = (e) => { "use strict"; eval(__webpack_require__.ts("{e.a = \"x\";\n//# sourceURL=a\n}")); }"#;
        assert_eq!(written_out(module).unwrap(), "m = (e) => { \"use strict\"; {e.a = \"x\";\n}\n }");
        assert_eq!(written_out("function m(e) { eval('var e // one') }").unwrap(), "function m(e) { var e // one\n }");
    }

    #[test]
    fn an_eval_stays_where_its_text_would_mean_something_else() {
        for body in
            ["eval('var a'); a", "return eval('1')", "eval('let e')", "eval('\"use strict\"')", "eval('return')"]
        {
            assert_eq!(written_out(&format!("function m(e) {{ {body} }}")), None, "{body}");
        }
        assert_eq!(written_out("function m(eval) { eval('1') }"), None);
    }
}
