//! TypeScript and JSX to plain JavaScript, with the way back to the lines that the user wrote.
//!
//! ```js
//! const label = (count: number) => <b>{count}</b>;
//! const label = (count) => _jsx("b", { children: count });
//! ```

use swc_core::common::comments::SingleThreadedComments;
use swc_core::common::errors::{HANDLER, Handler};
use swc_core::common::sync::Lrc;
use swc_core::common::{FileName, GLOBALS, Globals, Mark, SourceMap, Spanned};
use swc_core::ecma::ast::Program;
use swc_core::ecma::codegen::Emitter;
use swc_core::ecma::codegen::text_writer::JsWriter;
use swc_ecma_parser::{EsSyntax, Parser, StringInput, Syntax, TsSyntax};
use swc_ecma_transforms::{fixer, hygiene, react, resolver, typescript};
use tracepin_format::catalog::{Catalog, Position};

use crate::parse::whole_program;
use crate::text::Lines;
use crate::{Error, on_large_stack};

/// What JSX elements become.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Jsx {
    /// Calls of the `jsx-runtime` module of this package.
    Automatic(String),
    /// Calls of a factory, such as `React.createElement`.
    Classic { factory: String, fragment: String },
}

#[derive(Debug, Clone)]
pub struct Transpiled {
    pub code: String,
    /// Positions in `code`, in order, each with its position in the source.
    positions: Vec<(Position, Position)>,
}

impl Transpiled {
    /// Makes the locations in a catalog of `code` point into the source.
    pub fn relocate(&self, catalog: &mut Catalog) {
        for position in catalog.functions.iter_mut().flat_map(|f| [&mut f.loc.start, &mut f.loc.end]) {
            *position = self.position(*position);
        }
    }

    /// The place in the source that a place in `code` comes from.
    pub fn position(&self, position: Position) -> Position {
        let after = self.positions.partition_point(|(at, _)| (at.line, at.column) <= (position.line, position.column));
        self.positions.get(after.saturating_sub(1)).map_or(position, |(_, original)| *original)
    }
}

/// The extension of `file` tells TypeScript from JavaScript.
pub fn transpile(source: &str, file: &str, jsx: &Jsx) -> Result<Transpiled, Error> {
    on_large_stack(|| {
        GLOBALS.set(&Globals::new(), || {
            let (files, comments) = (Lrc::<SourceMap>::default(), SingleThreadedComments::default());
            let text = files.new_source_file(FileName::Anon.into(), source.to_owned());
            let lines = Lines::new(source);
            let position = |at: u32| lines.position(at.saturating_sub(text.start_pos.0).min(source.len() as u32));
            let mut parser = Parser::new(syntax(file), StringInput::from(&*text), Some(&comments));
            let program = whole_program(&mut parser).map_err(|error| {
                let (at, message) = (position(error.span_lo().0), error.kind().msg().into_owned());
                Error::Syntax { file: file.into(), line: at.line, column: at.column + 1, message }
            })?;
            // The passes panic without a handler to report to. What they report is a type checker's business.
            let quiet = Handler::with_emitter_writer(Box::new(std::io::sink()), None);
            let program = HANDLER.set(&quiet, || lower(program, syntax(file), jsx, &files, &comments));

            let (mut code, mut mappings) = (Vec::new(), Vec::new());
            let writer = JsWriter::new(files.clone(), "\n", &mut code, Some(&mut mappings));
            let mut emitter = Emitter { cfg: Default::default(), cm: files.clone(), comments: None, wr: writer };
            emitter.emit_program(&program).expect("writing to memory succeeds");
            let real = mappings.into_iter().filter(|(at, _)| (text.start_pos..=text.end_pos).contains(at));
            let positions = real.map(|(at, to)| (Position { line: to.line + 1, column: to.col }, position(at.0)));
            Ok(Transpiled { code: String::from_utf8_lossy(&code).into_owned(), positions: positions.collect() })
        })
    })
}

pub(crate) fn syntax(file: &str) -> Syntax {
    match file.rsplit('.').next() {
        Some(extension @ ("ts" | "mts" | "cts" | "tsx")) => {
            Syntax::Typescript(TsSyntax { tsx: extension == "tsx", ..TsSyntax::default() })
        }
        _ => Syntax::Es(EsSyntax { jsx: true, import_attributes: true, ..EsSyntax::default() }),
    }
}

fn lower(
    program: Program,
    syntax: Syntax,
    jsx: &Jsx,
    files: &Lrc<SourceMap>,
    comments: &SingleThreadedComments,
) -> Program {
    let (unresolved, top_level) = (Mark::new(), Mark::new());
    let options = match jsx.clone() {
        Jsx::Automatic(package) => react::Options {
            runtime: Some(react::Runtime::Automatic),
            import_source: Some(package.into()),
            ..Default::default()
        },
        Jsx::Classic { factory, fragment } => react::Options {
            runtime: Some(react::Runtime::Classic),
            pragma: Some(factory.into()),
            pragma_frag: Some(fragment.into()),
            ..Default::default()
        },
    };
    let mut program = program.apply(resolver(unresolved, top_level, syntax.typescript()));
    if syntax.typescript() {
        let config = typescript::Config { native_class_properties: true, ..Default::default() };
        let factories =
            typescript::TsxConfig { pragma: options.pragma.clone(), pragma_frag: options.pragma_frag.clone() };
        program.mutate(typescript::tsx(files.clone(), config, factories, comments, unresolved, top_level));
    }
    if syntax.jsx() {
        program.mutate(react::jsx(files.clone(), Some(comments), options, top_level, unresolved));
    }
    program.apply(hygiene()).apply(fixer(None))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Goal, for_node};

    fn react() -> Jsx {
        Jsx::Automatic("react".into())
    }

    #[test]
    fn types_go_and_lines_stay() {
        let source =
            "import type { A } from './a';\ninterface B {\n  b: A;\n}\n\nexport function f(b: B) { return b!; }";
        let transpiled = transpile(source, "f.ts", &react()).unwrap();
        let mut unit = for_node(&transpiled.code, "f.ts", Goal::Module, 0, &[]).unwrap();
        transpiled.relocate(&mut unit.catalog);
        assert_eq!((unit.requests.len(), unit.catalog.functions[0].loc.start.line), (0, 6));
    }

    #[test]
    fn jsx_becomes_calls() {
        let source = "import { h } from 'preact'; export default () => <b/>;";
        assert!(transpile(source, "a.jsx", &react()).unwrap().code.contains("react/jsx-runtime"));
        let code =
            transpile(source, "a.tsx", &Jsx::Classic { factory: "h".into(), fragment: "F".into() }).unwrap().code;
        assert!(code.contains("h(\"b\"") && code.contains("preact"), "{code}");
    }

    #[test]
    fn an_error_has_its_position() {
        assert!(matches!(transpile("\nlet a: = 1", "a.ts", &react()), Err(Error::Syntax { line: 2, column: 8, .. })));
    }
}
