//! The text of a page or a script, from its bytes.

use encoding_rs::{Encoding, UTF_8};

/// Decodes by the byte order mark, then by the header's charset, then as UTF-8.
pub fn decode(bytes: &[u8], content_type: &str) -> String {
    let label = content_type.split_once("charset=").map(|(_, label)| label.trim_matches(['"', ';', ' ']));
    let encoding = label.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8);
    encoding.decode(bytes).0.into_owned()
}
