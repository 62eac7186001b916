//! The operators that change an expression.
//!
//! ```js
//! a + b    a - b     // arithmetic        a && b   a || b    // logical
//! a < b    a <= b    // boundary          !a       !!a       // negation
//! a < b    a >= b    // comparison        i++      i--       // update
//! a & b    a | b     // bitwise           7        8         // constant
//! ```

use swc_core::ecma::ast::*;
use swc_core::ecma::visit::VisitWith;
use tracepin_instrument::syntax::{Range, find_token};

use super::forms::{binds_looser, holds_function, needs_brackets};
use super::{Finder, Name, Switch};

/// Each fork doubles the text inside it.
const MOST_NESTED_FORKS: usize = 4;

/// A binary operator, and whether the expression in hand is its right operand.
type Parent = Option<(BinaryOp, bool)>;

impl Finder<'_> {
    pub(super) fn expression(&mut self, expr: &Expr, parent: Parent) {
        let node = Range::of(expr);
        match expr {
            Expr::Bin(binary) => {
                self.binary(binary, parent);
                self.expression(&binary.left, Some((binary.op, false)));
                return self.expression(&binary.right, Some((binary.op, true)));
            }
            Expr::Cond(CondExpr { test, .. }) => self.condition(test, true),
            Expr::Unary(UnaryExpr { op, arg, .. }) => match (op, &**arg) {
                // Minifiers write `!0`, `!1` and `void 0`.
                (op!("!"), Expr::Lit(Lit::Num(number))) => return self.boolean(node, number.value == 0.0),
                (op!("void"), Expr::Lit(_)) => return,
                (op!("!"), _) => self.add(("negation", "!"), node, (first(node, 1), "!!"), Switch::Value("not")),
                (op!(unary, "-"), _) => return self.fork(("negation", "+"), expr, Some(first(node, 1))),
                _ => {}
            },
            Expr::Update(UpdateExpr { op, prefix, .. }) => {
                let token = if *prefix { first(node, 2) } else { Range::new(node.end - 2, node.end) };
                return self.fork(("update", if *op == op!("++") { "--" } else { "++" }), expr, Some(token));
            }
            Expr::Assign(AssignExpr { op, left, right, .. }) if let Some(other) = other_assignment(*op) => {
                let gap = Range::new(Range::of(left).end, Range::of(right).start);
                let token = find_token(self.source, gap, op.as_str());
                return self.fork(("update", other), expr, token.filter(|_| !(*op == op!("+=") && is_text(right))));
            }
            Expr::Lit(Lit::Bool(flag)) => self.boolean(node, flag.value),
            Expr::Lit(Lit::Num(Number { value, .. })) => {
                let other = if *value == 1.0 || value + 1.0 == *value { 0.0 } else { value + 1.0 };
                self.constant("number", node, &other.to_string());
            }
            Expr::Lit(Lit::Str(text)) => self.string(node, text.value.is_empty()),
            Expr::Tpl(template) if !holds_function(expr) => {
                self.string(node, template.exprs.is_empty() && template.quasis[0].raw.is_empty());
            }
            // `1..toFixed()` has no other spelling of the same form.
            Expr::Member(MemberExpr { obj, prop, .. }) if matches!(**obj, Expr::Lit(Lit::Num(_))) => {
                return prop.visit_with(self);
            }
            Expr::Call(CallExpr { callee, .. }) if is_import(callee) => return,
            _ => {}
        }
        expr.visit_children_with(self);
    }

    fn binary(&mut self, binary: &BinExpr, parent: Parent) {
        let BinExpr { op, left, right, .. } = binary;
        let (node, gap) = (Range::of(binary), Range::new(Range::of(left).end, Range::of(right).start));
        // Text minus text is NaN, which any test sees.
        let is_joining = *op == op!(bin, "+") && (is_text(left) || is_text(right));
        let Some(token) = find_token(self.source, gap, op.as_str()).filter(|_| !is_joining) else { return };
        for &(operator, other) in other_operators(*op) {
            let brackets = (needs_brackets(left, other, false), needs_brackets(right, other, true));
            let is_inner = parent.is_some_and(|(outer, is_right)| binds_looser(other, outer, is_right));
            let (range, text) = if brackets == (false, false) && !is_inner {
                (token, other.to_string())
            } else {
                let text = format!("{} {other} {}", self.text(left, brackets.0), self.text(right, brackets.1));
                (node, if is_inner { format!("({text})") } else { text })
            };
            let right = Range::of(right);
            let switch =
                if op.may_short_circuit() { Switch::Logical { token, right } } else { Switch::Binary { token, right } };
            self.add((operator, other.as_str()), node, (range, &text), switch);
        }
    }

    fn fork(&mut self, name: Name, expr: &Expr, token: Option<Range>) {
        if let Some(token) = token.filter(|_| self.forks < MOST_NESTED_FORKS) {
            self.add(name, Range::of(expr), (token, name.1), Switch::Fork { token });
        }
        self.forks += 1;
        expr.visit_children_with(self);
        self.forks -= 1;
    }

    fn boolean(&mut self, node: Range, value: bool) {
        self.constant("boolean", node, if value { "false" } else { "true" });
    }

    fn string(&mut self, node: Range, is_empty: bool) {
        self.constant("string", node, if is_empty { "\"mutant\"" } else { "\"\"" });
    }

    fn constant(&mut self, variant: &'static str, node: Range, text: &str) {
        self.add(("constant", variant), node, (node, text), Switch::Constant(text.into()));
    }
}

