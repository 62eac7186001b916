//! A saved result that later runs must not fall behind.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::{Mutant, MutantVerdict, MutationReport};
use tracepin_format::version::{Format, Version};
use tracepin_format::{files, fixture};

use crate::patches::PATCH;

pub const BASELINE: &str = ".lab/characterize/mutation-baseline.json";
const FORMAT: Format = Format::new("tracepin.mutation-baseline", 1, 1);

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    #[serde(flatten)]
    version: Version,
    suites: BTreeMap<String, Section>,
}

/// By id, each with a few words for whoever reviews a change to the file.
#[derive(Default, Serialize, Deserialize)]
struct Section {
    caught: BTreeMap<String, String>,
    missed: BTreeMap<String, String>,
}

impl Baseline {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let stored = read_stored(workspace, BASELINE, FORMAT)?;
        Ok(stored.unwrap_or_else(|| Self { version: FORMAT.current(), suites: BTreeMap::new() }))
    }

    /// The mutants that it already misses, if it has a section for this kind of run.
    pub fn known_misses(&self, report: &MutationReport) -> Option<BTreeSet<String>> {
        Some(self.suites.get(&section_of(report))?.missed.keys().cloned().collect())
    }

    pub fn flag_regressions(&self, report: &mut MutationReport) {
        let Some(section) = self.suites.get(&section_of(report)) else { return };
        for mutant in &mut report.mutants {
            let has_escaped = matches!(mutant.verdict, MutantVerdict::Missed | MutantVerdict::NotRun);
            // A patch that no longer applies has stopped proving anything.
            let has_rotted = mutant.verdict == MutantVerdict::Skipped && mutant.operator == PATCH;
            mutant.regressed = (has_escaped || has_rotted) && section.caught.contains_key(&mutant.id);
        }
    }

    /// A run of only some mutants leaves the others as they were.
    pub fn save(mut self, workspace: &Workspace, report: &MutationReport, is_whole: bool) -> Result<()> {
        let section = self.suites.entry(section_of(report)).or_default();
        if is_whole {
            *section = Section::default();
        }
        for Mutant { id, operator, function, verdict, .. } in &report.mutants {
            let words = format!("{operator} in {}", function.as_deref().unwrap_or("module scope"));
            for (list, listed) in
                [(&mut section.caught, MutantVerdict::Caught), (&mut section.missed, MutantVerdict::Missed)]
            {
                list.remove(id);
                list.extend((*verdict == listed).then(|| (id.clone(), words.clone())));
            }
        }
        fixture::write_json(&workspace.path(BASELINE), &self)
    }
}

fn section_of(MutationReport { suite, mutants, .. }: &MutationReport) -> String {
    if mutants.iter().any(|mutant| mutant.operator == PATCH) { format!("{suite} with patches") } else { suite.clone() }
}

/// A file that users commit, if it exists.
pub fn read_stored<T: DeserializeOwned>(workspace: &Workspace, file: &str, format: Format) -> Result<Option<T>> {
    if !workspace.path(file).exists() {
        return Ok(None);
    }
    let text = files::read_text(&workspace.path(file))?;
    let damaged = || format!("{file} is damaged\nhelp: restore it from version control, or delete it");
    format.check(&serde_json::from_str(&text).with_context(damaged)?, file)?;
    serde_json::from_str(&text).with_context(damaged)
}
