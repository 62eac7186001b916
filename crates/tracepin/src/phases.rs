//! One progress bar for work that goes through several phases.

use tracepin_node::Progress;

use crate::terminal;

pub fn with_bar<T>(work: impl FnOnce(Progress) -> T) -> T {
    let bar = terminal::progress("load", 0);
    work(&|phase, done, total| {
        bar.set_prefix(phase);
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    })
}
