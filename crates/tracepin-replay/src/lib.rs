//! Runs the fixtures against today's code, in Node workers, and gives each case a verdict.
//!
//! This crate knows nothing of the browser.
//!
//! ```no_run
//! use tracepin_format::{fixture::Fixtures, layout::Workspace};
//! use tracepin_replay::{Options, replay};
//!
//! let workspace = Workspace::open("my-app".into())?;
//! let run = replay(&workspace, &Fixtures::load(&workspace)?, &Options::default(), &|_phase, _done, _all| ())?;
//! assert!(run.report.is_green(false));
//! # anyhow::Ok(())
//! ```

mod changed;
pub mod execute;
pub mod judge;
pub mod known;
mod replay;
mod share;
pub mod suite;

pub use replay::{Options, Run, replay};
pub use share::sealed_cost;
