//! What a plain file server would answer.

use tracepin_app::text;
use tracepin_format::inputs::{Headers, Response};

use super::stored;
use crate::chrome::Head;

/// Text that declares no encoding is sent as UTF-8, but for scripts and styles, which have that of their page.
pub fn found(file: &str, body: &[u8], sha256: String) -> Response {
    let mime = mime_guess::from_path(file).first_or_octet_stream();
    let is_told = match mime.subtype().as_str() {
        "html" => text::of_page(body, "").is_some(),
        "css" | "javascript" => true,
        _ => false,
    };
    let charset = if mime.type_() == "text" && !is_told { "; charset=utf-8" } else { "" };
    let headers = vec![("content-type".into(), format!("{mime}{charset}")), ("accept-ranges".into(), "bytes".into())];
    response(200, headers, sha256)
}

pub fn response(status: u16, headers: Headers, body: String) -> Response {
    Response { status, phrase: None, headers: stored::file_headers(headers), body }
}

/// The part of a file that a `Range` header asks for. None if the whole file will do.
pub fn part<'a>(range: &str, head: &Head, body: &'a [u8]) -> Option<(Head, &'a [u8])> {
    let (first, last) = range.strip_prefix("bytes=").filter(|_| head.status == 200)?.split_once('-')?;
    let (start, end) = match (first, last) {
        ("", length) => (body.len().saturating_sub(length.parse().ok()?), body.len()),
        (first, "") => (first.parse().ok()?, body.len()),
        (first, last) => (first.parse().ok()?, body.len().min(last.parse::<usize>().ok()?.saturating_add(1))),
    };
    let part = body.get(start..end).filter(|part| !part.is_empty())?;
    let mut headers = head.headers.clone();
    headers.push(("content-range".into(), format!("bytes {start}-{}/{}", end - 1, body.len())));
    Some((Head::new(206, headers), part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_cut_out() {
        let cut = |range| part(range, &Head::new(200, Vec::new()), b"abcde").map(|(_, part)| part);
        assert_eq!(cut("bytes=1-2"), Some(&b"bc"[..]));
        assert_eq!(cut("bytes=3-"), Some(&b"de"[..]));
        assert_eq!(cut("bytes=-1"), Some(&b"e"[..]));
        assert_eq!([cut("bytes=9-"), cut("bytes=0-1,3-4")], [None, None]);
    }
}
