//! The secrets that turn up during one visit, and their stand-ins.
//!
//! A value may be on the tape long before its use shows it to be a secret: an id from a response, say, that is later
//! sent as `Authorization`. So the recorder reports what it finds, and the whole trace is searched when it ends.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use percent_encoding::utf8_percent_encode;
use regex::Regex;
use serde::Deserialize;

/// A token as a page or an address has it: after a telling name, in a `<meta>` or `<input>`, or as a JWT.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:token|secret|passw(?:or)?d|api[_-]?key|session[_-]?id|credential|csrf)[\w-]*";
    let link = r#"["']?(?:\s*[:=]\s*["']|=|\s[^<>]*?\b(?:content|value)=["']?)"#;
    let pattern = format!(r"(?i:{name}{link}|\bBearer )([\w.~+/=-]{{12,}})|\b(eyJ[\w-]{{8,}}\.[\w-]{{8,}}\.[\w-]*)");
    Regex::new(&pattern).expect("a valid pattern")
});

/// In how many places secrets were replaced, by kind.
pub type Replaced = BTreeMap<String, u64>;

/// The line of `runtime-js/record/secrets.js` that may start a batch. It is never written.
#[derive(Deserialize)]
struct News {
    found: Vec<Secret>,
    replaced: Replaced,
}

#[derive(Deserialize)]
struct Secret {
    kind: String,
    value: String,
    /// Each way to write it, with the stand-in written that way.
    spellings: Vec<(String, String)>,
}

#[derive(Default)]
pub struct Found {
    /// The stand-in and the kind of each spelling.
    spellings: BTreeMap<String, (String, String)>,
    /// None when it is out of date.
    matcher: Option<(AhoCorasick, Vec<(String, String)>)>,
    pub replaced: Replaced,
}

impl Found {
    /// Learns from a batch's news, and returns the rest of it. A guess that `is_public` is left alone.
    pub fn take_news<'a>(&mut self, batch: &'a str, is_public: impl Fn(&str) -> bool) -> anyhow::Result<&'a str> {
        let Some((line, rest)) = batch.split_once('\n').filter(|_| batch.starts_with(r#"{"type":"secrets""#)) else {
            return Ok(batch);
        };
        // Serde's own message would quote the line.
        let news: News = crate::parse_json(line).map_err(|_| anyhow::anyhow!("the recorder's batch is damaged"))?;
        news.replaced.into_iter().for_each(|(kind, places)| *self.replaced.entry(kind).or_default() += places);
        let is_guess = |secret: &Secret| matches!(secret.kind.as_str(), "token" | "cookie");
        for secret in news.found.into_iter().filter(|secret| !(is_guess(secret) && is_public(&secret.value))) {
            self.add(&secret.kind, secret.spellings);
        }
        Ok(rest)
    }

    /// Learns the tokens in a text that does not pass through the recorder.
    pub fn search(&mut self, text: &str) {
        for token in tokens(text) {
            let (stand_in, encode) = (stand_in(token), |text| utf8_percent_encode(text, super::COMPONENT).to_string());
            self.add("token", [(encode(token), encode(&stand_in)), (token.to_owned(), stand_in.clone())]);
        }
    }

    fn add(&mut self, kind: &str, spellings: impl IntoIterator<Item = (String, String)>) {
        for (spelling, stand_in) in spellings.into_iter().filter(|(spelling, stand_in)| spelling != stand_in) {
            self.spellings.entry(spelling).or_insert_with(|| {
                self.matcher = None;
                (stand_in, kind.to_owned())
            });
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.spellings.keys().any(|spelling| text.contains(spelling))
    }

    pub fn is_empty(&self) -> bool {
        self.spellings.is_empty()
    }

    pub fn replace<'a>(&mut self, text: &'a str) -> anyhow::Result<std::borrow::Cow<'a, str>> {
        if self.is_empty() {
            return Ok(text.into());
        }
        let (matcher, stand_ins) = match &self.matcher {
            Some(current) => current,
            None => {
                let matcher =
                    AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(self.spellings.keys())?;
                self.matcher.insert((matcher, self.spellings.values().cloned().collect()))
            }
        };
        let mut safe = String::with_capacity(text.len());
        matcher.replace_all_with(text, &mut safe, |found, _, safe| {
            let (stand_in, kind) = &stand_ins[found.pattern().as_usize()];
            *self.replaced.entry(kind.clone()).or_default() += 1;
            safe.push_str(stand_in);
            true
        });
        Ok(safe.into())
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let tokens = TOKEN.captures_iter(text).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
    // With no digit, it is more likely a name.
    tokens.filter(|token| token.contains(|c: char| c.is_ascii_digit()))
}

/// The recorder's stand-in, for a token in ASCII.
fn stand_in(token: &str) -> String {
    let like = |c| match c {
        '0'..='9' => '7',
        'A'..='Z' => 'X',
        'a'..='z' => 'x',
        other => other,
    };
    token.chars().map(like).collect()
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
