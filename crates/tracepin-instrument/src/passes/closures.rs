//! Opens closures to the hooks: which scope a function holds, and the variables in it.
//!
//! ```js
//! function counter() { let n = 0; return () => ++n; }
//! function counter() { const scope = T.scope(4, outer, (i, write, v) => { switch (i) { case 2: return write ? n = v : n } });
//!   let n = 0; return T.f(() => (T.v(scope, 2), ++n), scope); }
//! ```
//!
//! The variables stay where they are, so dead zones and per-iteration bindings keep their meaning.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tracepin_format::catalog::FunctionKind;

use super::Rewrite;
use super::host::PEEK;
use crate::Goal;
use crate::analysis::{BindingKind, Form, Role, Scope, Site};
use crate::text::{Range, quote};

/// V8 tries the cases of a switch in turn, and takes long to optimise one with thousands.
const MOST_CASES: usize = 64;

pub fn scopes(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for (number, scope) in analysis.scopes.iter().enumerate() {
        let tracked = number == 0 || !scope.variables.is_empty();
        if !tracked && scope.hoisted.is_empty() {
            continue;
        }
        let (Site::Statements(range) | Site::Body(range) | Site::Expression(range) | Site::Switch { cases: range, .. }) =
            scope.site
        else {
            continue;
        };
        let name = rewrite.scope_at(number, range.start);
        let parent = scope.parent.map_or("null".into(), |parent| rewrite.scope_at(parent, range.start));
        let make = format!("{hooks}.scope({number},{parent},{})", accessor(rewrite, scope));
        let stamps: String = scope.hoisted.iter().map(|function| format!("{hooks}.f({function},{name}),")).collect();
        let statements = if tracked { format!("const {name}={make};{stamps}0;") } else { format!("{stamps}0;") };
        match scope.site {
            // A page may load a script twice, so the runtime declares this one.
            _ if number == 0 && rewrite.goal == Goal::Script => rewrite.first(&format!("{name}??={make};{stamps}0")),
            _ if number == 0 => rewrite.first(&statements),
            Site::Body(_) => rewrite.edits.wrap(range, format!("{{{statements}"), "}"),
            Site::Expression(_) => rewrite.edits.wrap(range, format!("({name}=>("), format!("))({make})")),
            // A case's test is the first code to run in the scope of a switch; this one never matches.
            Site::Switch { statement, .. } if tracked => {
                rewrite.edits.wrap(statement, format!("{{let {name};"), "}");
                rewrite.edits.wrap(range, format!("case {name}={make},{stamps}{hooks}:"), "");
            }
            Site::Switch { .. } => rewrite.edits.wrap(range, format!("case {stamps}{hooks}:"), ""),
            _ => rewrite.edits.wrap(range, statements, ""),
        }
    }
    unlock_constants(rewrite);
}

fn accessor(rewrite: &Rewrite, scope: &Scope) -> String {
    let analysis = rewrite.analysis;
    let case = |&number: &u32| {
        let binding = &analysis.bindings[analysis.variables[number as usize]];
        match (binding.kind, &binding.name) {
            (BindingKind::This, _) => format!("case {number}:return this;"),
            (_, name) => format!("case {number}:return $$w?{name}=$$v:{name};"),
        }
    };
    let switch =
        |numbers: &[u32]| format!("($$i,$$w,$$v)=>{{switch($$i){{{}}}}}", numbers.iter().map(case).collect::<String>());
    if scope.variables.len() <= MOST_CASES {
        return switch(&scope.variables);
    }
    let mut groups = BTreeMap::<usize, Vec<u32>>::new();
    scope.variables.iter().for_each(|&number| groups.entry(number as usize / MOST_CASES).or_default().push(number));
    let switches: Vec<_> = groups.iter().map(|(group, numbers)| format!("{group}:{}", switch(numbers))).collect();
    format!("($$g=>($$i,$$w,$$v)=>$$g[$$i/{MOST_CASES}|0]($$i,$$w,$$v))({{{}}})", switches.join(","))
}

/// A case may have to set a constant. One that the code assigns to stays, so that it still throws.
fn unlock_constants(rewrite: &mut Rewrite) {
    let (mut wanted, mut assigned) = (FxHashSet::default(), FxHashSet::default());
    for binding in &rewrite.analysis.bindings {
        if let BindingKind::Const(keyword) = binding.kind {
            wanted.extend(binding.variable.map(|_| keyword));
            assigned.extend(binding.assigned.then_some(keyword));
        }
    }
    for &keyword in wanted.difference(&assigned) {
        rewrite.edits.replace(Range::new(keyword, keyword + "const".len() as u32), "let ");
    }
}

/// Ties each new function to its scope. Declared functions are stamped with their scope, above.
pub fn stamps(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for function in &analysis.functions {
        let scope = rewrite.scope_at(function.outer, function.text.start);
        match &function.form {
            // A literal gives it the name that the call around it would hide.
            Form::Expression { own: None, inferred: Some(name) } => {
                let name = quote(name);
                rewrite.edits.wrap(function.text, format!("{hooks}.f({{[{name}]:"), format!("}}[{name}],{scope})"));
            }
            Form::Expression { .. } => rewrite.edits.wrap(function.text, format!("{hooks}.f("), format!(",{scope})")),
            _ => {}
        }
        if matches!(function.kind, FunctionKind::Class | FunctionKind::Constructor) {
            rewrite.edits.wrap(function.members, format!("static{{{hooks}.k(this,{scope})}}"), "");
        }
    }
    for &(literal, scope) in &analysis.literals {
        rewrite.edits.wrap(literal, format!("{hooks}.o("), format!(",{})", rewrite.scope_at(scope, literal.start)));
    }
}

/// Notes each use of a variable from a function other than the one that declares it.
pub fn notes(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for reference in &analysis.references {
        let Some(binding) = reference.binding.map(|binding| &analysis.bindings[binding]) else { continue };
        let Some(number) = binding.variable else { continue };
        let is_own = analysis.scopes[binding.scope].function == analysis.function_of(reference);
        if is_own || matches!(binding.kind, BindingKind::Import(_)) {
            continue;
        }
        let note = format!("({hooks}.v({},{number}),", rewrite.scope_at(reference.scope, reference.range.start));
        match reference.role {
            Role::Write(whole) => rewrite.edits.wrap(whole, note, ")"),
            Role::Delete => {}
            Role::Callee if reference.in_with => {}
            // The host pass may spell out this shorthand too.
            _ if reference.shorthand && super::host::is_kept_by_var(binding) => {}
            _ if reference.shorthand => rewrite.edits.wrap(reference.range, format!("{}:{note}", reference.name), ")"),
            _ => rewrite.edits.wrap(reference.range, note, ")"),
        }
    }
}

/// Which variables a direct `eval` uses is known only from its text.
pub fn evals(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for eval in analysis.evals.iter().filter(|eval| !analysis.local_names(eval.scope).contains(&"eval")) {
        let outer = analysis.outer_bindings(eval.scope).filter_map(|index| analysis.bindings[index].variable);
        let numbers: Vec<String> = outer.map(|number| number.to_string()).collect();
        let scope = rewrite.scope_at(eval.scope, eval.text.start);
        // Inside `with`, to try a name could be a question to the host.
        let peek = if eval.in_with { "void 0" } else { PEEK };
        rewrite.edits.wrap(eval.text, format!("{hooks}.evaluates([{}],{scope},{peek},", numbers.join(",")), ")");
    }
}
