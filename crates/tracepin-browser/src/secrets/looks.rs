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
/// The same for one that has only letters.
const DRAWN_LETTERS: usize = 16;

/// The stems of names that stand for a secret.
pub const TELLING_STEMS: &str =
    "token|secret|passw(?:or)?d|api[_-]?key|session[_-]?id|credential|csrf|xsrf|authorization";
/// Every name that [`is_secret`] takes has one of those, or of these.
pub const OTHER_STEMS: &str =
    "sess|auth|access|refresh|remember|ticket|jwt|nonce|signature|bearer|sid|key|pwd|pass|kennwort";

static TELLING: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){TELLING_STEMS}")));
static ABOUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern("(?i)(?:secretary|tokeni[sz]er|address|amount|balance|(?-i:Count|_count)|error|hint|label|type)$")
});
/// The ends of the names of objects and lists that hold nothing but secrets.
static COLLECTION: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)(?:token|secret|api[_-]?key|credential)s$"));
static ANY_STEM: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){TELLING_STEMS}|{OTHER_STEMS}")));
/// The ends of names that stand for many things, and for a secret only with a random value.
static HINTING: LazyLock<Regex> = LazyLock::new(|| {
    let alone = "sess|session|auth|access|refresh|ticket|jwt|nonce|signature|bearer|remember(?:[_-]?me)?";
    let keys = "(?:sess|session|auth|access|private|encryption|signing)[_-]?(?:key|code|hash)|sess[_-]?id";
    let other_keys = "(?:account|app|client|consumer|form|licen[cs]e|master|subscription)[_-]?key";
    pattern(&format!("(?i)(?:{alone}|{keys}|{other_keys}|(?:^|[^a-z])sid|(?-i:Sid)|^[?&#](?:code|key))$"))
});
static PASSWORD: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)(passw(or)?d|passphrase|pwd|secret)$"));
/// With a short value, it is more likely the opposite of `fail`.
static PASS: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)(?:^|[_-])pass$"));
/// A date, a time in seconds or milliseconds, a path of short words, or the name of a file.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z%A-]*)?|\d{8}T\d{4,6}Z?|[1-4]\d{9}(?:\d{3}|\.\d+)";
    let path = r"(?:/[a-z\d_.-]{0,15})+|[\w./-]+\.(?:m?js|css|html?|json|png|jpe?g|gif|svg|webp|pdf)";
    pattern(&format!("^(?:{date}|{path})$"))
});
/// A place in a template, a call, or a rule of a validator.
static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"<%.*%>|\{\{.*\}\}|^[$#%]?\{[^{}]*\}$|^\$[A-Z_]+$|^%(?:\(\w+\))?s$|^process\.env\.";
    pattern(&format!(r"{place}|^[A-Za-z_.$@]+\(\D*\)[,;]?$|^required|^(?:between|length|m(?:in|ax)\w*):\d"))
});
static WORDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?:\p{L}\p{Ll}{0,12}|\p{Lu}{2,4})(?:[ _./+,:!?*()-]+|$))+$"));
static SMALL_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[ _-])v?\d{1,5}(?:[ _-]|$)"));
/// Where a letter meets a digit.
static SEAM: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z]\d|\d[A-Za-z]"));

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

pub fn is_telling(name: &str) -> bool {
    TELLING.is_match(name) && !is_about_something_else(name)
}

/// As `tokenBalance` and `secretary` are.
pub fn is_about_something_else(name: &str) -> bool {
    ABOUT.is_match(name)
}

/// Whether a random value under this name is a secret.
pub fn is_hinting(name: &str) -> bool {
    is_telling(name) || HINTING.is_match(name)
}

/// Whether nothing in it speaks of a secret.
pub fn is_harmless(name: &str) -> bool {
    !ANY_STEM.is_match(name)
}

/// As a machine makes it, and unlike `PROJ-12345` or `Spring2024`.
pub fn is_random(value: &str) -> bool {
    let seams = SEAM.find_iter(value).count();
    let is_dense = value.len() >= 2 * SHORTEST_RANDOM || value.chars().all(|it| it.is_ascii_hexdigit());
    let is_one_piece = !value.contains([' ', '@']) && !value.contains("://");
    value.len() >= SHORTEST_RANDOM && is_one_piece && (seams > 1 || seams == 1 && is_dense) || has_drawn_letters(value)
}

/// With more capitals than a name in camel case has, and fewer than a constant's.
fn has_drawn_letters(value: &str) -> bool {
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    let is_long = value.len() >= DRAWN_LETTERS && value.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_long && (30..=75).contains(&(100 * capitals / value.len()))
}

/// No secret, whatever its name: an app must be able to parse it.
pub fn is_setting(value: &str) -> bool {
    SETTING.is_match(value)
}

