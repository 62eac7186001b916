//! Whether a bundler must keep a piece of top-level code whose value nothing uses.

use swc_core::ecma::ast::*;

use crate::analysis::Scopes;
use crate::text::Range;

const KNOWN_GLOBALS: [&str; 10] =
    ["undefined", "NaN", "Infinity", "Math", "Number", "Object", "Array", "Symbol", "JSON", "Error"];
/// Calling or constructing one of these, or a method of it, changes nothing that exists.
const MAKERS: [&str; 7] = ["Map", "Set", "WeakMap", "WeakSet", "Symbol", "Math", "RegExp"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Every bundler leaves it out.
    None,
    /// It may run a getter or a conversion. esbuild keeps it, and Rollup looks closer and leaves it out.
    Unlikely,
    Possible,
}

pub struct Judge<'a> {
    pub source: &'a str,
    pub scopes: &'a Scopes<'a>,
    /// Set once a call has been taken at its `/* @__PURE__ */`.
    pub saw_pure_call: bool,
}

impl Judge<'_> {
    pub fn expression(&mut self, node: &Expr) -> Effect {
        if let Some(args) = self.pure_call(node) {
            self.saw_pure_call = true;
            return self.arguments(args);
        }
        match node {
            Expr::Lit(_) | Expr::Fn(_) | Expr::Arrow(_) | Expr::This(_) | Expr::MetaProp(_) => Effect::None,
            Expr::Ident(name) if self.scopes.declared(name).is_some() || self.is_known(node) => Effect::None,
            Expr::Ident(_) => Effect::Unlikely,
            Expr::Paren(inner) => self.expression(&inner.expr),
            Expr::Class(class) => self.class(&class.class, class.ident.as_ref()),
            Expr::Seq(list) => self.worst(list.exprs.iter().map(|each| &**each)),
            Expr::Cond(choice) => self.worst([&*choice.test, &choice.cons, &choice.alt]),
            Expr::Array(array) => self.arguments(array.elems.iter().flatten()),
            Expr::Object(object) => object.props.iter().map(|it| self.property(it)).max().unwrap_or(Effect::None),
            Expr::Tpl(template) if template.exprs.is_empty() => Effect::None,
            Expr::Tpl(template) => self.worst(template.exprs.iter().map(|each| &**each)).max(Effect::Unlikely),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Bin(BinExpr { op, left, right, .. }) => {
                let converts = !op.may_short_circuit() && !matches!(op, BinaryOp::EqEqEq | BinaryOp::NotEqEq);
                self.worst([&**left, right]).max(if converts { Effect::Unlikely } else { Effect::None })
            }
            Expr::Member(member) if self.is_known(&member.obj) && member.prop.is_ident() => Effect::None,
            Expr::Member(MemberExpr { obj, prop, .. }) => {
                let key = prop.as_computed().map(|key| &*key.expr);
                self.worst(key.into_iter().chain([&**obj])).max(Effect::Unlikely)
            }
            Expr::New(new) if self.is_maker(&new.callee) => self.arguments(new.args.iter().flatten()),
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) if self.is_maker(callee) => {
                self.arguments(args).max(Effect::Unlikely)
            }
            _ => Effect::Possible,
        }
    }

    pub fn class(&mut self, node: &Class, name: Option<&Ident>) -> Effect {
        let base = self.worst(node.super_class.as_deref());
        node.body.iter().map(|member| self.member(member, name)).fold(base, Effect::max)
    }

    /// `A.b = value` or `A.prototype.b = value`: what it adds to, and the value.
    pub fn addition(node: &Expr) -> Option<(&Expr, &Expr)> {
        let assignment = node.as_assign().filter(|assignment| assignment.op == AssignOp::Assign)?;
        let target = assignment.left.as_simple()?.as_member().filter(|member| member.prop.is_ident())?;
        let prototype = target.obj.as_member().filter(|member| member.prop.is_ident_with("prototype"));
        Some((&prototype.unwrap_or(target).obj, &assignment.right))
    }

    fn member(&mut self, member: &ClassMember, class: Option<&Ident>) -> Effect {
        match member {
            ClassMember::Method(method) => self.key(&method.key),
            ClassMember::ClassProp(field) => {
                self.key(&field.key).max(self.worst(field.value.as_deref().filter(|_| field.is_static)))
            }
            ClassMember::PrivateProp(field) => self.worst(field.value.as_deref().filter(|_| field.is_static)),
            ClassMember::StaticBlock(block) => {
                let effects = block.body.stmts.iter().map(|statement| self.static_statement(statement, class));
                effects.max().unwrap_or(Effect::None)
            }
            _ => Effect::None,
        }
    }

    fn static_statement(&mut self, statement: &Stmt, class: Option<&Ident>) -> Effect {
        let is_own = |holder: &Expr| holder.is_this() || class.is_some_and(|name| holder.is_ident_ref_to(&*name.sym));
        match statement.as_expr().and_then(|statement| Self::addition(&statement.expr)) {
            Some((holder, value)) if is_own(holder) => self.expression(value).max(Effect::Unlikely),
            _ => Effect::Possible,
        }
    }

    fn unary(&mut self, node: &UnaryExpr) -> Effect {
        match node.op {
            UnaryOp::Delete => Effect::Possible,
            UnaryOp::TypeOf if node.arg.is_ident() => Effect::None,
            UnaryOp::TypeOf | UnaryOp::Void | UnaryOp::Bang => self.expression(&node.arg),
            _ if node.arg.is_lit() || self.is_known(&node.arg) => Effect::None,
            _ => self.expression(&node.arg).max(Effect::Unlikely),
        }
    }

    fn property(&mut self, node: &PropOrSpread) -> Effect {
        match node {
            PropOrSpread::Spread(spread) => self.expression(&spread.expr).max(Effect::Unlikely),
            PropOrSpread::Prop(property) => match &**property {
                Prop::KeyValue(pair) => self.key(&pair.key).max(self.expression(&pair.value)),
                Prop::Method(MethodProp { key, .. })
                | Prop::Getter(GetterProp { key, .. })
                | Prop::Setter(SetterProp { key, .. }) => self.key(key),
                Prop::Shorthand(_) | Prop::Assign(_) => Effect::None,
            },
        }
    }

    fn key(&mut self, node: &PropName) -> Effect {
        self.worst(node.as_computed().map(|key| &*key.expr))
    }

    fn arguments<'n>(&mut self, list: impl IntoIterator<Item = &'n ExprOrSpread>) -> Effect {
        let of = |item: &ExprOrSpread| {
            let spreading = if item.spread.is_some() { Effect::Unlikely } else { Effect::None };
            self.expression(&item.expr).max(spreading)
        };
        list.into_iter().map(of).max().unwrap_or(Effect::None)
    }

    fn worst<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Expr>) -> Effect {
        nodes.into_iter().map(|node| self.expression(node)).max().unwrap_or(Effect::None)
    }

    /// The arguments of a call that is marked as pure. The mark covers its callee too.
    fn pure_call<'n>(&self, node: &'n Expr) -> Option<&'n [ExprOrSpread]> {
        let args = match node.unwrap_parens() {
            Expr::Call(call) => &call.args[..],
            Expr::New(new) => new.args.as_deref().unwrap_or_default(),
            _ => return None,
        };
        let before = self.source[..Range::of(node).start as usize].trim_end();
        let comment = before.strip_suffix("*/")?.rsplit_once("/*")?.1;
        (comment.contains("@__PURE__") || comment.contains("#__PURE__")).then_some(args)
    }

    fn global<'n>(&self, node: &'n Expr) -> Option<&'n str> {
        node.as_ident().filter(|name| self.scopes.declared(name).is_none()).map(|name| name.sym.as_str())
    }

    fn is_known(&self, node: &Expr) -> bool {
        self.global(node).is_some_and(|name| KNOWN_GLOBALS.contains(&name))
    }

    fn is_maker(&self, callee: &Expr) -> bool {
        let member = callee.as_member();
        let takes_chance = member.is_some_and(|member| member.prop.is_ident_with("random"));
        let name = self.global(member.map_or(callee, |member| &member.obj));
        !takes_chance && name.is_some_and(|name| MAKERS.contains(&name) || name.ends_with("Array"))
    }
}
