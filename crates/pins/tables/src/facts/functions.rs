//! The walk into functions, classes and object literals.

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::VisitWith;
use tracepin_instrument::syntax::Range;

use super::walk::{Place, Walker, is_strict};
use super::{Assignment, Hint, Key, Mark, Path, Root, Text, Usage, Value};

enum Body<'a> {
    Block(&'a FunctionBody),
    Expression(&'a Expr),
}

pub fn is_function(node: &Expr) -> bool {
    matches!(node.unwrap_parens(), Expr::Fn(_) | Expr::Arrow(_))
}

impl Walker<'_> {
    /// From its parameters on, which reads the same for a declaration, an expression and a method.
    pub fn function_text(&self, node: &Function) -> Text {
        let body = node.body.as_ref().map_or_else(|| Range::of(node), Range::of);
        let (prefix, start) = match node.params.first() {
            Some(first) => ("function (", Range::of(first).start),
            None => ("function () ", body.start),
        };
        Text { prefix, range: Range::new(start, body.end), strict: self.place.strict }
    }

    pub fn function(&mut self, node: &Function) {
        let Some(body) = &node.body else { return };
        let params = node.params.iter().map(|param| &param.pat).collect();
        self.enter(self.function_text(node), params, Body::Block(body), node.is_async || node.is_generator);
    }

    /// A function literal that goes no further than where it stands.
    pub fn literal_function(&mut self, node: &Expr) {
        match node.unwrap_parens() {
            Expr::Fn(FnExpr { ident, function }) => {
                if let Some(name) = ident {
                    let target = self.declare(name);
                    self.assign(target, Value::Function(self.function_text(function)), self.place.body);
                }
                self.function(function);
            }
            Expr::Arrow(arrow) => {
                let body = match &*arrow.body {
                    ArrowFunctionBody::FunctionBody(block) => Body::Block(block),
                    ArrowFunctionBody::Expr(expression) => Body::Expression(expression),
                };
                self.enter(self.text(Range::of(arrow)), arrow.params.iter().collect(), body, arrow.is_async);
            }
            _ => {}
        }
    }

    fn enter(&mut self, text: Text, params: Vec<&Pat>, body: Body, pauses: bool) {
        let mut given = self.given.take();
        let numbers = self.numbers.get_mut(&text.range.end).filter(|numbers| !numbers.is_empty());
        let number = numbers.map(|numbers| numbers.remove(0));
        self.facts.functions.extend(number.map(|number| (number, text)));
        let functions = &self.code.catalog.functions;
        let is_wrapper = number.is_some_and(|number| functions[self.file.first_function as usize + number].wrapper);
        let strict = self.place.strict || matches!(body, Body::Block(block) if is_strict(&block.stmts));
        let place = Place { body: is_wrapper.then_some(text.range.start + 1), strict, ..Place::default() };
        let outer = std::mem::replace(&mut self.place, place);
        if pauses {
            self.mark(text.range, Mark::Opaque("is async or a generator"));
        }
        for (position, pattern) in params.into_iter().enumerate() {
            let argument = Value::Alias(Path::new(Root::Argument(text.range.start, position), text.range), None);
            let (value, accumulates) = given.take().unwrap_or((argument, false));
            if accumulates {
                self.place.accumulator = pattern.as_ident().map(|name| self.name(name));
            }
            if pattern.is_rest() {
                self.mark(text.range, Mark::Variadic);
            }
            // A module body may be given anything, but it is given it once.
            self.bind(pattern, if is_wrapper { Value::Unknown } else { value }, self.place.body, true);
        }
        match body {
            Body::Block(block) => block.stmts.visit_with(self),
            Body::Expression(expression) => self.returned(expression),
        }
        self.place = outer;
    }

    pub fn returned(&mut self, value: &Expr) {
        if let Some(accumulator) = self.place.accumulator.clone() {
            self.assign(accumulator, self.value(value), None);
        }
        self.expression(value, Usage::Escape);
    }

    /// `name` is what holds its static methods.
    pub fn class(&mut self, node: &Class, name: Option<&Path>) {
        // Whether it is made or used, there is a receiver.
        self.mark(Range::of(node), Mark::This);
        self.mark(Range::of(node), Mark::Class);
        node.super_class.visit_with(self);
        let body = self.place.body;
        let outer = std::mem::replace(&mut self.place, Place { strict: true, ..Place::default() });
        for member in &node.body {
            match member {
                ClassMember::Method(method) => {
                    let key = self.key(&method.key);
                    if let Some(name) = name.filter(|_| method.is_static && method.kind == MethodKind::Method) {
                        self.assign(name.then(key), Value::Function(self.function_text(&method.function)), body);
                    }
                    self.function(&method.function);
                }
                ClassMember::PrivateMethod(method) => self.function(&method.function),
                ClassMember::Constructor(constructor) => {
                    for param in constructor.params.iter().filter_map(|param| param.as_param()) {
                        self.bind(&param.pat, Value::Unknown, None, true);
                    }
                    constructor.body.visit_with(self);
                }
                _ => member.visit_children_with(self),
            }
        }
        self.place = outer;
    }

    /// With `holder`, the module body defines it, and its properties are definitions too.
    pub fn object(&mut self, node: &ObjectLit, holder: Option<(&Path, u32)>) {
        let properties = || node.props.iter().filter_map(|property| property.as_prop());
        // What comes later may replace a property, and an accessor may do anything.
        let is_plain = |property: &PropOrSpread| match property.as_prop().map(|property| &**property) {
            Some(Prop::KeyValue(pair)) => !pair.key.is_computed(),
            Some(Prop::Shorthand(_) | Prop::Method(_)) => true,
            _ => false,
        };
        let holder = holder.filter(|_| node.props.iter().all(is_plain));
        // A table stays in one piece, so that its rows keep their identity.
        let is_namespace = properties().any(|property| has_function(property));
        for property in &node.props {
            let property = match property {
                PropOrSpread::Spread(spread) => {
                    self.expression(&spread.expr, Usage::Iterate);
                    continue;
                }
                PropOrSpread::Prop(property) => &**property,
            };
            let (key, value, inner) = match property {
                Prop::Shorthand(name) => {
                    let path = self.name(name);
                    self.mention(path.clone(), Usage::Escape, Hint::None).shorthand = true;
                    (Key::Name(name.sym.clone()), Value::Alias(path, None), None)
                }
                Prop::KeyValue(pair) => (self.key(&pair.key), self.value(&pair.value), Some(&pair.value)),
                Prop::Method(MethodProp { key, function })
                | Prop::Getter(GetterProp { key, function, .. })
                | Prop::Setter(SetterProp { key, function, .. }) => {
                    self.mark(Range::of(key), Mark::Closure);
                    self.function(function);
                    (self.key(key), Value::Function(self.function_text(function)), None)
                }
                Prop::Assign(_) => continue,
            };
            if let Key::Name(name) = &key {
                self.mark(Range::of(property), Mark::Word(serde_json::Value::from(name.as_str()).to_string()));
            }
            let is_member = is_namespace || matches!(value, Value::Alias(..));
            let member = holder.filter(|_| is_member).map(|(holder, body)| (holder.then(key), body));
            match (inner.map(|inner| inner.unwrap_parens()), &member) {
                (Some(Expr::Object(inner)), Some((path, body))) => self.object(inner, Some((path, *body))),
                (Some(inner), _) => self.expression(inner, Usage::Escape),
                _ => {}
            }
            let member = member.map(|(target, body)| Assignment { target, value, body: Some(body), in_literal: true });
            self.facts.assignments.extend(member);
        }
    }
}

fn has_function(property: &Prop) -> bool {
    let Prop::KeyValue(pair) = property else { return property.is_method() };
    let inner = pair.value.as_object().into_iter().flat_map(|object| &object.props);
    is_function(&pair.value) || inner.filter_map(|inner| inner.as_prop()).any(|inner| has_function(inner))
}
