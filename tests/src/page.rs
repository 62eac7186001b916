//! Runs the examples of a page under `docs/`, so that the page cannot go stale.
//!
//! A code block whose fence has `title="<path>"` is written to that path. In a `console` block, a line that starts
//! with `$ ` is a shell command, which must exit with 0 or with what a closing `# exits <code>` says. The lines after
//! it must be among the lines of its output, in that order; `…` stands for any text.

use std::process::Command;

use crate::{Run, Workspace, binary, repository};

pub fn run(page: &str, workspace: &Workspace) {
    let text = std::fs::read_to_string(repository().join(page)).expect(page);
    let mut commands = 0;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (fence, body) = block.split_once('\n').expect("a block has a body");
        if let Some((_, path)) = fence.split_once("title=") {
            workspace.write(path.trim_matches('"'), format!("{body}\n"));
        } else if fence == "console" {
            for example in format!("\n{body}").split("\n$ ").skip(1) {
                run_command(example, workspace);
                commands += 1;
            }
        }
    }
    assert!(commands > 0, "{page} has no example");
}

fn run_command(example: &str, workspace: &Workspace) {
    let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
    let code = command.split_once("# exits ").map_or(0, |(_, code)| code.parse().expect("an exit code"));
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders = binary().parent().map(Into::into).into_iter().chain(std::env::split_paths(&inherited));
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(workspace.root());
    shell.env("PATH", std::env::join_paths(folders).expect("a valid PATH")).env("NO_COLOR", "1");
    shell.env("GIT_CEILING_DIRECTORIES", std::env::temp_dir());
    let Run { code: actual, stdout, .. } = Run::of(&mut shell);

    assert_eq!(actual, Some(code), "$ {command}\n{stdout}");
    let mut lines = stdout.lines();
    for wanted in expected.lines().filter(|line| !matches!(line.trim(), "" | "…")) {
        assert!(lines.any(|line| fits(line.trim_end(), wanted)), "no line is {wanted:?} in\n$ {command}\n{stdout}");
    }
}

fn fits(line: &str, wanted: &str) -> bool {
    let Some((head, tail)) = wanted.split_once('…') else { return line == wanted };
    let Some(rest) = line.strip_prefix(head) else { return false };
    (0..=rest.len()).filter_map(|start| rest.get(start..)).any(|rest| fits(rest, tail))
}
