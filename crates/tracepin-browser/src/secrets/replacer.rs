//! Puts the stand-ins into one text.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::Result;
use tracepin_format::inputs::SecretKind;

use super::chosen;
use super::fields::{self, Field};
use super::looks::UNLIKELY;
use super::spell::spellings_of;
use super::suspects::Secret;
use super::unescaped::Unescaped;

/// Hears of each place.
type Count<'a> = &'a mut dyn FnMut(SecretKind);

pub struct Replacer<'a> {
    /// Each secret and its stand-in, by its value.
    by_value: HashMap<&'a str, (&'a Secret, &'a str)>,
    /// The spellings of those that are searched for.
    matcher: AhoCorasick,
    replacements: Vec<(String, SecretKind)>,
    /// Finds those that a server may have escaped in yet another way, by their values.
    escapable: (AhoCorasick, Vec<&'a str>),
    /// The fields of JSON that the user named.
    fields: &'a [String],
}

impl<'a> Replacer<'a> {
    pub fn new(secrets: &'a [Secret], fields: &'a [String]) -> Result<Self> {
        let mut by_value = HashMap::new();
        let mut spelled = BTreeMap::new();
        for secret @ Secret { kind, value, is_searched, stand_in, .. } in secrets {
            let stand_in = stand_in.as_deref().expect("the stand-ins are drawn first");
            if *is_searched {
                for (from, to) in spellings_of(*kind, value).into_iter().zip(spellings_of(*kind, stand_in)) {
                    spelled.entry(from).or_insert((to, *kind));
                }
            }
            by_value.insert(value.as_str(), (secret, stand_in));
        }
        let matcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(spelled.keys())?;
        let values = secrets.iter().filter(|secret| secret.is_unmistakable()).map(|secret| secret.value.as_str());
        let values: Vec<_> = values.filter(|value| is_escapable(value)).collect();
        let escapable = (AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&values)?, values);
        Ok(Self { by_value, matcher, replacements: spelled.into_values().collect(), escapable, fields })
    }

    /// None if it has no secret.
    pub fn replace(&self, bytes: &[u8], count: Count) -> Option<Vec<u8>> {
        let text = str::from_utf8(bytes).unwrap_or_default();
        let is_from_field = |secret: &Secret| matches!(secret.kind, SecretKind::Field | SecretKind::Token);
        if let Some((secret, stand_in)) = self.by_value.get(text).filter(|(it, _)| it.is_searched || !is_from_field(it))
        {
            count(secret.kind);
            return Some(stand_in.as_bytes().into());
        }
        let by_field = self.in_fields(text, count).map(String::into_bytes);
        let spelled = self.in_spellings(by_field.as_deref().unwrap_or(bytes), count).or(by_field);
        self.in_escapes(spelled.as_deref().unwrap_or(bytes), count).or(spelled)
    }

    fn in_spellings(&self, bytes: &[u8], count: Count) -> Option<Vec<u8>> {
        let hits = self.matcher.find_iter(bytes).filter(|found| !is_part_of_a_word(bytes, found.range()));
        let edits = hits.map(|found| {
            let (stand_in, kind) = &self.replacements[found.pattern().as_usize()];
            count(*kind);
            (found.range(), stand_in.as_bytes().into())
        });
        spliced(bytes, edits)
    }

    fn in_escapes(&self, bytes: &[u8], count: Count) -> Option<Vec<u8>> {
        let (matcher, values) = &self.escapable;
        let text = (!values.is_empty()).then(|| Unescaped::new(bytes))?;
        let edits = matcher.find_iter(&text.plain).map(|found| {
            let (secret, stand_in) = self.by_value[values[found.pattern().as_usize()]];
            count(secret.kind);
            (text.place(found.range()), text.respell(found.start(), &secret.value, stand_in))
        });
        spliced(bytes, edits)
    }

    fn in_fields(&self, text: &str, count: Count) -> Option<String> {
        fields::replace(text, |field: &Field| {
            let Some((secret, stand_in)) = self.by_value.get(&*field.text) else {
                return self.in_fields(&field.text, count);
            };
            let is_it = secret.is_searched || field.is_among(self.fields) || chosen::is_place_of_one(&field.path);
            is_it.then(|| {
                count(secret.kind);
                stand_in.to_string()
            })
        })
    }
}

fn is_escapable(value: &str) -> bool {
    !value.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The edits are in order. None if there are none.
fn spliced(bytes: &[u8], edits: impl Iterator<Item = (Range<usize>, Vec<u8>)>) -> Option<Vec<u8>> {
    let (mut edited, mut done) = (Vec::new(), 0);
    for (place, new) in edits {
        edited.extend(&bytes[done..place.start]);
        edited.extend(new);
        done = place.end;
    }
    (done > 0).then(|| [&edited, &bytes[done..]].concat())
}

/// As the password `admin` is of `administrator`.
fn is_part_of_a_word(text: &[u8], Range { start, end }: Range<usize>) -> bool {
    let is_in_word = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    let follows_an_escape = matches!(text[..start], [.., b'%', _, _] | [.., b'\\', _]);
    let is_continued = text[..start].last().is_some_and(is_in_word) && !follows_an_escape;
    end - start < UNLIKELY && (is_continued || text.get(end).is_some_and(is_in_word))
}
