//! Keeps secrets out of all that is stored.
//!
//! Only a live run meets the real values, and of that run only its inputs are kept, after [`swap`] has put a stand-in
//! in the place of each secret. The recorded run is sealed, and gets the stand-ins from the keyboard, the cookie jar
//! and the answers, so all that the app derives is derived from them. A run that is recorded in real time cannot be
//! sealed: there [`Found`] hides secrets afterwards.

mod chosen;
mod clues;
mod derived;
mod echoes;
mod fields;
mod finder;
mod found;
mod known;
mod lines;
mod looks;
mod messages;
mod replacer;
mod search;
mod sources;
mod spell;
mod stand_in;
mod survey;
mod suspects;
mod swap;
mod unescaped;

pub use clues::Clues;
pub use derived::without_derived;
pub use found::{Found, Replaced, Suspect};
pub use known::{Secrets, Variables, map_text, reveal, variables_of};
pub use looks::is_telling;
pub use search::{Patterns, tokens, without_tokens};
pub use survey::{Personal, Stored};
pub use suspects::Secret;
pub use swap::{Swap, Swapped};
