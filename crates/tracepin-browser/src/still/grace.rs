//! How long an impatient step waits, in real time, for a page that has nothing left to do.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use tracepin_process::locked;

const FULL: Duration = Duration::from_secs(5);
const SHORT: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Patience {
    /// A step waits until its limit in real time.
    #[default]
    Full,
    /// It gives up once the page's own time has run out, or the [`Grace`].
    Short,
    /// It is likely to fail, so it gets the short grace from the start.
    Hasty,
}

/// One bug stops many states at the same step. The first of them settles the verdict, so the others wait less.
#[derive(Default)]
pub struct Grace {
    /// The steps at which some visit has waited in full, and in vain.
    spent: Mutex<BTreeSet<usize>>,
}

impl Grace {
    pub fn is_over(&self, patience: Patience, step: usize, idle: Duration) -> bool {
        let mut spent = locked(&self.spent);
        if idle > FULL {
            spent.insert(step);
        }
        idle > SHORT && (patience == Patience::Hasty || spent.contains(&step))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_step_that_is_hasty_or_has_waited_in_full_waits_less() {
        let (grace, seconds) = (Grace::default(), Duration::from_secs);
        assert!(!grace.is_over(Patience::Short, 3, seconds(4)));
        assert!(grace.is_over(Patience::Short, 3, seconds(6)));
        assert!(grace.is_over(Patience::Short, 3, seconds(1)));
        assert!(!grace.is_over(Patience::Short, 4, seconds(1)));
        assert!(grace.is_over(Patience::Hasty, 4, seconds(1)));
    }
}
