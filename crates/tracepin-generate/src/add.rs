//! Adds carved cases to tapes that the fixtures already have.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use tracepin_format::fixture::{self, Fixtures, Tape};
use tracepin_format::layout::Workspace;
use tracepin_format::protocol::CarvedCase;

use crate::store::{pack, write_packed};
use crate::test_files;

/// Each comes with an id from [`crate::case_id`], and its owner must have a test file.
pub fn add_cases(
    workspace: &Workspace,
    earlier: &Fixtures,
    cases: Vec<(&Tape, String, CarvedCase)>,
    warnings: &mut Vec<String>,
) -> Result<()> {
    if cases.is_empty() {
        return Ok(());
    }
    warnings.extend(workspace.change("adding cases", || add(workspace, earlier, cases))?);
    Ok(())
}

/// Returns warnings.
fn add(workspace: &Workspace, earlier: &Fixtures, cases: Vec<(&Tape, String, CarvedCase)>) -> Result<Vec<String>> {
    let mut fixtures = earlier.clone();
    let mut by_tape = BTreeMap::<&str, (&Tape, Vec<_>)>::new();
    for (tape, id, carved) in cases {
        by_tape.entry(&tape.name).or_insert((tape, Vec::new())).1.push((id, carved));
    }

    for (tape, cases) in by_tape.into_values() {
        let recording = earlier.manifest.recordings.iter().find(|recording| recording.name == tape.recording);
        let catalog = earlier.catalog(recording.context("a tape has a recording")?)?;
        let indexes: FxHashMap<&str, u32> = catalog.functions.iter().map(|f| f.id.as_str()).zip(0..).collect();
        let mut packed = (earlier.large_cases(tape)?, earlier.reaches(tape)?);
        for (id, carved) in cases {
            let owner = &catalog.functions[catalog.owner(indexes[carved.function.as_str()]) as usize].id;
            let fixture = fixtures.fixtures.iter_mut().find(|fixture| fixture.subject == *owner);
            let fixture = fixture.with_context(|| format!("{owner} has no test file"))?;
            fixture.cases.push(pack(id, carved, &tape.name, &indexes, &mut packed)?);
        }
        write_packed(&earlier.folder, tape, &packed)?;
    }
    for (test, fixture) in fixtures.manifest.tests.iter_mut().zip(&fixtures.fixtures) {
        if std::mem::replace(&mut test.cases, fixture.cases.len()) != test.cases {
            fixture::write_tabbed(&earlier.folder.join(test.fixture_file()), fixture)?;
        }
    }
    test_files::write(workspace, &mut fixtures)
}
