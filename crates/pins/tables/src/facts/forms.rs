//! What the form of an expression tells about its value. Nothing here records a fact.

use swc_core::ecma::ast::*;
use tracepin_app::program::FileGoal;
use tracepin_instrument::syntax::{Declared, Range};

use super::walk::Walker;
use super::{ANY_DEPTH, Hint, Key, Origin, Path, Root, Value};
use crate::language::{self, is_among};

pub fn as_member(node: &Expr) -> Option<&MemberExpr> {
    match node.unwrap_parens() {
        Expr::Member(member) => Some(member),
        Expr::OptChain(chain) => chain.base.as_member(),
        _ => None,
    }
}

impl Walker<'_> {
    pub fn name(&self, name: &Ident) -> Path {
        let root = match (&*name.sym, self.scopes.declared(name)) {
            ("arguments", None) => Root::Value { fresh: false },
            ("exports", None) if self.file.goal == FileGoal::CommonJs => Root::Exports(self.index),
            // Old modules declare a parameter of this name, and pass nothing for it.
            ("undefined", _) | (_, None) => Root::Global(name.sym.clone()),
            (_, Some(declared)) if declared.is_top_level && self.is_classic => Root::Global(name.sym.clone()),
            (_, Some(Declared { number, .. })) => Root::Variable { file: self.index, number, name: name.sym.clone() },
        };
        Path::new(root, Range::of(name))
    }

    pub fn path(&self, node: &Expr) -> Path {
        if let Some(member) = as_member(node) {
            return self.extend(self.path(&member.obj), member);
        }
        let node = node.unwrap_parens();
        match (node, self.required(node)) {
            (Expr::Ident(name), _) => self.name(name),
            (_, Some(file)) => Path::new(Root::Exports(file), Range::of(node)),
            _ => Path::new(Root::Value { fresh: self.is_fresh(node) }, Range::of(node)),
        }
    }

    pub fn extend(&self, mut holder: Path, node: &MemberExpr) -> Path {
        let key = match &node.prop {
            MemberProp::Ident(name) => Key::Name(name.sym.clone()),
            MemberProp::Computed(key) => Self::computed(&key.expr),
            MemberProp::PrivateName(_) => Key::Computed,
        };
        let range = Range::of(node);
        if let (Root::Global(root), [], Key::Name(name)) = (&holder.root, &holder.keys[..], &key) {
            match (&**root, &**name) {
                ("window" | "self" | "globalThis", _) => return Path::new(Root::Global(name.clone()), range),
                ("module", "exports") if self.file.goal == FileGoal::CommonJs => {
                    return Path::new(Root::Exports(self.index), range);
                }
                _ => {}
            }
        }
        // In `(a).b`, no text stands for `a.b` alone, so the path ends at `a`.
        let key = if range.start == holder.range.start { key } else { Self::unplaced(key, &holder) };
        holder.keys.push((key, range.end));
        holder
    }

    fn unplaced(key: Key, holder: &Path) -> Key {
        if matches!(holder.root, Root::Value { .. }) { key } else { Key::Computed }
    }

    pub fn computed(key: &Expr) -> Key {
        match key.as_lit() {
            Some(Lit::Str(text)) => text.value.as_str().map_or(Key::Computed, |name| Key::Name(name.into())),
            Some(Lit::Num(number)) => Key::Index(number.value as u32),
            _ => Key::Computed,
        }
    }

    /// The file of `require('…')`.
    pub fn required(&self, node: &Expr) -> Option<usize> {
        let call = node.as_call()?;
        let callee = call.callee.as_expr()?.as_ident()?;
        let specifier =
            call.args.first().filter(|_| callee.sym == "require" && self.scopes.declared(callee).is_none())?;
        self.file_named(Some(&specifier.expr))
    }

    pub fn file_named(&self, specifier: Option<&Expr>) -> Option<usize> {
        self.file.lazy.get(specifier?.as_lit()?.as_str()?.value.as_str()?).copied()
    }

    /// The literal inside `Object.freeze(…)`.
    pub fn thawed<'a>(&self, node: &'a Expr) -> &'a Expr {
        match self.callee(node) {
            Some((path, [only])) if path.global_name().as_deref() == Some("Object.freeze") => {
                Some(only.expr.unwrap_parens()).filter(|it| it.is_object() || it.is_array()).unwrap_or(node)
            }
            _ => node.unwrap_parens(),
        }
    }

    fn callee<'a>(&self, node: &'a Expr) -> Option<(Path, &'a [ExprOrSpread])> {
        match node.unwrap_parens() {
            Expr::Call(call) => Some((self.path(call.callee.as_expr()?), &call.args)),
            Expr::New(new) => Some((self.path(&new.callee), new.args.as_deref().unwrap_or_default())),
            _ => None,
        }
    }

    pub fn element_of(&self, list: &Expr) -> Value {
        Value::Alias(self.path(list).then(Key::Computed), None)
    }

    pub fn value(&self, node: &Expr) -> Value {
        let text = self.text(Range::of(node));
        let origin = match self.thawed(node) {
            Expr::Fn(function) => return Value::Function(self.function_text(&function.function)),
            inner @ (Expr::Arrow(_) | Expr::Class(_)) => return Value::Function(self.text(Range::of(inner))),
            Expr::Assign(AssignExpr { op: AssignOp::Assign, left: AssignTarget::Simple(target), .. }) => {
                return Value::Alias(self.path(&Box::<Expr>::from(target.clone())), None);
            }
            // A sticky pattern remembers its place even in `replace`.
            Expr::Lit(Lit::Regex(pattern)) if pattern.flags.contains('y') => Origin::Fresh,
            Expr::Lit(Lit::Regex(_)) => Origin::Pattern,
            Expr::Object(_) | Expr::Array(_) => Origin::Literal,
            inner => match self.path(inner) {
                Path { root: Root::Value { fresh: true }, keys, .. } if keys.is_empty() => Origin::Fresh,
                Path { root: Root::Value { .. }, .. } => Origin::Other,
                path => return Value::Alias(path, Some(text)),
            },
        };
        Value::Data { text, depth: self.depth(node), origin }
    }

    /// A name counts as a primitive: if it is not one, this mention lets it escape, and that is seen.
    fn depth(&self, node: &Expr) -> usize {
        let deepest = |nodes: &mut dyn Iterator<Item = &Expr>| nodes.map(|it| self.depth(it)).max().unwrap_or(0);
        match self.thawed(node) {
            Expr::Lit(Lit::Regex(pattern)) => usize::from(pattern.flags.contains(['g', 'y'])),
            Expr::Lit(_) | Expr::Tpl(_) | Expr::Unary(_) | Expr::Ident(_) => 0,
            Expr::Member(_) if !matches!(self.path(node).root, Root::Value { .. }) => 0,
            Expr::Bin(binary) if binary.op.may_short_circuit() => {
                self.depth(&binary.left).max(self.depth(&binary.right))
            }
            Expr::Bin(_) => 0,
            Expr::Cond(choice) => self.depth(&choice.cons).max(self.depth(&choice.alt)),
            Expr::Array(array) => 1 + deepest(&mut array.elems.iter().flatten().map(|element| &*element.expr)),
            Expr::Object(object) => {
                let each = |property: &PropOrSpread| match property.as_prop().map(|property| &**property) {
                    Some(Prop::KeyValue(pair)) => self.depth(&pair.value),
                    Some(Prop::Shorthand(_)) => 0,
                    _ => ANY_DEPTH,
                };
                1 + object.props.iter().map(each).max().unwrap_or(0)
            }
            other => {
                let Some((callee, args)) = self.callee(other) else { return ANY_DEPTH };
                let first = args.first().map_or(0, |first| self.depth(&first.expr));
                match (&*callee.global_name().unwrap_or_default(), callee.last_name().unwrap_or_default()) {
                    ("Map", _) => first.saturating_sub(1).max(1),
                    ("Set", _) => first.max(1),
                    ("RegExp", _) => usize::from(args.len() > 1 || first > 0),
                    (name, _) if is_among(language::TYPED_ARRAYS, name) => 1,
                    (name, _) if name.starts_with("Math.") || is_among("Number String parseInt parseFloat", name) => 0,
                    (_, method) if is_among(language::GIVE_A_PRIMITIVE, method) => 0,
                    (_, "split") | ("Object.keys", _) => 1,
                    _ => ANY_DEPTH,
                }
            }
        }
    }

    /// Whether nothing else can hold its value, so that writing to it changes nothing else.
    fn is_fresh(&self, node: &Expr) -> bool {
        match node.unwrap_parens() {
            Expr::Array(_) | Expr::Object(_) | Expr::Lit(_) | Expr::Tpl(_) | Expr::Unary(_) => true,
            Expr::Bin(binary) => !binary.op.may_short_circuit(),
            Expr::Cond(choice) => self.is_fresh(&choice.cons) && self.is_fresh(&choice.alt),
            other => {
                let Some((callee, args)) = self.callee(other) else { return false };
                let is_first_fresh = || args.first().is_none_or(|it| it.spread.is_none() && self.is_fresh(&it.expr));
                match (&*callee.global_name().unwrap_or_default(), callee.last_name().unwrap_or_default()) {
                    ("Object.assign", _) => is_first_fresh(),
                    // Given a buffer, it is a view of that.
                    (name, _) if is_among(language::TYPED_ARRAYS, name) => {
                        is_first_fresh() || self.path(&args[0].expr).last_name() == Some("length")
                    }
                    (_, "fill" | "sort" | "reverse") => {
                        callee.root == Root::Value { fresh: true } && callee.keys.len() == 1
                    }
                    (name, method) => is_among(language::MAKE_AN_OBJECT, name) || is_among(language::COPY, method),
                }
            }
        }
    }

    /// The type of whatever is compared with this, added to it or replaced by it.
    pub fn hint_of(node: &Expr) -> Hint {
        match node.unwrap_parens() {
            Expr::Lit(Lit::Num(_)) | Expr::Unary(UnaryExpr { op: UnaryOp::Minus, .. }) => Hint::Number,
            Expr::Bin(BinExpr { op: BinaryOp::Mul | BinaryOp::Div | BinaryOp::Sub, .. }) => Hint::Number,
            Expr::Lit(Lit::Str(_)) | Expr::Tpl(_) => Hint::Text,
            Expr::Lit(Lit::Bool(_)) => Hint::Truth,
            _ => Hint::None,
        }
    }
}
