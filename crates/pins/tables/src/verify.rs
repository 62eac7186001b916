//! Runs the tables against today's code.

use std::collections::BTreeMap;

use anyhow::Result;
use tracepin_format::config::Config;
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Advice, CaseVerdict, Failure, Report, Verdict, add_hits};

use crate::analysis::Analysis;
use crate::code::Code;
use crate::jobs::{self, Checked, CheckedRow, Job};
use crate::tables::{Table, Tables};

pub struct Verified {
    /// A case is a row. Its `state` is its test file.
    pub report: Report,
    /// For each failed case, the row that would pass.
    pub(crate) today: BTreeMap<String, String>,
}

/// `code` may be the reason why today's code does not load.
pub fn verify(workspace: &Workspace, code: &Result<Code, String>, tables: &Tables) -> Result<Verified> {
    match code {
        Ok(code) => run(workspace, code, &code.analyse()?, tables),
        Err(cause) => {
            let mut verified = gather(workspace, tables, |table| (Verdict::Failed, None, alike(table, cause)));
            verified.report.load_error = Some(cause.clone());
            Ok(verified)
        }
    }
}

pub(crate) fn run(workspace: &Workspace, code: &Code, analysis: &Analysis, tables: &Tables) -> Result<Verified> {
    let tolerance = &Config::load(workspace)?.tolerance;
    let jobs = tables.all().filter_map(|(file, table)| {
        let code = analysis.slice(code.find(&table.file, &table.name)?)?.code;
        Some(Job::Rows { code, rows: file.rows(table), tolerance })
    });
    let mut answers = jobs::run::<Checked>(&jobs.collect::<Vec<_>>())?.into_iter();
    let mut tolerated = BTreeMap::new();
    let mut leniencies = BTreeMap::new();
    let mut verified = gather(workspace, tables, |table| {
        let Some(function) = code.find(&table.file, &table.name) else {
            return (Verdict::Inconclusive, None, alike(table, &format!("it is not found in {}", table.file)));
        };
        let found = code.function(function);
        let location = Some(format!("{}:{}", found.file, found.loc.start.line));
        if let Some(reason) = analysis.reason(function) {
            return (
                Verdict::Inconclusive,
                location,
                alike(table, &format!("it is no longer pure: it {}", reason.text)),
            );
        }
        match answers.next().expect("a pure function has a job") {
            Ok(checked) => {
                add_hits(&mut tolerated, &checked.tolerated);
                add_hits(&mut leniencies, &checked.leniencies);
                (Verdict::Failed, location, checked.rows)
            }
            Err(fault) => (Verdict::Failed, location, alike(table, &fault.to_string())),
        }
    });
    verified.report.tolerated = tolerated;
    verified.report.leniencies = leniencies;
    Ok(verified)
}

fn alike(table: &Table, message: &str) -> Vec<CheckedRow> {
    vec![CheckedRow { message: Some(message.into()), ..CheckedRow::default() }; table.rows.len()]
}

/// `judge` gives the verdict of the rows that do not pass, the function's place, and each row's result.
fn gather(
    workspace: &Workspace,
    tables: &Tables,
    mut judge: impl FnMut(&Table) -> (Verdict, Option<String>, Vec<CheckedRow>),
) -> Verified {
    let (mut cases, mut failures, mut rows_today) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (file, table) in tables.all() {
        let (verdict, location, rows) = judge(table);
        for (row, CheckedRow { args, message, differences, today }) in table.rows.iter().zip(rows) {
            let (function, case) = (table.name.clone(), row.case.clone());
            let verdict = if message.is_some() { verdict } else { Verdict::Passed };
            cases.push(CaseVerdict { function: function.clone(), case: case.clone(), verdict });
            rows_today.extend(today.map(|today| (case.clone(), today)));
            failures.extend(message.map(|message| Failure {
                call: args.map(|args| format!("{function}({})", &args[1..args.len() - 1])),
                function,
                case,
                verdict,
                message,
                state: file.path.clone(),
                location: location.clone(),
                difference: differences.first().map(Into::into),
                advice: advice(workspace, table, verdict, location.is_some()),
                ..Failure::default()
            }));
        }
    }
    Verified { report: Report::new(cases, failures), today: rows_today }
}

fn advice(workspace: &Workspace, table: &Table, verdict: Verdict, is_found: bool) -> Advice {
    let accept = workspace.command("accept", &[&format!("--function={}", table.name)]);
    let mut advice = Advice { if_intended: vec![accept], ..Advice::default() };
    if verdict != Verdict::Failed {
        advice.help.extend((!is_found).then(|| "if it moved, correct `name` and `file` in its table".into()));
        advice.help.push("accepting it drops its table".into());
    }
    advice
}
