//! Where in today's files the edits are.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::guards::opens_guard;
use super::text::{Code, Place, Statement, Text};
use super::words::Word;
use super::{Edit, Edits, renamed};

impl Edits<'_> {
    /// The place of each word that is new or other, and of the words around those that are gone. A function that has
    /// another name today is mentioned by that name, and so is each of these properties.
    pub fn places(&self, properties: &BTreeMap<String, String>) -> Vec<Place> {
        let mut renames = properties.clone();
        let still_used = self.texts[1].vocabulary();
        for (function, origin) in self.today.catalog.functions.iter().zip(&self.origins) {
            let before = origin.map(|origin| &self.recorded.catalog.functions[origin as usize].name);
            let before = before.filter(|name| !still_used.contains(name.as_str()));
            renames.extend(before.map(|name| (name.clone(), function.name.clone())));
        }
        let edited = self.pairs().flatten().filter(|(recorded, today)| recorded.statements != today.statements);
        let mut places: Vec<Place> =
            edited.flat_map(|(recorded, today)| differing(recorded, today, &renames)).collect();
        places.extend(self.new_texts().flat_map(|text| &text.places));
        let of_libraries = self.libraries.iter().flat_map(|library| &library.functions);
        let of_libraries = of_libraries.filter_map(|&index| self.today_index(index)).collect();
        places.extend(properties.iter().flat_map(|(old, new)| self.left_behind(old, new, &of_libraries)));
        places.extend(self.uses_of_gone_methods(&of_libraries));
        places.extend((0..self.top()).flat_map(|index| self.other_receivers(index)));
        places.sort_unstable();
        places.dedup();
        places
    }

    /// Each `this` of a method that has become static or a plain function.
    fn other_receivers(&self, recorded: u32) -> Vec<Place> {
        let Some(today) = self.today_index(recorded) else { return Vec::new() };
        let is_method = |code: &Code, index: u32| {
            let name = code.catalog.functions[index as usize].id.rsplit('>').next();
            let key = name.and_then(|name| name.rsplit_once('.')).map(|(_, key)| key);
            // A constructor in a namespace makes its own `this`.
            key.is_some_and(|key| !key.starts_with(char::is_uppercase)) && !code.is_static(index)
        };
        if !is_method(self.recorded, recorded) || is_method(self.today, today) {
            return Vec::new();
        }
        let is_of_this =
            |&&(file, offset): &&Place| self.today.files[file].source[..offset as usize].ends_with("this.");
        self.texts[1].functions[today as usize].places.iter().filter(is_of_this).copied().collect()
    }

    /// Each mention of a name outside libraries, with the name of what it is read from.
    fn mentions_of(&self, name: &str, of_libraries: &FxHashSet<u32>) -> Vec<(Place, Option<&str>)> {
        let own = self.texts[1].functions.iter().zip(0..).filter(|(_, index)| !of_libraries.contains(index));
        let texts = own.map(|(text, _)| text).chain([&self.texts[1].top]);
        let words = texts.flat_map(|text| text.statements.iter().flatten().zip(&text.places));
        let find = |names: &[String]| names.iter().position(|it| it == name);
        let found = words.filter_map(|(word, place)| Some((word.names(), find(word.names())?, *place)));
        found
            .map(|(names, at, place)| (place, names[..at].last().map(String::as_str).or(self.today.holder_at(place))))
            .collect()
    }

    /// Where code may still call a method that is gone: on what is named like its class.
    fn uses_of_gone_methods(&self, of_libraries: &FxHashSet<u32>) -> Vec<Place> {
        let today = self.today.catalog.functions.iter().zip(&self.origins);
        let new: FxHashSet<&str> = today.filter(|(_, origin)| origin.is_none()).map(|(it, _)| &*it.name).collect();
        let in_library: FxHashSet<u32> = self.libraries.iter().flat_map(|it| it.functions.iter().copied()).collect();
        let gone = (0..self.top()).filter(|index| self.today_index(*index).is_none() && !in_library.contains(index));
        let ids = gone.map(|index| &self.recorded.catalog.functions[index as usize].id);
        let methods = ids.filter_map(|id| id.rsplit_once('.')).filter(|(_, name)| !new.contains(name));
        let still_used = self.texts[1].vocabulary();
        let uses = |(owner, name): (&str, &str)| {
            let mut mentions = self.mentions_of(name, of_libraries);
            let is_owner = |holder: &str| owner.to_lowercase().ends_with(&holder.to_lowercase());
            mentions.retain(|(_, holder)| holder.is_some_and(is_owner));
            mentions.into_iter().map(|(place, _)| place)
        };
        methods.filter(|(_, name)| still_used.contains(name)).flat_map(uses).collect()
    }

    /// Where a rename may have missed the old name. One that is still the more common, or a function's, has other
    /// meanings too, and counts only on what has the new one.
    fn left_behind(&self, old: &str, new: &str, of_libraries: &FxHashSet<u32>) -> Vec<Place> {
        let [left, renamed] = [old, new].map(|name| self.mentions_of(name, of_libraries));
        let holders: FxHashSet<&str> = renamed.iter().filter_map(|(_, holder)| *holder).collect();
        let is_rare = left.len() <= renamed.len()
            && !self.recorded.catalog.functions.iter().any(|it| it.name.rsplit('.').next() == Some(old));
        let is_suspect = |holder: Option<&str>| is_rare || holder.is_some_and(|it| holders.contains(it));
        left.iter().filter(|(_, holder)| is_suspect(*holder)).map(|(place, _)| *place).collect()
    }

    /// Today's functions that have lost all their words, and so have no place.
    pub fn emptied(&self) -> impl Iterator<Item = u32> {
        let emptied = self.pairs().zip(0..).filter(|(pair, _)| {
            pair.is_some_and(|(recorded, today)| today.places.is_empty() && !recorded.places.is_empty())
        });
        emptied.filter_map(|(_, recorded)| self.today_index(recorded))
    }

    /// Each of today's functions that has lost an `if` or a `try` and got nothing in its place, with a word near the loss.
    pub fn lost_conditions(&self) -> Vec<(u32, Option<Place>)> {
        let lost = |(pair, recorded): (Option<(&Text, &Text)>, u32)| {
            let (before, today) = pair.filter(|_| self.of_recorded(recorded) == Edit::Values)?;
            let words = words_before_lost_condition(&before.statements, &today.statements)?;
            Some((self.today_index(recorded)?, today.places.get(words).or(today.places.last()).copied()))
        };
        self.pairs().zip(0..).filter_map(lost).collect()
    }
}

