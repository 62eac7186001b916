//! Holds a visit still: one clock for all its windows and workers, which moves only when a step says so.
//!
//! The page's side is `runtime-js/scene/still`.

mod grace;
mod hold;
mod pacer;
mod realms;

pub use grace::{Grace, Patience};
pub use hold::{BINDING, Hold, Message, STILL, STILL_PURELY, StorageFault};
pub use pacer::{Depth, GaveUp, Pacer, frames_in};
