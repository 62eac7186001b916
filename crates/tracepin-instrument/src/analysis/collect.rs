//! The walk that finds scopes, declarations and references.

use rustc_hash::FxHashMap;
use swc_core::atoms::Atom;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use super::{Analysis, Binding, BindingKind, Call, DirectEval, Form, Reference, Role, Scope, Site};
use crate::Goal;
use crate::text::Range;

pub(super) struct Collector<'a> {
    pub source: &'a str,
    pub found: Analysis,
    pub place: Place,
    /// What a name in a pattern is, just now.
    pub target: Target,
    /// The name that the function at this offset gets from its place, and the binding that it initialises.
    pub naming: Option<(u32, Atom, Option<usize>)>,
    /// How many classes have declared each private name.
    pub private_names: FxHashMap<Atom, u32>,
}

/// What the walk is inside of.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub scope: usize,
    pub var_scope: usize,
    pub this_scope: usize,
    pub function: Option<usize>,
    pub strict: bool,
    pub this_may_be_global: bool,
    pub in_with: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Declare(BindingKind),
    Assign(Range),
}

pub(super) fn collect(program: &Program, source: &str, goal: Goal) -> Analysis {
    let (prologue, strict) = match program {
        Program::Script(script) => after_directives(&script.body, source, source.len() as u32),
        Program::Module(module) => {
            (module.body.first().map_or(source.len() as u32, |item| Range::of(item).start), true)
        }
    };
    let place = Place { strict, this_may_be_global: goal == Goal::Script, ..Place::default() };
    let target = Target::Declare(BindingKind::Var);
    let mut collector = Collector {
        source,
        found: Analysis::default(),
        place,
        target,
        naming: None,
        private_names: FxHashMap::default(),
    };
    collector.found.prologue = prologue;
    collector.open_scope(Site::Statements(Range::new(prologue, source.len() as u32)));
    collector.found.scopes[0].parent = None;
    if goal == Goal::CommonJs {
        for name in ["exports", "require", "module"] {
            collector.declare(&name.into(), BindingKind::Param(None));
        }
    }
    program.visit_children_with(&mut collector);
    collector.found
}

/// Where the first statement that is no directive starts, and whether one of them is "use strict".
pub(super) fn after_directives(statements: &[Stmt], source: &str, end: u32) -> (u32, bool) {
    let mut strict = false;
    for statement in statements {
        match statement.as_expr().map(|statement| &*statement.expr) {
            Some(Expr::Lit(Lit::Str(text))) => strict |= Range::of(text).inside().text(source) == "use strict",
            _ => return (Range::of(statement).start, strict),
        }
    }
    (end, strict)
}

