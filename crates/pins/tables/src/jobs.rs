//! What the Node workers do for tables: choose rows, and run them.

use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;
pub use tracepin_format::protocol::Job;
pub use tracepin_format::protocol::tables::{Checked, CheckedRow, Chosen};
use tracepin_node::{Fault, Pool};

/// CPU time, for what no step counter sees, such as a regular expression.
const LIMIT: Duration = Duration::from_secs(10);
/// A worker costs more to start than a few jobs do.
const JOBS_A_WORKER: usize = 40;

pub fn run<T: DeserializeOwned + Send>(jobs: &[Job]) -> Result<Vec<Result<T, Fault>>> {
    if jobs.is_empty() {
        return Ok(Vec::new());
    }
    let mut pool = Pool::start(jobs.len().div_ceil(JOBS_A_WORKER))?;
    Ok(pool.map(jobs, |_| 0, ("tables", &|_, _, _| ()), |worker, job| worker.ask(job, LIMIT)))
}