/// None unless today's statements are the recorded ones less some, among them an `if` or a `try`.
fn words_before_lost_condition(recorded: &[Statement], today: &[Statement]) -> Option<usize> {
    let (mut left, mut words, mut found) = (today.iter().peekable(), 0, None);
    for statement in recorded {
        match left.next_if(|next| next.iter().map(unnumbered).eq(statement.iter().map(unnumbered))) {
            Some(kept) => words += kept.len(),
            None if statement.first().is_some_and(opens_guard) => found = found.or(Some(words)),
            None => {}
        }
    }
    found.filter(|_| left.peek().is_none())
}

/// A new local shifts the numbers of all later ones.
fn unnumbered(word: &Word) -> Word {
    if matches!(word, Word::Local(_)) { Word::Local(0) } else { word.clone() }
}

fn differing(recorded: &Text, today: &Text, renames: &BTreeMap<String, String>) -> Vec<Place> {
    let [old, new] =
        [recorded, today].map(|text| text.statements.iter().flat_map(|it| renamed(it, renames)).collect::<Vec<_>>());
    let [before, after] = [&old, &new].map(|words| words.iter().map(unnumbered).collect::<Vec<_>>());
    let mut locals = FxHashMap::default();
    let mut edited = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &before, &after) {
        match operation {
            DiffOp::Equal { .. } => {
                let pairs = operation.old_range().zip(operation.new_range());
                let locals_here = pairs.filter(|(index, _)| matches!(old[*index], Word::Local(_)));
                let is_other =
                    |&(then, now): &(usize, usize)| *locals.entry(&old[then]).or_insert(&new[now]) != &new[now];
                edited.extend(locals_here.filter(is_other).map(|(_, now)| now));
            }
            DiffOp::Delete { new_index, .. } => edited.extend([new_index.saturating_sub(1), new_index]),
            DiffOp::Insert { .. } | DiffOp::Replace { .. } => edited.extend(operation.new_range()),
        }
    }
    edited.into_iter().filter_map(|index| today.places.get(index).copied()).collect()
}
