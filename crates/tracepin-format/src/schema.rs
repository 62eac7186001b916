//! Checks a hand-written file against the JSON Schema of its type.
//!
//! Serde would refuse the same files, but without saying where the mistake is or what was meant.

use anyhow::{Result, bail};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The newest `version` of the states file and the config that this binary reads.
const VERSION: u64 = 1;

/// The JSON Schema of a type, with no references to follow.
pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

pub(crate) fn parse<T: JsonSchema + DeserializeOwned>(mut value: Value, file: &str) -> Result<T> {
    drop_empty_fractions(&mut value);
    if let Some(version) = value["version"].as_u64().filter(|version| *version > VERSION) {
        bail!("{file} has version {version}, which is for a newer tracepin\nhelp: upgrade tracepin");
    }
    let parsed = check(&value, &of::<T>(), "").and_then(|()| Ok(serde_json::from_value(value)?));
    parsed.map_err(|error| anyhow::anyhow!("{file}: {error}"))
}

/// To JSON Schema, `200.0` is an integer.
fn drop_empty_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_empty_fractions),
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|float| *float == (*float as i64) as f64);
            if let Some(whole) = whole {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}

/// A `help:` line for a word that is none of the known ones.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let distance = |other: &str| strsim::damerau_levenshtein(&word.to_lowercase(), &other.to_lowercase());
    match known.iter().min_by_key(|other| distance(other)) {
        Some(nearest) if distance(nearest) <= (word.len() / 3).max(1) => format!("help: did you mean {nearest:?}?"),
        _ => {
            format!("help: use one of {}", known.iter().map(|word| format!("{word:?}")).collect::<Vec<_>>().join(", "))
        }
    }
}

fn check(value: &Value, schema: &Value, path: &str) -> Result<()> {
    let place = if path.is_empty() { "the top level" } else { path };
    if let Some(choices) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return check_choices(value, choices, path);
    }
    if !has_type(value, &schema["type"]) {
        let expected = schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("value");
        bail!("{place} must be of type {expected}, and is {value}");
    }
    match value {
        Value::Object(fields) => {
            let Some(known) = schema["properties"].as_object() else { return Ok(()) };
            for (key, field) in fields {
                let Some(schema) = known.get(key) else {
                    bail!("unknown key {key:?} in {place}\n{}", suggest(key, known.keys().map(String::as_str)));
                };
                check(field, schema, format!("{path}.{key}").trim_start_matches('.'))?;
            }
            if let Some(key) = words(&schema["required"]).find(|key| !fields.contains_key(*key)) {
                bail!("{place} lacks the key {key:?}");
            }
        }
        Value::Array(items) => {
            if let Some(length) = schema["maxItems"].as_u64().filter(|length| *length != items.len() as u64) {
                bail!("{place} must have {length} items");
            }
            for (index, item) in items.iter().enumerate() {
                check(item, &schema["items"], &format!("{path}[{index}]"))?;
            }
        }
        Value::String(word) if schema["enum"].is_array() && !words(&schema["enum"]).any(|known| known == word) => {
            bail!("{place} cannot be {word:?}\n{}", suggest(word, words(&schema["enum"])));
        }
        Value::Number(number) if schema["minimum"].is_number() && number.as_f64() < schema["minimum"].as_f64() => {
            bail!("{place} must be at least {}", schema["minimum"]);
        }
        _ => {}
    }
    Ok(())
}

/// Objects are told apart by their first required key: the verb of a step, the kind of a mask.
fn check_choices(value: &Value, choices: &[Value], path: &str) -> Result<()> {
    let verbs: Vec<_> = choices.iter().filter_map(|choice| choice["required"][0].as_str()).collect();
    if verbs.len() < choices.len() {
        let choice = choices.iter().find(|choice| has_type(value, &choice["type"]));
        return check(value, choice.unwrap_or(&choices[0]), path);
    }
    match verbs.iter().position(|verb| value.get(verb).is_some()) {
        Some(index) => check(value, &choices[index], path),
        None => match value.as_object().and_then(|fields| fields.keys().next()) {
            Some(key) => bail!("unknown key {key:?} in {path}\n{}", suggest(key, verbs)),
            None => bail!("{path} must be an object with a key, and is {value}\n{}", suggest("", verbs)),
        },
    }
}

fn has_type(value: &Value, expected: &Value) -> bool {
    match expected {
        Value::Array(types) => types.iter().any(|expected| has_type(value, expected)),
        Value::String(name) => match name.as_str() {
            "object" => value.is_object(),
            "array" => value.is_array(),
            "string" => value.is_string(),
            "integer" => value.is_i64() || value.is_u64(),
            "number" => value.is_number(),
            "boolean" => value.is_boolean(),
            _ => value.is_null(),
        },
        _ => true,
    }
}

fn words(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use camino::Utf8Path;

    use super::*;
    use crate::config::Config;
    use crate::files;
    use crate::states::States;

    #[test]
    fn the_shipped_schemas_are_current() {
        let folder = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join("../../schemas");
        for (name, schema) in [("state-dag.json", of::<States>()), ("tracepin.json", of::<Config>())] {
            let (path, text) = (folder.join(name), format!("{schema:#}\n"));
            if std::env::var_os("UPDATE_SCHEMAS").is_some() {
                files::write(&path, &text).unwrap();
            }
            assert!(files::read_text(&path).unwrap() == text, "{name} is stale; run this test with UPDATE_SCHEMAS=1");
        }
    }
}
