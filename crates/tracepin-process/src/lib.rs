//! Child processes that never outlive tracepin, even when it gets `kill -9`, and work that can be stopped.

mod abandon;
mod child;
mod ending;
mod fault;
mod lock;
mod reserve;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod tasks;

pub use abandon::{is_abandoned, unless_in_vain};
pub use child::Process;
pub use ending::Ending;
pub use fault::Fault;
pub use lock::locked;
pub use reserve::{Reserve, Warm};
pub use system::{interrupted, is_root, shell};
pub use tasks::{block_on, unless_interrupted, was_interrupted};
