//! Chooses cases, and writes, rebinds and updates the fixtures and the test files.
//!
//! This crate knows nothing of the browser.
//!
//! ```no_run
//! use tracepin_format::layout::Workspace;
//! use tracepin_generate::{Options, generate};
//!
//! let mut options = Options::default();
//! options.filter.exclude.push("src/debug".parse()?);
//! let generated = generate(&Workspace::open("my-app".into())?, &options, &|_phase, _done, _all| ())?;
//! assert!(generated.test_files > 0);
//! # anyhow::Ok(())
//! ```

pub mod accept;
mod add;
mod bases;
mod bodies;
mod carve;
mod choose;
mod earlier;
mod filter;
pub mod fresh;
mod generate;
mod loads;
pub mod rebind;
mod renewal;
mod replace;
mod shards;
mod slices;
mod store;
pub mod test_files;
pub mod versions;

pub use add::add_cases;
pub use filter::{Filter, Pattern};
pub use generate::{Divergence, FunctionReport, Generated, Options, Split, Status};
pub use renewal::Refused;
pub use replace::{generate, mend_merge};
pub use store::case_id;
