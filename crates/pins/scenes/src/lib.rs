//! Scene and smoke tests: what each state looks like in Chrome.
//!
//! A scene is a state as data, and a baseline is its screenshot. `tracepin-capture` reaches the states; this crate
//! stores what they show, compares it, and writes the test files. It knows nothing of the browser's protocol.

mod cache;
mod case;
mod judge;
mod picture;
mod pins;
mod store;
pub mod stubs;
mod take;
mod verify;

use std::num::NonZeroUsize;

pub use cache::cached;
pub use case::{Case, Kind};
pub use pins::Scenes;
pub use take::{Taken, take};
use tracepin_browser::Launch;
pub use verify::verify;

/// How the states are visited.
pub struct Options<'a> {
    /// If it names no way to open the app, the one that the scenes were taken with is used.
    pub launch: Launch,
    pub jobs: Option<NonZeroUsize>,
    /// Hears how many visits are done, of how many.
    pub progress: &'a dyn Fn(usize, usize),
}
