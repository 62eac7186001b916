//! The rewrites. Each adds edits to the text; where two wrap the same range, the earlier pass is the outer.
//!
//! The edits call hooks, on an object that the examples name `T`. Those that stand in every function have one letter:
//!
//! | Hook | Pass | Tells the runtime |
//! |---|---|---|
//! | `e` | `calls` | A function is entered. It answers whether `c` or `a` is wanted |
//! | `c`, `x` | `calls` | A call's receiver and arguments, and its exit |
//! | `w` | `calls` | Both, for a function whose body is wrapped in an inner one |
//! | `a` | `calls` | The arguments of a function that a case was given |
//! | `b`, `u` | `branches` | Which way a condition went; that a branch or a loop's body is entered |
//! | `r`, `n` | `objects` | An object is read or written; the same, some levels deep |
//! | `v` | `closures` | An outer variable is used |
//! | `f`, `o`, `k` | `closures` | The scope of a new function, of an object's methods, and of a class |
//! | `h` | `private` | Asks for the symbol that stands for a hidden name |
//! | `s`, `q`, `z` | `host` | Looks up a global: as it is, quietly for `typeof`, and in strict code |
//! | `d` | `host` | The same, dynamically, for `with` |
//! | `t`, `p` | `host` | Asks for `this` as the app may see it, and for a power |
//! | `l` | `host` | A script's top-level `let`, `const` and `class` |
//! | `m`, `i` | `modules` | Asks for a module's imports, and does an `import()` |

pub mod branches;
pub mod calls;
mod chains;
pub mod closures;
pub mod host;
pub mod modules;
pub mod objects;
pub mod private;
pub mod shadow;

use swc_core::ecma::ast::Program;

use crate::Goal;
use crate::analysis::Analysis;
use crate::insertions::{self, Insertion};
use crate::splice::{Edits, Spliced};
use crate::text::Range;

pub struct Rewrite<'a> {
    pub source: &'a str,
    pub goal: Goal,
    pub analysis: &'a Analysis,
    /// The name of the object whose methods the hooks call.
    pub hooks: &'a str,
    pub edits: Edits,
    /// Arrow bodies that became blocks, and returned values to note, for [`calls::results`].
    concise: Vec<Range>,
    results: Vec<Range>,
}

impl<'a> Rewrite<'a> {
    pub fn new(source: &'a str, goal: Goal, analysis: &'a Analysis, hooks: &'a str) -> Self {
        Self { source, goal, analysis, hooks, edits: Edits::default(), concise: Vec::new(), results: Vec::new() }
    }

    /// Puts statements before the file's first, after its directives.
    pub fn first(&mut self, code: &str) {
        let rest = Range::new(self.analysis.prologue, self.source.len() as u32);
        // With no statement to stand before, the last line may be a comment.
        let line = if rest.start == rest.end { "\n" } else { "" };
        self.edits.wrap(rest, format!("{line};{code};"), "");
    }

    /// The name of the object for the innermost tracked scope that code at `at` can see.
    pub fn scope_at(&self, scope: usize, at: u32) -> String {
        format!("{}_{}", self.hooks, self.analysis.tracked_scope(scope, at))
    }

    pub fn finish(self, reversible: bool) -> Spliced {
        self.edits.apply(self.source, &self.analysis.statements, reversible)
    }
}

/// The passes that let Node look inside a run. Returns where each branch starts.
pub fn track(rewrite: &mut Rewrite, program: &Program, carve: bool, insertions: &[Insertion]) -> Vec<u32> {
    if carve {
        calls::carve(rewrite)
    } else {
        calls::replay(rewrite)
    }
    closures::scopes(rewrite);
    modules::link(rewrite, true);
    host::share_lexicals(rewrite, true);
    calls::results(rewrite);
    let branches = branches::apply(rewrite, program);
    keep_statements_apart(rewrite);
    insertions::apply(&mut rewrite.edits, insertions);
    objects::apply(rewrite, program);
    closures::notes(rewrite);
    closures::stamps(rewrite);
    private::apply(rewrite, program);
    branches
}

/// `() => {}` and `i++` end a statement before a line that starts with a bracket. Once wrapped, they would not.
pub fn keep_statements_apart(rewrite: &mut Rewrite) {
    for &statement in &rewrite.analysis.statements {
        let (before, after) = rewrite.source.split_at(statement.start as usize);
        if after.starts_with(['(', '[', '`', '+', '-', '/']) && !before.trim_end().ends_with(';') {
            // No semicolon, since it may be the body of an `if`.
            rewrite.edits.wrap(statement, "0,", "");
        }
    }
}
