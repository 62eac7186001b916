//! The rules that pair edited functions by how much of their text they share.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Evidence;
use crate::matcher::Kind::Function;
use crate::matcher::{Matcher, Pair, mutual_best};
use crate::names::{hash, stem};
use crate::side::Side;

/// Enough for two functions that something else already points to.
pub const ALIKE: f32 = 0.5;
/// Enough by itself, for functions with at least [`FEWEST_FEATURES`].
const VERY_ALIKE: f32 = 0.75;
const FEWEST_FEATURES: usize = 4;
/// By how much the best candidate must beat the next.
const MARGIN: f32 = 0.05;
/// A name or a feature that more functions than this share does not lead to candidates.
const COMMON: usize = 64;

/// Sorted hashes of a function's property names, literals and variables.
fn features(side: &Side, at: u32) -> Vec<u64> {
    let function = side.function(at);
    let variables = function.refs.iter().filter_map(|&variable| match side.variables.number(variable) {
        Some(number) => Some(hash(number)),
        None => side.name(variable).map(|name| hash(stem(name))),
    });
    let mut features: Vec<u64> = function.tokens.iter().map(|&token| u64::from(token)).chain(variables).collect();
    features.sort_unstable();
    features
}

/// The share of their features that two functions have in common, from 0 to 1.
fn dice(old: &[u64], new: &[u64]) -> f32 {
    let shared = old.iter().filter(|feature| new.binary_search(feature).is_ok()).count();
    if old.is_empty() && new.is_empty() { ALIKE } else { 2.0 * shared as f32 / (old.len() + new.len()) as f32 }
}

pub fn text_similarity(matcher: &Matcher, (old, new): Pair) -> f32 {
    dice(&features(&matcher.old, old), &features(&matcher.new, new))
}

/// The same with the functions inside each, for one that does its work in a callback.
pub fn deep_similarity(matcher: &Matcher, (old, new): Pair) -> f32 {
    let deep = |side: &Side, at: u32| {
        let rest = at + 1..side.catalog.functions.len() as u32;
        let inner = rest.take_while(|&other| side.function(other).parent.is_some_and(|parent| parent >= at));
        let mut all: Vec<u64> = inner.chain([at]).flat_map(|at| features(side, at)).collect();
        all.sort_unstable();
        all.dedup();
        all
    };
    dice(&deep(&matcher.old, old), &deep(&matcher.new, new))
}

/// Edited, and with a name that others have too: methods of two classes, callbacks of one function.
pub fn among_namesakes(matcher: &mut Matcher) {
    namesakes(matcher, |side, at| side.scope(at));
}

/// Edited, and inside a closure on one side only, such as the one that a compiler makes of a loop's body.
pub fn through_closures(matcher: &mut Matcher) {
    namesakes(matcher, |side, at| side.wide_scope(side.function(at).parent));
}

fn namesakes(matcher: &mut Matcher, scope: fn(&Side, u32) -> Option<u32>) {
    let (old, new) = (&matcher.old, &matcher.new);
    let groups = matcher.groups(Function, |side, at| scope(side, at).zip(side.label(at).name));
    if groups.is_empty() {
        return;
    }
    // `Body.setMass` paired with `Solid.setMass` says that `Body` is now `Solid`.
    let holders = |(a, b): Pair| old.label(a).holder.zip(new.label(b).holder);
    let renamed: FxHashSet<_> = matcher.paired(Function).filter_map(holders).collect();
    let mut scores = Vec::new();
    for (olds, news) in groups.iter().filter(|(olds, news)| olds.len().min(news.len()) <= COMMON) {
        let news: Vec<_> = news.iter().map(|&b| (b, features(new, b))).collect();
        for &a in olds {
            let own = features(old, a);
            for (b, other) in &news {
                let same_holder = holders((a, *b)).is_some_and(|pair| pair.0 == pair.1 || renamed.contains(&pair));
                let is_named = same_holder && old.label(a).is_proper && new.label(*b).is_proper;
                let text = dice(&own, other);
                if is_named || text >= ALIKE {
                    scores.push(((a, *b), text + f32::from(u8::from(same_holder))));
                }
            }
        }
    }
    let mut pairs = mutual_best(&scores, MARGIN);
    // An edit may make a function look more like its twin than like itself. Position settles those.
    let contested: FxHashSet<u32> = twins(matcher);
    pairs.retain(|&(a, b)| !contested.contains(&a) || old.label(a).holder.is_some() && new.label(b).is_proper);
    matcher.add(Function, Evidence::Similarity, pairs);
}

/// The unpaired recorded functions whose syntax an unpaired function of today still has, in the same scope.
fn twins(matcher: &Matcher) -> FxHashSet<u32> {
    let groups =
        matcher.groups(Function, |side, at| Some((side.scope(at)?, side.label(at).name, side.function(at).shape)));
    groups.into_iter().filter(|(old, new)| old.len() + new.len() > 2).flat_map(|(old, _)| old).collect()
}

/// Renamed and edited at once.
pub fn in_scope(matcher: &mut Matcher) {
    let described = |side: &Side, at| {
        let key = (side.scope(at)?, side.function(at).params, side.function(at).wrapper);
        Some((at, key, features(side, at))).filter(|(_, _, features)| features.len() >= FEWEST_FEATURES)
    };
    let olds: Vec<_> = matcher.old.functions.open().filter_map(|at| described(&matcher.old, at)).collect();
    if olds.is_empty() {
        return;
    }
    let news: Vec<_> = matcher.new.functions.open().filter_map(|at| described(&matcher.new, at)).collect();
    let mut holding: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (place, (_, key, features)) in news.iter().enumerate() {
        features.iter().for_each(|&feature| holding.entry((*key, feature)).or_default().push(place));
    }
    let mut scores = Vec::new();
    for (old, key, features) in &olds {
        let lists = features.iter().filter_map(|&feature| holding.get(&(*key, feature)));
        let mut places: Vec<usize> = lists.filter(|list| list.len() <= COMMON).flatten().copied().collect();
        places.sort_unstable();
        places.dedup();
        let scored = places.into_iter().map(|place| ((*old, news[place].0), dice(features, &news[place].2)));
        scores.extend(scored.filter(|(_, score)| *score >= VERY_ALIKE));
    }
    matcher.add(Function, Evidence::Similarity, mutual_best(&scores, MARGIN));
}
