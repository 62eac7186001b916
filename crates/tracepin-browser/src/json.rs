//! JSON as a page writes it.

use serde::de::DeserializeOwned;

/// Parses JavaScript's JSON, in which a lone surrogate is legal. Rust has no such text, and gets U+FFFD.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|_| {
        let escapes = r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..";
        let escapes = regex::Regex::new(escapes).expect("a valid pattern");
        let mend = |found: &regex::Captures| found.get(1).map_or("\u{fffd}", |whole| whole.as_str()).to_owned();
        serde_json::from_str(&escapes.replace_all(text, mend))
    })
}
