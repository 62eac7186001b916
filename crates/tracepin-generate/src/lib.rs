//! Chooses cases, and writes, rebinds and updates the fixtures and the test files.
//!
//! This crate knows nothing of the browser.

pub mod accept;
mod carve;
mod choose;
mod earlier;
mod generate;
mod loads;
mod names;
pub mod rebind;
mod store;
pub mod test_files;

pub use generate::{Divergence, FunctionReport, Generated, Options, Status, generate};
