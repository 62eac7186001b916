//! `tracepin accept`: takes an intended change as the new expectation.

use anyhow::{Result, anyhow, bail};
use camino::Utf8PathBuf;
use tracepin_capture::Launch;
use tracepin_format::report::{Advice, Failure, Report};
use tracepin_suite::accept::{Acceptance, Choice, Reviewer};
use tracepin_suite::{behavior, drift};

use super::{Common, Outcome};
use crate::terminal::{self, count, escape};
use crate::{phases, prompt};

/// Take an intended change of behaviour as the new expectation
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    /// This case, of any kind of pin, as `verify` names it; may be repeated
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

pub fn run(args: Args) -> Result<Outcome<Acceptance>> {
    let workspace = &args.common.open()?;
    let choice = if args.all {
        Choice::All
    } else if !args.cases.is_empty() {
        Choice::Cases(args.cases)
    } else if !args.functions.is_empty() {
        Choice::Functions(args.functions)
    } else {
        Choice::Review
    };
    if !matches!(choice, Choice::Review) && args.reason.is_none() && !prompt::is_possible() {
        bail!("a change of behaviour needs a reason\nhelp: pass --reason=<text>");
    }
    let options =
        tracepin_verify::Options { launch: Launch { chrome: args.chrome, ..Launch::default() }, ..Default::default() };
    let kinds = tracepin_verify::kinds(workspace, &options);
    let acceptance = phases::with_pausable_bar(|progress, bar| {
        let mut person = Person { reason: args.reason, bar };
        workspace.change("accepting changes", || {
            tracepin_suite::accept::accept(workspace, &kinds, &choice, &mut person, progress)
        })
    })?;
    print(&acceptance);
    let advice = Report::new(Vec::new(), acceptance.refused.clone()).advice();
    let next = workspace.command("verify", &[]);
    Ok(Outcome::clean_if(acceptance.refused.is_empty(), acceptance).next([next]).advised(&advice))
}

/// Whoever sits at the terminal.
struct Person<'a> {
    reason: Option<String>,
    bar: &'a indicatif::ProgressBar,
}

impl Reviewer for Person<'_> {
    fn review(&mut self, groups: &[Vec<&Failure>]) -> Result<Vec<usize>> {
        self.bar.finish_and_clear();
        if !prompt::is_possible() {
            let mut advice = Advice::default();
            groups.iter().for_each(|group| advice.include(&group[0].advice));
            let commands: String =
                advice.if_intended.iter().map(|command| format!("\n  `{command} --reason=…`")).collect();
            bail!("there is no terminal to review the drift on\nhelp: pass --all, or run any of{commands}");
        }
        let mut chosen = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            eprint!("{}", drift::block(group[0]));
            match prompt::choose(&format!("{}: [a]ccept, [s]kip, [q]uit?", count(group.len(), "case")), "asq")? {
                'a' => chosen.push(index),
                's' => {}
                _ => break,
            }
        }
        Ok(chosen)
    }

    fn reason(&mut self) -> Result<String> {
        if let Some(reason) = self.reason.take() {
            return Ok(reason);
        }
        self.bar.finish_and_clear();
        behavior::parse_reason(&prompt::ask("Why does the behaviour change?")?).map_err(|help| anyhow!(help))
    }
}

fn print(Acceptance { accepted, refused, commit_line, functions, still_red, warnings }: &Acceptance) {
    warnings.iter().for_each(|warning| terminal::warn(warning));
    if !refused.is_empty() {
        terminal::print_error(&format!("{} cannot be accepted", count(refused.len(), "case")));
        eprint!("{}", drift::findings(&Report::new(Vec::new(), refused.clone())));
    }
    if *still_red > 0 {
        eprintln!("Still red: {}, which `tracepin verify` shows.", count(*still_red, "other case"));
    }
    match commit_line {
        Some(line) => {
            eprintln!("Accepted {} of {}.", count(accepted.len(), "case"), escape(&terminal::list(functions.iter())));
            terminal::print_commit_line(line);
        }
        None => eprintln!("Nothing was accepted."),
    }
}
