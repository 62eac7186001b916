//! The walk over statements, declarations and functions.

use rustc_hash::FxHashMap;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};
use tracepin_app::program::{FileGoal, Program as Code, ProgramFile};
use tracepin_instrument::syntax::{Range, Scopes};

use super::{Assignment, Declaration, Facts, Hint, Key, Mark, Path, Probe, Root, Text, Usage, Value};

pub struct Walker<'a> {
    pub facts: Facts,
    pub code: &'a Code,
    pub index: usize,
    pub file: &'a ProgramFile,
    pub scopes: &'a Scopes<'a>,
    /// Its top level is the one that all scripts share.
    pub is_classic: bool,
    pub place: Place,
    /// The numbers of the catalog's functions, outer ones first, by where they end.
    pub numbers: FxHashMap<u32, Vec<usize>>,
    /// What the first parameter of the next function is, if a built-in calls it.
    pub given: Option<(Value, bool)>,
    /// Those of the static imports so far.
    pub specifiers: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Place {
    /// The module body whose statements these are.
    pub body: Option<u32>,
    /// They may run many times, or never.
    pub is_conditional: bool,
    pub strict: bool,
    /// The parameter that gets what this function returns, as in `reduce`.
    pub accumulator: Option<Path>,
}

/// `index` is the file's place in `code`.
pub fn collect(tree: &Program, scopes: &Scopes, code: &Code, index: usize, is_classic: bool) -> Facts {
    let file = &code.files[index];
    let mut numbers: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    for (number, function) in file.tables.functions.iter().enumerate() {
        numbers.entry(function.1).or_default().push(number);
    }
    let strict = tree.as_script().map_or(file.goal == FileGoal::Module, |script| is_strict(&script.body));
    let mut walker = Walker {
        facts: Facts::default(),
        code,
        index,
        file,
        scopes,
        is_classic,
        place: Place { body: Some(0), strict, ..Place::default() },
        numbers,
        given: None,
        specifiers: Vec::new(),
    };
    tree.visit_with(&mut walker);
    let mut facts = walker.facts;
    facts.mentions.sort_by_key(|mention| mention.path.range.start);
    facts.marks.sort_by_key(|mark| mark.0);
    facts.probes.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    facts
}

pub fn is_strict(statements: &[Stmt]) -> bool {
    statements.iter().take_while(|statement| statement.can_precede_directive()).any(Stmt::is_use_strict)
}

