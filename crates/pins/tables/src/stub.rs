//! Classifies the functions, and writes or extends the tables of the pure ones. It never changes a row.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;
use tracepin_app::subject::{bare, symbol};
use tracepin_format::catalog::Loc;
use tracepin_format::layout::Workspace;
use tracepin_format::report::Report;
use tracepin_suite::harness::write_support;
use tracepin_suite::names::Names;
use tracepin_suite::scaffold::{Fingerprints, Selection, Standing, Summary};

use crate::analysis::Analysis;
use crate::calls::{self, Calls};
use crate::code::Code;
use crate::jobs::{self, Chosen, Job};
use crate::reason::Kind;
use crate::tables::{self, FOLDER, Table, TableFile, Tables};

#[derive(Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stubbed {
    pub pure_function_count: usize,
    /// The rows of the tables that this run wrote or kept.
    pub test_count: usize,
    #[serde(flatten)]
    pub summary: Summary,
    /// The files whose tables today's code fails. They are left as they are.
    pub drifted: Vec<String>,
    pub functions: Vec<FunctionReport>,
    #[serde(skip)]
    pub drift: Option<Report>,
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct FunctionReport {
    pub id: String,
    pub file: String,
    pub loc: Loc,
    pub pure: bool,
    pub kind: Option<Kind>,
    /// Why it is not pure, or why a pure one has no tests.
    pub reason: Option<String>,
    pub tests: usize,
}

/// For each pure function: its rows, or why it has none.
pub(crate) type Rows = BTreeMap<u32, Result<Vec<String>, String>>;

/// Runs the recorded calls, which may show a function to be impure, and chooses rows for the functions in `wanted`.
/// That has the rows which each keeps.
pub(crate) fn choose(
    analysis: &mut Analysis,
    calls: &Calls,
    wanted: &BTreeMap<u32, Vec<&str>>,
    explores: bool,
) -> Result<Rows> {
    let functions: Vec<u32> = analysis.functions().collect();
    let of = |function: &u32| calls.get(function).map_or(&[][..], Vec::as_slice);
    analysis.convict(functions.iter().filter_map(|it| Some((*it, of(it).iter().find_map(|call| call.impurity())?))));
    let job = |function: &u32| {
        let kept = wanted.get(function).cloned();
        let explores = explores && kept.is_some();
        let (kept, slice) = (kept.or_else(|| calls.get(function).map(|_| Vec::new()))?, analysis.slice(*function)?);
        Some((*function, Job::Table { slice, kept, calls: of(function), explores }))
    };
    let (functions, jobs): (Vec<_>, Vec<_>) = functions.iter().filter_map(job).unzip();
    let (mut rows, mut shown) = (Rows::new(), Vec::new());
    for (function, answer) in functions.into_iter().zip(jobs::run::<Chosen>(&jobs)?) {
        match answer {
            Ok(Chosen { contradiction: Some(text), .. }) => shown.push((function, text.0)),
            Ok(Chosen { rows: found, .. }) => {
                let none = || "no input gives a result that a literal can hold".to_string();
                rows.insert(function, Some(found).filter(|found| !found.is_empty()).ok_or_else(none));
            }
            Err(fault) => drop(rows.insert(function, Err(fault.to_string().lines().take(1).collect()))),
        }
    }
    analysis.convict(shown);
    rows.retain(|function, _| wanted.contains_key(function) && analysis.reason(*function).is_none());
    Ok(rows)
}

impl Stubbed {
    pub(crate) fn new(code: &Code, analysis: &Analysis, functions: &[u32], rows: &Rows, summary: Summary) -> Self {
        let report = |&index: &u32| {
            let (function, reason, rows) = (code.function(index), analysis.reason(index), rows.get(&index));
            FunctionReport {
                id: function.id.clone(),
                file: function.file.clone(),
                loc: function.loc,
                pure: reason.is_none(),
                kind: reason.as_ref().map(|reason| reason.kind),
                reason: reason.map(|reason| reason.text).or_else(|| rows?.clone().err()),
                tests: rows.and_then(|rows| rows.as_ref().ok()).map_or(0, Vec::len),
            }
        };
        let functions: Vec<FunctionReport> = functions.iter().map(report).collect();
        Self {
            pure_function_count: functions.iter().filter(|function| function.pure).count(),
            test_count: functions.iter().map(|function| function.tests).sum(),
            summary,
            drifted: Vec::new(),
            functions,
            drift: None,
        }
    }
}

