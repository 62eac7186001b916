//! Records the states, and writes a trace and a seal for each one that is reached.
//!
//! A state runs twice. The first run is not recorded: it is live if the state is new, and gathers its inputs, or else
//! sealed. The second is sealed and recorded, and must show the same scenes.

mod findings;
mod options;
mod real_time;
mod seal;
mod stand_ins;
mod states;
mod store;

pub use options::{Capture, Failure, Refresh, Report};
pub use states::{capture, rehearse};
