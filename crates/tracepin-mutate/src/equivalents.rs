//! Mutants that the user has judged to change nothing, each with the reason.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use tracepin_format::fixture;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{Mutant, MutantVerdict};
use tracepin_format::version::{Format, Version};

use crate::baseline::read_stored;

pub const EQUIVALENTS: &str = ".lab/characterize/equivalent-mutants.json";
const FORMAT: Format = Format::new("tracepin.equivalent-mutants", 1, 1);

#[derive(Serialize, Deserialize)]
pub struct Equivalents {
    #[serde(flatten)]
    version: Version,
    mutants: BTreeMap<String, Mark>,
}

/// All but the reason is for whoever reviews the mark.
#[derive(Serialize, Deserialize)]
struct Mark {
    reason: String,
    #[serde(default)]
    function: Option<String>,
    #[serde(default)]
    diff: Vec<String>,
}

impl Equivalents {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let stored = read_stored(workspace, EQUIVALENTS, FORMAT)?;
        Ok(stored.unwrap_or_else(|| Self { version: FORMAT.current(), mutants: BTreeMap::new() }))
    }

    pub fn mark(&mut self, workspace: &Workspace, mutants: &[Mutant], reason: &str) -> Result<()> {
        for Mutant { id, function, diff, verdict, message, .. } in mutants {
            if matches!(verdict, MutantVerdict::Caught | MutantVerdict::Skipped) {
                let shown = message.as_deref().unwrap_or_default();
                bail!("the mutant {id} is not equivalent: {shown}\nnote: nothing was marked");
            }
            let diff = diff.lines().map(String::from).collect();
            self.mutants.insert(id.clone(), Mark { reason: reason.into(), function: function.clone(), diff });
        }
        fixture::write_json(&workspace.path(EQUIVALENTS), self)
    }

    /// Marked mutants still run, since a new case may prove a mark wrong. Returns a warning for each of those.
    pub fn apply(&self, mutants: &mut [Mutant]) -> Vec<String> {
        let mut warnings = Vec::new();
        for mutant in mutants {
            match (self.mutants.get(&mutant.id), mutant.verdict) {
                (Some(mark), MutantVerdict::Missed | MutantVerdict::NotRun) => {
                    (mutant.verdict, mutant.message) = (MutantVerdict::Equivalent, Some(mark.reason.clone()));
                }
                (Some(_), MutantVerdict::Caught) => warnings.push(format!(
                    "the mutant {} is caught, so it is not equivalent; take it out of {EQUIVALENTS}",
                    mutant.id
                )),
                _ => {}
            }
        }
        warnings
    }
}