pub fn stub(workspace: &Workspace, code: &Code, tables: &Tables, selection: &Selection) -> Result<Stubbed> {
    let (mut fingerprints, mut analysis) = (Fingerprints::load(workspace)?, code.analyse()?);
    let drift = crate::verify::run(workspace, code, &analysis, tables)?.report;
    let drifted: BTreeSet<&str> = drift.failures.iter().map(|failure| &*failure.state).collect();
    let mut existing: BTreeMap<u32, (&TableFile, &Table)> = BTreeMap::new();
    for (file, table) in tables.all() {
        if let Some(function) = code.find(&table.file, &table.name) {
            existing.entry(function).or_insert((file, table));
        }
    }
    let is_selected = |&function: &u32| {
        let id = &code.function(function).id;
        let is_named = [id, &bare(id), symbol(&bare(id))].iter().any(|name| selection.has_symbol(name));
        code.is_subject(function) && is_named && selection.has_module(id)
    };
    let functions: Vec<u32> = analysis.functions().filter(is_selected).collect();
    let is_free =
        |file: &TableFile| fingerprints.standing(&file.path) != Standing::Edited && !drifted.contains(&*file.path);
    let kept = |&function: &u32| match existing.get(&function) {
        Some((file, table)) => is_free(file).then(|| (function, file.rows(table))),
        // Its name would lead a table to the recorded function that had it.
        None => (code.find(&code.function(function).file, &code.function(function).id) == Some(function))
            .then(|| (function, Vec::new())),
    };
    let wanted = functions.iter().filter_map(kept).collect();
    let mut rows = choose(&mut analysis, &calls::of_states(workspace, code)?, &wanted, true)?;

    let mut summary = Summary::default();
    let mut homes = Homes::new(workspace, tables, is_free);
    let mut edits: BTreeMap<String, (Vec<_>, String)> = BTreeMap::new();
    for &index in &functions {
        let function = code.function(index);
        let table = rows.get(&index).and_then(|rows| rows.as_ref().ok());
        let text = table.map(|rows| tables::render(&function.id, &function.file, rows));
        match (existing.get(&index), text) {
            (Some((file, table)), text) if is_free(file) && text.is_some() => {
                let is_renamed = code.find(&function.file, &function.id) == Some(index);
                let same = || tables::render(&table.name, &table.file, rows[&index].as_deref().unwrap_or_default());
                let text = text.filter(|_| is_renamed).unwrap_or_else(same);
                edits.entry(file.path.clone()).or_default().0.push((table.statement, text));
            }
            (Some((file, table)), _) => {
                let is_edited = !is_free(file) && !drifted.contains(&*file.path);
                summary.skipped.extend((is_edited && !summary.skipped.contains(&file.path)).then(|| file.path.clone()));
                rows.insert(index, Ok(file.rows(table).into_iter().map(String::from).collect()));
            }
            (None, Some(text)) => edits.entry(homes.of(&function.id)).or_default().1.extend(["\n", &text]),
            (None, None) => {}
        }
    }
    if !edits.is_empty() {
        write_support(workspace)?;
    }
    let written = edits.into_iter().try_for_each(|(path, (edits, added))| {
        let file = tables.files.iter().find(|file| file.path == path);
        let text = file.map_or_else(|| tables::head(&path), |file| file.edited(edits));
        fingerprints.write(&path, &(text + &added), &mut summary)
    });
    fingerprints.save().and(written)?;
    let drifted = drifted.into_iter().map(String::from).collect();
    Ok(Stubbed { drifted, drift: Some(drift), ..Stubbed::new(code, &analysis, &functions, &rows, summary) })
}

/// The test file of each symbol: `Vector` has the tables of `Vector.add` and `Vector.dot`.
struct Homes {
    names: Names,
    paths: BTreeMap<String, String>,
}

impl Homes {
    fn new(workspace: &Workspace, tables: &Tables, is_free: impl Fn(&TableFile) -> bool) -> Self {
        let mut names = Names::default();
        for entry in workspace.path(FOLDER).read_dir_utf8().into_iter().flatten().flatten() {
            entry.file_name().split_once(".test.").into_iter().for_each(|(stem, _)| names.reserve(stem));
        }
        let free = tables.all().filter(|(file, _)| is_free(file));
        Self { names, paths: free.map(|(file, table)| (bare(symbol(&table.name)), file.path.clone())).collect() }
    }

    fn of(&mut self, id: &str) -> String {
        let path = self.paths.entry(bare(symbol(id)));
        path.or_insert_with_key(|symbol| format!("{FOLDER}/{}.test.mjs", self.names.claim(symbol))).clone()
    }
}
