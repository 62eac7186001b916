//! What looks like a secret in a text.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use serde_json::Value;
use tracepin_format::layout::CONFIG;

use super::chosen::{Company, SHORTEST, is_chosen_password};
use super::looks::{self, DISTINCTIVE, OTHER_STEMS, SHORTEST_RANDOM, TELLING_STEMS, UNLIKELY, pattern};
use super::spell::spellings;
use super::stand_in;

const TOKEN: &str = r"[\w.~+/=%|-]";
/// Any sign but a space, a quote and an angle bracket, as a password may have it.
const PRINTED: &str = r"[!#-&(-;=?-~]";
/// With spaces too. What stands between two texts of a script starts with a sign.
const WORDS: &str = r#"(?u:\p{L}[^"'`\\<>&;\n]+)"#;
const QUOTE: &str = r#"(?:\\*["'`]|&quot;)"#;

/// What a value must be like, where a form has found it beside a name.
#[derive(Clone, Copy)]
enum Demand {
    /// It may be a variable or a label, so it needs a digit, or drawn letters.
    NoName,
    /// Code and selectors fit too.
    Random,
    /// A password that reads as words.
    Chosen(Company),
    /// One word at the end of a sentence that hands out a password.
    Told,
}

impl Demand {
    fn is_met(self, name: &str, value: &str) -> bool {
        match self {
            Self::NoName => looks::is_secret(name, value) && is_no_name(value),
            Self::Random => looks::is_secret(name, value) && looks::is_random(value),
            Self::Chosen(company) => is_chosen_password(name, value, company),
            Self::Told => !VERDICT.is_match(value) && is_chosen_password(name, value, Company::None),
        }
    }
}

/// A name and its value: in a script or an address, in the head of a message, in XML, on a page, and in a connection string.
static PAIRS: LazyLock<[(Demand, Regex); 13]> = LazyLock::new(|| {
    let name = format!(r"([?&#](?:code|key)|[\w-]*(?:{TELLING_STEMS}|{OTHER_STEMS})[\w-]*)");
    let value = format!("({TOKEN}{{{SHORTEST_RANDOM},}})");
    let element = format!(r"<(?:\w+:)?{name}(?:\s[\t-;=?-~]*)?>\s*(?:<!\[CDATA\[)?");
    let shown =
        format!(r"<(?:b|code|dd|div|kbd|p|samp|span|strong|td)\s(?:[\t-;=?-~]*\s)?id={QUOTE}?{name}[\t-;=?-~]*>\s*");
    let assigned = format!(r"{QUOTE}?\]?\s*[:=]\s*");
    let labelled = format!(r"{QUOTE}?value{QUOTE}?\s*:\s*");
    let given = format!(r"{assigned}(?:[\w.]+\s*\|\|\s*)?|\(|{QUOTE}\s*,\s*(?:{labelled})?");
    let handed_out = r"(?:your|new|temporary|initial|default) (password) (?:is|(?:has been|was) (?:re)?set to)";
    let (plain, in_settings) = (Demand::Chosen(Company::None), Demand::Chosen(Company::Settings));
    let forms = [
        (Demand::NoName, format!("{name}(?:{assigned}{QUOTE}|=){value}")),
        (Demand::NoName, format!(r"(?m:^|\\n){name}: ?{value}")),
        (Demand::NoName, format!(r"{element}({PRINTED}{{{UNLIKELY},}}?)\s*(?:\]\]>)?</")),
        (Demand::NoName, format!(r"; ?(?-i:(Password|Pwd|PWD))=([{PRINTED}--;]{{{UNLIKELY},}})")),
        (Demand::NoName, format!(r"(password) is:? {QUOTE}?({PRINTED}{{{UNLIKELY},}}?)\.?(?:[\s\x22'<]|\\n|$)")),
        (Demand::Told, format!(r"{handed_out}:? (?:{QUOTE}|<b>|<code>|<strong>)?([a-z-]+)(?:[\x22'.<\n\\]|$)")),
        (Demand::Random, format!(r"{name}(?:{given}){QUOTE}([{PRINTED}--[\\`]]{{{SHORTEST_RANDOM},}}?){QUOTE}")),
        (Demand::Random, format!(r"{name}=((?:{TOKEN}+[:!$*])+{TOKEN}+)")),
        (plain, format!(r"{name}(?:{assigned}|{QUOTE}\s*,\s*{labelled}){QUOTE}({WORDS}){QUOTE}")),
        (in_settings, format!(r"{element}((?U:{WORDS}))\s*(?:\]\]>)?</")),
        (plain, format!(r"{shown}((?U:{WORDS}))\s*</")),
        (plain, r"[?&](passw(?:or)?d|pwd)=([a-z-]+)(?:[\s\x22#&'<]|$)".into()),
        (in_settings, r"(?:database|server|uid|user id)=[\w .,:;=\\-]*?; ?(password|pwd)=([\w!#-]+)".into()),
    ];
    forms.map(|(demand, form)| (demand, pattern(&format!("(?i-u){form}"))))
});
/// What such a sentence may say of a password instead.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    let words =
        "active|below|common|correct|different|fine|great|identical|known|long|okay|private|ready|safe|secure|short";
    pattern(&format!("(?i)^(?:(?:in|un)?(?:{words}|sent|simple|unique|complete|excellent)|[a-z-]+(?:ed|ing|able))$"))
});
/// One that needs no name: after its scheme, as a JWT, or with its issuer's mark.
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    let issued = r"(?:[sr]k_(?:live|test)_|gh[opsru]_|github_pat_|glpat-|xox[abps]-)[\w-]{20,}|AIza[\w-]{30,}";
    let jwt = r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*";
    pattern(&format!(r"(?-u)\b(?:(?i:Bearer) ({TOKEN}{{{DISTINCTIVE},}})|({jwt}|{issued}))"))
});
/// The password before the host.
static IN_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?-u)\b://[\w.-]+:([{PRINTED}--[@/]]{{{SHORTEST},}})@")));
/// An element with a value, as a `<meta>` or an `<input>`; and one with a text alone.
static TAGS: LazyLock<[(Demand, Regex); 4]> = LazyLock::new(|| {
    let value = r"<[^<>]*?\s(?i:content|value)\s*=\s*";
    let in_settings = Demand::Chosen(Company::Settings);
    let forms = [
        (Demand::NoName, format!(r#"{value}["']?({PRINTED}{{{UNLIKELY},}})[^<>]*"#)),
        (Demand::NoName, format!(r"<[^<>]*>\s*((?-u:{TOKEN}){{{SHORTEST_RANDOM},}})\s*</")),
        (in_settings, format!(r#"{value}(?:["']({WORDS})["']|(\p{{L}}[^\s<>]+))[^<>]*"#)),
        (in_settings, format!(r"<(?:entry|param|property|setting)\s[^<>]*>({WORDS})</")),
    ];
    forms.map(|(demand, form)| (demand, pattern(&form)))
});
/// Its value is one of the page's own words.
static CONTROL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)^<button|\stype=["']?(?:button|checkbox|radio|submit)"#));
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
    let pairs = PAIRS.iter().flat_map(|(demand, form)| pairs(*demand, form, text));
    let in_tags = TAGS.iter().flat_map(|(demand, form)| in_tags(*demand, form, text));
    let bare = BARE.captures_iter(text).map(|found| ("", found.extract::<1>().1[0]));
    let in_addresses = IN_ADDRESS.captures_iter(text).map(|found| ("", found.extract::<1>().1[0]));
    let is_password = |value| is_no_name(value) || is_chosen_password("password", value, Company::Settings);
    let bare = bare.filter(|(_, token)| is_no_name(token));
    pairs.chain(in_tags).chain(bare).chain(in_addresses.filter(move |(_, value)| is_password(value)))
}

fn is_no_name(value: &str) -> bool {
    value.contains(|it: char| it.is_ascii_digit()) || looks::is_random(value)
}

pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    named_tokens(text).map(|(_, token)| token)
}

/// A value that is no secret may hold the next pair, as `auth=/next/token=…` does.
fn pairs<'a>(demand: Demand, form: &Regex, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let found = form.captures_at(text, at)?;
            let (name, value) = (found.get(1)?, found.get(2)?);
            if demand.is_met(name.as_str(), value.as_str()) {
                at = value.end();
                return Some((name.as_str(), value.as_str()));
            }
            at = name.end();
        }
    })
}

