//! The one way to start Node: a pool of workers that take the jobs of `docs/worker-protocol.md`.
//!
//! This crate does not know what a job means.

mod fault;
mod pool;
mod process;
mod queue;
mod runtime;

pub use fault::Fault;
pub use pool::{Pool, Progress, Worker};
pub use queue::piece_counts;
pub use runtime::Runtime;
