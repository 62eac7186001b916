//! What is known of a workspace, as a page to look at and in the formats that CI systems read.
//!
//! An [`Overview`] gathers the facts once, and each of the [`formats`] only spells them. Recorded text is never
//! trusted: every format escapes it in its own way.

pub mod cuts;
pub mod formats;
pub mod mutants;
pub mod overview;

pub use overview::Overview;
