//! Keeps a Content Security Policy in force, while it admits the rewritten form of what it admitted.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256, Sha384, Sha512};

/// Stands in for the hash of an external script, whose rewritten text is not known when its page is served.
pub const NONCE: &str = "dHJhY2VwaW4";

/// Sources to add to any policy that has their originals.
#[derive(Debug, Default)]
pub struct Admissions(Vec<(String, String)>);

impl Admissions {
    pub fn inline(&mut self, original: &str, rewritten: &str) {
        let hashes = [hash::<Sha256>(256, original), hash::<Sha384>(384, original), hash::<Sha512>(512, original)];
        self.0.extend(hashes.map(|original| (original, hash::<Sha256>(256, rewritten))));
    }

    pub fn external(&mut self, integrity: &str) {
        self.0.push((format!("'{integrity}'"), format!("'nonce-{NONCE}'")));
    }

    pub fn apply(&self, policy: &str) -> String {
        self.0.iter().fold(policy.to_owned(), |policy, (old, new)| policy.replace(old, &format!("{old} {new}")))
    }
}

fn hash<D: Digest>(bits: u32, text: &str) -> String {
    format!("'sha{bits}-{}'", BASE64_STANDARD.encode(D::digest(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_admitted_is_admitted() {
        let mut admissions = Admissions::default();
        admissions.inline("a()", "A()");
        admissions.inline("b()", "B()");
        let policy = admissions.apply(&format!("script-src {}; img-src 'none'", hash::<Sha384>(384, "a()")));
        assert!(policy.contains(&hash::<Sha256>(256, "A()")) && policy.ends_with("; img-src 'none'"));
        assert!(!policy.contains(&hash::<Sha256>(256, "B()")));
    }
}
