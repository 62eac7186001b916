//! The app's code, as it is today and as it was recorded: building, serving, resolving and loading it.
//!
//! This crate knows nothing of verdicts or of the browser.

pub mod bundles;
pub mod candidate;
pub mod http;
pub mod program;
pub mod refresh;
pub mod served;
pub mod site;
pub mod sources;
pub mod subject;
pub mod text;
