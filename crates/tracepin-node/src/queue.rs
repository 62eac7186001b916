//! The order in which workers take their jobs.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

/// For each of two kinds, the place and the cost of each job that is left, the costliest first.
pub struct Queue(Mutex<[VecDeque<(usize, u64)>; 2]>);

impl Queue {
    pub fn new(jobs: impl Iterator<Item = (u64, bool)>) -> Self {
        let mut jobs: Vec<_> = jobs.enumerate().collect();
        jobs.sort_by_key(|(_, (cost, _))| Reverse(*cost));
        let of =
            |wanted| jobs.iter().filter(|(_, (_, kind))| *kind == wanted).map(|&(at, (cost, _))| (at, cost)).collect();
        Self(Mutex::new([false, true].map(of)))
    }

    /// A worker has compiled the code of its `kind`, so it changes only for a job that must not be left until last.
    pub fn take(&self, kind: &mut bool) -> Option<usize> {
        let mut left = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let costliest = |kind: bool| left[usize::from(kind)].front().map(|&(_, cost)| cost);
        *kind ^= costliest(!*kind) > costliest(*kind).map(|cost| cost.saturating_mul(3));
        left[usize::from(*kind)].pop_front().map(|(at, _)| at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_keeps_to_its_kind_unless_the_other_has_a_far_costlier_job() {
        let queue = Queue::new([(2, false), (10, true), (3, false), (4, true), (0, false)].into_iter());
        let mut kind = false;
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| queue.take(&mut kind))), [1, 3, 2, 0, 4]);
        let queue = Queue::new([(2, false), (5, true), (3, false)].into_iter());
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| queue.take(&mut kind))), [2, 0, 1]);
    }
}
