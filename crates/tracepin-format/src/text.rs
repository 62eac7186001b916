//! How recorded text, counts and lists are spelled, in the terminal and in reports alike.

const LISTED: usize = 5;

/// Makes recorded text safe to print on one line: it cannot move the cursor or reorder its neighbours.
/// What would look like a space or like nothing is spelt out.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let is_unseen = matches!(character, '\u{a0}' | '\u{ad}' | '\u{200b}' | '\u{202f}' | '\u{feff}');
        if character.is_control() || is_unseen || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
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

/// Recorded text as one word of a shell command.
pub fn word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.:/".contains(c));
    if is_plain { text.into() } else { format!("'{}'", escape(text).replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_space_that_does_not_break_is_told_from_one_that_does() {
        assert_eq!(escape("5\u{a0}kg und ä"), r"5\u{a0}kg und ä");
    }

    #[test]
    fn a_command_holds_recorded_text_as_one_word() {
        assert_eq!([word("Body.setMass"), word("a>b'$(c)")], ["Body.setMass", r"'a>b'\''$(c)'"]);
    }
}
