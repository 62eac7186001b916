//! The encoding of a page or a script, by the labels that a browser goes by.

use encoding_rs::X_USER_DEFINED;
pub use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use tracepin_instrument::html;

/// By the byte order mark, then by the header's charset.
pub fn declared(bytes: &[u8], content_type: &str) -> Option<&'static Encoding> {
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or_else(|| charset(content_type))
}

/// The same, and then by the page's own `<meta>`.
pub fn of_page(bytes: &[u8], content_type: &str) -> Option<&'static Encoding> {
    declared(bytes, content_type).or_else(|| {
        let metas = html::content_types(&String::from_utf8_lossy(bytes));
        let encoding = metas.iter().find_map(|content_type| charset(content_type))?;
        // A page whose tag can be read as ASCII is not UTF-16, whatever it says.
        Some(if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding.output_encoding() })
    })
}

pub fn labelled(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label(label.as_bytes())
}

fn charset(content_type: &str) -> Option<&'static Encoding> {
    let content_type = content_type.to_ascii_lowercase();
    let value = content_type.split_once("charset")?.1.trim_start().strip_prefix('=')?;
    labelled(value.split(';').next()?.trim_matches(['"', '\'', ' ']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_comes_first_then_the_header_then_the_markup() {
        let name = |bytes: &[u8], content_type| of_page(bytes, content_type).map(Encoding::name);
        let meta = b"<!-- <meta charset=gbk> --><META HTTP-EQUIV=Content-Type content='text/html; Charset = sjis'>";
        assert_eq!(name(meta, "text/html"), Some("Shift_JIS"));
        assert_eq!(name(meta, "text/html;charset=\"latin1\";a=b"), Some("windows-1252"));
        assert_eq!(name(b"\xff\xfe<\0", "text/html; charset=gbk"), Some("UTF-16LE"));
        assert_eq!(name(b"<meta charset=none><meta charset=utf-16>", ""), Some("UTF-8"));
        assert_eq!(name(b"<p>caf\xe9", "text/html"), None);
    }
}
