//! Finds the libraries in a recorded program. What a library keeps for itself follows from how it is called, so it
//! may differ once the app calls it in another way.

use std::collections::BTreeMap;

use tracepin_format::catalog::Catalog;

/// Less code than this is taken for the app's own, whose state is always compared.
const FEWEST_FUNCTIONS: usize = 50;

/// The functions of each large part that mentions no variable of any other: a file, or an outermost wrapper.
pub fn closed_parts(catalog: &Catalog) -> Vec<Vec<u32>> {
    let mut parts: BTreeMap<_, Vec<u32>> = BTreeMap::new();
    for (function, index) in catalog.functions.iter().zip(0..) {
        parts.entry(part_of(catalog, &function.file, Some(index))).or_default().push(index);
    }
    let is_closed = |part, functions: &[u32]| {
        let mentioned = functions.iter().flat_map(|&index| &catalog.functions[index as usize].refs);
        let mut variables = mentioned.map(|&index| &catalog.variables[index as usize]);
        // A library often assigns itself to a variable of its file.
        variables.all(|variable| variable.owner.is_none() || part_of(catalog, &variable.file, variable.owner) == part)
    };
    parts.retain(|&part, functions| functions.len() >= FEWEST_FUNCTIONS && is_closed(part, functions));
    parts.into_values().collect()
}

fn part_of<'a>(catalog: &Catalog, file: &'a str, function: Option<u32>) -> (&'a str, Option<u32>) {
    let outermost = std::iter::successors(function, |&index| catalog.functions[index as usize].parent).last();
    (file, outermost.filter(|&index| catalog.functions[index as usize].wrapper))
}