pub fn is_expression(value: &str) -> bool {
    EXPRESSION.is_match(value)
}

/// As `administrator` or `Europe/Berlin`.
pub fn is_words(value: &str) -> bool {
    WORDS.is_match(value)
}

/// One that any text may have by chance.
pub fn is_one_word(value: &str) -> bool {
    value.chars().skip(1).all(char::is_lowercase) && is_words(value)
}

/// Words, and at most one small number, as `Order 1042 saved` or `checkout_v2_blue`.
pub fn is_phrase(value: &str) -> bool {
    is_words(SMALL_NUMBER.replace(value, " ").trim())
}

/// An address, a word or a sentence, as under `token_endpoint` or `password_hint`, is none.
pub fn is_secret(name: &str, value: &str) -> bool {
    let is_password = PASSWORD.is_match(name) || PASS.is_match(name);
    let is_long = value.len() >= DISTINCTIVE && is_telling(name) || value.len() >= UNLIKELY && is_password;
    (is_long && is_opaque(value) || is_hinting(name) && is_random(value)) && !is_setting(value)
}

pub fn is_secret_field(field: &Field) -> bool {
    let (name, text) = (field.name(), &field.text);
    let is_held = field.path.rsplit('.').nth(1).is_some_and(|holder| holds_secret(holder, name)) && is_random(text);
    let is_key = text.contains("PRIVATE KEY-----");
    !field.is_number && (is_secret(name, text) || is_held || is_key || is_password(field) && is_opaque(text))
}

/// `token.value` is the token itself, and `tokens.github` is one. `ticket.id` is no more a secret than `ticketId`.
fn holds_secret(holder: &str, name: &str) -> bool {
    match name {
        "id" => is_hinting(&format!("{holder}Id")),
        "data" | "key" | "raw" | "text" | "value" => is_hinting(holder),
        _ => COLLECTION.is_match(holder) && !is_about_something_else(name),
    }
}

fn is_password(field: &Field) -> bool {
    !field.is_number && PASSWORD.is_match(field.name())
}

/// No word, label, address or rule of a validator.
fn is_opaque(value: &str) -> bool {
    let is_word = value.chars().all(|character| character.is_alphabetic() || "_-. :".contains(character));
    let has_digit = value.contains(|character: char| character.is_ascii_digit());
    let is_label = !has_digit && (value.contains(' ') || !value.is_ascii() || is_words(value));
    let is_sentence = value.split(' ').count() > 2;
    !(is_word || is_label || is_sentence || value.contains("://") || is_expression(value))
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
        for name in ["?key", "form_key", "ocp-apim-subscription-key", "db_pass", "passphrase", "secretaryToken"] {
            assert!(is_secret(name, random), "{name}");
        }
        assert!(is_secret("token", "/k3Jf9Qx7Lm2Z+") && is_secret("token", "qWeRtyUioPaSdFgH"));
        let others = [
            ("author", random),
            ("code", random),
            ("inside", random),
            ("addressId", random),
            ("ticketId", random),
            ("secretary", random),
            ("tokenAddress", random),
            ("pass", "12"),
            ("savedPassword", "Password(s)"),
            ("auth", "js/auth.3f9a2b1c.js"),
            ("token", "punctuationDefinitionString"),
            ("forgotPassword", "Forgot password?"),
            ("password", "Password*"),
            ("password", "<%=user.temp%>"),
            ("password", "${DB_PASSWORD}"),
            ("password", "crypt(:typed)"),
            ("password", "required|min:8"),
            ("invalidToken", "Token ungültig!"),
            ("session", "20270301T090000Z"),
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
    fn a_field_is_told_by_what_holds_it() {
        assert!(holds_secret("session", "id") && holds_secret("apiKeys", "weather") && holds_secret("ticket", "value"));
        assert!(!holds_secret("ticket", "id") && !holds_secret("tokens", "address") && !holds_secret("token", "owner"));
    }

    #[test]
    fn a_phrase_has_at_most_one_small_number() {
        assert!(["Order 1042 saved", "checkout_v2_blue", "10115-Berlin"].into_iter().all(is_phrase));
        assert!(!["ada-12345-67890", "ada-1234567890", "k3Jf9Qx7Lm2Z"].into_iter().any(is_phrase));
    }

    #[test]
    fn words_are_told_from_letters_that_were_drawn() {
        assert!(["administrator", "Europe/Berlin", "Saved your order!", "en-US,de"].into_iter().all(is_words));
        assert!(!["KJHGFDSAQWERTZUIOPLMNBVC", "qwkejhrasdfkjhwerkjhsdfa", "aBcDeFgHiJkL"].into_iter().any(is_words));
    }
}
