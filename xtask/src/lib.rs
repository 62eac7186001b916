//! The repository's chores, the same on a desk and in CI. The end-to-end tests run some of them too.

pub mod apps;
pub mod bench;
pub mod checks;
pub mod demo;
mod files;
pub mod idl;
pub mod package;
mod program;
pub mod setup;

use std::path::Path;

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the repository")
}
