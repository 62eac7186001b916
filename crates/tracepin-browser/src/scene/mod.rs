//! Taking scenes, and comparing them. The page's side is `runtime-js/scene/look`.

mod compare;
mod data;
mod events;
mod lines;
mod picture;
mod tolerance;
mod unsteady;
mod watcher;

pub use compare::{Comparison, Judge, Side, noun};
pub use data::scene_differences;
pub use events::Events;
pub use lines::excerpts;
pub use picture::Picture;
pub use tolerance::{Hits, Tolerance, hit};
pub use unsteady::IN_PASSING;
pub use watcher::{Stirred, Subject, Watcher};
