//! Runs the fixtures against today's code, in Node workers, and gives each case a verdict.
//!
//! This crate knows nothing of the browser.

pub mod cache;
pub mod candidate;
mod changed;
pub mod execute;
pub mod judge;
pub mod log;
pub mod program;
mod replay;
pub mod served;
mod share;
pub mod sheet;
pub mod subject;
pub mod suite;
pub mod worker;

pub use replay::{Options, Run, replay};
