//! The conditions that a rewrite has dropped, where no state went the way that they were there for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::Word;
use super::{Edit, Edits};

/// What the line-ups made of the branches of one function.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ways {
    pub taken: usize,
    pub idle: usize,
}

pub(super) fn opens_guard(word: &Word) -> bool {
    matches!(word, Word::Mark(mark) if mark == "if" || mark == "try")
}

impl Edits<'_> {
    /// Today's functions that have fewer conditions than they had, and fewer idle branches.
    /// `ways` has an entry for each recorded function, and one for each of today's.
    pub fn lost_guards(&self, ways: &[Vec<Ways>; 2]) -> Vec<u32> {
        let lost = |index: u32| {
            let function = match self.today_index(index) {
                Some(function) => (self.of_recorded(index) >= Edit::Form).then_some(function)?,
                None => self.namesake(index)?,
            };
            let (before, today) = (self.with_own_helpers(0, index), self.with_own_helpers(1, function));
            // What never ran is listed as a whole.
            let before: Vec<usize> = before.into_iter().filter(|&part| ways[0][part].taken > 0).collect();
            let idle = |side: usize, parts: &[usize]| parts.iter().map(|&part| ways[side][part].idle).sum::<usize>();
            let has_fewer = idle(1, &today) < idle(0, &before) && self.choices(1, &today) < self.choices(0, &before);
            has_fewer.then_some(function)
        };
        (0..self.top()).filter_map(lost).collect()
    }

    /// Today's functions that chose from a table of functions which has become one of data, though some never ran.
    pub fn lost_tables(&self, tested: &FxHashSet<&str>) -> Vec<u32> {
        let mut tables = FxHashMap::<_, Vec<_>>::default();
        let functions = self.recorded.catalog.functions.iter().zip(0..);
        for (function, _) in functions.filter(|(_, index)| self.today_index(*index).is_none()) {
            let table = function.id.rsplit_once('.').and_then(|(owner, _)| owner.rsplit(['.', '>']).next());
            table.inspect(|table| tables.entry(*table).or_default().push(tested.contains(&*function.id)));
        }
        tables.retain(|_, have_run| have_run.contains(&true) && have_run.contains(&false));
        let chooses =
            |index: &u32| tables.keys().any(|it| self.recorded.own_source(*index).contains(&format!("{it}[")));
        let edited = (0..self.top()).filter(|index| self.of_recorded(*index) >= Edit::Form);
        edited.filter(chooses).filter_map(|index| self.today_index(index)).collect()
    }

    /// For a function that is matched with none, the only new one of its name: it may have become a method.
    fn namesake(&self, recorded: u32) -> Option<u32> {
        let name = &self.recorded.catalog.functions[recorded as usize].name;
        let today = self.today.catalog.functions.iter().zip(&self.origins).zip(0..);
        let mut found = today.filter(|((function, origin), _)| origin.is_none() && function.name == *name);
        found.next().filter(|_| found.next().is_none()).map(|(_, index)| index)
    }

    /// A function of one side, with those that only this side has and that it holds or names, and theirs in turn.
    fn with_own_helpers(&self, side: usize, function: u32) -> Vec<usize> {
        let functions = &[self.recorded, self.today][side].catalog.functions;
        let is_own = |&index: &usize| match side {
            0 => self.map.functions[index].is_none(),
            _ => self.origins[index].is_none(),
        };
        let mut own: Vec<usize> = (0..functions.len()).filter(is_own).filter(|&it| it != function as usize).collect();
        let (mut parts, mut next) = (vec![function as usize], 0);
        while let Some(&part) = parts.get(next) {
            let names: FxHashSet<&str> = self.texts[side].functions[part].names().collect();
            let is_helper = |index: &mut usize| {
                functions[*index].parent == Some(part as u32) || names.contains(functions[*index].name.as_str())
            };
            parts.extend(own.extract_if(.., is_helper));
            next += 1;
        }
        parts
    }

    /// How many `if`, `try`, `?` and `??` these functions have.
    fn choices(&self, side: usize, functions: &[usize]) -> usize {
        let words = functions.iter().flat_map(|&index| self.texts[side].functions[index].statements.iter().flatten());
        words.filter(|word| opens_guard(word) || matches!(word, Word::Mark(mark) if mark.starts_with('?'))).count()
    }
}
