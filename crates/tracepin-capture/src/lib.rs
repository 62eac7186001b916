//! Opens the app in Chrome, walks its states, and writes a trace for each.
//!
//! This crate alone knows the browser and the app's servers. It knows nothing of fixtures or tests.
//!
//! ```no_run
//! use tracepin_capture::{Capture, capture};
//! use tracepin_format::layout::Workspace;
//!
//! let mut options = Capture::default();
//! options.launch.bundles.push("public/bundle.js".into());
//! let report = capture(&Workspace::open("my-app".into())?, &options, &|done, all| eprintln!("{done}/{all}"))?;
//! assert!(report.is_clean());
//! # anyhow::Ok(())
//! ```

mod browser;
mod bundles;
mod capture;
mod check;
mod explore;
mod fault;
mod init;
mod live;
mod login;
mod process;
mod record;
mod rewrite;
mod secrets;
mod session;
mod sink;
pub mod site;
mod steps;
mod view;
mod visit;

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde::de::DeserializeOwned;

pub use browser::find as find_chrome;
pub use bundles::named as named_bundles;
pub use capture::{Capture, Failure, Report, capture, rehearse};
pub use explore::{Exploration, Explore, explore};
pub use init::{Init, init};
pub use live::{Live, live};
use process::interrupted;
pub use record::{PASSWORD_VARIABLE, Record, record};
pub use rewrite::Refusal;
pub use session::{Launch, without_login};
pub use view::{View, Views, Wanted, view};

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

/// Drops the work at Ctrl-C, which removes its unfinished traces.
async fn unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let interrupted = interrupted()?;
    tokio::select! {
        result = work => result,
        () = interrupted => anyhow::bail!("interrupted\nnote: the states that had finished are kept"),
    }
}

/// How many visits run at once. Each spends much of its time waiting, so one core takes two.
fn default_jobs() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).clamp(2, 8)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Parses JavaScript's JSON, in which a lone surrogate is legal. Rust has no such text, and gets U+FFFD.
fn parse_json<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|_| {
        let escapes = r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..";
        let escapes = regex::Regex::new(escapes).expect("a valid pattern");
        let mend = |found: &regex::Captures| found.get(1).map_or("\u{fffd}", |whole| whole.as_str()).to_owned();
        serde_json::from_str(&escapes.replace_all(text, mend))
    })
}
