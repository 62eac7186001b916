//! Scene and smoke tests: what each state looks like in Chrome.
//!
//! A scene is a state as data, and a baseline is its screenshot. `tracepin-browser` reaches the states; this crate
//! stores what they show, compares it, and writes the test files. It knows nothing of the browser's protocol.

mod cache;
mod case;
mod judge;
mod pins;
mod store;
pub mod stubs;
mod take;
mod verify;

pub use cache::cached;
pub use case::{Case, Kind};
pub use pins::Scenes;
pub use take::{Taken, take};
pub use verify::{Options, verify};
