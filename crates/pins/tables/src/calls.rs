//! The recorded calls of module-scope functions: from the states' traces, or from the trace of one module.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use tracepin_format::files;
use tracepin_format::layout::{STATES, TRACES, Workspace};
pub use tracepin_format::protocol::tables::Call;
use tracepin_format::trace::{self, Script, Trace};
use tracepin_format::version::{TRACE, Version};
use tracepin_instrument::{Goal, assign_ids, for_node};

use crate::code::Code;

/// By today's index in the catalog.
pub type Calls = BTreeMap<u32, Vec<Call>>;

#[derive(Deserialize)]
struct Line<'a> {
    r#type: &'a str,
    /// A number in a state's trace, an id in a module's.
    #[serde(borrow)]
    function: Option<&'a RawValue>,
}

pub fn of_states(workspace: &Workspace, code: &Code) -> Result<Calls> {
    let paths = if workspace.path(STATES).exists() { trace::list(workspace)? } else { Vec::new() };
    let (mut calls, mut today) = (Calls::new(), FxHashMap::default());
    let digests: FxHashMap<&str, String> =
        code.program.files.iter().map(|file| (&*file.name, files::digest(&file.source))).collect();
    let is_unchanged = |script: &Script| digests.get(name_of(script)) == Some(&script.sha256);
    for path in paths {
        let Trace { scripts, records, .. } = trace::read(&path)?;
        let is_of_today =
            scripts.iter().all(|script| script.key.contains('#') || script.file.is_none() || is_unchanged(script));
        let mut numbered = FxHashMap::default();
        for script in &scripts {
            let Some(first) = script.first_function else { continue };
            let key = (script.key.clone(), script.sha256.clone());
            if !today.contains_key(&key) {
                today.insert(key.clone(), functions_today(workspace, code, script, is_unchanged(script))?);
            }
            numbered.extend((first..).zip(&today[&key]).filter_map(|(number, index)| Some((number, (*index)?))));
        }
        for text in records.lines().filter(|text| text.contains(r#""type":"call""#)) {
            let damaged = || format!("the trace {path} is damaged\nhelp: run `tracepin capture` again");
            let line: Line = serde_json::from_str(text).with_context(damaged)?;
            let number = line.function.filter(|_| line.r#type == "call").and_then(|it| it.get().parse::<u32>().ok());
            if let Some(&function) = number.and_then(|number| numbered.get(&number)) {
                let call: Call = serde_json::from_str(text).with_context(damaged)?;
                calls.entry(function).or_default().push(Call { is_of_today, ..call });
            }
        }
    }
    Ok(calls)
}

fn name_of(script: &Script) -> &str {
    script.file.as_deref().unwrap_or(&script.key)
}

/// For each function of a recorded script, what it is today.
fn functions_today(
    workspace: &Workspace,
    code: &Code,
    script: &Script,
    is_unchanged: bool,
) -> Result<Vec<Option<u32>>> {
    let name = name_of(script);
    if let Some(file) = code.program.files.iter().find(|file| is_unchanged && file.name == name) {
        return Ok((file.first_function..).take(file.tables.functions.len()).map(Some).collect());
    }
    let mut catalog = for_node(&trace::source(workspace, &script.sha256)?, name, Goal::Detect, 0, &[])?.catalog;
    assign_ids(&mut catalog);
    let today =
        catalog.functions.iter().map(|it| catalog.is_module_scope(it.parent).then(|| code.find(name, &it.id))?);
    Ok(today.collect())
}

pub fn module_trace(module: &str) -> String {
    format!("{TRACES}/{module}.jsonl")
}

/// Writes the trace of a module, unless it would have no call. `functions` has each one's name in it.
pub fn write_module(workspace: &Workspace, module: &str, functions: &[(&str, u32)], calls: &Calls) -> Result<()> {
    let (mut lines, mut seen) = (String::new(), BTreeSet::new());
    for (name, function) in functions {
        for Call { args, returned, threw, effects, .. } in calls.get(function).into_iter().flatten() {
            let (how, value) = returned.as_ref().map_or(("threw", threw.as_ref()), |value| ("returned", Some(value)));
            let (name, value) = (json!(name), value.map_or("null", |value| value.get()));
            let args = args.get();
            let line =
                format!(r#"{{"type":"call","function":{name},"args":{args},"{how}":{value},"effects":{effects}}}"#);
            if seen.insert(line.clone()) {
                lines.extend([&line, "\n"]);
            }
        }
    }
    if lines.is_empty() {
        return Ok(());
    }
    let Version { schema_version, support_version } = TRACE.current();
    let header = json!({ "type": "header", "schemaVersion": schema_version, "supportVersion": support_version });
    files::write(&workspace.path(module_trace(module)), format!("{header}\n{lines}"))
}

/// By the function's name. None if the file is a state's trace, whose functions go by numbers.
pub fn of_module(workspace: &Workspace, module: &str) -> Result<Option<BTreeMap<String, Vec<Call>>>> {
    let path = module_trace(module);
    if trace::header(&workspace.path(&path)).is_ok() {
        return Ok(None);
    }
    let mut calls: BTreeMap<String, Vec<Call>> = BTreeMap::new();
    let content = files::read_text(&workspace.path(&path))?;
    for (text, number) in content.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty()) {
        let damaged = || format!("{path}:{number} is not a trace record\nhelp: delete the file to have it made again");
        let line: Line = serde_json::from_str(text).with_context(damaged)?;
        match line.r#type {
            "header" => TRACE.check(&serde_json::from_str(text).with_context(damaged)?, &path)?,
            "call" => {
                let name = serde_json::from_str(line.function.map_or("", RawValue::get)).with_context(damaged)?;
                let call: Call = serde_json::from_str(text).with_context(damaged)?;
                let is_list = |value: &RawValue| value.get().starts_with('[');
                if !is_list(&call.args) || !call.returned.as_deref().or(call.threw.as_deref()).is_some_and(is_list) {
                    anyhow::bail!(damaged());
                }
                calls.entry(name).or_default().push(Call { is_of_today: true, ..call });
            }
            _ => {}
        }
    }
    Ok(Some(calls))
}
