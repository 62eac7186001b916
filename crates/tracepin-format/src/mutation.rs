//! What a mutation run found.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::catalog::Loc;
use crate::files;
use crate::shard::Part;
use crate::version::{Format, Version};

pub const MUTATION_REPORT: &str = ".lab/characterize/reports/mutation-report.json";
pub const FORMAT: Format = Format::new("tracepin.mutation-report", 1, 1);
/// The operator of a mutant that is a patch.
pub const PATCH: &str = "patch";

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MutationReport {
    #[serde(flatten)]
    pub version: Version,
    /// What was under test: `replay`, or `probes:<folder>`.
    pub suite: String,
    pub caught: usize,
    /// Those of `caught` that nothing but a state replay catches.
    pub state_only: usize,
    pub missed: usize,
    pub not_run: usize,
    pub skipped: usize,
    pub equivalent: usize,
    /// `caught` as a percentage of `caught` and `missed`; none if there is neither.
    pub score: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<Part>,
    /// The SHA-256 of each mutated file's text, as [`files::read_text`] gives it.
    pub files: BTreeMap<String, String>,
    /// By file and position.
    pub mutants: Vec<Mutant>,
}

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mutant {
    /// It stays the same when the function is moved, renamed or reformatted. A patch has its file's name.
    pub id: String,
    pub file: String,
    /// What `replacement` replaces, in today's file. For a patch, the first lines that it changes.
    pub loc: Loc,
    pub replacement: String,
    /// The kind of change, such as `boundary` or `patch`.
    pub operator: String,
    /// The innermost function around it, by its recorded id if it has one.
    pub function: Option<String>,
    pub verdict: MutantVerdict,
    /// The changed lines, each after a `-` or a `+`. For a patch, all of it.
    pub diff: String,
    /// The first test that failed: a case, a boot, a state replay or a probe.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caught_by: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub state_only: bool,
    /// How that test failed, why the mutant was skipped or missed, or why it is equivalent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// How many tests reach it.
    pub reached_by: usize,
    /// The first few of those, the closest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub closest: Vec<String>,
    /// The saved baseline has it as caught, and it no longer is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub regressed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MutantVerdict {
    /// A test fails or hangs.
    Caught,
    /// Tests reach it, and all of them pass.
    Missed,
    /// No test reaches it.
    NotRun,
    /// It does not apply, or the code does not load with it.
    Skipped,
    /// It is not caught, and is marked as changing nothing.
    Equivalent,
}

impl Mutant {
    pub fn is_patch(&self) -> bool {
        self.operator == PATCH
    }
}

impl MutationReport {
    /// Orders and counts the mutants.
    pub fn new(suite: String, files: BTreeMap<String, String>, mut mutants: Vec<Mutant>) -> Self {
        mutants.sort_by_cached_key(|m| (m.file.clone(), m.loc.start.line, m.loc.start.column, m.id.clone()));
        let count = |verdict| mutants.iter().filter(|mutant| mutant.verdict == verdict).count();
        let (caught, missed) = (count(MutantVerdict::Caught), count(MutantVerdict::Missed));
        Self {
            version: FORMAT.current(),
            suite,
            caught,
            state_only: mutants.iter().filter(|mutant| mutant.state_only).count(),
            missed,
            not_run: count(MutantVerdict::NotRun),
            skipped: count(MutantVerdict::Skipped),
            equivalent: count(MutantVerdict::Equivalent),
            score: (caught + missed > 0).then(|| 100.0 * caught as f64 / (caught + missed) as f64),
            part: None,
            files,
            mutants,
        }
    }

    pub fn load(path: &Utf8Path) -> Result<Self> {
        let text = files::read_text(path)?;
        let damaged = || format!("{path} is damaged\nhelp: run `tracepin mutate` again");
        FORMAT.check(&serde_json::from_str(&text).with_context(damaged)?, path.as_str())?;
        serde_json::from_str(&text).with_context(damaged)
    }
}
