//! A hooked file that carries its own recorder.

use tracepin_format::files::digest;

use crate::analysis::Analysis;
use crate::passes::{self, Rewrite};
use crate::text::Lines;
use crate::{Error, Goal, HOOKS, catalog, on_large_stack, parse, refuse_instrumented, source_map};

pub struct StandaloneOptions<'a> {
    /// How messages and the source map name the input.
    pub file: &'a str,
    pub goal: Goal,
    /// An expression for a function that puts the hooks on an object, given the ids of the file's functions.
    pub recorder: &'a str,
    pub source_map: bool,
    /// The input's own source map, as JSON.
    pub input_map: Option<&'a [u8]>,
}

pub struct Standalone {
    pub code: String,
    pub map: Option<String>,
    pub functions: usize,
}

pub fn standalone(source: &str, options: &StandaloneOptions) -> Result<Standalone, Error> {
    refuse_instrumented(source, options.file)?;
    let source = source_map::split_comment(source).0;
    on_large_stack(|| {
        let (program, goal) = parse::parse(source, options.file, options.goal)?;
        let lines = Lines::new(source);
        let analysis = Analysis::new(&program, source, goal);
        let mut catalog = catalog::of_file(&program, &analysis, &lines, options.file);
        catalog::assign_ids(&mut catalog);

        // Scripts share their top level, so each file needs a name of its own.
        let hooks = format!("{HOOKS}{}", &digest(source)[..6]);
        let ids = serde_json::Value::from_iter(catalog.functions.iter().map(|function| function.id.as_str()));
        let mut rewrite = Rewrite::new(source, goal, &analysis, &hooks);
        // A function is hoisted, and in a cycle of imports a hooked one may run before this statement does.
        rewrite.first(&format!("function {hooks}(){{}}({})({hooks},{ids})", options.recorder));
        passes::calls::light(&mut rewrite, 0, goal == Goal::Module);
        passes::calls::results(&mut rewrite);
        let spliced = rewrite.finish(true);

        let map = options.source_map.then(|| source_map::compose(source, &lines, &spliced, options)).transpose()?;
        Ok(Standalone { code: spliced.code, map, functions: catalog.functions.len() })
    })
}
