//! Opens the app in Chrome, and walks its states: plain, recorded or held still.
//!
//! This crate alone knows the browser's protocol. It knows nothing of fixtures or tests.

pub mod chrome;
pub mod folder;
mod json;
pub mod login;
pub mod rewrite;
pub mod secrets;
pub mod session;
pub mod sink;
mod steps;
mod view;
pub mod visit;

pub use json::parse_json;
pub use session::{Launch, without_login};
pub use view::{View, Views, Wanted, view};

/// How many visits run at once. Each spends much of its time waiting, so one core takes two.
pub fn default_jobs() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).clamp(2, 8)
}
