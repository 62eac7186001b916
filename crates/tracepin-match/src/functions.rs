//! The rules that pair functions by what they have exactly in common.

use tracepin_format::catalog::NEAR_TOKENS;

use crate::Evidence;
use crate::matcher::Kind::Function;
use crate::matcher::{Matcher, Pair, most_voted};
use crate::names::hash;
use crate::side::Side;
use crate::similarity::{ALIKE, text_similarity};

/// More candidates than this are no help to someone who must choose.
const MOST_CANDIDATES: usize = 8;

/// The same label and syntax. Twins are told apart by their wrapper or file, then by what they mention.
pub fn unchanged(matcher: &mut Matcher) {
    let key =
        |side: &Side, at| Some((side.scope(at)?, side.label(at).name?, side.label(at).whole, side.function(at).shape));
    matcher.add_unique(Function, Evidence::Unchanged, key);
    matcher.add_unique(Function, Evidence::Unchanged, |side, at| Some((key(side, at)?, place(side, at)?)));
    matcher.add_unique(Function, Evidence::Unchanged, |side, at| Some((key(side, at)?, mentions(side, at)?)));
}

/// The same label, whatever became of the text.
pub fn by_name(matcher: &mut Matcher) {
    matcher.add_unique(Function, Evidence::Name, |side, at| {
        let label = side.label(at);
        Some((label.is_proper.then_some(label.whole)?, side.scope(at)?))
    });
}

/// Renamed in place.
pub fn by_shape_in_scope(matcher: &mut Matcher) {
    let key = |side: &Side, at| Some((side.scope(at)?, side.function(at).shape));
    add_if_consistent(matcher, |side, at| Some((key(side, at)?, side.label(at).name?)));
    add_if_consistent(matcher, key);
    add_if_consistent(matcher, |side, at| Some((key(side, at)?, side.label(at).name, place(side, at)?)));
    add_if_consistent(matcher, |side, at| Some((key(side, at)?, side.label(at).name, mentions(side, at)?)));
}

/// Moved into another function or out of one.
pub fn by_shape_anywhere(matcher: &mut Matcher) {
    add_if_consistent(matcher, |side, at| Some((side.function(at).shape, side.label(at).name?)));
    add_if_consistent(matcher, |side, at| Some(side.function(at).shape));
}

/// Declared as variables that are paired.
pub fn by_binding(matcher: &mut Matcher) {
    let mut pairs = matcher.unique(Function, |side, at| side.variables.number(side.function(at).binding?));
    pairs.retain(|&pair| may_take_role(matcher, pair));
    matcher.add(Function, Evidence::References, pairs);
}

/// Whether a function that is used just as another one was could be that one.
pub fn may_take_role(matcher: &Matcher, pair: Pair) -> bool {
    let (old, new) = (matcher.old.function(pair.0), matcher.new.function(pair.1));
    old.params == new.params || text_similarity(matcher, pair) >= ALIKE
}

/// Around functions that are paired.
pub fn by_contents(matcher: &mut Matcher) {
    let (old, new) = (&matcher.old, &matcher.new);
    let parents = matcher.paired(Function).filter_map(|(a, b)| old.function(a).parent.zip(new.function(b).parent));
    let open = parents.filter(|&(a, b)| old.functions.number(a).is_none() && new.functions.number(b).is_none());
    let mut pairs = most_voted(open.collect());
    pairs.retain(|&(a, b)| match (old.function(a), new.function(b)) {
        (first, second) if first.wrapper || second.wrapper => first.wrapper == second.wrapper,
        (first, second) => first.params == second.params && text_similarity(matcher, (a, b)) >= ALIKE,
    });
    matcher.add(Function, Evidence::Contents, pairs);
}

/// Twins that have changed places along with the code around them, as when the branches of an `if` do.
pub fn by_surroundings(matcher: &mut Matcher) {
    // A token that is further off may belong to another branch.
    for (count, direction) in (1..=NEAR_TOKENS).flat_map(|count| [(count, 0), (count, 1)]) {
        add_if_consistent(matcher, |side, at| {
            let function = side.function(at);
            let tokens = function.surroundings.as_ref()?[direction].get(..count)?;
            Some((side.scope(at)?, side.label(at).name, function.shape, hash(tokens)))
        });
    }
}

/// As many on each side, and alike in all that a catalog knows.
pub fn twins_in_order(matcher: &mut Matcher) {
    let groups = matcher.groups(Function, |side, at| {
        let function = side.function(at);
        Some((side.scope(at)?, side.label(at).whole, function.shape, side.fingerprint(&function.refs)))
    });
    let even = groups.into_iter().filter(|(old, new)| old.len() == new.len());
    matcher.add(Function, Evidence::Position, even.flat_map(|(old, new)| old.into_iter().zip(new)));
}

/// The unpaired functions for which several of today's have the same syntax or the same name.
pub fn ambiguous(matcher: &Matcher) -> Vec<(u32, Vec<u32>)> {
    let by_shape = matcher.groups(Function, |side, at| Some((side.scope(at)?, u64::from(side.function(at).shape))));
    let by_label =
        matcher.groups(Function, |side, at| side.function(at).binding.and(side.label(at).name).zip(side.scope(at)));
    let mut found = std::collections::BTreeMap::new();
    for (old, new) in by_shape.into_iter().chain(by_label).filter(|(old, new)| old.len() + new.len() > 2) {
        for recorded in old.into_iter().filter(|&recorded| !matcher.old.function(recorded).wrapper) {
            found.entry(recorded).or_insert_with(|| new.iter().copied().take(MOST_CANDIDATES).collect());
        }
    }
    found.into_iter().collect()
}

/// The syntax hash is blind to names, so equal hashes may hide the use of other variables.
pub fn is_consistent(matcher: &Matcher, (old, new): Pair) -> bool {
    let paired = |side: &Side, at| {
        let mut numbers: Vec<u32> = side.function(at).refs.iter().filter_map(|&v| side.variables.number(v)).collect();
        numbers.sort_unstable();
        numbers
    };
    paired(&matcher.old, old) == paired(&matcher.new, new)
}

fn add_if_consistent<K: std::hash::Hash>(matcher: &mut Matcher, key: impl Fn(&Side, u32) -> Option<K>) {
    let mut pairs = matcher.unique(Function, key);
    pairs.retain(|&pair| is_consistent(matcher, pair));
    matcher.add(Function, Evidence::Shape, pairs);
}

fn place(side: &Side, at: u32) -> Option<u64> {
    side.place(side.function(at).parent, &side.function(at).file)
}

/// None until it mentions, or is declared as, a paired variable.
fn mentions(side: &Side, at: u32) -> Option<(u64, Option<u32>)> {
    let function = side.function(at);
    let binding = function.binding.and_then(|variable| side.variables.number(variable));
    let any = binding.is_some() || function.refs.iter().any(|&variable| side.variables.number(variable).is_some());
    any.then(|| (side.fingerprint(&function.refs), binding))
}
