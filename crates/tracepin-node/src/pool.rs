//! Workers, and how jobs are shared out among them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracepin_format::protocol::Text;
use tracepin_process::{Reserve, Warm};

use crate::fault::Fault;
use crate::process::Process;
use crate::queue::Queue;
use crate::runtime::{Runtime, temporary_folder};

/// Told how many jobs of a phase are done, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(&'static str, usize, usize) + Sync);

static IDLE: Reserve<Worker> = Reserve::closed();

/// Workers, and a temporary folder for what is passed to them by path.
pub struct Pool {
    workers: Vec<Worker>,
    folder: Utf8PathBuf,
    _temporary: tempfile::TempDir,
}

pub struct Worker {
    runtime: Arc<Runtime>,
    /// None after a fault, until the next job.
    process: Option<Process>,
}

impl Pool {
    /// From now on, workers outlive their pools, and keep the stored files that they have parsed.
    pub fn keep_warm() -> Warm {
        IDLE.open()
    }

    /// Starts a worker for each job that can run at once. It does not wait for them.
    pub fn start(jobs: usize) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let count = jobs.clamp(1, cores);
        let mut workers: Vec<_> = std::iter::from_fn(|| IDLE.take(|_| true)).take(count).collect();
        let runtime = match workers.first() {
            Some(worker) => worker.runtime.clone(),
            None => Arc::new(Runtime::unpack_worker()?),
        };
        while workers.len() < count {
            workers.push(Worker { process: Some(Process::spawn(&runtime, IDLE.is_open())?), runtime: runtime.clone() });
        }
        let (folder, temporary) = temporary_folder()?;
        tracing::debug!("started the workers; their files are in {folder}");
        Ok(Self { workers, folder, _temporary: temporary })
    }

    pub fn size(&self) -> usize {
        self.workers.len()
    }

    pub fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    /// Gives each item to the next free worker, the costliest first. The results keep the items' order.
    pub fn map<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        cost: impl Fn(&T) -> u64,
        phase: (&'static str, Progress),
        work: impl Fn(&mut Worker, &T) -> R + Sync,
    ) -> Vec<R> {
        self.map_by_kind(items, |item| (cost(item), false), phase, work)
    }

    /// The same for items of two kinds, which run different code: each worker keeps to one while it can.
    pub fn map_by_kind<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        cost_and_kind: impl Fn(&T) -> (u64, bool),
        (label, progress): (&'static str, Progress),
        work: impl Fn(&mut Worker, &T) -> R + Sync,
    ) -> Vec<R> {
        let (queue, done) = (Queue::new(items.iter().map(cost_and_kind)), AtomicUsize::new(0));
        progress(label, 0, items.len());
        let drain = |worker: &mut Worker, mut kind: bool| {
            let mut results = Vec::new();
            while let Some(index) = queue.take(&mut kind) {
                results.push((index, work(worker, &items[index])));
                progress(label, done.fetch_add(1, Ordering::Relaxed) + 1, items.len());
            }
            results
        };
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let workers = self.workers.iter_mut().zip([false, true].into_iter().cycle());
            let threads: Vec<_> = workers.map(|(worker, kind)| scope.spawn(move || drain(worker, kind))).collect();
            let joined = threads.into_iter().map(|thread| thread.join());
            joined.flat_map(|results| results.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        });
        tracing::debug!("{label}");
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if IDLE.is_open() {
            self.workers.drain(..).for_each(|worker| IDLE.put(worker));
        }
        // All are told before any is waited for.
        self.workers.iter_mut().filter_map(|worker| worker.process.as_mut()).for_each(Process::kill);
    }
}

impl Worker {
    /// Runs a job that answers with its result alone.
    pub fn ask<T: DeserializeOwned>(&mut self, job: &impl Serialize, limit: Duration) -> Result<T, Fault> {
        self.run(job, limit, |_| Ok(limit))
    }

    /// Runs a job. `on_line` gets each line before the result, and says how long the next may take.
    pub fn run<T: DeserializeOwned>(
        &mut self,
        job: &impl Serialize,
        mut limit: Duration,
        mut on_line: impl FnMut(&str) -> serde_json::Result<Duration>,
    ) -> Result<T, Fault> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "lowercase")]
        enum End<T> {
            Done(T),
            Error(Text),
        }
        let garbled = |error| Fault::Refused(format!("its answer is not understood: {error}"));
        Fault::unless_abandoned()?;
        // Only a worker that finished its job is used again.
        let process = self.process.take().map_or_else(|| Process::spawn(&self.runtime, IDLE.is_open()), Ok);
        let mut process = process.map_err(|error| Fault::Refused(format!("{error:#}")))?;
        let request = serde_json::to_string(job).map_err(garbled)? + "\n";
        tracing::debug!("sent {:.600}", request.trim_end());
        process.send(&request)?;
        loop {
            let line = process.receive(limit)?;
            if !(line.starts_with(r#"{"done""#) || line.starts_with(r#"{"error""#)) {
                limit = on_line(&line).map_err(garbled)?;
                continue;
            }
            return match serde_json::from_str(&line).map_err(garbled)? {
                End::Done(result) => {
                    self.process = Some(process);
                    Ok(result)
                }
                End::Error(Text(message)) => Err(Fault::Refused(message)),
            };
        }
    }
}
