//! The pairs found so far, and the two ways to find more: by equal keys, and by scores.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use tracepin_format::catalog::Catalog;

use crate::names::{hash, minified_files};
use crate::side::{Pairing, Side};
use crate::{Evidence, Given, Match};

#[derive(Clone, Copy)]
pub enum Kind {
    Function,
    Variable,
}

/// A recorded index and one of today's.
pub type Pair = (u32, u32);

pub struct Matcher<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub functions: Vec<Option<Match>>,
    pub variables: Vec<Option<Match>>,
    /// How many there are, of both kinds.
    pub pairs: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(recorded: &'a Catalog, today: &'a Catalog, given: &Given) -> Self {
        let [old, new] = minified_files(recorded, today);
        let mut matcher = Self {
            old: Side::new(recorded, &old),
            new: Side::new(today, &new),
            functions: vec![None; recorded.functions.len()],
            variables: vec![None; recorded.variables.len()],
            pairs: 0,
        };
        matcher.add(Kind::Function, Evidence::Given, given.functions.iter().copied());
        matcher.add(Kind::Variable, Evidence::Given, given.variables.iter().copied());
        matcher
    }

    /// A pair is skipped if either of its entries is taken.
    pub fn add(&mut self, kind: Kind, evidence: Evidence, pairs: impl IntoIterator<Item = Pair>) {
        let (matches, old, new) = match kind {
            Kind::Function => (&mut self.functions, &mut self.old.functions, &mut self.new.functions),
            Kind::Variable => (&mut self.variables, &mut self.old.variables, &mut self.new.variables),
        };
        let before = self.pairs;
        for (recorded, today) in pairs {
            if let (Some(a @ None), Some(b @ None)) =
                (old.numbers.get_mut(recorded as usize), new.numbers.get_mut(today as usize))
            {
                (*a, *b) = (Some(today), Some(today));
                matches[recorded as usize] = Some(Match { today, evidence });
                self.pairs += 1;
            }
        }
        if self.pairs > before {
            old.prune();
            new.prune();
        }
    }

    pub fn paired(&self, kind: Kind) -> impl Iterator<Item = Pair> + '_ {
        (0..).zip(&pairing(&self.old, kind).numbers).filter_map(|(recorded, today)| Some((recorded, (*today)?)))
    }

    /// The unpaired entries that share a key, where both sides have some; in recorded order.
    pub fn groups<K: Hash>(&self, kind: Kind, key: impl Fn(&Side<'a>, u32) -> Option<K>) -> Vec<(Vec<u32>, Vec<u32>)> {
        let (mut places, mut groups) = (FxHashMap::default(), Vec::<(Vec<u32>, Vec<u32>)>::new());
        for (index, key) in keyed(&self.old, kind, &key) {
            let place = *places.entry(key).or_insert(groups.len());
            groups.resize_with(places.len(), Default::default);
            groups[place].0.push(index);
        }
        for (index, key) in keyed(&self.new, kind, &key).take_while(|_| !places.is_empty()) {
            places.get(&key).into_iter().for_each(|&place| groups[place].1.push(index));
        }
        groups.retain(|(_, new)| !new.is_empty());
        groups
    }

    /// The unpaired entries whose key is one entry's on each side.
    pub fn unique<K: Hash>(&self, kind: Kind, key: impl Fn(&Side<'a>, u32) -> Option<K>) -> Vec<Pair> {
        // For each side, how many have the key, and the last of them.
        let mut seen: FxHashMap<u64, [(u32, u32); 2]> = FxHashMap::default();
        for (index, key) in keyed(&self.old, kind, &key) {
            let [old, _] = seen.entry(key).or_default();
            *old = (old.0 + 1, index);
        }
        if seen.is_empty() {
            return Vec::new();
        }
        for (index, key) in keyed(&self.new, kind, &key) {
            if let Some([_, new]) = seen.get_mut(&key) {
                *new = (new.0 + 1, index);
            }
        }
        seen.into_values().filter(|[old, new]| old.0 == 1 && new.0 == 1).map(|[old, new]| (old.1, new.1)).collect()
    }

    pub fn add_unique<K: Hash>(&mut self, kind: Kind, evidence: Evidence, key: impl Fn(&Side<'a>, u32) -> Option<K>) {
        self.add(kind, evidence, self.unique(kind, key));
    }
}

fn pairing<'s>(side: &'s Side, kind: Kind) -> &'s Pairing {
    match kind {
        Kind::Function => &side.functions,
        Kind::Variable => &side.variables,
    }
}

fn keyed<'s, 'a, K: Hash>(
    side: &'s Side<'a>,
    kind: Kind,
    key: &'s impl Fn(&Side<'a>, u32) -> Option<K>,
) -> impl Iterator<Item = (u32, u64)> {
    pairing(side, kind).open().filter_map(move |index| Some((index, hash(key(side, index)?))))
}

/// The pairs in which each entry scores higher with the other than with any third, by more than `margin`.
pub fn mutual_best(scores: &[(Pair, f32)], margin: f32) -> Vec<Pair> {
    // For each entry of each side, its best and its second best score.
    let mut best: [FxHashMap<u32, (f32, f32)>; 2] = Default::default();
    for &((old, new), score) in scores {
        for (best, index) in best.iter_mut().zip([old, new]) {
            let (first, second) = best.entry(index).or_insert((f32::MIN, f32::MIN));
            (*first, *second) = (first.max(score), second.max(first.min(score)));
        }
    }
    let wins = |&&((old, new), score): &&(Pair, f32)| score > best[0][&old].1.max(best[1][&new].1) + margin;
    scores.iter().filter(wins).map(|(pair, _)| *pair).collect()
}

/// The pairs that are named more often than any other pair of either entry.
pub fn most_voted(mut votes: Vec<Pair>) -> Vec<Pair> {
    votes.sort_unstable();
    mutual_best(&votes.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as f32)).collect::<Vec<_>>(), 0.0)
}
