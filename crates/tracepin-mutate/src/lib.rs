//! Plants small bugs in today's code, one at a time, and tells which of them the tests catch.
//!
//! This crate never writes to the code under test: a mutant lives in a worker's memory, or in a copy of the workspace.

mod baseline;
mod cases;
mod changes;
mod diff;
mod equivalents;
mod gate;
mod git;
mod mirror;
mod patches;
mod probes;
mod select;
mod sites;
mod subject;
mod switches;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
pub use baseline::BASELINE;
use baseline::Baseline;
use camino::Utf8PathBuf;
pub use equivalents::EQUIVALENTS;
use equivalents::Equivalents;
pub use gate::{Shortfall, shortfall};
pub use probes::Probes;
pub use select::Selection;
use tracepin_format::layout::Workspace;
use tracepin_format::mutation::MutationReport;
use tracepin_node::Progress;

pub struct Options<'a> {
    pub selection: Selection,
    /// The suite under test, instead of the recorded cases.
    pub probes: Option<Probes>,
    /// A folder of `*.patch` files to run, instead of making mutants.
    pub patches: Option<Utf8PathBuf>,
    /// An inconclusive case catches nothing, as under `replay --lenient`.
    pub lenient: bool,
    /// Adds recorded calls as cases, where they catch what no case does.
    pub strengthen: bool,
    /// Strengthening also tries recorded calls with another free text.
    pub vary: bool,
    pub save_baseline: bool,
    /// Marks the selected mutants as equivalent, for this reason.
    pub equivalent: Option<String>,
    /// Builds the app in a workspace, or in a copy of one. Tells whether a command made its files.
    pub refresh: &'a dyn Fn(&Workspace) -> Result<bool>,
    pub progress: Progress<'a>,
}

pub struct Run {
    pub report: MutationReport,
    /// How the cases that the report names were called, by id.
    pub calls: BTreeMap<String, String>,
    /// The ids of the cases that strengthening added.
    pub added: Vec<String>,
    /// How many of them are variations.
    pub variations: usize,
    /// The mutants that the baseline has as missed, if there is one.
    pub known_misses: Option<BTreeSet<String>>,
    pub warnings: Vec<String>,
}

impl Run {
    fn new(report: MutationReport) -> Self {
        Self {
            report,
            calls: BTreeMap::new(),
            added: Vec::new(),
            variations: 0,
            known_misses: None,
            warnings: Vec::new(),
        }
    }
}

/// Fails if the tests do not pass on the code as it is.
pub fn mutate(workspace: &Workspace, options: &Options) -> Result<Run> {
    let (baseline, mut equivalents) = (Baseline::load(workspace)?, Equivalents::load(workspace)?);
    let mut run = match (&options.patches, &options.probes) {
        (Some(folder), _) => patches::run(workspace, folder, options)?,
        (None, Some(probes)) => probes::run(workspace, probes, options)?,
        (None, None) => cases::run(workspace, options)?,
    };
    let MutationReport { suite, files, mut mutants, part, .. } = run.report;
    if let Some(reason) = &options.equivalent {
        equivalents.mark(workspace, &mutants, reason)?;
    }
    run.warnings.extend(equivalents.apply(&mut mutants));
    let mut report = MutationReport { part, ..MutationReport::new(suite, files, mutants) };
    run.known_misses = baseline.known_misses(&report);
    if options.save_baseline {
        baseline.save(workspace, &report, options.selection.is_everything())?;
    } else {
        baseline.flag_regressions(&mut report);
    }
    Ok(Run { report, ..run })
}
