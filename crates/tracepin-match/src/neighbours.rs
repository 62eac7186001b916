//! The rule that pairs functions by their place between functions that are paired.

use rustc_hash::FxHashMap;

use crate::Evidence;
use crate::functions::is_consistent;
use crate::matcher::Kind::Function;
use crate::matcher::{Matcher, Pair};
use crate::side::{MODULE, Side};
use crate::similarity::{ALIKE, text_similarity};

/// Aligning two runs costs the product of their lengths.
const MOST_COMPARISONS: usize = 10_000;

/// Unpaired siblings in a row.
#[derive(Default)]
struct Run {
    functions: Vec<u32>,
    /// The pair that follows them; none at the end of their scope.
    next: Option<u32>,
}

/// By scope and the pair that precedes them.
fn runs(side: &Side) -> FxHashMap<(u32, Option<u32>), Run> {
    let (mut runs, mut previous) = (FxHashMap::<_, Run>::default(), FxHashMap::default());
    for at in 0..side.catalog.functions.len() as u32 {
        let Some(scope) = side.scope(at) else { continue };
        match side.functions.number(at) {
            Some(number) => {
                let before = previous.insert(scope, number);
                runs.get_mut(&(scope, before)).into_iter().for_each(|run| run.next = Some(number));
            }
            None => runs.entry((scope, previous.get(&scope).copied())).or_default().functions.push(at),
        }
    }
    runs
}

pub fn by_position(matcher: &mut Matcher) {
    let (olds, news) = (runs(&matcher.old), runs(&matcher.new));
    let mut pairs = Vec::new();
    for (old, new) in olds.iter().filter_map(|(key, old)| Some((old, news.get(key)?))) {
        let in_order = || old.functions.iter().copied().zip(new.functions.iter().copied());
        let is_even = old.next == new.next && old.functions.len() == new.functions.len();
        if is_even && in_order().all(|pair| fills_place(matcher, pair) || weight(matcher, pair) > 0.0) {
            pairs.extend(in_order());
        } else if old.functions.len() * new.functions.len() <= MOST_COMPARISONS {
            pairs.extend(align(matcher, &old.functions, &new.functions));
        }
    }
    matcher.add(Function, Evidence::Position, pairs);
}

/// Where the code around a function is as it was, the function in its place is that function, whatever its text.
fn fills_place(matcher: &Matcher, (a, b): Pair) -> bool {
    let (old, new) = (&matcher.old, &matcher.new);
    let is_calm = match (old.holder(a), new.holder(b)) {
        (MODULE, _) | (_, MODULE) => true,
        (first, second) => old.function(first).tokens == new.function(second).tokens,
    };
    is_calm && old.label(a).agrees_with(&new.label(b))
}

/// How well two functions in the same run fit; 0 if they do not.
fn weight(matcher: &Matcher, pair: Pair) -> f32 {
    let (old, new) = (matcher.old.function(pair.0), matcher.new.function(pair.1));
    let labels = (matcher.old.label(pair.0), matcher.new.label(pair.1));
    let label = if labels.0.whole == labels.1.whole { 0.5 } else { 0.0 };
    if old.shape == new.shape && is_consistent(matcher, pair) {
        return 2.0 + label;
    }
    let may_fit = labels.0.agrees_with(&labels.1) && old.params == new.params;
    let text = if may_fit { text_similarity(matcher, pair) } else { 0.0 };
    if text >= ALIKE { text + label } else { 0.0 }
}

/// The pairs with the greatest total weight that keep the order of both runs.
fn align(matcher: &Matcher, old: &[u32], new: &[u32]) -> Vec<Pair> {
    let mut best = vec![vec![0.0f32; new.len() + 1]; old.len() + 1];
    for (row, &a) in old.iter().enumerate() {
        for (column, &b) in new.iter().enumerate() {
            let skipped = best[row][column + 1].max(best[row + 1][column]);
            best[row + 1][column + 1] = skipped.max(best[row][column] + weight(matcher, (a, b)));
        }
    }
    let (mut row, mut column, mut pairs) = (old.len(), new.len(), Vec::new());
    while row > 0 && column > 0 {
        if best[row][column] == best[row - 1][column] {
            row -= 1;
        } else if best[row][column] == best[row][column - 1] {
            column -= 1;
        } else {
            (row, column) = (row - 1, column - 1);
            pairs.push((old[row], new[column]));
        }
    }
    // Two candidates for one function, or the reverse, with nothing between them to choose by, are no match.
    let is_tied = |&(a, b): &Pair| {
        let is_rival = |pair: Pair| weight(matcher, pair) == weight(matcher, (a, b));
        old.iter().any(|&other| pairs.iter().all(|pair| pair.0 != other) && is_rival((other, b)))
            || new.iter().any(|&other| pairs.iter().all(|pair| pair.1 != other) && is_rival((a, other)))
    };
    pairs.iter().copied().filter(|pair| !is_tied(pair)).collect()
}
