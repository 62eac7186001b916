//! Sends the app's way to the host through the membrane.
//!
//! ```js
//! document.title = typeof ga;  alert(this);          x ** y
//! T.s.document.title = typeof T.q.ga;  (0, T.s.alert)(T.t(this));  T.p(x, y)
//! ```
//!
//! Every name that the file does not declare is looked up at run time, since it may be the host's or
//! another script's. `T.s` throws for a missing name, `T.q` does not, and `T.z` is `T.s` in strict code.

use super::Rewrite;
use crate::Goal;
use crate::analysis::{Analysis, Binding, BindingKind, Form, Reference, Role};
use crate::text::{Range, find_token, quote, skip_trivia};

/// Pure ECMAScript that every supported engine has. The clock and locale inside them are patched at run time.
const LANGUAGE: &str = "AggregateError Array ArrayBuffer Atomics BigInt BigInt64Array BigUint64Array Boolean DataView \
    Date Error EvalError FinalizationRegistry Float32Array Float64Array Function Infinity Int16Array Int32Array \
    Int8Array JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Set String Symbol \
    SyntaxError TypeError URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet \
    arguments decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval isFinite isNaN parseFloat \
    parseInt undefined unescape";

/// Properties of `window` that a top-level `var` of the same name does not replace.
const KEPT_BY_VAR: &str = "caches closed console cookieStore crypto customElements document frameElement history \
    indexedDB isSecureContext localStorage location name navigator performance screen self sessionStorage \
    speechSynthesis status top trustedTypes window";

/// Lets a hook read the variables that a direct `eval` can.
pub const PEEK: &str = "$$code=>eval($$code)";

/// `new T.t(this).View()` would construct `T.t`.
pub fn brackets(rewrite: &mut Rewrite) {
    for &callee in &rewrite.analysis.constructed {
        rewrite.edits.wrap(callee, "(", ")");
    }
}

/// `var name = …` assigns to the host's property. This hook does not return its operand, so it must be the outermost.
pub fn kept_by_var(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for binding in analysis.bindings.iter().filter(|binding| is_kept_by_var(binding)) {
        if let Some(init) = binding.init {
            rewrite.edits.wrap(init, format!("{hooks}.keep({},", quote(&binding.name)), ")");
        }
    }
}

pub fn apply(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    let language: rustc_hash::FxHashSet<&str> = LANGUAGE.split(' ').collect();
    let is_global = |reference: &&Reference| match reference.binding {
        Some(binding) => is_kept_by_var(&analysis.bindings[binding]),
        None => !language.contains(reference.name.as_str()),
    };
    let globals: Vec<&Reference> = analysis.references.iter().filter(is_global).collect();
    for reference in globals.iter().filter(|reference| !reference.in_with) {
        let scope = match reference.role {
            Role::Typeof => "q",
            Role::Write(_) if reference.strict => "z",
            _ => "s",
        };
        redirect(rewrite, reference);
        let holder = match &reference.name {
            name if may_be_evaluated(analysis, reference) => {
                let local = format!("{{get {name}(){{return {name}}},set {name}($$){{{name}=$$}}}}");
                format!("({hooks}.either({},{local},{hooks}.{scope})).", quote(name))
            }
            _ => format!("{hooks}.{scope}."),
        };
        rewrite.edits.wrap(reference.range, holder, "");
    }
    keep_names(rewrite, &globals);
    // Only the run can tell what a name inside `with` means, so the membrane becomes the outermost object.
    for &(statement, scope) in &analysis.withs {
        let is_inside = |range: Range| (statement.start..statement.end).contains(&range.start);
        let inside = globals.iter().filter(|reference| is_inside(reference.range));
        let names: Vec<String> = inside.map(|reference| quote(&reference.name)).collect();
        let mut outermost = format!("with({hooks}.d([{}]))", names.join(","));
        if analysis.evals.iter().any(|eval| eval.in_with && is_inside(eval.text)) {
            let locals = quote(&analysis.local_names(scope).join(" "));
            outermost = format!("with({hooks}.aroundWith({locals},{PEEK})){outermost}");
        }
        rewrite.edits.wrap(statement, outermost, "");
    }
    for &range in &analysis.global_this {
        rewrite.edits.wrap(range, format!("{hooks}.t("), ")");
    }
    for &(whole, gap) in &analysis.powers {
        rewrite.edits.wrap(whole, format!("{hooks}.p("), ")");
        rewrite.edits.replace(find_token(rewrite.source, gap, "**").unwrap_or(gap), ",");
    }
}

/// `eval(text)` becomes `eval(T.code(text, "a b"))`, with the local names. `(0, eval)` becomes `(0, T.indirect(eval))`.
pub fn evals(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for eval in analysis.evals.iter().filter(|eval| !eval.in_with) {
        let locals = analysis.local_names(eval.scope);
        let hook = if eval.strict { "strictCode" } else { "code" };
        if !locals.contains(&"eval") {
            rewrite.edits.wrap(eval.text, format!("{hooks}.{hook}("), format!(",{})", quote(&locals.join(" "))));
        }
    }
    for reference in &analysis.references {
        if reference.name == "eval" && reference.role == Role::Read && !reference.shorthand {
            rewrite.edits.wrap(reference.range, format!("{hooks}.indirect("), ")");
        }
    }
}

