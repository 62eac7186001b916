//! What tracepin stores and exchanges: versioned files, their types, and where they live.
//!
//! This crate knows no other crate of the workspace.

pub mod catalog;
pub mod files;
pub mod layout;
pub mod version;
