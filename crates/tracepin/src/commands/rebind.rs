//! `tracepin rebind`: points the tests at the files that their subjects have moved to.

use anyhow::{Result, bail};
use similar::{ChangeTag, TextDiff};
use tracepin_app::refresh;
use tracepin_format::fixture::MAP;
use tracepin_format::layout::FIXTURES;
use tracepin_generate::rebind::{self, Options, Plan};

use super::{Common, Outcome};
use crate::prompt;
use crate::terminal::{self, count, escape};

/// Point the tests at the files that the code has moved to
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// Where one symbol is now; may be repeated
    #[arg(long = "map", value_name = "[MODULE:]SYMBOL=PATH[#NEW_NAME]", group = "what")]
    maps: Vec<String>,
    /// Find every function among the modules that this entry imports
    #[arg(long = "auto", value_name = "[BUNDLE=]ENTRY", group = "what")]
    entries: Vec<String>,
    /// A property that was renamed on every object; may be repeated
    #[arg(long = "map-property", value_name = "OLD=NEW", group = "what")]
    properties: Vec<String>,
    /// Show each change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before --auto writes
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: Args) -> Result<Outcome<Plan>> {
    let workspace = &args.common.open()?;
    let _lock = (!args.dry_run).then(|| workspace.lock("rebinding tests")).transpose()?;
    let must_ask = !args.entries.is_empty() && !args.yes && !args.dry_run;
    if must_ask && !prompt::is_possible() {
        bail!("--auto asks before it writes, and there is no terminal\nhelp: look with --dry-run, then pass --yes");
    }
    // An entry stands in for what a server would give.
    if args.entries.is_empty() {
        refresh::refresh(workspace)?;
    } else {
        refresh::build(workspace)?;
    }
    let moves_code = !args.maps.is_empty() || !args.entries.is_empty();
    let mut plan =
        rebind::plan(workspace, &Options { maps: args.maps, entries: args.entries, properties: args.properties })?;
    if args.dry_run {
        print_edits(&plan);
    }
    if moves_code {
        print_matches(&plan);
    }
    let files = if plan.files.is_empty() { "the map".into() } else { count(plan.files.len(), "test file") };
    let replay = workspace.command("replay", &[]);
    if plan.edits.is_empty() {
        eprintln!("There is nothing to change.");
    } else if args.dry_run {
        eprintln!("Would rewrite {files}.");
    } else if must_ask && prompt::choose(&format!("Rewrite {files}? [y]es, [n]o"), "yn")? == 'n' {
        plan.files.clear();
    } else {
        plan.apply(workspace)?;
        eprintln!("Rewrote {files}. Review {FIXTURES}/{MAP}, then run `{replay}`.");
    }
    if !args.dry_run {
        tracepin_suite::ledger::tally(
            workspace,
            "rebind",
            plan.matched.len(),
            plan.ambiguous.len() + plan.unmatched.len(),
        );
    }
    Ok(Outcome::clean_if(plan.is_complete(), plan).next((!args.dry_run).then_some(replay)))
}

fn print_edits(plan: &Plan) {
    for edit in &plan.edits {
        eprintln!("{}", escape(&edit.file));
        let diff = TextDiff::from_lines(&edit.before, &edit.after);
        for change in diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal) {
            eprintln!("  {} {}", change.tag(), escape(change.value().trim()));
        }
    }
}

fn print_matches(plan: &Plan) {
    for ambiguous in &plan.ambiguous {
        eprintln!("{} is ambiguous; one of these settles it:", escape(&ambiguous.function));
        ambiguous.maps.iter().for_each(|map| eprintln!("  --map={}", tracepin_format::text::word(map)));
    }
    if !plan.unmatched.is_empty() {
        eprintln!("Not found: {}.", escape(&terminal::list(plan.unmatched.iter())));
        eprintln!("  Replay retires a function that was inlined. Name any other with --map='<id>=<path>#<name>'.");
    }
    let (ambiguous, unmatched) = (plan.ambiguous.len(), plan.unmatched.len());
    eprintln!("{} matched, {ambiguous} ambiguous, {unmatched} not found.", count(plan.matched.len(), "function"));
}
