//! Holds a visit still: one clock for all its windows and workers, which moves only when a step says so.
//!
//! The page's side is `runtime-js/scene/still`.

mod hold;
mod pacer;
mod realms;

pub use hold::{BINDING, Hold, Message, STILL};
pub use pacer::{Depth, GaveUp, Pacer, frames_in};
