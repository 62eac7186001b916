//! Hashes of syntax that survive reformatting and the renaming of local names.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};
use tracepin_format::catalog::{Catalog, NEAR_TOKENS, Surroundings, token};

use crate::analysis::Analysis;
use crate::text::Range;

#[derive(Default)]
pub struct Shapes {
    /// The hash and the tokens of each function, by the start of its node.
    functions: FxHashMap<u32, (u32, Vec<u32>)>,
    /// Those of each function that has the hash of a sibling, by the start of its node.
    surroundings: FxHashMap<u32, Surroundings>,
    /// The hash of each initialiser, by its start.
    pub initialisers: FxHashMap<u32, u32>,
}

impl Shapes {
    pub fn give_to(&mut self, catalog: &mut Catalog, analysis: &Analysis) {
        for (function, found) in catalog.functions.iter_mut().zip(&analysis.functions) {
            (function.shape, function.tokens) = self.functions.remove(&found.key).unwrap_or_default();
            function.surroundings = self.surroundings.remove(&found.key);
        }
    }
}

/// With `only`, just the functions that start at those offsets get their true hash.
pub fn shapes(program: &Program, analysis: &Analysis, only: Option<BTreeSet<u32>>) -> Shapes {
    let globals = analysis.references.iter().filter(|reference| reference.binding.is_none());
    let globals = globals.map(|reference| reference.range.start).collect();
    let mut hasher = ShapeHasher { globals, only, ..ShapeHasher::default() };
    program.visit_with(&mut hasher);
    hasher.surround_twins();
    hasher.shapes
}

/// The hash of the initialiser in `var self = this`, which an arrow function makes needless.
pub fn of_this() -> u32 {
    let mut hasher = ShapeHasher { hash: 1, ..ShapeHasher::default() };
    hasher.word("this");
    hasher.hash
}

#[derive(Default)]
struct ShapeHasher {
    globals: FxHashSet<u32>,
    only: Option<BTreeSet<u32>>,
    /// Whether the function around this place is among them.
    is_wanted: bool,
    shapes: Shapes,
    hash: u32,
    tokens: Vec<u32>,
    /// The functions right inside the one that is being hashed.
    inner: Vec<Inner>,
}

struct Inner {
    start: u32,
    hash: u32,
    /// How many tokens come before it.
    at: usize,
}

fn nearest<'a>(tokens: impl Iterator<Item = &'a u32>) -> Vec<u8> {
    tokens.take(NEAR_TOKENS).map(|&token| token as u8).collect()
}

impl ShapeHasher {
    fn mix(&mut self, part: u32) {
        self.hash = (self.hash.rotate_left(5) ^ part).wrapping_mul(0x9e37_79b1);
    }

    fn word(&mut self, word: &str) {
        self.mix(token(word.as_bytes()));
    }

    fn token(&mut self, bytes: &[u8]) {
        self.mix(token(bytes));
        self.tokens.push(token(bytes));
    }

    fn function(&mut self, start: u32, params: usize, walk: impl FnOnce(&mut Self)) {
        let outer = (std::mem::replace(&mut self.hash, params as u32 + 1), std::mem::take(&mut self.tokens));
        let is_wanted = self.only.as_ref().is_some_and(|only| only.contains(&start));
        let was_wanted = std::mem::replace(&mut self.is_wanted, is_wanted);
        let siblings = std::mem::take(&mut self.inner);
        walk(self);
        self.surround_twins();
        self.inner = siblings;
        self.inner.push(Inner { start, hash: self.hash, at: outer.1.len() });
        self.is_wanted = was_wanted;
        self.tokens.sort_unstable();
        self.tokens.dedup();
        let tokens = std::mem::replace(&mut self.tokens, outer.1);
        self.shapes.functions.insert(start, (std::mem::replace(&mut self.hash, outer.0), tokens));
    }

    fn surround_twins(&mut self) {
        self.inner.sort_unstable_by_key(|inner| inner.hash);
        let twins = self.inner.chunk_by(|a, b| a.hash == b.hash).filter(|alike| alike.len() > 1);
        for twin in twins.flatten() {
            let (before, after) = self.tokens.split_at(twin.at);
            self.shapes.surroundings.insert(twin.start, [nearest(before.iter().rev()), nearest(after.iter())]);
        }
    }
}

