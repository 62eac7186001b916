//! What a line-up is told of the edits.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use tracepin_format::catalog::{Catalog, Function};
use tracepin_format::protocol::lineup::{Hints, Library};

use crate::comparison::Known;
use crate::edits::{self, Edit, Edits};

pub fn hints<'a>(edits: &'a Edits, Known { renames, watched, tested, .. }: &Known<'a>) -> Hints<'a> {
    let catalog = edits.recorded.catalog;
    let ids = |is_wanted: &dyn Fn(u32) -> bool| {
        let functions = catalog.functions.iter().zip(0..);
        functions.filter(|(_, index)| is_wanted(*index)).map(|(function, _)| function.id.as_str()).collect()
    };
    let [recorded, today] = edits.vocabularies();
    let is_unused = |index: u32| {
        let function = &catalog.functions[index as usize];
        let now = edits.today_index(index).map(|today| &edits.today.catalog.functions[today as usize]);
        recorded.contains(&*function.name) && now.is_some_and(|now| !is_mentioned(function, now, &today))
    };
    let mut guesses = edits.guesses();
    guesses.extend(renames.iter().map(|(from, to)| (from.clone(), vec![to.clone()])));
    let edit = |index: u32| edits.today_index(index).map_or(Edit::None, |today| edits.of_today(today));
    Hints {
        edited: ids(&|index| edit(index) != Edit::None),
        signatures: ids(&|index| edit(index) == Edit::Signature),
        unused: ids(&is_unused),
        watched: watched.clone(),
        tested: tested.clone(),
        touched: edits.touched().into_iter().collect(),
        guesses,
        libraries: edits.libraries.iter().map(|library| described(catalog, library)).collect(),
        mentioned: [recorded, today].map(|names| names.into_iter().collect()),
    }
}

/// A matched variable is spelt by its recorded name, and a method by today's.
fn is_mentioned(recorded: &Function, today: &Function, names: &FxHashSet<&str>) -> bool {
    names.contains(&*recorded.name) || names.contains(&*today.name)
}

fn described<'a>(catalog: &'a Catalog, library: &'a edits::Library) -> Library<'a> {
    let functions = || library.functions.iter().map(|&index| &catalog.functions[index as usize]);
    let mentioned: BTreeSet<u32> = functions().flat_map(|function| &function.refs).copied().collect();
    let variables = mentioned.into_iter().map(|index| &catalog.variables[index as usize]);
    Library {
        functions: functions().map(|function| function.id.as_str()).collect(),
        variables: variables.map(|variable| variable.id.as_str()).collect(),
        names: library.names.iter().map(String::as_str).collect(),
        is_gone: library.is_gone,
        upgraded_file: library.upgrade.as_ref().map(|upgrade| upgrade.file.as_str()),
    }
}