impl Walker<'_> {
    pub fn mark(&mut self, range: Range, mark: Mark) {
        self.facts.marks.push((range.start, mark));
    }

    pub fn text(&self, range: Range) -> Text {
        Text { prefix: "", range, strict: self.place.strict }
    }

    /// The body that runs the statement at hand exactly once.
    pub fn once(&self) -> Option<u32> {
        self.place.body.filter(|_| !self.place.is_conditional)
    }

    pub fn assign(&mut self, target: Path, value: Value, body: Option<u32>) {
        if !is_undefined(&target) {
            self.facts.assignments.push(Assignment { target, value, body, in_literal: false });
        }
    }

    pub fn declare(&mut self, name: &Ident) -> Path {
        let path = self.name(name);
        let declaration = Declaration { at: path.range.start, body: self.place.body };
        if !is_undefined(&path) {
            self.facts.declarations.entry(path.root.clone()).or_insert(declaration);
        }
        path
    }

    /// Gives each name of a pattern its part of `value`. Without `declares`, the pattern is an assignment's.
    pub fn bind(&mut self, pattern: &Pat, value: Value, body: Option<u32>, declares: bool) {
        let part = |key: Key| match &value {
            Value::Alias(path, _) => Value::Alias(path.then(key), None),
            _ => Value::Unknown,
        };
        match pattern {
            Pat::Ident(name) => {
                let target = if declares { self.declare(name) } else { self.name(name) };
                if !declares {
                    self.mention(target.clone(), Usage::Write, Hint::None);
                }
                self.assign(target, value, body);
            }
            Pat::Array(array) => {
                for (element, index) in array.elems.iter().zip(0..) {
                    element.iter().for_each(|element| self.bind(element, part(Key::Index(index)), body, declares));
                }
            }
            Pat::Object(object) => {
                for property in &object.props {
                    match property {
                        ObjectPatProp::KeyValue(pair) => {
                            let key = self.key(&pair.key);
                            self.bind(&pair.value, part(key), body, declares);
                        }
                        ObjectPatProp::Assign(short) => {
                            let name = Pat::Ident(short.key.clone());
                            self.bind(&name, part(Key::Name(short.key.sym.clone())), body, declares);
                            short.value.iter().for_each(|fallback| self.fallback(&name, fallback, declares));
                        }
                        ObjectPatProp::Rest(rest) => self.bind(&rest.arg, Value::Rest, None, declares),
                    }
                }
            }
            Pat::Assign(assign) => {
                self.bind(&assign.left, value, body, declares);
                self.fallback(&assign.left, &assign.right, declares);
            }
            Pat::Rest(rest) => self.bind(&rest.arg, Value::Rest, None, declares),
            Pat::Expr(target) => match target.unwrap_parens() {
                Expr::Ident(name) => self.bind(&Pat::Ident(name.clone().into()), value, None, false),
                _ => self.expression(target, Usage::Write),
            },
            Pat::Invalid(_) => {}
        }
    }

    fn fallback(&mut self, pattern: &Pat, fallback: &Expr, declares: bool) {
        self.expression(fallback, Usage::Escape);
        if let Some(name) = pattern.as_ident() {
            for hint in [Hint::Optional, Self::hint_of(fallback)] {
                let path = self.name(name);
                self.mention(path, if declares { Usage::Inspect } else { Usage::Write }, hint);
            }
            self.assign(self.name(name), self.value(fallback), None);
        } else {
            for name in names_in(pattern) {
                self.assign(self.name(&name), Value::Unknown, None);
            }
        }
    }

    fn conditionally(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.place.is_conditional, true);
        walk(self);
        self.place.is_conditional = outer;
    }

    fn looped(&mut self, test: Option<&Expr>, body: &Stmt) {
        test.into_iter().for_each(|test| self.test(test));
        self.facts.probes.push((Range::of(body), Probe::LoopBody));
        self.conditionally(|this| body.visit_with(this));
    }

    fn each(&mut self, head: &ForHead, value: Value) {
        match head {
            ForHead::VarDecl(declaration) => {
                declaration.decls.iter().for_each(|each| self.bind(&each.name, value.clone(), None, true))
            }
            ForHead::Pat(pattern) => self.bind(pattern, value, None, false),
            ForHead::UsingDecl(declaration) => declaration.visit_with(self),
        }
    }
}

fn is_undefined(path: &Path) -> bool {
    matches!(&path.root, Root::Global(name) if name == "undefined")
}

/// The names that a pattern binds.
pub fn names_in(pattern: &Pat) -> Vec<Ident> {
    struct Names(Vec<Ident>);
    impl Visit for Names {
        fn visit_binding_ident(&mut self, name: &BindingIdent) {
            self.0.push(name.id.clone());
        }

        fn visit_expr(&mut self, _: &Expr) {}
    }
    let mut names = Names(Vec::new());
    pattern.visit_with(&mut names);
    names.0
}

