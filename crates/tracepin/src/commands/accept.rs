//! `tracepin accept`: takes an intended change as the new expectation.

mod rows;

use anyhow::{Result, anyhow, bail};
use camino::Utf8PathBuf;
use serde::Serialize;
use tracepin_app::refresh;
use tracepin_capture::Launch;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::{FIXTURES, Workspace};
use tracepin_format::report::{Failure, Verdict};
use tracepin_format::scenes::{BASELINES, SCENES};
use tracepin_generate::accept::Drift;
use tracepin_scenes::Case;
use tracepin_suite::{behavior, drift};
use tracepin_tables::Tables;

use super::{Common, Outcome};
use crate::terminal::{self, count, escape};
use crate::{phases, prompt, scenes, tables};

/// Take an intended change of behaviour as the new expectation
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// This case, which may be scene:<state>, smoke:<state> or a table's <test file>:<line>; may be repeated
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
    /// The Chrome or Chromium program, for scenes and baselines
    #[arg(long, env = "CHROME", value_name = "PATH")]
    chrome: Option<Utf8PathBuf>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    accepted: Vec<String>,
    /// The chosen cases that only a new recording can settle, or whose state shows nothing steady.
    refused: Vec<Failure>,
    commit_line: Option<String>,
}

/// What has been accepted so far, from each kind of test.
struct Acceptance<'a> {
    args: &'a Args,
    workspace: &'a Workspace,
    tables: &'a Tables,
    reason: Option<String>,
    output: Output,
}

pub fn run(args: Args) -> Result<Outcome> {
    let workspace = &args.common.open()?;
    if args.is_chosen() && args.reason.is_none() && !prompt::is_possible() {
        bail!("a change of behaviour needs a reason\nhelp: pass --reason=<text>");
    }
    let (of_states, recorded): (Vec<_>, Vec<_>) = args.cases.iter().cloned().partition(|id| Case::parse(id).is_some());
    let tables = &Tables::load(workspace)?;
    let is_row = |id: &String| tables.paths().any(|path| tables::names(path, id.trim_start_matches("./")));
    let (rows, recorded): (Vec<_>, Vec<_>) = recorded.into_iter().partition(is_row);
    let is_open = args.cases.is_empty() && args.functions.is_empty();
    let has_scenes = [SCENES, BASELINES].iter().any(|folder| workspace.path(folder).exists());
    let of_states = match () {
        () if is_open && has_scenes => Case::pinned(workspace, &[])?,
        () if of_states.is_empty() => Vec::new(),
        () => Case::named(workspace, &of_states)?,
    };
    let (with_table, without): (Vec<_>, Vec<_>) = args.functions.iter().partition(|id| tables.has_function(id));
    let has_rows = is_open && !tables.is_empty() || !rows.is_empty() || !with_table.is_empty();
    let is_named = !recorded.is_empty() || !without.is_empty();
    let (reason, output) = (args.reason.clone(), Output::default());
    let mut acceptance = Acceptance { args: &args, workspace, tables, reason, output };
    if is_named || args.cases.is_empty() && (workspace.path(FIXTURES).exists() || of_states.is_empty() && !has_rows) {
        acceptance.recorded_cases(&recorded)?;
    }
    let outcome = if has_rows { acceptance.rows(&rows) } else { Ok(()) }.and_then(|()| acceptance.scenes(&of_states));

    let Acceptance { reason, mut output, .. } = acceptance;
    match reason.filter(|_| !output.accepted.is_empty()) {
        Some(reason) => {
            behavior::print_line(&reason);
            output.commit_line = Some(behavior::line(&reason));
        }
        None => eprintln!("Nothing was accepted."),
    }
    outcome?;
    tracepin_suite::ledger::tally(workspace, "accept", output.accepted.len(), output.refused.len());
    if args.common.json {
        terminal::print_json(&output)?;
    }
    Ok(Outcome::clean_if(output.refused.is_empty()))
}

impl Args {
    fn is_chosen(&self) -> bool {
        self.all || !self.cases.is_empty() || !self.functions.is_empty()
    }
}

