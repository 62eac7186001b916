//! Fills in scaffolds with tables of recorded calls. What would take a guess is a tooling gap.

use std::collections::BTreeMap;

use anyhow::Result;
use camino::Utf8Path;
use tracepin_format::layout::Workspace;
use tracepin_suite::harness::write_support;
use tracepin_suite::scaffold::{Fingerprints, GapKind, Scaffold, Selection, Summary};

use crate::calls::{self, Calls};
use crate::code::Code;
use crate::stub::{Stubbed, choose};
use crate::tables;

/// The folders whose scaffolds stand for states, or for nothing that a table tests.
const OTHERS: [&str; 3] = ["tests/scene/", "tests/smoke/", "tests/replay/"];

pub fn fill(workspace: &Workspace, code: &Code, selection: &Selection) -> Result<Stubbed> {
    let (mut fingerprints, mut summary) = (Fingerprints::load(workspace)?, Summary::default());
    let is_mine = |path: &str| !OTHERS.iter().any(|folder| path.starts_with(folder));
    let scaffolds = tracepin_suite::scaffold::find(&fingerprints, selection, is_mine, &mut summary)?;
    let mut analysis = code.analyse()?;
    // What any state shows of a function counts, and a module's own calls are its rows.
    let of_states = calls::of_states(workspace, code)?;
    choose(&mut analysis, &of_states, &BTreeMap::new(), false)?;
    let (mut calls, mut claimed) = (Calls::new(), Vec::new());
    for scaffold in &scaffolds {
        let trace = calls::module_trace(&scaffold.module);
        if !workspace.path(&trace).exists() {
            let all = scaffold.todos().filter_map(|name| Some((name, resolve(code, scaffold, name).ok()?)));
            calls::write_module(workspace, &scaffold.module, &all.collect::<Vec<_>>(), &of_states)?;
        }
        let own = match workspace.path(&trace).exists() {
            true => calls::of_module(workspace, &scaffold.module)?,
            false => None,
        };
        for name in &scaffold.symbols {
            match resolve(code, scaffold, name) {
                Ok(function) => {
                    let by_name =
                        |own: &BTreeMap<_, _>| own.get(name).or(own.get(&code.function(function).id)).cloned();
                    let found = own.as_ref().map_or_else(|| of_states.get(&function).cloned(), by_name);
                    calls.extend(found.map(|found| (function, found)));
                    claimed.push((scaffold, name, function));
                }
                Err((kind, message)) => summary.gap(kind, &scaffold.path, Some(name), message),
            }
        }
    }
    let wanted = calls.keys().map(|&function| (function, Vec::new())).collect();
    let rows = choose(&mut analysis, &calls, &wanted, false)?;

    let mut filled: BTreeMap<&str, Vec<(String, String)>> = BTreeMap::new();
    for &(scaffold, name, index) in &claimed {
        let (function, trace) = (code.function(index), calls::module_trace(&scaffold.module));
        let (kind, message) = match (analysis.reason(index), rows.get(&index)) {
            (Some(reason), _) => (GapKind::NotPure, format!("it {}; `tracepin pin` tests such functions", reason.text)),
            (_, Some(Ok(rows))) => {
                let table = tables::render(&function.id, &function.file, rows);
                filled.entry(&scaffold.path).or_default().push((name.clone(), table));
                continue;
            }
            (_, Some(Err(_))) => (GapKind::NoCases, format!("no call in {trace} can be written with literals")),
            _ => (GapKind::MissingTrace, format!("{trace} has no call of it; capture a state that runs it")),
        };
        summary.gap(kind, &scaffold.path, Some(name), message);
    }
    if !filled.is_empty() {
        write_support(workspace)?;
    }
    let written = scaffolds.iter().try_for_each(|scaffold| {
        let Some(tests) = filled.get(&*scaffold.path) else { return Ok(()) };
        fingerprints.write(&scaffold.path, &scaffold.fill(&tables::head(&scaffold.path), tests), &mut summary)
    });
    fingerprints.save().and(written)?;
    let functions: Vec<u32> = claimed.iter().map(|(.., function)| *function).collect();
    Ok(Stubbed::new(code, &analysis, &functions, &rows, summary))
}

/// A symbol is a function's id. Of namesakes, it is the one in the file that the scaffold is named after.
fn resolve(code: &Code, scaffold: &Scaffold, name: &str) -> Result<u32, (GapKind, String)> {
    let mut found = code.namesakes(name);
    found.retain(|&function| code.is_subject(function) && (!name.contains('~') || code.function(function).id == name));
    let is_at_home =
        |&&function: &&u32| Utf8Path::new(&code.function(function).file).with_extension("").ends_with(&scaffold.module);
    match (&found[..], &found.iter().filter(is_at_home).collect::<Vec<_>>()[..]) {
        ([only], _) | (_, &[only]) => Ok(*only),
        ([], _) => Err((GapKind::UnknownSymbol, "the bundles have no module-scope function of this name".into())),
        _ => {
            let ids: Vec<&str> = found.iter().map(|&function| &*code.function(function).id).collect();
            Err((GapKind::AmbiguousSymbol, format!("several functions have this name; use one of {}", ids.join(", "))))
        }
    }
}
