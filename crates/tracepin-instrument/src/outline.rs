//! Where a file's branches, statements and accesses stand, for reports.

use swc_core::ecma::ast::{Decl, ModuleDecl, Stmt};
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};
use tracepin_format::catalog::{Loc, Position};

use crate::accesses::{self, Access};
use crate::analysis::Analysis;
use crate::branch::Branch;
use crate::passes::{Rewrite, branches};
use crate::text::{Lines, Range};
use crate::{Error, Goal, HOOKS, on_large_stack, parse};

#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// By the numbers that the hooks give them.
    pub branches: Vec<Branch<Loc>>,
    /// Where each statement that does something starts.
    pub statements: Vec<Position>,
    pub accesses: Vec<Access>,
}

pub fn outline(source: &str, file: &str, goal: Goal) -> Result<Outline, Error> {
    on_large_stack(|| {
        let (program, goal) = parse::parse(source, file, goal)?;
        let (analysis, lines) = (Analysis::new(&program, source, goal), Lines::new(source));
        let found = branches::find(&mut Rewrite::new(source, goal, &analysis, HOOKS), &program);
        let place = |Branch { kind, at, body }| Branch { kind, at: lines.loc(at), body: body.map(|b| lines.loc(b)) };
        let mut statements = Statements(Vec::new());
        program.visit_with(&mut statements);
        Ok(Outline {
            accesses: accesses::find(&program, &analysis),
            branches: found.into_iter().map(place).collect(),
            statements: statements.0.into_iter().map(|at| lines.position(at)).collect(),
        })
    })
}

struct Statements(Vec<u32>);

impl Visit for Statements {
    noop_visit_type!();

    fn visit_stmt(&mut self, node: &Stmt) {
        if !matches!(node, Stmt::Block(_) | Stmt::Empty(_) | Stmt::Decl(Decl::Fn(_))) {
            self.0.push(Range::of(node).start);
        }
        node.visit_children_with(self);
    }

    fn visit_module_decl(&mut self, node: &ModuleDecl) {
        if node.as_export_decl().is_some_and(|export| export.decl.is_var()) || node.is_export_default_expr() {
            self.0.push(Range::of(node).start);
        }
        node.visit_children_with(self);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bodies(source: &str) -> Vec<&str> {
        let text = |loc: Loc| &source[loc.start.column as usize..loc.end.column as usize];
        let branches = outline(source, "a.js", Goal::Script).unwrap().branches;
        branches.iter().map(|branch| branch.body.map_or("", text)).collect()
    }

    #[test]
    fn each_branch_has_the_code_that_only_it_runs() {
        assert_eq!(bodies("if (a || b) c(); d(e ? 1 : 2);"), ["c();", "", "b", "1", "2"]);
    }

    #[test]
    fn what_follows_a_wait_or_a_call_that_may_be_caught_is_a_branch() {
        assert_eq!(bodies("async function f() { a(); await b; c(); d(); }"), ["c(); d();"]);
        assert_eq!(bodies("try { a = () => b(); c(); d(); } catch { e(); f(); }"), ["d();", "{ e(); f(); }"]);
        assert_eq!(bodies("async () => { await a, b(), c() }"), ["b(), c()"]);
        assert_eq!(bodies("() => { try { a() } catch { return } b() }"), ["{ return }", "b()"]);
    }

    #[test]
    fn what_follows_an_early_return_belongs_to_the_other_branch() {
        let source = "function f() { if (a) return; else if (b) { throw 1; } c(); d(); }";
        assert_eq!(bodies(source), ["return;", "if (b) { throw 1; }", "{ throw 1; }", "c(); d();"]);
        assert_eq!(bodies("function f() { if (a) b(); else if (c) return; d(); }")[3], "");
    }
}
