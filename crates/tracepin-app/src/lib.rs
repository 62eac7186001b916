//! The app's code, as it is today and as it was recorded: building, serving, resolving and loading it.
//!
//! This crate knows nothing of verdicts or of the browser.

mod bundler;
pub mod bundles;
pub mod candidate;
pub mod copies;
mod error;
mod hashes;
pub mod http;
mod import_map;
mod keys;
pub mod moved;
mod page;
pub mod program;
mod reads;
pub mod refresh;
pub mod served;
pub mod site;
pub mod sources;
pub mod subject;
pub mod text;
pub mod topics;
mod undeclared;

pub use error::{LoadError, Unresolved};
pub use keys::{beside, unhashed};
