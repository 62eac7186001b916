//! Runs asynchronous work from code that is not.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;

use crate::abandon::is_abandoned;
use crate::system::interrupted;

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

static WAS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// For a command that goes on after an error.
pub fn was_interrupted() -> bool {
    WAS_INTERRUPTED.load(Ordering::Relaxed)
}

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

/// Drops the work at Ctrl-C or when it is abandoned, which removes its unfinished traces.
pub async fn unless_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let heard = async {
        let result = work.await;
        // A signal that came during the last stretch of the work is only heard once the runtime has had a turn.
        tokio::time::sleep(Duration::from_millis(1)).await;
        result
    };
    let abandoned = async {
        while !is_abandoned() {
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
    };
    tokio::select! {
        biased;
        () = interrupted()? => {
            WAS_INTERRUPTED.store(true, Ordering::Relaxed);
            anyhow::bail!("interrupted\nnote: the states that had finished are kept")
        }
        () = abandoned => anyhow::bail!("abandoned"),
        result = heard => result,
    }
}
