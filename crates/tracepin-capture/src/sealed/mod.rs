//! Runs states again from their seals: with the recorded date, chance and answers, and with no server and no secret.
//!
//! | To | Call |
//! |---|---|
//! | Compare today's scenes with the pinned ones | [`check`] |
//! | Record today's code, or the stored original, into another folder | [`record`] |
//! | Make today's code the stored original of a state | [`accept`] |
//! | Tell, with no browser, which states an edit that replay cannot see may reach | [`edited`] |
//! | Tell, with no browser, in which states other circumstances could show an edit | [`hiding`] |
//! | Look for steps after which the two versions differ | [`search`] |
//! | Drive either version step by step, or do several of these with one Chrome | [`with_chrome`] |
//!
//! Only [`accept`] and [`search`] change committed files.

mod chrome;
mod circumstances;
mod dev_server;
mod edited;
pub(crate) mod judge;
mod screenshots;
mod search;

pub use chrome::{Chrome, Options, Recorded, Refused, accept, check, launch_or_pinned, record, with_chrome};
pub use circumstances::hiding;
pub use edited::{Edited, Edits, edited};
pub use screenshots::screenshots;
pub use search::{Search, Searched, search};
pub use tracepin_browser::network::Code;
pub use tracepin_browser::session::Today;
pub use tracepin_browser::tour::{Seen, Tour};
pub use tracepin_format::seal::{Check, Outcome};
pub use tracepin_format::series::{Difference, Mark};
