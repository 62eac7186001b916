//! What every command prints with: JSON on stdout, and progress and messages on stderr.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
pub use tracepin_format::text::{count, escape, list};
use tracepin_suite::{behavior, drift};

/// Writes to stdout. A reader such as `head` may stop early.
pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().lock().write_all(text.as_bytes()) {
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

pub fn print_error(message: &str) {
    eprint!("{}", drift::error(message));
}

pub fn warn(message: &str) {
    eprintln!("warning: {}", escape(message));
}

/// After a command has changed expectations, for this reason or for one that the user has yet to give.
pub fn print_reason(reason: Option<&str>) {
    print_commit_line(&behavior::line(reason.unwrap_or("<why>")));
}

pub fn print_commit_line(line: &str) {
    eprintln!("Put this line in the commit message:\n\n{}\n", escape(line));
}

/// An error and its causes on one line, followed by the further lines of each, such as `help:`.
pub fn describe(error: &anyhow::Error) -> String {
    let messages: Vec<_> = error.chain().map(ToString::to_string).collect();
    let causes: Vec<_> = messages.iter().filter_map(|message| message.lines().next()).collect();
    let details = messages.iter().rev().flat_map(|message| message.lines().skip(1));
    details.fold(causes.join(": "), |text, line| text + "\n" + line)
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