impl Acceptance<'_> {
    /// Asks for it the first time, if no flag gave it.
    fn reason(&mut self) -> Result<String> {
        let asked =
            || behavior::parse_reason(&prompt::ask("Why does the behaviour change?")?).map_err(|help| anyhow!(help));
        let reason = self.reason.take().map_or_else(asked, Ok)?;
        Ok(self.reason.insert(reason).clone())
    }

    fn recorded_cases(&mut self, cases: &[String]) -> Result<()> {
        let (args, workspace) = (self.args, self.workspace);
        refresh::refresh(workspace)?;
        let mut fixtures = Fixtures::load(workspace)?;
        let found = phases::with_bar(|progress| Drift::find(workspace, &fixtures, progress))?;
        let mut functions = args.functions.clone();
        functions.retain(|id| !self.tables.has_function(id) || found.report.cases.iter().any(|it| it.function == *id));
        let chosen = match () {
            () if args.all => found.report.failures.iter().collect(),
            () if !cases.is_empty() => found.of_cases(cases)?,
            () if !args.functions.is_empty() => found.of_functions(&functions)?,
            () => review(&found)?,
        };
        let (accepted, refused): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|failure| found.can_accept(failure));
        if !accepted.is_empty() {
            let warnings = found.accept(workspace, &mut fixtures, &accepted, &self.reason()?)?;
            warnings.iter().for_each(|warning| eprintln!("warning: {}", escape(warning)));
            self.note(&accepted);
        }
        print_refused(&refused);
        let left = found.report.failures.len() - accepted.len() - refused.len();
        if left > 0 {
            eprintln!("Still red: {}, which `tracepin replay` shows.", count(left, "other case"));
        }
        self.output.refused.extend(refused.into_iter().cloned());
        Ok(())
    }

    fn scenes(&mut self, cases: &[Case]) -> Result<()> {
        let (args, workspace) = (self.args, self.workspace);
        let launch = Launch { chrome: args.chrome.clone(), ..Launch::default() };
        if cases.is_empty() {
            return Ok(());
        }
        // The recorded cases need no browser, and a machine without one can still accept them.
        let is_optional = args.cases.is_empty() && workspace.path(FIXTURES).exists();
        if is_optional && tracepin_browser::chrome::find(launch.chrome.as_deref()).is_err() {
            eprintln!("Not checked: the scenes and baselines, because Chrome was not found.");
            return Ok(());
        }
        let report =
            scenes::with_bar(launch.clone(), None, |options| tracepin_scenes::verify(workspace, cases, options))?;
        let (drifted, refused): (Vec<_>, Vec<_>) = report.failures.iter().partition(|it| it.difference.is_some());
        refused.iter().for_each(|failure| eprint!("{}", scenes::block(failure)));
        self.output.refused.extend(refused.into_iter().cloned());
        let chosen = if args.is_chosen() { drifted } else { review_scenes(drifted)? };
        let chosen: Vec<_> = chosen.iter().filter_map(|failure| Case::parse(&failure.case)).collect();
        if !chosen.is_empty() {
            let taken = scenes::take(workspace, &chosen, launch, None, Some(&self.reason()?))?;
            self.note(&taken.replaced.iter().collect::<Vec<_>>());
            self.output.refused.extend(taken.refused);
        }
        Ok(())
    }

    fn note(&mut self, accepted: &[&Failure]) {
        if !accepted.is_empty() {
            let functions = terminal::list(accepted.iter().map(|failure| &failure.function));
            eprintln!("Accepted {} of {}.", count(accepted.len(), "case"), escape(&functions));
        }
        self.output.accepted.extend(accepted.iter().map(|failure| failure.case.clone()));
    }
}

fn review_scenes(drifted: Vec<&Failure>) -> Result<Vec<&Failure>> {
    if !prompt::is_possible() && !drifted.is_empty() {
        return Err(no_terminal(drifted.iter().map(|failure| format!("--case={}", drift::word(&failure.case)))));
    }
    let mut chosen = Vec::new();
    for failure in drifted {
        eprint!("{}", scenes::block(failure));
        match prompt::choose("[a]ccept, [s]kip, [q]uit?", "asq")? {
            'a' => chosen.push(failure),
            's' => {}
            _ => break,
        }
    }
    Ok(chosen)
}

fn no_terminal(flags: impl Iterator<Item = String>) -> anyhow::Error {
    let mut commands: Vec<_> = flags.map(|flag| format!("\n  tracepin accept {flag} --reason=<text>")).collect();
    commands.dedup();
    anyhow!("there is no terminal to review the drift on\nhelp: pass --all, or run any of{}", commands.concat())
}

/// Offers each root cause in turn, with all that fails only because of it.
fn review(found: &Drift) -> Result<Vec<&Failure>> {
    let failed = || found.report.failures.iter().filter(|failure| failure.verdict == Verdict::Failed);
    if !prompt::is_possible() && found.report.failed > 0 {
        let roots = failed().filter(|failure| failure.caused_by.is_empty());
        return Err(no_terminal(roots.map(|failure| format!("--function={}", drift::word(&failure.function)))));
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
        escape(&terminal::list(refused.iter().map(|failure| &failure.function))),
        escape(&first.function),
        escape(&first.message),
        drift::word(&states.join(",")),
    ));
}
