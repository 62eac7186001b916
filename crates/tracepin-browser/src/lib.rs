//! Opens the app in Chrome, and walks its states: plain or recorded, in real time or held still, live or sealed.
//!
//! This crate alone knows the browser's protocol. It knows nothing of fixtures or tests.

pub mod chrome;
mod ending;
mod json;
mod listener;
mod manner;
pub mod network;
pub mod rewrite;
pub mod scene;
pub mod secrets;
pub mod session;
pub mod sink;
mod steps;
mod still;
mod tab;
pub mod tour;
mod view;
pub mod visit;

pub use ending::Ending;
pub use json::parse_json;
pub use manner::{Manner, Pause};
pub use session::{Launch, jobs_or_default, without_login};
pub use still::{Patience, StorageFault};
pub use view::{View, Views, Wanted, view};
