//! The recorded cases, boots and state replays of a workspace, as a kind of pin.
//!
//! `tracepin-capture` and `tracepin-generate` record them, and `tracepin-replay` runs them.

mod gate;
mod pins;
mod run;

pub use pins::Cases;
pub use run::{cached, replay};
