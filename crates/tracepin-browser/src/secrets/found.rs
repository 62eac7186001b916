//! The secrets that turn up on the tapes of one visit.
//!
//! A value may be on the tape long before its use shows it to be a secret: an id from a response, say, that is later
//! sent as `Authorization`. So the recorder reports what it finds, and the whole trace is searched when it ends.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use tracepin_format::guard;
use tracepin_format::inputs::SecretKind;

use super::chosen;
use super::known::Secrets;
use super::looks::{self, DISTINCTIVE};
use super::search::{self, Patterns};
use super::spell::spellings;
use super::stand_in;
use crate::json::parse_json;

const SHORTEST: usize = 4;

/// In how many places secrets were replaced, by kind.
pub type Replaced = BTreeMap<String, u64>;

/// The line of `runtime-js/record/secrets.js` that may start a batch. It is never written.
#[derive(Deserialize)]
struct News {
    found: Vec<Suspect>,
    /// The texts that the app gave to `btoa`.
    encoded: Vec<String>,
}

/// A value that the app used as a secret.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Suspect {
    pub kind: SecretKind,
    pub value: String,
    /// That of its cookie, header, field or variable; or empty.
    #[serde(default)]
    pub name: String,
}

impl Suspect {
    pub fn new(kind: SecretKind, name: &str, value: impl Into<String>) -> Self {
        Self { kind, value: value.into(), name: name.into() }
    }
}

#[derive(Clone)]
struct Replacement {
    stand_in: String,
    kind: SecretKind,
    /// A short value could be a common word, so the trace is not searched for it before it was found.
    is_distinctive: bool,
}

#[derive(Default)]
pub struct Found {
    patterns: Arc<Patterns>,
    /// The stand-ins of a sealed run. Nothing else can be a secret there unless its inputs have it, so what the
    /// recorder finds is only noted.
    stand_ins: Option<BTreeSet<String>>,
    pub suspects: BTreeSet<Suspect>,
    /// By the spelling that they replace.
    replacements: BTreeMap<String, Replacement>,
    /// None when it is out of date.
    matcher: Option<(AhoCorasick, Vec<Replacement>)>,
    pub replaced: Replaced,
}

impl Found {
    pub fn in_real_time(secrets: &Secrets) -> Self {
        let mut found = Self { patterns: secrets.patterns.clone(), ..Self::default() };
        secrets.values().iter().for_each(|value| found.add(value, SecretKind::Env));
        found
    }

    pub fn sealed(patterns: Arc<Patterns>, stand_ins: BTreeSet<String>) -> Self {
        Self { patterns, stand_ins: Some(stand_ins), ..Self::default() }
    }