fn other_operators(op: BinaryOp) -> &'static [(&'static str, BinaryOp)] {
    use BinaryOp::*;
    match op {
        Add => &[("arithmetic", Sub)],
        Sub => &[("arithmetic", Add)],
        Mul => &[("arithmetic", Div)],
        Div | Mod => &[("arithmetic", Mul)],
        Lt => &[("boundary", LtEq), ("comparison", GtEq)],
        LtEq => &[("boundary", Lt), ("comparison", Gt)],
        Gt => &[("boundary", GtEq), ("comparison", LtEq)],
        GtEq => &[("boundary", Gt), ("comparison", Lt)],
        EqEq => &[("comparison", NotEq)],
        NotEq => &[("comparison", EqEq)],
        EqEqEq => &[("comparison", NotEqEq)],
        NotEqEq => &[("comparison", EqEqEq)],
        BitAnd => &[("bitwise", BitOr)],
        BitOr | BitXor => &[("bitwise", BitAnd)],
        LShift => &[("bitwise", RShift)],
        RShift | ZeroFillRShift => &[("bitwise", LShift)],
        LogicalAnd => &[("logical", LogicalOr)],
        LogicalOr | NullishCoalescing => &[("logical", LogicalAnd)],
        In | InstanceOf | Exp => &[],
    }
}

fn other_assignment(op: AssignOp) -> Option<&'static str> {
    use AssignOp::*;
    Some(match op {
        AddAssign => "-=",
        SubAssign => "+=",
        MulAssign => "/=",
        DivAssign | ModAssign => "*=",
        BitAndAssign => "|=",
        BitOrAssign | BitXorAssign => "&=",
        LShiftAssign => ">>=",
        RShiftAssign | ZeroFillRShiftAssign => "<<=",
        AndAssign => "||=",
        OrAssign | NullishAssign => "&&=",
        Assign | ExpAssign => return None,
    })
}

fn is_text(expr: &Expr) -> bool {
    match expr {
        Expr::Bin(BinExpr { op: op!(bin, "+"), left, right, .. }) => is_text(right) || is_text(left),
        _ => matches!(expr, Expr::Lit(Lit::Str(_)) | Expr::Tpl(_)),
    }
}

fn is_import(callee: &Callee) -> bool {
    callee.is_import() || callee.as_expr().is_some_and(|callee| callee.is_ident_ref_to("require"))
}

fn first(node: Range, bytes: u32) -> Range {
    Range::new(node.start, node.start + bytes)
}
