//! What looks like a secret in a text.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use tracepin_format::layout::CONFIG;

use super::fields::Field;
use super::stand_in;

/// Shorter values are settings such as `dark` or `true`, and hiding them would hide common words.
pub const DISTINCTIVE: usize = 12;
/// A shorter value could be a part of any text by chance.
pub const UNLIKELY: usize = 8;
const NAME: &str =
    r"(?:token|secret|passw(?:or)?d|api[_-]?key|session[_-]?id|credential|csrf|xsrf|authorization)[\w-]*";

/// A token as a page or an address has it: after a telling name, in a `<meta>` or `<input>`, or as a JWT.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let link = r#"["']?(?:\s*[:=]\s*["']|=|\s[^<>]*?(?-u:\b)(?:content|value)=["']?)"#;
    let jwt = r"(?-u:\b)(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)";
    let pattern = format!(r"(?i:{NAME}{link}|(?-u:\b)Bearer )([\w.~+/=%-]{{12,}})|{jwt}");
    Regex::new(&pattern).expect("a valid pattern")
});
static TELLING: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("(?i){NAME}")).expect("a valid pattern"));
static PASSWORD: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i)(passw(or)?d|secret)$").expect("a valid pattern"));

/// The user's patterns, which are JavaScript's.
#[derive(Debug, Default)]
pub struct Patterns(Vec<regress::Regex>);

impl Patterns {
    pub fn new(sources: &[String]) -> Result<Self> {
        let compile = |source: &String| {
            regress::Regex::new(source).map_err(|error| {
                anyhow!("{source:?} is no pattern: {error}\nhelp: check `patterns` under [secrets] in {CONFIG}")
            })
        };
        sources.iter().map(compile).collect::<Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Of a pattern with a group, the first group is the secret.
    pub fn matches<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let all = self.0.iter().flat_map(|pattern| pattern.find_iter(text));
        all.map(|found| &text[found.group(1).unwrap_or(found.range)]).filter(|found| !found.is_empty()).collect()
    }

    pub fn hide(&self, text: &str) -> String {
        let label = |found: &regress::Match| if found.range.is_empty() { String::new() } else { "[secret]".into() };
        self.0.iter().fold(text.to_owned(), |text, pattern| pattern.replace_all_with(&text, label))
    }
}

pub fn is_telling(name: &str) -> bool {
    TELLING.is_match(name)
}

pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let tokens = TOKEN.captures_iter(text).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
    // With no digit, it is more likely a name.
    tokens.filter(|token| token.contains(|character: char| character.is_ascii_digit()))
}

/// For an address that is stored beside the inputs, and is no part of them.
pub fn without_tokens(address: &str) -> String {
    tokens(address).fold(address.to_owned(), |address, token| address.replace(token, &stand_in::plain(token)))
}

/// By its name and its looks. An address, a word or a sentence, as under `token_endpoint` or `password_hint`, is none.
pub fn is_secret(field: &Field) -> bool {
    let text = &field.text;
    let is_word = || text.chars().all(|character| character.is_alphabetic() || "_-. :".contains(character));
    let is_address = || text.starts_with('/') || text.contains("://");
    let is_named = (text.len() >= DISTINCTIVE && !field.is_number && is_telling(field.name())) || is_password(field);
    is_named && !is_word() && !is_address() && text.split(' ').count() < 3
}

pub fn is_password(field: &Field) -> bool {
    !field.is_number && PASSWORD.is_match(field.name())
}

/// What may be the secret in the value of a header such as `Authorization`: all after its scheme, or a parameter.
pub fn credentials(value: &str) -> Vec<String> {
    let mut found = parts(value.rsplit(' ').next().unwrap_or_default());
    let is_token = |word: &&str| word.len() >= UNLIKELY && word.contains(|character: char| character.is_ascii_digit());
    found.extend(value.split([' ', ',', '"', '=']).filter(is_token).map(String::from));
    found
}

/// What to swap of a value that is secret as a whole. The app must still be able to parse one that is JSON.
pub fn parts(value: &str) -> Vec<String> {
    let mut found = Vec::new();
    match serde_json::from_str(&percent_decode_str(value).decode_utf8_lossy()) {
        Ok(json @ (Value::Object(_) | Value::Array(_) | Value::String(_))) => add_texts(&json, &mut found),
        _ if value.len() >= DISTINCTIVE => found.push(percent_decode_str(value).decode_utf8_lossy().into_owned()),
        _ => {}
    }
    // Its escapes may not be the usual ones.
    found.extend((value.contains('%') && found.len() == 1 && !value.contains("%22")).then(|| value.to_owned()));
    found
}

fn add_texts(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) if text.len() >= DISTINCTIVE => found.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| add_texts(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| add_texts(field, found)),
        _ => {}
    }
}