    /// Learns from a batch, and returns it without its news. A guess that `is_public` is left alone.
    pub fn take_news<'a>(&mut self, batch: &'a str, is_public: impl Fn(&str) -> bool) -> Result<&'a str> {
        let (news, rest) = match batch.split_once('\n').filter(|_| batch.starts_with(r#"{"type":"secrets""#)) {
            // Serde's own message would quote the line.
            Some((line, rest)) => (parse_json(line).map_err(|_| anyhow!("the recorder's batch is damaged"))?, rest),
            None => (News { found: Vec::new(), encoded: Vec::new() }, batch),
        };
        self.search_patterns(rest);
        for suspect in news.found {
            let is_guess = matches!(suspect.kind, SecretKind::Token | SecretKind::Cookie);
            let is_other =
                looks::is_about_something_else(&suspect.name) || chosen::is_code(&suspect.name, &suspect.value);
            let is_misnamed = suspect.kind == SecretKind::Token && is_other;
            if !(is_misnamed || is_guess && is_public(&suspect.value)) {
                self.suspect(suspect);
            }
        }
        for plain in news.encoded {
            self.add_encoded(&plain)?;
        }
        Ok(rest)
    }

    /// Learns the secrets in a text that does not pass through the recorder.
    pub fn search(&mut self, text: &str) {
        search::named_tokens(text).for_each(|(name, token)| self.suspect(Suspect::new(SecretKind::Token, name, token)));
        self.search_patterns(text);
    }

    pub fn search_patterns(&mut self, text: &str) {
        for value in self.patterns.clone().matches(text) {
            if !self.stand_ins.as_ref().is_some_and(|stand_ins| stand_ins.contains(value)) {
                self.add(value, SecretKind::Pattern);
            }
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        let matcher = AhoCorasick::new(self.replacements.keys().chain(self.stand_ins.iter().flatten()));
        matcher.ok().is_none_or(|matcher| matcher.is_match(text))
    }

    pub fn is_empty(&self) -> bool {
        self.replacements.is_empty() && self.stand_ins.as_ref().is_none_or(BTreeSet::is_empty)
    }

    /// From now on, only what cannot be a common word is replaced. Returns whether there is any.
    pub fn keep_distinctive(&mut self) -> bool {
        self.replacements.retain(|_, replacement| replacement.is_distinctive);
        self.matcher = None;
        !self.replacements.is_empty()
    }

    pub fn replace<'a>(&mut self, text: &'a str) -> Result<Cow<'a, str>> {
        if self.replacements.is_empty() {
            return Ok(text.into());
        }
        let (matcher, replacements) = match &self.matcher {
            Some(current) => current,
            None => {
                let spellings = self.replacements.keys();
                let matcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(spellings)?;
                self.matcher.insert((matcher, self.replacements.values().cloned().collect()))
            }
        };
        let mut safe = String::with_capacity(text.len());
        matcher.replace_all_with(text, &mut safe, |found, _, safe| {
            let Replacement { stand_in, kind, .. } = &replacements[found.pattern().as_usize()];
            *self.replaced.entry(kind.to_string()).or_default() += 1;
            safe.push_str(stand_in);
            true
        });
        Ok(safe.into())
    }

    fn suspect(&mut self, suspect: Suspect) {
        if self.stand_ins.is_some() {
            self.suspects.insert(suspect);
        } else {
            self.add(&suspect.value, suspect.kind);
        }
    }

    fn add(&mut self, value: &str, kind: SecretKind) {
        if value.len() >= SHORTEST && !self.replacements.contains_key(value) {
            let stand_in = stand_in::plain(value);
            if value.len() >= DISTINCTIVE && value != stand_in && kind != SecretKind::Pattern {
                guard::forbid(value, kind, spellings(value));
            }
            self.add_pair(value, &stand_in, kind);
        }
    }

    /// The offline run encodes the stand-in, and must get what the tape has.
    fn add_encoded(&mut self, plain: &str) -> Result<()> {
        let inside = self.replacements.iter().find(|(spelling, _)| plain.contains(*spelling));
        let Some(kind) = inside.map(|(_, replacement)| replacement.kind) else { return Ok(()) };
        let encoded = |text: &str| BASE64_STANDARD.encode(text.chars().map(|it| it as u8).collect::<Vec<_>>());
        let safe = encoded(&self.replace(plain)?);
        self.replacements.remove(&encoded(plain));
        self.add_pair(&encoded(plain), &safe, kind);
        Ok(())
    }

    fn add_pair(&mut self, value: &str, stand_in: &str, kind: SecretKind) {
        let is_distinctive = value.len() >= DISTINCTIVE;
        for (spelling, stand_in) in spellings(value).into_iter().zip(spellings(stand_in)).filter(|(a, b)| a != b) {
            self.replacements.entry(spelling).or_insert(Replacement { stand_in, kind, is_distinctive });
            self.matcher = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_of_a_page_are_found_and_names_are_not() {
        let page = r#"<meta name="csrf-token" content="Ab1/Ab1/Ab1/"><a href="?api_key=cd2cd2cd2cd2&x">
            <script>start({ authToken: 'EF3-EF3-EF3-', token: "keyword.operator" })</script> Ab1%2FAb1%2FAb1%2F"#;
        let mut found = Found::default();
        found.search(page);
        let expected = page.replace("Ab1", "Xx7").replace("cd2", "xx7").replace("EF3", "XX7");
        assert_eq!(found.replace(page).unwrap(), expected);
        assert_eq!(found.replaced["token"], 4);
    }
}
