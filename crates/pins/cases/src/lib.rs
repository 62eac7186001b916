//! The recorded cases, boots and state replays of a workspace, as a kind of pin.
//!
//! `tracepin-capture` and `tracepin-generate` record them, and `tracepin-replay` runs them.

mod accept;
mod explore;
mod gate;
mod hiding;
mod pins;
pub mod renewal;
mod run;
mod settle;
mod untested;
mod variations;

pub use explore::explore;
pub use pins::Cases;
pub use run::{cached, replay};
pub use settle::{Browser, Settling};
pub use tracepin_capture::sealed::Search;
