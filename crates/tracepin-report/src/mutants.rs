//! The last mutation run, as far as it still fits today's files.

use std::collections::BTreeMap;

use anyhow::Result;
use tracepin_format::files;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{MUTATION_REPORT, MutationReport};

pub struct Mutants {
    /// Without the mutants of stale files.
    pub report: MutationReport,
    /// The text of each mutated file that is not stale.
    pub sources: BTreeMap<String, String>,
    /// The files that have changed since, so that their mutants' places and verdicts may be wrong.
    pub stale: Vec<String>,
}

impl Mutants {
    /// None if `mutate` has left no report.
    pub fn load(workspace: &Workspace) -> Result<Option<Self>> {
        let path = workspace.path(MUTATION_REPORT);
        path.exists().then(|| Ok(Self::of(workspace, MutationReport::load(&path)?))).transpose()
    }

    pub fn of(workspace: &Workspace, MutationReport { suite, files, mut mutants, .. }: MutationReport) -> Self {
        let (mut sources, mut stale) = (BTreeMap::new(), Vec::new());
        for (file, sha256) in &files {
            match files::read_text(&workspace.path(file)) {
                Ok(text) if files::digest(&text) == *sha256 => drop(sources.insert(file.clone(), text)),
                _ => stale.push(file.clone()),
            }
        }
        mutants.retain(|mutant| !stale.contains(&mutant.file));
        Self { report: MutationReport::new(suite, files, mutants), sources, stale }
    }
}
