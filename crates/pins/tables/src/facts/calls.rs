//! What a call does with its arguments, as far as the name of the callee tells.

use swc_core::atoms::Atom;
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::VisitWith;
use tracepin_instrument::syntax::Range;

use super::forms::as_member;
use super::functions::is_function;
use super::walk::Walker;
use super::{Hint, Key, Mark, Path, Root, Usage, Value};
use crate::language::{self, is_among};

impl Walker<'_> {
    pub fn call(&mut self, callee: &Expr, args: &[ExprOrSpread]) {
        if is_function(callee) {
            self.literal_function(callee);
            return args.iter().for_each(|argument| self.expression(&argument.expr, Usage::Lend));
        }
        let path = self.walk_path(callee);
        let (global, method) = (path.global_name().unwrap_or_default(), path.last_name().unwrap_or_default());
        if global == "eval" {
            self.mark(path.range, Mark::Eval);
        }
        let takes_callback = is_among(language::TAKE_A_CALLBACK, method);
        let accumulates = method.starts_with("reduce");
        let mut shares = false;
        for (position, ExprOrSpread { spread, expr }) in args.iter().enumerate() {
            match (position, &*global, method) {
                _ if spread.is_some() && (takes_callback || is_among(language::CHANGE_THE_FIRST, &global)) => {
                    self.mark(Range::of(&**expr), Mark::Opaque("spreads the arguments of a built-in"));
                    self.expression(expr, Usage::Lend);
                }
                _ if spread.is_some() => self.expression(expr, Usage::Iterate),
                (0, ..) if is_among(language::CHANGE_THE_FIRST, &global) => {
                    let named = args.get(1).filter(|_| global == "Object.defineProperty");
                    let key = named.map_or(Key::Computed, |key| Self::computed(&key.expr));
                    let target = self.walk_path(expr);
                    if matches!(target.global_name().as_deref(), Some("window" | "self" | "globalThis")) {
                        for name in key.name().map(Into::into).into_iter().chain(literal_keys(&args[1..])) {
                            self.mention(Path::new(Root::Global(name), target.range), Usage::Write, Hint::None);
                        }
                    }
                    self.mention(target.then(key), Usage::Write, Hint::None);
                }
                _ if global.starts_with("Math.") => self.hinted(expr, Usage::Inspect, Hint::Number),
                (0, "JSON.parse" | "parseInt" | "parseFloat", _) => self.hinted(expr, Usage::Inspect, Hint::Text),
                (0, ..) if is_among(language::INSPECT_THE_FIRST, &global) => self.expression(expr, Usage::Inspect),
                (_, "Object.assign", _) | (0, "Object.values" | "Object.entries" | "Array.from" | "Set" | "Map", _) => {
                    self.expression(expr, Usage::Iterate)
                }
                (1, "Array.from", _) => self.expression(expr, Usage::Callback),
                (0, ..) if takes_callback => {
                    shares = parameters(expr).is_none_or(|count| count > 2 + usize::from(accumulates));
                    let first = match (accumulates, as_member(callee)) {
                        (true, _) => args.get(1).map_or(Value::Unknown, |start| self.value(&start.expr)),
                        (_, member) => member.map_or(Value::Unknown, |member| self.element_of(&member.obj)),
                    };
                    self.given = is_function(expr).then_some((first, accumulates));
                    self.expression(expr, Usage::Callback);
                }
                (0, _, "replace" | "replaceAll" | "match" | "split" | "search") => {
                    self.expression(expr, Usage::Pattern)
                }
                (1, _, "replace" | "replaceAll") => self.expression(expr, Usage::Replacement),
                (0, _, "test" | "exec") => self.hinted(expr, Usage::Escape, Hint::Text),
                _ => {
                    let usage = if position == 0 { Usage::Lend } else { Usage::Escape };
                    self.hinted(expr, usage, Hint::Passed(Box::new(path.clone()), position));
                }
            }
        }
        self.mention(path, Usage::Call { shares }, Hint::None);
    }

    /// `await`, `yield`, `super()`, `import()`, `import.meta` and tagged templates.
    pub fn unusual(&mut self, node: &Expr) {
        let what = match node {
            Expr::TaggedTpl(_) => "calls a template's tag",
            Expr::MetaProp(_) => "uses import.meta or new.target",
            Expr::Call(CallExpr { callee: Callee::Import(_), args, .. }) => {
                if let Some(file) = self.file_named(args.first().map(|first| &*first.expr)) {
                    self.mention(Path::new(Root::Exports(file), Range::of(node)), Usage::Escape, Hint::None);
                }
                "loads a module"
            }
            _ => "uses await, yield or super",
        };
        self.mark(Range::of(node), Mark::Opaque(what));
        node.visit_children_with(self);
    }
}

/// The names of the properties of those arguments that are object literals.
fn literal_keys(args: &[ExprOrSpread]) -> impl Iterator<Item = Atom> {
    let properties = args.iter().filter_map(|arg| arg.expr.as_object()).flat_map(|object| &object.props);
    properties.filter_map(|property| match &**property.as_prop()? {
        Prop::Shorthand(name) => Some(name.sym.clone()),
        Prop::KeyValue(KeyValueProp { key, .. }) | Prop::Method(MethodProp { key, .. }) => match key {
            PropName::Ident(name) => Some(name.sym.clone()),
            key => Some(key.as_str()?.value.as_str()?.into()),
        },
        _ => None,
    })
}

/// How many arguments a function literal can see.
fn parameters(node: &Expr) -> Option<usize> {
    let patterns: Vec<&Pat> = match node.unwrap_parens() {
        Expr::Arrow(arrow) => arrow.params.iter().collect(),
        Expr::Fn(function) => function.function.params.iter().map(|param| &param.pat).collect(),
        _ => return None,
    };
    patterns.iter().all(|pattern| !pattern.is_rest()).then_some(patterns.len())
}
