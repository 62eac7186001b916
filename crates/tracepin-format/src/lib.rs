//! What tracepin stores and exchanges: versioned files, their types, and where they live.
//!
//! This crate knows no other crate of the workspace.

pub mod boot;
pub mod bundler;
mod by_reason;
pub mod carved_share;
pub mod case;
pub mod catalog;
pub mod change;
pub mod config;
pub mod files;
pub mod finding;
pub mod fingerprints;
pub mod fixture;
pub mod guard;
pub mod inputs;
pub mod json;
pub mod large_cases;
pub mod layout;
pub mod ledger;
pub mod login;
pub mod mocks;
pub mod mutation;
pub mod mutation_records;
pub mod probe;
pub mod program;
pub mod protocol;
pub mod report;
pub mod scene_launch;
pub mod scenes;
pub mod schema;
pub mod seal;
pub mod seals;
pub mod series;
pub mod shadow_report;
pub mod shapes;
pub mod shard;
pub mod site;
pub mod states;
pub mod stored_answers;
pub mod tape;
pub mod text;
pub mod trace;
pub mod value;
pub mod verification;
pub mod version;
pub mod written;
