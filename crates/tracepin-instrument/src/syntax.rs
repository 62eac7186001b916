//! A file's syntax tree, and places in its text, for crates that read or change code themselves.

use swc_core::common::BytePos;
use swc_core::ecma::ast::Program;
use swc_ecma_parser::{Parser, StringInput};

pub use crate::insertions::Insertion;
pub use crate::offline::for_node_with;
pub use crate::text::{Lines, Range, find_token};
use crate::{Error, Goal, on_large_stack, parse, transpile};

/// Parses JavaScript, and looks at its tree on a stack that is large enough for any nesting.
pub fn with_tree<T: Send>(
    source: &str,
    file: &str,
    goal: Goal,
    look: impl FnOnce(&Program) -> T + Send,
) -> Result<T, Error> {
    on_large_stack(|| Ok(look(&parse::parse(source, file, goal)?.0)))
}

/// The same for TypeScript or JSX, as it was written. The extension of `file` tells which.
pub fn with_written_tree<T: Send>(
    source: &str,
    file: &str,
    look: impl FnOnce(&Program) -> T + Send,
) -> Result<T, Error> {
    on_large_stack(|| {
        let input = StringInput::new(source, BytePos(1), BytePos(1 + source.len() as u32));
        let program = Parser::new(transpile::syntax(file), input, None).parse_program().map_err(|error| {
            let at = Lines::new(source).position(Range::of(&error).start.min(source.len() as u32));
            Error::Syntax {
                file: file.into(),
                line: at.line,
                column: at.column + 1,
                message: error.kind().msg().into(),
            }
        })?;
        Ok(look(&program))
    })
}
