//! A shadow run's report as the terminal shows it: root causes first, then what was not compared.

use console::style;
use tracepin_format::finding;
use tracepin_format::layout::REPLAY_TESTS;
use tracepin_format::report::Verdict;
use tracepin_format::shadow_report::{Counts, Finding, Function, Report, SHADOW_REPORT};
use tracepin_format::text::list;

use crate::terminal::{self, count, escape};

/// How many functions are shown in full, and how many lines of a shorter list.
const SHOWN: usize = 8;
const LISTED: usize = 5;

/// Why a call was not compared: its name in the report, and its words.
const REASONS: [(&str, &str); 6] = [
    ("gone", "of functions that the candidate lacks, or that need one"),
    ("sample", "outside the sample"),
    ("limit", "beyond --recheck"),
    ("alone", "that cannot run alone"),
    ("size", "in a turn too long to follow"),
    ("cut", "where a tape is cut off"),
];

pub fn report(report: &Report, keeps: bool) {
    report.warnings.iter().for_each(|warning| eprintln!("warning: {}", escape(warning)));
    for failure in &report.failures {
        terminal::print_error(&format!("state {}: {}", escape(&failure.state), failure.message));
    }
    let has_mismatch = report.counts.mismatched > 0;
    // Where there are mismatches, the inconclusive calls are mostly their echoes.
    let is_shown =
        |f: &&Function| !f.examples.is_empty() && f.caused_by.is_empty() && has_mismatch == (f.counts.mismatched > 0);
    let roots: Vec<&Function> = report.functions.iter().filter(is_shown).collect();
    roots.iter().take(SHOWN).for_each(|function| print_function(report, function));
    if roots.len() > SHOWN {
        eprintln!("… and {} more, in {SHADOW_REPORT}\n", roots.len() - SHOWN);
    }
    match &report.load_error {
        Some(cause) => terminal::print_error(cause),
        None => print_pages(report),
    }
    print_noise(report);
    print_slow(report);
    if let Some(line) = finding::describe(&report.leniencies) {
        eprintln!("{line}");
    }
    for (rule, hits) in &report.tolerated {
        eprintln!("The tolerance {} let {} pass.", escape(rule), count(*hits as usize, "difference"));
    }
    for (reason, words) in REASONS {
        report.reasons.get(reason).iter().for_each(|calls| eprintln!("Not compared: {} {words}.", calls_of(**calls)));
    }
    match (keeps, report.kept) {
        (false, _) if has_mismatch => eprintln!("With --keep, these mismatches become cases."),
        (true, 0) if has_mismatch => eprintln!("Kept no case: each mismatch has one already, or cannot run alone."),
        (_, 0) => {}
        (_, kept) => eprintln!("Kept {} under {REPLAY_TESTS}.", count(kept, "new case")),
    }
    let Counts { compared, mismatched, noise, inconclusive, not_compared } = report.counts;
    let functions = count(report.functions.iter().filter(|function| function.counts.compared > 0).count(), "function");
    eprintln!(
        "Compared {} of {functions}: {mismatched} mismatched. {inconclusive} inconclusive, {not_compared} not compared, \
         {noise} noise.",
        calls_of(compared)
    );
}

fn calls_of(calls: u64) -> String {
    count(calls as usize, "call")
}

fn label(verdict: Verdict) -> impl std::fmt::Display {
    match verdict {
        Verdict::Failed => style("MISMATCH").for_stderr().red().bold(),
        _ => style("INCONCLUSIVE").for_stderr().yellow().bold(),
    }
}

fn print_block(verdict: Verdict, lines: &[String]) {
    eprintln!("{} {}\n", label(verdict), lines.iter().map(|line| escape(line)).collect::<Vec<_>>().join("\n"));
}

fn describe(finding: &Finding) -> Vec<String> {
    match &finding.difference {
        Some(difference) => vec![
            format!("  first difference: {}", difference.r#where),
            format!("    original   {}", difference.original),
            format!("    candidate  {}", difference.candidate),
        ],
        None => finding.message.iter().map(|message| format!("  {message}")).collect(),
    }
}

fn print_function(report: &Report, function: &Function) {
    let example = &function.examples[0];
    let share = |counts: &Counts| match example.verdict {
        Verdict::Failed => (counts.mismatched, counts.compared),
        _ => (counts.inconclusive, counts.compared + counts.inconclusive),
    };
    let (found, all) = share(&function.counts);
    let location = function.location.as_ref().map(|location| format!(" ({location})")).unwrap_or_default();
    let edited = if function.edited { ", edited" } else { "" };
    let mut lines = vec![format!("{}{location}{edited}: {found} of {}", function.id, calls_of(all))];
    lines.extend(example.call.iter().map(|call| format!("  called as  {call}")));
    lines.extend(describe(&example.finding));
    let mut sites: Vec<_> = function.sites.iter().map(|site| (share(&site.counts), site)).collect();
    sites.sort_by_key(|((found, _), _)| std::cmp::Reverse(*found));
    for ((found, all), site) in sites.iter().take(LISTED) {
        let place = site.site.as_deref().unwrap_or("the host");
        let caller = site.caller.as_ref().map(|caller| format!(", in {caller}")).unwrap_or_default();
        lines.push(format!("  {found} of {all} from {place}{caller}"));
    }
    let echoes: Vec<_> = report.functions.iter().filter(|other| other.caused_by.contains(&function.id)).collect();
    if !echoes.is_empty() {
        let calls = calls_of(echoes.iter().map(|echo| echo.counts.mismatched).sum());
        lines.push(format!("  differs with it: {calls} of {}", list(echoes.iter().map(|echo| &echo.id))));
    }
    print_block(example.verdict, &lines);
}

fn print_pages(report: &Report) {
    for verdict in [Verdict::Failed, Verdict::Inconclusive] {
        let loads: Vec<_> = report.loads.iter().filter(|load| load.verdict == verdict).collect();
        let Some(first) = loads.first() else { continue };
        let title = format!("the page, in {}", list(loads.iter().map(|load| &load.name)));
        print_block(verdict, &[vec![title], describe(&first.finding)].concat());
    }
    if report.counts.mismatched > 0 && report.loads.iter().all(|load| load.verdict == Verdict::Passed) {
        eprintln!("The change is internal: the candidate does to the page all that the original does.");
    }
}

fn print_noise(report: &Report) {
    for load in &report.loads {
        let Some(cause) = &load.noise else { continue };
        eprintln!("Noise: the original does not follow its own tape of {}: {}", load.name, escape(cause));
    }
    let noisy: Vec<_> = report.functions.iter().filter(|function| function.counts.noise > 0).map(|f| &f.id).collect();
    if !noisy.is_empty() {
        eprintln!("Noise: the original differs from itself in {}.", escape(&list(noisy.into_iter())));
    }
}

fn print_slow(report: &Report) {
    for function in report.slow.iter().take(LISTED).filter_map(|id| report.functions.iter().find(|f| f.id == *id)) {
        let (cost, id) = (&function.cost, escape(&function.id));
        let what = if cost.has_more_steps() { "as many steps" } else { "as long" };
        eprintln!(
            "Slow: {id} takes {:.1} times {what}, over {}.",
            cost.slowdown().unwrap_or(1.0),
            calls_of(cost.calls)
        );
    }
    if report.slow.len() > LISTED {
        eprintln!("Slow: {} more, in {SHADOW_REPORT}", report.slow.len() - LISTED);
    }
}
