//! Markdown for a pull request. It stays under the 65,536 characters of a GitHub comment.

use std::fmt::Write;

use anyhow::Result;
use tracepin_format::finding;
use tracepin_format::text::{count, escape, list};
use tracepin_format::verification::Behavior;

use super::{EDITED_PAGE, label};
use crate::Overview;

/// The findings stop here, which leaves room for the rest.
const FINDINGS_BYTES: usize = 32_000;
/// How many mutants are shown, and how much of each thing.
const SHOWN: usize = 10;
const BLOCK_CHARACTERS: usize = 1500;
const NAME_CHARACTERS: usize = 300;

pub fn render(overview: &Overview, lenient: bool) -> Result<String> {
    let (report, verdict) = (&overview.report, overview.verification.verdict);
    let sign = match verdict {
        _ if report.is_green(lenient) => "✅",
        Behavior::Changed => "❌",
        _ => "⚠️",
    };
    let headline = if report.load_error.is_some() { "The code does not load.".into() } else { overview.headline() };
    let mut out = format!("## {sign} tracepin: {verdict}\n\n{headline}\n\n| | |\n|---|---|\n");
    writeln!(out, "| Cases | {} |", overview.verification.report.counts())?;
    if !overview.code.files.is_empty() {
        let totals = overview.totals();
        let new = if totals.new > 0 { format!(", {} new", totals.new) } else { String::new() };
        writeln!(
            out,
            "| Functions | {} pinned, {} unpinned, {} not run{new} |",
            totals.pinned, totals.unpinned, totals.not_run
        )?;
        writeln!(out, "| Branches | {} of {} taken |", totals.branches_taken, totals.branches)?;
    }
    match overview.mutants.as_ref().map(|mutants| (&mutants.report, mutants.stale.is_empty())) {
        Some((found, true)) => {
            writeln!(out, "| Mutants | {} caught, {} missed, {} not run |", found.caught, found.missed, found.not_run)?;
        }
        Some((_, false)) => out += "| Mutants | unknown: the code has changed since they ran |\n",
        None => {}
    }
    match &report.load_error {
        Some(cause) => out += &block("text", cause.lines().map(escape)),
        None => drift(overview, &mut out)?,
    }
    for (title, lines) in overview.assumptions() {
        write!(out, "\n### {title}\n{}", block("text", lines.into_iter()))?;
    }
    if report.retired > 0 {
        let names: Vec<String> = overview.retired().into_iter().map(String::from).collect();
        writeln!(out, "\nRetired, as the function or a callback in its case is gone: {}.", code(&list(names.iter())))?;
    }
    if !report.edited_pages.is_empty() {
        writeln!(out, "\nThe markup of {} {EDITED_PAGE}.", code(&list(report.edited_pages.iter())))?;
    }
    if let Some(line) = finding::describe(&report.leniencies) {
        writeln!(out, "\n{line}")?;
    }
    for (rule, hits) in report.tolerated.iter().take(SHOWN) {
        writeln!(out, "\nThe tolerance {} let {} pass.", code(rule), count(*hits as usize, "difference"))?;
    }
    mutants(overview, &mut out)?;
    Ok(out)
}

fn drift(overview: &Overview, out: &mut String) -> Result<()> {
    match overview.report.shows_on_page.filter(|_| overview.report.failed > 0 && overview.verification.page.is_none()) {
        Some(true) => *out += "\nThe change shows on the page: a state replay fails.\n",
        Some(false) => *out += "\nThe change is internal: every state replay passes.\n",
        None => {}
    }
    let groups = overview.findings();
    let mut shown = 0;
    for group in &groups {
        if out.len() > FINDINGS_BYTES {
            break;
        }
        shown += 1;
        let failure = group[0];
        let place = failure.location.as_ref().map(|place| format!(" at {}", code(place))).unwrap_or_default();
        writeln!(out, "\n### {}: {}{place}", label(failure), code(&failure.function))?;
        let case = (!failure.is_whole_page()).then(|| format!("case {}", escape(&failure.case)));
        *out += &block("text", case.into_iter().chain(overview.explain(group)));
    }
    more(groups.len() - shown, out)
}

fn mutants(overview: &Overview, out: &mut String) -> Result<()> {
    let missed = overview.missed_mutants();
    if missed.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n<details><summary>{}</summary>", count(missed.len(), "missed mutant"))?;
    for mutant in missed.iter().take(SHOWN) {
        let function = mutant.function.as_ref().map(|id| format!(" in {}", code(id))).unwrap_or_default();
        let note = if mutant.regressed { ", **caught in the baseline**" } else { "" };
        writeln!(out, "\n{}{function}{note}", code(&format!("{}:{}", mutant.file, mutant.loc.start.line)))?;
        *out += &block("diff", mutant.diff.lines().map(|line| escape(&line.replace('\t', "  "))));
    }
    more(missed.len().saturating_sub(SHOWN), out)?;
    Ok(writeln!(out, "\n</details>")?)
}

fn more(left: usize, out: &mut String) -> Result<()> {
    if left > 0 {
        writeln!(out, "\n… and {left} more, which `tracepin report` shows.")?;
    }
    Ok(())
}

/// Recorded text only ever stands in code, where it can be no link, tag or mention.
fn code(text: &str) -> String {
    let text = clip(escape(text), NAME_CHARACTERS);
    let (ticks, space) = (fence(&text, 1), if text.starts_with('`') || text.ends_with('`') { " " } else { "" });
    format!("{ticks}{space}{text}{space}{ticks}")
}

fn block(language: &str, lines: impl Iterator<Item = String>) -> String {
    let text = clip(lines.collect::<Vec<_>>().join("\n"), BLOCK_CHARACTERS);
    let fence = fence(&text, 3);
    format!("\n{fence}{language}\n{text}\n{fence}\n")
}

/// More backticks than any run of them in the text.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn clip(text: String, most: usize) -> String {
    text.char_indices().nth(most).map(|(end, _)| format!("{}…", &text[..end])).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_end_the_code_that_holds_it() {
        assert_eq!([code("a"), code("`a``\n@b")], ["`a`", "``` `a``\\n@b ```"]);
        assert_eq!(block("text", ["```".to_owned()].into_iter()), "\n````text\n```\n````\n");
    }
}
