//! The conditions that a rewrite has dropped, where no state went the way that they were there for.

use super::text::Text;
use super::words::Word;
use super::{Edit, Edits};

/// What the line-ups made of the branches of one function.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ways {
    pub taken: usize,
    pub idle: usize,
}

impl Edits<'_> {
    /// Today's functions that have fewer conditions than they had, and fewer idle branches, new helpers included.
    /// `ways` has an entry for each recorded function, and one for each of today's.
    pub fn lost_guards(&self, [recorded, today]: &[Vec<Ways>; 2]) -> Vec<u32> {
        let lost = |index: u32| {
            let (before, function) = (recorded[index as usize], self.today_index(index)?);
            if self.of_recorded(index) < Edit::Form || before.taken == 0 || before.idle == 0 {
                return None;
            }
            let parts = self.with_new_helpers(function);
            let idle: usize = parts.iter().map(|&part| today[part].idle).sum();
            let is_choice = |mark: &str| mark == "if" || mark.starts_with('?');
            let choices: usize = parts.iter().map(|&part| count(&self.texts[1].functions[part], is_choice)).sum();
            let choices_before = count(&self.texts[0].functions[index as usize], is_choice);
            (idle < before.idle && choices < choices_before).then_some(function)
        };
        (0..self.top()).filter_map(lost).collect()
    }

    /// With the new functions that it holds or names, and theirs in turn.
    fn with_new_helpers(&self, function: u32) -> Vec<usize> {
        let functions = &self.today.catalog.functions;
        let mut new: Vec<usize> = (0..functions.len()).filter(|&index| self.origins[index].is_none()).collect();
        let (mut parts, mut next) = (vec![function as usize], 0);
        while let Some(&part) = parts.get(next) {
            let is_helper = |index: &mut usize| {
                let helper = &functions[*index];
                helper.parent == Some(part as u32) || self.names_today(part as u32).any(|name| name == helper.name)
            };
            parts.extend(new.extract_if(.., is_helper));
            next += 1;
        }
        parts
    }
}

fn count(text: &Text, fits: impl Fn(&str) -> bool) -> usize {
    text.statements.iter().flatten().filter(|word| matches!(word, Word::Mark(mark) if fits(mark))).count()
}
