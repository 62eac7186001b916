//! What looks like a secret in a text.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use tracepin_format::layout::CONFIG;

use super::chosen::is_chosen_password;
use super::looks::{self, DISTINCTIVE, OTHER_STEMS, SHORTEST_RANDOM, TELLING_STEMS, UNLIKELY, pattern};
use super::spell::spellings;
use super::stand_in;

const TOKEN: &str = r"[\w.~+/=%|-]";
/// Any sign but a space, a quote and an angle bracket, as a password may have it.
const PRINTED: &str = r"[!#-&(-;=?-~]";
const QUOTE: &str = r#"(?:\\*["'`]|&quot;)"#;

/// How sure it is that what stands beside a name is its value.
#[derive(Clone, Copy)]
enum Tie {
    /// It is data, so it may be a password that reads as words.
    Sure,
    /// It may be a variable or a label, so it must have a digit or be random.
    Likely,
    /// Code and selectors fit too, so it must be random.
    Loose,
}

impl Tie {
    fn holds_secret(self, name: &str, value: &str) -> bool {
        match self {
            Self::Sure => Self::Likely.holds_secret(name, value) || is_chosen_password(name, value),
            Self::Likely => looks::is_secret(name, value) && is_no_name(value),
            Self::Loose => looks::is_secret(name, value) && looks::is_random(value),
        }
    }
}

/// A name and its value: in a script or an address, in the head of a message, in XML, and in a connection string.
/// The last two take any sign in the value.
static PAIRS: LazyLock<[(Tie, Regex); 7]> = LazyLock::new(|| {
    let name = format!(r"([?&#](?:code|key)|[\w-]*(?:{TELLING_STEMS}|{OTHER_STEMS})[\w-]*)");
    let value = format!("({TOKEN}{{{SHORTEST_RANDOM},}})");
    let element = format!(r"<(?:\w+:)?{name}(?:\s[\t-;=?-~]*)?>\s*(?:<!\[CDATA\[)?");
    let assigned = format!(r"{QUOTE}?\]?\s*[:=]\s*");
    let given = format!(r"{assigned}(?:[\w.]+\s*\|\|\s*)?|\(|{QUOTE}\s*,\s*(?:{QUOTE}?value{QUOTE}?\s*:\s*)?");
    let forms = [
        (Tie::Sure, format!("{name}{assigned}{QUOTE}({TOKEN}{{{UNLIKELY},}}){QUOTE}")),
        (Tie::Likely, format!("{name}(?:{assigned}{QUOTE}|=){value}")),
        (Tie::Likely, format!(r"(?m:^|\\n){name}: ?{value}")),
        (Tie::Sure, format!(r"{element}({PRINTED}{{{UNLIKELY},}}?)\s*(?:\]\]>)?</")),
        (Tie::Sure, format!(r"; ?(?-i:(Password|Pwd|PWD))=([{PRINTED}--;]{{{UNLIKELY},}})")),
        (Tie::Loose, format!(r"{name}(?:{given}){QUOTE}([{PRINTED}--[\\`]]{{{SHORTEST_RANDOM},}}?){QUOTE}")),
        (Tie::Loose, format!(r"{name}=((?:{TOKEN}+[:!$*])+{TOKEN}+)")),
    ];
    forms.map(|(tie, form)| (tie, pattern(&format!("(?i-u){form}"))))
});
/// One that needs no name: after its scheme, as a JWT, as the password of an address, or with its issuer's mark.
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    let issued = r"(?:[sr]k_(?:live|test)_|gh[opsru]_|github_pat_|glpat-|xox[abps]-)[\w-]{20,}|AIza[\w-]{30,}";
    let (jwt, password) = (r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", format!(r"[{PRINTED}--[@/]]{{{UNLIKELY},}}"));
    pattern(&format!(r"(?-u)\b(?:(?i:Bearer) ({TOKEN}{{{DISTINCTIVE},}})|({jwt}|{issued})|://[\w.-]+:({password})@)"))
});
/// An element with a value, as a `<meta>` or an `<input>`; and one with a text alone.
static TAGS: LazyLock<[(Tie, Regex); 2]> = LazyLock::new(|| {
    let value = format!(r#"<[^<>]*?\s(?i:content|value)\s*=\s*["']?({PRINTED}{{{UNLIKELY},}})[^<>]*"#);
    let text = format!(r"<[^<>]*>\s*((?-u:{TOKEN}){{{SHORTEST_RANDOM},}})\s*</");
    [(Tie::Sure, pattern(&value)), (Tie::Likely, pattern(&text))]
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
    let pairs = PAIRS.iter().flat_map(|(tie, form)| pairs(*tie, form, text));
    let in_tags = TAGS.iter().flat_map(|(tie, form)| in_tags(*tie, form, text));
    let bare = BARE.captures_iter(text).map(|found| ("", found.extract::<1>().1[0]));
    pairs.chain(in_tags).chain(bare.filter(|(_, token)| is_no_name(token)))
}

fn is_no_name(value: &str) -> bool {
    value.contains(|it: char| it.is_ascii_digit()) || looks::is_random(value)
}

pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    named_tokens(text).map(|(_, token)| token)
}

/// A value that is no secret may hold the next pair, as `auth=/next/token=…` does.
fn pairs<'a>(tie: Tie, form: &Regex, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let found = form.captures_at(text, at)?;
            let (name, value) = (found.get(1)?, found.get(2)?);
            if tie.holds_secret(name.as_str(), value.as_str()) {
                at = value.end();
                return Some((name.as_str(), value.as_str()));
            }
            at = name.end();
        }
    })
}

fn in_tags<'a>(tie: Tie, form: &Regex, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let named = form.captures_iter(text).flat_map(|found| {
        let (tag, [value]) = found.extract();
        TAG_NAME.captures_iter(tag).map(move |name| (name.extract::<1>().1[0], value))
    });
    named.filter(move |(name, value)| tie.holds_secret(name, value))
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
    fn a_password_of_words_is_found_where_it_is_data() {
        let data = [
            "start({ password: '@' })",
            "<a:Password>@</a:Password>",
            "User=ada;Password=@;",
            "<input type=password value=@>",
        ];
        for form in data {
            assert_eq!(Vec::from_iter(tokens(&form.replace('@', "SuperGeheimWort"))), ["SuperGeheimWort"], "{form}");
        }
        for form in ["user.password=@;", "<label class=password>@</label>", "<input name=changePassword value=@>"] {
            assert_eq!(tokens(&form.replace('@', "SuperGeheimWort")).count(), 0, "{form}");
        }
    }

    #[test]
    fn an_issuers_mark_needs_no_name_and_a_selector_is_no_token() {
        let key = ["sk", "test", "k3Jf9Qx7Lm2Zk3Jf9Qx7Lm2Z"].join("_");
        assert_eq!(Vec::from_iter(tokens(&format!("pay('{key}')"))), [key]);
        assert_eq!(tokens("passwordField = '#login>#password1'; getToken('#csrf-input2')").count(), 0);
    }
}
