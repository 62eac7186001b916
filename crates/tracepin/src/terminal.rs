//! What every command prints with: JSON on stdout, and progress and messages on stderr.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use console::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
pub use tracepin_format::text::{count, escape, list};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

/// With `TRACEPIN_LOG`, each phase says on stderr when it has ended.
pub fn start_log() {
    if std::env::var_os("TRACEPIN_LOG").is_none() {
        return;
    }
    let log = tracing_subscriber::fmt::layer().with_timer(uptime()).with_level(false).with_writer(std::io::stderr);
    let own = Targets::new().with_target("tracepin", tracing::Level::DEBUG);
    tracing_subscriber::registry().with(log).with(own).init();
}

/// Writes the command's one JSON document.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    match writeln!(std::io::stdout().lock(), "{text}") {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("could not write to stdout"),
    }
}

/// A bar that shows only when stderr is a terminal, and clears itself when it is dropped.
pub fn progress(label: &'static str, length: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix:.bold} {bar:30} {pos}/{len} {wide_msg}").expect("a valid template");
    let bar =
        ProgressBar::new(length as u64).with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Prints a message of several lines after `error:`. Lines that start with `help:` or `note:` stand out.
pub fn print_error(message: &str) {
    let mut lines = message.lines().map(|line| escape(&line.replace('\t', "    ")));
    eprintln!("{} {}", style("error:").for_stderr().red().bold(), lines.next().unwrap_or_default());
    for line in lines {
        match line.split_once(' ') {
            Some((label @ ("help:" | "note:"), rest)) => {
                eprintln!("{} {rest}", style(label).for_stderr().cyan().bold())
            }
            _ => eprintln!("{line}"),
        }
    }
}

/// An error and its causes on one line, followed by the further lines of each, such as `help:`.
pub fn describe(error: &anyhow::Error) -> String {
    let messages: Vec<_> = error.chain().map(ToString::to_string).collect();
    let causes: Vec<_> = messages.iter().filter_map(|message| message.lines().next()).collect();
    let details = messages.iter().rev().flat_map(|message| message.lines().skip(1));
    details.fold(causes.join(": "), |text, line| text + "\n" + line)
}

/// Tells how often each mask applied, so that none hides anything unseen.
pub fn print_masked(hits: &std::collections::BTreeMap<String, u64>) {
    let each: Vec<_> = hits.iter().map(|(mask, hits)| format!("{} ({hits})", escape(mask))).collect();
    if !each.is_empty() {
        eprintln!("Masked: {}.", each.join(", "));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(escape("é\u{1b}[2J\n"), "é\\u{1b}[2J\\n");
    }

    #[test]
    fn help_follows_all_causes() {
        let error = anyhow::anyhow!("denied").context("could not read\nhelp: ask");
        assert_eq!(describe(&error), "could not read: denied\nhelp: ask");
    }
}
