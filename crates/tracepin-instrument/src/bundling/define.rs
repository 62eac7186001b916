//! Puts a bundler's constants in, and settles which `require` calls load a file.
//!
//! ```js
//! if (process.env.NODE_ENV !== 'production') require('./checks');   import './a'; require('./b');
//! if ("production" !== 'production') (0,require)('./checks');       import './a'; import.meta.require('./b');
//! ```
//!
//! `(0,require)` is not followed, so the program holds no build of a package that its bundle left out.

use std::collections::BTreeMap;

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith, noop_visit_type};

use crate::analysis::{Analysis, MODULE_REQUIRE, Scopes};
use crate::splice::Edits;
use crate::text::Range;
use crate::{Error, Goal, Transpiled, on_large_stack, parse};

/// For each global or dotted name, the JavaScript expression that takes its place.
pub type Definitions = BTreeMap<String, String>;

/// None if nothing in the code changes.
pub fn define(
    module: &Transpiled,
    file: &str,
    goal: Goal,
    definitions: &Definitions,
) -> Result<Option<Transpiled>, Error> {
    let source = &module.code;
    let may_mention = |name: &String| name.split('.').all(|word| source.contains(word));
    if !definitions.keys().any(may_mention) && !source.contains("require") {
        return Ok(None);
    }
    on_large_stack(|| {
        let (program, goal) = parse::parse(source, file, goal)?;
        let analysis = Analysis::new(&program, source, goal);
        let scopes = &Scopes::new(&analysis);
        let mut definer = Definer { definitions, scopes, goal, edits: Edits::default(), is_dead: false };
        program.visit_with(&mut definer);
        let spliced = definer.edits.apply(source, &analysis.statements, false);
        Ok((spliced.code != *source).then(|| module.followed_by(spliced)))
    })
}

struct Definer<'a> {
    definitions: &'a Definitions,
    scopes: &'a Scopes<'a>,
    goal: Goal,
    edits: Edits,
    /// In a branch that the constants rule out.
    is_dead: bool,
}

impl<'a> Definer<'a> {
    /// `process.env.NODE_ENV`, if the file does not declare its first word.
    fn dotted_name(&self, node: &Expr) -> Option<String> {
        let member = match node {
            Expr::Ident(name) => return self.scopes.declared(name).is_none().then(|| name.sym.to_string()),
            Expr::MetaProp(meta) if meta.kind == MetaPropKind::ImportMeta => return Some("import.meta".into()),
            Expr::Member(member) => member,
            Expr::OptChain(chain) => chain.base.as_member()?,
            _ => return None,
        };
        let key = match &member.prop {
            MemberProp::Ident(name) => name.sym.as_str(),
            MemberProp::Computed(key) => key.expr.as_lit()?.as_str()?.value.as_str()?,
            MemberProp::PrivateName(_) => return None,
        };
        Some(format!("{}.{key}", self.dotted_name(&member.obj)?))
    }

    fn definition(&self, node: &Expr) -> Option<&'a String> {
        self.definitions.get(&self.dotted_name(node)?)
    }

    /// The value of a string or a flag, as it is written or defined.
    fn constant(&self, node: &Expr) -> Option<serde_json::Value> {
        match node.unwrap_parens() {
            Expr::Lit(Lit::Str(text)) => Some(text.value.as_str()?.into()),
            other => serde_json::from_str(self.definition(other)?).ok(),
        }
    }

    fn truth(&self, test: &Expr) -> Option<bool> {
        match test.unwrap_parens() {
            Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => Some(!self.truth(arg)?),
            Expr::Bin(BinExpr { op, left, right, .. }) => {
                let is_equal = self.constant(left)?.as_str()? == self.constant(right)?.as_str()?;
                match op {
                    BinaryOp::EqEq | BinaryOp::EqEqEq => Some(is_equal),
                    BinaryOp::NotEq | BinaryOp::NotEqEq => Some(!is_equal),
                    _ => None,
                }
            }
            other => self.constant(other)?.as_bool(),
        }
    }

    fn branch(&mut self, node: &impl VisitWith<Self>, is_dead: bool) {
        let outer = self.is_dead;
        self.is_dead |= is_dead;
        node.visit_with(self);
        self.is_dead = outer;
    }

    fn choice(&mut self, test: &Expr, if_true: &impl VisitWith<Self>, if_false: &impl VisitWith<Self>) {
        let truth = self.truth(test);
        test.visit_with(self);
        self.branch(if_true, truth == Some(false));
        self.branch(if_false, truth == Some(true));
    }
}

