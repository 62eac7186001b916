//! `tracepin cuts`: proposes how to split the code into modules.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_format::verification::Verification;
use tracepin_report::Overview;
use tracepin_report::cuts::{self, Group};

use super::{Common, Outcome};
use crate::phases;
use crate::terminal::{self, count, escape};

/// Of each list. `--json` has them all.
const LISTED: usize = 20;

/// Propose how to split the code: groups of functions, in an order in which they can be moved out
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[arg(from_global)]
    json: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    groups: Vec<Group>,
    /// Why today's code does not load, so that its groups are unknown.
    load_error: Option<String>,
}

pub fn run(args: Args) -> Result<Outcome<Output>> {
    let workspace = &args.common.open()?;
    let (fixtures, run) = phases::with_bar(|progress| tracepin_verify::observe_cases(workspace, Vec::new(), progress))?;
    let verification = Verification::new("cases", run.report.clone());
    let mut overview = Overview::new(workspace, &fixtures, &run, &verification)?;
    overview.move_to_sources();
    let (groups, load_error) = (cuts::groups(&overview.code), run.report.load_error.clone());
    if !args.json {
        terminal::print(&groups.iter().zip(1..).map(|(group, number)| describe(group, number)).collect::<String>())?;
    }
    let verify = workspace.command("verify", &[]);
    match &load_error {
        Some(cause) => terminal::print_error(&format!("today's code does not load: {cause}")),
        None => {
            eprintln!("{}. Move them out in this order, and run `{verify}` after each.", count(groups.len(), "group"))
        }
    }
    Ok(Outcome::clean_if(load_error.is_none(), Output { groups, load_error }).next([verify]))
}

fn describe(group: &Group, number: usize) -> String {
    let Group { name, functions, branches, branches_taken, .. } = group;
    let taken = if *branches > 0 { format!(", {branches_taken} of {branches} branches taken") } else { String::new() };
    let lines: Vec<_> = group.lines.iter().map(|it| format!("{}:{}-{}", it.file, it.first, it.last)).collect();
    let outer: Vec<_> = functions.iter().filter(|id| !id.contains('>')).cloned().collect();
    let facts = [
        ("lines", &lines),
        ("functions", &outer),
        ("state", &group.variables),
        ("constants", &group.constants),
        ("needs", &group.needs),
        ("tangled with", &group.tangled_with),
        ("in no test", &group.untested),
    ];
    let mut text = format!("{number}. {}: {}{taken}\n", escape(name), count(functions.len(), "function"));
    for (label, names) in facts.into_iter().filter(|(_, names)| !names.is_empty()) {
        let more = if names.len() > LISTED { format!(", and {} more", names.len() - LISTED) } else { String::new() };
        text += &format!("   {label:14}{}{more}\n", escape(&names[..names.len().min(LISTED)].join(", ")));
    }
    text + "\n"
}
