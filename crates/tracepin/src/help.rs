//! `tracepin --help`, with the commands in groups.

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("The loop", &["init", "pin", "verify", "accept", "undo"]),
    ("Reach more of the app", &["record", "explore"]),
    ("Look closer", &["cuts", "show", "report", "mutate", "shadow"]),
    ("The loop, step by step", &["capture", "generate-replay", "replay", "rebind"]),
    ("Other kinds of pin", &["stub-states", "verify-states", "stub-pure", "verify-pure", "probe", "files"]),
    ("Tools", &["instrument", "doctor", "completions", "schema"]),
];

pub fn grouped(command: Command) -> Command {
    let mut groups = String::new();
    for (title, names) in GROUPS {
        groups += &format!("{title}:\n");
        for listed in names.iter().filter_map(|name| command.find_subcommand(name)) {
            groups += &format!("  {:17}{}\n", listed.get_name(), listed.get_about().unwrap_or_default());
        }
        groups += "\n";
    }
    command.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}Options:\n{{options}}"))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let command = crate::Cli::command();
        let mut all: Vec<_> = command.get_subcommands().map(Command::get_name).collect();
        let mut listed: Vec<_> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        all.sort_unstable();
        listed.sort_unstable();
        assert_eq!(all, listed);
    }
}
