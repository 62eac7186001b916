//! Which of the mutants a run is about.

use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};
use tracepin_format::files;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{Mutant, MutationReport};
use tracepin_format::shard::{Part, Shard};
use tracepin_replay::suite;

use crate::diff::{self, FileDiff};
use crate::git;
use crate::subject::{SourceFile, Subject};

/// By default, all of them.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub ids: Vec<String>,
    /// Part of a function's id or of a file's name, in which `*` stands for any text.
    pub filter: Option<String>,
    /// A diff's file, `-` for stdin, or a git ref.
    pub in_diff: Option<String>,
    pub sample: Option<usize>,
    /// Another seed gives another sample.
    pub seed: u64,
    pub shard: Option<Shard>,
}

impl Selection {
    pub(crate) fn is_everything(&self) -> bool {
        self.ids.is_empty()
            && self.filter.is_none()
            && self.in_diff.is_none()
            && self.sample.is_none()
            && self.shard.is_none()
    }

    /// Applies all but the shard, which needs the costs.
    pub(crate) fn narrow(&self, workspace: &Workspace, subject: &mut Subject) -> Result<()> {
        let Subject { files, mutants } = subject;
        ensure!(
            !mutants.is_empty(),
            "the tests load no code to mutate\nhelp: it must be in the workspace, outside node_modules"
        );
        self.keep_named(mutants, |m| {
            (m.id.clone(), [m.function.clone().unwrap_or_default(), files[m.file].name.clone()])
        })?;
        if let Some(source) = &self.in_diff {
            let changes = Changes::read(workspace, source)?;
            let touched = files.iter().map(|file| changes.touched(file)).collect::<Result<Vec<_>>>()?;
            let overlaps = |lines: &Range<u32>, first: u32, last: u32| lines.start <= last && first < lines.end;
            mutants.retain(|m| touched[m.file].iter().any(|lines| overlaps(lines, m.loc.start.line, m.loc.end.line)));
        }
        self.keep_sample(mutants, |mutant| &mutant.id);
        Ok(())
    }

    /// `names` gives an item's id, and the names that a filter may match.
    pub(crate) fn keep_named<T>(&self, items: &mut Vec<T>, names: impl Fn(&T) -> (String, [String; 2])) -> Result<()> {
        if !self.ids.is_empty() {
            items.retain(|item| self.ids.contains(&names(item).0));
            if let Some(unknown) = self.ids.iter().find(|id| !items.iter().any(|item| names(item).0 == **id)) {
                bail!(
                    "there is no mutant {unknown} in today's code\nhelp: `tracepin mutate` lists them with their ids"
                );
            }
        }
        if let Some(filter) = &self.filter {
            let pattern = suite::Selection { filter: Some(filter.clone()), cases: Vec::new() };
            items.retain(|item| names(item).1.iter().any(|name| pattern.includes(name, "")));
            ensure!(
                !items.is_empty(),
                "no mutant matches --filter={filter}\nhelp: it is part of a function's id or of a file's name"
            );
        }
        Ok(())
    }

    /// The same ids give the same sample, so an edit elsewhere leaves most of it in place.
    pub(crate) fn keep_sample<T>(&self, items: &mut Vec<T>, id: impl Fn(&T) -> &str) {
        let Some(size) = self.sample.filter(|size| *size < items.len()) else { return };
        let rank = |item: &T| files::digest(format!("{}\n{}", self.seed, id(item)));
        let mut ranks: Vec<String> = items.iter().map(rank).collect();
        let (_, first_left_out, _) = ranks.select_nth_unstable(size);
        items.retain(|item| rank(item) < *first_left_out);
    }

    /// The numbers of this machine's share of `count` mutants.
    pub(crate) fn share(&self, count: usize, cost: impl Fn(usize) -> u64) -> Vec<usize> {
        match self.shard {
            Some(shard) => shard.select(0..count, |&number| cost(number)),
            None => (0..count).collect(),
        }
    }

    /// Narrows the report of all the selected mutants to the `share` that ran. `tests` describes the suite.
    pub(crate) fn report_on(&self, share: &[usize], all: Unsorted, tests: &str) -> MutationReport {
        let Unsorted { suite, files, mutants } = all;
        let ids: Vec<&str> = mutants.iter().map(|mutant| mutant.id.as_str()).collect();
        let run = files::digest(format!("{:?}", (&suite, &files, ids, tests)));
        let mine = share.iter().map(|&number| mutants[number].clone()).collect();
        MutationReport { part: self.shard.map(|shard| Part { shard, run }), ..MutationReport::new(suite, files, mine) }
    }
}

/// The parts of a report, with the mutants still in the order of their numbers.
pub(crate) struct Unsorted {
    pub suite: String,
    pub files: std::collections::BTreeMap<String, String>,
    pub mutants: Vec<Mutant>,
}

/// What `--in-diff` names.
struct Changes {
    diffs: Vec<FileDiff>,
    /// New files that git does not know yet.
    untracked: Vec<String>,
}

impl Changes {
    fn read(workspace: &Workspace, source: &str) -> Result<Self> {
        let text = match source {
            "-" => std::io::read_to_string(std::io::stdin())?,
            _ if workspace.path(source).is_file() => files::read_text(&workspace.path(source))?,
            _ => return Self::since(workspace, source),
        };
        let diffs = diff::parse(&text);
        ensure!(
            !diffs.is_empty() || text.trim().is_empty() || text.starts_with("diff "),
            "--in-diff={source} is not a unified diff\nhelp: make it with `git diff`, or name a git ref instead"
        );
        Ok(Self { diffs, untracked: Vec::new() })
    }

    fn since(workspace: &Workspace, base: &str) -> Result<Self> {
        let git = |args: &[&str]| {
            git::output(git::command(workspace.root()).args(args))?.map_err(|why| {
                anyhow!(
                    "--in-diff={base} is neither a file nor a git ref: {why}\nhelp: name a diff, or a ref such as main"
                )
            })
        };
        let fork = git(&["merge-base", "--end-of-options", base, "HEAD"])?;
        let text = git(&["diff", "--relative", "--unified=0", "--no-color", "--no-ext-diff", "--text", fork.trim()])?;
        let untracked = git(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        Ok(Self { diffs: diff::parse(&text), untracked: untracked.split('\0').map(String::from).collect() })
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
