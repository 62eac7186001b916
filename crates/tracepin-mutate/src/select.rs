//! Which of the mutants a run is about.

use anyhow::{Result, bail, ensure};
use tracepin_format::files;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{Mutant, MutationReport};
use tracepin_format::shard::{Part, Shard};
use tracepin_replay::suite;

use crate::changes::Changes;
use crate::subject::Subject;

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
            Changes::read(workspace, source)?.narrow(files, mutants)?;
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
    pub(crate) fn report_on(&self, share: &[usize], all: Findings, tests: &str) -> MutationReport {
        let Findings { suite, files, mutants } = all;
        let ids: Vec<&str> = mutants.iter().map(|mutant| mutant.id.as_str()).collect();
        let run = files::digest(format!("{:?}", (&suite, &files, ids, tests)));
        let mine = share.iter().map(|&number| mutants[number].clone()).collect();
        MutationReport { part: self.shard.map(|shard| Part { shard, run }), ..MutationReport::new(suite, files, mine) }
    }
}

/// The parts of a report, with the mutants still in the order of their numbers.
pub(crate) struct Findings {
    pub suite: String,
    pub files: std::collections::BTreeMap<String, String>,
    pub mutants: Vec<Mutant>,
}
