//! Test files with `test.todo` calls, and whether they may be filled in.
//!
//! A command loads the [`Fingerprints`], asks [`find`] for its scaffolds, makes tests for each one's symbols, writes
//! [`Scaffold::fill`] through [`Fingerprints::write`], and prints the [`Summary`].

mod find;
mod fingerprints;
mod summary;
mod todos;

pub use find::{Scaffold, Selection, find};
pub use fingerprints::{Fingerprints, Standing};
pub use summary::{Gap, GapKind, Summary};
pub use tracepin_format::fingerprints::FINGERPRINTS;
