//! What a name and a value tell by their looks.

use std::sync::LazyLock;

use regex::Regex;

use super::fields::Field;

/// Shorter values are settings such as `dark` or `true`, and hiding them would hide common words.
pub const DISTINCTIVE: usize = 12;
/// A shorter value could be a part of any text by chance.
pub const UNLIKELY: usize = 8;
/// A shorter value cannot be told from a word by its looks.
pub const SHORTEST_RANDOM: usize = 10;

/// The stems of names that stand for a secret.
pub const TELLING_STEMS: &str =
    "token|secret|passw(?:or)?d|api[_-]?key|session[_-]?id|credential|csrf|xsrf|authorization";
/// Those of names that stand for many things, and for a secret only with a random value.
pub const HINTING_STEMS: &str = "sess|ticket|access|refresh|jwt|nonce|signature|bearer|private|remember|auth|sid";

static TELLING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){TELLING_STEMS}")));
static HINTING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){HINTING_STEMS}|^[?&#]code$")));
/// Common words that hold a stem by chance.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)author|side|assess|accessor|accessib"));
static PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)(passw(or)?d|secret)$"));
/// A date, a time in milliseconds, or a path of short words.
static SETTING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\d{4}-\d\d-\d\d(?:[T ][\d:.+Z%A-]*)?|[12]\d{12}|(?:/[a-z\d_.-]{0,15})+)$"));
static WORDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?:\p{L}\p{Ll}{0,12}|\p{Lu}{2,4})(?:[ _./+,:!-]+|$))+$"));
/// Where a letter meets a digit.
static SEAM: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z]\d|\d[A-Za-z]"));

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

pub fn is_telling(name: &str) -> bool {
    TELLING.is_match(name)
}

/// Whether a random value under this name is a secret.
pub fn is_hinting(name: &str) -> bool {
    is_telling(name) || HINTING.is_match(&HARMLESS.replace_all(name, " "))
}

/// As a machine makes it, and unlike `PROJ-12345` or `Spring2024`.
pub fn is_random(value: &str) -> bool {
    let seams = SEAM.find_iter(value).count();
    let is_dense = value.len() >= 2 * SHORTEST_RANDOM || value.chars().all(|it| it.is_ascii_hexdigit());
    let is_one_piece = !value.contains([' ', '@']) && !value.contains("://");
    value.len() >= SHORTEST_RANDOM && is_one_piece && (seams > 1 || seams == 1 && is_dense)
}

/// No secret, whatever its name: an app must be able to parse it.
pub fn is_setting(value: &str) -> bool {
    SETTING.is_match(value)
}

/// As `administrator` or `Europe/Berlin`.
pub fn is_words(value: &str) -> bool {
    WORDS.is_match(value)
}

/// An address, a word or a sentence, as under `token_endpoint` or `password_hint`, is none.
pub fn is_secret(name: &str, value: &str) -> bool {
    let is_named = value.len() >= DISTINCTIVE && is_telling(name) && is_opaque(value);
    (is_named || is_hinting(name) && is_random(value)) && !is_setting(value)
}

pub fn is_secret_field(field: &Field) -> bool {
    let (name, text) = (field.name(), &field.text);
    // `token.value` is the token itself.
    let holder =
        field.path.rsplit('.').nth(1).filter(|_| ["data", "id", "key", "raw", "text", "value"].contains(&name));
    let is_held = holder.is_some_and(is_hinting) && is_random(text);
    !field.is_number && (is_secret(name, text) || is_held || is_password(field) && is_opaque(text))
}

pub fn is_password(field: &Field) -> bool {
    !field.is_number && PASSWORD.is_match(field.name())
}

fn is_opaque(value: &str) -> bool {
    let is_word = value.chars().all(|character| character.is_alphabetic() || "_-. :".contains(character));
    !is_word && !value.contains("://") && value.split(' ').count() < 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_told_by_its_name_and_its_value_together() {
        let random = "k3Jf9Qx7Lm2Z";
        for name in ["token", "session", "sesskey", "connect.sid", "auth", "access", "_wpnonce", "?code"] {
            assert!(is_secret(name, random), "{name}");
        }
        assert!(is_secret("token", "/k3Jf9Qx7Lm2Z+"));
        let others = [
            ("author", random),
            ("code", random),
            ("inside", random),
            ("session", "Spring2024"),
            ("ticket", "PROJ-1234567"),
            ("tokenExpiresAt", "2027-01-01T10:00:00.000Z"),
            ("token_endpoint", "/oauth2/v1/token"),
        ];
        for (name, value) in others {
            assert!(!is_secret(name, value), "{name}");
        }
    }

    #[test]
    fn words_are_told_from_letters_that_were_drawn() {
        assert!(["administrator", "Europe/Berlin", "Saved your order!", "en-US,de"].into_iter().all(is_words));
        assert!(!["KJHGFDSAQWERTZUIOPLMNBVC", "qwkejhrasdfkjhwerkjhsdfa", "aBcDeFgHiJkL"].into_iter().any(is_words));
    }
}
