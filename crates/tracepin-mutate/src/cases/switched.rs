//! Today's code with a switch for each mutant.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use tracepin_app::candidate::Candidate;
use tracepin_instrument::Watch;

use crate::subject::Subject;
use crate::switches;

/// Writes it for the workers.
pub fn write_switched(
    candidate: &Candidate,
    subject: &Subject,
    watches: &[Watch],
    parent: &Utf8Path,
) -> Result<Utf8PathBuf> {
    let program = candidate.program.hooked_again(watches, |file| {
        let place = subject.files.iter().position(|source| source.name == file.name);
        let own = subject.mutants.iter().enumerate().filter(|(_, planted)| Some(planted.file) == place);
        switches::insertions(&file.source, &Vec::from_iter(own.map(|(number, planted)| (number, &planted.running))))
    })?;
    let folder = parent.join(format!("{}-{watches:?}", candidate.recording.name));
    let (functions, variables) = candidate.recorded_ids();
    program.write(&folder, &functions, &variables, &candidate.recording.properties)
}
