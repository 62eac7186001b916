//! What a run is asked to do, and what it gives back.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use tracepin_format::mutation::MutationReport;
use tracepin_node::Progress;
use tracepin_probes::Corpus;

use crate::gate::Shortfall;
use crate::select::Selection;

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
    /// Pass at this percentage of caught mutants, whichever are missed.
    pub min_score: Option<f64>,
    pub progress: Progress<'a>,
}

/// Paths are relative to the workspace.
pub struct Probes {
    pub folder: Utf8PathBuf,
    /// Runs instead of the folder's probes.
    pub corpus: Option<Corpus>,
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
    /// Why it does not pass.
    pub shortfall: Option<Shortfall>,
    pub warnings: Vec<String>,
}

impl Run {
    pub(crate) fn new(report: MutationReport) -> Self {
        Self {
            report,
            calls: BTreeMap::new(),
            added: Vec::new(),
            variations: 0,
            known_misses: None,
            shortfall: None,
            warnings: Vec::new(),
        }
    }
}
