//! Takes the secrets out of imported steps: each becomes a variable that the user sets.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use tracepin_browser::secrets::{Patterns, Variables, is_telling, map_text, tokens};
use tracepin_format::states::{State, Step};

const TOKEN_VARIABLE: &str = "TRACEPIN_TOKEN";
/// The steps whose first field is no selector.
const VERBS_WITH_TEXT: [&str; 3] = ["goto", "eval", "waitUntil"];
/// A shorter value could be a part of a text by chance, and a longer one of a selector.
const SHORTEST_IN_TEXT: usize = 6;
const SHORTEST_IN_SELECTOR: usize = 12;
/// Names in a query that sign-in links use, and that tell nothing elsewhere.
const SIGN_IN_PARAMETERS: [&str; 10] = ["auth", "code", "jwt", "key", "otp", "pw", "sid", "sig", "signature", "ticket"];

#[derive(Default)]
pub struct Hidden {
    variables: Variables,
}

impl Hidden {
    /// Gives a value the first of `NAME`, `NAME_2` and so on that is free.
    pub fn add(&mut self, name: &str, value: &str) {
        if value.is_empty() || self.variables.values().any(|known| known == value) {
            return;
        }
        let mut names = (1..).map(|number| if number == 1 { name.to_owned() } else { format!("{name}_{number}") });
        let free = names.find(|name| !self.variables.contains_key(name));
        self.variables.extend(free.map(|name| (name, value.to_owned())));
    }

    /// Adds what looks like a token, and what the user's patterns match.
    pub fn add_tokens(&mut self, steps: &[Step], patterns: &Patterns) -> Result<()> {
        for step in steps {
            if let Step::Goto { goto } = step {
                secrets_in_address(goto).for_each(|token| self.add(TOKEN_VARIABLE, token));
            }
            let mut texts = Vec::new();
            add_texts(serde_json::to_value(step)?, &mut texts);
            for text in &texts {
                tokens(text).chain(patterns.matches(text)).for_each(|token| self.add(TOKEN_VARIABLE, token));
            }
        }
        Ok(())
    }

    pub fn hide(&self, steps: &[Step]) -> Result<Vec<Step>> {
        let hide = |step: &Step| {
            let mut step = serde_json::to_value(step)?;
            for (index, (key, field)) in step.as_object_mut().into_iter().flatten().enumerate() {
                let is_selector = index == 0 && !VERBS_WITH_TEXT.contains(&key.as_str());
                let is_choice = matches!(key.as_str(), "button" | "keys" | "dialog");
                let replace = |text: &str| match is_selector || is_choice {
                    true => self.replace(text, SHORTEST_IN_SELECTOR),
                    false => self.hide_text(text),
                };
                *field = match field.take() {
                    // The names of attributes and properties stay.
                    Value::Object(fields) => {
                        fields.into_iter().map(|(name, it)| (name, map_text(it, &replace))).collect()
                    }
                    other => map_text(other, &replace),
                };
            }
            Ok(serde_json::from_value(step)?)
        };
        steps.iter().map(hide).collect()
    }

    pub fn hide_text(&self, text: &str) -> String {
        match self.variables.iter().find(|(_, value)| *value == text) {
            Some((name, _)) => format!("${{env:{name}}}"),
            None => self.replace(text, SHORTEST_IN_TEXT),
        }
    }

    /// In one pass, so that one secret is never found inside the name of another.
    fn replace(&self, mut text: &str, shortest: usize) -> String {
        let mut hidden = String::new();
        while let Some(next) = text.chars().next() {
            let is_value_of_parameter = |value: &str| {
                hidden.ends_with('=') && text[value.len()..].chars().next().is_none_or(|after| "&#".contains(after))
            };
            let here = self.variables.iter().filter(|(_, value)| text.starts_with(*value));
            let here = here.filter(|(_, value)| value.len() >= shortest || is_value_of_parameter(value));
            let (written, length) = match here.max_by_key(|(_, value)| value.len()) {
                Some((name, value)) => (format!("${{env:{name}}}"), value.len()),
                None => (next.to_string(), next.len_utf8()),
            };
            hidden += &written;
            text = &text[length..];
        }
        hidden
    }
}

/// The names of the variables that these states read, in order.
pub fn variables_in(states: &[State]) -> Vec<String> {
    let text = serde_json::to_string(states).unwrap_or_default();
    let names = text.split("${env:").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned()));
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The values of telling parameters in its query or its fragment, and the login before its host.
fn secrets_in_address(address: &str) -> impl Iterator<Item = &str> {
    let parameters = address.split(['?', '#', '&', ';']).skip(1).filter_map(|parameter| parameter.split_once('='));
    let is_secret = |(name, value): &(&str, &str)| {
        is_telling(name) || (SIGN_IN_PARAMETERS.contains(&&*name.to_lowercase()) && value.len() >= SHORTEST_IN_TEXT)
    };
    let authority = address.split('/').nth(2).filter(|_| address.starts_with("http"));
    let login = authority.and_then(|authority| Some(authority.rsplit_once('@')?.0));
    parameters.filter(is_secret).map(|(_, value)| value).chain(login)
}

fn add_texts(value: Value, texts: &mut Vec<String>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => items.into_iter().for_each(|item| add_texts(item, texts)),
        Value::Object(fields) => fields.into_values().for_each(|field| add_texts(field, texts)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_secret_gets_a_variable_and_selectors_stay() {
        let steps: Vec<Step> = serde_json::from_value(json!([
            { "goto": "/in?page=2&token=x1#code=4/0Ab_c9" },
            { "goto": "https://ada:hunter@example.test/" },
            { "fill": "#password", "text": "password" },
            { "waitFor": "#password", "properties": { "value": "password" } },
        ]))
        .unwrap();
        let mut hidden = Hidden::default();
        hidden.add("PASS", "password");
        hidden.add_tokens(&steps, &Patterns::default()).unwrap();
        let expected = json!([
            { "goto": "/in?page=2&token=${env:TRACEPIN_TOKEN}#code=${env:TRACEPIN_TOKEN_2}" },
            { "goto": "https://${env:TRACEPIN_TOKEN_3}@example.test/" },
            { "fill": "#password", "text": "${env:PASS}" },
            { "waitFor": "#password", "properties": { "value": "${env:PASS}" } },
        ]);
        assert_eq!(json!(hidden.hide(&steps).unwrap()), expected);
    }
}
