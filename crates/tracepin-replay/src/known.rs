//! Answers that a replay need not compute again: those of the shards, or of the last report.

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use serde_json::json;
use tracepin_app::candidate::Candidate;
use tracepin_format::config::Config;
use tracepin_format::files;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::{CACHE, Workspace};
use tracepin_format::protocol::Answer;
use tracepin_format::shard::{Part, Shard};
use tracepin_format::stored_answers::{STORED_ANSWERS, StoredAnswers};
use tracepin_suite::inputs::tool_version;

use crate::Run;
use crate::suite::{Answers, Entry};

const KEPT: &str = "observed.json";

/// Answers that a replay takes in place of running their entries.
#[derive(Debug, Clone, Default)]
pub enum Known {
    #[default]
    Nothing,
    /// Passed over if the code has changed since.
    Kept(StoredAnswers),
    /// Every shard of one run. Nothing else runs, and other code is refused.
    Shards(Vec<StoredAnswers>),
}

pub fn stored(workspace: &Workspace, fixtures: &Fixtures, run: &Run, shard: Shard) -> Result<StoredAnswers> {
    let answers = Entry::all(fixtures).into_iter().zip(&run.answers);
    Ok(StoredAnswers {
        version: STORED_ANSWERS.current(),
        part: Part { shard, run: digest(workspace, fixtures, &run.candidates)? },
        answers: answers.filter_map(|(entry, answer)| Some((entry.id, answer.clone()?))).collect(),
    })
}

/// Keeps them for [`Known::kept`].
pub fn keep(workspace: &Workspace, answers: &StoredAnswers) -> Result<()> {
    files::write(&workspace.path(CACHE).join(KEPT), serde_json::to_vec(&(tool_version(), answers))?)
}

impl Known {
    pub fn kept(workspace: &Workspace) -> Self {
        let bytes = std::fs::read(workspace.path(CACHE).join(KEPT)).unwrap_or_default();
        match serde_json::from_slice::<(String, StoredAnswers)>(&bytes) {
            Ok((tools, stored)) if tools == tool_version() => Self::Kept(stored),
            _ => Self::Nothing,
        }
    }

    pub(crate) fn answers(
        &self,
        workspace: &Workspace,
        fixtures: &Fixtures,
        entries: &[Entry],
        candidates: &[Candidate],
    ) -> Result<Answers> {
        let today = || digest(workspace, fixtures, candidates);
        match self {
            Self::Kept(stored) if stored.part.run == today()? => {
                Ok(entries.iter().map(|entry| stored.answers.get(&entry.id).cloned()).collect())
            }
            Self::Nothing | Self::Kept(_) => Ok(vec![None; entries.len()]),
            Self::Shards(shards) => {
                let today = today()?;
                if shards.iter().any(|stored| stored.part.run != today) {
                    bail!(
                        "the shards of `replay` ran other code or other tests than this workspace has\n\
                         help: merge in a checkout of the same commit, with the same tracepin"
                    );
                }
                entries.iter().map(|entry| worst(shards, entry).map(Some)).collect()
            }
        }
    }
}

/// A shard also runs the callers of a function that is gone, so several may have answered. A failure stands.
fn worst(shards: &[StoredAnswers], entry: &Entry) -> Result<Answer> {
    let answers = shards.iter().filter_map(|stored| stored.answers.get(&entry.id));
    let mut worst = answers.clone().min_by_key(|answer| answer.verdict().gravity()).cloned().with_context(|| {
        format!("no shard of `replay` has an answer for {}\nhelp: run all the shards again", entry.id)
    })?;
    // Each answer lists only the branches that were new to its worker.
    worst.usage.branches = answers.flat_map(|answer| answer.usage.branches.iter().copied()).collect();
    worst.usage.branches.sort_unstable();
    worst.usage.branches.dedup();
    Ok(worst)
}

/// All that a verdict depends on. It is the same in every checkout of one commit.
fn digest(workspace: &Workspace, fixtures: &Fixtures, candidates: &[Candidate]) -> Result<String> {
    let found = walkdir::WalkDir::new(&fixtures.folder).sort_by_file_name().into_iter();
    let mut paths = found.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json" || extension == "gz"));
    let stored: Vec<_> =
        paths.par_iter().map(|path| std::fs::read(path).map(files::digest)).collect::<Result<_, _>>()?;
    let describe =
        |today: &Candidate| json!([today.program.digest(), today.recorded_ids(), today.pages_with_edited_handlers()]);
    let code: Vec<_> = candidates.iter().map(describe).collect();
    let all = (env!("CARGO_PKG_VERSION"), stored, code, Config::load(workspace)?.tolerance);
    Ok(files::digest(serde_json::to_vec(&all)?))
}
