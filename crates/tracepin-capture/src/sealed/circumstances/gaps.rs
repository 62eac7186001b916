//! Answers with gaps. Code that tests a key for a value expects that it may have none.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use tracepin_browser::network::Content;
use tracepin_browser::tour::Course;
use tracepin_format::seal::Seal;
use tracepin_format::seals::Seals;
use tracepin_format::series::Difference;

use super::Versions;
use super::comparing::under;

/// The gaps of each depth get runs of their own, since one in a list would hide those in its items.
const DEEPEST: usize = 5;

/// How it is told, and what it leaves of a value that it applies to.
type Gap = (&'static str, fn(&Value) -> Option<Value>);

const GAPS: [Gap; 2] = [
    ("null", |_| Some(Value::Null)),
    ("0, false or empty", |value| match value {
        Value::Number(_) => Some(0.into()),
        Value::Bool(_) => Some(false.into()),
        Value::String(_) => Some("".into()),
        _ => None,
    }),
];

/// Whether the state gets data with one of these keys.
pub fn has_any(seals: &Seals, seal: &Seal, keys: &BTreeSet<String>) -> Result<bool> {
    for response in seal.responses().filter(|response| Content::of(response) == Content::Data) {
        let Ok(mut json) = serde_json::from_slice(&seals.body(&response.body)?) else { continue };
        if (0..DEEPEST).any(|depth| fields_at(&mut json, depth).iter().any(|(key, _)| keys.contains(*key))) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub async fn with_gaps(versions: &Versions<'_>, keys: &BTreeSet<String>) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    for (depth, (told, empty)) in (0..DEEPEST).flat_map(|depth| GAPS.map(|gap| (depth, gap))) {
        let mut emptied = BTreeSet::new();
        let answers = versions.answers_with(|json| {
            for (key, value) in fields_at(json, depth).into_iter().filter(|(key, _)| keys.contains(*key)) {
                if let Some(gap) = empty(value).filter(|gap| gap != value) {
                    *value = gap;
                    emptied.insert(key.clone());
                }
            }
        })?;
        if emptied.is_empty() {
            continue;
        }
        let change = |course: &mut Course| course.inputs.answers.clone_from(&answers);
        let circumstance = format!("if an answer has {told} for {}", Vec::from_iter(emptied).join(" and "));
        found.extend(under(&circumstance, versions.differences_while_sound(&change).await?));
    }
    Ok(found)
}

/// Lists add no depth.
fn fields_at(value: &mut Value, depth: usize) -> Vec<(&String, &mut Value)> {
    match (value, depth) {
        (Value::Array(items), _) => items.iter_mut().flat_map(|item| fields_at(item, depth)).collect(),
        (Value::Object(fields), 0) => fields.iter_mut().collect(),
        (Value::Object(fields), _) => fields.values_mut().flat_map(|field| fields_at(field, depth - 1)).collect(),
        _ => Vec::new(),
    }
}
