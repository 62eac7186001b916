//! What every kind of pin does, once. This crate knows no one kind.

pub mod behavior;
pub mod cache;
pub mod drift;
pub mod harness;
pub mod ledger;
pub mod names;
pub mod scaffold;
