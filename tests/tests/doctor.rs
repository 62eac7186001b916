//! `tracepin doctor` and `tracepin completions`.

use tracepin_tests::{Run, Workspace};

#[test]
fn a_sound_setup_passes() {
    Workspace::copy_of("fixtures/demo").run(&["doctor"]).exits(0).says("3 states").says("`tracepin pin` makes them");
}

#[test]
fn every_problem_is_told_in_one_run() {
    let workspace = Workspace::with(&[("tracepin.toml", "bundels = []"), (".lab/state-dag.json", "{")]);
    let mut command = workspace.command(&["doctor", "--json", "--chrome=absent"]);
    let run = Run::of(command.env("PATH", workspace.root())).exits(1);
    let run = run.says("Node was not found").says("there is no Chrome at absent").says("did you mean \"bundles\"");
    let checks = run.json()["checks"].as_array().unwrap().clone();
    let failed: Vec<_> = checks.iter().filter(|check| check["ok"] == false).map(|check| &check["name"]).collect();
    assert_eq!(failed, ["node", "chrome", "config", "states"]);
}

#[test]
fn bash_completes_a_command() {
    let workspace = Workspace::with(&[]);
    workspace.write("completions", workspace.run(&["completions", "bash"]).exits(0).stdout);
    let script = ". ./completions; COMP_WORDS=(tracepin reb); COMP_CWORD=1; _tracepin tracepin reb tracepin; \
                  echo ${COMPREPLY[@]}";
    let run = Run::of(std::process::Command::new("bash").args(["-c", script]).current_dir(workspace.root()));
    assert_eq!(run.exits(0).stdout, "rebind\n");
}
