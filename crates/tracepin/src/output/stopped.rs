//! The document of exit code 2. Its commands are those that the message's `help:` lines name.

use clap::Parser;
use schemars::JsonSchema;
use serde::Serialize;
use tracepin_format::layout::Workspace;
use tracepin_format::report::Advice;
use tracepin_generate::Refused;

use crate::Cli;

/// Commands that replace an expectation only under one of the [`DECIDING_FLAGS`].
const HARMLESS: [&str; 14] = [
    "init",
    "pin",
    "verify",
    "cuts",
    "show",
    "report",
    "mutate",
    "capture",
    "generate-replay",
    "replay",
    "verify-states",
    "stub-states",
    "verify-pure",
    "doctor",
];
const DECIDING_FLAGS: [&str; 5] = ["--force", "--refresh", "--baseline", "--scene-only", "--save-baseline"];

/// What a command prints when it could not run.
#[derive(Serialize, JsonSchema)]
pub struct Stopped {
    error: Cause,
    #[serde(flatten)]
    advice: Advice,
}

#[derive(Serialize, JsonSchema)]
struct Cause {
    /// As the terminal shows it, with its `help:` lines.
    message: String,
}

impl Stopped {
    /// `verb` is the command that stopped, and `workspace` its own, if that opens.
    pub fn new(message: String, verb: Option<&str>, workspace: Option<&Workspace>) -> Self {
        let mut advice = Advice::default();
        let help = message.lines().skip_while(|line| !line.starts_with("help:"));
        for quoted in help.flat_map(|line| line.split('`').skip(1).step_by(2)) {
            advice.include(&offer(quoted, workspace).unwrap_or_default());
        }
        if advice.next.is_empty() {
            advice.next.push(match (workspace, verb) {
                (Some(workspace), Some("pin" | "accept")) if !advice.if_intended.is_empty() => {
                    workspace.command("verify", &[])
                }
                (Some(workspace), _) => workspace.command("doctor", &[]),
                (None, Some(verb)) => format!("tracepin {verb} --help"),
                (None, None) => "tracepin --help".into(),
            });
        }
        Self { error: Cause { message }, advice }
    }

    /// A refused renewal has found drift, and has the ways on from that.
    pub fn caused_by(mut self, error: &anyhow::Error) -> Self {
        if let Some(Refused(verification)) = error.downcast_ref() {
            self.advice.include(&verification.advice());
        }
        self
    }
}

/// None for a command that the user would have to fill in.
fn offer(quoted: &str, workspace: Option<&Workspace>) -> Option<Advice> {
    let (command, has_reason) = quoted.split_once(" --reason").map_or((quoted, false), |(head, _)| (head, true));
    // `pin` finds the bundle in the config, or else says how to name it.
    let command = if command == "tracepin pin --bundle=<path>" { "tracepin pin" } else { command };
    let words: Vec<&str> = command.split(' ').collect();
    let ["tracepin", verb, rest @ ..] = &words[..] else { return None };
    let has_blank = rest.iter().any(|word| word.contains(['<', '…']));
    if has_blank || rest.iter().any(|word| DECIDING_FLAGS.contains(word)) || Cli::try_parse_from(&words).is_err() {
        return None;
    }
    let lacks_workspace = rest.first().is_none_or(|word| word.starts_with('-'));
    let command = match workspace.filter(|_| lacks_workspace) {
        Some(workspace) => [&[workspace.command(verb, &[]).as_str()][..], rest].concat().join(" "),
        None => command.to_owned(),
    };
    if has_reason || *verb == "accept" && !rest.is_empty() {
        return Some(Advice { if_intended: vec![command], ..Advice::default() });
    }
    HARMLESS.contains(verb).then(|| Advice { next: vec![command], ..Advice::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advice(message: &str) -> Advice {
        Stopped::new(message.into(), Some("pin"), Some(&Workspace::open("src".into()).unwrap())).advice
    }

    #[test]
    fn commands_get_the_workspace_and_decisions_stand_apart() {
        let found = advice("no\nhelp: run `tracepin capture --states=a`, or `tracepin pin --reason=<text>`");
        assert_eq!(found.next, ["tracepin capture src --states=a"]);
        assert_eq!(found.if_intended, ["tracepin pin src"]);
    }

    #[test]
    fn only_what_runs_as_it_is_and_changes_nothing_is_next() {
        for command in ["pin --force", "capture --bundle=<path>", "record", "capture --baseline", "absent"] {
            assert_eq!(advice(&format!("no\nhelp: run `tracepin {command}`")).next, ["tracepin doctor src"]);
        }
    }
}
