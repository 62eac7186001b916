//! Text in, text out: hooks for a page, for Node or for a standalone file, and the catalog of a program.
//!
//! This crate touches no file and starts no process.
//!
//! ```
//! use tracepin_instrument::{Goal, PageOptions, for_page};
//!
//! let options = PageOptions { key: "/app.js", file: "app.js", goal: Goal::Detect, first_function: Some(0) };
//! assert_eq!(for_page("function total() {}", &options)?.functions, 1);
//! # Ok::<(), tracepin_instrument::Error>(())
//! ```

mod accesses;
mod analysis;
mod branch;
pub mod bundling;
mod catalog;
mod error;
mod evals;
mod hazards;
pub mod html;
mod insertions;
mod offline;
mod outline;
mod parse;
mod passes;
mod reprint;
mod source_map;
mod splice;
mod standalone;
pub mod syntax;
mod text;
mod transpile;
mod transpiled;

use std::cell::Cell;

pub use accesses::{Access, Usage};
use analysis::Analysis;
pub use branch::{Branch, BranchKind};
pub use catalog::{OriginalMap, UnusableMap, append, assign_ids, inline_map};
pub use error::Error;
pub use evals::write_out_evals;
pub use offline::{Exported, Tables, Unit, Watch, for_node};
pub use outline::{Outline, outline};
use passes::Rewrite;
pub use reprint::reprint;
pub use source_map::{InputMap, split_comment};
pub use standalone::{Standalone, StandaloneOptions, standalone};
pub use text::Lines;
pub use transpile::{CompilerOptions, Jsx, transpile};
pub use transpiled::Transpiled;

/// The global through which a page's hooks are reached, and the start of every name that they add.
const HOOKS: &str = "$$tp";
/// The parser and the walks recurse once for each level of nesting.
const STACK_BYTES: usize = 512 << 20;

/// What kind of file a text is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    Script,
    Module,
    /// A script, unless it has module syntax.
    Detect,
    /// A CommonJS module, unless it has the syntax of an ES module.
    CommonJs,
}

pub struct PageOptions<'a> {
    /// How the tape names the script.
    pub key: &'a str,
    /// How messages name it.
    pub file: &'a str,
    pub goal: Goal,
    /// Where the numbers of its functions start. Without one, it gets the membrane but no call hooks.
    pub first_function: Option<u32>,
}

pub struct PageScript {
    pub code: String,
    pub functions: u32,
}

/// Prepares a script for a page in which the recorder runs.
pub fn for_page(source: &str, options: &PageOptions) -> Result<PageScript, Error> {
    refuse_instrumented(source, options.file)?;
    let written = Transpiled::unchanged(source.into());
    let source = &write_out_evals(&written, options.file, options.goal)?.unwrap_or(written).code;
    on_large_stack(|| {
        let (program, goal) = parse::parse(source, options.file, options.goal)?;
        let analysis = Analysis::new(&program, source, goal);
        let mut rewrite = Rewrite::new(source, goal, &analysis, HOOKS);
        rewrite.first(&format!("{HOOKS}.script({})", text::quote(options.key)));
        passes::host::kept_by_var(&mut rewrite);
        passes::host::page_catches(&mut rewrite);
        if let Some(first) = options.first_function {
            passes::calls::light(&mut rewrite, first, false);
            passes::calls::results(&mut rewrite);
        }
        passes::host::share_lexicals(&mut rewrite, false);
        passes::host::brackets(&mut rewrite);
        passes::host::evals(&mut rewrite);
        passes::host::apply(&mut rewrite);
        passes::host::page_imports(&mut rewrite);
        passes::host::page_sheets(&mut rewrite);
        Ok(PageScript { code: rewrite.finish(true).code, functions: analysis.functions.len() as u32 })
    })
}

fn refuse_instrumented(source: &str, file: &str) -> Result<(), Error> {
    if source.contains("/*@<*/") && source.contains(HOOKS) {
        return Err(Error::AlreadyInstrumented { file: file.into() });
    }
    Ok(())
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if HAS_LARGE_STACK.get() { work() } else { side_by_side(|| (), work).1 }
}

/// Gives rayon's threads the stack that parsing needs, so that each of a thousand small files starts no thread of its own.
/// It must come before their first use.
pub fn use_large_stacks() {
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    drop(threads.start_handler(|_| HAS_LARGE_STACK.set(true)).build_global());
}

thread_local! {
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs `there` on a thread of its own, with a large stack.
fn side_by_side<A, B: Send>(here: impl FnOnce() -> A, there: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, there);
        let thread = thread.expect("a thread can be started");
        (here(), thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