fn in_tags<'a>(demand: Demand, form: &Regex, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let may_hold = move |found: &Captures| !matches!(demand, Demand::Chosen(_)) || !CONTROL.is_match(&found[0]);
    let named = form.captures_iter(text).filter(may_hold).flat_map(|found| {
        let (tag, [value]) = found.extract();
        TAG_NAME.captures_iter(tag).map(move |name| (name.extract::<1>().1[0], value))
    });
    named.filter(move |(name, value)| demand.is_met(name, value))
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
    fn a_word_that_is_handed_out_is_a_password_and_a_verdict_is_none() {
        for text in
            ["Your password is sunshine.", "your password was reset to <b>sunshine</b>", "New password is: sunshine"]
        {
            assert_eq!(Vec::from_iter(tokens(text)), ["sunshine"], "{text}");
        }
        for end in ["weak.", "incorrect", "compromised.", "insecure.", "too short.", "about to expire"] {
            assert_eq!(tokens(&format!("Your password is {end}")).next(), None, "{end}");
        }
    }

    #[test]
    fn a_token_is_found_whole_however_a_page_names_it() {
        let forms = [
            "var authToken = '@'",
            "apiToken=`@`",
            "csrfToken = window.csrfToken || '@'",
            "request.setRequestHeader('X-CSRFToken', '@')",
            "api.setToken('@')",
            "Your new password is @. Keep it safe.",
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
    fn a_password_of_words_is_found_whole_where_it_is_data() {
        let quoted =
            ["start({ password: '@' })", r#"{"name": "smtp_pass", "value": "@"}"#, "<input type=password value='@'>"];
        let elements = ["<a:Password>@</a:Password>", "<entry key='db.password'>@</entry>", "<td id=password>@</td>"];
        let unspaced = [
            "/join?password=@&x",
            "Server=db;password=@;",
            "postgres://app:@@db",
            "<input name=user[password] value=@>",
        ];
        let cases = [(&quoted[..], "lemon river cloud tiger"), (&elements, "kitten"), (&unspaced, "SuperGeheimWort")];
        for (form, password) in cases.iter().flat_map(|(forms, password)| forms.iter().map(move |it| (it, *password))) {
            assert_eq!(Vec::from_iter(tokens(&form.replacen('@', password, 1))), [password], "{form}");
        }
        let code = ["user.password=@;", "'?password=' + @ + '&x'", "<label class=password>@</label>"];
        for form in code.into_iter().chain(["<input type=radio name=password value=@>"]) {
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
