//! How long an impatient step waits, in real time, for a page that has nothing left to do.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use tracepin_process::locked;

const FULL: Duration = Duration::from_secs(5);
const SHORT: Duration = Duration::from_millis(500);

/// One bug stops many states at the same step. The first of them settles the verdict, so the others wait less.
#[derive(Default)]
pub struct Grace {
    /// The steps at which some visit has waited in full, and in vain.
    spent: Mutex<BTreeSet<usize>>,
}

impl Grace {
    pub fn is_over(&self, step: usize, idle: Duration) -> bool {
        let mut spent = locked(&self.spent);
        if idle > FULL {
            spent.insert(step);
        }
        idle > SHORT && spent.contains(&step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_step_that_has_waited_in_full_waits_less() {
        let (grace, seconds) = (Grace::default(), Duration::from_secs);
        assert!(!grace.is_over(3, seconds(4)));
        assert!(grace.is_over(3, seconds(6)));
        assert!(grace.is_over(3, seconds(1)));
        assert!(!grace.is_over(4, seconds(1)));
    }
}
