//! Pins what any command writes: its files, its output and its exit code.
//!
//! This crate knows nothing of JavaScript or the browser.

mod compare;
mod content;
mod manifest;
mod masks;
mod run;

pub use compare::{Change, Drift, compare};
pub use manifest::{Content, Entry, Kind, Manifest};
pub use masks::Hits;
pub use run::run;
