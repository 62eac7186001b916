//! Keeps what an app computes from a secret out of a scene that was taken on the real values.
//!
//! The same visit on stand-ins shows what that is: all that differs between the two.

use serde_json::Value;
use tracepin_format::scenes::{DERIVED, Scene};

pub fn without_derived(real: Scene, other: &Scene) -> Scene {
    let Scene { snapshot, mut inspectors, three, errors, accessibility } = real;
    for (name, value) in &mut inspectors {
        *value = shared(value.take(), other.inspectors.get(name));
    }
    Scene {
        snapshot: snapshot.map(|value| shared(value, other.snapshot.as_ref())),
        inspectors,
        three: three.map(|value| shared(value, other.three.as_ref())),
        errors: shared_lines(errors, &other.errors),
        accessibility: shared_lines(accessibility, &other.accessibility),
    }
}

fn shared(real: Value, other: Option<&Value>) -> Value {
    match (real, other) {
        (real, Some(other)) if real == *other => real,
        (Value::Array(items), Some(Value::Array(others))) if items.len() == others.len() => {
            items.into_iter().zip(others).map(|(item, other)| shared(item, Some(other))).collect()
        }
        (Value::Object(fields), Some(Value::Object(others))) if fields.keys().eq(others.keys()) => fields
            .into_iter()
            .zip(others.values())
            .map(|((key, field), other)| (key, shared(field, Some(other))))
            .collect(),
        _ => DERIVED.into(),
    }
}

fn shared_lines(real: Vec<String>, others: &[String]) -> Vec<String> {
    real.into_iter().map(|line| if others.contains(&line) { line } else { DERIVED.into() }).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_differs_is_taken_out() {
        let (real, other) =
            (json!({ "a": [1, "f3"], "b": { "f3": 1 }, "c": 2 }), json!({ "a": [1, "9e"], "b": { "9e": 1 }, "c": 2 }));
        assert_eq!(shared(real, Some(&other)), json!({ "a": [1, DERIVED], "b": DERIVED, "c": 2 }));
    }
}
