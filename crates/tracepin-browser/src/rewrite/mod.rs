//! Turns the pages and scripts that a server sends into those that a recorded visit gets.

mod limits;
mod maps;
mod originals;
mod policy;
mod rewriter;
mod role;
mod scripts;

pub use limits::Refusal;
pub use originals::{Located, Unstored};
pub use rewriter::{Rewriter, Rewritten, Served};
pub use role::Role;
