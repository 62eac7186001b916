//! Guesses at renames, from statements that differ in nothing but their names. Only values can confirm one.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::text::{Statement, Text};
use super::words::Word;

/// For each recorded name, how often each of today's stands in its place. `a.b` is a property of a property.
#[derive(Debug, Default)]
pub struct Votes(pub BTreeMap<String, BTreeMap<String, u32>>);

impl Votes {
    pub fn add(&mut self, recorded: &[String], today: &[String]) {
        let before = recorded.iter().zip(today).take_while(|(a, b)| a == b).count();
        let (recorded, today) = (&recorded[before..], &today[before..]);
        let after = recorded.iter().rev().zip(today.iter().rev()).take_while(|(a, b)| a == b).count();
        let (recorded, today) = (&recorded[..recorded.len() - after], &today[..today.len() - after]);
        if recorded.len() == today.len() {
            for (a, b) in recorded.iter().zip(today).filter(|(a, b)| a != b) {
                self.count(a.clone(), b.clone());
            }
        } else if !recorded.is_empty() && !today.is_empty() {
            self.count(recorded.join("."), today.join("."));
        }
    }

    /// Of two versions of one function.
    pub fn add_texts(&mut self, recorded: &Text, today: &Text) {
        for change in
            capture_diff_slices(Algorithm::Patience, &hashes(&recorded.statements), &hashes(&today.statements))
        {
            if let DiffOp::Replace { .. } = change {
                self.add_runs(&recorded.statements[change.old_range()], &today.statements[change.new_range()]);
            }
        }
    }

    fn add_runs(&mut self, recorded: &[Statement], today: &[Statement]) {
        let outlines = |statements: &[Statement]| hashes(&statements.iter().map(outline).collect::<Vec<_>>());
        for run in capture_diff_slices(Algorithm::Patience, &outlines(recorded), &outlines(today)) {
            if let DiffOp::Equal { .. } = run {
                for (a, b) in recorded[run.old_range()].iter().zip(&today[run.new_range()]) {
                    named(a).zip(named(b)).for_each(|(a, b)| self.add(a, b));
                }
            }
        }
    }

    fn count(&mut self, recorded: String, today: String) {
        *self.0.entry(recorded).or_default().entry(today).or_default() += 1;
    }
}

fn hashes<T: std::hash::Hash>(items: &[T]) -> Vec<u64> {
    items.iter().map(|item| std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, item)).collect()
}

fn named(statement: &Statement) -> impl Iterator<Item = &[String]> {
    statement.iter().map(Word::names).filter(|names| !names.is_empty())
}

/// With a blank for each name. Locals are left out, since `self.count` is `this.count`.
fn outline(statement: &Statement) -> Vec<Option<&Word>> {
    let words = statement.iter().filter(|word| !matches!(word, Word::Local(_)));
    words.map(|word| word.names().is_empty().then_some(word)).collect()
}
