//! The ways in which a secret may be written.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tracepin_format::inputs::SecretKind;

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
    if matches!(kind, SecretKind::Field | SecretKind::Pattern) { escaped(value) } else { spellings(value) }
}

/// As JSON, an address, a form and markup have it.
fn escaped(value: &str) -> Vec<String> {
    let json = quoted(value);
    vec![
        value.to_owned(),
        quoted(&json),
        json.replace('/', "\\/"),
        json,
        utf8_percent_encode(value, COMPONENT).to_string(),
        url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
    ]
}

/// As inside a JSON string.
fn quoted(text: &str) -> String {
    let json = Value::from(text).to_string();
    json[1..json.len() - 1].to_owned()
}
