//! What the Node workers do for tables: choose rows, and run them.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tracepin_format::config::Tolerance;
use tracepin_format::protocol::Text;
use tracepin_format::report::Difference;
use tracepin_node::{Fault, Pool};

use crate::analysis::Slice;
use crate::calls::Call;

/// CPU time, for what no step counter sees, such as a regular expression.
const LIMIT: Duration = Duration::from_secs(10);
/// A worker costs more to start than a few jobs do.
const JOBS_A_WORKER: usize = 40;

#[derive(Serialize)]
#[serde(tag = "job", rename_all = "lowercase")]
pub enum Job<'a> {
    Table {
        #[serde(flatten)]
        slice: Slice,
        kept: Vec<&'a str>,
        calls: &'a [Call],
        explores: bool,
    },
    Rows {
        code: String,
        rows: Vec<&'a str>,
        tolerance: &'a Tolerance,
    },
}

#[derive(Deserialize)]
pub struct Chosen {
    pub rows: Vec<String>,
    /// How a recorded call differs from a run of the function alone.
    pub contradiction: Option<Text>,
}

#[derive(Deserialize)]
pub struct Checked {
    pub rows: Vec<CheckedRow>,
    pub tolerated: BTreeMap<String, u64>,
}

#[derive(Clone, Default, Deserialize)]
pub struct CheckedRow {
    pub args: Option<String>,
    /// None if it passed.
    pub message: Option<String>,
    pub difference: Option<Difference>,
    /// The row that would pass.
    pub today: Option<String>,
}

pub fn run<T: DeserializeOwned + Send>(jobs: &[Job]) -> Result<Vec<Result<T, Fault>>> {
    if jobs.is_empty() {
        return Ok(Vec::new());
    }
    let mut pool = Pool::start(jobs.len().div_ceil(JOBS_A_WORKER))?;
    Ok(pool.map(jobs, |_| 0, ("tables", &|_, _, _| ()), |worker, job| worker.ask(job, LIMIT)))
}
