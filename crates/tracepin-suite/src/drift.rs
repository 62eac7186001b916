//! A replay's report as the terminal shows it: root causes first, with their echoes folded under them.

use std::collections::BTreeSet;
use std::fmt::Write;

use console::style;
use tracepin_format::report::{Failure, Report, VERIFY_REPORT, Verdict};
use tracepin_format::text::{count, escape, list};

/// How many failures are shown in full.
const SHOWN: usize = 10;

pub fn render(report: &Report) -> String {
    let mut text = String::new();
    if report.load_error.is_none() {
        let groups = report.groups();
        for group in groups.iter().take(SHOWN) {
            text += &block(group[0]);
            text += &echoes(report, group);
            text += &ways_forward(group[0]);
        }
        if groups.len() > SHOWN {
            let _ = writeln!(text, "… and {} more, in {VERIFY_REPORT}\n", groups.len() - SHOWN);
        }
        text += match report.shows_on_page.filter(|_| report.failed > 0) {
            Some(true) => "The change shows on the page: a state replay fails.\n",
            Some(false) => {
                "The change is internal: every state replay passes, so the recorded pages behave the same.\n"
            }
            None => "",
        };
    }
    for (rule, hits) in &report.tolerated {
        let _ = writeln!(text, "The tolerance {} let {} pass.", escape(rule), count(*hits as usize, "difference"));
    }
    for page in &report.edited_pages {
        let _ = writeln!(text, "Not checked: the markup of {} has changed. `tracepin pin` records it.", escape(page));
    }
    text += &retirements(report);
    let reused = if report.reused > 0 { format!(" ({} from an earlier run)", report.reused) } else { String::new() };
    text + &format!("{}{reused}.\n", report.counts())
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

/// The case, and its first difference with both sides.
pub fn block(failure: &Failure) -> String {
    let label = match failure.verdict {
        Verdict::Failed => style("DRIFT").for_stderr().red().bold(),
        _ => style("INCONCLUSIVE").for_stderr().yellow().bold(),
    };
    let mut lines = vec![failure.function.clone()];
    lines[0].extend(failure.location.iter().map(|location| format!(" ({location})")));
    lines[0].extend((!failure.is_whole_page()).then(|| format!(", case {}", failure.case)));
    lines.extend(failure.call.iter().map(|call| format!("  called as  {call}")));
    match &failure.difference {
        Some(difference) => lines.extend([
            format!("  first difference: {}", difference.r#where),
            format!("    recorded  {}", difference.recorded),
            format!("    replayed  {}", difference.replayed),
        ]),
        None => lines.push(format!("  {}", failure.message)),
    }
    if !failure.edited.is_empty() {
        lines.push(format!("  edited since the recording: {}", list(failure.edited.iter())));
    }
    format!("{label} {}\n", lines.iter().map(|line| escape(line)).collect::<Vec<_>>().join("\n"))
}

fn echoes(report: &Report, group: &[&Failure]) -> String {
    let (first, mut text) = (group[0], String::new());
    if group.len() > 1 {
        let others = group[1..].iter().map(|failure| &failure.function).filter(|other| **other != first.function);
        let names = Some(list(others)).filter(|names| !names.is_empty()).map(|names| format!(", in {names}"));
        let _ =
            writeln!(text, "  likewise: {}{}", count(group.len() - 1, "more case"), escape(&names.unwrap_or_default()));
    }
    if let Some(extra) = report.extra_load.as_ref().filter(|_| first.is_boot()) {
        text +=
            "  likely cause: load-time code that the recorded bundle lacks, as when a bundler dropped it as unused.\n";
        let _ = writeln!(text, "    It shifts counters and the random series, and makes {}", escape(extra));
    }
    let callers: Vec<&String> = report.echoes(first).map(|failure| &failure.function).collect();
    if !callers.is_empty() {
        let _ = writeln!(
            text,
            "  fails with it: {} of {}",
            count(callers.len(), "case"),
            escape(&list(callers.into_iter()))
        );
    }
    text
}

fn ways_forward(failure: &Failure) -> String {
    let next = match (failure.verdict, &failure.location) {
        (Verdict::Failed, place) if place.is_some() || failure.is_boot() => {
            format!("if intended:  tracepin accept --function={} --reason=…", word(&failure.function))
        }
        (Verdict::Failed, _) => format!("if intended:  tracepin accept --case={} --reason=…", word(&failure.case)),
        (_, None) if !failure.is_whole_page() => {
            format!("if it moved:  tracepin rebind --map={}", word(&format!("{}=<path>#<name>", failure.function)))
        }
        _ => format!("to record it again:  tracepin pin --states={}", word(&failure.state)),
    };
    format!("  rerun:        tracepin replay --case={}\n  {next}\n\n", word(&failure.case))
}

/// Recorded text as one word of a shell command.
pub fn word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.:/".contains(c));
    if is_plain { text.into() } else { format!("'{}'", escape(text).replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_holds_recorded_text_as_one_word() {
        assert_eq!([word("Body.setMass"), word("a>b'$(c)")], ["Body.setMass", r"'a>b'\''$(c)'"]);
    }
}
