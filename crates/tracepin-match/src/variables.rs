//! The rules that pair variables: by declaration, by name, and by how paired code mentions them.

use crate::Evidence;
use crate::functions::may_take_role;
use crate::matcher::Kind::{Function, Variable};
use crate::matcher::{Matcher, Pair, most_voted};
use crate::names::stem;
use crate::side::{Side, is_import};

/// What a paired function or initialiser mentions on each side.
struct Mentions<'a> {
    old: &'a [u32],
    new: &'a [u32],
    same_shape: bool,
}

/// Declared by functions that are paired.
pub fn by_binding(matcher: &mut Matcher) {
    matcher.add_unique(Variable, Evidence::Binding, |side, at| side.functions.number(side.declared[at as usize]?));
}

/// The same name in the same function or file, or in the text of the same function.
pub fn by_name(matcher: &mut Matcher) {
    matcher.add_unique(Variable, Evidence::Name, |side, at| {
        Some((side.name(at)?, place(side, at)?, is_import(side.variable(at))))
    });
    vote(matcher, Evidence::Name, |matcher, mentions| namesakes(matcher, mentions, |name| name));
}

/// The only one of its name at module scope, in whichever file or wrapper.
pub fn by_module_name(matcher: &mut Matcher) {
    matcher.add_unique(Variable, Evidence::Name, |side, at| {
        let variable = side.variable(at);
        let at_module_scope = side.catalog.is_module_scope(variable.owner) && !is_import(variable);
        side.name(at).filter(|name| at_module_scope && side.module_names[name] == 1)
    });
}

/// A compiler renamed it to keep it apart from another: `item` became `_item2`.
pub fn by_stem(matcher: &mut Matcher) {
    vote(matcher, Evidence::References, |matcher, mentions| namesakes(matcher, mentions, stem));
}

pub fn by_parameter(matcher: &mut Matcher) {
    matcher.add_unique(Variable, Evidence::Position, |side, at| {
        let (position, owner) = side.variable(at).param.zip(side.variable(at).owner)?;
        Some((side.functions.number(owner)?, position, side.function(owner).params))
    });
}

/// Text with the same syntax mentions the same variables in the same order, unless paired ones show otherwise.
pub fn by_order_of_mention(matcher: &mut Matcher) {
    vote(matcher, Evidence::References, |matcher, &Mentions { old, new, same_shape }| {
        let is_even =
            same_shape && old.len() == new.len() && matcher.old.fingerprint(old) == matcher.new.fingerprint(new);
        if is_even { open(&matcher.old, old).zip(open(&matcher.new, new)).collect() } else { Vec::new() }
    });
}

/// Edited text mentions one unpaired variable with this initialiser on each side.
pub fn by_elimination(matcher: &mut Matcher) {
    vote(matcher, Evidence::References, |matcher, mentions| {
        let key = |side: &Side, at| {
            let variable = side.variable(at);
            let is_module = side.catalog.is_module_scope(variable.owner);
            // A parameter of a wrapper, such as `exports`, stands for no variable of the sources.
            let is_data = side.declared[at as usize].is_none() && !(is_module && variable.param.is_some());
            is_data.then(|| (variable.shape, if is_module { None } else { place(side, at) }, is_module))
        };
        same_key(matcher, mentions, key)
    });
}

/// What no function mentions, or what blocks of one function declare under one name.
pub fn twins_in_order(matcher: &mut Matcher) {
    let groups = matcher.groups(Variable, |side, at| {
        let variable = side.variable(at);
        let is_data = side.declared[at as usize].is_none();
        Some((place(side, at)?, variable.shape, variable.param, side.fingerprint(&variable.refs))).filter(|_| is_data)
    });
    let agree = |(a, b): Pair| matcher.old.name(a).zip(matcher.new.name(b)).is_none_or(|(a, b)| a == b);
    let even = groups.into_iter().filter(|(old, new)| old.len() == new.len());
    let pairs: Vec<Pair> = even.flat_map(|(old, new)| old.into_iter().zip(new)).filter(|&pair| agree(pair)).collect();
    matcher.add(Variable, Evidence::Position, pairs);
}

fn place(side: &Side, at: u32) -> Option<u64> {
    side.place(side.variable(at).owner, &side.variable(at).file)
}

fn open<'s>(side: &'s Side, variables: &'s [u32]) -> impl Iterator<Item = u32> + 's {
    variables.iter().copied().filter(|&at| side.variables.number(at).is_none())
}

fn namesakes(matcher: &Matcher, mentions: &Mentions, spelling: fn(&str) -> &str) -> Vec<Pair> {
    same_key(matcher, mentions, |side, at| side.name(at).map(spelling))
}

/// The unpaired variables in two lists whose key is one variable's in each.
fn same_key<'a, K: PartialEq>(
    matcher: &Matcher<'a>,
    mentions: &Mentions,
    key: impl Fn(&Side<'a>, u32) -> Option<K>,
) -> Vec<Pair> {
    let keyed = |side, list| open(side, list).filter_map(|at| Some((at, key(side, at)?))).collect::<Vec<_>>();
    let (old, new) = (keyed(&matcher.old, mentions.old), keyed(&matcher.new, mentions.new));
    let only = |list: &[(u32, K)], wanted: &K| {
        let mut found = list.iter().filter(|(_, key)| key == wanted);
        found.next().filter(|_| found.next().is_none()).map(|(at, _)| *at)
    };
    old.iter().filter_map(|(_, key)| only(&new, key).and_then(|b| Some((only(&old, key)?, b)))).collect()
}

/// Lets each paired function and initialiser propose pairs, and takes those that are proposed most.
fn vote(matcher: &mut Matcher, evidence: Evidence, propose: impl Fn(&Matcher, &Mentions) -> Vec<Pair>) {
    let (old, new) = (&matcher.old, &matcher.new);
    if old.variables.open().next().is_none() {
        return;
    }
    let functions = matcher.paired(Function).map(|(a, b)| (old.function(a), new.function(b)));
    let functions = functions.map(|(a, b)| Mentions { old: &a.refs, new: &b.refs, same_shape: a.shape == b.shape });
    let variables = matcher.paired(Variable).map(|(a, b)| (old.variable(a), new.variable(b)));
    let variables = variables.map(|(a, b)| Mentions { old: &a.refs, new: &b.refs, same_shape: a.shape == b.shape });
    let undecided =
        functions.chain(variables).filter(|m| open(old, m.old).next().and(open(new, m.new).next()).is_some());
    let mut pairs = most_voted(undecided.flat_map(|mentions| propose(matcher, &mentions)).collect());
    pairs.retain(|&(a, b)| {
        let declared = match (old.declared[a as usize], new.declared[b as usize]) {
            (Some(f), Some(g)) => {
                old.functions.number(f).or(new.functions.number(g)).is_none() && may_take_role(matcher, (f, g))
            }
            (None, None) => true,
            _ => evidence == Evidence::Name,
        };
        declared && is_import(old.variable(a)) == is_import(new.variable(b))
    });
    matcher.add(Variable, evidence, pairs);
}
