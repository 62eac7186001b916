//! Bytes that a body among the seals holds, such as WebAssembly code that the page fetched. A tape and its cases would
//! each have them again in base64, so they name the body instead: `\/<sha256>+<start>+<length>\/`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::{Captures, Regex};

/// Fewer bytes are not worth the search.
const FEWEST_BYTES: usize = 3000;

/// Captures the bytes of a span.
static SPAN: LazyLock<Regex> = LazyLock::new(|| Regex::new(":([A-Za-z0-9+/=]{200,})").expect("a valid pattern"));
/// No writer of JSON escapes a slash, so it cannot be taken for recorded text.
static PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r":\\/([0-9a-f]{64})\+([0-9]+)\+([0-9]+)\\/").expect("a valid pattern"));

/// By their SHA-256.
pub type Bodies = BTreeMap<String, Vec<u8>>;

/// The bytes of each long span in a JSON text.
pub fn long_spans(json: &str) -> impl Iterator<Item = Vec<u8>> {
    SPAN.captures_iter(json).filter_map(|span| bytes_of(&span))
}

/// The first body that holds these bytes, and where.
pub fn holder<'a>(bodies: &'a Bodies, bytes: &[u8]) -> Option<(&'a String, usize)> {
    bodies.iter().find_map(|(sha256, body)| Some((sha256, memchr::memmem::find(body, bytes)?)))
}

pub fn to_places<'a>(json: &'a str, bodies: &Bodies) -> Cow<'a, str> {
    if bodies.is_empty() {
        return json.into();
    }
    let place_of = |span: &Captures| {
        let bytes = bytes_of(span)?;
        let (sha256, start) = holder(bodies, &bytes)?;
        Some(format!(r":\/{sha256}+{start}+{}\/", bytes.len()))
    };
    SPAN.replace_all(json, |span: &Captures| place_of(span).unwrap_or_else(|| span[0].to_owned()))
}

pub fn from_places(stored: &str, bodies: &Bodies) -> Result<String> {
    let (mut json, mut copied) = (String::new(), 0);
    for place in PLACE.captures_iter(stored) {
        let body = bodies.get(&place[1]).context("it names a body that its tape does not have")?;
        let (start, length): (usize, usize) = (place[2].parse()?, place[3].parse()?);
        let bytes =
            body.get(start..).and_then(|rest| rest.get(..length)).context("it names bytes past a body's end")?;
        json += &stored[copied..=place.get_match().start()];
        BASE64_STANDARD.encode_string(bytes, &mut json);
        copied = place.get_match().end();
    }
    Ok(json + &stored[copied..])
}

/// None for a text that would not come back the same.
fn bytes_of(span: &Captures) -> Option<Vec<u8>> {
    (span[1].len() / 4 * 3 >= FEWEST_BYTES).then(|| BASE64_STANDARD.decode(&span[1]).ok())?
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files;

    #[test]
    fn only_bytes_that_a_body_holds_become_a_place_and_they_come_back() {
        let body: Vec<u8> = (0..9000_u32).map(|at| (at * at / 7) as u8).collect();
        let sha256 = files::digest(&body);
        let [held, other] = [&body[5..4006], &[1; 4000]].map(|bytes| BASE64_STANDARD.encode(bytes));
        let unpadded = held.trim_end_matches('=');
        let json = format!(r#"["9000: 5:{held} 4500:{other}","a:{unpadded}"]"#);

        let bodies = Bodies::from([(sha256.clone(), body)]);
        let stored = to_places(&json, &bodies);
        assert_eq!(stored, format!(r#"["9000: 5:\/{sha256}+5+4001\/ 4500:{other}","a:{unpadded}"]"#));
        assert_eq!(from_places(&stored, &bodies).unwrap(), json);
        assert!(from_places(&stored.replace("+4001", "+9000"), &bodies).is_err());
    }
}
