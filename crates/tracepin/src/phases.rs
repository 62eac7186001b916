//! One progress bar for work that goes through several phases.

use indicatif::ProgressBar;
use tracepin_node::Progress;

use crate::terminal;

pub fn with_bar<T>(work: impl FnOnce(Progress) -> T) -> T {
    with_pausable_bar(|progress, _| work(progress))
}

/// For work that may stop to ask a question, and must clear the bar first.
pub fn with_pausable_bar<T>(work: impl FnOnce(Progress, &ProgressBar) -> T) -> T {
    let bar = &terminal::progress("load", 0);
    let progress = |phase, done: usize, total: usize| {
        bar.set_prefix(phase);
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    work(&progress, bar)
}
