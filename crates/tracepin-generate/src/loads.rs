//! Reads the traces, and cuts them into page loads.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use tracepin_app::program::Program;
use tracepin_format::fixture::Tape;
use tracepin_format::layout::{TRACES, Workspace};
use tracepin_format::trace::{self, Script, Trace, Unrecorded};
use tracepin_suite::names::Names;

/// The recorder's lines for one page load.
pub struct Load {
    pub state: String,
    /// Its place among the loads of its state.
    pub number: usize,
    /// The name of its tape.
    pub name: String,
    pub lines: String,
    /// How often the browser ran each function, by its index in the original's catalog.
    pub ran: BTreeMap<usize, u64>,
    pub has_events: bool,
    /// See [`Tape::needs_browser`].
    pub needs_browser: bool,
}

/// The traces of the code that was captured last, and the states whose traces are of other code.
pub fn read_traces(workspace: &Workspace) -> Result<(Vec<Trace>, Vec<String>)> {
    let paths = trace::list(workspace)?;
    let traces = paths.par_iter().map(|path| trace::read(path)).collect::<Result<Vec<_>>>()?;
    let newest = (0..paths.len()).max_by_key(|&index| paths[index].metadata().and_then(|file| file.modified()).ok());
    let Some(newest) = newest.map(|index| &traces[index]) else {
        bail!("there are no traces in {TRACES}\nhelp: run `tracepin capture --bundle=<path>` first");
    };
    let differs = |script: &Script| {
        let is_other = |other: &Script| other.key == script.key && other.sha256 != script.sha256;
        script.first_function.is_some() && newest.scripts.iter().any(is_other)
    };
    let is_stale = |trace: &Trace| trace.header.bundles != newest.header.bundles || trace.scripts.iter().any(differs);
    let stale: Vec<String> = traces.iter().filter(|t| is_stale(t)).map(|trace| trace.header.state.clone()).collect();
    Ok((traces.into_iter().filter(|trace| !stale.contains(&trace.header.state)).collect(), stale))
}

/// The loads of all traces, named by state and order so that the same traces give the same names.
pub fn split(traces: &[Trace], program: &Program, names: &mut Names) -> Result<Vec<Load>> {
    let by_trace = traces.par_iter().map(|trace| split_one(trace, program)).collect::<Result<Vec<_>>>()?;
    let mut all = Vec::new();
    for loads in by_trace {
        for (mut load, number) in loads.into_iter().zip(1..) {
            let name = if number == 1 { load.state.clone() } else { format!("{}.{number}", load.state) };
            load.name = names.claim_with(&name, &Tape::ENDINGS);
            all.push(load);
        }
    }
    Ok(all)
}

fn split_one(trace: &Trace, program: &Program) -> Result<Vec<Load>> {
    #[derive(Deserialize)]
    struct Line<'a> {
        r#type: &'a str,
        #[serde(borrow)]
        load: Option<&'a RawValue>,
        counts: Option<BTreeMap<u32, f64>>,
        #[serde(borrow)]
        kind: Option<&'a RawValue>,
    }
    let state = &trace.header.state;
    let (mut loads, mut places) = (Vec::new(), FxHashMap::default());
    let mut needs_browser = false;
    for text in trace.records.split_inclusive('\n').filter(|text| !text.trim().is_empty()) {
        let line: Line = serde_json::from_str(text)
            .with_context(|| format!("the trace of state {state} is damaged\nhelp: run `tracepin capture` again"))?;
        let unrecorded = line.kind.and_then(|kind| serde_json::from_str(kind.get()).ok());
        needs_browser |= matches!(unrecorded, Some(Unrecorded::Unload | Unrecorded::PopUp | Unrecorded::Text));
        let Some(id) = line.load.map(RawValue::get) else { continue };
        if line.r#type == "load" {
            places.insert(id, loads.len());
            let number = loads.len();
            loads.push(Load {
                state: state.clone(),
                number,
                name: String::new(),
                lines: String::new(),
                ran: BTreeMap::new(),
                has_events: false,
                needs_browser: false,
            });
        }
        if let Some(load) = places.get(id).map(|&place| &mut loads[place]) {
            load.lines.push_str(text);
            load.has_events |= line.r#type == "tape";
            for (number, count) in line.counts.into_iter().flatten() {
                let Some(index) = function_index(trace, program, number) else { continue };
                *load.ran.entry(index).or_default() += count as u64;
            }
        }
    }
    Ok(loads.into_iter().map(|load| Load { needs_browser, ..load }).collect())
}

/// From the number that the browser gave a function.
fn function_index(trace: &Trace, program: &Program, number: u32) -> Option<usize> {
    let before =
        trace.scripts.iter().filter_map(|script| Some((script.first_function.filter(|n| *n <= number)?, script)));
    let (first, script) = before.max_by_key(|(first, _)| *first)?;
    let file = program.files.iter().find(|file| file.key.as_ref() == Some(&script.key))?;
    let index = (file.first_function + number - first) as usize;
    program.catalog.functions.get(index).filter(|function| function.file == file.name).map(|_| index)
}
