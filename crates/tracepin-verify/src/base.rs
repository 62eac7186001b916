//! `verify --base`: a commit that changes the cases needs a `BEHAVIOR:` line, unless it is shown here to be a renewal.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use tracepin_cases::{Cases, renewal};
use tracepin_format::layout::{CACHE, FIXTURES, PACKAGES, REPLAY_TESTS, REPORTS, Workspace};
use tracepin_format::verification::{Behavior, Unexplained};
use tracepin_node::Progress;
use tracepin_suite::{behavior, gate, git};

use crate::kinds::{Options, kinds};
use crate::verify::{joined, verify_kinds};

/// The commits since `base` that take from what is expected, do not say why, and are no renewal.
pub fn unexplained(
    workspace: &Workspace,
    base: &str,
    options: &Options,
    progress: Progress,
) -> Result<Vec<Unexplained>> {
    let mut commits = gate::unexplained(workspace, base, &kinds(workspace, options))?;
    let is_of_cases = |commit: &Unexplained| commit.files.iter().all(|file| file.starts_with(FIXTURES));
    // Between two intended changes, one check covers any number of renewals.
    let history = git::commits_since(workspace, base)?;
    let stretches: Vec<_> = history.split(|commit| behavior::is_in(&commit.message)).collect();
    for (stretch, number) in stretches.iter().zip(1..) {
        let is_here = |commit: &Unexplained| is_of_cases(commit) && stretch.iter().any(|it| it.id == commit.commit);
        let (Some(first), Some(last)) = (commits.iter().find(|it| is_here(it)), stretch.last()) else { continue };
        let until = (number < stretches.len()).then_some(last.id.as_str());
        let objection = objection(workspace, &format!("{}^", first.commit), until, options, progress);
        match objection.unwrap_or_else(|error| Some(format!("it could not be checked: {error:#}"))) {
            None => commits.retain(|commit| !is_here(commit)),
            why => commits.iter_mut().filter(|it| is_here(it)).for_each(|commit| commit.no_renewal.clone_from(&why)),
        }
    }
    Ok(commits)
}

/// Why the tests of the commit `until`, or today's, are no renewal of those of `since`.
fn objection(
    workspace: &Workspace,
    since: &str,
    until: Option<&str>,
    options: &Options,
    progress: Progress,
) -> Result<Option<String>> {
    let temporary = tempfile::tempdir()?;
    let folder = Utf8PathBuf::try_from(temporary.path().to_owned())?;
    let later = match until {
        Some(commit) => checkout(workspace, commit, &folder.join("later"))?,
        None => workspace.clone(),
    };
    let earlier = checkout(workspace, since, &folder.join("earlier"))?;
    let with_earlier_tests = [FIXTURES, REPLAY_TESTS, CACHE, REPORTS]
        .into_iter()
        .fold(later.clone(), |workspace, part| workspace.divert(part, earlier.path(part)));
    if let Some(loss) = renewal::loss(&earlier, &later)? {
        return Ok(Some(loss));
    }
    let options = &Options { shard: None, ..options.clone() };
    let found = verify_kinds(&with_earlier_tests, options, |kind| kind == Cases::KIND, progress)?;
    let verification = joined(workspace, found)?;
    let first = verification.whole_report().failures.into_iter().next();
    let first = first.map(|it| format!(": {}: {}", it.function, it.message)).unwrap_or_default();
    let verdict = verification.verdict;
    Ok((verdict != Behavior::Same).then(|| format!("against the tests before it, the verdict is {verdict}{first}")))
}

/// Its build finds the packages that are installed today.
fn checkout(workspace: &Workspace, commit: &str, folder: &Utf8Path) -> Result<Workspace> {
    git::export(workspace, commit, folder)?;
    #[cfg(unix)]
    let link = std::os::unix::fs::symlink;
    #[cfg(windows)]
    let link = std::os::windows::fs::symlink_dir;
    if workspace.path(PACKAGES).is_dir() && !folder.join(PACKAGES).exists() {
        link(workspace.path(PACKAGES), folder.join(PACKAGES))?;
    }
    Workspace::open(folder)
}
