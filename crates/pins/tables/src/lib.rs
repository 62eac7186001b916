//! Which functions are pure, and table tests for those.
//!
//! A table holds literal inputs and results. It runs against a slice of today's code: the function, and the
//! functions and constants that it needs. So it takes no recording, no page and no host.

mod accept;
mod analysis;
mod calls;
mod code;
mod facts;
mod fill;
mod jobs;
mod language;
mod pins;
mod reason;
mod stub;
mod tables;
pub mod today;
mod verify;

pub use code::{Code, Sources};
pub use fill::fill;
pub use pins::TablePins;
pub use reason::Kind;
pub use stub::{FunctionReport, Stubbed, stub};
pub use tables::Tables;
