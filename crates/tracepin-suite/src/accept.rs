//! Takes intended changes as the new expectations, for every kind of pin.

use anyhow::{Result, bail};
use serde::Serialize;
use tracepin_format::layout::Workspace;
use tracepin_format::report::{Failure, Verdict};
use tracepin_format::shard::Shard;
use tracepin_node::Progress;

use crate::pins::{Checked, Pins, Purpose, Request, Target, is_named};
use crate::{behavior, ledger};

/// Which failures to accept.
#[derive(Debug, Clone)]
pub enum Choice {
    All,
    Cases(Vec<String>),
    Functions(Vec<String>),
    /// The [`Reviewer`] is asked about each root cause.
    Review,
}

/// The person who decides.
pub trait Reviewer {
    /// Of these groups, each a root cause with all that fails because of it, those to accept.
    fn review(&mut self, groups: &[Vec<&Failure>]) -> Result<Vec<usize>>;

    /// Asked once, and only if something is chosen.
    fn reason(&mut self) -> Result<String>;
}

#[derive(Debug, Default, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Acceptance {
    /// Case ids.
    pub accepted: Vec<String>,
    pub refused: Vec<Failure>,
    pub commit_line: Option<String>,
    /// The functions of the accepted cases.
    pub functions: Vec<String>,
    /// How many failures were not chosen.
    pub still_red: usize,
    pub warnings: Vec<String>,
}

/// Every kind is run, and all is chosen, before anything is written.
pub fn accept(
    workspace: &Workspace,
    kinds: &[Box<dyn Pins + '_>],
    choice: &Choice,
    reviewer: &mut dyn Reviewer,
    progress: Progress,
) -> Result<Acceptance> {
    let mut acceptance = Acceptance::default();
    let request = Request { purpose: Purpose::Accept, shard: Shard::WHOLE, progress };
    let mut runs = Vec::new();
    for pins in concerned(kinds, choice, &mut acceptance.warnings)? {
        let checked = pins.verify(&request)?;
        if let Some(cause) = &checked.report().load_error {
            bail!("there is nothing to accept while the code does not load: {cause}");
        }
        runs.push(checked);
    }
    let chosen = runs.iter().map(|checked| choose(&**checked, choice, reviewer)).collect::<Result<Vec<_>>>()?;
    check_cases(&runs, choice)?;

    let reason = chosen.iter().any(|chosen| !chosen.is_empty()).then(|| reviewer.reason()).transpose()?;
    for (checked, chosen) in runs.iter().zip(&chosen) {
        acceptance.still_red += checked.report().failures.len();
        let Some(reason) = reason.as_ref().filter(|_| !chosen.is_empty()) else { continue };
        let outcome = checked.accept(chosen, reason)?;
        acceptance.still_red = acceptance.still_red.saturating_sub(outcome.accepted.len() + outcome.refused.len());
        for failure in outcome.accepted {
            acceptance.accepted.push(failure.case);
            if !acceptance.functions.contains(&failure.function) {
                acceptance.functions.push(failure.function);
            }
        }
        acceptance.refused.extend(outcome.refused);
        acceptance.warnings.extend(outcome.warnings);
    }
    acceptance.commit_line = reason.filter(|_| !acceptance.accepted.is_empty()).as_deref().map(behavior::line);
    ledger::tally(workspace, "accept", acceptance.accepted.len(), acceptance.refused.len());
    Ok(acceptance)
}

/// The kinds that a choice is about.
fn concerned<'a>(
    kinds: &'a [Box<dyn Pins + 'a>],
    choice: &Choice,
    warnings: &mut Vec<String>,
) -> Result<Vec<&'a dyn Pins>> {
    let mut present = Vec::new();
    for pins in kinds {
        if !pins.is_empty()? {
            present.push(&**pins);
        }
    }
    if present.is_empty() {
        bail!("nothing is pinned, so there is nothing to accept\nhelp: run `tracepin pin` on the unchanged code");
    }
    let targets: Vec<Target> = match choice {
        Choice::Cases(ids) => ids.iter().map(|id| Target::Case(id)).collect(),
        Choice::Functions(ids) => ids.iter().map(|id| Target::Function(id)).collect(),
        Choice::All | Choice::Review => return Ok(runnable(present, warnings)),
    };
    let mut is_concerned = vec![false; present.len()];
    for target in targets {
        let owners = present.iter().map(|pins| pins.has(target)).collect::<Result<Vec<_>>>()?;
        if !owners.contains(&true) {
            return Err(unknown(target));
        }
        is_concerned.iter_mut().zip(owners).for_each(|(is_concerned, owns)| *is_concerned |= owns);
    }
    Ok(present.into_iter().zip(is_concerned).filter_map(|(pins, is_concerned)| is_concerned.then_some(pins)).collect())
}

/// A machine without a browser can still accept the kinds that need none.
fn runnable<'a>(present: Vec<&'a dyn Pins>, warnings: &mut Vec<String>) -> Vec<&'a dyn Pins> {
    if present.iter().all(|pins| pins.obstacle().is_some()) {
        return present;
    }
    let mut runnable = Vec::new();
    for pins in present {
        match pins.obstacle() {
            Some(obstacle) => warnings.push(format!("the {} were not checked: {obstacle}", pins.kind())),
            None => runnable.push(pins),
        }
    }
    runnable
}

fn unknown(target: Target) -> anyhow::Error {
    match target {
        Target::Case(id) => anyhow::anyhow!("there is no case {id}\nhelp: `tracepin verify --json` lists the cases"),
        Target::Function(id) => {
            anyhow::anyhow!("no function with cases has the id {id}\nhelp: `tracepin show` lists them")
        }
    }
}

fn check_cases(runs: &[Box<dyn Checked + '_>], choice: &Choice) -> Result<()> {
    let Choice::Cases(ids) = choice else { return Ok(()) };
    let has_run = |id: &str| runs.iter().flat_map(|run| &run.report().cases).any(|case| is_named(id, &case.case));
    ids.iter().find(|id| !has_run(id)).map_or(Ok(()), |id| Err(unknown(Target::Case(id))))
}

fn choose<'a>(checked: &'a dyn Checked, choice: &Choice, reviewer: &mut dyn Reviewer) -> Result<Vec<&'a Failure>> {
    let failures = checked.report().failures.iter();
    Ok(match choice {
        Choice::All => checked.of_all(),
        Choice::Cases(ids) => failures.filter(|failure| ids.iter().any(|id| is_named(id, &failure.case))).collect(),
        Choice::Functions(ids) => checked.of_functions(ids),
        Choice::Review => {
            let groups = root_causes(checked);
            let taken = if groups.is_empty() { Vec::new() } else { reviewer.review(&groups)? };
            taken.into_iter().flat_map(|index| groups[index].clone()).collect()
        }
    })
}

/// Each failed case in one group, which the case of its root cause leads.
fn root_causes(checked: &dyn Checked) -> Vec<Vec<&Failure>> {
    let mut groups: Vec<Vec<&Failure>> = Vec::new();
    for root in checked.report().failures.iter().filter(|failure| failure.verdict == Verdict::Failed) {
        let is_grouped = |failure: &Failure| groups.iter().flatten().any(|other| other.case == failure.case);
        if is_grouped(root) {
            continue;
        }
        let mut group = checked.of_functions(std::slice::from_ref(&root.function));
        group.retain(|failure| !is_grouped(failure) && failure.case != root.case);
        group.insert(0, root);
        groups.push(group);
    }
    groups
}
