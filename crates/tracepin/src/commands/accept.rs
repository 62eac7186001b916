//! `tracepin accept`: takes an intended change as the new expectation.

use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use tracepin_format::fixture::Fixtures;
use tracepin_format::report::{Failure, Verdict};
use tracepin_generate::accept::Drift;

use super::{Common, Outcome};
use crate::terminal::{self, count, escape};
use crate::{behavior, drift, live, phases, prompt};

/// Take an intended change of behaviour as the new expectation
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// This case; may be repeated
    #[arg(long = "case", value_name = "ID", group = "what")]
    cases: Vec<String>,
    /// This function's cases, and those that fail only because of it; may be repeated
    #[arg(long = "function", value_name = "ID", group = "what")]
    functions: Vec<String>,
    /// Every failed case
    #[arg(long, group = "what")]
    all: bool,
    /// Why the behaviour changes
    #[arg(long, value_name = "TEXT", value_parser = behavior::parse_reason)]
    reason: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    accepted: Vec<&'a str>,
    /// The chosen cases that only a new recording can settle.
    refused: Vec<&'a Failure>,
    commit_line: Option<String>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let workspace = &args.common.open()?;
    let is_chosen = args.all || !args.cases.is_empty() || !args.functions.is_empty();
    if is_chosen && args.reason.is_none() && !prompt::is_possible() {
        bail!("a change of behaviour needs a reason\nhelp: pass --reason=<text>");
    }
    live::refresh(workspace)?;
    let mut fixtures = Fixtures::load(workspace)?;
    let found = phases::with_bar(|progress| Drift::find(workspace, &fixtures, progress))?;
    let chosen = match () {
        () if args.all => found.report.failures.iter().collect(),
        () if !args.cases.is_empty() => found.of_cases(&args.cases)?,
        () if !args.functions.is_empty() => found.of_functions(&args.functions)?,
        () => review(&found)?,
    };
    let (accepted, refused): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|failure| found.can_accept(failure));

    let mut output =
        Output { accepted: accepted.iter().map(|failure| &*failure.case).collect(), refused, commit_line: None };
    if accepted.is_empty() {
        eprintln!("Nothing was accepted.");
    } else {
        let asked =
            || behavior::parse_reason(&prompt::ask("Why does the behaviour change?")?).map_err(|help| anyhow!(help));
        let reason = args.reason.map_or_else(asked, Ok)?;
        let warnings = found.accept(workspace, &mut fixtures, &accepted, &reason)?;
        warnings.iter().for_each(|warning| eprintln!("warning: {}", escape(warning)));
        let functions = drift::list(accepted.iter().map(|failure| &failure.function));
        eprintln!("Accepted {} of {}.", count(accepted.len(), "case"), escape(&functions));
        behavior::print_line(&reason);
        output.commit_line = Some(behavior::line(&reason));
    }
    print_refused(&output.refused);
    crate::ledger::tally(workspace, "accept", output.accepted.len(), output.refused.len());
    let left = found.report.failures.len() - accepted.len() - output.refused.len();
    if left > 0 {
        eprintln!("Still red: {}, which `tracepin replay` shows.", count(left, "other case"));
    }
    if args.common.json {
        terminal::print_json(&output)?;
    }
    Ok(Outcome::clean_if(output.refused.is_empty()))
}

/// Offers each root cause in turn, with all that fails only because of it.
fn review(found: &Drift) -> Result<Vec<&Failure>> {
    let failed = || found.report.failures.iter().filter(|failure| failure.verdict == Verdict::Failed);
    if !prompt::is_possible() && found.report.failed > 0 {
        let roots =
            failed().filter(|failure| failure.caused_by.is_empty()).map(|failure| drift::word(&failure.function));
        let mut commands: Vec<_> =
            roots.map(|id| format!("\n  tracepin accept --function={id} --reason=<text>")).collect();
        commands.dedup();
        bail!("there is no terminal to review the drift on\nhelp: pass --all, or run any of{}", commands.concat());
    }
    let (mut chosen, mut asked) = (Vec::<&Failure>::new(), Vec::new());
    for failure in failed() {
        let is_taken = |failure: &Failure| chosen.iter().any(|other| other.case == failure.case);
        if is_taken(failure) || asked.contains(&&failure.function) {
            continue;
        }
        asked.push(&failure.function);
        let mut group = found.of_functions(std::slice::from_ref(&failure.function))?;
        group.retain(|failure| !is_taken(failure));
        eprint!("{}", drift::block(failure));
        match prompt::choose(&format!("{}: [a]ccept, [s]kip, [q]uit?", count(group.len(), "case")), "asq")? {
            'a' => chosen.extend(group),
            's' => {}
            _ => break,
        }
    }
    Ok(chosen)
}

fn print_refused(refused: &[&Failure]) {
    let Some(first) = refused.first() else { return };
    let mut states: Vec<&str> = refused.iter().map(|failure| &*failure.state).collect();
    states.sort_unstable();
    states.dedup();
    terminal::print_error(&format!(
        "{} cannot be accepted from the recording alone: {}\n  {}: {}\nhelp: record the new behaviour with `tracepin pin --states={} --reason=<text>`",
        count(refused.len(), "case"),
        escape(&drift::list(refused.iter().map(|failure| &failure.function))),
        escape(&first.function),
        escape(&first.message),
        drift::word(&states.join(",")),
    ));
}
