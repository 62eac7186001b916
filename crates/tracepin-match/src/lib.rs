//! Two catalogs in, a map between them out: finds each recorded function and variable in today's code.
//!
//! Rules run from the strongest evidence to the weakest, and a weak rule runs only when the stronger ones have
//! nothing left to add. Names come before syntax, and both come before references, because a reference may be
//! the very bug that a test should expose.
//!
//! This crate touches no file and starts no process.

mod functions;
mod map;
mod matcher;
mod names;
mod neighbours;
mod privates;
mod side;
mod similarity;
mod users;
mod variables;

use std::borrow::Cow;

pub use map::{Evidence, Given, Map, Match};
use matcher::Matcher;
pub use privates::{PrivateNames, private_names};
use rustc_hash::FxHashSet;
use tracepin_format::catalog::{Catalog, Function, Variable};

/// Each tier is repeated until it adds nothing; after any later one adds something, the first runs again.
const TIERS: [&[fn(&mut Matcher)]; 11] = [
    &[functions::unchanged, functions::by_name, variables::by_binding, variables::by_name],
    &[variables::by_module_name],
    &[functions::by_shape_in_scope, variables::by_binding],
    &[variables::by_parameter, variables::by_order_of_mention, functions::by_binding],
    &[similarity::among_namesakes, variables::by_stem],
    &[functions::by_shape_anywhere, functions::by_contents],
    &[functions::by_surroundings],
    &[neighbours::by_position],
    &[similarity::through_closures, similarity::in_scope, users::by_users],
    &[variables::by_elimination],
    &[functions::twins_in_order, variables::twins_in_order],
];

/// Pairs functions and variables one to one.
pub fn match_catalogs(recorded: &Catalog, today: &Catalog, given: &Given) -> Map {
    let (recorded, today) = (&*as_seen_from(recorded, today), &*as_seen_from(today, recorded));
    if given.functions.is_empty() && given.variables.is_empty() && is_unchanged(recorded, today) {
        let same = |count: usize| (0..count as u32).map(|today| Some(Match { today, evidence: Evidence::Unchanged }));
        let (functions, variables) = (same(today.functions.len()).collect(), same(today.variables.len()).collect());
        return Map { functions, variables, ambiguous: Vec::new() };
    }
    let mut matcher = Matcher::new(recorded, today, given);
    let mut tier = 0;
    while let Some(rules) = TIERS.get(tier) {
        let before = matcher.pairs;
        rules.iter().for_each(|rule| rule(&mut matcher));
        tier = if matcher.pairs > before { 0 } else { tier + 1 };
    }
    let ambiguous = functions::ambiguous(&matcher);
    Map { functions: matcher.functions, variables: matcher.variables, ambiguous }
}

/// The names from a source map count only where the other side has those very sources. Everywhere else a map changes
/// no match, so neither does one that is lost or out of date.
fn as_seen_from<'a>(catalog: &'a Catalog, other: &Catalog) -> Cow<'a, Catalog> {
    if catalog.functions.iter().all(|function| function.origin.is_none()) {
        return Cow::Borrowed(catalog);
    }
    let (mut catalog, files) = (catalog.clone(), FxHashSet::from_iter(other.functions.iter().map(|f| &f.file)));
    for function in &mut catalog.functions {
        let is_source = |file: &String| *file != function.file && files.contains(file);
        if let Some(origin) = function.origin.take().filter(|origin| !is_source(&origin.source.file)) {
            (function.id, function.name) = (origin.bundled_id, origin.bundled_name);
        }
    }
    Cow::Owned(catalog)
}

fn is_unchanged(recorded: &Catalog, today: &Catalog) -> bool {
    let same_function = |(a, b): (&Function, &Function)| a.id == b.id && a.shape == b.shape && a.refs == b.refs;
    let same_variable = |(a, b): (&Variable, &Variable)| a.id == b.id && a.owner == b.owner && a.shape == b.shape;
    (recorded.functions.len(), recorded.variables.len()) == (today.functions.len(), today.variables.len())
        && recorded.functions.iter().zip(&today.functions).all(same_function)
        && recorded.variables.iter().zip(&today.variables).all(same_variable)
}
