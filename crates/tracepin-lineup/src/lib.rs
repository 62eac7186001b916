//! The second judge. Where replay is not green, it lines the recording up with a new one of today's code, and tells a
//! new form from a new behaviour.
//!
//! This crate knows nothing of the browser: it is given what a sealed run found, and that run's traces.

mod author;
mod changes;
mod comparison;
mod coverage;
mod doubts;
mod edits;
mod fit;
mod hints;
mod judge;
mod learnt;
mod lined;
mod rulings;
mod version;

pub use coverage::Coverage;
pub use doubts::unloaded;
pub use judge::{Evidence, Judgement, judge, states_to_settle};
pub use version::{EditedPlaces, Load, Version, edited_places};
