//! Reads the `test.todo('name')` calls of a JavaScript or TypeScript file.

use std::ops::Range;

use anyhow::{Result, anyhow, bail};
use swc_core::common::{BytePos, Span, Spanned};
use swc_core::ecma::ast::{CallExpr, Decl, Expr, Lit, ModuleDecl, ModuleItem, Stmt};
use swc_ecma_parser::{Parser, StringInput, Syntax, TsSyntax};

const LARGEST_BYTES: usize = 4 << 20;
/// The parser recurses once for each level of nesting.
const STACK_BYTES: usize = 512 << 20;

#[derive(Debug, Clone)]
pub struct Todo {
    pub symbol: String,
    /// Its statement.
    pub range: Range<usize>,
    /// The string literal that names it.
    pub literal: Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Todos {
    pub list: Vec<Todo>,
    /// Each `describe` statement with nothing but todos in it, outer ones first.
    pub groups: Vec<Range<usize>>,
    /// Whether the file has anything but imports, todos and such groups.
    pub has_code: bool,
}

pub fn read(path: &str, text: &str) -> Result<Todos> {
    if text.len() > LARGEST_BYTES {
        bail!("it is larger than {} MB", LARGEST_BYTES >> 20);
    }
    let work = || {
        let syntax = Syntax::Typescript(TsSyntax { tsx: path.ends_with('x'), ..TsSyntax::default() });
        let input = StringInput::new(text, BytePos(1), BytePos(1 + text.len() as u32));
        let module = Parser::new(syntax, input, None).parse_module().map_err(|error| {
            let before = text.as_bytes().iter().take(range(error.span()).start);
            anyhow!("line {}: {}", 1 + before.filter(|&&byte| byte == b'\n').count(), error.kind().msg())
        })?;
        let mut todos = Todos::default();
        for item in &module.body {
            todos.has_code |= !match item {
                ModuleItem::ModuleDecl(declaration) => matches!(declaration, ModuleDecl::Import(_)),
                ModuleItem::Stmt(statement) => binds_runner(statement, text) || todos.statement(statement),
            };
        }
        todos.groups.sort_by_key(|group| group.start);
        Ok(todos)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Todos {
    /// Collects the todos, and tells whether the statement has nothing else.
    fn statement(&mut self, statement: &Stmt) -> bool {
        let Some(expression) = statement.as_expr() else { return statement.is_empty() };
        let call = match &*expression.expr {
            Expr::Lit(Lit::Str(_)) => return true,
            Expr::Call(call) => call,
            _ => return false,
        };
        match callee(call) {
            Some(("test" | "it", Some("todo"))) => {
                let Some((symbol, literal)) = call.args.first().and_then(|title| text_of(&title.expr)) else {
                    return false;
                };
                self.list.push(Todo { symbol, range: range(statement.span()), literal });
                true
            }
            Some(("describe" | "suite", None)) => {
                let body = call.args.last().and_then(|last| match &*last.expr {
                    Expr::Arrow(arrow) => arrow.body.as_function_body(),
                    Expr::Fn(function) => function.function.body.as_ref(),
                    _ => None,
                });
                let Some(body) = body else { return false };
                let others = body.stmts.iter().filter(|inner| !self.statement(inner)).count();
                if others == 0 {
                    self.groups.push(range(statement.span()));
                }
                others == 0
            }
            _ => false,
        }
    }
}

/// `const { test } = require('node:test')`, or the like with `import()`.
fn binds_runner(statement: &Stmt, text: &str) -> bool {
    let Stmt::Decl(Decl::Var(declaration)) = statement else { return false };
    declaration.decls.iter().all(|declarator| {
        let init = declarator.init.as_ref().map_or("", |init| &text[range(init.span())]);
        init.starts_with("require(") || init.starts_with("await import(")
    })
}

/// `a()` and `a.b()`.
fn callee(call: &CallExpr) -> Option<(&str, Option<&str>)> {
    match &**call.callee.as_expr()? {
        Expr::Ident(name) => Some((&name.sym, None)),
        Expr::Member(member) => Some((&member.obj.as_ident()?.sym, Some(&member.prop.as_ident()?.sym))),
        _ => None,
    }
}

fn text_of(expression: &Expr) -> Option<(String, Range<usize>)> {
    let text = match expression {
        Expr::Lit(Lit::Str(text)) => &text.value,
        Expr::Tpl(template) if template.exprs.is_empty() => template.quasis.first()?.cooked.as_ref()?,
        _ => return None,
    };
    Some((text.to_string_lossy().into_owned(), range(expression.span())))
}

fn range(span: Span) -> Range<usize> {
    span.lo.0.saturating_sub(1) as usize..span.hi.0.saturating_sub(1) as usize
}
