//! Pins what functions return in Node, for code that needs no page.
//!
//! Results are opaque here: `runtime-js/probe` encodes and compares them with replay's codec.

mod folder;
mod node;
mod options;
mod pins;
mod recording;
mod source;
mod suite;

pub use folder::{DRIFT_REPORT, Folder};
pub use options::{Corpus, Options};
pub use pins::Probes;
pub use suite::{Checked, Suite};
