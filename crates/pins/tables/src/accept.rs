//! Takes today's results as those that the tables expect.

use anyhow::Result;
use tracepin_format::files;
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Failure, Verdict};
use tracepin_suite::Accepted;
use tracepin_suite::scaffold::{Fingerprints, Standing, Summary};

use crate::tables::Tables;
use crate::verify::Verified;

/// Rewrites the chosen rows where they stand, in edited files too. A table whose function is gone or no longer
/// pure is removed if all its rows are chosen.
pub fn accept(
    workspace: &Workspace,
    tables: &Tables,
    verified: &Verified,
    is_chosen: impl Fn(&Failure) -> bool,
) -> Result<Accepted> {
    let (mut fingerprints, mut outcome) = (Fingerprints::load(workspace)?, Accepted::default());
    for file in &tables.files {
        let (mut edits, mut removed) = (Vec::new(), 0);
        for table in &file.tables {
            let failure = |case: &str| verified.report.failures.iter().find(|it| it.case == case && is_chosen(it));
            let chosen: Vec<_> = table.rows.iter().filter_map(|row| Some((row, failure(&row.case)?))).collect();
            let is_removed =
                chosen.len() == table.rows.len() && chosen.iter().all(|(_, it)| it.verdict == Verdict::Inconclusive);
            edits.extend(is_removed.then(|| (table.statement, String::new())));
            removed += usize::from(is_removed);
            for (row, failure) in chosen {
                let today = verified.today.get(&row.case);
                edits.extend(today.map(|today| (row.range, today.clone())));
                let list = if is_removed || today.is_some() { &mut outcome.accepted } else { &mut outcome.refused };
                list.push(failure.clone());
            }
        }
        if !edits.is_empty() {
            store(workspace, &mut fingerprints, &file.path, &file.edited(edits), removed == file.tables.len())?;
        }
    }
    fingerprints.save()?;
    Ok(outcome)
}

fn store(workspace: &Workspace, fingerprints: &mut Fingerprints, path: &str, text: &str, is_bare: bool) -> Result<()> {
    match fingerprints.standing(path) {
        Standing::Untouched if is_bare && text == crate::tables::head(path) => fingerprints.remove(path).map(drop),
        Standing::Untouched => fingerprints.write(path, text, &mut Summary::default()),
        _ => files::write(&workspace.path(path), text),
    }
}
