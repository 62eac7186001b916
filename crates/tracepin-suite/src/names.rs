//! File names for recorded text: safe in a shell and a URL, and distinct on a disk that ignores case.

use rustc_hash::FxHashSet;
use tracepin_format::files;

const LONGEST: usize = 80;
const WINDOWS_DEVICES: [&str; 8] = ["con", "prn", "aux", "nul", "com1", "com2", "lpt1", "lpt2"];

/// The stems that are taken in one folder.
#[derive(Default)]
pub struct Names {
    taken: FxHashSet<String>,
}

impl Names {
    pub fn reserve(&mut self, stem: &str) {
        self.taken.insert(stem.to_lowercase());
    }

    /// The text itself where it can be; otherwise its safe characters, with a hash if those are taken.
    pub fn claim(&mut self, text: &str) -> String {
        self.claim_with(text, &[])
    }

    /// The same where each stem also names a file with each of these endings, which are in lower case.
    pub fn claim_with(&mut self, text: &str, endings: &[&str]) -> String {
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "-_.~".contains(c);
        let mut safe: String = text.chars().take(LONGEST).map(|c| if is_safe(c) { c } else { '_' }).collect();
        let first = safe.split('.').next().unwrap_or_default().to_lowercase();
        if first.is_empty() || first.starts_with(['-', '~']) || WINDOWS_DEVICES.contains(&first.as_str()) {
            safe.insert(0, '_');
        }
        let mut stem = safe.clone();
        while self.clashes(&stem.to_lowercase(), endings) {
            stem = format!("{safe}-{}", &files::digest(format!("{text}{stem}"))[..6]);
        }
        self.reserve(&stem);
        stem
    }

    fn clashes(&self, stem: &str, endings: &[&str]) -> bool {
        let shares_file = |ending: &&str| {
            self.taken.contains(&format!("{stem}{ending}"))
                || stem.strip_suffix(ending).is_some_and(|shorter| self.taken.contains(shorter))
        };
        self.taken.contains(stem) || endings.iter().any(shares_file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_safe_and_distinct() {
        let mut names = Names::default();
        let stems = ["Body.setMass", "body.setmass", "../x y", "aux.js"].map(|text| names.claim(text));
        assert_eq!([&stems[0], &stems[2], &stems[3]], ["Body.setMass", "_.._x_y", "_aux.js"]);
        assert!(stems[1].starts_with("body.setmass-"));
    }

    #[test]
    fn a_stem_is_not_another_with_its_ending() {
        for texts in [["cart", "Cart.Boot"], ["cart.boot", "CART"]] {
            let mut names = Names::default();
            let [first, second] = texts.map(|text| names.claim_with(text, &[".boot"]));
            assert!(first == texts[0] && second.starts_with(&format!("{}-", texts[1])), "{first} {second}");
        }
    }
}
