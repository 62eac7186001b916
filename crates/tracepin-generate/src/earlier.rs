//! Recording again: the ids that the new fixtures take over from the earlier ones.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use tracepin_app::subject::{self, bare};
use tracepin_format::catalog::{Catalog, is_minified};
use tracepin_format::fixture::{Case, Fixtures};
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::CarvedCase;
use tracepin_match::{Given, Match};

use crate::carve::Surveyed;
use crate::store::case_id;

/// What becomes of the id of something that was renamed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// Earlier cases stay, and go by it.
    Keep,
    Follow,
}

/// Gives each function and variable the id that it had, so that its test file and its cases keep their names.
pub fn take_ids(
    workspace: &Workspace,
    earlier: &Fixtures,
    recording: &str,
    naming: Naming,
    catalog: &mut Catalog,
) -> Result<()> {
    let recordings = &earlier.manifest.recordings;
    if let Some(same) = recordings.iter().find(|same| same.name == recording) {
        copy_ids(&earlier.catalog(same)?, catalog);
    } else if let Some(newest) = recordings.first() {
        let before = earlier.catalog(newest)?;
        let given = subject::given(&before, catalog, &subject::places(workspace, earlier));
        match_ids(&before, &given, naming, catalog);
    }
    Ok(())
}

/// The same for the very code that `before` is the catalog of, or a part of it.
pub fn copy_ids(before: &Catalog, catalog: &mut Catalog) {
    if (before.functions.len(), before.variables.len()) != (catalog.functions.len(), catalog.variables.len()) {
        return match_ids(before, &Given::default(), Naming::Keep, catalog);
    }
    for (new, old) in catalog.functions.iter_mut().zip(&before.functions) {
        new.id.clone_from(&old.id);
        if new.origin.is_none() {
            new.name.clone_from(&old.name);
            new.origin.clone_from(&old.origin);
        }
    }
    catalog.variables.iter_mut().zip(&before.variables).for_each(|(new, old)| new.id.clone_from(&old.id));
}

fn match_ids(before: &Catalog, given: &Given, naming: Naming, catalog: &mut Catalog) {
    let map = tracepin_match::match_catalogs(before, catalog, given);
    let functions = before.functions.iter().map(|function| &function.id).zip(&map.functions);
    rename(catalog.functions.iter_mut().map(|function| &mut function.id).collect(), functions, naming);
    let variables = before.variables.iter().map(|variable| &variable.id).zip(&map.variables);
    rename(catalog.variables.iter_mut().map(|variable| &mut variable.id).collect(), variables, naming);
}

fn rename<'a>(
    mut ids: Vec<&mut String>,
    matches: impl Iterator<Item = (&'a String, &'a Option<Match>)>,
    naming: Naming,
) {
    // A global's id is its name on `window`, and several scripts may share it.
    let is_global = |id: &str| id.starts_with("window.");
    let (mut renamed, mut taken) = (FxHashSet::default(), FxHashSet::default());
    for (old, index) in matches.filter_map(|(old, found)| Some((old, found.as_ref()?.today as usize))) {
        let follows = naming == Naming::Follow && is_renamed(old, ids[index]);
        if !follows && !is_global(old) && !is_global(ids[index]) {
            ids[index].clone_from(old);
            renamed.insert(index);
            taken.insert(old.clone());
        }
    }
    for (_, id) in ids.into_iter().enumerate().filter(|(index, id)| !renamed.contains(index) && !is_global(id)) {
        while !taken.insert(id.clone()) {
            id.push_str("~new");
        }
    }
}

/// Whether someone has chosen the new id.
fn is_renamed(old: &str, new: &str) -> bool {
    let ids = [old, new].map(bare);
    let [old, new] = ids.each_ref().map(|id| id.split(['.', '>']).collect::<Vec<_>>());
    old.len() != new.len() || old.iter().zip(&new).any(|(old, new)| old != new && !is_minified(new))
}

/// Hands out case ids. A call keeps the id that it had on the same tape, wherever on that tape it stands now.
pub struct CaseIds<'a> {
    /// By tape, function and call, the last first.
    earlier: FxHashMap<[String; 3], Vec<&'a str>>,
    taken: FxHashSet<String>,
}

impl<'a> CaseIds<'a> {
    pub fn after(fixtures: Option<&'a Fixtures>, tapes: &[Surveyed]) -> Self {
        let is_replaced = |case: &&Case| !case.variation && tapes.iter().any(|it| it.tape.name == case.tape);
        let mut ids = Self { earlier: FxHashMap::default(), taken: FxHashSet::default() };
        for Case { id, tape, function, call, .. } in fixtures.into_iter().flat_map(Fixtures::cases).filter(is_replaced)
        {
            ids.earlier.entry([tape, function, call].map(String::clone)).or_default().insert(0, id);
            ids.taken.insert(id.clone());
        }
        ids
    }

    pub fn next(&mut self, case: &CarvedCase, tape: &str) -> String {
        let earlier = self.earlier.get_mut(&[tape, &case.function, &case.call.0].map(String::from)).and_then(Vec::pop);
        earlier.map_or_else(|| case_id(case, &mut self.taken), String::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_follows_a_person_and_not_a_minifier() {
        assert!(is_renamed("a.add", "Basket.add") && is_renamed("add", "store.add"));
        assert!(!is_renamed("a.add>map~1f", "b.add>map~2e") && !is_renamed("total", "t"));
    }
}
