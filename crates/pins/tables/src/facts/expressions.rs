//! The walk over expressions, which tells each mention what becomes of its value.

use swc_core::ecma::ast::*;
use tracepin_instrument::syntax::Range;

use super::functions::is_function;
use super::walk::Walker;
use super::{Hint, Key, Mark, Mention, Path, Probe, Root, Usage, Value};

impl Walker<'_> {
    pub fn mention(&mut self, path: Path, usage: Usage, hint: Hint) -> &mut Mention {
        self.facts.mentions.push_mut(Mention { path, usage, hint, shorthand: false })
    }

    pub fn expression(&mut self, node: &Expr, usage: Usage) {
        self.hinted(node, usage, Hint::None);
    }

    pub fn test(&mut self, node: &Expr) {
        self.facts.probes.push((Range::of(node), Probe::Branch));
        self.hinted(node, Usage::Inspect, Hint::Truth);
    }

    /// An expression whose assignments `body` runs once.
    pub fn statement(&mut self, node: &Expr, body: Option<u32>) {
        match node.unwrap_parens() {
            Expr::Seq(sequence) => sequence.exprs.iter().for_each(|each| self.statement(each, body)),
            Expr::Assign(assign) => self.assignment(assign, body),
            _ => self.expression(node, Usage::Inspect),
        }
    }

    pub fn define(&mut self, target: Path, node: &Expr, body: Option<u32>) {
        self.assign(target.clone(), self.value(node), body);
        match (self.thawed(node), body) {
            (Expr::Object(object), Some(body)) => self.object(object, Some((&target, body))),
            (Expr::Assign(inner), Some(_)) => self.assignment(inner, body),
            (Expr::Class(class), Some(_)) => {
                class.ident.iter().for_each(|own| self.alias(own, target.clone()));
                self.class(&class.class, Some(&target));
            }
            _ if is_function(node) && target.keys.is_empty() => self.literal_function(node),
            _ => self.expression(node, Usage::Escape),
        }
    }

    pub fn alias(&mut self, name: &Ident, path: Path) {
        let target = self.declare(name);
        self.assign(target, Value::Alias(path, None), self.place.body);
    }

    fn assignment(&mut self, node: &AssignExpr, body: Option<u32>) {
        let target = match &node.left {
            AssignTarget::Simple(SimpleAssignTarget::Ident(name)) => self.name(name),
            AssignTarget::Simple(SimpleAssignTarget::Member(member)) => self.walk_member(member),
            AssignTarget::Simple(other) => self.walk_path(&Box::<Expr>::from(other.clone())),
            AssignTarget::Pat(pattern) => {
                self.expression(&node.right, Usage::Iterate);
                return self.bind(&pattern.clone().into(), Value::Unknown, None, false);
            }
        };
        self.mention(target.clone(), Usage::Write, Hint::None);
        match node.op {
            AssignOp::Assign => self.define(target, &node.right, body),
            op if op.may_short_circuit() => self.define(target, &node.right, None),
            op => {
                let hint = if op == AssignOp::AddAssign { Hint::None } else { Hint::Number };
                self.hinted(&node.right, Usage::Inspect, hint);
            }
        }
    }

    /// The path, once the expressions inside it have been walked.
    pub fn walk_path(&mut self, node: &Expr) -> Path {
        match super::forms::as_member(node) {
            Some(member) => self.walk_member(member),
            None => {
                let path = self.path(node);
                match node.unwrap_parens() {
                    Expr::Ident(name) if name.sym == "arguments" => self.mark(path.range, Mark::Variadic),
                    other if matches!(path.root, Root::Value { .. }) => self.expression(other, Usage::Escape),
                    _ => {}
                }
                path
            }
        }
    }

    fn walk_member(&mut self, node: &MemberExpr) -> Path {
        let holder = self.walk_path(&node.obj);
        match &node.prop {
            MemberProp::Computed(key) => self.expression(&key.expr, Usage::Inspect),
            MemberProp::PrivateName(name) => self.mark(Range::of(name), Mark::This),
            MemberProp::Ident(_) => {}
        }
        self.extend(holder, node)
    }

    pub fn key(&mut self, node: &PropName) -> Key {
        match node {
            PropName::Ident(name) => Key::Name(name.sym.clone()),
            PropName::Str(text) => text.value.as_str().map_or(Key::Computed, |name| Key::Name(name.into())),
            PropName::Computed(key) => {
                self.expression(&key.expr, Usage::Inspect);
                Key::Computed
            }
            _ => Key::Computed,
        }
    }

    pub fn hinted(&mut self, node: &Expr, usage: Usage, hint: Hint) {
        let node = node.unwrap_parens();
        let range = Range::of(node);
        if node.is_ident() || super::forms::as_member(node).is_some() || self.required(node).is_some() {
            let path = self.walk_path(node);
            self.mention(path, usage, hint);
            return;
        }
        if is_function(node) {
            if !matches!(usage, Usage::Callback | Usage::Replacement) {
                self.mark(range, Mark::Closure);
            }
            return self.literal_function(node);
        }
        if usage == Usage::Callback {
            self.mark(range, Mark::Opaque("passes a built-in method something that is not a known function"));
        }
        match node {
            Expr::This(_) | Expr::SuperProp(_) => self.mark(range, Mark::This),
            Expr::Lit(Lit::Str(_) | Lit::Regex(_)) => {
                self.mark(range, Mark::Word(range.text(&self.file.source).into()))
            }
            Expr::Lit(_) => {}
            Expr::Array(array) => {
                for element in array.elems.iter().flatten() {
                    self.expression(&element.expr, element.spread.map_or(Usage::Escape, |_| Usage::Iterate));
                }
            }
            Expr::Object(object) => self.object(object, None),
            Expr::Class(class) => {
                let own = class.ident.as_ref().map(|own| self.declare(own));
                own.into_iter().for_each(|own| self.assign(own, Value::Unknown, None));
                self.class(&class.class, None);
            }
            Expr::Unary(unary) => match unary.op {
                UnaryOp::Delete => self.expression(&unary.arg, Usage::Write),
                UnaryOp::Bang => self.hinted(&unary.arg, Usage::Inspect, Hint::Truth),
                UnaryOp::TypeOf | UnaryOp::Void => self.expression(&unary.arg, Usage::Inspect),
                _ => self.hinted(&unary.arg, Usage::Inspect, Hint::Number),
            },
            Expr::Update(update) => self.hinted(&update.arg, Usage::Write, Hint::Number),
            Expr::Bin(binary) => self.binary(binary, usage, hint),
            Expr::Assign(assign) => self.assignment_as_value(assign),
            Expr::Cond(choice) => {
                self.test(&choice.test);
                [&choice.cons, &choice.alt].into_iter().for_each(|side| self.hinted(side, onward(usage), hint.clone()));
            }
            Expr::Seq(sequence) => {
                let (last, others) = sequence.exprs.split_last().expect("a sequence is not empty");
                others.iter().for_each(|other| self.expression(other, Usage::Inspect));
                self.hinted(last, onward(usage), hint);
            }
            Expr::Tpl(template) => template.exprs.iter().for_each(|part| self.expression(part, Usage::Inspect)),
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) => self.call(callee, args),
            Expr::New(new) => self.call(&new.callee, new.args.as_deref().unwrap_or_default()),
            Expr::OptChain(chain) => chain.base.as_call().into_iter().for_each(|it| self.call(&it.callee, &it.args)),
            _ => self.unusual(node),
        }
    }

    /// The value goes on, so a function that is assigned here is not kept in its variable alone.
    fn assignment_as_value(&mut self, node: &AssignExpr) {
        if is_function(&node.right) {
            self.mark(Range::of(&*node.right), Mark::Closure);
        }
        self.assignment(node, None);
    }

    fn binary(&mut self, node: &BinExpr, usage: Usage, hint: Hint) {
        use BinaryOp::*;
        let (left, right) = (Range::of(&*node.left), Range::of(&*node.right));
        if node.op.may_short_circuit() {
            self.facts.probes.push((left, Probe::Branch));
            let like_right = match Self::hint_of(&node.right) {
                Hint::None => hint.clone(),
                found => found,
            };
            match node.op {
                // What goes on from the left is falsy, so it is no object.
                LogicalAnd => self.hinted(&node.left, Usage::Inspect, Hint::Truth),
                _ => self.hinted(&node.left, onward(usage), like_right),
            }
            return self.hinted(&node.right, onward(usage), hint);
        }
        if matches!(node.op, EqEq | NotEq | EqEqEq | NotEqEq | Lt | LtEq | Gt | GtEq) {
            self.facts.probes.extend([(left, Probe::Left), (right, Probe::Right(left.start))]);
        }
        for (side, other) in [(&node.left, &node.right), (&node.right, &node.left)] {
            let hint = match (node.op, Self::hint_of(other)) {
                (In | InstanceOf, _) => Hint::None,
                (Add, Hint::None) if matches!(hint, Hint::Number) => Hint::Number,
                (Add | EqEq | NotEq | EqEqEq | NotEqEq, like) | (_, like @ Hint::Text) => like,
                _ => Hint::Number,
            };
            self.hinted(side, Usage::Inspect, hint);
        }
    }
}

/// The usage of a value that is one of several which an expression may give.
fn onward(usage: Usage) -> Usage {
    if matches!(usage, Usage::Inspect | Usage::Iterate | Usage::Write | Usage::Lend) { usage } else { Usage::Escape }
}