impl Collector<'_> {
    pub fn open_scope(&mut self, site: Site) {
        let (parent, function) = (Some(self.place.scope), self.place.function);
        self.place.scope = self.found.scopes.len();
        let names = Default::default();
        self.found.scopes.push(Scope { parent, function, site, names, variables: Vec::new(), hoisted: Vec::new() });
    }

    fn in_scope(&mut self, site: Site, walk: impl FnOnce(&mut Self)) {
        let outer = self.place;
        self.open_scope(site);
        walk(self);
        self.place = outer;
    }

    pub fn call(&mut self) -> Option<&mut Call> {
        self.found.functions[self.place.function?].call.as_mut()
    }

    pub fn declare(&mut self, name: &Atom, kind: BindingKind) -> usize {
        let scope = if kind == BindingKind::Var { self.place.var_scope } else { self.place.scope };
        self.declare_in(scope, name, kind)
    }

    /// For a name that stands in the text.
    pub fn declare_written(&mut self, name: &Ident, kind: BindingKind) -> usize {
        let binding = self.declare(&name.sym, kind);
        self.found.declarations.push((Range::of(name).start, binding));
        binding
    }

    fn declare_in(&mut self, scope: usize, name: &Atom, kind: BindingKind) -> usize {
        let next = self.found.bindings.len();
        let index = *self.found.scopes[scope].names.entry(name.clone()).or_insert(next);
        if index == next {
            self.found.bindings.push(Binding {
                name: name.clone(),
                scope,
                kind,
                init: None,
                variable: None,
                global: false,
                assigned: false,
                captured: false,
            });
        }
        let redeclares_function =
            index != next && [kind, self.found.bindings[index].kind].contains(&BindingKind::Function);
        if (redeclares_function || name == "arguments")
            && scope == self.place.var_scope
            && let Some(call) = self.call()
        {
            call.clashes = true;
        }
        index
    }

    pub fn bind(&mut self, pattern: &Pat, target: Target) {
        let outer = std::mem::replace(&mut self.target, target);
        pattern.visit_with(self);
        self.target = outer;
    }

    fn refer(&mut self, name: &Atom, range: Range, role: Role, shorthand: bool) {
        let Place { scope, strict, in_with, .. } = self.place;
        let name = name.clone();
        self.found.references.push(Reference { name, range, scope, role, shorthand, strict, in_with, binding: None });
    }

    /// Walks an expression in which a bare name would play `role`.
    fn operand(&mut self, expr: &Expr, role: Role) {
        match expr.unwrap_parens() {
            Expr::Ident(name) => self.refer(&name.sym, Range::of(name), role, false),
            _ => expr.visit_with(self),
        }
    }

    fn pattern_name(&mut self, name: &Ident, shorthand: bool) {
        match self.target {
            Target::Declare(kind) => drop(self.declare_written(name, kind)),
            Target::Assign(whole) => self.refer(&name.sym, Range::of(name), Role::Write(whole), shorthand),
        }
    }

    pub fn named_value(&mut self, name: Option<&Atom>, binding: Option<usize>, value: &Expr) {
        self.naming = name.map(|name| (Range::of(value.unwrap_parens()).start, name.clone(), binding));
        let anonymous = matches!(value.unwrap_parens(), Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_));
        self.naming.take_if(|_| !anonymous);
        value.visit_with(self);
    }

    fn direct_eval(&mut self, text: Option<&ExprOrSpread>) {
        // `eval("var f")` may name a function that an added block would make lexical.
        if let Some(call) = self.call() {
            (call.clashes, call.has_eval) = (true, true);
        }
        if let Some(ExprOrSpread { spread: None, expr }) = text {
            let Place { scope, strict, in_with, .. } = self.place;
            self.found.evals.push(DirectEval { text: Range::of(&**expr), scope, strict, in_with });
        }
    }

    fn for_each(&mut self, left: &ForHead, right: &Expr, body: &Stmt) {
        right.visit_with(self);
        self.in_scope(Site::Body(Range::of(body)), |this| {
            match left {
                ForHead::Pat(pattern) => this.bind(pattern, Target::Assign(Range::of(right))),
                _ => left.visit_with(this),
            }
            body.visit_with(this);
        });
    }
}

