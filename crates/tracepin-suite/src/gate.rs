//! `--base`: a commit that takes from what is expected must say why.

use anyhow::Result;
use tracepin_format::config::{Config, Tolerance};
use tracepin_format::layout::{CONFIG, Workspace};
use tracepin_format::verification::Unexplained;

use crate::behavior;
use crate::git::{self, Edit};
use crate::pins::Pins;

/// Looks at each commit after `base`, up to `HEAD`.
pub fn unexplained(workspace: &Workspace, base: &str, kinds: &[Box<dyn Pins + '_>]) -> Result<Vec<Unexplained>> {
    let mut found = Vec::new();
    for commit in git::commits_since(workspace, base)? {
        if behavior::is_in(&commit.message) {
            continue;
        }
        let mut edits = commit.edits(workspace)?;
        edits.retain(|edit| loosens_tolerance(edit) || kinds.iter().any(|pins| pins.is_weakened_by(edit)));
        if !edits.is_empty() {
            let files = edits.into_iter().map(|edit| edit.file).collect();
            let subject = commit.message.lines().next().unwrap_or_default().into();
            found.push(Unexplained { commit: commit.id, subject, files, no_renewal: None });
        }
    }
    Ok(found)
}

/// The config on both sides of an edit to it. With no file, the defaults apply.
pub fn configs(edit: &Edit) -> Option<(Config, Config)> {
    if edit.file != CONFIG {
        return None;
    }
    let (before, after) = edit.sides(|bytes| Config::parse(&String::from_utf8_lossy(bytes)).ok());
    Some((before.unwrap_or_default(), after.unwrap_or_default()))
}

fn loosens_tolerance(edit: &Edit) -> bool {
    configs(edit).is_some_and(|(before, after)| is_looser(&before.tolerance, &after.tolerance))
}

fn is_looser(before: &Tolerance, Tolerance { precision, masks }: &Tolerance) -> bool {
    let has_fewer_places = precision.is_some_and(|places| before.precision.is_none_or(|earlier| places < earlier));
    has_fewer_places || masks.iter().any(|mask| !before.masks.contains(mask))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tolerance_that_lets_more_pass_is_looser() {
        let tolerance = |text: &str| Config::parse(&format!("[tolerance]\n{text}")).unwrap().tolerance;
        for (strict, loose) in
            [("", "precision = 9"), ("precision = 6", "precision = 5"), ("", "masks = [{ key = 'id' }]")]
        {
            assert!(is_looser(&tolerance(strict), &tolerance(loose)), "{loose}");
            assert!(!is_looser(&tolerance(loose), &tolerance(strict)), "{strict}");
        }
    }
}
