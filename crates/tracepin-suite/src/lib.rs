//! What every kind of pin does, once: recording, verifying and accepting, the cache, the harness, the printer
//! and the `BEHAVIOR:` gate.
//!
//! This crate knows no one kind. A kind implements [`Pins`], and [`golden::Goldens`] if it stores whole results.

pub mod accept;
pub mod behavior;
pub mod cache;
pub mod drift;
pub mod gate;
pub mod git;
pub mod golden;
pub mod harness;
pub mod inputs;
pub mod ledger;
pub mod names;
mod pins;
pub mod scaffold;
mod verdict;
pub mod watch;

pub use pins::{Accepted, Checked, Pins, Purpose, Request, Target, case_advice, is_named};
