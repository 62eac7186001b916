//! TypeScript and JSX to plain JavaScript, with the way back to the lines that the user wrote.
//!
//! ```js
//! const label = (count: number) => <b>{count}</b>;
//! const label = (count) => _jsx("b", { children: count });
//! ```

mod fields;

use swc_core::common::comments::{CommentKind, SingleThreadedComments};
use swc_core::common::errors::{HANDLER, Handler};
use swc_core::common::sync::Lrc;
use swc_core::common::{FileName, GLOBALS, Globals, Mark, SourceMap};
use swc_core::ecma::ast::Program;
use swc_core::ecma::codegen::Emitter;
use swc_core::ecma::codegen::text_writer::JsWriter;
use swc_core::ecma::visit::VisitMutWith;
use swc_ecma_parser::{EsSyntax, Parser, StringInput, Syntax, TsSyntax};
use swc_ecma_transforms::{fixer, hygiene, react, resolver, typescript};
use tracepin_format::catalog::Position;

use crate::parse::{syntax_error, whole_program};
use crate::text::Lines;
use crate::transpiled::Transpiled;
use crate::{Error, on_large_stack};

/// What JSX elements become.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Jsx {
    /// Calls of the `jsx-runtime` module of this package.
    Automatic(String),
    /// Calls of a factory, such as `React.createElement`.
    Classic { factory: String, fragment: String },
}

/// What a `tsconfig.json` settles.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CompilerOptions {
    pub jsx: Jsx,
    /// `useDefineForClassFields`.
    pub defines_fields: bool,
    /// An import that is not marked as a type stays, and loads its module, though nothing uses it.
    pub keeps_imports: bool,
}

/// The extension of `file` tells TypeScript from JavaScript.
pub fn transpile(source: &str, file: &str, options: &CompilerOptions) -> Result<Transpiled, Error> {
    on_large_stack(|| {
        GLOBALS.set(&Globals::new(), || {
            let files = Lrc::<SourceMap>::default();
            let comments = SingleThreadedComments::default();
            let text = files.new_source_file(FileName::Anon.into(), source.to_owned());
            let lines = Lines::new(source);
            let position = |at: u32| lines.position(at.saturating_sub(text.start_pos.0).min(source.len() as u32));
            let mut parser = Parser::new(syntax(file), StringInput::from(&*text), Some(&comments));
            let program = whole_program(&mut parser).map_err(|error| syntax_error(source, file, &error))?;
            // The passes panic without a handler to report to. What they report is a type checker's business.
            let quiet = Handler::with_emitter_writer(Box::new(std::io::sink()), None);
            let program = HANDLER.set(&quiet, || lower(program, syntax(file), options, &files, &comments));
            keep_pure_marks(&comments);

            let (mut code, mut mappings) = (Vec::new(), Vec::new());
            let writer = JsWriter::new(files.clone(), "\n", &mut code, Some(&mut mappings));
            let mut emitter =
                Emitter { cfg: Default::default(), cm: files.clone(), comments: Some(&comments), wr: writer };
            emitter.emit_program(&program).expect("writing to memory succeeds");
            let real = mappings.into_iter().filter(|(at, _)| (text.start_pos..=text.end_pos).contains(at));
            let positions = real.map(|(at, to)| (Position { line: to.line + 1, column: to.col }, position(at.0)));
            Ok(Transpiled::compiled(String::from_utf8_lossy(&code).into_owned(), positions.collect()))
        })
    })
}

/// They tell which calls a bundler may leave out. No other comment matters.
fn keep_pure_marks(comments: &SingleThreadedComments) {
    let (mut leading, mut trailing) = comments.borrow_all_mut();
    for list in leading.values_mut().chain(trailing.values_mut()) {
        list.retain(|comment| comment.kind == CommentKind::Block && comment.text.contains("__PURE__"));
    }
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
    compiler: &CompilerOptions,
    files: &Lrc<SourceMap>,
    comments: &SingleThreadedComments,
) -> Program {
    let unresolved = Mark::new();
    let top_level = Mark::new();
    let options = match compiler.jsx.clone() {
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
        let config = typescript::Config {
            native_class_properties: compiler.defines_fields,
            verbatim_module_syntax: compiler.keeps_imports,
            ..Default::default()
        };
        let factories =
            typescript::TsxConfig { pragma: options.pragma.clone(), pragma_frag: options.pragma_frag.clone() };
        program.mutate(typescript::tsx(files.clone(), config, factories, comments, unresolved, top_level));
        if !compiler.defines_fields {
            program.visit_mut_with(&mut fields::Assign);
        }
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

    fn react() -> CompilerOptions {
        CompilerOptions { jsx: Jsx::Automatic("react".into()), defines_fields: true, keeps_imports: false }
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
        let code = transpile(
            source,
            "a.tsx",
            &CompilerOptions { jsx: Jsx::Classic { factory: "h".into(), fragment: "F".into() }, ..react() },
        )
        .unwrap()
        .code;
        assert!(code.contains("h(\"b\"") && code.contains("preact"), "{code}");
    }

    #[test]
    fn an_error_has_its_position() {
        assert!(matches!(transpile("\nlet a: = 1", "a.ts", &react()), Err(Error::Syntax { line: 2, column: 8, .. })));
    }
}
