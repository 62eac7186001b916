//! The workers' answers of a run, stored so that they can be judged later, or with those of other machines.
//!
//! Retirement and root causes depend on all the answers, so shards exchange answers and not verdicts.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tracepin_app::candidate::Candidate;
use tracepin_format::config::Config;
use tracepin_format::files;
use tracepin_format::fixture::Fixtures;
use tracepin_format::layout::{CACHE, Workspace};
use tracepin_format::protocol::Answer;
use tracepin_format::shard::{Part, Shard};
use tracepin_format::version::{Format, Version};
use tracepin_suite::inputs::tool_version;

use crate::Run;
use crate::suite::{Answers, Entry};

pub const SHEET: Format = Format::new("tracepin.replay-shard", 1, 1);
const KEPT: &str = "observed.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sheet {
    #[serde(flatten)]
    version: Version,
    pub part: Part,
    /// By the id of their entry.
    answers: BTreeMap<String, Answer>,
}

/// Answers that a replay takes in place of running their entries.
#[derive(Debug, Clone, Default)]
pub enum Known {
    #[default]
    Nothing,
    /// Passed over if the code has changed since.
    Kept(Sheet),
    /// Every shard of one run. Nothing else runs, and other code is refused.
    Shards(Vec<Sheet>),
}

impl Sheet {
    pub fn of(workspace: &Workspace, fixtures: &Fixtures, run: &Run, shard: Shard) -> Result<Self> {
        let answers = Entry::all(fixtures).into_iter().zip(&run.answers);
        Ok(Self {
            version: SHEET.current(),
            part: Part { shard, run: digest(workspace, fixtures, &run.candidates)? },
            answers: answers.filter_map(|(entry, answer)| Some((entry.id, answer.clone()?))).collect(),
        })
    }

    /// Keeps it for [`Known::kept`].
    pub fn keep(&self, workspace: &Workspace) -> Result<()> {
        files::write(&workspace.path(CACHE).join(KEPT), serde_json::to_vec(&(tool_version(), self))?)
    }
}

impl Known {
    pub fn kept(workspace: &Workspace) -> Self {
        let bytes = std::fs::read(workspace.path(CACHE).join(KEPT)).unwrap_or_default();
        match serde_json::from_slice::<(String, Sheet)>(&bytes) {
            Ok((tools, sheet)) if tools == tool_version() => Self::Kept(sheet),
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
            Self::Kept(sheet) if sheet.part.run == today()? => {
                Ok(entries.iter().map(|entry| sheet.answers.get(&entry.id).cloned()).collect())
            }
            Self::Nothing | Self::Kept(_) => Ok(vec![None; entries.len()]),
            Self::Shards(sheets) => {
                let today = today()?;
                if sheets.iter().any(|sheet| sheet.part.run != today) {
                    bail!(
                        "the shards of `replay` ran other code or other tests than this workspace has\n\
                         help: merge in a checkout of the same commit, with the same tracepin"
                    );
                }
                entries.iter().map(|entry| worst(sheets, entry).map(Some)).collect()
            }
        }
    }
}

/// A shard also runs the callers of a function that is gone, so several may have answered. A failure stands.
fn worst(sheets: &[Sheet], entry: &Entry) -> Result<Answer> {
    let answers = sheets.iter().filter_map(|sheet| sheet.answers.get(&entry.id));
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
    let code: Vec<_> = candidates.iter().map(|today| (today.program.digest(), today.recorded_ids())).collect();
    let all = (env!("CARGO_PKG_VERSION"), stored, code, Config::load(workspace)?.tolerance);
    Ok(files::digest(serde_json::to_vec(&all)?))
}
