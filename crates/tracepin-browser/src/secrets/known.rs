//! The values that steps read from the environment, and keeping the known secrets out of messages.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::{Result, bail};
use regex::{Captures, Regex};
use serde_json::Value;
use tracepin_format::inputs::{Inputs, SecretKind};
use tracepin_format::login::Login;
use tracepin_format::states::Step;

use super::looks::DISTINCTIVE;
use super::search::{self, Patterns};
use super::spell::spellings;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{env:(\w+)\}").expect("a valid pattern"));

/// What each `${env:NAME}` stands for.
pub type Variables = BTreeMap<String, String>;

#[derive(Debug, Clone, Default)]
pub struct Secrets {
    values: BTreeSet<String>,
    /// The label that replaces each spelling of a value.
    labels: BTreeMap<String, String>,
    /// Finds the spellings. It is made when it is first needed.
    matcher: OnceLock<(AhoCorasick, Vec<String>)>,
    pub patterns: Arc<Patterns>,
}

impl Secrets {
    pub fn new(patterns: Arc<Patterns>) -> Self {
        Self { patterns, ..Self::default() }
    }

    pub fn add_variables(&mut self, variables: &Variables) {
        for (name, value) in variables {
            self.add(value, &format!("${{env:{name}}}"));
        }
    }

    pub fn add_login(&mut self, login: &Login) {
        for value in login.values().filter(|value| value.len() >= DISTINCTIVE) {
            self.add(value, "[login]");
        }
    }

    /// Shows the stand-ins of what the user supplied as messages show the secrets themselves.
    pub fn add_stand_ins(&mut self, inputs: &Inputs) {
        let mut variables = inputs.variables.clone();
        variables.retain(|_, value| inputs.stand_ins.contains_key(value));
        self.add_variables(&variables);
        for (stand_in, _) in inputs.stand_ins.iter().filter(|(_, kind)| **kind == SecretKind::Login) {
            self.add(stand_in, "[login]");
        }
    }

    pub fn add(&mut self, value: &str, label: &str) {
        if value.is_empty() || !self.values.insert(value.to_owned()) {
            return;
        }
        spellings(value).into_iter().for_each(|spelling| self.add_spelling(spelling, label));
    }

    fn add_spelling(&mut self, spelling: String, label: &str) {
        self.labels.entry(spelling).or_insert_with(|| label.to_owned());
        self.matcher.take();
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.patterns.is_empty()
    }

    pub fn values(&self) -> &BTreeSet<String> {
        &self.values
    }

    pub fn hide(&self, text: &str) -> String {
        let (matcher, labels) = self.matcher.get_or_init(|| {
            let matcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(self.labels.keys());
            (matcher.expect("secrets are far shorter than its limit"), self.labels.values().cloned().collect())
        });
        matcher.replace_all(&self.patterns.hide(text), labels)
    }

    /// With the tokens in a text, and with each secret as a style sheet may show it: in one letter case.
    pub fn as_shown_with(&self, text: &str) -> Self {
        let mut more = self.clone();
        for (spelling, label) in &self.labels {
            more.add_spelling(spelling.to_uppercase(), label);
            more.add_spelling(spelling.to_lowercase(), label);
        }
        search::tokens(text).for_each(|token| more.add(token, "[token]"));
        more
    }

    pub fn hide_in(&self, value: Value) -> Value {
        map_text(value, &|text| self.hide(text))
    }
}

/// Reads the variables that these steps name.
pub fn variables_of<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Result<Variables> {
    let mut variables = Variables::new();
    for step in steps {
        for variable in VARIABLE.captures_iter(&serde_json::to_string(step)?) {
            let name = &variable[1];
            let Ok(value) = std::env::var(name) else {
                bail!("a step reads {}, which is not set\nhelp: set {name} in the environment", &variable[0]);
            };
            variables.insert(name.to_owned(), value);
        }
    }
    Ok(variables)
}

/// The step with the values of its variables filled in.
pub fn reveal(step: &Step, variables: &Variables) -> Result<Step> {
    let value = |variable: &Captures| variables.get(&variable[1]).map_or(&variable[0], |value| value).to_owned();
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
        let mut secrets = Secrets::new(Patterns::new(&[r"sk-\w+".into()]).unwrap().into());
        secrets.add("a b&c", "${env:PASS}");
        secrets.add("env", "${env:STAGE}");
        assert_eq!(secrets.hide("a b&c ?a+b%26c a%20b%26c sk-1"), "${env:PASS} ?${env:PASS} ${env:PASS} [secret]");
    }
}
