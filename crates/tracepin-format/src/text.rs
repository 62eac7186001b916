//! How recorded text, counts and lists are spelled, in the terminal and in reports alike.

const LISTED: usize = 5;

/// Makes recorded text safe to print on one line: it cannot move the cursor or reorder its neighbours.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// `1 state`, `2 states`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few distinct names.
pub fn list<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut seen = std::collections::HashSet::new();
    let names: Vec<&str> = names.filter(|name| seen.insert(*name)).map(String::as_str).collect();
    let more = names.len().checked_sub(LISTED + 1).map(|more| format!(" and {} more", more + 1));
    names[..names.len().min(LISTED)].join(", ") + &more.unwrap_or_default()
}
