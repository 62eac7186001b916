//! How work is cut into jobs, and the order in which workers take them.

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

/// Into how many pieces to cut work of each size, so that none is above one worker's share or below `smallest`.
pub fn piece_counts(sizes: &[usize], workers: usize, smallest: usize) -> Vec<usize> {
    let share = sizes.iter().sum::<usize>().div_ceil(workers).max(1);
    sizes.iter().map(|size| size.div_ceil(share).min(size / smallest).max(1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_work_that_would_keep_the_other_workers_waiting_is_cut() {
        assert_eq!(piece_counts(&[4700, 600, 0], 2, 800), [2, 1, 1]);
        assert_eq!(piece_counts(&[4700, 600, 0], 16, 800), [5, 1, 1]);
        assert_eq!(piece_counts(&[3000, 3000], 2, 800), [1, 1]);
        assert_eq!(piece_counts(&[4700], 1, 800), [1]);
    }

    #[test]
    fn a_worker_keeps_to_its_kind_unless_the_other_has_a_far_costlier_job() {
        let queue = Queue::new([(2, false), (10, true), (3, false), (4, true), (0, false)].into_iter());
        let mut kind = false;
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| queue.take(&mut kind))), [1, 3, 2, 0, 4]);
        let queue = Queue::new([(2, false), (5, true), (3, false)].into_iter());
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| queue.take(&mut kind))), [2, 0, 1]);
    }
}
