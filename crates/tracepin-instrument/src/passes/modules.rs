//! Turns a module into a script, in which the file is a function scope and bindings stay live.
//!
//! ```js
//! import { clamp } from './math.js';  export const top = clamp(9);
//! T.module(function* () { "use strict"; T.exports({ get "top"() { return top } }); yield;
//!   const top = (0, T.m[0]["clamp"])(9); })
//! ```
//!
//! The first `yield` lets every module of a cycle declare its functions before any of them runs.
//! A top-level `await` is a `yield` too, and a top-level `for await` moves into an async arrow that is waited for.

use super::Rewrite;
use super::host::redirect;
use crate::Goal;
use crate::analysis::{Binding, BindingKind, Export, Import};
use crate::text::{Range, quote};

/// Opens the function around the file. The scope of the file must be set up between this and [`link`].
pub fn open(rewrite: &mut Rewrite) {
    let hooks = rewrite.hooks;
    let head = match rewrite.goal {
        Goal::Module => format!("{hooks}.module(function*(){{'use strict';"),
        Goal::CommonJs => format!("{hooks}.commonjs(function(exports,require,module){{"),
        Goal::Script | Goal::Detect => return,
    };
    rewrite.edits.wrap(Range::new(0, rewrite.source.len() as u32), head, "\n})");
    if rewrite.source.starts_with("#!") {
        rewrite.edits.replace(Range::new(0, 2), "//");
    }
}

pub fn link(rewrite: &mut Rewrite, tracked: bool) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    let links = &analysis.links;
    for &open in &links.dynamic {
        rewrite.edits.replace(open, format!("{hooks}.i("));
    }
    if rewrite.goal != Goal::Module {
        return;
    }
    let getter = |(name, export): &(String, Export)| {
        let value = match export {
            Export::From(import) => imported(hooks, import),
            Export::Local(local) => match analysis.top_level(local).map(|binding| (binding.kind, binding.variable)) {
                Some((BindingKind::Import(import), _)) => imported(hooks, &links.imports[import]),
                Some((_, Some(number))) if tracked => format!("{hooks}.v({hooks}_0,{number}),{local}"),
                _ => local.to_string(),
            },
        };
        format!("get {}(){{return {value}}},", quote(name))
    };
    rewrite.first(&format!("{hooks}.exports({{{}}});yield", links.exports.iter().map(getter).collect::<String>()));
    for (range, text) in &links.replacements {
        // Line numbers in stack traces stay those of the file.
        let lines = "\n".repeat(range.text(rewrite.source).matches('\n').count());
        rewrite.edits.replace(*range, format!("{text}{lines}"));
    }
    if let Some(value) = links.default_value {
        rewrite.edits.wrap(value, "", ";");
    }
    for &meta in &links.metas {
        rewrite.edits.replace(meta, format!("{hooks}.meta"));
    }
}

/// Rewrites what stands inside expressions, and so goes after the passes that wrap them.
pub fn uses(rewrite: &mut Rewrite) {
    let (analysis, hooks) = (rewrite.analysis, rewrite.hooks);
    for &whole in analysis.links.awaits.iter().filter(|_| rewrite.goal == Goal::Module) {
        rewrite.edits.wrap(whole, "(", "))");
        rewrite.edits.replace(Range::new(whole.start, whole.start + "await".len() as u32), "yield(");
    }
    for awaiting in &analysis.links.awaiting_loops {
        let declarations: String = awaiting.variables.iter().map(|name| format!("var {name};")).collect();
        rewrite.edits.wrap(awaiting.whole, format!("{{{declarations}yield(async()=>{{"), "})()}");
        for &(keyword, text) in &awaiting.keywords {
            rewrite.edits.replace(keyword, text);
        }
    }
    for reference in &analysis.references {
        if let Some(BindingKind::Import(import)) = reference.binding.map(|binding| analysis.bindings[binding].kind) {
            redirect(rewrite, reference);
            let value = match analysis.links.sheet_of(import) {
                Some(specifier) => format!("{hooks}.sheet({hooks}.meta.resolve({}))", quote(specifier)),
                None => imported(hooks, &analysis.links.imports[import]),
            };
            rewrite.edits.replace(reference.range, value);
        }
    }
    // An import is no variable here, so a direct `eval` has to be told of it.
    let getter = |binding: &Binding| match binding.kind {
        BindingKind::Import(import) => {
            Some(format!("get {}(){{return {}}},", binding.name, imported(hooks, &analysis.links.imports[import])))
        }
        _ => None,
    };
    for eval in analysis.evals.iter().filter(|_| rewrite.goal == Goal::Module) {
        let getters: String = analysis.bindings.iter().filter_map(getter).collect();
        rewrite.edits.wrap(eval.text, format!("{hooks}.withImports({{__proto__:null,{getters}}},"), ")");
    }
}

fn imported(hooks: &str, Import { request, name }: &Import) -> String {
    name.as_ref().map_or(format!("{hooks}.m[{request}]"), |name| format!("{hooks}.m[{request}][{}]", quote(name)))
}
