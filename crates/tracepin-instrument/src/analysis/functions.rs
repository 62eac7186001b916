//! The part of the walk that enters functions and classes.

use swc_core::atoms::Atom;
use swc_core::ecma::ast::{self, *};
use swc_core::ecma::visit::VisitWith;
use tracepin_format::catalog::FunctionKind;

use super::collect::{Collector, Place, Target, after_directives};
use super::{BindingKind, Call, Form, Function, Site};
use crate::text::{Range, find_token};

/// What the different function nodes of swc have in common.
struct Parts<'a> {
    /// From the first modifier to the closing brace.
    text: Range,
    /// Its name or key.
    name: Option<Range>,
    params: Vec<&'a Pat>,
    body: Body<'a>,
    is_async: bool,
    is_generator: bool,
}

enum Body<'a> {
    Block(&'a FunctionBody),
    Expression(&'a Expr),
}

pub fn private_key(member: &ClassMember) -> Option<&PrivateName> {
    match member {
        ClassMember::PrivateMethod(method) => Some(&method.key),
        ClassMember::PrivateProp(field) => Some(&field.key),
        _ => None,
    }
}

impl Collector<'_> {
    pub fn take_naming(&mut self, start: u32) -> (Option<Atom>, Option<usize>) {
        self.naming
            .take()
            .filter(|naming| naming.0 == start)
            .map_or((None, None), |(_, name, binding)| (Some(name), binding))
    }

    pub fn declared_function(&mut self, name: &Atom, written: Option<&Ident>, node: &ast::Function) {
        let binding = match written {
            Some(written) => self.declare_written(written, BindingKind::Function),
            None => self.declare(name, BindingKind::Function),
        };
        self.found.scopes[self.place.scope].hoisted.push(name.clone());
        let index =
            self.add(FunctionKind::Function, Range::of(node), Range::of(node).start, Form::Declaration, Some(binding));
        self.plain(index, Range::of(node), written.map(Range::of), node);
    }

    pub fn function_expression(&mut self, node: &FnExpr, in_literal: bool) {
        let range = Range::of(&*node.function);
        let (inferred, binding) = self.take_naming(range.start);
        let own = node.ident.as_ref().map(|name| name.sym.clone());
        let form = if in_literal && own.is_none() { Form::Member } else { Form::Expression { own, inferred } };
        let index = self.add(FunctionKind::Function, range, range.start, form, binding);
        let outer = self.place;
        if let Some(name) = &node.ident {
            self.place.function = Some(index);
            self.open_scope(Site::Nowhere);
            self.declare_written(name, BindingKind::OwnName);
        }
        self.plain(index, range, node.ident.as_ref().map(Range::of), &node.function);
        self.place = outer;
    }

    pub fn arrow(&mut self, node: &ArrowExpr, form: Form, binding: Option<usize>) {
        let text = Range::of(node);
        let index = self.add(FunctionKind::Arrow, text, text.start, form, binding);
        let body = match &*node.body {
            ArrowFunctionBody::FunctionBody(block) => Body::Block(block),
            ArrowFunctionBody::Expr(expr) => Body::Expression(expr),
        };
        let params = node.params.iter().collect();
        self.enter(
            index,
            Parts { text, name: None, params, body, is_async: node.is_async, is_generator: false },
            false,
        );
    }

    /// Walks a property of an object literal, and says whether it defines a function.
    pub fn property(&mut self, node: &Prop) -> bool {
        let (kind, key, function) = match node {
            Prop::Method(method) => (FunctionKind::Method, &method.key, &method.function),
            Prop::Getter(getter) => (FunctionKind::Getter, &getter.key, &getter.function),
            Prop::Setter(setter) => (FunctionKind::Setter, &setter.key, &setter.function),
            Prop::KeyValue(pair) => {
                pair.key.visit_with(self);
                match pair.value.unwrap_parens() {
                    Expr::Fn(function) => self.function_expression(function, true),
                    Expr::Arrow(arrow) => self.arrow(arrow, Form::Member, None),
                    _ => {
                        pair.value.visit_with(self);
                        return false;
                    }
                }
                return true;
            }
            Prop::Shorthand(_) | Prop::Assign(_) => return false,
        };
        key.visit_with(self);
        let start = Range::of(node).start.min(Range::of(key).start);
        self.method(kind, Range::new(start, Range::of(&**function).end), Range::of(key), function);
        true
    }

    pub fn class(&mut self, node: &Class, binding: Option<usize>) {
        let outer = self.place;
        self.place.strict = true;
        node.super_class.visit_with(self);
        let text = Range::of(node);
        let index = self.add(FunctionKind::Class, text, text.start, Form::Member, binding);
        let head_end = node.super_class.as_ref().map_or(text.start, |parent| Range::of(parent).end);
        let brace = find_token(self.source, Range::new(head_end, text.end), "{").unwrap_or(text);
        self.found.functions[index].members = Range::new(brace.end, text.end - 1);
        self.found.functions[index].privates = self.privates(node);
        let kind_of = |kind| match kind {
            MethodKind::Method => FunctionKind::Method,
            MethodKind::Getter => FunctionKind::Getter,
            MethodKind::Setter => FunctionKind::Setter,
        };
        for member in &node.body {
            match member {
                ClassMember::Constructor(constructor) => {
                    self.constructor(index, constructor, node.super_class.is_some())
                }
                ClassMember::Method(method) => {
                    method.key.visit_with(self);
                    self.method(kind_of(method.kind), Range::of(method), Range::of(&method.key), &method.function);
                }
                ClassMember::PrivateMethod(method) => {
                    self.method(kind_of(method.kind), Range::of(method), Range::of(&method.key), &method.function);
                }
                ClassMember::ClassProp(field) => {
                    field.key.visit_with(self);
                    self.field(index, field.key.as_ident().map(|key| &key.sym), field.value.as_deref());
                }
                ClassMember::PrivateProp(field) => self.field(index, None, field.value.as_deref()),
                ClassMember::StaticBlock(block) => {
                    let site = Site::Statements(Range::of(&block.body).inside());
                    self.initialiser(index, site, |this| block.body.stmts.visit_with(this));
                }
                _ => {}
            }
        }
        self.place = outer;
    }

    /// A subclass that repeats a private name of its file gets a label of its own.
    fn privates(&mut self, node: &Class) -> Vec<(Atom, String)> {
        let mut privates: Vec<(Atom, String)> = Vec::new();
        for PrivateName { name, .. } in node.body.iter().filter_map(private_key) {
            if privates.iter().all(|(known, _)| known != name) {
                let count = self.private_names.entry(name.clone()).or_default();
                *count += 1;
                let suffix = if *count > 1 && node.super_class.is_some() { format!("~{count}") } else { String::new() };
                privates.push((name.clone(), format!("#{name}{suffix}")));
            }
        }
        privates
    }

    fn constructor(&mut self, index: usize, node: &Constructor, derived: bool) {
        let Some(body) = &node.body else { return };
        let params = node.params.iter().filter_map(|param| Some(&param.as_param()?.pat)).collect();
        let (text, name) = (Range::of(node), Some(Range::of(&node.key)));
        self.found.functions[index].kind = FunctionKind::Constructor;
        self.enter(
            index,
            Parts { text, name, params, body: Body::Block(body), is_async: false, is_generator: false },
            derived,
        );
    }

    fn field(&mut self, class: usize, name: Option<&Atom>, value: Option<&Expr>) {
        if let Some(value) = value {
            self.initialiser(class, Site::Expression(Range::of(value)), |this| this.named_value(name, None, value));
        }
    }

    fn initialiser(&mut self, class: usize, site: Site, walk: impl FnOnce(&mut Self)) {
        let outer = self.place;
        self.place.function = Some(class);
        self.open_scope(site);
        let scope = self.place.scope;
        self.place = Place { var_scope: scope, this_scope: scope, this_may_be_global: false, ..self.place };
        walk(self);
        self.place = outer;
    }

    fn method(&mut self, kind: FunctionKind, text: Range, key: Range, node: &ast::Function) {
        let index = self.add(kind, text, Range::of(node).start, Form::Member, None);
        self.plain(index, text, Some(key), node);
    }

    fn plain(&mut self, index: usize, text: Range, name: Option<Range>, node: &ast::Function) {
        let Some(body) = &node.body else { return };
        let params = node.params.iter().map(|param| &param.pat).collect();
        let (is_async, is_generator) = (node.is_async, node.is_generator);
        self.enter(index, Parts { text, name, params, body: Body::Block(body), is_async, is_generator }, false);
    }

    fn add(&mut self, kind: FunctionKind, text: Range, key: u32, form: Form, binding: Option<usize>) -> usize {
        let Place { scope: outer, function: parent, strict, in_with, .. } = self.place;
        let function = Function {
            kind,
            text,
            range: text,
            key,
            parent,
            outer,
            form,
            members: text,
            privates: Vec::new(),
            call: None,
            strict,
            in_with,
            binding,
        };
        self.found.functions.push(function);
        self.found.functions.len() - 1
    }

    fn enter(&mut self, index: usize, parts: Parts, derived: bool) {
        let outer = self.place;
        let kind = self.found.functions[index].kind;
        let (body, strict) = match parts.body {
            Body::Block(block) => {
                let end = Range::of(block).end - 1;
                let (start, strict) = after_directives(&block.stmts, self.source, end);
                (Range::new(start, end), strict || outer.strict)
            }
            Body::Expression(expr) => (Range::of(expr), outer.strict),
        };
        let call = self.describe(&parts, kind, body, derived);
        let function = &mut self.found.functions[index];
        if !matches!(kind, FunctionKind::Function | FunctionKind::Arrow) {
            function.range = Range::new(call.params.start, parts.text.end);
        }
        (function.call, function.strict) = (Some(call), strict);

        (self.place.function, self.place.strict) = (Some(index), strict);
        self.open_scope(Site::Statements(body));
        self.place.var_scope = self.place.scope;
        if kind != FunctionKind::Arrow {
            (self.place.this_scope, self.place.this_may_be_global) = (self.place.scope, !strict);
        }
        for (position, param) in parts.params.iter().enumerate() {
            self.bind(param, Target::Declare(BindingKind::Param(param.is_ident().then_some(position as u32))));
        }
        match parts.body {
            Body::Block(block) => block.stmts.visit_with(self),
            Body::Expression(expr) => expr.visit_with(self),
        }
        self.place = outer;
    }

    fn describe(&self, parts: &Parts, kind: FunctionKind, body: Range, derived: bool) -> Call {
        let text = parts.text;
        let token = |from: u32, token| find_token(self.source, Range::new(from, text.end), token).unwrap_or_default();
        let mut params = Range::new(text.start, text.start);
        if kind != FunctionKind::Arrow {
            let open = token(parts.name.map_or(text.start, |name| name.end), "(");
            let close = token(parts.params.last().map_or(open.end, |last| Range::of(*last).end), ")");
            params = Range::new(open.start, close.end);
        }
        let directives = match parts.body {
            Body::Block(block) => Range::new(Range::of(block).start, body.start).text(self.source),
            Body::Expression(_) => "",
        };
        Call {
            modifiers: Range::new(text.start, parts.name.unwrap_or(params).start),
            params,
            names: parts.params.iter().filter_map(|param| Some(param.as_ident()?.sym.clone())).collect(),
            count: parts.params.len() as u32,
            length: parts.params.iter().take_while(|param| !param.is_assign() && !param.is_rest()).count() as u32,
            levels: parts.params.iter().map(|param| super::patterns::levels(param)).max().unwrap_or(0),
            body,
            concise: matches!(parts.body, Body::Expression(_)),
            end: text.end,
            is_async: parts.is_async,
            is_generator: parts.is_generator,
            derived,
            clashes: false,
            has_with: false,
            has_eval: false,
            asm: directives.contains("use asm"),
            returns: Vec::new(),
        }
    }
}
