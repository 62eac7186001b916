//! Tells the hooks when a function is entered and how it ends.
//!
//! ```js
//! function f(a) { return g(a); }
//! function f(a) { var call = T.e(7) && T.c(7, this, arguments), result, threw;
//!   try { return result = (0, g(a)); result = void 0 }
//!   catch (error) { threw = 1; throw result = error } finally { call && T.x(call, result, threw) } }
//! ```
//!
//! The hooks go inside the body, so the function keeps its identity, `name`, `length` and hoisting.

use tracepin_format::catalog::FunctionKind;

use super::Rewrite;
use crate::analysis::{Call, Function};
use crate::text::{Range, find_token};

/// For a page or a standalone file. A body that `try` would change is only counted.
/// `optional` allows for hooks that are not there yet.
pub fn light(rewrite: &mut Rewrite, first: u32, optional: bool) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    let mut asm_end = 0;
    for (index, function) in analysis.functions.iter().enumerate() {
        let Some(call) = &function.call else { continue };
        if call.asm {
            asm_end = call.end;
        }
        // Inside `with`, a Proxy would see the hooks being looked up.
        if function.in_with || function.text.start < asm_end {
            continue;
        }
        let number = first + index as u32;
        let count = if optional { format!("{hooks}.e&&{hooks}.e({number})") } else { format!("{hooks}.e({number})") };
        let enter = format!("{count}&&{hooks}.c({number},{},{})", receiver(function, call), arguments(function, call));
        if call.clashes || call.has_with {
            open_body(rewrite, call, &format!("{count};"), "");
        } else {
            guard(rewrite, call, &enter, "");
        }
    }
}

/// For carving, which needs the arguments before any default is computed, and the moment at which
/// an async function first returns. Such a function moves into an inner one:
///
/// ```js
/// async function f({ a }) { … }
/// function f($0) { return T.w(7, scope, this, arguments, new.target, async ({ a }) => { … }) }
/// ```
pub fn carve(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for (number, function) in analysis.functions.iter().enumerate() {
        let mark = end_mark(rewrite, function, number);
        let Some(call) = &function.call else { continue };
        let scope = rewrite.scope_at(function.outer, function.text.start);
        let target = if function.kind == FunctionKind::Arrow { "void 0" } else { "new.target" };
        let head = format!("{number},{scope},{}", receiver(function, call));
        if !(call.clashes || call.is_async || call.is_generator || call.names.len() as u32 != call.count) {
            let enter = format!("{hooks}.e({number})&&{hooks}.c({head},{},{target})", arguments(function, call));
            guard(rewrite, call, &enter, &mark);
            continue;
        }
        let length = if function.kind == FunctionKind::Setter { 1 } else { call.length };
        let params: String = (0..length).map(|position| format!("$$p{position},")).collect();
        open_body(rewrite, call, "", "");
        if function.kind == FunctionKind::Arrow {
            let before = format!("({params}...$$)=>{{return {hooks}.w({head},[{params}...$$],void 0,");
            rewrite.edits.wrap_innermost(function.text, before, format!(",{}){mark}}}", call.levels));
            continue;
        }
        for (present, word) in [(call.is_async, "async"), (call.is_generator, "*")] {
            if let Some(token) = find_token(rewrite.source, call.modifiers, word).filter(|_| present) {
                rewrite.edits.replace(token, " ");
            }
        }
        let strict = if function.strict { "'use strict';" } else { "" };
        let asynchronous = if call.is_async { "async " } else { "" };
        let (open, close) = match (call.is_generator, function.kind) {
            (false, _) => (asynchronous.to_owned(), ""),
            // Only a method may use `super`.
            (true, FunctionKind::Method) => {
                let above = format!("{hooks}.above($$k=>super[$$k],($$k,$$v)=>{{super[$$k]=$$v}})");
                (format!("{{__proto__:{above},{asynchronous}*$$"), "}.$$")
            }
            (true, _) => (format!("{asynchronous}function*"), ""),
        };
        let params = params.trim_end_matches(',');
        let before = format!("({params}){{{strict}return {hooks}.w({head},arguments,{target},{open}");
        let after = format!("{close},{}){mark}}}", call.levels);
        rewrite.edits.wrap(Range::new(call.params.start, call.end), before, after);
        if !call.is_generator {
            rewrite.edits.wrap(call.params, "", "=>");
        }
    }
}

/// For replay, which only counts steps and notices calls to the functions that were passed in.
/// Comments mark each function's text, so that a closure can be made without running its owner.
pub fn replay(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for (number, function) in analysis.functions.iter().enumerate() {
        let mark = end_mark(rewrite, function, number);
        let strict = if function.strict { "!" } else { "" };
        let (range, head) = match (&function.call, function.kind) {
            (
                Some(call),
                FunctionKind::Function | FunctionKind::Method | FunctionKind::Getter | FunctionKind::Setter,
            ) => (Range::new(call.params.start, call.end), heading(function, call)),
            _ => (function.text, String::new()),
        };
        rewrite.edits.wrap_innermost(range, format!("/*<{number}{strict}:{head} */"), "");
        if let Some(call) = &function.call {
            let scope = rewrite.scope_at(function.outer, function.text.start);
            let given = all_arguments(rewrite, function, call);
            open_body(rewrite, call, &format!("{hooks}.e({number},{scope})&&{hooks}.a({given});"), &mark);
        }
    }
}

