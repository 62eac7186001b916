//! Gives each of a page's script tags of today a place among the recorded ones.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::keys::unhashed;

/// The page key that stands for every page.
pub const ANY_PAGE: &str = "*";

/// `today` has the key and the file of each tag. Running the result in recorded order runs them in their own order.
pub fn align(recorded: &[&str], today: &[(String, usize)]) -> BTreeMap<String, Vec<usize>> {
    let old: Vec<String> = recorded.iter().map(|key| unhashed(key)).collect();
    let new: Vec<String> = today.iter().map(|(key, _)| unhashed(key)).collect();
    let mut files = vec![Vec::new(); recorded.len()];
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, old, new) = change.as_tag_tuple();
        for (offset, (_, file)) in today[new.clone()].iter().enumerate() {
            let place = match tag {
                // Code that was split off a script comes before it.
                DiffTag::Insert => old.start.min(recorded.len().saturating_sub(1)),
                _ => old.start + offset.saturating_sub(new.len().saturating_sub(old.len())),
            };
            files.get_mut(place).into_iter().for_each(|files| files.push(*file));
        }
    }
    let mut plan = BTreeMap::<String, Vec<usize>>::new();
    for (key, files) in recorded.iter().zip(files) {
        // A script that a page loads twice runs all of its files each time.
        let planned = plan.entry((*key).into()).or_default();
        let new: Vec<usize> = files.into_iter().filter(|file| !planned.contains(file)).collect();
        planned.extend(new);
    }
    plan
}
