//! What looks like a secret in a text.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use tracepin_format::layout::CONFIG;

use super::looks::{self, DISTINCTIVE, OTHER_STEMS, SHORTEST_RANDOM, TELLING_STEMS, UNLIKELY, pattern};
use super::spell::spellings;
use super::stand_in;

const TOKEN: &str = r"[\w.~+/=%|-]";
/// Any sign but a space, a quote and an angle bracket, as a password may have it.
const PRINTED: &str = r"[!#-&(-;=?-~]";
const QUOTE: &str = r#"(?:\\*["'`]|&quot;)"#;

fn name_form() -> String {
    format!(r"([?&#](?:code|key)|[\w-]*(?:{TELLING_STEMS}|{OTHER_STEMS})[\w-]*)")
}

/// A name and its value: in an address or a script, in the head of a message, in XML, and in a connection string.
static PAIRS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let name = name_form();
    let value = format!("({TOKEN}{{{SHORTEST_RANDOM},}})");
    let forms = [
        format!(r"{name}(?:{QUOTE}?\]?\s*[:=]\s*{QUOTE}|=){value}"),
        format!(r"(?m:^|\\n){name}: ?{value}"),
        format!(r"<(?:\w+:)?{name}(?:\s[\t-;=?-~]*)?>\s*(?:<!\[CDATA\[)?({PRINTED}{{{UNLIKELY},}}?)\s*(?:\]\]>)?</"),
        format!(r"; ?(?-i:(Password|Pwd|PWD))=([{PRINTED}--;]{{{UNLIKELY},}})"),
    ];
    forms.map(|form| pattern(&format!("(?i-u){form}")))
});
/// The same with any sign in the value, or looser ties to its name. Code and selectors fit too, so it must be random.
static LOOSE_PAIRS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let name = name_form();
    let assigned = format!(r"{QUOTE}?\]?\s*[:=]\s*(?:[\w.]+\s*\|\|\s*)?");
    let passed = format!(r"\(|{QUOTE}\s*,\s*(?:{QUOTE}?value{QUOTE}?\s*:\s*)?");
    let forms = [
        format!(r"{name}(?:{assigned}|{passed}){QUOTE}([{PRINTED}--[\\`]]{{{SHORTEST_RANDOM},}}?){QUOTE}"),
        format!(r"{name}=((?:{TOKEN}+[:!$*])+{TOKEN}+)"),
    ];
    forms.map(|form| pattern(&format!("(?i-u){form}")))
});
/// One that needs no name: after its scheme, as a JWT, as the password of an address, or with its issuer's mark.
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    let issued = r"(?:[sr]k_(?:live|test)_|gh[opsru]_|github_pat_|glpat-|xox[abps]-)[\w-]{20,}|AIza[\w-]{30,}";
    let (jwt, password) = (r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", format!(r"[{PRINTED}--[@/]]{{{UNLIKELY},}}"));
    pattern(&format!(r"(?-u)\b(?:(?i:Bearer) ({TOKEN}{{{DISTINCTIVE},}})|({jwt}|{issued})|://[\w.-]+:({password})@)"))
});
/// An element with a value, as a `<meta>` or an `<input>`; and one with a text alone.
static TAGS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let value = format!(r#"<[^<>]*?\s(?i:content|value)\s*=\s*["']?({PRINTED}{{{UNLIKELY},}})[^<>]*"#);
    [value, format!(r"<[^<>]*>\s*((?-u:{TOKEN}){{{SHORTEST_RANDOM},}})\s*</")].map(|form| pattern(&form))
});
static TAG_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let (attribute, sign) = ("(?:name|id|type|class|property|http-equiv|key)", r"[\w\[\].:$-]");
    pattern(&format!(r#"(?i-u)\s{attribute}\s*=\s*(?:\\*["']([{sign} ]+)|({sign}+))"#))
});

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

/// Each with the name that gives it away. A bare one has an empty name.
pub fn named_tokens(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let loose = LOOSE_PAIRS.iter().flat_map(|form| pairs(form, text)).filter(|(_, value)| looks::is_random(value));
    let pairs = PAIRS.iter().flat_map(|form| pairs(form, text)).chain(loose);
    let in_tags = TAGS.iter().flat_map(|form| form.captures_iter(text)).flat_map(|found| {
        let (tag, [value]) = found.extract();
        TAG_NAME.captures_iter(tag).map(move |name| (name.extract::<1>().1[0], value))
    });
    let named = pairs.chain(in_tags).filter(|(name, value)| looks::is_secret(name, value));
    let bare = BARE.captures_iter(text).map(|found| ("", found.extract::<1>().1[0]));
    // With no digit, it is more likely a name.
    named.chain(bare).filter(|(_, token)| token.contains(|it: char| it.is_ascii_digit()) || looks::is_random(token))
}

pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    named_tokens(text).map(|(_, token)| token)
}

/// A value that is no secret may hold the next pair, as `auth=/next/token=…` does.
fn pairs<'a>(form: &Regex, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let found = form.captures_at(text, at)?;
        let (name, value) = (found.get(1)?, found.get(2)?);
        at = if looks::is_secret(name.as_str(), value.as_str()) { value.end() } else { name.end() };
        Some((name.as_str(), value.as_str()))
    })
}

/// For an address that is stored beside the inputs, and is no part of them.
pub fn without_tokens(address: &str) -> String {
    tokens(address).fold(address.to_owned(), |address, token| address.replace(token, &stand_in::plain(token)))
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
    let is_whole = value.contains('%') && found.len() == 1 && !value.contains("%22");
    found.extend((is_whole && !spellings(&found[0]).iter().any(|it| it == value)).then(|| value.to_owned()));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_found_whole_however_a_page_names_it() {
        let forms = [
            "var authToken = '@'",
            "apiToken=`@`",
            "csrfToken = window.csrfToken || '@'",
            "request.setRequestHeader('X-CSRFToken', '@')",
            "api.setToken('@')",
            r#"{"name": "api_key", "value": "@"}"#,
            "/map?zoom=3&key=@&x=1",
            "<input name = 'form$Main$CsrfToken' value = '@'>",
            "<input type=hidden name='data[_Token][key]' value='@'>",
        ];
        for form in forms {
            for token in ["k3Jf9Qx7Lm2Z", "110201543:k3Jf9Qx7Lm2Z", "00D5g000004Ab!k3Jf9Qx7Lm2Z"] {
                let text = form.replace('@', token);
                assert_eq!(tokens(&text).max_by_key(|found| found.len()), Some(token), "{text}");
            }
        }
    }

    #[test]
    fn an_issuers_mark_needs_no_name_and_a_selector_is_no_token() {
        let key = ["sk", "test", "k3Jf9Qx7Lm2Zk3Jf9Qx7Lm2Z"].join("_");
        assert_eq!(Vec::from_iter(tokens(&format!("pay('{key}')"))), [key]);
        assert_eq!(tokens("passwordField = '#login>#password1'; getToken('#csrf-input2')").count(), 0);
    }
}
