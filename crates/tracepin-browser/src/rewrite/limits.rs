//! Refuses a script that is too large or too deeply nested, before the parser spends time and stack on it.

use serde::Serialize;
use tracepin_format::config::Limits;
use tracepin_format::layout::CONFIG;

/// After these, a slash starts a regular expression.
const KEYWORDS: [&str; 8] = ["return", "typeof", "case", "in", "of", "void", "yield", "await"];

/// A script that ran in the page as it is, and was not recorded.
#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
pub struct Refusal {
    pub file: String,
    pub message: String,
}

impl Refusal {
    pub(super) fn of(file: &str, text: &str, limits: &Limits) -> Option<Self> {
        let Limits { bundle_megabytes: megabytes, bundle_nesting: levels, .. } = *limits;
        let (cause, setting) = if text.len() as u64 > megabytes.saturating_mul(1_000_000) {
            (format!("is larger than {megabytes} MB"), "bundle_megabytes")
        } else {
            let line = text[..too_deep(text, levels as usize)?].matches('\n').count() + 1;
            (format!("nests more than {levels} brackets on line {line}"), "bundle_nesting")
        };
        let message =
            format!("{file} {cause}, so it is not recorded\nhelp: raise `{setting}` under [limits] in {CONFIG}");
        Some(Self { file: file.to_owned(), message })
    }
}

/// The offset of the first bracket past the limit. It knows just enough to skip comments and literals.
fn too_deep(text: &str, limit: usize) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    // For each open bracket, whether a template goes on after it.
    let mut open = Vec::new();
    let past = |from: usize, end: &str| text[from..].find(end).map_or(text.len(), |found| from + found + end.len());
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'(' | b'[' | b'{' => open.push(false),
            b')' | b']' | b'}' | b'`' => {
                let is_in_template = byte == b'`' || open.pop() == Some(true);
                if is_in_template {
                    at = literal_end(bytes, at, b'`');
                    open.extend((bytes[at - 1] == b'{').then_some(true));
                }
            }
            b'"' | b'\'' => at = literal_end(bytes, at, byte),
            b'/' if bytes.get(at) == Some(&b'/') => at = past(at, "\n"),
            b'/' if bytes.get(at) == Some(&b'*') => at = past(at + 1, "*/"),
            b'/' if expects_operand(&text[..start]) => at = literal_end(bytes, at, byte),
            _ => {}
        }
        if open.len() > limit {
            return Some(start);
        }
    }
    None
}

fn expects_operand(before: &str) -> bool {
    let before = before.trim_end();
    let word = &before[before.trim_end_matches(|c: char| c.is_alphanumeric() || "_$".contains(c)).len()..];
    if word.is_empty() { !before.ends_with([')', ']', '"', '\'', '`']) } else { KEYWORDS.contains(&word) }
}

/// Just after the closing quote, or after the `${` that interrupts a template.
fn literal_end(bytes: &[u8], mut at: usize, quote: u8) -> usize {
    let mut in_class = false;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'\\' => at += 1,
            b'[' | b']' if quote == b'/' => in_class = byte == b'[',
            b'$' if quote == b'`' && bytes.get(at) == Some(&b'{') => return at + 1,
            b'\n' if quote != b'`' => break,
            _ if byte == quote && !in_class => break,
            _ => {}
        }
    }
    at.min(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_brackets_of_code_count() {
        for (text, depth) in [
            ("f(a[0], { b: 1 }); g()", 2),
            (r#"f("((\"(", '[[') // ((("#, 1),
            ("/* (( */ f(/[/(]\\((/, a / (b) / c); return /((/", 2),
            ("`(( ${ f(`${ [] }`) } ((`; é()", 4),
        ] {
            assert_eq!((0..9).find(|limit| too_deep(text, *limit).is_none()), Some(depth), "{text}");
        }
    }

    #[test]
    fn text_may_end_anywhere() {
        let text = "é(`\\é${'\\é'}`, /\\é[/]/, /*é*/ 1) //é";
        assert!(text.char_indices().all(|(end, _)| too_deep(&text[..end], 9).is_none()));
    }
}
