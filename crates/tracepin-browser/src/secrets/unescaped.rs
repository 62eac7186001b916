//! A text with the escapes of scripts, addresses and markup undone. Each server has its own choice of them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let code = r"\\+u([[:xdigit:]]{4})|\\+x([[:xdigit:]]{2})|&#[xX]([[:xdigit:]]{1,6});";
    let others = r#"&#(\d{1,7});|%([[:xdigit:]]{2})|\\+([/"'])|&(amp|lt|gt|quot|apos);"#;
    Regex::new(&format!("(?-u){code}|{others}")).expect("a valid pattern")
});

pub struct Unescaped<'a> {
    pub plain: Vec<u8>,
    written: &'a [u8],
    /// Where each escape ends in the plain text, and where in the written one.
    ends: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    pub fn new(written: &'a [u8]) -> Self {
        let (mut plain, mut ends, mut done) = (Vec::with_capacity(written.len()), Vec::new(), 0);
        for found in ESCAPE.captures_iter(written) {
            let (Some(meant), whole) = (meaning(&found), found.get_match()) else { continue };
            plain.extend(&written[done..whole.start()]);
            plain.extend(meant);
            done = whole.end();
            ends.push((plain.len(), done));
        }
        plain.extend(&written[done..]);
        Self { plain, written, ends }
    }

    /// Where a part of the plain text is written.
    pub fn place(&self, Range { start, end }: Range<usize>) -> Range<usize> {
        let written = |at: usize| {
            let before = &self.ends[..self.ends.partition_point(|(end, _)| *end <= at)];
            before.last().map_or(at, |(plain, written)| written + at - plain)
        };
        written(start)..written(end)
    }

    /// A stand-in for the secret at `start`. The signs that it has kept are escaped as they were.
    pub fn respell(&self, start: usize, secret: &str, stand_in: &str) -> Vec<u8> {
        let mut originals = secret.char_indices();
        let spell = |character: char| match originals.next().filter(|(_, original)| *original == character) {
            Some((at, _)) => self.written[self.place(start + at..start + at + character.len_utf8())].to_vec(),
            None => character.to_string().into_bytes(),
        };
        stand_in.chars().flat_map(spell).collect()
    }
}

fn meaning(found: &Captures) -> Option<Vec<u8>> {
    let (group, text) = (1..found.len()).find_map(|group| Some((group, found.get(group)?.as_bytes())))?;
    let number = |radix| u32::from_str_radix(str::from_utf8(text).ok()?, radix).ok();
    let character = match (group, text) {
        (1..=3, _) => char::from_u32(number(16)?)?,
        (4, _) => char::from_u32(number(10)?)?,
        (5, _) => return Some(vec![number(16)? as u8]),
        (_, b"amp") => '&',
        (_, b"lt") => '<',
        (_, b"gt") => '>',
        (_, b"quot") => '"',
        (_, b"apos") => '\'',
        _ => return Some(text.into()),
    };
    Some(character.to_string().into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stand_in_is_escaped_as_its_secret_was() {
        let text = Unescaped::new(br"&lt;a\u002Bb&#x2F;c%3d&#228;\/d>");
        assert_eq!(text.plain, "<a+b/c=ä/d>".as_bytes());
        assert_eq!(text.place(1..11), 4..31);
        assert_eq!(text.respell(1, "a+b/c=ä/d", "w+x/y=ö/z"), r"w\u002Bx&#x2F;y%3dö\/z".as_bytes());
    }
}
