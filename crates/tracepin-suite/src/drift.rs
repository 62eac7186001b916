//! A report as the terminal shows it, for every kind of pin: root causes first, with their echoes folded under them.

use std::collections::BTreeSet;

use console::style;
use tracepin_format::finding;
use tracepin_format::report::{Advice, Failure, Hits, Report, Verdict};
use tracepin_format::text::{count, escape, list};

use crate::golden::{Goldens, Recorded, Run};
pub use crate::verdict::{unexplained, verification};

/// How many failures are shown in full, and how many further lines of each.
pub(crate) const SHOWN: usize = 10;
const MOST_DETAILS: usize = 40;

/// The findings, and then the counts.
pub fn render(report: &Report) -> String {
    let reused = if report.reused > 0 { format!(" ({} from an earlier run)", report.reused) } else { String::new() };
    format!("{}{}{reused}.\n", findings(report), report.counts())
}

/// What a watch knows before its verdict. A red case may yet turn out to be reshaped.
pub fn first_cases(report: &Report) -> String {
    if report.cases.is_empty() {
        return String::new();
    }
    let red = report.failures.first().map(block).unwrap_or_default();
    format!("{red}No verdict yet. The first cases of the edited code: {}.\n", report.counts())
}

/// What a recording came to: the results that moved between two runs, or those that it replaced.
pub fn recording<K: Goldens>(recorded: &Recorded<K>) -> String {
    let (label, Run { report, .. }) = match recorded {
        Recorded::Stored(run) => (style("REPLACED").yellow(), run),
        Recorded::Unstable(run) => (style("UNSTABLE").red(), run),
    };
    let label = label.for_stderr().bold();
    report.failures.iter().map(|failure| labelled(&label, failure)).collect::<String>() + &masked(&report.tolerated)
}

pub fn findings(report: &Report) -> String {
    let mut text = match &report.load_error {
        Some(cause) => error(&format!("today's code does not load: {cause}")),
        None => failures(report),
    };
    text += &masked(&report.tolerated);
    text.extend(finding::describe(&report.leniencies).map(|line| line + "\n"));
    for page in &report.edited_pages {
        text += &format!("Not checked: the markup of {} has changed. `tracepin verify` checks it.\n", escape(page));
    }
    if !report.left_out.is_empty() {
        let statements = count(report.left_out.values().sum(), "unused statement");
        text += &format!("Left out, as a bundler does: {statements} of {}.\n", escape(&list(report.left_out.keys())));
    }
    text + &retirements(report)
}

fn failures(report: &Report) -> String {
    let groups = report.groups();
    let mut text = String::new();
    for group in groups.iter().take(SHOWN) {
        text += &block(group[0]);
        text += &echoes(report, group).iter().map(|line| format!("  {line}\n")).collect::<String>();
        text += &advice(&group[0].advice);
        text += "\n";
    }
    if groups.len() > SHOWN {
        text += &format!("… and {} more, which --json lists.\n\n", groups.len() - SHOWN);
    }
    text + match report.shows_on_page.filter(|_| report.failed > 0) {
        Some(true) => "The change shows on the page: a state replay fails.\n",
        Some(false) => "The change is internal: every state replay passes, so the recorded pages behave the same.\n",
        None => "",
    }
}

/// A message of several lines after `error:`. Lines that start with `help:` or `note:` stand out.
pub fn error(message: &str) -> String {
    let mut lines = message.lines().map(|line| escape(&line.replace('\t', "    ")));
    let mut text = format!("{} {}\n", style("error:").for_stderr().red().bold(), lines.next().unwrap_or_default());
    for line in lines {
        text += &match line.split_once(' ') {
            Some((label @ ("help:" | "note:"), rest)) => {
                format!("{} {rest}\n", style(label).for_stderr().cyan().bold())
            }
            _ => format!("{line}\n"),
        };
    }
    text
}

/// Tells how often each mask and tolerance applied, so that none hides anything unseen.
pub fn masked(hits: &Hits) -> String {
    let each: Vec<_> = hits.iter().map(|(rule, hits)| format!("{} ({hits})", escape(rule))).collect();
    if each.is_empty() { String::new() } else { format!("Masked: {}.\n", each.join(", ")) }
}

/// A function that was renamed past recognition retires too, and only the user can tell it from an inlined one.
fn retirements(report: &Report) -> String {
    let retired = report.cases.iter().filter(|case| case.verdict == Verdict::Retired);
    let functions: BTreeSet<&str> = retired.map(|case| case.function.as_str()).collect();
    if functions.is_empty() {
        return String::new();
    }
    let names: Vec<_> = functions.iter().take(SHOWN).map(|id| escape(id).to_string()).collect();
    let more = if functions.len() > SHOWN { format!(" and {} more", functions.len() - SHOWN) } else { String::new() };
    format!(
        "Retired, as the function or a callback in its case is gone: {}{more}.\n  if one was renamed:  tracepin rebind --map='<id>=<path>#<new id>'\n",
        names.join(", ")
    )
}

