//! What the line-ups of all states have learnt about the new form of the code.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use tracepin_format::protocol::lineup::{Lineup, Move};

use crate::edits::Edits;

#[derive(Debug, Default)]
pub struct Learnt {
    pub moves: Vec<Move>,
    /// The properties that have one new name, as `{recorded: today}`.
    pub renames: BTreeMap<String, String>,
    /// A case that uses one of these names was given its state in a form that today's code does not have.
    pub reshaped: FxHashSet<String>,
    pub other_arguments: FxHashSet<String>,
    pub other_kinds: FxHashSet<String>,
    pub compared: FxHashSet<String>,
    /// The functions of the libraries that are gone or called in another way, by recorded index.
    pub loose: FxHashSet<u32>,
}

impl Learnt {
    pub fn from<'a>(edits: &Edits, lineups: impl Iterator<Item = &'a Lineup>) -> Self {
        let mut learnt = Self::default();
        let mut loose = BTreeSet::<usize>::new();
        for lineup in lineups {
            lineup.moves.iter().for_each(|found| learnt.add_move(found));
            learnt.reshaped.extend(lineup.reshaped.iter().map(|name| name.0.clone()));
            learnt.other_arguments.extend(lineup.other_arguments.iter().cloned());
            learnt.other_kinds.extend(lineup.other_kinds.iter().cloned());
            learnt.compared.extend(lineup.compared.iter().cloned());
            loose.extend(&lineup.loose_libraries);
        }
        // A dropped write may leave `undefined` for `null`, and that is no new form.
        let touched = edits.touched();
        learnt.reshaped.retain(|name| touched.contains(name.as_str()));
        learnt.loose.extend(loose.into_iter().flat_map(|index| &edits.libraries[index].functions));
        learnt.take_renames(edits);
        learnt
    }

    fn add_move(&mut self, found: &Move) {
        match self.moves.iter_mut().find(|known| (&known.recorded, &known.today) == (&found.recorded, &found.today)) {
            Some(known) => {
                known.agreed += found.agreed;
                known.is_rename &= found.is_rename;
            }
            None => self.moves.push(found.clone()),
        }
    }

    /// A case is run with one new name for a property on every object. That is exact only if no other object has either.
    fn take_renames(&mut self, edits: &Edits) {
        let [recorded, today] = edits.vocabularies();
        for found in self.moves.iter().filter(|found| found.is_rename) {
            let (from, to) = (&found.recorded, &found.today);
            let shares = |other: &&Move| other.recorded == *from || other.today == *to;
            let is_alone = self.moves.iter().filter(shares).count() == 1;
            if is_alone {
                self.renames.insert(from.clone(), to.clone());
            }
            if !is_alone || today.contains(from.as_str()) || recorded.contains(to.as_str()) {
                self.reshaped.extend([from.clone(), to.clone()]);
            }
        }
    }
}

/// The pairs of functions on which the line-ups agree, each as a recorded index and today's.
pub fn pairs<'a>(lineups: impl Iterator<Item = &'a Lineup>) -> Vec<(u32, u32)> {
    let all: BTreeSet<(u32, u32)> = lineups.flat_map(|lineup| &lineup.pairs).copied().collect();
    let is_alone =
        |&&(gone, made): &&(u32, u32)| all.iter().filter(|pair| pair.0 == gone || pair.1 == made).count() == 1;
    all.iter().filter(is_alone).copied().collect()
}
