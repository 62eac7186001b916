//! `tracepin show`: a function's recorded calls, as examples.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_format::catalog::{Function, Source};
use tracepin_format::fixture::{Case, Fixtures};

use super::{Common, Outcome};
use crate::terminal::{self, count, escape};

/// Show a function's recorded calls, with the state and the host calls that each used
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// An id, a name, or <file>:<line> in the recorded bundle or its sources [default: list the pinned functions]
    #[arg(long, value_name = "ID")]
    function: Option<String>,
    #[arg(from_global)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    functions: Vec<Shown>,
}

#[derive(Serialize, JsonSchema)]
struct Shown {
    id: String,
    file: String,
    line: u32,
    /// Why it has no case, if it ran.
    reason: Option<String>,
    cases: Vec<Example>,
}

#[derive(Serialize, JsonSchema)]
struct Example {
    id: String,
    tape: String,
    call: String,
    result: String,
    notes: Vec<String>,
    accepted: Option<String>,
}

pub fn run(mut args: Args) -> Result<Outcome<Output>> {
    // `tracepin show <function>` in the workspace itself.
    if args.function.is_none() && !args.common.workspace.is_dir() {
        args.function = Some(std::mem::replace(&mut args.common.workspace, ".".into()).into_string());
    }
    let fixtures = Fixtures::load(&args.common.open()?)?;
    let mut functions = BTreeMap::new();
    for recording in fixtures.manifest.recordings.iter().rev() {
        functions
            .extend(fixtures.catalog(recording)?.functions.into_iter().map(|function| (function.id.clone(), function)));
    }
    let mut cases: BTreeMap<&str, Vec<&Case>> = BTreeMap::new();
    fixtures.cases().for_each(|case| cases.entry(&case.function).or_default().push(case));
    let chosen = match &args.function {
        Some(name) => vec![find(&functions, name)?],
        None => cases.keys().filter_map(|id| functions.get(*id)).collect(),
    };
    let show = |function| describe(function, &fixtures, &cases);
    let shown: Vec<Shown> = chosen.into_iter().map(show).collect();
    if !args.json {
        let lines = shown.iter().flat_map(|shown| lines(shown, args.function.is_some()));
        terminal::print(&lines.map(|line| escape(&line) + "\n").collect::<String>())?;
    }
    Ok(Outcome::clean_if(shown.iter().any(|shown| !shown.cases.is_empty()), Output { functions: shown }))
}

fn describe(function: &Function, fixtures: &Fixtures, cases: &BTreeMap<&str, Vec<&Case>>) -> Shown {
    let example =
        |Case { id, tape, call, result, notes, accepted, .. }| Example { id, tape, call, result, notes, accepted };
    let cases = cases.get(function.id.as_str()).into_iter().flatten().copied().cloned().map(example).collect();
    let reason = fixtures.manifest.unpinned.get(&function.id).cloned();
    let Source { file, lines: [line, _] } = function.source();
    Shown { id: function.id.clone(), file, line, reason, cases }
}

fn find<'a>(functions: &'a BTreeMap<String, Function>, name: &str) -> Result<&'a Function> {
    let at_line = || {
        let (file, line) = name.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<u32>().ok()?)))?;
        let first_line = |function: &Function| {
            let own = Source { file: function.file.clone(), lines: [function.loc.start.line, function.loc.end.line] };
            let holds = |at: &Source| at.file.ends_with(file) && (at.lines[0]..=at.lines[1]).contains(&line);
            [function.source(), own].into_iter().find(holds).map(|at| at.lines[0])
        };
        let around = functions.values().filter(|function| first_line(function).is_some());
        around.max_by_key(|function| (first_line(function), std::cmp::Reverse(function.loc.start.column)))
    };
    if let Some(function) = functions.get(name).or_else(at_line) {
        return Ok(function);
    }
    let mut alike: Vec<_> = functions.values().filter(|function| function.name == name).collect();
    if alike.is_empty() {
        alike.extend(functions.values().filter(|function| function.id.contains(name)));
    }
    if alike.len() > 1 {
        bail!("{name} is ambiguous\nhelp: name one of {}", terminal::list(alike.iter().map(|function| &function.id)));
    }
    alike.pop().with_context(|| format!("no recorded function is called {name}\nhelp: `tracepin show` lists them"))
}

fn lines(shown: &Shown, with_cases: bool) -> Vec<String> {
    let status = match (shown.cases.len(), &shown.reason) {
        (0, Some(reason)) => format!("not pinned: {reason}"),
        (0, None) => "no recorded call".into(),
        (cases, _) => count(cases, "case"),
    };
    let mut lines = vec![format!("{} ({}:{}), {status}", shown.id, shown.file, shown.line)];
    for case in shown.cases.iter().filter(|_| with_cases) {
        lines.extend([String::new(), format!("case {}, in {}", case.id, case.tape), format!("  {}", case.call)]);
        lines.extend(case.notes.iter().map(|note| format!("    {note}")));
        lines.push(format!("  → {}", case.result));
        lines.extend(case.accepted.iter().map(|reason| format!("  accepted: {reason}")));
    }
    lines
}
