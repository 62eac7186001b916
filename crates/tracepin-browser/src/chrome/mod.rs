//! Chrome, its contexts and their windows. Nothing outside this module knows its protocol.

mod accessibility;
mod blocks;
mod browser;
mod connection;
mod context;
mod cookies;
mod coverage;
mod error;
mod events;
mod fetch;
mod happening;
pub mod input;
mod launch;
mod realm;
mod targets;
mod window;

pub use accessibility::Accessibility;
pub use blocks::Blocks;
pub use browser::Browser;
pub use context::Context;
pub use error::CallError;
pub use fetch::{Asked, Head, Kind, RawRequest};
pub use happening::{Happening, Started, Thread};
pub use launch::{APP_HOST, Display, find};
pub use realm::Realm;
pub use targets::{Emulation, Script, Setup};
pub use window::Window;