/// A function that is assigned to a variable takes its name, and one that is assigned to a member does not.
fn keep_names(rewrite: &mut Rewrite, globals: &[&Reference]) {
    let assigned = globals.iter().filter_map(|reference| match reference.role {
        Role::Write(whole) => Some((whole.end, &reference.name)),
        _ => None,
    });
    let assigned: rustc_hash::FxHashSet<_> = assigned.collect();
    // An arrow ends its statement before a line that starts with a bracket, and a member does not.
    let source = rewrite.source;
    let would_go_on =
        |end: u32| source[skip_trivia(source, end) as usize..].starts_with(['(', '[', '`', '+', '-', '/']);
    for function in rewrite.analysis.functions.iter().filter(|_| !assigned.is_empty()) {
        if let Form::Expression { own: None, inferred: Some(name) } = &function.form
            && assigned.contains(&(function.text.end, name))
            && !would_go_on(function.text.end)
        {
            let name = quote(name);
            rewrite.edits.wrap(function.text, format!("{{[{name}]:"), format!("}}[{name}]"));
        }
    }
}

/// After `eval('var made')` in a sloppy function, `made` is a local variable that no analysis can see.
fn may_be_evaluated(analysis: &Analysis, reference: &Reference) -> bool {
    let outwards = std::iter::successors(analysis.function_of(reference), |&index| analysis.functions[index].parent);
    let mut functions = outwards.map(|index| &analysis.functions[index]);
    functions.any(|function| !function.strict && function.call.as_ref().is_some_and(|call| call.has_eval))
}

pub fn is_kept_by_var(binding: &Binding) -> bool {
    let is_handler = |name: &str| name.starts_with("on") && name.bytes().all(|byte| byte.is_ascii_lowercase());
    binding.global
        && binding.kind == BindingKind::Var
        && (is_handler(&binding.name) || KEPT_BY_VAR.split(' ').any(|name| binding.name == name))
}

/// Prepares a name to become a member expression, which has no shorthand and would pass a receiver.
pub fn redirect(rewrite: &mut Rewrite, reference: &Reference) {
    if reference.shorthand {
        rewrite.edits.wrap(reference.range, format!("{}:", reference.name), "");
    }
    if reference.role == Role::Callee {
        rewrite.edits.wrap(reference.range, "(0,", ")");
    }
}

/// The engine quotes the code in some errors, hooks and all. In a page, the app gets the words that it would have got.
pub fn page_catches(rewrite: &mut Rewrite) {
    for (block, name) in &rewrite.analysis.catches {
        rewrite.edits.wrap(*block, format!("{}.caught({name});", rewrite.hooks), "");
    }
}

/// `import(` in a page: the membrane makes the real call, from this file so that it resolves alike.
pub fn page_imports(rewrite: &mut Rewrite) {
    for &open in &rewrite.analysis.links.dynamic {
        let keyword = Range::new(open.start, open.start + "import".len() as u32);
        rewrite.edits.wrap(keyword, format!("{}.i((...$$)=>", rewrite.hooks), "($$[0],$$[1]))");
    }
}

/// An imported style sheet reaches the app past every global, so each use asks the membrane for it.
pub fn page_sheets(rewrite: &mut Rewrite) {
    let analysis = rewrite.analysis;
    for reference in analysis.references.iter().filter(|_| !analysis.links.sheets.is_empty()) {
        if let Some(BindingKind::Import(import)) = reference.binding.map(|binding| analysis.bindings[binding].kind)
            && let Some(specifier) = analysis.links.sheet_of(import)
        {
            redirect(rewrite, reference);
            let before = format!("{}.sheet(import.meta.resolve({}),", rewrite.hooks, quote(specifier));
            rewrite.edits.wrap(reference.range, before, ")");
        }
    }
}

/// A script's `let`, `const` and `class` are global without being properties of `window`,
/// and its `var` and `function` may take over a name of the host's.
pub fn share_lexicals(rewrite: &mut Rewrite, tracked: bool) {
    if rewrite.goal != Goal::Script {
        return;
    }
    let hooks = rewrite.hooks;
    let mut accessors = String::new();
    for binding in &rewrite.analysis.bindings {
        if let (0, BindingKind::Let | BindingKind::Const(_), Some(number)) =
            (binding.scope, binding.kind, binding.variable)
        {
            let note = if tracked { format!("{hooks}.v({hooks}_0,{number});") } else { String::new() };
            let name = &binding.name;
            accessors += &format!("get {name}(){{{note}return {name}}},set {name}($$){{{note}{name}=$$}},");
        }
    }
    let globals = |kind: BindingKind| {
        let bindings = rewrite.analysis.bindings.iter().filter(|binding| binding.global && binding.kind == kind);
        let names = bindings.filter(|binding| !is_kept_by_var(binding)).map(|binding| quote(&binding.name));
        names.collect::<Vec<_>>().join(",")
    };
    let (variables, functions) = (globals(BindingKind::Var), globals(BindingKind::Function));
    rewrite.first(&format!("{hooks}.declare([{variables}],[{functions}])"));
    if !accessors.is_empty() {
        rewrite.first(&format!("{hooks}.l({{{accessors}}})"));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_runtime_leaves_the_same_names_alone() {
        let runtime = include_str!("../../../../runtime-js/value/language.js");
        let list = runtime.split_once("LANGUAGE = words(`").unwrap().1.split_once('`').unwrap().0;
        let globals = super::LANGUAGE.split(' ').filter(|name| *name != "arguments");
        assert_eq!(list.split_whitespace().collect::<Vec<_>>(), globals.collect::<Vec<_>>());
    }
}
