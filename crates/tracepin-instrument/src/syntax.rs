//! A file's syntax tree, and places in its text, for crates that read or change code themselves.

use swc_core::common::BytePos;
use swc_core::ecma::ast::{Program, Str, TplElement};
use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_parser::{Parser, StringInput};

use crate::analysis::Analysis;
pub use crate::analysis::{Declared, Scopes};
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

/// The same, with what each name in the tree stands for.
pub fn with_scopes<T: Send>(
    source: &str,
    file: &str,
    goal: Goal,
    look: impl FnOnce(&Program, &Scopes) -> T + Send,
) -> Result<T, Error> {
    on_large_stack(|| {
        let (program, goal) = parse::parse(source, file, goal)?;
        let analysis = Analysis::new(&program, source, goal);
        Ok(look(&program, &Scopes::new(&analysis)))
    })
}

/// The text of each string, and of each piece of a template, as it is written and without its quotes.
pub fn strings<'a>(source: &'a str, file: &str) -> Result<Vec<&'a str>, Error> {
    struct Strings(Vec<Range>);
    impl Visit for Strings {
        fn visit_str(&mut self, node: &Str) {
            self.0.push(Range::of(node).inside());
        }

        fn visit_tpl_element(&mut self, node: &TplElement) {
            self.0.push(Range::of(node));
        }
    }
    with_tree(source, file, Goal::CommonJs, |program| {
        let mut strings = Strings(Vec::new());
        program.visit_with(&mut strings);
        strings.0.sort_by_key(|range| range.start);
        strings.0.into_iter().map(|range| range.text(source)).collect()
    })
}

/// Like [`with_tree`], for TypeScript or JSX, as it was written. The extension of `file` tells which.
pub fn with_written_tree<T: Send>(
    source: &str,
    file: &str,
    look: impl FnOnce(&Program) -> T + Send,
) -> Result<T, Error> {
    on_large_stack(|| {
        let input = StringInput::new(source, BytePos(1), BytePos(1 + source.len() as u32));
        let parsed = Parser::new(transpile::syntax(file), input, None).parse_program();
        let program = parsed.map_err(|error| parse::syntax_error(source, file, &error))?;
        Ok(look(&program))
    })
}