impl Visit for Collector<'_> {
    noop_visit_type!();

    fn visit_expr(&mut self, node: &Expr) {
        match node {
            Expr::Ident(name) => self.refer(&name.sym, Range::of(name), Role::Read, false),
            _ => node.visit_children_with(self),
        }
    }

    fn visit_this_expr(&mut self, node: &ThisExpr) {
        if self.place.this_may_be_global && !self.place.in_with {
            self.found.global_this.push(Range::of(node));
        }
        if self.place.this_scope != self.place.var_scope {
            self.declare_in(self.place.this_scope, &"this".into(), BindingKind::This);
            self.refer(&"this".into(), Range::of(node), Role::Read, false);
        }
    }

    fn visit_expr_stmt(&mut self, node: &ExprStmt) {
        self.found.statements.push(Range::of(node));
        node.expr.visit_with(self);
    }

    fn visit_block_stmt(&mut self, node: &BlockStmt) {
        self.in_scope(Site::Statements(Range::of(node).inside()), |this| node.stmts.visit_with(this));
    }

    fn visit_for_stmt(&mut self, node: &ForStmt) {
        self.in_scope(Site::Body(Range::of(&node.body)), |this| node.visit_children_with(this));
    }

    fn visit_for_in_stmt(&mut self, node: &ForInStmt) {
        self.for_each(&node.left, &node.right, &node.body);
    }

    fn visit_for_of_stmt(&mut self, node: &ForOfStmt) {
        if node.is_await {
            self.awaiting_loop(Range::of(node));
        }
        self.for_each(&node.left, &node.right, &node.body);
    }

    fn visit_labeled_stmt(&mut self, node: &LabeledStmt) {
        if node.body.as_for_of().is_some_and(|body| body.is_await) {
            self.awaiting_loop(Range::of(node));
        }
        node.body.visit_with(self);
    }

    fn visit_switch_stmt(&mut self, node: &SwitchStmt) {
        node.discriminant.visit_with(self);
        let Some(first) = node.cases.first() else { return };
        let statement = Range::of(node);
        let cases = Range::new(Range::of(first).start, statement.end - 1);
        self.in_scope(Site::Switch { statement, cases }, |this| node.cases.visit_with(this));
    }

    fn visit_catch_clause(&mut self, node: &CatchClause) {
        if let Some(Pat::Ident(name)) = &node.param {
            self.found.catches.push((Range::of(&node.body).inside(), name.sym.clone()));
        }
        self.in_scope(Site::Statements(Range::of(&node.body).inside()), |this| {
            if let Some(param) = &node.param {
                this.bind(param, Target::Declare(BindingKind::Let));
            }
            node.body.stmts.visit_with(this);
        });
    }

    fn visit_with_stmt(&mut self, node: &WithStmt) {
        node.obj.visit_with(self);
        if let Some(call) = self.call() {
            call.has_with = true;
        }
        let nested = std::mem::replace(&mut self.place.in_with, true);
        if !nested {
            self.found.withs.push((Range::of(node), self.place.scope));
        }
        node.body.visit_with(self);
        self.place.in_with = nested;
    }

    fn visit_return_stmt(&mut self, node: &ReturnStmt) {
        if let Some(call) = self.call() {
            call.returns.push((Range::of(node), node.arg.as_ref().map(Range::of)));
        }
        node.arg.visit_with(self);
    }

    fn visit_var_decl(&mut self, node: &VarDecl) {
        let kind = match node.kind {
            VarDeclKind::Var => BindingKind::Var,
            VarDeclKind::Let => BindingKind::Let,
            VarDeclKind::Const => BindingKind::Const(Range::of(node).start),
        };
        if kind == BindingKind::Var && self.place.var_scope == 0 {
            self.hoist_from_awaiting_loop(node);
        }
        for declarator in &node.decls {
            let name = declarator.name.as_ident().map(|name| &name.sym);
            let binding = declarator.name.as_ident().map(|name| self.declare_written(name, kind));
            if binding.is_none() {
                self.bind(&declarator.name, Target::Declare(kind));
            }
            if let Some(init) = &declarator.init {
                if let Some(binding) = binding {
                    self.found.bindings[binding].init.get_or_insert(Range::of(init));
                }
                self.named_value(name, binding, init);
            }
        }
    }

    fn visit_using_decl(&mut self, node: &UsingDecl) {
        for declarator in &node.decls {
            self.bind(&declarator.name, Target::Declare(BindingKind::OwnName));
            declarator.init.visit_with(self);
        }
    }

    fn visit_binding_ident(&mut self, node: &BindingIdent) {
        self.pattern_name(&node.id, false);
    }

    fn visit_assign_pat(&mut self, node: &AssignPat) {
        node.left.visit_with(self);
        self.named_value(node.left.as_ident().map(|name| &name.sym), None, &node.right);
    }

    fn visit_assign_pat_prop(&mut self, node: &AssignPatProp) {
        self.pattern_name(&node.key.id, true);
        if let Some(value) = &node.value {
            self.named_value(Some(&node.key.sym), None, value);
        }
    }

    fn visit_pat(&mut self, node: &Pat) {
        match (node, self.target) {
            (Pat::Expr(expr), Target::Assign(whole)) => self.operand(expr, Role::Write(whole)),
            _ => node.visit_children_with(self),
        }
    }

    fn visit_assign_expr(&mut self, node: &AssignExpr) {
        let outer = std::mem::replace(&mut self.target, Target::Assign(Range::of(node)));
        match &node.left {
            AssignTarget::Simple(SimpleAssignTarget::Paren(inner)) => {
                self.operand(&inner.expr, Role::Write(Range::of(node)))
            }
            left => left.visit_with(self),
        }
        self.target = outer;
        self.named_value(node.left.as_ident().map(|name| &name.sym), None, &node.right);
    }

    fn visit_update_expr(&mut self, node: &UpdateExpr) {
        self.operand(&node.arg, Role::Write(Range::of(node)));
    }

    fn visit_unary_expr(&mut self, node: &UnaryExpr) {
        let role = match node.op {
            UnaryOp::TypeOf => Role::Typeof,
            UnaryOp::Delete => Role::Delete,
            _ => Role::Read,
        };
        self.operand(&node.arg, role);
    }

    fn visit_bin_expr(&mut self, node: &BinExpr) {
        if node.op == BinaryOp::Exp && !self.place.in_with {
            self.found
                .powers
                .push((Range::of(node), Range::new(Range::of(&node.left).end, Range::of(&node.right).start)));
        }
        node.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, node: &CallExpr) {
        self.note_request(node);
        if let Callee::Expr(callee) = &node.callee {
            if callee.unwrap_parens().is_ident_ref_to("eval") {
                self.direct_eval(node.args.first());
            }
            self.operand(callee, Role::Callee);
        }
        node.args.visit_with(self);
    }

    fn visit_opt_call(&mut self, node: &OptCall) {
        self.operand(&node.callee, Role::Callee);
        node.args.visit_with(self);
    }

    fn visit_tagged_tpl(&mut self, node: &TaggedTpl) {
        self.operand(&node.tag, Role::Callee);
        node.tpl.visit_with(self);
    }

    fn visit_new_expr(&mut self, node: &NewExpr) {
        if Range::of(&node.callee).text(self.source).starts_with("this") {
            self.found.constructed.push(Range::of(&node.callee));
        }
        node.visit_children_with(self);
    }

    fn visit_object_lit(&mut self, node: &ObjectLit) {
        let mut defines_function = false;
        for property in &node.props {
            match property {
                PropOrSpread::Spread(spread) => spread.visit_with(self),
                PropOrSpread::Prop(property) => match &**property {
                    Prop::Shorthand(name) => self.refer(&name.sym, Range::of(name), Role::Read, true),
                    _ => defines_function |= self.property(property),
                },
            }
        }
        if defines_function {
            self.found.literals.push((Range::of(node), self.place.scope));
        }
    }

    fn visit_fn_decl(&mut self, node: &FnDecl) {
        // In sloppy code a function in a block is a variable of the enclosing function as well.
        if !self.place.strict && self.place.scope != self.place.var_scope {
            let outer = self.declare(&node.ident.sym, BindingKind::Var);
            let inner = self.declare(&node.ident.sym, BindingKind::Function);
            self.found.hoisted_twins.push((inner, outer));
        }
        self.declared_function(&node.ident.sym, Some(&node.ident), &node.function);
    }

    fn visit_fn_expr(&mut self, node: &FnExpr) {
        self.function_expression(node, false);
    }

    fn visit_arrow_expr(&mut self, node: &ArrowExpr) {
        let (inferred, binding) = self.take_naming(Range::of(node).start);
        self.arrow(node, Form::Expression { own: None, inferred }, binding);
    }

    fn visit_class_decl(&mut self, node: &ClassDecl) {
        let binding = self.declare_written(&node.ident, BindingKind::Let);
        self.class(&node.class, Some(binding));
    }

    fn visit_class_expr(&mut self, node: &ClassExpr) {
        let (_, binding) = self.take_naming(Range::of(node).start);
        self.in_scope(Site::Nowhere, |this| {
            if let Some(name) = &node.ident {
                this.declare_written(name, BindingKind::OwnName);
            }
            this.class(&node.class, binding);
        });
    }

    fn visit_module_decl(&mut self, node: &ModuleDecl) {
        self.module_declaration(node);
    }

    fn visit_meta_prop_expr(&mut self, node: &MetaPropExpr) {
        if node.kind == MetaPropKind::ImportMeta {
            self.found.links.metas.push(Range::of(node));
        } else {
            self.found.call_users.push(self.place.function);
        }
    }

    fn visit_super(&mut self, _: &Super) {
        self.found.call_users.push(self.place.function);
    }

    fn visit_await_expr(&mut self, node: &AwaitExpr) {
        if self.awaits_in_module(Range::of(node)) {
            self.found.links.awaits.push(Range::of(node));
        }
        node.arg.visit_with(self);
    }
}
