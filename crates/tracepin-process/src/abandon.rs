//! Ends work whose result nobody wants any more. Whoever waits for a worker or for Chrome asks here.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

static IS_ABANDONED: AtomicBool = AtomicBool::new(false);

pub fn is_abandoned() -> bool {
    IS_ABANDONED.load(Ordering::Relaxed)
}

/// Asks `is_in_vain` after each pause. None if it was: the work has then ended early, and its result means nothing.
pub fn unless_in_vain<T>(pause: Duration, is_in_vain: impl Fn() -> bool + Send, work: impl FnOnce() -> T) -> Option<T> {
    let (working, ended) = mpsc::channel::<()>();
    let result = std::thread::scope(|scope| {
        scope.spawn(move || {
            while !is_abandoned() && ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                IS_ABANDONED.store(is_in_vain(), Ordering::Relaxed);
            }
        });
        let _working = working;
        work()
    });
    (!IS_ABANDONED.swap(false, Ordering::Relaxed)).then_some(result)
}
