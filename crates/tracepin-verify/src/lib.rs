//! Checks every pin of a workspace, and gives one verdict.
//!
//! ```no_run
//! use tracepin_format::layout::Workspace;
//! use tracepin_format::verification::Behavior;
//!
//! let workspace = Workspace::open("my-app".into())?;
//! let verification = tracepin_verify::verify(&workspace, &Default::default(), &|_phase, _done, _all| ())?;
//! assert_eq!(verification.verdict, Behavior::Same);
//! # anyhow::Ok(())
//! ```

mod base;
mod kinds;
mod observe;
mod renewal;
mod shards;
mod verify;

pub use base::unexplained;
pub use kinds::{Options, kinds};
pub use observe::{Observed, Shares, observe, observe_cases};
pub use renewal::allow_renewal;
pub use shards::{Share, read_shares};
pub use verify::{keep_warm, verify};