/// The case, and its difference with both sides.
pub fn block(failure: &Failure) -> String {
    let label = match failure.verdict {
        Verdict::Failed => style("DRIFT").for_stderr().red().bold(),
        _ => style("INCONCLUSIVE").for_stderr().yellow().bold(),
    };
    labelled(label, failure)
}

fn labelled(label: impl std::fmt::Display, failure: &Failure) -> String {
    let mut title = failure.function.clone();
    if let Some(location) = &failure.location {
        title += &format!(" ({location})");
    }
    if failure.function != failure.case {
        title += &format!(", case {}", failure.case);
    }
    let lines: String = details(failure).iter().map(|line| format!("  {line}\n")).collect();
    format!("{label} {}\n{lines}", escape(&title))
}

/// The call and its difference, a fact a line, safe to print. The formats for CI show the same lines.
pub fn details(failure: &Failure) -> Vec<String> {
    let mut lines: Vec<String> = failure.call.iter().map(|call| format!("called as  {call}")).collect();
    match &failure.difference {
        Some(difference) => lines.extend([
            format!("first difference: {}", difference.r#where),
            format!("  recorded  {}", difference.recorded),
            format!("  replayed  {}", difference.replayed),
        ]),
        None => lines.extend(failure.message.lines().map(String::from)),
    }
    lines.extend(failure.details.iter().take(MOST_DETAILS).map(|line| format!("{line:.300}")));
    if failure.details.len() > MOST_DETAILS {
        lines.push(format!("… and {}, which --json shows", count(failure.details.len() - MOST_DETAILS, "more line")));
    }
    if !failure.edited.is_empty() {
        lines.push(format!("edited since the recording: {}", list(failure.edited.iter())));
    }
    lines.iter().map(|line| escape(line)).collect()
}

/// What else fails with the first of a group, safe to print.
pub fn echoes(report: &Report, group: &[&Failure]) -> Vec<String> {
    let first = group[0];
    let mut lines = Vec::new();
    if group.len() > 1 {
        let others = list(group.iter().map(|failure| &failure.function).filter(|other| **other != first.function));
        let others = if others.is_empty() { others } else { format!(", in {others}") };
        lines.push(format!("likewise: {}{others}", count(group.len() - 1, "more case")));
    }
    if let Some(extra) = report.extra_load.as_ref().filter(|_| first.is_boot()) {
        lines.push(
            "likely cause: load-time code that the recorded bundle lacks, as when a bundler dropped it as unused."
                .into(),
        );
        lines.push(format!("  It shifts counters and the random series, and makes {extra}"));
    }
    let callers: Vec<&String> = report.echoes(first).map(|failure| &failure.function).collect();
    if !callers.is_empty() {
        lines.push(format!("fails with it: {} of {}", count(callers.len(), "case"), list(callers.into_iter())));
    }
    lines.iter().map(|line| escape(line)).collect()
}

pub fn advice(Advice { next, if_intended, help }: &Advice) -> String {
    let next = next.iter().map(|command| format!("  next:         {command}\n"));
    let if_intended = if_intended.iter().map(|command| format!("  if intended:  {command} --reason=…\n"));
    let help = help.iter().map(|help| format!("  help:         {}\n", escape(help)));
    next.chain(if_intended).chain(help).collect()
}

#[cfg(test)]
mod tests {
    use tracepin_format::report::{CaseVerdict, Difference};
    use tracepin_format::verification::Verification;

    use super::*;

    fn failure(function: &str, case: &str) -> Failure {
        let difference = Difference { r#where: "the result".into(), recorded: "0".into(), replayed: "-0\u{1b}".into() };
        Failure {
            function: function.into(),
            case: case.into(),
            verdict: Verdict::Failed,
            location: Some("cart.js:4".into()),
            call: Some(format!("{function}(1)")),
            difference: Some(difference),
            advice: Advice { if_intended: vec![format!("tracepin accept --function={function}")], ..Advice::default() },
            ..Failure::default()
        }
    }

    #[test]
    fn the_verdict_leads_and_echoes_are_folded_under_their_cause() {
        console::set_colors_enabled_stderr(false);
        let caller = Failure { caused_by: vec!["round".into()], ..failure("total", "c3") };
        let lost =
            Failure { function: "tax".into(), case: "d4".into(), message: "it is gone".into(), ..Failure::default() };
        let failures = vec![failure("round", "a1"), failure("round", "b2"), caller, lost];
        let mut report = Report::new(failures.iter().map(CaseVerdict::from).collect(), failures);
        report.tolerated.insert("key id".into(), 2);
        insta::assert_snapshot!(verification(&Verification::new("cases", report)), @r"
        changed: today's code does not behave as recorded.

        DRIFT round (cart.js:4), case a1
          called as  round(1)
          first difference: the result
            recorded  0
            replayed  -0\u{1b}
          likewise: 1 more case
          fails with it: 1 case of total
          if intended:  tracepin accept --function=round --reason=…

        INCONCLUSIVE tax, case d4
          it is gone

        Masked: key id (2).
        Ran cases (4): 0 passed, 3 failed, 1 inconclusive, 0 retired.
        ");
    }
}
