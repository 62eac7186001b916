//! The values that steps read from the environment, and keeping them out of what the driver writes.

mod found;

use std::sync::LazyLock;

use anyhow::{Result, bail};
pub use found::{Found, Replaced};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::{Captures, Regex};
use serde_json::Value;
use tracepin_format::states::Step;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{env:(\w+)\}").expect("a valid pattern"));

/// What `encodeURIComponent` escapes.
const COMPONENT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'!').remove(b'~').remove(b'*');

#[derive(Debug, Clone, Default)]
pub struct Secrets {
    values: Vec<String>,
    /// Each spelling of a value with the label that replaces it, longest first.
    spellings: Vec<(String, String)>,
    patterns: Vec<Regex>,
}

impl Secrets {
    /// The patterns are JavaScript's. One with look-around or a back-reference is applied by the recorder alone.
    pub fn new(patterns: &[String]) -> Self {
        Self { patterns: patterns.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect(), ..Self::default() }
    }

    /// Reads the variables that a step names.
    pub fn learn(&mut self, step: &Step) -> Result<()> {
        for variable in VARIABLE.captures_iter(&serde_json::to_string(step)?) {
            let name = &variable[1];
            let Ok(value) = std::env::var(name) else {
                bail!("a step reads {}, which is not set\nhelp: set {name} in the environment", &variable[0]);
            };
            self.add(&value, &variable[0]);
        }
        Ok(())
    }

    pub fn add(&mut self, value: &str, label: &str) {
        if value.is_empty() || self.values.iter().any(|known| known == value) {
            return;
        }
        let quoted = Value::from(value).to_string();
        let spellings = [
            value.to_owned(),
            quoted[1..quoted.len() - 1].to_owned(),
            utf8_percent_encode(value, COMPONENT).to_string(),
            url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
            value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
        ];
        self.values.push(value.to_owned());
        self.spellings.extend(spellings.map(|spelling| (spelling, label.to_owned())));
        self.spellings.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then(a.cmp(b)));
        self.spellings.dedup();
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.patterns.is_empty()
    }

    pub fn values(&self) -> &[String] {
        &self.values
    }

    pub fn hide(&self, text: &str) -> String {
        let text = self.patterns.iter().fold(text.to_owned(), |text, pattern| {
            pattern
                .replace_all(&text, |found: &Captures| if found[0].is_empty() { "" } else { "[secret]" })
                .into_owned()
        });
        hide_spellings(&text, &self.spellings)
    }

    /// With the tokens in a text, and with each secret as a style sheet may show it: in one letter case.
    pub fn as_shown_with(&self, text: &str) -> Self {
        let mut more = self.clone();
        for (spelling, label) in &self.spellings {
            [spelling.to_uppercase(), spelling.to_lowercase()].iter().for_each(|shown| more.add(shown, label));
        }
        found::tokens(text).for_each(|token| more.add(token, "[token]"));
        more
    }

    pub fn hide_in(&self, value: Value) -> Value {
        map_text(value, &|text| self.hide(text))
    }
}

/// Splits instead of replacing in turn, so that one secret is never found inside the label of another.
fn hide_spellings(text: &str, spellings: &[(String, String)]) -> String {
    let Some(((spelling, label), rest)) = spellings.split_first() else { return text.to_owned() };
    text.split(spelling.as_str()).map(|part| hide_spellings(part, rest)).collect::<Vec<_>>().join(label)
}

/// The step with the values of its variables filled in.
pub fn reveal(step: &Step) -> Result<Step> {
    let value = |variable: &Captures| std::env::var(&variable[1]).unwrap_or_default();
    let filled = map_text(serde_json::to_value(step)?, &|text| VARIABLE.replace_all(text, value).into_owned());
    Ok(serde_json::from_value(filled)?)
}

pub fn map_text(value: Value, map: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => map(&text).into(),
        Value::Array(items) => items.into_iter().map(|item| map_text(item, map)).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, field)| (map(&key), map_text(field, map))).collect(),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoded_spellings_are_hidden_too() {
        let mut secrets = Secrets::new(&[r"sk-\w+".into()]);
        secrets.add("a b&c", "${env:PASS}");
        secrets.add("env", "${env:STAGE}");
        assert_eq!(secrets.hide("a b&c ?a+b%26c a%20b%26c sk-1"), "${env:PASS} ?${env:PASS} ${env:PASS} [secret]");
    }
}