/// Brackets would make a function differ from the bundle's for nothing.
fn as_operand(value: &str) -> String {
    let is_plain = matches!(serde_json::from_str(value), Ok(serde_json::Value::String(_) | serde_json::Value::Bool(_)));
    if is_plain { value.into() } else { format!("({value})") }
}

impl Visit for Definer<'_> {
    noop_visit_type!();

    fn visit_expr(&mut self, node: &Expr) {
        match self.definition(node) {
            Some(value) => self.edits.replace(Range::of(node), as_operand(value)),
            None => node.visit_children_with(self),
        }
    }

    fn visit_prop(&mut self, node: &Prop) {
        let Prop::Shorthand(name) = node else { return node.visit_children_with(self) };
        if let Some(value) = self.definition(&Expr::Ident(name.clone())) {
            self.edits.replace(Range::of(name), format!("{}:{}", name.sym, as_operand(value)));
        }
    }

    fn visit_update_expr(&mut self, node: &UpdateExpr) {
        node.arg.visit_children_with(self);
    }

    fn visit_if_stmt(&mut self, node: &IfStmt) {
        self.choice(&node.test, &node.cons, &node.alt);
    }

    fn visit_cond_expr(&mut self, node: &CondExpr) {
        self.choice(&node.test, &node.cons, &node.alt);
    }

    fn visit_call_expr(&mut self, node: &CallExpr) {
        let require = node.callee.as_expr().filter(|callee| self.dotted_name(callee).as_deref() == Some("require"));
        match require {
            Some(callee) if self.is_dead => self.edits.wrap(Range::of(callee), "(0,", ")"),
            Some(callee) if self.goal == Goal::Module => self.edits.replace(Range::of(callee), MODULE_REQUIRE),
            _ => node.callee.visit_with(self),
        }
        node.args.visit_with(self);
    }
}

#[cfg(test)]
mod tests {
    use tracepin_format::catalog::Position;

    use super::*;

    fn defined(source: &str) -> Transpiled {
        let pairs = [("process.env.NODE_ENV", r#""production""#), ("import.meta.env", "{}"), ("LIMIT", "5")];
        let definitions = pairs.map(|(name, value)| (name.into(), value.into())).into();
        let module = Transpiled::unchanged(source.into());
        define(&module, "a.js", Goal::CommonJs, &definitions).unwrap().unwrap_or(module)
    }

    #[test]
    fn only_globals_that_are_read_are_replaced() {
        for (before, after) in [
            ("f(process.env.NODE_ENV, process.env['NODE_ENV'])", r#"f("production", "production")"#),
            ("f({ LIMIT }, a.LIMIT, (LIMIT) => LIMIT)", "f({ LIMIT:(5) }, a.LIMIT, (LIMIT) => LIMIT)"),
            ("LIMIT = 1; LIMIT++", "LIMIT = 1; LIMIT++"),
            ("f()\nimport.meta.env.X", "f()\n 0,({}).X"),
            ("import 'a'; require('b')", "import 'a'; import.meta.require('b')"),
            (
                "x = 'test' === process.env.NODE_ENV ? require('a') : require('b')",
                r#"x = 'test' === "production" ? (0,require)('a') : require('b')"#,
            ),
        ] {
            assert_eq!(defined(before).code, after);
        }
    }

    #[test]
    fn positions_lead_back() {
        let module = defined("a(process\n.env.NODE_ENV, b)\nc()");
        let back = |line, column| module.position(Position { line, column });
        assert_eq!([back(1, 16), back(2, 1)], [Position { line: 2, column: 15 }, Position { line: 3, column: 1 }]);
    }
}
