//! Accepts the rows of pure functions' tables.

use anyhow::{Result, bail};
use tracepin_format::report::{Failure, Verdict};
use tracepin_suite::drift;

use super::{Acceptance, no_terminal};
use crate::terminal::count;
use crate::{prompt, tables};

impl Acceptance<'_> {
    /// `ids` name rows or test files.
    pub(super) fn rows(&mut self, ids: &[String]) -> Result<()> {
        let (args, workspace, existing) = (self.args, self.workspace, self.tables);
        tables::refresh(workspace)?;
        let verified = tracepin_tables::verify(workspace, &tables::load(workspace, &[], existing)?, existing)?;
        if let Some(cause) = &verified.report.load_error {
            bail!("there is nothing to accept while the code does not load: {cause}");
        }
        tables::check_names(ids, &verified.report)?;
        let failures = &verified.report.failures;
        let functions = if args.is_chosen() { args.functions.clone() } else { review(failures)? };
        // A table is removed only if it is asked for by name.
        let is_chosen = |failure: &Failure| {
            args.all && failure.verdict == Verdict::Failed
                || functions.contains(&failure.function)
                || ids.iter().any(|id| tables::names(id, &failure.case))
        };
        let left = failures.iter().filter(|failure| !is_chosen(failure)).count();
        if left < failures.len() {
            self.reason()?;
            let outcome = tracepin_tables::accept(workspace, existing, &verified, is_chosen)?;
            self.note(&outcome.accepted.iter().collect::<Vec<_>>());
            if let Some(first) = outcome.refused.first() {
                eprint!("{}", drift::block(first));
                let rows = count(outcome.refused.len(), "row");
                eprintln!("Left {rows} with no result that a literal can hold. Mend the code, or delete such rows.");
            }
            self.output.refused.extend(outcome.refused);
        }
        if left > 0 {
            eprintln!("Still red: {}, which `tracepin verify-pure` shows.", count(left, "other row"));
        }
        Ok(())
    }
}

/// Asks about each function that has a failed row.
fn review(failures: &[Failure]) -> Result<Vec<String>> {
    let groups = || failures.chunk_by(|a, b| a.function == b.function).filter(|it| it[0].verdict == Verdict::Failed);
    if !prompt::is_possible() && groups().next().is_some() {
        return Err(no_terminal(groups().map(|rows| format!("--function={}", drift::word(&rows[0].function)))));
    }
    let mut chosen = Vec::new();
    for rows in groups() {
        eprint!("{}", drift::block(&rows[0]));
        match prompt::choose(&format!("{}: [a]ccept, [s]kip, [q]uit?", count(rows.len(), "row")), "asq")? {
            'a' => chosen.push(rows[0].function.clone()),
            's' => {}
            _ => break,
        }
    }
    Ok(chosen)
}
