//! A hooked file that carries its own recorder.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::analysis::Analysis;
use crate::passes::{self, Rewrite};
use crate::text::Lines;
use crate::{Error, Goal, HOOKS, catalog, on_large_stack, parse, refuse_instrumented, side_by_side, source_map};

pub struct StandaloneOptions<'a> {
    /// How messages name the input.
    pub file: &'a str,
    pub goal: Goal,
    /// An expression for a function that puts the hooks on an object, given the ids of the file's functions.
    pub recorder: &'a str,
    /// The way from the output to the input. Without it, there is no source map.
    pub source_url: Option<&'a str>,
    pub input_map: Option<InputMap<'a>>,
}

/// The input's own source map.
pub struct InputMap<'a> {
    pub json: &'a [u8],
    /// The way from the output to the folder that the map's sources are relative to.
    pub folder: &'a str,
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
        let (program, goal) = parse::parse(source, options.file, options.goal)?;
        let (analysis, labels) =
            side_by_side(|| Analysis::new(&program, source, goal), || catalog::labels(&program, source));

        // Scripts share their top level, so each file needs a name of its own.
        let hooks = format!("{HOOKS}{:06x}", FxBuildHasher.hash_one(source) & 0xff_ffff);
        let mut rewrite = Rewrite::new(source, goal, &analysis, &hooks);
        let add_hooks = || {
            passes::calls::light(&mut rewrite, 0, goal == Goal::Module);
            passes::calls::results(&mut rewrite);
            Lines::new(source)
        };
        let (ids, lines) = side_by_side(|| catalog::ids(&program, &analysis, labels), add_hooks);
        let (functions, ids) = (ids.len(), serde_json::Value::from(ids));
        // A function is hoisted, and in a cycle of imports a hooked one may run before this statement does.
        rewrite.first(&format!("function {hooks}(){{}}({})({hooks},{ids})", options.recorder));

        let spliced = rewrite.finish(true);
        let map = options.source_url.map(|url| source_map::compose(source, url, &lines, &spliced, options));
        std::mem::forget((program, analysis));
        Ok(Standalone { code: spliced.code, map: map.transpose()?, functions })
    })
}