impl Visit for Walker<'_> {
    noop_visit_type!();

    fn visit_expr(&mut self, node: &Expr) {
        self.expression(node, Usage::Escape);
    }

    fn visit_expr_stmt(&mut self, node: &ExprStmt) {
        self.statement(&node.expr, self.once());
    }

    fn visit_module_decl(&mut self, node: &ModuleDecl) {
        self.module_declaration(node);
    }

    fn visit_var_decl(&mut self, node: &VarDecl) {
        let body = if node.kind == VarDeclKind::Var { self.once() } else { self.place.body };
        for declarator in &node.decls {
            match (&declarator.init, declarator.name.as_ident()) {
                (Some(init), Some(name)) => {
                    let target = self.declare(name);
                    self.define(target, init, body);
                }
                (Some(init), None) => {
                    self.expression(init, Usage::Iterate);
                    self.bind(&declarator.name, self.value(init), body, true);
                }
                (None, name) => name.into_iter().for_each(|name| drop(self.declare(name))),
            }
        }
    }

    fn visit_using_decl(&mut self, node: &UsingDecl) {
        self.mark(Range::of(node), Mark::Opaque("disposes of a resource"));
        node.visit_children_with(self);
    }

    fn visit_fn_decl(&mut self, node: &FnDecl) {
        let target = self.declare(&node.ident);
        self.assign(target, Value::Function(self.function_text(&node.function)), self.place.body);
        self.function(&node.function);
    }

    fn visit_class_decl(&mut self, node: &ClassDecl) {
        let target = self.declare(&node.ident);
        self.assign(target.clone(), Value::Function(self.text(Range::of(&*node.class))), self.place.body);
        self.class(&node.class, Some(&target));
    }

    fn visit_return_stmt(&mut self, node: &ReturnStmt) {
        node.arg.iter().for_each(|value| self.returned(value));
    }

    fn visit_throw_stmt(&mut self, node: &ThrowStmt) {
        self.facts.probes.push((Range::of(&*node.arg), Probe::Thrown));
        self.expression(&node.arg, Usage::Escape);
    }

    fn visit_if_stmt(&mut self, node: &IfStmt) {
        self.test(&node.test);
        self.conditionally(|this| std::iter::once(&node.cons).chain(&node.alt).for_each(|side| side.visit_with(this)));
    }

    fn visit_switch_stmt(&mut self, node: &SwitchStmt) {
        let tests = || node.cases.iter().filter_map(|case| case.test.as_deref());
        let left = Range::of(&*node.discriminant);
        self.facts.probes.push((left, Probe::Left));
        self.hinted(&node.discriminant, Usage::Inspect, tests().next().map_or(Hint::None, Self::hint_of));
        for test in tests() {
            self.facts.probes.push((Range::of(test), Probe::Right(left.start)));
            self.expression(test, Usage::Inspect);
        }
        self.conditionally(|this| node.cases.iter().for_each(|case| case.cons.visit_with(this)));
    }

    fn visit_try_stmt(&mut self, node: &TryStmt) {
        self.conditionally(|this| node.visit_children_with(this));
    }

    fn visit_catch_clause(&mut self, node: &CatchClause) {
        node.param.iter().for_each(|pattern| self.bind(pattern, Value::Unknown, None, true));
        node.body.visit_with(self);
    }

    fn visit_with_stmt(&mut self, node: &WithStmt) {
        self.mark(Range::of(node), Mark::Eval);
        self.conditionally(|this| node.visit_children_with(this));
    }

    fn visit_while_stmt(&mut self, node: &WhileStmt) {
        self.looped(Some(&node.test), &node.body);
    }

    fn visit_do_while_stmt(&mut self, node: &DoWhileStmt) {
        self.looped(Some(&node.test), &node.body);
    }

    fn visit_for_stmt(&mut self, node: &ForStmt) {
        self.conditionally(|this| node.init.visit_with(this));
        node.update.visit_with(self);
        self.looped(node.test.as_deref(), &node.body);
    }

    fn visit_for_in_stmt(&mut self, node: &ForInStmt) {
        self.expression(&node.right, Usage::Inspect);
        self.each(&node.left, Value::Unknown);
        self.looped(None, &node.body);
    }

    fn visit_for_of_stmt(&mut self, node: &ForOfStmt) {
        self.expression(&node.right, Usage::Iterate);
        self.each(&node.left, self.element_of(&node.right));
        self.looped(None, &node.body);
    }
}