/// All that a call was given, as one or two lists; nothing for an arrow whose parameters take their values apart.
///
/// `(a) => …` becomes `(a, ...$$a) => …`, which has the same `length`.
fn all_arguments(rewrite: &mut Rewrite, function: &Function, call: &Call) -> String {
    if function.kind != FunctionKind::Arrow {
        return "arguments".into();
    }
    let start = function.text.start;
    let before_body = &rewrite.source[start as usize..call.body.start as usize];
    let head = before_body.split("=>").next().unwrap_or_default().trim_end();
    // A function with a rest parameter may have no directive, and a comment could hold any bracket.
    if call.names.len() as u32 != call.count || before_body.contains(['/', '\'', '"']) {
        return String::new();
    }
    let end = start + head.len() as u32;
    match head.strip_suffix(')') {
        Some(list) => {
            let comma = if list.trim_end().ends_with(['(', ',']) { "" } else { "," };
            rewrite.edits.replace(Range::new(end - 1, end), format!("{comma}...$$a)"));
        }
        None => {
            let name = head.rsplit(char::is_whitespace).next().unwrap_or(head);
            rewrite.edits.replace(Range::new(end - name.len() as u32, end), format!("({name},...$$a)"));
        }
    }
    // A spread would run the app's own iterator of arrays, if it has one.
    format!("{},$$a", arguments(function, call))
}

/// For state replays, which only note the functions that ran, and tell which one is handed to the host.
pub fn entries(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for (number, function) in analysis.functions.iter().enumerate() {
        let mark = end_mark(rewrite, function, number);
        if let Some(call) = &function.call {
            open_body(rewrite, call, &format!("{hooks}.e({number});"), &mark);
        }
    }
}

/// What stands before the parameters when the function is written alone. A method needs a literal around it.
fn heading(function: &Function, call: &Call) -> String {
    let (asynchronous, star) = (if call.is_async { "async " } else { "" }, if call.is_generator { "*" } else { "" });
    match &function.form {
        _ if function.kind != FunctionKind::Function => format!("{{{asynchronous}{star}method"),
        crate::analysis::Form::Expression { own: Some(name), .. } => format!("{asynchronous}function{star} {name}"),
        _ => format!("{asynchronous}function{star}"),
    }
}

/// The comment by which `toString` tells a function's number. A class gets it here, the rest with their body.
fn end_mark(rewrite: &mut Rewrite, function: &Function, number: usize) -> String {
    let mark = format!("/*>{}.{number}*/", rewrite.hooks);
    if matches!(function.kind, FunctionKind::Class | FunctionKind::Constructor) {
        rewrite.edits.wrap(Range::new(function.text.start, function.text.end - 1), "", mark);
        return String::new();
    }
    mark
}

fn receiver(function: &Function, call: &Call) -> &'static str {
    if function.kind == FunctionKind::Arrow || call.derived { "void 0" } else { "this" }
}

fn arguments(function: &Function, call: &Call) -> String {
    match function.kind {
        FunctionKind::Arrow => {
            format!("[{}]", call.names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(","))
        }
        _ => "arguments".into(),
    }
}

/// Puts statements around a body, which becomes a block if it was an expression.
fn open_body(rewrite: &mut Rewrite, call: &Call, before: &str, after: &str) {
    if call.concise {
        rewrite.edits.wrap(call.body, format!("{{{before}"), format!("{after}}}"));
        rewrite.concise.push(call.body);
    } else {
        rewrite.edits.wrap(call.body, format!(";{before}"), after);
    }
}

fn guard(rewrite: &mut Rewrite, call: &Call, enter: &str, mark: &str) {
    let t = rewrite.hooks;
    // The last assignment undoes a `return` that a `finally` block broke out of.
    let after =
        format!(";{t}r=void 0}}catch({t}e){{{t}t=1;throw {t}r={t}e}}finally{{{t}c&&{t}.x({t}c,{t}r,{t}t)}}{mark}");
    open_body(rewrite, call, &format!("var {t}c={enter},{t}r,{t}t;try{{"), &after);
    if call.concise {
        rewrite.results.push(call.body);
    }
    for &(statement, operand) in &call.returns {
        match operand {
            Some(operand) => rewrite.results.push(operand),
            None => rewrite.edits.wrap(statement, format!("{{{t}r=void 0;"), "}"),
        }
    }
}

/// Writes the `return` of each arrow that became a block, and notes each result. It is a pass of
/// its own because what a scope needs must go between a body's start and its `return`.
pub fn results(rewrite: &mut Rewrite) {
    for body in std::mem::take(&mut rewrite.concise) {
        rewrite.edits.wrap(body, "return(", ")");
    }
    for result in std::mem::take(&mut rewrite.results) {
        // The comma keeps an anonymous function from taking the variable's name.
        rewrite.edits.wrap(result, format!("{}r=(0,", rewrite.hooks), ")");
    }
}
