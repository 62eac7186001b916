//! Notes the objects along an optional chain.
//!
//! ```js
//! user?.address.city
//! T.need(T.ask(user)?.address, 1)?.city
//! ```
//!
//! A hook around `user?.address` ends the chain, so `.city` has to become optional itself. It must still throw for a
//! user with no address: `T.ask` notes whether the chain is cut short, and `T.need` reads that, and at last forgets it.

use swc_core::ecma::ast::*;

use super::Rewrite;
use crate::text::{Range, find_token, skip_trivia};

/// The links of a chain, from the last to the first.
pub fn links(last: &OptChainExpr) -> impl Iterator<Item = &OptChainExpr> {
    std::iter::successors(Some(last), |link| before(link).as_opt_chain())
}

/// What a link reads a member of, or calls.
pub fn before(link: &OptChainExpr) -> &Expr {
    match &*link.base {
        OptChainBase::Member(member) => &member.obj,
        OptChainBase::Call(call) => &call.callee,
    }
}

pub fn apply(rewrite: &mut Rewrite, last: &OptChainExpr) {
    // The object of the next member in the chain is `operand`.
    let (hooks, mut is_needed, mut operand) = (rewrite.hooks, false, Range::of(last));
    for link in links(last) {
        let value = before(link);
        let range = Range::of(value);
        operand = if link.base.is_member() { range } else { operand };
        match (&*link.base, link.optional) {
            (OptChainBase::Member(_), true) => {
                rewrite.edits.wrap(range, format!("{hooks}.{}(", if is_needed { "ask" } else { "r" }), ")");
            }
            (OptChainBase::Member(_), false) => {
                rewrite.edits.wrap(range, format!("{hooks}.need("), if is_needed { ")" } else { ",1)" });
                let at = skip_trivia(rewrite.source, range.end);
                let is_dot = rewrite.source.as_bytes()[at as usize] == b'.';
                rewrite.edits.wrap(Range::new(at, at + 1), if is_dot { "?" } else { "?." }, "");
                is_needed = true;
            }
            (OptChainBase::Call(_), true) if is_needed => optional_call(rewrite, value, operand),
            (OptChainBase::Call(_), _) => {}
        }
    }
}

/// A hook around a method would lose its receiver. So the chain counts as cut short until the arguments are reached.
fn optional_call(rewrite: &mut Rewrite, callee: &Expr, operand: Range) {
    let (hooks, method) = (rewrite.hooks, callee.unwrap_parens());
    let member = method.as_member().or_else(|| method.as_opt_chain()?.base.as_member());
    match (member, method) {
        (Some(member), _) => rewrite.edits.wrap(Range::of(&member.obj), format!("{hooks}.ask("), ",1)"),
        (_, Expr::SuperProp(_)) => rewrite.edits.wrap(operand, format!("({hooks}.ask(),"), ")"),
        _ => return rewrite.edits.wrap(Range::of(callee), format!("{hooks}.ask("), ")"),
    }
    let gap = Range::new(Range::of(callee).end, operand.end);
    let open = find_token(rewrite.source, gap, "(").expect("a call has arguments");
    rewrite.edits.wrap(open, "", format!("...{hooks}.called(),"));
}
