//! The rule that pairs renamed functions by who uses them: as a variable, a global or a method.

use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_format::catalog::{FunctionKind, token};

use crate::Evidence;
use crate::matcher::Kind::Function;
use crate::matcher::Matcher;
use crate::side::Side;
use crate::similarity::{ALIKE, deep_similarity};

#[derive(PartialEq, Eq, Hash)]
enum Mention {
    Variable(u32),
    Name(u32),
}

/// For each unpaired function that paired ones mention, the numbers of those pairs in order.
fn users(side: &Side, definers: &FxHashSet<u32>) -> FxHashMap<u32, Vec<u32>> {
    let mut named: FxHashMap<Mention, Vec<u32>> = FxHashMap::default();
    for at in side.functions.open().filter(|&at| side.label(at).is_proper) {
        let function = side.function(at);
        let mention = function.binding.map_or(Mention::Name(token(function.name.as_bytes())), Mention::Variable);
        named.entry(mention).or_default().push(at);
    }
    let mut users: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    for (user, number) in side.catalog.functions.iter().zip(&side.functions.numbers).filter(|_| !named.is_empty()) {
        let Some(number) = number.filter(|number| !definers.contains(number)) else { continue };
        let variables = user.refs.iter().map(|&variable| Mention::Variable(variable));
        for mention in variables.chain(user.tokens.iter().map(|&name| Mention::Name(name))) {
            named.get(&mention).into_iter().flatten().for_each(|&at| users.entry(at).or_default().push(number));
        }
    }
    users.values_mut().for_each(|numbers| numbers.sort_unstable());
    users
}

pub fn by_users(matcher: &mut Matcher) {
    // A wrapper or a class mentions a function by defining it, and the other side may have neither.
    let defines = |side: &Side, at| {
        side.function(at).wrapper || matches!(side.function(at).kind, FunctionKind::Class | FunctionKind::Constructor)
    };
    let definers = matcher.paired(Function).filter(|&(a, b)| defines(&matcher.old, a) || defines(&matcher.new, b));
    let definers = &definers.map(|(_, number)| number).collect();
    let (old, new) = (users(&matcher.old, definers), users(&matcher.new, definers));
    let recorded = matcher.old.catalog;
    let mut pairs = matcher.unique(Function, |side, at| {
        let users = if std::ptr::eq(side.catalog, recorded) { &old } else { &new };
        Some((users.get(&at)?, side.function(at).params))
    });
    // One helper may have been inlined and another extracted in the same callers.
    pairs.retain(|&pair| deep_similarity(matcher, pair) >= ALIKE);
    matcher.add(Function, Evidence::References, pairs);
}
