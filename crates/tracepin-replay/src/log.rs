//! `TRACEPIN_LOG`: phase timings, the workers' stderr, and a temporary folder that is kept.

use std::sync::LazyLock;
use std::time::Instant;

static START: LazyLock<Option<Instant>> = LazyLock::new(|| std::env::var_os("TRACEPIN_LOG").map(|_| Instant::now()));

pub fn is_on() -> bool {
    START.is_some()
}

/// Notes that something has just ended.
pub fn phase(what: impl std::fmt::Display) {
    if let Some(start) = *START {
        eprintln!("[{:7.3} s] {what}", start.elapsed().as_secs_f64());
    }
}
