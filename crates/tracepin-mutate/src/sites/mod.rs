//! Finds the places in a file where a small bug can be planted.

mod expressions;
mod forms;
mod shape;
mod statements;
#[cfg(test)]
mod tests;

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};
use tracepin_instrument::syntax::Range;

/// One change to a file's text.
#[derive(Debug, Clone)]
pub struct Site {
    pub operator: &'static str,
    /// Tells the changes of one operator apart, whatever the names and the layout are.
    pub variant: &'static str,
    pub range: Range,
    pub replacement: String,
    /// The expression or statement that then does something else.
    pub node: Range,
    pub switch: Switch,
    /// The hash of the innermost statement around it.
    pub context: u32,
}

/// How the change is made while the code runs. `switches.rs` shows each.
#[derive(Debug, Clone)]
pub enum Switch {
    Binary {
        token: Range,
        right: Range,
    },
    Logical {
        token: Range,
        right: Range,
    },
    Fork {
        token: Range,
    },
    /// The node's value goes through this method of the switches.
    Value(&'static str),
    Constant(String),
    Expression(Range),
    Jump,
}

/// Outer sites come before those inside them.
pub fn find(program: &Program, source: &str) -> Vec<Site> {
    let mut finder = Finder { source, sites: Vec::new(), context: 0, statement_start: None, forks: 0 };
    program.visit_with(&mut finder);
    finder.sites
}

struct Finder<'a> {
    source: &'a str,
    sites: Vec<Site>,
    context: u32,
    /// Where the last expression statement began.
    statement_start: Option<u32>,
    /// How many forks are around the node in hand.
    forks: usize,
}

/// The operator and the variant of a site.
type Name = (&'static str, &'static str);

impl Finder<'_> {
    fn add(&mut self, (operator, variant): Name, node: Range, (range, text): (Range, &str), switch: Switch) {
        let (before, after) = (&self.source[..range.start as usize], &self.source[range.end as usize..]);
        let lead = match text {
            // Without semicolons, a bracket would continue the line before it.
            _ if text.starts_with('(') && self.statement_start == Some(range.start) => "0, ",
            _ if would_join(before, text) => " ",
            _ => "",
        };
        let replacement = [lead, text, if would_join(text, after) { " " } else { "" }].concat();
        self.sites.push(Site { operator, variant, range, replacement, node, switch, context: self.context });
    }

    fn within(&mut self, context: u32, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        walk(self);
        self.context = outer;
    }

    fn text(&self, expr: &Expr, bracketed: bool) -> String {
        let text = Range::of(expr).text(self.source);
        if bracketed { format!("({text})") } else { text.into() }
    }
}

fn would_join(left: &str, right: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '$' | '_');
    left.chars()
        .next_back()
        .zip(right.chars().next())
        .is_some_and(|(a, b)| is_word(a) && is_word(b) || matches!((a, b), ('+', '+') | ('-', '-') | ('/', '/' | '*')))
}

impl Visit for Finder<'_> {
    noop_visit_type!();

    fn visit_module_item(&mut self, node: &ModuleItem) {
        match node {
            ModuleItem::Stmt(statement) => self.statement(statement, true),
            ModuleItem::ModuleDecl(ModuleDecl::Import(_) | ModuleDecl::ExportAll(_) | ModuleDecl::ExportNamed(_)) => {}
            ModuleItem::ModuleDecl(declaration) => {
                self.within(shape::of(declaration), |this| declaration.visit_children_with(this));
            }
        }
    }

    fn visit_stmts(&mut self, list: &[Stmt]) {
        list.iter().for_each(|statement| self.statement(statement, true));
    }

    fn visit_stmt(&mut self, node: &Stmt) {
        self.statement(node, false);
    }

    fn visit_arrow_expr(&mut self, node: &ArrowExpr) {
        node.params.visit_with(self);
        match &*node.body {
            ArrowFunctionBody::Expr(body) => self.within(shape::of(&**body), |this| {
                this.result(body);
                body.visit_with(this);
            }),
            body => body.visit_with(self),
        }
    }

    fn visit_expr(&mut self, node: &Expr) {
        self.expression(node, None);
    }
}
