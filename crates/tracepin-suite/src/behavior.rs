//! The `BEHAVIOR:` line, by which a commit says why it changes expectations.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use tracepin_format::files;
use tracepin_format::fixture::{ACCEPTED, Fixture, Reaches};
use tracepin_format::layout::{FIXTURES, Workspace};
use tracepin_format::scenes::{BASELINES, SCENES};
use tracepin_format::text::escape;

const PREFIX: &str = "BEHAVIOR:";

/// A commit that changes expectations and does not say why.
#[derive(Debug, Serialize)]
pub struct Unexplained {
    pub commit: String,
    pub subject: String,
    pub files: Vec<String>,
}

pub fn parse_reason(text: &str) -> Result<String, &'static str> {
    let reason = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if reason.is_empty() { Err("say why the behaviour changes") } else { Ok(reason) }
}

pub fn line(reason: &str) -> String {
    format!("{PREFIX} {reason}")
}

pub fn print_line(reason: &str) {
    eprintln!("Put this line in the commit message:\n\n{}\n", escape(&line(reason)));
}

/// Looks at each commit after `base`, up to `HEAD`.
pub fn unexplained(workspace: &Workspace, base: &str) -> Result<Vec<Unexplained>> {
    let commits = git(
        workspace,
        &[
            "rev-list",
            "--no-merges",
            "--reverse",
            "--end-of-options",
            &format!("{base}..HEAD"),
            "--",
            FIXTURES,
            SCENES,
            BASELINES,
        ],
    )
    .with_context(|| {
        format!("could not list the commits since {base}\nhelp: name a ref that this clone has fetched")
    })?;
    let mut found = Vec::new();
    for commit in commits.lines() {
        let message = git(workspace, &["show", "--no-patch", "--format=%B", commit])?;
        if message.lines().any(|line| line.trim().strip_prefix(PREFIX).is_some_and(|reason| !reason.trim().is_empty()))
        {
            continue;
        }
        let listing = [
            "diff-tree",
            "-r",
            "-z",
            "--no-commit-id",
            "--name-only",
            "--no-renames",
            "--relative",
            commit,
            "--",
            FIXTURES,
            SCENES,
            BASELINES,
        ];
        let changed = git(workspace, &listing)?;
        let files = changed
            .split_terminator('\0')
            .filter(|file| changes_expectations(workspace, commit, file))
            .map(String::from);
        let (subject, files) = (message.lines().next().unwrap_or_default().into(), files.collect::<Vec<_>>());
        found.extend((!files.is_empty()).then(|| Unexplained { commit: commit.into(), subject, files }));
    }
    Ok(found)
}

/// New cases, tapes, scenes and baselines only add to what is expected. Changing or removing one takes from it.
fn changes_expectations(workspace: &Workspace, commit: &str, file: &str) -> bool {
    let name = file.strip_prefix(FIXTURES).unwrap_or_default().trim_start_matches('/');
    let at = |revision: &str| git(workspace, &["show", &format!("{revision}:./{file}")]).ok();
    let before = || at(&format!("{commit}^"));
    if !file.starts_with(FIXTURES) {
        return before().is_some();
    }
    if name.starts_with("cases/") {
        let expectations = |text: Option<String>| -> BTreeMap<_, _> {
            let cases = text.and_then(|text| serde_json::from_str::<Fixture>(&text).ok()).map(|fixture| fixture.cases);
            let json = |raw: Option<tracepin_format::fixture::Opaque>| raw.map(|raw| raw.get().to_owned());
            cases.into_iter().flatten().map(|case| (case.id, (json(case.given), json(case.expect)))).collect()
        };
        let after = expectations(at(commit));
        return expectations(before()).iter().any(|(id, expected)| after.get(id) != Some(expected));
    }
    // A tape's large cases and its reaches grow when a case is added.
    let unzipped = |revision: &str| {
        files::gunzip(&git_bytes(workspace, &["show", &format!("{revision}:./{file}")]).ok()?[..]).ok()
    };
    let both = || unzipped(&format!("{commit}^")).zip(unzipped(commit));
    if name.ends_with(".cases.jsonl.gz") && both().is_some_and(|(before, after)| after.starts_with(&before)) {
        return false;
    }
    let keeps_reaches = |(before, after): (String, String)| {
        let [before, after] = [before, after].map(|text| serde_json::from_str::<Reaches>(&text).ok());
        before.zip(after).is_some_and(|(before, after)| before.iter().all(|(id, old)| after.get(id) == Some(old)))
    };
    if name.ends_with(".reaches.json.gz") && both().is_some_and(keeps_reaches) {
        return false;
    }
    name == ACCEPTED || name.starts_with("tapes/") && before().is_some()
}

fn git(workspace: &Workspace, args: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&git_bytes(workspace, args)?).into_owned())
}

fn git_bytes(workspace: &Workspace, args: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git").current_dir(workspace.root()).args(args).output().context("could not run git")?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("git failed"));
    }
    Ok(output.stdout)
}
