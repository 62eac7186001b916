//! The lines that `--in-diff` names, and the mutants on them.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};
use tracepin_format::files;
use tracepin_format::layout::{Workspace, is_script};

use crate::diff::{self, FileDiff};
use crate::git;
use crate::subject::{Planted, SourceFile};

pub struct Changes {
    diffs: Vec<FileDiff>,
    /// New files that git does not know yet.
    untracked: Vec<String>,
    /// None for a diff that was handed over.
    tracked: Option<Vec<String>>,
}

impl Changes {
    pub fn read(workspace: &Workspace, source: &str) -> Result<Self> {
        let text = match source {
            "-" => std::io::read_to_string(std::io::stdin())?,
            _ if workspace.path(source).exists() && !workspace.path(source).is_dir() => {
                files::read_text(&workspace.path(source))?
            }
            _ => return Self::since(workspace, source),
        };
        let no_diff = || {
            format!(
                "--in-diff={source} is not a unified diff\nhelp: make it with `git diff`, or name a git ref instead"
            )
        };
        let diffs = diff::parse(&text).with_context(no_diff)?;
        ensure!(!diffs.is_empty() || text.trim().is_empty() || text.starts_with("diff "), no_diff());
        Ok(Self { diffs, untracked: Vec::new(), tracked: None })
    }

    fn since(workspace: &Workspace, base: &str) -> Result<Self> {
        let fork = tracepin_suite::git::fork_point(workspace, base)
            .with_context(|| format!("--in-diff={base} is no file, so it is taken for a git ref"))?;
        let git = |args: &[&str]| {
            git::output(git::command(workspace.root()).args(args))?
                .map_err(|why| anyhow!("git {} failed: {why}", args[0]))
        };
        let text = git(&["diff", "--relative", "--unified=0", "--no-color", "--no-ext-diff", "--text", &fork])?;
        let names = |args: &[&str]| git(args).map(|text| text.split_terminator('\0').map(String::from).collect());
        let untracked = names(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        Ok(Self { diffs: diff::parse(&text)?, untracked, tracked: Some(names(&["ls-files", "-z"])?) })
    }

    pub fn narrow(&self, files: &[SourceFile], mutants: &mut Vec<Planted>) -> Result<()> {
        let mut paths = self.diffs.iter().map(|diff| &diff.path).chain(&self.untracked);
        let code = paths.find(|path| is_script(path));
        let is_seen: Vec<bool> = files.iter().map(|file| self.sees(file)).collect();
        if let Some(path) = code {
            // Passing with no mutant would say that the change is well tested.
            ensure!(
                is_seen.contains(&true) || files.iter().any(|file| !file.origins.is_empty()),
                "the diff changes {path}, and nothing tells where its lines are in the built files that the tests run\n\
                 help: pin a build that has source maps, or test the sources with `tracepin rebind --auto=<entry>`"
            );
        }
        let touched = files.iter().map(|file| self.touched(file)).collect::<Result<Vec<_>>>()?;
        mutants.retain(|Planted { file, function, loc, .. }| {
            let origins = &files[*file].origins;
            if is_seen[*file] || origins.is_empty() {
                return touched[*file].iter().any(|lines| lines.start <= loc.end.line && loc.start.line < lines.end);
            }
            // The recorded lines of a source may have shifted, so its whole file counts, and so does a new function.
            function.as_ref().is_some_and(|id| origins.get(id).map_or(code.is_some(), |source| self.has(source)))
        });
        Ok(())
    }

    fn has(&self, file: &String) -> bool {
        self.untracked.contains(file) || self.diffs.iter().any(|diff| diff.is_of(file))
    }

    /// Whether a change to this file would be among these. One to a build's output often is not.
    fn sees(&self, file: &SourceFile) -> bool {
        self.has(&file.name) || self.tracked.as_ref().map_or(!file.is_built, |tracked| tracked.contains(&file.name))
    }

    fn touched(&self, file: &SourceFile) -> Result<Vec<Range<u32>>> {
        if self.untracked.contains(&file.name) {
            return Ok(Vec::from_iter(Some(0..u32::MAX)));
        }
        // `b/index.js` is a better fit for `index.js` than `b/test/index.js` is.
        let diff = self.diffs.iter().filter(|diff| diff.is_of(&file.name)).min_by_key(|diff| diff.path.len());
        let (changes, lines) = (diff.map_or(&[][..], |diff| &diff.changes), Vec::from_iter(file.text.lines()));
        for (number, added) in changes.iter().flat_map(|change| change.new.clone().zip(&change.added)) {
            let today = lines.get((number as usize).wrapping_sub(1)).map(|line| line.trim());
            ensure!(
                today == Some(added.trim_start_matches('\u{feff}').trim()),
                "the diff is not of today's code: line {number} of {} differs\nhelp: make the diff again",
                file.name
            );
        }
        Ok(changes.iter().map(diff::Change::touched).collect())
    }
}
