//! Tells which of some values a text holds, however it spells them.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use anyhow::Result;
use tracepin_format::inputs::SecretKind;

use super::spell::spellings_of;
use super::unescaped::Unescaped;

pub struct Finder {
    spellings: AhoCorasick,
    /// For each spelling, the place of its value.
    owners: Vec<usize>,
}

impl Finder {
    pub fn new<'a>(values: impl Iterator<Item = (SecretKind, &'a str)>) -> Result<Self> {
        let spelled =
            |(at, (kind, value))| BTreeSet::from_iter(spellings_of(kind, value)).into_iter().zip(std::iter::repeat(at));
        let (texts, owners): (Vec<_>, Vec<_>) = values.enumerate().flat_map(spelled).unzip();
        Ok(Self { spellings: AhoCorasick::new(&texts)?, owners })
    }

    /// Their places among the values.
    pub fn find(&self, text: &[u8]) -> BTreeSet<usize> {
        let plain = Unescaped::new(text).plain;
        let texts = std::iter::once(text).chain((plain != text).then_some(&*plain));
        let hits = texts.flat_map(|text| self.spellings.find_overlapping_iter(text));
        hits.map(|hit| self.owners[hit.pattern().as_usize()]).collect()
    }
}
