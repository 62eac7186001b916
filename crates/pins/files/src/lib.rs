//! Pins what any command writes: its files, its output and its exit code.
//!
//! This crate knows nothing of JavaScript or the browser.

mod command;
mod compare;
mod content;
mod masks;
mod pins;
mod run;

pub use command::Command;
pub use compare::{Change, Drift};
pub use pins::Files;
