//! The ways in which a secret may be written.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tracepin_format::inputs::SecretKind;

use super::looks::UNLIKELY;

/// What `encodeURIComponent` escapes.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');
/// The base64 of a shorter value could be anything's.
const SHORTEST_ENCODED: usize = 9;
/// Each family of template engines has its own way with `"` and `'`.
const QUOTES: [[&str; 2]; 7] = [
    ["&quot;", "'"],
    ["\"", "'"],
    ["&quot;", "&#39;"],
    ["&quot;", "&#039;"],
    ["&quot;", "&#x27;"],
    ["&quot;", "&apos;"],
    ["&#34;", "&#39;"],
];

/// Always in the same order, so that those of a secret and of its stand-in pair up.
pub fn spellings(value: &str) -> Vec<String> {
    let mut all = escaped(value);
    if value.len() >= SHORTEST_ENCODED {
        // Inside a longer text, base64 depends on the offset.
        for skipped in 0..3 {
            let bytes = &value.as_bytes()[skipped..];
            let encoded = BASE64_STANDARD.encode(&bytes[..bytes.len() / 3 * 3]);
            all.extend([encoded.replace('+', "-").replace('/', "_"), encoded]);
        }
        let hexadecimal: String = value.bytes().map(|byte| format!("{byte:02x}")).collect();
        let numbers: Vec<_> = value.bytes().map(|byte| byte.to_string()).collect();
        all.extend([hexadecimal, numbers.join(",")]);
    }
    all
}

/// What the user's settings name comes by the thousand, and is data that no server encodes.
pub fn spellings_of(kind: SecretKind, value: &str) -> Vec<String> {
    let is_one_word = value.chars().all(char::is_alphabetic);
    match kind {
        SecretKind::Field | SecretKind::Pattern => escaped(value),
        // A server may echo an account's name in one letter case.
        SecretKind::Env if value.chars().count() >= UNLIKELY && !is_one_word => {
            [spellings(value), escaped(&value.to_lowercase()), escaped(&value.to_uppercase())].concat()
        }
        _ => spellings(value),
    }
}

/// As JSON, an address, a form and markup have it.
fn escaped(value: &str) -> Vec<String> {
    let json = quoted(value);
    let mut all = vec![value.to_owned(), quoted(&json), json.replace('/', "\\/"), json.clone()];
    let in_ascii = with_unicode_escapes(&json, |character| !character.is_ascii());
    all.extend([in_ascii.replace('/', "\\/"), in_ascii, with_unicode_escapes(&json, |it| "<>&".contains(it))]);

    let component = utf8_percent_encode(value, COMPONENT).to_string();
    let form: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
    let (in_query, strict) = (component.replace('\'', "%27"), form.replace('*', "%2A"));
    all.extend([component, in_query, form, strict.replace("%7E", "~").replace('+', "%20"), strict]);

    let markup = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    all.extend(QUOTES.map(|[double, single]| markup.replace('"', double).replace('\'', single)));
    all
}

fn with_unicode_escapes(text: &str, is_escaped: impl Fn(char) -> bool) -> String {
    let escape = |character: char| -> String {
        character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    };
    text.chars().map(|character| if is_escaped(character) { escape(character) } else { character.into() }).collect()
}

/// As inside a JSON string.
fn quoted(text: &str) -> String {
    let json = Value::from(text).to_string();
    json[1..json.len() - 1].to_owned()
}
