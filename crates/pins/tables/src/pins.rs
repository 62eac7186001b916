//! The tables of a workspace, as a kind of pin.

use anyhow::{Result, bail};
use tracepin_app::refresh;
use tracepin_format::files;
use tracepin_format::fixture::Manifest;
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Failure, Report, Verdict};
use tracepin_format::shard::Shard;
use tracepin_suite::cache::{self, Fresh};
use tracepin_suite::git::Edit;
use tracepin_suite::inputs::{Inputs, Start};
use tracepin_suite::{Accepted, Checked, Pins, Request, Target, is_named, ledger};

use crate::tables::{Tables, rows_in};
use crate::verify::{Verified, verify};
use crate::{accept, today};

pub struct TablePins<'a>(pub &'a Workspace);

struct Run<'a> {
    workspace: &'a Workspace,
    tables: Tables,
    verified: Verified,
    started: Start,
    inputs: Inputs,
}

impl TablePins<'_> {
    /// The report of `verify-pure` on these rows or test files, or with none on all.
    pub fn report(&self, ids: &[String], is_cached: bool) -> Result<Report> {
        let fresh = || {
            let Run { started, inputs, verified, .. } = self.run(Shard::WHOLE)?;
            ledger::verdicts(self.0, "verify-pure", &verified.report);
            Ok(Fresh { started, inputs, report: verified.report })
        };
        let report = if is_cached { self.cached(fresh)? } else { fresh()?.report };
        if let Some(id) = ids.iter().find(|id| !report.cases.iter().any(|row| is_named(id, &row.case))) {
            bail!(
                "no table has the row {id}\nhelp: name a test file from the workspace, as tests/pure/<name>.test.mjs:<line>"
            );
        }
        Ok(report.narrow(|_, case| ids.is_empty() || ids.iter().any(|id| is_named(id, case))))
    }

    fn cached(&self, fresh: impl FnOnce() -> Result<Fresh>) -> Result<Report> {
        if !cache::serves_a_runner() {
            let _turn = cache::lock(self.0)?;
            today::refresh(self.0)?;
        }
        if Manifest::exists(self.0) {
            refresh::fetch_from_running_server(self.0)?;
        }
        // A test file that is new has no say in the inputs of the last run.
        let name = format!("pure-{:.12}", files::digest(Tables::candidates(self.0)?.join("\n")));
        cache::shared(self.0, &name, None, fresh)
    }

    fn run(&self, shard: Shard) -> Result<Run<'_>> {
        let workspace = self.0;
        let is_built = today::refresh(workspace)?;
        let started = Start::now(workspace, &Inputs::default());
        let all = Tables::load(workspace)?;
        if all.is_empty() {
            bail!(
                "there are no tables in tests/pure\nhelp: run `tracepin stub-pure --bundle=<path>` on the unchanged code"
            );
        }
        let code = today::load(workspace, &[], &all)?;
        let tables = Tables { files: shard.select(all.files, |file| file.tables.len() as u64) };
        let verified = verify(workspace, &code, &tables)?;
        let inputs = match code {
            Ok(code) if !is_built && verified.report.inconclusive == 0 => Inputs::default().with(code.files()),
            _ => Inputs::whole_workspace(),
        };
        let inputs = inputs.with(Tables::candidates(workspace)?).with(tables.named());
        Ok(Run { workspace, tables, verified, started, inputs })
    }
}

impl Pins for TablePins<'_> {
    fn kind(&self) -> &'static str {
        "tables"
    }

    fn is_empty(&self) -> Result<bool> {
        Ok(Tables::load(self.0)?.is_empty())
    }

    fn has(&self, target: Target) -> Result<bool> {
        let tables = Tables::load(self.0)?;
        Ok(match target {
            Target::Case(id) => tables.paths().any(|path| is_named(path, id.trim_start_matches("./"))),
            Target::Function(id) => tables.has_function(id),
        })
    }

    fn verify(&self, request: &Request) -> Result<Box<dyn Checked + '_>> {
        Ok(Box::new(self.run(request.shard)?))
    }

    /// A table may name another function or file, and be formatted anew. Its rows must stay.
    fn is_weakened_by(&self, edit: &Edit) -> bool {
        if !edit.file.starts_with("tests/") {
            return false;
        }
        let (before, after) = edit.sides(|bytes| rows_in(&edit.file, &String::from_utf8_lossy(bytes)));
        let after = after.unwrap_or_default();
        before.iter().flatten().any(|row| !after.contains(row))
    }
}

impl Checked for Run<'_> {
    fn report(&self) -> &Report {
        &self.verified.report
    }

    /// A table is removed only if it is asked for by name.
    fn of_all(&self) -> Vec<&Failure> {
        self.report().failures.iter().filter(|failure| failure.verdict == Verdict::Failed).collect()
    }

    fn accept(&self, chosen: &[&Failure], _reason: &str) -> Result<Accepted> {
        let is_chosen = |failure: &Failure| chosen.iter().any(|other| other.case == failure.case);
        let mut outcome = accept::accept(self.workspace, &self.tables, &self.verified, is_chosen)?;
        for refused in &mut outcome.refused {
            refused.advice.help.push("no literal can hold its result; mend the code, or delete the row".into());
        }
        Ok(outcome)
    }
}
