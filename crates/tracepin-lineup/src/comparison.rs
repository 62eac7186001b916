//! One recorded version of the code beside today's: the edits, the line-ups, and the ruling on each of its tests.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashMap;
use tracepin_app::subject::{self, Places};
use tracepin_format::finding::{Difference, DifferenceKind};
use tracepin_format::fixture::Place;
use tracepin_format::protocol::lineup::Lineup;
use tracepin_match::{Given, match_catalogs};
use tracepin_node::{Pool, Progress};
use tracepin_replay::suite::Kind;

use crate::author::most_often_odd;
use crate::edits::{Code, Edit, Edits};
use crate::fit::Contact;
use crate::hints::hints;
use crate::learnt::{self, Learnt};
use crate::lined::{Lineups, Pair};
use crate::rulings::Tests;

pub struct Comparison<'a> {
    pub edits: Edits<'a>,
    pub learnt: Learnt,
    /// The function under which effects most often have other arguments.
    pub oddest: Option<u32>,
    lineups: Lineups,
    /// The functions that only the line-up could match, each as a recorded index and today's.
    paired: Vec<(u32, u32)>,
    /// By recorded id.
    indexes: FxHashMap<&'a str, u32>,
}

/// What the user and the replay have said.
pub struct Known<'a> {
    pub places: &'a Places,
    pub renames: &'a BTreeMap<String, String>,
    /// The functions with a case that did not pass.
    pub watched: Vec<&'a str>,
    /// Those with any case.
    pub tested: Vec<&'a str>,
}

impl<'a> Comparison<'a> {
    pub fn run(
        pair: &Pair,
        codes: &'a [Code<'a>; 2],
        known: &Known,
        pool: &mut Pool,
        progress: Progress,
    ) -> Result<Self> {
        let [recorded, today] = codes;
        let mut line_up = |given: &Given| {
            let edits = Edits::of(recorded, today, match_catalogs(recorded.catalog, today.catalog, given))?;
            let lineups = pair.line_up(&edits.map, &hints(&edits, known), pool, progress)?;
            anyhow::Ok((edits, lineups))
        };
        let mut given = subject::given(recorded.catalog, today.catalog, known.places);
        let (mut edits, mut lineups) = line_up(&given)?;
        let paired = learnt::pairs(lineups.values().flatten());
        if !paired.is_empty() {
            given.functions.extend(&paired);
            (edits, lineups) = line_up(&given)?;
        }
        let learnt = Learnt::from(&edits, lineups.values().flatten());
        edits.take_renames(&learnt.renames);
        let indexes = recorded.catalog.functions.iter().map(|function| function.id.as_str()).zip(0..).collect();
        let oddest = most_often_odd(lineups.values().flatten());
        Ok(Self { edits, learnt, oddest, lineups, paired, indexes })
    }

    /// None for a state of another version.
    pub fn lineups(&self, state: &str) -> Option<&[Lineup]> {
        self.lineups.get(state).map(Vec::as_slice)
    }

    pub fn all_lineups(&self) -> impl Iterator<Item = &Lineup> {
        self.lineups.values().flatten()
    }

    /// What a recorded id is in today's catalog.
    pub fn today_index(&self, id: &str) -> Option<u32> {
        self.edits.today_index(*self.indexes.get(id)?)
    }

    /// Where the functions are that only the line-up could match.
    pub fn places(&self) -> Vec<(String, Place)> {
        let place = |&(recorded, today): &(u32, u32)| {
            let today = &self.edits.today.catalog.functions[today as usize];
            let place = Place { file: today.file.clone(), name: today.bundled_id().to_owned() };
            (self.edits.recorded.catalog.functions[recorded as usize].id.clone(), place)
        };
        self.paired.iter().map(place).collect()
    }

    pub fn contact(&self, tests: &Tests, index: usize) -> Contact {
        let (entry, Some(answer)) = (&tests.entries[index], &tests.answers[index]) else { return Contact::default() };
        let Self { edits, learnt, .. } = self;
        let own = self.indexes.get(entry.function()).copied();
        let entered = || tests.entered(index).flatten().filter_map(|id| self.indexes.get(id).copied()).chain(own);
        let edit = |function: u32| edits.today_index(function).map_or(Edit::None, |today| edits.of_today(today));
        let any_new_form = edits.has_new_form();
        let runs_new_form = tests.entered(index).any(|id| id.is_none()) || entered().any(|it| edit(it) >= Edit::Form);
        let uses_reshaped = entered().any(|it| edits.names_of(it).any(|name| learnt.reshaped.contains(name)));
        let is_called_otherwise = own.is_some_and(|own| match edit(own) {
            Edit::Signature => true,
            Edit::Form => learnt.other_arguments.contains(entry.function()),
            _ => false,
        });
        let is_stale = match entry.case() {
            // The tape has the state's `snapshot` and `waitUntil` with the old name. Scenes come from today's.
            None if matches!(entry.kind, Kind::State) && (edits.has_renamed_global() || !learnt.renames.is_empty()) => {
                true
            }
            // The line-up compares all that a boot and a state replay do.
            None => {
                let differences = &answer.differences;
                let follows_edits = !differences.is_empty() && differences.iter().all(|it| self.follows_from_edits(it));
                runs_new_form || uses_reshaped || edits.of_recorded(edits.top()) >= Edit::Form || follows_edits
            }
            Some(_) => {
                is_called_otherwise
                    || any_new_form && (uses_reshaped || answer.reads_boot)
                    || runs_new_form && entered().any(|function| learnt.loose.contains(&function))
            }
        };
        let takes_other_kinds = |own| edit(own) == Edit::Signature || learnt.other_kinds.contains(entry.function());
        let has_old_shape = is_stale && (uses_reshaped || own.is_some_and(takes_other_kinds));
        let is_edited = |function: u32| edits.today_index(function).is_none() || edit(function) != Edit::None;
        let runs_edit = own.is_none() || runs_new_form || entered().any(is_edited);
        Contact { runs_new_form, runs_edit, any_new_form, has_old_shape, is_stale: is_stale || answer.load }
    }

    /// Whether a boot differs only in form: a method that code calls by name has moved, a variable starts as the
    /// other nothing, or a text names a method by its new name.
    fn follows_from_edits(&self, Difference { kind, recorded, replayed, key, .. }: &Difference) -> bool {
        let name = key.as_ref().and_then(|key| key.0.rsplit(['.', ':']).next()).unwrap_or_default();
        let is_nothing = |value: &str| value == "null" || value == "undefined";
        match kind {
            DifferenceKind::KeyRemoved => {
                recorded.0.strip_prefix("function ").is_some_and(|id| self.edits.is_called_by_name(id, name))
            }
            DifferenceKind::OtherKind => is_nothing(&recorded.0) && is_nothing(&replayed.0),
            DifferenceKind::Primitive => {
                let new_name = self.learnt.renames.get(recorded.0.trim_matches('"'));
                new_name.is_some_and(|name| name == replayed.0.trim_matches('"'))
            }
            _ => false,
        }
    }
}
