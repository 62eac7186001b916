//! Source text to a syntax tree, accepting what browsers accept.

use std::borrow::Cow;

use swc_core::common::BytePos;
use swc_core::ecma::ast::Program;
use swc_ecma_parser::error::{Error as ParseError, SyntaxError};
use swc_ecma_parser::input::Tokens;
use swc_ecma_parser::{EsSyntax, Parser, StringInput, Syntax};

use crate::text::{Lines, Range, find_token};
use crate::{Error, Goal};

/// The tree of `source`, and its goal with `Detect` settled.
pub fn parse(source: &str, file: &str, goal: Goal) -> Result<(Program, Goal), Error> {
    let mut text = Cow::Borrowed(source);
    loop {
        let error = match attempt(&text, goal) {
            Ok(program) if program.is_module() => return Ok((program, Goal::Module)),
            Ok(program) if goal == Goal::CommonJs => return Ok((program, goal)),
            Ok(program) => return Ok((program, Goal::Script)),
            Err(error) => error,
        };
        let range = Range::of(&error);
        // `f() = 1` only fails when it runs, but swc refuses it. `f() | 1` has the same offsets.
        if matches!(error.kind(), SyntaxError::InvalidAssignTarget)
            && range.text(&text).ends_with(')')
            && let Some(sign) = find_token(&text, Range::new(range.end, text.len() as u32), "=")
        {
            let compound = !text[..sign.start as usize].ends_with(|c: char| c == ')' || c.is_whitespace());
            text.to_mut().replace_range(sign.start as usize..sign.end as usize, if compound { " " } else { "|" });
            continue;
        }
        // Sloppy scripts may have `for (var k = 1 in o)`, and swc does not. `for (var k = 1 ;; o)` has the same offsets.
        if let Some(keyword) = initialised_for_in(&text[..(range.start as usize).min(text.len())]) {
            text.to_mut().replace_range(keyword..keyword + "in".len(), ";;");
            continue;
        }
        return Err(syntax_error(source, file, &error));
    }
}

pub fn syntax_error(source: &str, file: &str, error: &ParseError) -> Error {
    let at = Lines::new(source).position(Range::of(error).start.min(source.len() as u32));
    Error::Syntax { file: file.into(), line: at.line, column: at.column + 1, message: error.kind().msg().into_owned() }
}

/// The offset of `in`, if this text ends in the head of such a loop.
fn initialised_for_in(text: &str) -> Option<usize> {
    let start = text.rfind("for")?;
    let head = text[start + "for".len()..].trim_start().strip_prefix('(')?.trim_start().strip_prefix("var ")?;
    let keyword = text.rfind(" in ").filter(|&at| at > start && head.contains('=') && !head.contains(';'))?;
    Some(keyword + 1)
}

/// A bundler puts a module's exports last, where an attempt at a script would fail only after all its work.
fn ends_with_exports(text: &str) -> bool {
    let tail = &text.as_bytes()[text.len().saturating_sub(1 << 16)..];
    ["\nexport ", "export{"].iter().any(|start| memchr::memmem::find(tail, start.as_bytes()).is_some())
}

fn attempt(text: &str, goal: Goal) -> Result<Program, ParseError> {
    let syntax = EsSyntax {
        import_attributes: true,
        explicit_resource_management: true,
        allow_return_outside_function: goal == Goal::CommonJs,
        ..EsSyntax::default()
    };
    let input = StringInput::new(text, BytePos(1), BytePos(1 + text.len() as u32));
    let mut parser = Parser::new(Syntax::Es(syntax), input, None);
    let program = match goal {
        Goal::Script => Program::Script(parser.parse_script()?),
        Goal::Module => Program::Module(parser.parse_module()?),
        Goal::Detect | Goal::CommonJs => {
            if ends_with_exports(text)
                && let Ok(Program::Module(module)) = attempt(text, Goal::Module)
                && module.body.iter().any(|item| item.is_module_decl())
            {
                return Ok(Program::Module(module));
            }
            // As a script first: only there may `await` be a name.
            return attempt(text, Goal::Script).or_else(|as_script| {
                // The reading that got further has the error that matters.
                let further = |other| std::cmp::max_by_key(as_script, other, |error| Range::of(error).start);
                whole_program(&mut parser).map_err(further)
            });
        }
    };
    let is_of_another_goal = |error: &ParseError| {
        matches!(
            error.kind(),
            SyntaxError::ImportExportInScript
                | SyntaxError::ImportMetaInScript
                | SyntaxError::TopLevelAwaitInScript
                | SyntaxError::ReturnNotAllowed
        )
    };
    let mut errors = parser.take_errors().into_iter();
    errors.find(|error| is_broken(error) || is_of_another_goal(error)).map_or(Ok(program), Err)
}

/// A script or a module. swc alone would close the blocks of a file that was cut short, and go on.
pub fn whole_program(parser: &mut Parser<impl Tokens>) -> Result<Program, ParseError> {
    let program = parser.parse_program()?;
    parser.take_errors().into_iter().find(is_broken).map_or(Ok(program), Err)
}

/// swc also recovers from much that is legal in sloppy scripts; these never are.
fn is_broken(error: &ParseError) -> bool {
    matches!(
        error.kind(),
        SyntaxError::Expected(..)
            | SyntaxError::Unexpected { .. }
            | SyntaxError::TS1005
            | SyntaxError::TS1109
            | SyntaxError::Eof
            | SyntaxError::UnterminatedStrLit
            | SyntaxError::UnterminatedBlockComment
    )
}
