//! Programs that are slow to start, kept from one use to the next within a command.

use std::sync::Mutex;

use crate::lock::locked;

/// While it is closed, whatever is put in is dropped.
pub struct Reserve<T>(Mutex<Option<Vec<T>>>);

/// Dropping it closes the reserve, and ends what was kept.
pub struct Warm(Box<dyn Fn()>);

impl<T: 'static> Reserve<T> {
    pub const fn closed() -> Self {
        Self(Mutex::new(None))
    }

    pub fn open(&'static self) -> Warm {
        locked(&self.0).get_or_insert_default();
        Warm(Box::new(|| *locked(&self.0) = None))
    }

    pub fn is_open(&self) -> bool {
        locked(&self.0).is_some()
    }

    pub fn put(&self, item: T) {
        if let Some(items) = &mut *locked(&self.0) {
            items.push(item);
        }
    }

    pub fn take(&self, fits: impl Fn(&T) -> bool) -> Option<T> {
        let mut items = locked(&self.0);
        let items = items.as_mut()?;
        Some(items.remove(items.iter().position(fits)?))
    }
}

impl Drop for Warm {
    fn drop(&mut self) {
        self.0();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_open_reserve_keeps_things() {
        static NUMBERS: Reserve<u8> = Reserve::closed();
        NUMBERS.put(1);
        let warm = NUMBERS.open();
        [2, 3, 4].into_iter().for_each(|number| NUMBERS.put(number));
        assert_eq!([NUMBERS.take(|number| number % 2 == 1), NUMBERS.take(|number| number % 2 == 1)], [Some(3), None]);
        drop(warm);
        assert_eq!(NUMBERS.take(|_| true), None);
    }
}
