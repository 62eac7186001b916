//! The same program with other hooks.

use anyhow::Result;
use rayon::prelude::*;
use tracepin_instrument::Watch;
use tracepin_instrument::syntax::{Insertion, for_node_with};

use super::{FileGoal, Program, ProgramFile};

impl Program {
    /// Its catalog and its tables stay as they are, so a map made for the one fits the other.
    pub fn hooked_again(
        &self,
        watches: &[Watch],
        insertions: impl Fn(&ProgramFile) -> Vec<Insertion> + Sync,
    ) -> Result<Program> {
        let mut program = Program { watches: watches.to_vec(), ..self.clone() };
        program.files.par_iter_mut().enumerate().try_for_each(|(index, file)| {
            let insertions = insertions(file);
            if file.goal != FileGoal::Json && !(insertions.is_empty() && watches == self.watches) {
                file.code =
                    for_node_with(&file.source, &file.name, file.goal.into(), index, watches, &insertions)?.code;
            }
            anyhow::Ok(())
        })?;
        Ok(program)
    }
}
