//! Two catalogs in, a map between them out: finds each recorded function and variable in today's code.
//!
//! This crate touches no file and starts no process.

mod map;

use rustc_hash::FxHashMap;
use tracepin_format::catalog::Catalog;

pub use map::{Evidence, Given, Map, Match};

/// Pairs functions and variables one to one.
pub fn match_catalogs(recorded: &Catalog, today: &Catalog, given: &Given) -> Map {
    let functions = |catalog: &'_ Catalog| catalog.functions.iter().map(|f| f.id.clone()).collect();
    let variables = |catalog: &'_ Catalog| catalog.variables.iter().map(|v| v.id.clone()).collect();
    Map {
        functions: by_id(functions(recorded), functions(today), &given.functions),
        variables: by_id(variables(recorded), variables(today), &given.variables),
        ambiguous: Vec::new(),
    }
}

fn by_id(recorded: Vec<String>, today: Vec<String>, given: &[(u32, u32)]) -> Vec<Option<Match>> {
    let mut free: FxHashMap<_, _> = today.iter().zip(0..).filter(|(_, at)| given.iter().all(|g| g.1 != *at)).collect();
    let mut find = |(id, index): (&String, u32)| match given.iter().find(|pair| pair.0 == index) {
        Some(&(_, today)) => Some(Match { today, evidence: Evidence::Given }),
        None => free.remove(id).map(|today| Match { today, evidence: Evidence::Name }),
    };
    recorded.iter().zip(0..).map(&mut find).collect()
}
