//! A mutation run, as the terminal shows it.

use std::fmt::Write;

use console::style;
use tracepin_format::mutation::{Mutant, MutantVerdict, MutationReport};
use tracepin_mutate::Run;

use crate::terminal::{count, escape};

const CLOSEST: usize = 3;
const MOST_DIFF_LINES: usize = 12;

/// Shows what needs the user's attention, or with `everything` each mutant. Regressions come last, next to the counts.
pub fn render(run: &Run, everything: bool) -> String {
    let is_known = |mutant: &Mutant| run.known_misses.as_ref().is_some_and(|known| known.contains(&mutant.id));
    let is_new_miss = |mutant: &Mutant| mutant.verdict == MutantVerdict::Missed && !is_known(mutant);
    let mut shown: Vec<_> = run.report.mutants.iter().filter(|m| everything || m.regressed || is_new_miss(m)).collect();
    shown.sort_by_key(|mutant| mutant.regressed);
    let mut text: String = shown.iter().map(|mutant| block(run, mutant)).collect();
    let known = run.report.mutants.iter().filter(|m| m.verdict == MutantVerdict::Missed && is_known(m)).count();
    if known > 0 && !everything {
        let _ = writeln!(text, "The baseline already misses {}; --verbose shows them.", count(known, "mutant"));
    }
    text + &summary(&run.report)
}

fn block(run: &Run, mutant: &Mutant) -> String {
    let label = match mutant.verdict {
        MutantVerdict::Caught => style("CAUGHT").green(),
        MutantVerdict::Missed => style("MISSED").red(),
        MutantVerdict::NotRun => style("NOT-RUN").yellow(),
        MutantVerdict::Skipped => style("SKIP").yellow(),
        MutantVerdict::Equivalent => style("EQUIVALENT").cyan(),
    };
    let place = (!mutant.file.is_empty()).then(|| format!(" at {}:{}", mutant.file, mutant.loc.start.line));
    let function = mutant.function.as_ref().map(|function| format!(" in {function}"));
    let regressed = if mutant.regressed { ", caught in the baseline" } else { "" };
    let (place, function) = (place.unwrap_or_default(), function.unwrap_or_default());
    let head = format!("{}: {}{function}{place}{regressed}", mutant.id, mutant.operator);
    let mut text = format!("{} {}\n", label.for_stderr().bold(), escape(&head));

    let is_change =
        |line: &&str| line.starts_with(['-', '+']) && !line.starts_with("--- ") && !line.starts_with("+++ ");
    for line in mutant.diff.lines().filter(is_change).take(MOST_DIFF_LINES) {
        let shown = style(escape(&line.replace('\t', "    "))).for_stderr();
        let _ = writeln!(text, "  {}", if line.starts_with('-') { shown.red() } else { shown.green() });
    }
    let test = |id: &String| run.calls.get(id).map_or(id.clone(), |call| format!("case {id}, {call}"));
    let mut notes = Vec::from_iter(mutant.caught_by.iter().map(|id| format!("by {}", test(id))));
    notes.extend(mutant.message.clone());
    if mutant.verdict == MutantVerdict::Missed {
        notes.extend(mutant.closest.iter().take(CLOSEST).map(|id| format!("closest: {}", test(id))));
    }
    notes.iter().fold(text, |text, note| format!("{text}  {}\n", escape(note))) + "\n"
}

fn summary(report: &MutationReport) -> String {
    let MutationReport { caught, state_only, missed, not_run, skipped, equivalent, .. } = *report;
    if report.mutants.is_empty() {
        return "There is no mutant to run.\n".into();
    }
    let state_only = if state_only > 0 { format!(" ({state_only} only by a state replay)") } else { String::new() };
    let equivalent = if equivalent > 0 { format!(", {equivalent} equivalent") } else { String::new() };
    // Rounded down, so that a score that fails never looks like one that passes.
    let score = report.score.map(|score| format!(" Score: {:.1}%.", (score * 10.0).floor() / 10.0)).unwrap_or_default();
    format!(
        "{}: {caught} caught{state_only}, {missed} missed, {not_run} not run, {skipped} skipped{equivalent}.{score}\n",
        count(report.mutants.len(), "mutant")
    )
}