impl Visit for ShapeHasher {
    noop_visit_type!();

    fn visit_function(&mut self, node: &Function) {
        self.function(Range::of(node).start, node.params.len(), |this| node.visit_children_with(this));
    }

    fn visit_arrow_expr(&mut self, node: &ArrowExpr) {
        self.function(Range::of(node).start, node.params.len(), |this| {
            if node.body.is_expr() {
                this.word("return");
            }
            node.visit_children_with(this);
        });
    }

    fn visit_class(&mut self, node: &Class) {
        self.function(Range::of(node).start, 0, |this| node.visit_children_with(this));
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        node.name.visit_with(self);
        let Some(init) = &node.init else { return };
        let outer = std::mem::replace(&mut self.hash, 1);
        init.visit_with(self);
        let own = std::mem::replace(&mut self.hash, outer);
        self.shapes.initialisers.insert(Range::of(init).start, own);
        self.mix(own);
    }

    fn visit_stmt(&mut self, node: &Stmt) {
        if let Some(only) = self.only.as_ref().filter(|_| !self.is_wanted) {
            let Range { start, end } = Range::of(node);
            if only.range(start..end).next().is_none() {
                return;
            }
        }
        match node {
            Stmt::Return(_) => self.word("return"),
            Stmt::If(_) => self.word("if"),
            Stmt::Throw(_) => self.word("throw"),
            Stmt::Try(_) => self.word("try"),
            Stmt::Switch(_) => self.word("switch"),
            Stmt::Break(_) | Stmt::Continue(_) => self.word("jump"),
            Stmt::While(_) | Stmt::DoWhile(_) | Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_) => self.word("loop"),
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_expr(&mut self, node: &Expr) {
        match node {
            // Minifiers write `!0`, `!1` and `void 0`.
            Expr::Unary(UnaryExpr { op, arg, .. }) if let Expr::Lit(Lit::Num(number)) = &**arg => match op {
                UnaryOp::Bang => return self.word(if number.value == 0.0 { "true" } else { "false" }),
                UnaryOp::Void => return self.token(b"undefined"),
                _ => self.word(op.as_str()),
            },
            Expr::Ident(name) if self.globals.contains(&Range::of(name).start) => self.token(name.sym.as_bytes()),
            Expr::Ident(_) => self.word("name"),
            Expr::Lit(Lit::Bool(flag)) => self.word(if flag.value { "true" } else { "false" }),
            Expr::Lit(Lit::Null(_)) => self.word("null"),
            Expr::Lit(Lit::Regex(pattern)) => self.token(pattern.exp.as_bytes()),
            Expr::This(_) => self.word("this"),
            Expr::Bin(binary) => self.word(binary.op.as_str()),
            Expr::Unary(unary) => self.word(unary.op.as_str()),
            Expr::Update(update) => self.word(update.op.as_str()),
            Expr::Assign(assign) => self.word(assign.op.as_str()),
            Expr::Call(call) => self.mix(call.args.len() as u32 + 7),
            Expr::New(_) => self.word("new"),
            Expr::Cond(_) => self.word("?"),
            Expr::Array(_) => self.word("["),
            Expr::Object(_) => self.word("{"),
            Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) => self.word("function"),
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_prop(&mut self, node: &Prop) {
        match node {
            Prop::Shorthand(name) => {
                self.token(name.sym.as_bytes());
                self.word("name");
            }
            _ => node.visit_children_with(self),
        }
    }

    fn visit_assign_pat_prop(&mut self, node: &AssignPatProp) {
        self.token(node.key.sym.as_bytes());
        node.value.visit_with(self);
    }

    fn visit_ident_name(&mut self, node: &IdentName) {
        self.token(node.sym.as_bytes());
    }

    fn visit_str(&mut self, node: &Str) {
        self.token(node.value.as_bytes());
    }

    fn visit_tpl_element(&mut self, node: &TplElement) {
        self.token(node.cooked.as_ref().map_or(node.raw.as_bytes(), |text| text.as_bytes()));
    }

    fn visit_number(&mut self, node: &Number) {
        self.token(&node.value.to_le_bytes());
    }
}
