//! Opens the app in Chrome, walks its states, and writes a trace and a seal for each. [`sealed`] runs them again.
//!
//! Of the fixtures, this crate knows only the seals.
//!
//! ```no_run
//! use tracepin_capture::{Capture, capture};
//! use tracepin_format::layout::Workspace;
//!
//! let mut options = Capture::default();
//! options.launch.bundles.push("public/bundle.js".into());
//! let report = capture(&Workspace::open("my-app".into())?, &options, &|done, all| eprintln!("{done}/{all}"))?;
//! assert!(report.is_clean());
//! # anyhow::Ok(())
//! ```

mod capture;
mod chooser;
mod edited_uses;
mod explore;
mod init;
mod live;
mod record;
mod runner;
pub mod sealed;
mod walks;

pub use capture::{Capture, Failure, Refresh, Report, capture, rehearse};
pub use explore::{Exploration, Explore, explore};
pub use init::{Init, init};
pub use live::{Live, Lived, live};
pub use record::{Imported, LeftOut, PASSWORD_VARIABLE, Playwright, Record, record, record_playwright, variables_in};
pub use tracepin_app::site;
pub use tracepin_browser::Launch;
pub use tracepin_browser::rewrite::Refusal;
pub use tracepin_browser::secrets::{Personal, Stored};
