//! Private names are local to their class, so a rename of one is followed like that of a variable.

use std::collections::BTreeMap;

use tracepin_format::catalog::Catalog;

use crate::Map;

/// A minifier's names, with their `#`, are no longer than this, and it gives them to other members on each run.
const SHORT: usize = 3;

/// For each class of today's with renamed private names, the recorded name of each.
pub type PrivateNames = BTreeMap<u32, BTreeMap<String, String>>;

pub fn private_names(recorded: &Catalog, today: &Catalog, map: &Map) -> PrivateNames {
    let pairs = recorded.functions.iter().zip(&map.functions).filter_map(|(class, found)| {
        let index = found.as_ref()?.today;
        Some((index, renamed(&class.privates, &today.functions[index as usize].privates)))
    });
    pairs.filter(|(_, names)| !names.is_empty()).collect()
}

/// Names that both sides have stay. The rest pair in order, if there are as many on each side.
fn renamed(recorded: &[String], today: &[String]) -> BTreeMap<String, String> {
    let others = |names: &[String], kept: &[String], longer_than: usize| -> Vec<String> {
        let is_long = |name: &String| name.find('~').unwrap_or(name.len()) > longer_than;
        names.iter().filter(|name| !(kept.contains(name) && is_long(name))).cloned().collect()
    };
    if others(recorded, today, 0).is_empty() {
        return BTreeMap::new();
    }
    let (before, after) = (others(recorded, today, SHORT), others(today, recorded, SHORT));
    if before.len() == after.len() { after.into_iter().zip(before).collect() } else { BTreeMap::new() }
}
