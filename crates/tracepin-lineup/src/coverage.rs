//! What of today's code the line-ups have run.

use std::collections::{BTreeMap, BTreeSet};

use tracepin_app::program::Program;
use tracepin_format::catalog::Position;
use tracepin_format::files;

use crate::comparison::Comparison;
use crate::edits::Ways;
use crate::version::Version;

/// A function by its file and its start, since the replay's program numbers it otherwise.
type Start = (String, Position);

#[derive(Default)]
pub struct Coverage {
    pub functions: BTreeSet<Start>,
    /// By the digest of each file, in its own numbers.
    pub branches: BTreeMap<String, BTreeSet<usize>>,
    /// The rewritten functions that have lost a condition which no state needed, or stand for code that none ran.
    pub half_tried: BTreeSet<Start>,
}

impl Coverage {
    pub(crate) fn add(&mut self, comparison: &Comparison, recorded: &Version, Version { program, .. }: &Version) {
        let lineups = || comparison.all_lineups().filter(|lineup| lineup.stopped.is_none());
        if lineups().next().is_none() {
            return;
        }
        let start = |index: u32| {
            let function = &program.catalog.functions[index as usize];
            (function.file.clone(), function.loc.start)
        };
        self.functions.extend(lineups().flat_map(|lineup| &lineup.ran).copied().map(start));

        let [taken_before, taken]: [BTreeSet<usize>; 2] =
            [0, 1].map(|side| lineups().flat_map(|lineup| &lineup.branches[side]).copied().collect());
        let lost = comparison.edits.lost_guards(&[ways(&recorded.program, &taken_before), ways(program, &taken)]);
        let heirs = lineups().flat_map(|lineup| &lineup.heirs).copied();
        self.half_tried.extend(lost.into_iter().chain(heirs).map(start));
        let mut first = 0;
        for file in &program.files {
            let end = first + file.tables.branches.len();
            let own = taken.range(first..end).map(|branch| branch - first);
            self.branches.entry(files::digest(&file.source)).or_default().extend(own);
            first = end;
        }
    }
}

/// For each function. `taken` is in program-wide numbers.
fn ways(program: &Program, taken: &BTreeSet<usize>) -> Vec<Ways> {
    let mut ways = vec![Ways::default(); program.catalog.functions.len()];
    let holders = program.files.iter().flat_map(|file| file.tables.branches.iter().map(move |&holder| (file, holder)));
    for (branch, (file, holder)) in holders.enumerate() {
        let Ok(holder) = u32::try_from(holder) else { continue };
        let ways = &mut ways[(file.first_function + holder) as usize];
        if taken.contains(&branch) { ways.taken += 1 } else { ways.idle += 1 }
    }
    ways
}
