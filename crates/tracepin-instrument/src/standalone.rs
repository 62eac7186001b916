//! A hooked file that carries its own recorder.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::analysis::Analysis;
use crate::passes::{self, Rewrite};
use crate::source_map::{Composer, InputMap};
use crate::splice::Spliced;
use crate::{Error, Goal, HOOKS, catalog, on_large_stack, parse, refuse_instrumented, side_by_side, source_map};

pub struct StandaloneOptions<'a> {
    /// How messages name the input.
    pub file: &'a str,
    pub goal: Goal,
    /// Gives an expression for a function that puts the hooks on an object, given the ids of the file's functions.
    pub recorder: fn() -> String,
    /// The way from the output to the input. Without it, there is no source map.
    pub source_url: Option<&'a str>,
    pub input_map: Option<InputMap<'a>>,
}

pub struct Standalone {
    pub code: String,
    pub map: Option<String>,
    pub functions: usize,
}

/// For a process that ends soon after: the syntax tree is never freed, which saves a tenth of the time.
pub fn standalone(source: &str, options: &StandaloneOptions) -> Result<Standalone, Error> {
    refuse_instrumented(source, options.file)?;
    let source = source_map::split_comment(source).0;
    on_large_stack(|| {
        // Each pair keeps a second core busy.
        let composer = |url| Composer::new(source, options.file, url, options.input_map.as_ref());
        let prepare = || ((options.recorder)(), options.source_url.map(composer));
        let (parsed, (recorder, composer)) = side_by_side(|| parse::parse(source, options.file, options.goal), prepare);
        let (program, goal) = parsed?;
        let (analysis, labels) =
            side_by_side(|| Analysis::new(&program, source, goal), || catalog::labels(&program, source));

        // Scripts share their top level, so each file needs a name of its own.
        let hooks = format!("{HOOKS}{:06x}", FxBuildHasher.hash_one(source) & 0xff_ffff);
        let write = || {
            let spliced = add_hooks(Rewrite::new(source, goal, &analysis, &hooks), &recorder);
            (composer.map(|composer| composer.compose(&spliced)), spliced.code)
        };
        let ((map, mut code), ids) = side_by_side(write, || catalog::ids(&program, &analysis, labels));
        let (functions, ids) = (ids.len(), serde_json::Value::from(ids).to_string());
        // A function is hoisted, and in a cycle of imports a hooked one may run before the file's first statement.
        code.extend(["\n;function ", &hooks, "(){return", &ids, "}"]);
        std::mem::forget((program, analysis));
        Ok(Standalone { code, map: map.transpose()?, functions })
    })
}

fn add_hooks(mut rewrite: Rewrite, recorder: &str) -> Spliced {
    let (hooks, is_module) = (rewrite.hooks, rewrite.goal == Goal::Module);
    passes::calls::light(&mut rewrite, 0, is_module);
    passes::calls::results(&mut rewrite);
    rewrite.first(&format!("({recorder})({hooks},{hooks}())"));
    rewrite.finish(true)
}
